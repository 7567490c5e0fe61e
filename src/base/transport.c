#include "base/transport.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/arena.h"
#include "base/comm.h"
#include "base/gpu.h"
#include "base/nccl.h"

#define SETTING "CELLSTRIDE_TRANSPORT"

enum { AUTOMATIC = -1, EXCHANGE_TAG = 1 };

static struct {
  bool chosen;
  cs_transport_t transport;
  cs_nccl_t *nccl;
  int gpu; // that NCCL serves
} gpus;

const char *cs_transport_name(cs_transport_t transport)
{
  static const char *const names[] = {"mpi", "staged", "cuda-mpi", "nccl"};
  return names[transport];
}

cs_transport_t cs_transport_of(const cs_stream_t *stream)
{
  if (!stream || !stream->on_gpu)
    return CS_TRANSPORT_MPI;
  return !gpus.chosen || (gpus.nccl && gpus.gpu != stream->gpu) ? CS_TRANSPORT_STAGED : gpus.transport;
}

// Choosing. Each attempt is collective, and all ranks succeed or fail together.

void cs_transport_disconnect(void)
{
  if (gpus.nccl)
    (void)CS_GPU(cs_nccl_close(gpus.nccl));
  gpus.nccl = NULL;
  gpus.chosen = false;
}

static int on_freeing(MPI_Comm comm, int key, void *value, void *context)
{
  (void)comm, (void)key, (void)value, (void)context;
  cs_transport_disconnect();
  return MPI_SUCCESS;
}

// The choice ends with the library's communicator, or with MPI, which frees MPI_COMM_SELF first.
static void disconnect_in_time(void)
{
  static int key = MPI_KEYVAL_INVALID;
  if (key == MPI_KEYVAL_INVALID) {
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_freeing, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  }
  MPI_Comm_set_attr(cs_comm(), key, NULL);
}

static cs_status_t read_setting(int *asked)
{
  const char *text = getenv(SETTING);
  if (!text || !*text || strcasecmp(text, "auto") == 0)
    return CS_OK;
  for (*asked = CS_TRANSPORT_STAGED; *asked <= CS_TRANSPORT_NCCL; ++*asked)
    if (strcasecmp(text, cs_transport_name((cs_transport_t)*asked)) == 0)
      return CS_OK;
  return cs_fail(CS_ERROR_INPUT, SETTING ": \"%.80s\" is not auto, nccl, cuda-mpi or staged", text);
}

static cs_status_t require_own_gpus(int gpu)
{
  CS_SCRATCH(scratch, NULL);
  cs_gpu_id_t own = {0}, *ids;
  CS_NEW(&scratch, ids, cs_n_ranks());
  CS_TRY(cs_agree(CS_GPU(cs_gpu_identify(gpu, &own))));
  MPI_Allgather(&own, sizeof own, MPI_BYTE, ids, sizeof own, MPI_BYTE, cs_comm());
  for (int rank = 0; rank < cs_rank(); rank++)
    if (memcmp(&ids[rank], &own, sizeof own) == 0)
      return cs_fail(CS_ERROR_DEVICE, "ranks %d and %d share a GPU", rank, cs_rank());
  return CS_OK;
}

// NCCL takes ranks that have been told NCCL_HOSTID for separate machines, even if they share a GPU.
static cs_status_t open_nccl(int gpu, bool asked)
{
  int may_share = asked && getenv("NCCL_HOSTID");
  cs_nccl_ticket_t ticket;
  if (gpu == CS_HOST)
    return cs_fail(CS_ERROR_DEVICE, "rank %d has no GPU", cs_rank());
  CS_TRY(cs_allreduce(&may_share, 1, MPI_INT, MPI_MIN));
  if (!may_share)
    CS_TRY(cs_agree(require_own_gpus(gpu)));
  CS_TRY(CS_GPU(cs_nccl_load()));
  if (cs_rank() == 0)
    CS_TRY(CS_GPU(cs_nccl_make_ticket(&ticket)));
  CS_TRY(cs_broadcast(&ticket, sizeof ticket, 0));
  gpus.gpu = gpu;
  return CS_GPU(cs_nccl_open(gpu, ticket, cs_rank(), cs_n_ranks(), &gpus.nccl));
}

