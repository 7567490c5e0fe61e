// Keeping ghosts up to date: copies, after a rank's own elements, of elements that other ranks own.
#pragma once

#include "base/arena.h"

CS_BEGIN_DECLS

typedef struct cs_halo cs_halo_t;

// Elements are numbered rank after rank. ghost_ids, on the host and ascending, names those that this rank copies. The
// halo serves arrays of the stream, NULL for the host. Collective.
cs_status_t cs_halo_create(cs_stream_t *stream, cs_lnum_t n_owned, cs_lnum_t n_ghosts, const cs_gnum_t ghost_ids[],
                           cs_halo_t **halo);
void cs_halo_destroy(cs_halo_t *halo);

// Start takes the owned elements as they are then, and finish writes the ghosts; work that needs no ghost goes between.
// An element is size bytes, a multiple of 4. One exchange at a time. All ranks call, but only neighbours wait.
cs_status_t cs_halo_start(cs_halo_t *halo, void *array, size_t size);
cs_status_t cs_halo_finish(cs_halo_t *halo);
cs_status_t cs_halo_exchange(cs_halo_t *halo, void *array, size_t size);

enum { CS_HALO_MAX_ARRAYS = 4 };

typedef struct {
  void *values;
  size_t size; // of an element
} cs_halo_array_t;

// Starts one exchange, of one message to each neighbour, for several arrays.
cs_status_t cs_halo_start_arrays(cs_halo_t *halo, int n_arrays, const cs_halo_array_t arrays[]);

CS_END_DECLS
