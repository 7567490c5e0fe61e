// The caller's memory, and the end of the library's.
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/device.h"
#include "base/event.h"
#include "base/gpu.h"
#include "base/transport.h"

typedef struct {
  void *data;
  size_t bytes;
  cs_memory_t memory;
  int device;
} allocation_t;

static void *allocations; // a tree of search.h
static int n_allocations;
static pthread_mutex_t allocations_lock = PTHREAD_MUTEX_INITIALIZER;

static int by_address(const void *a, const void *b)
{
  const uintptr_t first = (uintptr_t)((const allocation_t *)a)->data;
  const uintptr_t second = (uintptr_t)((const allocation_t *)b)->data;
  return (first > second) - (first < second);
}

static cs_status_t remember(allocation_t allocation)
{
  allocation_t *kept = malloc(sizeof *kept);
  if (kept)
    *kept = allocation;
  pthread_mutex_lock(&allocations_lock);
  allocation_t **entry = kept ? tsearch(kept, &allocations, by_address) : NULL;
  const bool added = entry && *entry == kept;
  n_allocations += added;
  if (entry) // an address is known already if the caller gave it to free or cudaFree
    **entry = allocation;
  pthread_mutex_unlock(&allocations_lock);
  if (!added)
    free(kept);
  return entry ? CS_OK : cs_fail(CS_ERROR_MEMORY, "out of host memory");
}

// Completes an allocation of which the address is known.
static cs_status_t forget(allocation_t *allocation)
{
  pthread_mutex_lock(&allocations_lock);
  allocation_t **entry = tfind(allocation, &allocations, by_address), *kept = entry ? *entry : NULL;
  if (kept) {
    *allocation = *kept;
    tdelete(kept, &allocations, by_address);
    n_allocations--;
  }
  pthread_mutex_unlock(&allocations_lock);
  CS_REQUIRE(kept, "array is not from cs_alloc, or was freed already");
  free(kept);
  return CS_OK;
}

static cs_status_t allocate(cs_stream_t *stream, cs_memory_t memory, int64_t count, size_t size, const void *data,
                            void *array)
{
  CS_REQUIRE(array, "array is NULL");
  memset(array, 0, sizeof(void *));
  CS_REQUIRE(count >= 0, "count is negative: %lld", (long long)count);
  CS_REQUIRE((unsigned)memory <= CS_MEMORY_SCRATCH, "memory %d is unknown", (int)memory);
  if (memory != CS_MEMORY_HOST)
    CS_TRY(cs_stream_resolve(&stream));

  cs_stream_t *owner = memory == CS_MEMORY_HOST ? NULL : stream;
  void *block = NULL;
  CS_TRY(cs_memory_take(owner, memory, count, size, &block));
  cs_status_t status = data ? cs_transfer(stream, count, size, data, block) : CS_OK;
  if (status == CS_OK)
    status = remember((allocation_t){block, (size_t)count * size, memory, owner ? owner->gpu : CS_HOST});
  if (status == CS_OK)
    memcpy(array, &block, sizeof block);
  else
    (void)cs_memory_release(owner, memory, block);
  return status;
}

cs_status_t cs_alloc(cs_stream_t *stream, cs_memory_t memory, int64_t count, size_t size, const void *data, void *array)
{
  return CS_PUBLIC(allocate(stream, memory, count, size, data, array));
}

// Keeps a stream that is on this GPU. Any other is waited for, and replaced.
static cs_status_t move_to(int gpu, cs_stream_t **stream)
{
  if (*stream && (*stream)->gpu == gpu)
    return CS_OK;
  if (*stream)
    CS_TRY(cs_stream_wait(*stream));
  return cs_stream_on(gpu, stream);
}

static cs_status_t release(cs_stream_t *stream, void *array)
{
  allocation_t allocation = {.data = array};
  CS_TRY(forget(&allocation));
  if (allocation.device == CS_HOST)
    return cs_memory_release(NULL, allocation.memory, array);
  CS_TRY(move_to(allocation.device, &stream));
  return cs_memory_release(stream, allocation.memory, array);
}

cs_status_t cs_free(cs_stream_t *stream, void *array)
{
  return CS_PUBLIC(array ? release(stream, array) : CS_OK);
}

int cs_memory_device(const void *address)
{
  int gpu = CS_HOST;
  return cs_driver_is_loaded() && !cs_is_plainly_host(address) && cs_home_of(address, &gpu) >= CS_HOME_MANAGED
             ? gpu
             : CS_HOST;
}

static cs_status_t transfer(cs_stream_t *stream, int64_t count, size_t size, const void *src, void *dest)
{
  size_t bytes;
  CS_REQUIRE(count >= 0, "count is negative: %lld", (long long)count);
  CS_REQUIRE(!__builtin_mul_overflow(count, size, &bytes), "count times size is more than any memory holds");
  CS_REQUIRE(src || bytes == 0, "src is NULL");
  CS_REQUIRE(dest || bytes == 0, "dest is NULL");
  const int from = cs_memory_device(src), gpu = from == CS_HOST ? cs_memory_device(dest) : from;
  if (gpu == CS_HOST) {
    CS_TRY(cs_stream_wait(stream));
    return cs_copy_bytes(NULL, dest, src, bytes);
  }
  CS_TRY(move_to(gpu, &stream));
  return cs_fetch(stream, dest, src, bytes);
}

cs_status_t cs_transfer(cs_stream_t *stream, int64_t count, size_t size, const void *src, void *dest)
{
  return CS_PUBLIC(transfer(stream, count, size, src, dest));
}

cs_status_t cs_pool_trim(void)
{
  return CS_PUBLIC(cs_driver_is_loaded() ? CS_GPU(cs_gpu_trim_pools()) : CS_OK);
}

static void report_leak(const void *entry, VISIT visit, int depth)
{
  static const char *const kinds[] = {"host", "device", "pinned", "scratch"};
  const allocation_t *allocation = *(allocation_t *const *)entry;
  (void)depth;
  if (visit == postorder || visit == leaf)
    fprintf(stderr, "cs_finalize: %zu bytes of %s memory at %p were not freed\n", allocation->bytes,
            kinds[allocation->memory], allocation->data);
}

int cs_finalize(void)
{
  (void)CS_PUBLIC(cs_device_wait_all());
  cs_transport_disconnect();
  const int n_streams = cs_stream_finalize(), n_events = cs_n_events();
  (void)CS_PUBLIC(cs_driver_is_loaded() ? CS_GPU(cs_gpu_destroy_pools()) : CS_OK);
  twalk(allocations, report_leak);
  if (n_streams + n_events > 0)
    fprintf(stderr, "cs_finalize: %d streams and %d events were not destroyed\n", n_streams, n_events);
  return n_allocations + n_streams + n_events;
}
