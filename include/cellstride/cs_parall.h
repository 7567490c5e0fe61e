/** Ranks. Without MPI running there is one. */
#ifndef CS_PARALL_H
#define CS_PARALL_H

#include "cs_error.h"

CS_BEGIN_DECLS

CS_API int cs_rank(void);
CS_API int cs_n_ranks(void);

/** The OpenMP threads that this rank uses: OMP_NUM_THREADS, or else its share of the node's cores. */
CS_API int cs_n_threads(void);

/*
 * code_saturne's calls on n values, in place, on the host or a GPU. Collective; on one rank they do nothing.
 * The ranks must give the same n, datatype and root_rank.
 * Sums of floating-point values do not depend on the order of the ranks, and minima and maxima pass over NaN.
 */
CS_API cs_status_t cs_parall_counter(cs_gnum_t cpt[], int n);
CS_API cs_status_t cs_parall_counter_max(cs_lnum_t cpt[], int n);
CS_API cs_status_t cs_parall_sum(int n, cs_datatype_t datatype, void *val);
CS_API cs_status_t cs_parall_max(int n, cs_datatype_t datatype, void *val);
CS_API cs_status_t cs_parall_min(int n, cs_datatype_t datatype, void *val);
CS_API cs_status_t cs_parall_bcast(int root_rank, int n, cs_datatype_t datatype, void *val);

CS_END_DECLS

#endif
