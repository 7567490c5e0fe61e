// Memory inside the library. An arena owns arrays and frees them together, so clean-up is written once.
#pragma once

#include "base/stream.h"
#include "cellstride/cs_memory.h"

CS_BEGIN_DECLS

typedef struct cs_block cs_block_t;

// Zeros make an empty arena of host memory.
typedef struct {
  cs_stream_t *stream; // the arrays live where its kernels run; NULL for the host
  bool pinned;         // instead, they live on the host and the stream's kernels reach them there
  cs_block_t *blocks;
} cs_arena_t;

// Declares an arena that is freed when it goes out of scope.
#define CS_SCRATCH(name, on_stream) __attribute__((cleanup(cs_arena_clear))) cs_arena_t name = {.stream = (on_stream)}

// Each sets array to count new elements, or returns the error from the calling function. The elements are unset, zero,
// or copies of those at source, which may be on the host and is free again on return.
#define CS_NEW(arena, array, count) CS_TRY(cs_arena_new(arena, (int64_t)(count), sizeof *(array), &(array)))
#define CS_NEW_ZERO(arena, array, count) CS_TRY(cs_arena_new_zero(arena, (int64_t)(count), sizeof *(array), &(array)))
#define CS_NEW_COPY(arena, array, count, source) \
  CS_TRY(cs_arena_new_copy(arena, (int64_t)(count), sizeof *(array), &(array), source))

// array is the address of a pointer, which is never set to NULL, even for no elements.
cs_status_t cs_arena_new(cs_arena_t *arena, int64_t count, size_t size, void *array);
cs_status_t cs_arena_new_zero(cs_arena_t *arena, int64_t count, size_t size, void *array);
cs_status_t cs_arena_new_copy(cs_arena_t *arena, int64_t count, size_t size, void *array, const void *source);

// Frees one array early. Takes NULL.
void cs_arena_free(cs_arena_t *arena, const void *array);
void cs_arena_clear(cs_arena_t *arena);

// The most GPU memory that arenas have held at once.
size_t cs_arena_peak_gpu_bytes(void);

// The allocator under arenas and cs_alloc. No elements still get an address.
cs_status_t cs_memory_take(cs_stream_t *stream, cs_memory_t memory, int64_t count, size_t size, void **data);
cs_status_t cs_memory_release(cs_stream_t *stream, cs_memory_t memory, void *data);

// Queued on the stream. Either end of a copy may be on the host; cs_fetch also waits for it.
cs_status_t cs_copy_bytes(cs_stream_t *stream, void *dest, const void *src, size_t bytes);
cs_status_t cs_fetch(cs_stream_t *stream, void *dest, const void *src, size_t bytes);
cs_status_t cs_zero_bytes(cs_stream_t *stream, void *dest, size_t bytes);

CS_END_DECLS
