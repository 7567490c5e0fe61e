// The caller's memory, and the end of the library's.
#include <stdio.h>
#include <string.h>

#include "base/arena.h"
#include "base/device.h"
#include "base/event.h"
#include "base/gpu.h"
#include "base/ledger.h"
#include "base/transport.h"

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
  if (status == CS_OK && !cs_ledger_add(block, (size_t)count * size, memory, owner ? owner->gpu : CS_HOST))
    status = cs_fail(CS_ERROR_MEMORY, "out of host memory");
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
  cs_memory_t memory;
  int device;
  CS_REQUIRE(cs_ledger_remove(array, &memory, &device), "array is not from cs_alloc, or was freed already");
  if (device == CS_HOST)
    return cs_memory_release(NULL, memory, array);
  CS_TRY(move_to(device, &stream));
  return cs_memory_release(stream, memory, array);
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

static cs_status_t trim(bool to_the_end)
{
  if (!cs_driver_is_loaded())
    return CS_OK;
  CS_TRY(CS_GPU(cs_gpu_free_spare_scratch()));
  return to_the_end ? CS_GPU(cs_gpu_destroy_pools()) : CS_GPU(cs_gpu_trim_pools());
}

cs_status_t cs_pool_trim(void)
{
  return CS_PUBLIC(trim(false));
}

int cs_finalize(void)
{
  (void)CS_PUBLIC(cs_device_wait_all());
  cs_transport_disconnect();
  const int n_streams = cs_stream_finalize(), n_events = cs_n_events();
  (void)CS_PUBLIC(trim(true));
  const int n_arrays = cs_ledger_finalize();
  if (n_streams + n_events > 0)
    fprintf(stderr, "cs_finalize: %d streams and %d events were not destroyed\n", n_streams, n_events);
  return n_arrays + n_streams + n_events;
}
