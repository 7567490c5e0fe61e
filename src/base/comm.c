#include "base/comm.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "cellstride/cs_mpi.h"

static MPI_Comm own = MPI_COMM_NULL;
static atomic_int own_rank, own_size;

static bool mpi_is_running(void)
{
  int started, ended;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started && !ended;
}

static void note_place(MPI_Comm comm)
{
  int number;
  MPI_Comm_rank(comm, &number);
  own_rank = number;
  MPI_Comm_size(comm, &number);
  own_size = number;
}

// Any thread may ask, at any of MPI's thread levels, once one has.
static bool has_ranks(void)
{
  if (!mpi_is_running())
    return false;
  if (own_size == 0)
    note_place(MPI_COMM_WORLD);
  return true;
}

int cs_rank(void)
{
  return has_ranks() ? own_rank : 0;
}

int cs_n_ranks(void)
{
  return has_ranks() ? own_size : 1;
}

static void adopt(MPI_Comm comm)
{
  if (own != MPI_COMM_NULL)
    MPI_Comm_free(&own);
  MPI_Comm_dup(comm, &own);
  MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);
  note_place(own);
}

MPI_Comm cs_comm(void)
{
  if (own == MPI_COMM_NULL)
    adopt(MPI_COMM_WORLD);
  return own;
}

static cs_status_t set_comm(MPI_Comm comm)
{
  CS_REQUIRE(mpi_is_running(), "MPI is not running");
  CS_REQUIRE(comm != MPI_COMM_NULL, "comm is MPI_COMM_NULL");
  int is_inter;
  MPI_Comm_test_inter(comm, &is_inter);
  CS_REQUIRE(!is_inter, "comm is an intercommunicator; merge it with MPI_Intercomm_merge");
  adopt(comm);
  return CS_OK;
}

cs_status_t cs_set_comm(MPI_Comm comm)
{
  return CS_PUBLIC(set_comm(comm));
}

void cs_comm_end_job(int code, bool together)
{
  if (mpi_is_running()) {
    int n_world;
    MPI_Comm_size(MPI_COMM_WORLD, &n_world);
    if (together && n_world > 1)
      MPI_Barrier(cs_comm()); // the message is out before any rank ends the job
    if (n_world > 1 && !(together && n_world == cs_n_ranks()))
      MPI_Abort(MPI_COMM_WORLD, code);
    MPI_Finalize();
  }
  exit(code);
}

cs_traffic_t *cs_traffic(void)
{
  static _Thread_local cs_traffic_t traffic;
  return &traffic;
}

void cs_comm_reduce(void *values, int n, MPI_Datatype type, MPI_Op op)
{
  cs_traffic()->reductions++;
  MPI_Allreduce(MPI_IN_PLACE, values, n, type, op, cs_comm());
}

void cs_comm_merge(void *records, int n, cs_merger_t *merger)
{
  if (!merger->is_ready) {
    MPI_Type_contiguous(merger->size, MPI_BYTE, &merger->type);
    MPI_Type_commit(&merger->type);
    MPI_Op_create(merger->merge, true, &merger->op);
    merger->is_ready = true;
  }
  cs_comm_reduce(records, n, merger->type, merger->op);
}

// Recursive doubling among a power of two of ranks, each of which also stands in for at most one of the others.
void cs_comm_fold(void *record, int bytes, void *spare, int most_bytes, cs_fold_t *merge)
{
  enum { FOLD_TAG = 3 };
  cs_traffic()->reductions++;
  MPI_Comm comm = cs_comm();
  const int rank = own_rank, n_ranks = own_size, n_doubling = 1 << (31 - __builtin_clz((unsigned)n_ranks));
  const int twin = rank ^ n_doubling;
  if (rank >= n_doubling) {
    MPI_Send(record, bytes, MPI_BYTE, twin, FOLD_TAG, comm);
    MPI_Recv(record, most_bytes, MPI_BYTE, twin, FOLD_TAG, comm, MPI_STATUS_IGNORE);
    return;
  }
  if (twin < n_ranks) {
    MPI_Recv(spare, most_bytes, MPI_BYTE, twin, FOLD_TAG, comm, MPI_STATUS_IGNORE);
    bytes = merge(spare, record);
  }
  for (int bit = 1; bit < n_doubling; bit *= 2) {
    MPI_Sendrecv(record, bytes, MPI_BYTE, rank ^ bit, FOLD_TAG, spare, most_bytes, MPI_BYTE, rank ^ bit, FOLD_TAG, comm,
                 MPI_STATUS_IGNORE);
    bytes = merge(spare, record);
  }
  if (twin < n_ranks)
    MPI_Send(record, bytes, MPI_BYTE, twin, FOLD_TAG, comm);
}

cs_status_t cs_allreduce(void *values, int n, MPI_Datatype type, MPI_Op op)
{
  CS_TRY(cs_agree(CS_OK));
  if (cs_n_ranks() > 1)
    cs_comm_reduce(values, n, type, op);
  return CS_OK;
}

cs_status_t cs_broadcast(void *data, size_t bytes, int root)
{
  CS_TRY(cs_agree(CS_OK));
  for (size_t done = 0; done < bytes && cs_n_ranks() > 1; done += INT_MAX)
    MPI_Bcast((char *)data + done, bytes - done < INT_MAX ? (int)(bytes - done) : INT_MAX, MPI_BYTE, root, cs_comm());
  return CS_OK;
}

cs_status_t cs_number_blocks(cs_gnum_t n, cs_gnum_t first[])
{
  CS_TRY(cs_agree(CS_OK));
  const int n_ranks = cs_n_ranks();
  first[0] = 0;
  first[1] = n;
  if (n_ranks > 1)
    MPI_Allgather(&n, 1, MPI_UINT64_T, first + 1, 1, MPI_UINT64_T, cs_comm());
  for (int rank = 0; rank < n_ranks; rank++)
    first[rank + 1] += first[rank];
  return CS_OK;
}

int cs_block_owner(const cs_gnum_t first[], int n_ranks, cs_gnum_t id)
{
  int low = 0, high = n_ranks;
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    if (first[middle] <= id)
      low = middle;
    else
      high = middle;
  }
  return low;
}
