#include "base/arena.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/gpu.h"
#include "base/object.h"

enum { CACHE_LINE = 64, SHORT = 1024, PAGE = 4096, HUGE_PAGE = 2 << 20 };

struct cs_block {
  cs_block_t *next;
  void *data;
  size_t gpu_bytes;
};

static atomic_size_t gpu_bytes, peak_gpu_bytes;

static bool on_gpu(const cs_stream_t *stream)
{
  return stream && stream->on_gpu;
}

// Arrays start on a cache line, but for short ones of elements that need no more than malloc gives: there the alignment
// would cost more time than it saves.
static cs_status_t host_alloc(size_t bytes, size_t element_size, void **data)
{
  const bool large = bytes >= (size_t)2 * HUGE_PAGE;
  if (bytes <= SHORT && element_size % (2 * _Alignof(max_align_t)) != 0)
    *data = malloc(bytes);
  else if (posix_memalign(data, large ? PAGE : CACHE_LINE, bytes))
    *data = NULL;
  if (!*data)
    return cs_fail(CS_ERROR_MEMORY, "out of host memory, asking for %zu bytes", bytes);
  if (large)
    madvise(*data, bytes, MADV_HUGEPAGE);
  return CS_OK;
}

cs_status_t cs_memory_take(cs_stream_t *stream, cs_memory_t memory, int64_t count, size_t size, void **data)
{
  size_t bytes;
  if (count < 0 || __builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
    return cs_fail(CS_ERROR_MEMORY, "no memory holds %lld elements of %zu bytes", (long long)count, size);
  bytes = bytes ? bytes : 1;
  return on_gpu(stream) ? CS_GPU(cs_gpu_alloc(stream, memory, bytes, data)) : host_alloc(bytes, size, data);
}

cs_status_t cs_memory_release(cs_stream_t *stream, cs_memory_t memory, void *data)
{
  if (on_gpu(stream))
    return CS_GPU(cs_gpu_free(stream, memory, data));
  free(data);
  return CS_OK;
}

static void count_gpu_bytes(size_t bytes)
{
  const size_t held = atomic_fetch_add(&gpu_bytes, bytes) + bytes;
  size_t peak = peak_gpu_bytes;
  while (peak < held && !atomic_compare_exchange_weak(&peak_gpu_bytes, &peak, held))
    continue;
}

static cs_memory_t memory_of(const cs_arena_t *arena)
{
  return arena->pinned ? CS_MEMORY_PINNED : CS_MEMORY_SCRATCH;
}

cs_status_t cs_arena_new(cs_arena_t *arena, int64_t count, size_t size, void *array)
{
  cs_block_t *block;
  CS_NEW_OBJECT(block);
  const cs_status_t status = cs_memory_take(arena->stream, memory_of(arena), count, size, &block->data);
  if (status != CS_OK) {
    free(block);
    return status;
  }
  block->gpu_bytes = on_gpu(arena->stream) && !arena->pinned ? (size_t)count * size : 0;
  count_gpu_bytes(block->gpu_bytes);
  block->next = arena->blocks;
  arena->blocks = block;
  memcpy(array, &block->data, sizeof block->data);
  return CS_OK;
}

cs_status_t cs_arena_new_zero(cs_arena_t *arena, int64_t count, size_t size, void *array)
{
  CS_TRY(cs_arena_new(arena, count, size, array));
  return cs_zero_bytes(arena->pinned ? NULL : arena->stream, arena->blocks->data, (size_t)count * size);
}

cs_status_t cs_arena_new_copy(cs_arena_t *arena, int64_t count, size_t size, void *array, const void *source)
{
  CS_TRY(cs_arena_new(arena, count, size, array));
  return cs_fetch(arena->stream, arena->blocks->data, source, (size_t)count * size);
}

void cs_arena_free(cs_arena_t *arena, const void *array)
{
  cs_block_t **link = &arena->blocks;
  while (*link && (*link)->data != array)
    link = &(*link)->next;
  cs_block_t *block = *link;
  if (!block)
    return;
  *link = block->next;
  gpu_bytes -= block->gpu_bytes;
  (void)cs_memory_release(arena->stream, memory_of(arena), block->data);
  free(block);
}

void cs_arena_clear(cs_arena_t *arena)
{
  while (arena->blocks)
    cs_arena_free(arena, arena->blocks->data);
}

size_t cs_arena_peak_gpu_bytes(void)
{
  return peak_gpu_bytes;
}

cs_status_t cs_copy_bytes(cs_stream_t *stream, void *dest, const void *src, size_t bytes)
{
  if (bytes == 0)
    return CS_OK;
  if (on_gpu(stream))
    return CS_GPU(cs_gpu_copy(stream, dest, src, bytes));
  memcpy(dest, src, bytes);
  return CS_OK;
}

cs_status_t cs_fetch(cs_stream_t *stream, void *dest, const void *src, size_t bytes)
{
  CS_TRY(cs_copy_bytes(stream, dest, src, bytes));
  return on_gpu(stream) ? CS_GPU(cs_gpu_stream_wait(stream)) : CS_OK;
}

cs_status_t cs_zero_bytes(cs_stream_t *stream, void *dest, size_t bytes)
{
  if (bytes == 0)
    return CS_OK;
  if (on_gpu(stream))
    return CS_GPU(cs_gpu_zero(stream, dest, bytes));
  memset(dest, 0, bytes);
  return CS_OK;
}
