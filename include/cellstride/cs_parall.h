/** Ranks. Without MPI running there is one. */
#ifndef CS_PARALL_H
#define CS_PARALL_H

#include "cs_error.h"

CS_BEGIN_DECLS

CS_API int cs_rank(void);
CS_API int cs_n_ranks(void);

/** The OpenMP threads that this rank uses: OMP_NUM_THREADS, or else its share of the node's cores. */
CS_API int cs_n_threads(void);

CS_END_DECLS

#endif
