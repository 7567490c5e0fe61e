// Sums, extremes and broadcasts of a few values over ranks.
#include "base/parall.h"

#include "base/arena.h"
#include "base/comm.h"
#include "base/place.h"

typedef enum { SUM, MINIMUM, MAXIMUM, BROADCAST } operation_t;

// MPI's buffers need not be aligned.
static void merge_totals(void *from, void *into, int *n, MPI_Datatype *type)
{
  (void)type;
  for (size_t at = 0; at < (size_t)*n * sizeof(cs_total_t); at += sizeof(cs_total_t)) {
    cs_total_t total, other;
    memcpy(&total, (char *)into + at, sizeof total);
    memcpy(&other, (char *)from + at, sizeof other);
    cs_total_merge(&total, &other);
    memcpy((char *)into + at, &total, sizeof total);
  }
}

cs_status_t cs_merge_over_ranks(cs_status_t status, int n, cs_total_t totals[])
{
  if (cs_n_ranks() == 1)
    return status;
  static cs_merger_t merger = {.size = sizeof(cs_total_t), .merge = merge_totals};
  cs_total_t message[CS_MOST_MERGED + 1];
  memcpy(message, totals, (size_t)n * sizeof *totals);
  message[n] = (cs_total_t){.most = status != CS_OK};
  cs_comm_merge(message, n + 1, &merger);
  memcpy(totals, message, (size_t)n * sizeof *totals);
  return message[n].most > 0 ? cs_agree(status) : CS_OK;
}

static cs_status_t reduce_reals(operation_t operation, int n, bool single, void *val)
{
  for (int64_t first = 0; first < n; first += CS_MOST_MERGED) {
    const int count = n - first < CS_MOST_MERGED ? (int)(n - first) : CS_MOST_MERGED;
    cs_total_t totals[CS_MOST_MERGED];
    for (int k = 0; k < count; k++) {
      const double value = single ? ((float *)val)[first + k] : ((double *)val)[first + k];
      totals[k] = (cs_total_t){.least = cs_least(value, HUGE_VAL), .most = cs_most(value, -HUGE_VAL)};
      cs_sum_add(&totals[k].sum, value);
    }
    CS_TRY(cs_merge_over_ranks(CS_OK, count, totals));
    for (int k = 0; k < count; k++) {
      double figures[2];
      cs_total_write(&totals[k], operation != SUM, (double *[]){figures, figures + 1}, 0);
      if (single)
        ((float *)val)[first + k] = (float)figures[operation == MAXIMUM];
      else
        ((double *)val)[first + k] = figures[operation == MAXIMUM];
    }
  }
  return CS_OK;
}

static MPI_Datatype mpi_type(cs_datatype_t datatype)
{
  const MPI_Datatype types[] = {
      [CS_CHAR] = MPI_SIGNED_CHAR, [CS_FLOAT] = MPI_FLOAT,   [CS_DOUBLE] = MPI_DOUBLE,   [CS_UINT16] = MPI_UINT16_T,
      [CS_INT32] = MPI_INT32_T,    [CS_INT64] = MPI_INT64_T, [CS_UINT32] = MPI_UINT32_T, [CS_UINT64] = MPI_UINT64_T};
  return types[datatype];
}

typedef struct {
  operation_t operation;
  int n;
  cs_datatype_t datatype;
  cs_argument_t values;
  int root_rank;
} call_t;

static cs_status_t check(const call_t *call)
{
  CS_TRY(cs_require_at_least(0, (cs_count_t){"n", call->n}));
  CS_REQUIRE(call->datatype >= CS_CHAR && call->datatype <= CS_UINT64, "datatype %d is unknown", (int)call->datatype);
  CS_REQUIRE(call->values.data || call->n == 0, "%s is NULL", call->values.name);
  CS_REQUIRE(call->root_rank >= 0 && call->root_rank < cs_n_ranks(), "root_rank is %d, and there are %d ranks",
             call->root_rank, cs_n_ranks());
  return CS_OK;
}

static cs_status_t exchange(const call_t *call, void *values)
{
  MPI_Datatype type = mpi_type(call->datatype);
  if (call->operation == BROADCAST)
    MPI_Bcast(values, call->n, type, call->root_rank, cs_comm());
  else if (call->datatype == CS_FLOAT || call->datatype == CS_DOUBLE)
    return reduce_reals(call->operation, call->n, call->datatype == CS_FLOAT, values);
  else
    cs_comm_reduce(values, call->n, type,
                   call->operation == SUM       ? MPI_SUM
                   : call->operation == MINIMUM ? MPI_MIN
                                                : MPI_MAX);
  return CS_OK;
}

// Sets values to where MPI can reach them, which for a GPU's is a copy.
static cs_status_t bring_to_host(const call_t *call, cs_arena_t *arena, int *size, void **values)
{
  CS_TRY(check(call));
  *values = (void *)call->values.data;
  if (call->n == 0 || cs_memory_device(*values) == CS_HOST)
    return CS_OK;
  MPI_Type_size(mpi_type(call->datatype), size);
  CS_TRY(cs_arena_new(arena, call->n, (size_t)*size, values));
  return cs_transfer(NULL, call->n, (size_t)*size, call->values.data, *values);
}

static cs_status_t run(const call_t *call)
{
  if (cs_n_ranks() == 1)
    return check(call);
  CS_SCRATCH(arena, NULL);
  void *values = NULL;
  int size = 0;
  CS_TRY(cs_agree(bring_to_host(call, &arena, &size, &values)));
  CS_TRY(exchange(call, values));
  return values == call->values.data ? CS_OK
                                     : cs_transfer(NULL, call->n, (size_t)size, values, (void *)call->values.data);
}

cs_status_t cs_parall_counter(cs_gnum_t cpt[], int n)
{
  return CS_PUBLIC(run(&(call_t){SUM, n, CS_GNUM_TYPE, .values = CS_ARGUMENT(cpt)}));
}

cs_status_t cs_parall_counter_max(cs_lnum_t cpt[], int n)
{
  return CS_PUBLIC(run(&(call_t){MAXIMUM, n, CS_LNUM_TYPE, .values = CS_ARGUMENT(cpt)}));
}

cs_status_t cs_parall_sum(int n, cs_datatype_t datatype, void *val)
{
  return CS_PUBLIC(run(&(call_t){SUM, n, datatype, .values = CS_ARGUMENT(val)}));
}

cs_status_t cs_parall_max(int n, cs_datatype_t datatype, void *val)
{
  return CS_PUBLIC(run(&(call_t){MAXIMUM, n, datatype, .values = CS_ARGUMENT(val)}));
}

cs_status_t cs_parall_min(int n, cs_datatype_t datatype, void *val)
{
  return CS_PUBLIC(run(&(call_t){MINIMUM, n, datatype, .values = CS_ARGUMENT(val)}));
}

cs_status_t cs_parall_bcast(int root_rank, int n, cs_datatype_t datatype, void *val)
{
  return CS_PUBLIC(run(&(call_t){BROADCAST, n, datatype, CS_ARGUMENT(val), root_rank}));
}
