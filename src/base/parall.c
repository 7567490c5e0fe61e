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

static void read_reals(const call_t *call, int64_t first, int64_t n, double reals[])
{
  for (int64_t k = first; k < first + n; k++)
    reals[k - first] = call->request.datatype == CS_FLOAT ? ((float *)call->on_host)[k] : ((double *)call->on_host)[k];
}

static void write_reals(const call_t *call, int64_t first, int64_t n, const double reals[])
{
  for (int64_t k = first; k < first + n; k++)
    if (call->request.datatype == CS_FLOAT)
      ((float *)call->on_host)[k] = (float)reals[k - first];
    else
      ((double *)call->on_host)[k] = reals[k - first];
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

enum { N_SUMS = 120 }; // of a message, which MPI then still sends without a handshake

// The sums, as cs_sum has them, of up to N_SUMS columns whose rows are step apart.
CS_VECTORIZED_WIDE static void sum_columns(int n_rows, int n, const double *terms, int64_t step, cs_short_sum_t sums[])
{
  const double *const end = terms + n_rows * step;
  int exponent[N_SUMS];
  double scale[N_SUMS];
  uint64_t bins[CS_N_BINS][N_SUMS];
  for (int k = 0; k < n; k++)
    exponent[k] = cs_exponent(terms[k]);
  for (const double *row = terms + step; row < end; row += step)
    for (int k = 0; k < n; k++)
      exponent[k] = cs_exponent(row[k]) > exponent[k] ? cs_exponent(row[k]) : exponent[k];
  for (int k = 0; k < n; k++) {
    scale[k] = cs_sum_scale(cs_sum_level(exponent[k]));
    for (int bin = 0; bin < CS_N_BINS; bin++)
      bins[bin][k] = (uint64_t)-n_rows * cs_bits(CS_ROUNDER(bin));
  }
  for (const double *row = terms; row < end; row += step)
    for (int k = 0; k < n; k++) {
      uint64_t slices[CS_N_BINS];
      cs_sum_split(row[k] * scale[k], slices);
      for (int bin = 0; bin < CS_N_BINS; bin++)
        bins[bin][k] += slices[bin];
    }
  for (int k = 0; k < n; k++) {
    sums[k] = (cs_short_sum_t){.level = cs_sum_level(exponent[k])};
    for (int bin = 0; bin < CS_N_BINS; bin++)
      if (sums[k].level < CS_NOT_FINITE)
        sums[k].bins[bin] = (int64_t)bins[bin][k];
      else
        for (const double *row = terms; row < end; row += step)
          sums[k].bins[bin] += cs_sum_counts(bin, row[k]);
  }
}

CS_VECTORIZED static void round_sums(int n, const cs_short_sum_t sums[], double reals[])
{
  for (int k = 0; k < n; k++)
    reals[k] = cs_sum_round(&(cs_sum_t){sums[k].level, {sums[k].bins[0], sums[k].bins[1], sums[k].bins[2]}});
}

// Each call starts with one message, in which the ranks agree. It also carries the values if they are few, and then the
// call needs no other.
typedef struct {
  bool failed, differs;
  request_t request;
} head_t;

typedef struct {
  head_t head;
  union {
    cs_short_sum_t sums[N_SUMS];
    char values[N_SUMS * sizeof(double)];
  };
} message_t;

static bool is_carried(const request_t *request)
{
  return sums_reals(request) ? request->n <= N_SUMS : bytes_of(request) <= N_SUMS * sizeof(double);
}

static bool has_values(const message_t *message)
{
  return !message->head.failed && !message->head.differs && message->head.request.n > 0 &&
         is_carried(&message->head.request);
}

static int length_of(const message_t *message)
{
  const request_t *request = &message->head.request;
  return (int)(offsetof(message_t, sums) + (!has_values(message)  ? 0
                                            : sums_reals(request) ? (size_t)request->n * sizeof *message->sums
                                                                  : bytes_of(request)));
}

#define MERGE_AS(type)                                                \
  for (size_t at = 0; at < bytes; at += sizeof(type)) {               \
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
static void merge_values(const request_t *request, const char *restrict from, char *restrict into)
{
  const size_t bytes = bytes_of(request);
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

static int merge_messages(void *from, void *into)
{
  message_t *a = from, *b = into;
  const request_t *request = &b->head.request;
  b->head.failed |= a->head.failed;
  b->head.differs |= a->head.differs || memcmp(&a->head.request, request, sizeof *request) != 0;
  if (has_values(b) && sums_reals(request))
    for (int k = 0; k < request->n; k++)
      CS_SUM_MERGE(&b->sums[k], &a->sums[k]);
  else if (has_values(b))
    merge_values(request, a->values, b->values);
  return length_of(b);
}

static cs_status_t agree_and_carry(cs_status_t status, const call_t *call)
{
  const request_t *request = &call->request;
  message_t message, spare;
  double reals[N_SUMS];
  message.head = (head_t){.failed = status != CS_OK, .request = *request};
  if (has_values(&message) && sums_reals(request)) {
    read_reals(call, 0, request->n, reals);
    sum_columns(1, request->n, reals, request->n, message.sums);
  } else if (has_values(&message) && (request->operation != BROADCAST || cs_rank() == request->root_rank)) {
    make_comparable(request, memcpy(message.values, call->on_host, bytes_of(request)));
  } else if (has_values(&message)) {
    memset(message.values, 0, bytes_of(request));
  }

  cs_comm_fold(&message, length_of(&message), &spare, sizeof spare, merge_messages);
  if (message.head.failed)
    return cs_agree(status);
  if (message.head.differs)
    return cs_fail_together(CS_ERROR_ARGUMENT, "the ranks differ in the call, or in its n, datatype or root_rank");
  if (has_values(&message) && sums_reals(request)) {
    round_sums(request->n, message.sums, reals);
    write_reals(call, 0, request->n, reals);
  } else if (has_values(&message)) {
    memcpy(call->on_host, message.values, bytes_of(request));
  }
  return CS_OK;
}

// Many reals are summed in rounds, in which each rank gets all the terms of its share.
static int share_of(int64_t n_left)
{
  enum { MOST_SHARE = 8192 };
  const int64_t share = (n_left - 1) / cs_n_ranks() + 1;
  return share < MOST_SHARE ? (int)share : MOST_SHARE;
}

// Each rank has share values for each rank, and as much room for terms.
static void sum_round(int share, double values[], double terms[])
{
  MPI_Alltoall(values, share, MPI_DOUBLE, terms, share, MPI_DOUBLE, cs_comm());
  double *own = values + (int64_t)cs_rank() * share;
  for (int first = 0, n_ranks = cs_n_ranks(); first < share; first += N_SUMS) {
    const int n = share - first < N_SUMS ? share - first : N_SUMS;
    cs_short_sum_t sums[N_SUMS];
    sum_columns(n_ranks, n, terms + first, share, sums);
    round_sums(n, sums, own + first);
  }
  MPI_Allgather(MPI_IN_PLACE, share, MPI_DOUBLE, values, share, MPI_DOUBLE, cs_comm());
}

// Whole rounds of doubles are summed where they are, and the others in a copy.
static void sum_many_reals(const call_t *call)
{
  for (int64_t first = 0, left = call->request.n, round; left > 0; first += round, left -= round) {
    const int share = share_of(left);
    round = (int64_t)share * cs_n_ranks();
    if (round <= left && call->request.datatype == CS_DOUBLE) {
      sum_round(share, (double *)call->on_host + first, call->room);
      continue;
    }
    const int64_t n = round < left ? round : left;
    double *copy = call->room + round;
    read_reals(call, first, n, copy);
    memset(copy + n, 0, (size_t)(round - n) * sizeof *copy);
    sum_round(share, copy, call->room);
    write_reals(call, first, n, copy);
  }
}

// Open MPI's own sums of 8 and 16 bits saturate in its vector loops and wrap elsewhere.
static void add_narrow(void *from, void *into, int *n, MPI_Datatype *type)
{
  int size;
  MPI_Type_size(*type, &size);
  merge_values(&(request_t){SUM, *n, size == 1 ? CS_CHAR : CS_UINT16, 0}, from, into);
}

static void exchange_many(const call_t *call)
{
  const request_t *request = &call->request;
  const MPI_Op operations[] = {[SUM] = MPI_SUM, [MINIMUM] = MPI_MIN, [MAXIMUM] = MPI_MAX};
  const MPI_Datatype types[] = {
      [CS_CHAR] = MPI_SIGNED_CHAR, [CS_FLOAT] = MPI_FLOAT,   [CS_DOUBLE] = MPI_DOUBLE,   [CS_UINT16] = MPI_UINT16_T,
      [CS_INT32] = MPI_INT32_T,    [CS_INT64] = MPI_INT64_T, [CS_UINT32] = MPI_UINT32_T, [CS_UINT64] = MPI_UINT64_T};
  static cs_merger_t bytes = {.size = 1, .merge = add_narrow}, pairs = {.size = 2, .merge = add_narrow};
  make_comparable(request, call->on_host);
  if (request->operation == BROADCAST)
    MPI_Bcast(call->on_host, request->n, types[request->datatype], request->root_rank, cs_comm());
  else if (sums_reals(request))
    sum_many_reals(call);
  else if (request->operation == SUM && (request->datatype == CS_CHAR || request->datatype == CS_UINT16))
    cs_comm_merge(call->on_host, request->n, request->datatype == CS_CHAR ? &bytes : &pairs);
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
    CS_NEW(arena, call->room, (int64_t)2 * share_of(request->n) * cs_n_ranks());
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
