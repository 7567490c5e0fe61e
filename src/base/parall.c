// Sums, extremes and broadcasts of values over ranks.
#include "base/parall.h"

#include "base/arena.h"
#include "base/comm.h"
#include "base/place.h"

static void merge_totals(void *from, void *into, int *n, MPI_Datatype *type)
{
  (void)type;
  for (size_t at = 0; at < (size_t)*n * sizeof(cs_total_t); at += sizeof(cs_total_t)) {
    cs_total_t total, other; // MPI's buffers need not be aligned
    memcpy(&total, (char *)into + at, sizeof total);
    memcpy(&other, (char *)from + at, sizeof other);
    cs_total_merge(&total, &other);
    memcpy((char *)into + at, &total, sizeof total);
  }
}

cs_status_t cs_merge_over_ranks(cs_status_t status, cs_total_t totals[CS_N_MERGED])
{
  if (cs_n_ranks() == 1)
    return status;
  static cs_merger_t merger = {.size = sizeof(cs_total_t), .merge = merge_totals};
  cs_total_t message[CS_N_MERGED + 1] = {[CS_N_MERGED].most = status != CS_OK};
  memcpy(message, totals, CS_N_MERGED * sizeof *totals);
  cs_comm_merge(message, CS_N_MERGED + 1, &merger);
  memcpy(totals, message, CS_N_MERGED * sizeof *totals);
  return message[CS_N_MERGED].most > 0 ? cs_agree(status) : CS_OK;
}

typedef enum { SUM, MINIMUM, MAXIMUM, BROADCAST } operation_t;

// What all ranks must ask alike.
typedef struct {
  operation_t operation;
  int n;
  cs_datatype_t datatype;
  int root_rank;
} request_t;

typedef struct {
  request_t request;
  void *on_host; // the values, or a copy of a GPU's
  double *room;  // for sum_many_reals
} call_t;

static size_t bytes_of(const request_t *request)
{
  static const size_t sizes[] = {[CS_CHAR] = 1,  [CS_UINT16] = 2, [CS_INT32] = 4,  [CS_UINT32] = 4,
                                 [CS_FLOAT] = 4, [CS_INT64] = 8,  [CS_UINT64] = 8, [CS_DOUBLE] = 8};
  return (size_t)request->n * sizes[request->datatype];
}

CS_INLINE double real_at(const call_t *call, int64_t k)
{
  return call->request.datatype == CS_FLOAT ? ((float *)call->on_host)[k] : ((double *)call->on_host)[k];
}

CS_INLINE void set_real(const call_t *call, int64_t k, double value)
{
  if (call->request.datatype == CS_FLOAT)
    ((float *)call->on_host)[k] = (float)value;
  else
    ((double *)call->on_host)[k] = value;
}

static bool sums_reals(const request_t *request)
{
  return request->operation == SUM && (request->datatype == CS_FLOAT || request->datatype == CS_DOUBLE);
}

// Takes away what would make an extreme depend on the order of the ranks: NaN, and -0.
CS_VECTORIZED static void make_comparable(const request_t *request, void *values)
{
  const int n = request->operation == MINIMUM || request->operation == MAXIMUM ? request->n : 0;
  const float neutral = request->operation == MINIMUM ? HUGE_VALF : -HUGE_VALF;
  if (request->datatype == CS_FLOAT)
    for (float *v = values, *end = v + n; v < end; v++)
      *v = isnan(*v) ? neutral : *v == 0 ? 0 : *v;
  if (request->datatype == CS_DOUBLE)
    for (double *v = values, *end = v + n; v < end; v++)
      *v = isnan(*v) ? neutral : *v == 0 ? 0 : *v;
}

// The sum of n terms that are step apart, as cs_sum has it.
CS_INLINE cs_short_sum_t sum_of(int n, const double terms[], int step)
{
  int exponent = 0;
  for (int i = 0; i < n * step; i += step)
    exponent = cs_exponent(terms[i]) > exponent ? cs_exponent(terms[i]) : exponent;
  cs_short_sum_t sum = {.level = cs_sum_level(exponent)};
  for (int i = 0; i < n * step; i += step) {
    uint64_t slices[CS_N_BINS];
    cs_sum_split(terms[i] * cs_sum_scale(sum.level), slices);
    for (int bin = 0; bin < CS_N_BINS; bin++)
      sum.bins[bin] +=
          sum.level == CS_NOT_FINITE ? cs_sum_counts(bin, terms[i]) : (int64_t)(slices[bin] - cs_bits(CS_ROUNDER(bin)));
  }
  return sum;
}

CS_INLINE double rounded(cs_short_sum_t sum)
{
  return cs_sum_round(&(cs_sum_t){sum.level, {sum.bins[0], sum.bins[1], sum.bins[2]}});
}

