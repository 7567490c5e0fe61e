#include "mesh/halo.h"

#include <limits.h>

#include "base/comm.h"
#include "base/object.h"
#include "base/route.h"
#include "base/transport.h"
#include "mesh/halo_kernels.h"

enum { USUAL_SIZE = 9 * sizeof(double) };

struct cs_halo {
  cs_stream_t *stream;
  cs_arena_t host, device;
  cs_lnum_t n_owned, n_ghosts, n_sent;
  cs_lnum_t *sent_ids;
  cs_exchange_t exchange;

  cs_memory_t memory;
  void *buffer;    // for the outgoing elements, then the incoming
  size_t capacity; // in bytes an element

  halo_args_t args; // of the exchange under way
  bool in_place;    // it receives straight into the ghosts
};

static void release_buffer(cs_halo_t *halo)
{
  if (halo->buffer)
    (void)cs_memory_release(halo->stream, halo->memory, halo->buffer);
  halo->buffer = NULL;
  halo->capacity = 0;
}

static cs_status_t reserve(cs_halo_t *halo, size_t size)
{
  if (size <= halo->capacity)
    return CS_OK;
  if ((size_t)(halo->n_sent > halo->n_ghosts ? halo->n_sent : halo->n_ghosts) * size / sizeof(halo_word_t) > INT_MAX)
    return cs_fail(CS_ERROR_MEMORY, "a halo is too large for one message; use more ranks");
  release_buffer(halo);
  halo->memory = cs_transport_memory(halo->stream);
  CS_TRY(cs_memory_take(halo->stream, halo->memory, (int64_t)halo->n_sent + halo->n_ghosts, size, &halo->buffer));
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
  CS_TRY(cs_transport_connect(halo->stream));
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

  cs_exchange_t *exchange = &halo->exchange;
  CS_NEW(&halo->host, exchange->neighbours, n_ranks);
  for (int r = 0; r < n_ranks; r++)
    if (asking.sent[r] > 0 || asking.received[r] > 0)
      exchange->neighbours[exchange->n_neighbours++] =
          (cs_neighbour_t){r, asking.received[r], asking.received_start[r], asking.sent[r], asking.sent_start[r]};
  CS_NEW(&halo->host, exchange->requests, 2 * exchange->n_neighbours);
  return reserve(halo, USUAL_SIZE);
}

static cs_status_t create(cs_stream_t *stream, cs_lnum_t n_owned, cs_lnum_t n_ghosts, const cs_gnum_t ghost_ids[],
                          cs_halo_t **halo)
{
  CS_NEW_OBJECT(*halo);
  (*halo)->stream = (*halo)->device.stream = (*halo)->exchange.stream = stream;
  (*halo)->n_owned = n_owned;
  (*halo)->n_ghosts = n_ghosts;
  return build(*halo, ghost_ids);
}

cs_status_t cs_halo_create(cs_stream_t *stream, cs_lnum_t n_owned, cs_lnum_t n_ghosts, const cs_gnum_t ghost_ids[],
                           cs_halo_t **halo)
{
  return CS_MAKE(halo, cs_halo_destroy, create(stream, n_owned, n_ghosts, ghost_ids, halo));
}

void cs_halo_destroy(cs_halo_t *halo)
{
  if (!halo)
    return;
  cs_arena_clear(&halo->host);
  cs_arena_clear(&halo->device);
  release_buffer(halo);
  free(halo);
}

// The messages travel whatever a skip flag says, so they are packed and unpacked too.
static cs_status_t move_words(cs_halo_t *halo, const cs_kernel_t *kernel, cs_lnum_t n_elements, void *message)
{
  const int *skip = halo->stream ? halo->stream->skip : NULL;
  if (skip)
    halo->stream->skip = NULL;
  halo->args.message = message;
  const cs_status_t status =
      cs_launch(halo->stream, kernel, (cs_index_t)n_elements * halo->args.n_words, &halo->args, false);
  if (skip)
    halo->stream->skip = skip;
  return status;
}

cs_status_t cs_halo_start_arrays(cs_halo_t *halo, int n_arrays, const cs_halo_array_t arrays[])
{
  cs_exchange_t *exchange = &halo->exchange;
  CS_REQUIRE(n_arrays >= 1 && n_arrays <= CS_HALO_MAX_ARRAYS, "%d arrays cannot share an exchange", n_arrays);
  if (exchange->n_neighbours == 0)
    return CS_OK;
  size_t size = 0;
  for (int k = 0; k < n_arrays; k++)
    size += arrays[k].size;
  const cs_status_t reserved = reserve(halo, size);
  if (reserved != CS_OK)
    return cs_fail_alone(reserved, "%s", cs_last_error());
  halo->args =
      (halo_args_t){.n_words = (int)(size / sizeof(halo_word_t)), .sent_ids = halo->sent_ids, .n_owned = halo->n_owned};
  memcpy(halo->args.arrays, arrays, (size_t)n_arrays * sizeof *arrays);
  halo->in_place = n_arrays == 1 && cs_transport_receives_anywhere(halo->stream);

  exchange->size = size;
  exchange->outgoing = halo->buffer;
  exchange->incoming = halo->in_place ? (char *)arrays->values + (size_t)halo->n_owned * size
                                      : exchange->outgoing + (size_t)halo->n_sent * halo->capacity;
  CS_TRY(move_words(halo, &halo_pack_kernel, halo->n_sent, exchange->outgoing));
  return cs_transport_start(exchange);
}

cs_status_t cs_halo_start(cs_halo_t *halo, void *array, size_t size)
{
  return cs_halo_start_arrays(halo, 1, &(cs_halo_array_t){array, size});
}

cs_status_t cs_halo_finish(cs_halo_t *halo)
{
  if (halo->exchange.n_neighbours == 0)
    return CS_OK;
  CS_TRY(cs_transport_finish(&halo->exchange));
  return halo->in_place ? CS_OK : move_words(halo, &halo_unpack_kernel, halo->n_ghosts, halo->exchange.incoming);
}

cs_status_t cs_halo_exchange(cs_halo_t *halo, void *array, size_t size)
{
  CS_TRY(cs_halo_start(halo, array, size));
  return cs_halo_finish(halo);
}
