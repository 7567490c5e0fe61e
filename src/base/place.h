// Where an array call runs, by the rules of cs_array.h, and the checks of its arrays.
#pragma once

#include <string.h>

#include "base/device.h"
#include "base/stream.h"

// An argument, and its name for messages.
typedef struct {
  const char *name;
  const void *data;
} cs_argument_t;

#define CS_ARGUMENT(array) ((cs_argument_t){#array, array})

enum {
  CS_MAX_UNASKED = 3,
  CS_GPU_PAGE = 2 << 20 // CUDA maps a GPU's memory in pieces of this size, so all arrays that start in one live alike
};

// It is started, is told of each array, and then chooses. What small host arrays need of that is inline.
typedef struct {
  const char *on_host, *on_gpu; // an array that ties the call to each side
  int gpu;
  uintptr_t gpu_page; // of the last array that was found on it, or 0
  bool pinned, managed;
  bool looked, driver; // whether there can be other than host arrays
  int n_unasked;       // host arrays, of which it only matters that they are pinned if the call is drawn to a GPU
  cs_argument_t unasked[CS_MAX_UNASKED];
} cs_place_t;

cs_status_t cs_place_look_up(cs_place_t *place, cs_argument_t array, size_t scalar_size);
cs_status_t cs_place_check_host(cs_place_t *place, cs_argument_t values);
cs_status_t cs_place_decide(cs_place_t *place, cs_stream_t **stream);

static inline void cs_place_start(cs_place_t *place)
{
  memset(place, 0, offsetof(cs_place_t, unasked));
}

// Refuses NULL, and an array that does not go with those before.
static inline cs_status_t cs_place_add(cs_place_t *place, cs_argument_t array, size_t scalar_size)
{
  const bool aligned = ((uintptr_t)array.data & (scalar_size - 1)) == 0;
  if (place->gpu_page && aligned && (uintptr_t)array.data / CS_GPU_PAGE == place->gpu_page)
    return CS_OK;
  const bool must_ask = place->on_gpu || (!place->on_host && place->n_unasked == CS_MAX_UNASKED);
  if (must_ask || !aligned || !cs_is_plainly_host(array.data))
    return cs_place_look_up(place, array, scalar_size);
  if (!place->on_host)
    place->unasked[place->n_unasked++] = array;
  return CS_OK;
}

static inline cs_status_t cs_place_add_optional(cs_place_t *place, cs_argument_t array, size_t scalar_size)
{
  return array.data ? cs_place_add(place, array, scalar_size) : CS_OK;
}

// For what the host itself reads or writes.
static inline cs_status_t cs_place_require_host(cs_place_t *place, cs_argument_t values)
{
  CS_REQUIRE(values.data, "%s is NULL", values.name);
  return cs_is_plainly_host(values.data) ? CS_OK : cs_place_check_host(place, values);
}

// Replaces the caller's stream, or NULL, by the GPU stream that is to do the work, or by NULL for the host.
static inline cs_status_t cs_place_choose(cs_place_t *place, cs_stream_t **stream)
{
  return *stream || place->on_gpu || place->pinned || place->managed ? cs_place_decide(place, stream) : CS_OK;
}

// Ends a call that takes no stream: what the host can reach must be complete.
static inline cs_status_t cs_place_complete(const cs_place_t *place, cs_stream_t *chosen)
{
  return chosen && (place->pinned || place->managed) ? cs_stream_wait(chosen) : CS_OK;
}

// A count or a stride, and its name for messages.
typedef struct {
  const char *name;
  int64_t value;
} cs_count_t;

#define CS_COUNT(count) ((cs_count_t){#count, count})

static inline cs_status_t cs_require_at_least(int least, cs_count_t count)
{
  CS_REQUIRE(count.value >= least, "%s is %lld, and must be at least %d", count.name, (long long)count.value, least);
  return CS_OK;
}
