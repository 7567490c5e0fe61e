// The one elementwise operation behind the weighted, listed and arithmetic array calls.
#pragma once

#include "base/kernel.h"

CS_BEGIN_DECLS

// What component k of an element of dest becomes.
typedef enum {
  CS_UPDATE_SET,     // values[k]
  CS_UPDATE_SET_INT, // the same, and dest holds ints
  CS_UPDATE_WEIGH,   // values[k] times src, which has one scalar an element
  CS_UPDATE_COPY,    // src
  CS_UPDATE_SCALE,   // itself times factor
  CS_UPDATE_AXPY,    // itself plus factor times src
} cs_update_kind_t;

typedef struct {
  cs_update_kind_t kind;
  int stride;
  int64_t n_elts;
  const cs_lnum_t *src_ids, *dest_ids; // NULL for 0, 1, 2...
  const cs_real_t *values;             // on the host
  cs_real_t factor;
  const cs_real_t *src;
  void *dest;
} cs_update_t;

// The new component k of element to, where value is values[k].
CS_INLINE cs_real_t cs_update_result(const cs_update_t *u, cs_update_kind_t kind, int stride, cs_index_t from,
                                     cs_index_t to, int k, cs_real_t value)
{
  const cs_real_t *dest = (const cs_real_t *)u->dest;
  switch (kind) {
  case CS_UPDATE_WEIGH:
    return u->src[from] * value;
  case CS_UPDATE_COPY:
    return u->src[from * stride + k];
  case CS_UPDATE_SCALE:
    return dest[to * stride + k] * u->factor;
  case CS_UPDATE_AXPY:
    return dest[to * stride + k] + u->factor * u->src[from * stride + k];
  default:
    return value;
  }
}

CS_INLINE void cs_update_store(const cs_update_t *u, cs_update_kind_t kind, cs_index_t at, cs_real_t result)
{
  if (kind == CS_UPDATE_SET_INT)
    ((int *)u->dest)[at] = (int)result;
  else
    ((cs_real_t *)u->dest)[at] = result;
}

void cs_host_update(const cs_update_t *update);
cs_status_t cs_gpu_update(cs_stream_t *stream, const cs_update_t *update);

CS_END_DECLS