// Each call starts with one message of a fixed size, in which the ranks agree. It also carries the values if they are
// few, and then the call needs no other.

enum { N_SUMS = 6 };

typedef struct {
  bool failed, differs;
  request_t request;
  union {
    cs_short_sum_t sums[N_SUMS];
    _Alignas(double) char values[N_SUMS * sizeof(cs_short_sum_t)];
  };
} message_t;

static bool is_carried(const request_t *request)
{
  return sums_reals(request) ? request->n <= N_SUMS : bytes_of(request) <= N_SUMS * sizeof(cs_short_sum_t);
}

#define MERGE_AS(type)                                                \
  for (size_t at = 0; at < bytes_of(request); at += sizeof(type)) {   \
    type a, b;                                                        \
    memcpy(&a, from + at, sizeof a);                                  \
    memcpy(&b, into + at, sizeof b);                                  \
    if (request->operation == SUM || request->operation == BROADCAST) \
      b = (type)((uint64_t)a + (uint64_t)b);                          \
    else if ((a < b) == (request->operation == MINIMUM))              \
      b = a;                                                          \
    memcpy(into + at, &b, sizeof b);                                  \
  }                                                                   \
  break

// A broadcast is a sum of bytes, to which the other ranks give zeros.
static void merge_values(const request_t *request, const char *from, char *into)
{
  switch (request->operation == BROADCAST ? CS_CHAR : request->datatype) {
  case CS_CHAR:
    MERGE_AS(int8_t);
  case CS_UINT16:
    MERGE_AS(uint16_t);
  case CS_INT32:
    MERGE_AS(int32_t);
  case CS_UINT32:
    MERGE_AS(uint32_t);
  case CS_INT64:
    MERGE_AS(int64_t);
  case CS_UINT64:
    MERGE_AS(uint64_t);
  case CS_FLOAT:
    MERGE_AS(float);
  case CS_DOUBLE:
    MERGE_AS(double);
  }
}

static void merge_messages(void *from, void *into, int *count, MPI_Datatype *type)
{
  (void)count, (void)type;
  message_t a, b;
  memcpy(&a, from, sizeof a);
  memcpy(&b, into, sizeof b);
  b.failed |= a.failed;
  b.differs |= a.differs || memcmp(&a.request, &b.request, sizeof a.request) != 0;
  const bool has_values = !b.failed && !b.differs && is_carried(&b.request);
  if (has_values && sums_reals(&b.request))
    for (int k = 0; k < b.request.n; k++)
      CS_SUM_MERGE(&b.sums[k], &a.sums[k]);
  else if (has_values)
    merge_values(&b.request, a.values, b.values);
  memcpy(into, &b, sizeof b);
}

static cs_status_t agree_and_carry(cs_status_t status, const call_t *call)
{
  static cs_merger_t merger = {.size = sizeof(message_t), .merge = merge_messages};
  const request_t *request = &call->request;
  const bool carries = status == CS_OK && request->n > 0 && is_carried(request);
  message_t message = {.failed = status != CS_OK, .request = *request};
  if (carries && sums_reals(request))
    for (int k = 0; k < request->n; k++)
      message.sums[k] = sum_of(1, (double[]){real_at(call, k)}, 1);
  else if (carries && (request->operation != BROADCAST || cs_rank() == request->root_rank))
    make_comparable(request, memcpy(message.values, call->on_host, bytes_of(request)));

  cs_comm_merge(&message, 1, &merger);
  if (message.failed)
    return cs_agree(status);
  if (message.differs)
    return cs_fail_together(CS_ERROR_ARGUMENT, "the ranks differ in the call, or in its n, datatype or root_rank");
  if (carries && sums_reals(request))
    for (int k = 0; k < request->n; k++)
      set_real(call, k, rounded(message.sums[k]));
  else if (carries)
    memcpy(call->on_host, message.values, bytes_of(request));
  return CS_OK;
}

// Many reals are summed in rounds, in which each rank gets all the terms of its share.
static int share_of(int n)
{
  enum { ROUND = 1 << 16 };
  return ((n < ROUND ? n : ROUND) - 1) / cs_n_ranks() + 1;
}

CS_VECTORIZED static void sum_many_reals(const call_t *call)
{
  const int n = call->request.n, n_ranks = cs_n_ranks(), share = share_of(n), round = share * n_ranks;
  double *own = call->room, *terms = own + round;
  for (int64_t first = 0; first < n; first += round) {
    for (int k = 0; k < round; k++)
      own[k] = first + k < n ? real_at(call, first + k) : 0;
    MPI_Alltoall(own, share, MPI_DOUBLE, terms, share, MPI_DOUBLE, cs_comm());
    for (int k = 0; k < share; k++)
      terms[k] = rounded(sum_of(n_ranks, terms + k, share));
    MPI_Allgather(terms, share, MPI_DOUBLE, own, share, MPI_DOUBLE, cs_comm());
    for (int k = 0; k < round && first + k < n; k++)
      set_real(call, first + k, own[k]);
  }
}

