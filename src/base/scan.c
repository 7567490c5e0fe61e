#include "base/scan.h"

#include <limits.h>

#include "base/gpu.h"
#include "base/scan_kernels.h"

cs_status_t cs_scan(cs_stream_t *stream, cs_lnum_t n, cs_lnum_t counts[], cs_lnum_t *total)
{
  if (stream && stream->on_gpu) {
    CS_TRY(cs_zero_bytes(stream, counts + n, sizeof *counts));
    CS_TRY(CS_GPU(cs_gpu_scan(stream, n, counts)));
    CS_TRY(cs_fetch(stream, total, counts + n, sizeof *total));
  } else {
    int64_t sum = 0;
    for (cs_lnum_t i = 0; i < n; i++) {
      const cs_lnum_t count = counts[i];
      counts[i] = (cs_lnum_t)sum;
      sum += count;
    }
    counts[n] = *total = sum < INT_MAX ? (cs_lnum_t)sum : INT_MAX;
  }
  if (*total > INT_MAX - 1024) // room for loops that step past the end
    return cs_fail(CS_ERROR_MEMORY, "a rank has more entries than 32 bits can count; use more ranks");
  return CS_OK;
}

cs_status_t cs_select(cs_arena_t *arena, cs_lnum_t n, cs_lnum_t flags[], cs_lnum_t **ids, cs_lnum_t *n_ids)
{
  CS_TRY(cs_scan(arena->stream, n, flags, n_ids));
  CS_NEW(arena, *ids, *n_ids);
  return CS_LAUNCH(arena->stream, scan_select, n, .offsets = flags, .ids = *ids);
}

cs_status_t cs_order_by_key(cs_stream_t *stream, cs_lnum_t n, const cs_lnum_t keys[], cs_lnum_t n_keys,
                            cs_lnum_t order[])
{
  CS_SCRATCH(scratch, stream);
  if (stream && stream->on_gpu) {
    cs_lnum_t *indices;
    CS_NEW(&scratch, indices, n);
    CS_TRY(CS_LAUNCH(stream, scan_number, n, .ids = indices));
    return CS_GPU(cs_gpu_order_by_key(stream, n, keys, n_keys, indices, order));
  }
  cs_lnum_t *next, total;
  CS_NEW_ZERO(&scratch, next, n_keys + 1);
  for (cs_lnum_t i = 0; i < n; i++)
    next[keys[i]]++;
  CS_TRY(cs_scan(NULL, n_keys, next, &total));
  for (cs_lnum_t i = 0; i < n; i++)
    order[next[keys[i]]++] = i;
  return CS_OK;
}