// Open MPI and MPICH share this query. Open MPI 4 answers for its build, even where its support is switched off.
static cs_status_t require_cuda_mpi(void)
{
  int (*supports_cuda)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
  const bool *switched_on = dlsym(RTLD_DEFAULT, "opal_cuda_support");
  if (!supports_cuda || !supports_cuda())
    return cs_fail(CS_ERROR_SYSTEM, "the MPI library is not CUDA-aware");
  return !switched_on || *switched_on ? CS_OK : cs_fail(CS_ERROR_SYSTEM, "Open MPI's opal_cuda_support is off");
}

static cs_status_t attempt(cs_transport_t transport, int gpu, bool asked)
{
  const cs_status_t status = cs_agree(transport == CS_TRANSPORT_NCCL       ? open_nccl(gpu, asked)
                                      : transport == CS_TRANSPORT_CUDA_MPI ? require_cuda_mpi()
                                                                           : CS_OK);
  gpus.transport = transport;
  gpus.chosen = true;
  if (status != CS_OK)
    cs_transport_disconnect();
  return status;
}

// The first rank's setting counts, as a launcher need not pass the environment on to other nodes.
static cs_status_t choose(int gpu)
{
  int asked = AUTOMATIC;
  cs_transport_disconnect();
  if (cs_rank() == 0)
    CS_TRY(read_setting(&asked));
  CS_TRY(cs_broadcast(&asked, sizeof asked, 0));
  disconnect_in_time();
  if (asked == AUTOMATIC) {
    for (cs_transport_t transport = CS_TRANSPORT_NCCL; attempt(transport, gpu, false) != CS_OK;)
      transport--;
    return CS_OK;
  }
  if (attempt((cs_transport_t)asked, gpu, true) == CS_OK)
    return CS_OK;
  return cs_fail_together(CS_ERROR_INPUT, SETTING ": %s cannot be used: %s. Unset it to take what is there",
                          cs_transport_name((cs_transport_t)asked), cs_last_error());
}

cs_status_t cs_transport_connect(const cs_stream_t *stream)
{
  const int gpu = stream ? stream->gpu : CS_HOST;
  struct {
    int on_gpu, has_moved, must_choose;
  } any = {gpu != CS_HOST, gpus.nccl && gpu != gpus.gpu, !gpus.chosen};
  CS_TRY(cs_allreduce(&any, 3, MPI_INT, MPI_MAX));
  if (cs_n_ranks() == 1 || !any.on_gpu)
    return CS_OK;
  if (any.has_moved)
    return cs_fail_together(CS_ERROR_ARGUMENT, "NCCL ties each rank to its first GPU; set " SETTING " to staged");
  return any.must_choose ? choose(gpu) : CS_OK;
}

// Exchanges.

cs_memory_t cs_transport_memory(const cs_stream_t *stream)
{
  static const cs_memory_t memories[] = {[CS_TRANSPORT_MPI] = CS_MEMORY_HOST,
                                         [CS_TRANSPORT_STAGED] = CS_MEMORY_PINNED,
                                         [CS_TRANSPORT_CUDA_MPI] = CS_MEMORY_DEVICE, // not every MPI can share a pool
                                         [CS_TRANSPORT_NCCL] = CS_MEMORY_SCRATCH};
  return memories[cs_transport_of(stream)];
}

bool cs_transport_receives_anywhere(const cs_stream_t *stream)
{
  return cs_transport_of(stream) == CS_TRANSPORT_MPI || cs_transport_of(stream) == CS_TRANSPORT_NCCL;
}

static cs_status_t post_message(const cs_exchange_t *exchange, bool outwards, int k)
{
  const cs_neighbour_t *other = &exchange->neighbours[k];
  const size_t bytes = exchange->size * (size_t)(outwards ? other->n_sent : other->n_received);
  char *data = outwards ? exchange->outgoing + exchange->size * (size_t)other->sent_start
                        : exchange->incoming + exchange->size * (size_t)other->received_start;
  MPI_Request *request = &exchange->requests[2 * k + outwards];
  *request = MPI_REQUEST_NULL;
  if (bytes == 0)
    return CS_OK;
  if (outwards) {
    cs_traffic()->messages++;
    cs_traffic()->bytes += (double)bytes;
  }
  if (cs_transport_of(exchange->stream) == CS_TRANSPORT_NCCL)
    return CS_GPU(outwards ? cs_nccl_send(gpus.nccl, data, bytes, other->rank)
                           : cs_nccl_receive(gpus.nccl, data, bytes, other->rank));
  const int n_words = (int)(bytes / sizeof(uint32_t));
  if (outwards)
    MPI_Isend(data, n_words, MPI_UINT32_T, other->rank, EXCHANGE_TAG, cs_comm(), request);
  else
    MPI_Irecv(data, n_words, MPI_UINT32_T, other->rank, EXCHANGE_TAG, cs_comm(), request);
  return CS_OK;
}

