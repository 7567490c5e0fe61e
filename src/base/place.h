// Where an array call runs, by the rules of cs_array.h, and the checks of its arrays.
#pragma once

#include "base/stream.h"

// An argument, and its name for messages.
typedef struct {
  const char *name;
  const void *data;
} cs_argument_t;

#define CS_ARGUMENT(array) ((cs_argument_t){#array, array})

enum { CS_MAX_UNASKED = 3 };

// Starts as zeros. It is told of each array, and then chooses.
typedef struct {
  const char *on_host, *on_gpu; // an array that ties the call to each side
  int gpu;
  bool pinned, managed;
  bool looked, driver; // whether there can be other than host arrays
  int n_unasked;       // host arrays, of which it only matters that they are pinned if the call is drawn to a GPU
  cs_argument_t unasked[CS_MAX_UNASKED];
} cs_place_t;

// Refuses NULL, and an array that does not go with those before. An optional array may be NULL.
cs_status_t cs_place_add(cs_place_t *place, cs_argument_t array, size_t scalar_size);
cs_status_t cs_place_add_optional(cs_place_t *place, cs_argument_t array, size_t scalar_size);

// For what the host itself reads or writes.
cs_status_t cs_place_require_host(cs_place_t *place, cs_argument_t values);

// Replaces the caller's stream, or NULL, by the GPU stream that is to do the work, or by NULL for the host.
cs_status_t cs_place_choose(cs_place_t *place, cs_stream_t **stream);

// Ends a call that takes no stream: what the host can reach must be complete.
cs_status_t cs_place_complete(const cs_place_t *place, cs_stream_t *chosen);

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
