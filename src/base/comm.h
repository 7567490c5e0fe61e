// The ranks that global calls span.
#pragma once

#include <mpi.h>

#include "base/error.h"
#include "cellstride/cs_parall.h"

// The library's own communicator; MPI must be running. The first use is collective.
MPI_Comm cs_comm(void);

// Ends every rank with this exit code: in good order if all are here together, else by MPI_Abort.
_Noreturn void cs_comm_end_job(int code, bool together);

// What this thread has sent to other ranks so far: exchanges with its neighbours, their messages and the bytes of
// those, and reductions over all ranks.
typedef struct {
  double exchanges, messages, bytes, reductions;
} cs_traffic_t;

cs_traffic_t *cs_traffic(void);

// A commutative way to merge records of one size. Set size and merge, and keep it for all later calls.
typedef struct {
  int size;
  MPI_User_function *merge;
  bool is_ready;
  MPI_Datatype type;
  MPI_Op op;
} cs_merger_t;

// Bare reductions of host values, in place, over several ranks.
void cs_comm_reduce(void *values, int n, MPI_Datatype type, MPI_Op op);
void cs_comm_merge(void *records, int n, cs_merger_t *merger);

// The same for one record whose length may differ between ranks, and change as they merge: merge returns the new one.
// The record and the spare both have room for most_bytes.
typedef int cs_fold_t(void *from, void *into);
void cs_comm_fold(void *record, int bytes, void *spare, int most_bytes, cs_fold_t *merge);

// Collective steps on host values, in place. Each starts with cs_agree, and does nothing more on one rank.
cs_status_t cs_allreduce(void *values, int n, MPI_Datatype type, MPI_Op op);
cs_status_t cs_broadcast(void *data, size_t bytes, int root);

// Numbers things rank after rank, given that this rank has n: rank r's are first[r] to first[r + 1] - 1.
cs_status_t cs_number_blocks(cs_gnum_t n, cs_gnum_t first[]);

// The rank whose block holds id.
int cs_block_owner(const cs_gnum_t first[], int n_ranks, cs_gnum_t id);
