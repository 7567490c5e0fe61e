#include "mesh/halo.h"

#include <limits.h>
#include <stdlib.h>

#include "base/comm.h"
#include "base/gpu.h"
#include "base/route.h"
#include "mesh/halo_kernels.h"

enum { HALO_TAG = 1, USUAL_SIZE = 9 * sizeof(double) };

typedef struct {
  int rank, n_sent, sent_start, n_ghosts, ghost_start;
} neighbour_t;

struct cs_halo {
  cs_stream_t *stream;
  bool on_gpu;
  cs_arena_t host, device, pinned;
  cs_lnum_t n_owned, n_ghosts, n_sent;
  cs_lnum_t *sent_ids;
  int n_neighbours;
  neighbour_t *neighbours;
  MPI_Request *requests; // two a neighbour

  size_t capacity;           // of the buffers, in bytes an element
  char *outgoing, *incoming; // the host receives in place

  size_t size; // of the exchange under way
  char *ghosts;
};

static cs_status_t reserve(cs_halo_t *halo, size_t size)
{
  if (size <= halo->capacity)
    return CS_OK;
  if ((size_t)(halo->n_sent > halo->n_ghosts ? halo->n_sent : halo->n_ghosts) * size / sizeof(halo_word_t) > INT_MAX)
    return cs_fail(CS_ERROR_MEMORY, "a halo is too large for one message; use more ranks");
  cs_arena_clear(&halo->pinned);
  halo->capacity = 0;
  CS_NEW(&halo->pinned, halo->outgoing, (size_t)halo->n_sent * size);
  if (halo->on_gpu)
    CS_NEW(&halo->pinned, halo->incoming, (size_t)halo->n_ghosts * size);
  halo->capacity = size;
  return CS_OK;
}

// Tells each owner which of its elements this rank copies.
static cs_status_t build(cs_halo_t *halo, const cs_gnum_t ghost_ids[])
{
  const int n_ranks = cs_n_ranks();
  CS_SCRATCH(scratch, NULL);
  cs_gnum_t *first;
  int *owner;
  cs_lnum_t *wanted, *sent_ids;
  CS_NEW(&scratch, first, n_ranks + 1);
  CS_NEW(&scratch, owner, halo->n_ghosts);
  CS_NEW(&scratch, wanted, halo->n_ghosts);
  CS_TRY(cs_number_blocks((cs_gnum_t)halo->n_owned, first));
  for (cs_lnum_t i = 0; i < halo->n_ghosts; i++) {
    owner[i] = cs_block_owner(first, n_ranks, ghost_ids[i]);
    wanted[i] = (cs_lnum_t)(ghost_ids[i] - first[owner[i]]);
  }
  cs_route_t asking;
  CS_TRY(cs_route_plan(&scratch, halo->n_ghosts, owner, &asking));
  halo->n_sent = asking.n_received;
  CS_NEW(&scratch, sent_ids, halo->n_sent);
  CS_TRY(cs_route_send(&asking, sizeof *wanted, wanted, sent_ids));
  if (halo->n_sent == 0 && halo->n_ghosts == 0)
    return CS_OK;
  CS_NEW_COPY(&halo->device, halo->sent_ids, halo->n_sent, sent_ids);

  CS_NEW(&halo->host, halo->neighbours, n_ranks);
  for (int r = 0; r < n_ranks; r++)
    if (asking.sent[r] > 0 || asking.received[r] > 0)
      halo->neighbours[halo->n_neighbours++] =
          (neighbour_t){r, asking.received[r], asking.received_start[r], asking.sent[r], asking.sent_start[r]};
  CS_NEW(&halo->host, halo->requests, 2 * halo->n_neighbours);
  return reserve(halo, USUAL_SIZE);
}

cs_status_t cs_halo_create(cs_stream_t *stream, cs_lnum_t n_owned, cs_lnum_t n_ghosts, const cs_gnum_t ghost_ids[],
                           cs_halo_t **halo)
{
  if (!(*halo = malloc(sizeof **halo)))
    return cs_fail(CS_ERROR_MEMORY, "out of host memory");
  **halo = (cs_halo_t){.stream = stream,
                       .on_gpu = stream && stream->on_gpu,
                       .device = {.stream = stream},
                       .pinned = {.stream = stream, .pinned = true},
                       .n_owned = n_owned,
                       .n_ghosts = n_ghosts};
  const cs_status_t status = build(*halo, ghost_ids);
  if (status != CS_OK) {
    cs_halo_destroy(*halo);
    *halo = NULL;
  }
  return status;
}

void cs_halo_destroy(cs_halo_t *halo)
{
  if (!halo)
    return;
  cs_arena_clear(&halo->host);
  cs_arena_clear(&halo->device);
  cs_arena_clear(&halo->pinned);
  free(halo);
}

static void post_messages(cs_halo_t *halo, char *incoming)
{
  const int n_words = (int)(halo->size / sizeof(halo_word_t));
  for (int k = 0; k < halo->n_neighbours; k++) {
    const neighbour_t *other = &halo->neighbours[k];
    MPI_Irecv(incoming + (size_t)other->ghost_start * halo->size, other->n_ghosts * n_words, MPI_UINT32_T, other->rank,
              HALO_TAG, cs_comm(), &halo->requests[k]);
    MPI_Isend(halo->outgoing + (size_t)other->sent_start * halo->size, other->n_sent * n_words, MPI_UINT32_T,
              other->rank, HALO_TAG, cs_comm(), &halo->requests[halo->n_neighbours + k]);
  }
}

cs_status_t cs_halo_start(cs_halo_t *halo, void *array, size_t size)
{
  if (halo->n_neighbours == 0)
    return CS_OK;
  CS_TRY(reserve(halo, size));
  halo->size = size;
  halo->ghosts = (char *)array + (size_t)halo->n_owned * size;
  const int n_words = (int)(size / sizeof(halo_word_t));

  // The ghosts are written whatever a skip flag says, so they must be packed too.
  const int *skip = halo->stream ? halo->stream->skip : NULL;
  if (skip)
    halo->stream->skip = NULL;
  const cs_status_t status =
      CS_LAUNCH(halo->stream, halo_pack, (cs_index_t)halo->n_sent * n_words, .n_words = n_words,
                .elt_ids = halo->sent_ids, .array = array, .packed = (halo_word_t *)halo->outgoing);
  if (skip)
    halo->stream->skip = skip;
  CS_TRY(status);

  if (halo->on_gpu)
    return CS_GPU(cs_gpu_stream_mark(halo->stream));
  post_messages(halo, halo->ghosts);
  return CS_OK;
}

cs_status_t cs_halo_finish(cs_halo_t *halo)
{
  if (halo->n_neighbours == 0)
    return CS_OK;
  if (halo->on_gpu) { // the messages go while the GPU does the work that was queued since the start
    CS_TRY(CS_GPU(cs_gpu_stream_wait_for_mark(halo->stream)));
    post_messages(halo, halo->incoming);
  }
  MPI_Waitall(2 * halo->n_neighbours, halo->requests, MPI_STATUSES_IGNORE);
  return halo->on_gpu ? cs_copy_bytes(halo->stream, halo->ghosts, halo->incoming, (size_t)halo->n_ghosts * halo->size)
                      : CS_OK;
}

cs_status_t cs_halo_exchange(cs_halo_t *halo, void *array, size_t size)
{
  CS_TRY(cs_halo_start(halo, array, size));
  return cs_halo_finish(halo);
}
