/** The one call that needs MPI's types. cellstride.h includes this where mpi.h came first. */
#ifndef CS_MPI_H
#define CS_MPI_H

#include <mpi.h>

#include "cs_error.h"

CS_BEGIN_DECLS

/**
 * Global calls span comm from now on, instead of MPI_COMM_WORLD. They run on a duplicate, so that their messages never
 * meet the caller's. Collective; no mesh, matrix or flow may be alive.
 */
CS_API cs_status_t cs_set_comm(MPI_Comm comm);

CS_END_DECLS

#endif
