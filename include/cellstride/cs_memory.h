/** Memory on the host and on GPUs. Array calls take memory from any other allocator as well. */
#ifndef CS_MEMORY_H
#define CS_MEMORY_H

#include "cs_stream.h"

CS_BEGIN_DECLS

/** On a host stream each of these is host memory, so one program serves machines with and without a GPU. */
typedef enum {
  CS_MEMORY_HOST,
  CS_MEMORY_DEVICE,  /**< where the stream's work runs */
  CS_MEMORY_PINNED,  /**< on the host, and mapped: GPUs reach it at the same address */
  CS_MEMORY_SCRATCH, /**< on the device, from a pool: taken and freed in the stream's order, with no wait */
} cs_memory_t;

/** Sets the pointer array to count new elements of its type, which are unset, or copies of those at data. */
#define CS_ALLOC(stream, memory, array, count) \
  cs_alloc(stream, memory, (int64_t)(count), sizeof *(array), NULL, &(array))
#define CS_ALLOC_FROM(stream, memory, array, count, data) \
  cs_alloc(stream, memory, (int64_t)(count), sizeof *(array), 1 ? (data) : (array), &(array))

/** Copy count elements to the device and from it. The compiler warns if the two types differ. */
#define CS_UPLOAD(stream, dest, src, count) \
  cs_transfer(stream, (int64_t)(count), sizeof *(1 ? (dest) : (src)), src, dest)
#define CS_DOWNLOAD(stream, dest, src, count) CS_UPLOAD(stream, dest, src, count)

/** array is the address of a pointer, which is NULL after a failure only. data may be NULL, and may live anywhere. */
CS_API cs_status_t cs_alloc(cs_stream_t *stream, cs_memory_t memory, int64_t count, size_t size, const void *data,
                            void *array);

/** Frees an array of cs_alloc, after the work that is queued on the stream. Takes a NULL array. */
CS_API cs_status_t cs_free(cs_stream_t *stream, void *array);

/** Copies between any two memories, after the work that is queued on the stream, and waits for the copy. */
CS_API cs_status_t cs_transfer(cs_stream_t *stream, int64_t count, size_t size, const void *src, void *dest);

/** The GPU that holds this address, or CS_HOST. */
CS_API int cs_memory_device(const void *address);

/** Gives the driver the memory that is kept for reuse: the pools', at most an eighth of each GPU's, and old streams'.
 */
CS_API cs_status_t cs_pool_trim(void);

/**
 * Waits for all work and frees what the library holds for itself. Returns how many arrays, streams and events the
 * caller has not freed, and reports them on stderr; they stay valid. No other thread may be in a call, and no mesh,
 * matrix or flow may be alive. Where the ranks use NCCL, all must call it. The library can be used again afterwards.
 */
CS_API int cs_finalize(void);

CS_END_DECLS

#endif