static cs_status_t post_messages(void *context)
{
  const cs_exchange_t *exchange = context;
  cs_traffic()->exchanges++;
  for (int outwards = 0; outwards < 2; outwards++)
    for (int k = 0; k < exchange->n_neighbours; k++)
      CS_TRY(post_message(exchange, outwards, k));
  return CS_OK;
}

cs_status_t cs_transport_start(cs_exchange_t *exchange)
{
  const cs_transport_t transport = cs_transport_of(exchange->stream);
  if (transport == CS_TRANSPORT_NCCL)
    return CS_GPU(cs_nccl_fork(gpus.nccl, exchange->stream, post_messages, exchange));
  return transport == CS_TRANSPORT_MPI ? post_messages(exchange) : CS_GPU(cs_gpu_stream_mark(exchange->stream));
}

cs_status_t cs_transport_finish(cs_exchange_t *exchange)
{
  const cs_transport_t transport = cs_transport_of(exchange->stream);
  if (transport == CS_TRANSPORT_NCCL)
    return CS_GPU(cs_nccl_join(gpus.nccl, exchange->stream));
  if (transport != CS_TRANSPORT_MPI) { // the messages go while the GPU does the work that was queued since the start
    CS_TRY(CS_GPU(cs_gpu_stream_wait_for_mark(exchange->stream)));
    CS_TRY(post_messages(exchange));
  }
  MPI_Waitall(2 * exchange->n_neighbours, exchange->requests, MPI_STATUSES_IGNORE);
  return CS_OK;
}

// Reductions.

typedef struct {
  int64_t n_sums;
  double totals[CS_MAX_TOTALS];
} mixed_t;

static void merge_mixed(void *from, void *into, int *count, MPI_Datatype *type)
{
  (void)count, (void)type;
  mixed_t a, b; // MPI's buffers need not be aligned
  memcpy(&a, from, sizeof a);
  memcpy(&b, into, sizeof b);
  for (int k = 0; k < CS_MAX_TOTALS; k++)
    b.totals[k] = k < b.n_sums ? a.totals[k] + b.totals[k] : fmax(a.totals[k], b.totals[k]);
  memcpy(into, &b, sizeof b);
}

static void reduce_mixed(int n_sums, int n_totals, double totals[])
{
  static cs_merger_t merger = {.size = sizeof(mixed_t), .merge = merge_mixed};
  mixed_t message = {.n_sums = n_sums};
  memcpy(message.totals, totals, (size_t)n_totals * sizeof *totals);
  cs_comm_merge(&message, 1, &merger);
  memcpy(totals, message.totals, (size_t)n_totals * sizeof *totals);
}

cs_status_t cs_transport_reduce(cs_stream_t *stream, int n_sums, int n_maxima, double totals[])
{
  const cs_transport_t transport = cs_transport_of(stream);
  if (transport == CS_TRANSPORT_NCCL) {
    cs_traffic()->reductions++;
    return CS_GPU(cs_nccl_reduce(gpus.nccl, stream, n_sums, n_maxima, totals));
  }
  if (transport != CS_TRANSPORT_MPI)
    CS_TRY(CS_GPU(cs_gpu_stream_wait(stream)));
  if (n_sums > 0 && n_maxima > 0)
    reduce_mixed(n_sums, n_sums + n_maxima, totals);
  else // a network may do MPI's own operations in its switches
    cs_comm_reduce(totals, n_sums + n_maxima, MPI_DOUBLE, n_sums > 0 ? MPI_SUM : MPI_MAX);
  return CS_OK;
}