static void exchange_many(const call_t *call)
{
  const request_t *request = &call->request;
  const MPI_Op operations[] = {[SUM] = MPI_SUM, [MINIMUM] = MPI_MIN, [MAXIMUM] = MPI_MAX};
  const MPI_Datatype types[] = {
      [CS_CHAR] = MPI_SIGNED_CHAR, [CS_FLOAT] = MPI_FLOAT,   [CS_DOUBLE] = MPI_DOUBLE,   [CS_UINT16] = MPI_UINT16_T,
      [CS_INT32] = MPI_INT32_T,    [CS_INT64] = MPI_INT64_T, [CS_UINT32] = MPI_UINT32_T, [CS_UINT64] = MPI_UINT64_T};
  make_comparable(request, call->on_host);
  if (request->operation == BROADCAST)
    MPI_Bcast(call->on_host, request->n, types[request->datatype], request->root_rank, cs_comm());
  else if (sums_reals(request))
    sum_many_reals(call);
  else
    cs_comm_reduce(call->on_host, request->n, types[request->datatype], operations[request->operation]);
}

// Sets stream to that of a GPU that has the values.
static cs_status_t check(const request_t *request, cs_argument_t values, cs_stream_t **stream)
{
  CS_TRY(cs_require_at_least(0, (cs_count_t){"n", request->n}));
  CS_REQUIRE(request->datatype >= CS_CHAR && request->datatype <= CS_UINT64, "datatype %d is unknown",
             (int)request->datatype);
  CS_REQUIRE(request->root_rank >= 0 && request->root_rank < cs_n_ranks(), "root_rank is %d, and there are %d ranks",
             request->root_rank, cs_n_ranks());
  cs_place_t place;
  cs_place_start(&place);
  CS_TRY(request->n > 0 ? cs_place_add(&place, values, 1) : CS_OK);
  return cs_place_choose(&place, stream);
}

static cs_status_t bring_to_host(call_t *call, cs_arena_t *arena, cs_stream_t *stream)
{
  const request_t *request = &call->request;
  if (sums_reals(request) && !is_carried(request))
    CS_NEW(arena, call->room, 2 * share_of(request->n) * cs_n_ranks());
  if (!stream)
    return CS_OK;
  const void *on_gpu = call->on_host;
  CS_TRY(cs_arena_new(arena, 1, bytes_of(request), &call->on_host));
  return cs_fetch(stream, call->on_host, on_gpu, bytes_of(request));
}

static cs_status_t run(request_t request, cs_argument_t values)
{
  cs_stream_t *stream = NULL;
  const cs_status_t checked = check(&request, values, &stream);
  if (cs_n_ranks() == 1)
    return checked;
  CS_SCRATCH(arena, NULL);
  call_t call = {request, .on_host = (void *)values.data};
  CS_TRY(agree_and_carry(checked == CS_OK ? bring_to_host(&call, &arena, stream) : checked, &call));
  if (!is_carried(&request))
    exchange_many(&call);
  return stream ? cs_fetch(stream, (void *)values.data, call.on_host, bytes_of(&request)) : CS_OK;
}

cs_status_t cs_parall_counter(cs_gnum_t cpt[], int n)
{
  return CS_PUBLIC(run((request_t){SUM, n, CS_GNUM_TYPE, 0}, CS_ARGUMENT(cpt)));
}

cs_status_t cs_parall_counter_max(cs_lnum_t cpt[], int n)
{
  return CS_PUBLIC(run((request_t){MAXIMUM, n, CS_LNUM_TYPE, 0}, CS_ARGUMENT(cpt)));
}

cs_status_t cs_parall_sum(int n, cs_datatype_t datatype, void *val)
{
  return CS_PUBLIC(run((request_t){SUM, n, datatype, 0}, CS_ARGUMENT(val)));
}

cs_status_t cs_parall_max(int n, cs_datatype_t datatype, void *val)
{
  return CS_PUBLIC(run((request_t){MAXIMUM, n, datatype, 0}, CS_ARGUMENT(val)));
}

cs_status_t cs_parall_min(int n, cs_datatype_t datatype, void *val)
{
  return CS_PUBLIC(run((request_t){MINIMUM, n, datatype, 0}, CS_ARGUMENT(val)));
}

cs_status_t cs_parall_bcast(int root_rank, int n, cs_datatype_t datatype, void *val)
{
  return CS_PUBLIC(run((request_t){BROADCAST, n, datatype, root_rank}, CS_ARGUMENT(val)));
}
