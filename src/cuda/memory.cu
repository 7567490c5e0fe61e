// Device and pinned memory.
#include <map>
#include <mutex>

#include "base/gpu.h"
#include "cuda/check.cuh"

static std::mutex pools_lock;
static std::map<int, cudaMemPool_t> pools;

// The library's own pool on the current GPU. It keeps what is freed, so that set-up does not wait for the driver, but
// only up to a share of the card, as other processes cannot claim it back.
static cs_status_t find_pool(int gpu, cudaMemPool_t *pool)
{
  const std::lock_guard<std::mutex> lock(pools_lock);
  if (!pools.count(gpu)) {
    size_t unused, total;
    CS_CUDA(cudaMemGetInfo(&unused, &total));
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, gpu};
    CS_CUDA(cudaMemPoolCreate(pool, &properties));
    pools[gpu] = *pool;
    uint64_t keep = total / 8;
    CS_CUDA(cudaMemPoolSetAttribute(*pool, cudaMemPoolAttrReleaseThreshold, &keep));
  }
  *pool = pools[gpu];
  return CS_OK;
}

cs_status_t cs_gpu_trim_pools(void)
{
  const std::lock_guard<std::mutex> lock(pools_lock);
  for (const auto &[gpu, pool] : pools) {
    CS_TRY(cs_gpu_wait(gpu));
    CS_CUDA(cudaMemPoolTrimTo(pool, 0));
  }
  return CS_OK;
}

cs_status_t cs_gpu_destroy_pools(void)
{
  CS_TRY(cs_gpu_trim_pools());
  for (; !pools.empty(); pools.erase(pools.begin()))
    CS_CUDA(cudaMemPoolDestroy(pools.begin()->second));
  return CS_OK;
}

cs_status_t cs_gpu_alloc(cs_stream_t *stream, cs_memory_t memory, size_t bytes, void **block)
{
  const cs_on_gpu guard(stream->gpu);
  cudaMemPool_t pool = nullptr;
  if (memory == CS_MEMORY_SCRATCH)
    CS_TRY(find_pool(stream->gpu, &pool));
  const bool pinned = memory == CS_MEMORY_PINNED;
  const cs_status_t status =
      cs_cuda_status(pinned ? cudaHostAlloc(block, bytes, cudaHostAllocMapped | cudaHostAllocPortable)
                     : pool ? cudaMallocFromPoolAsync(block, bytes, pool, cs_queue(stream))
                            : cudaMalloc(block, bytes));
  if (status == CS_ERROR_MEMORY)
    return cs_fail(status, "out of %s memory, asking for %zu bytes", pinned ? "pinned" : "GPU", bytes);
  return status;
}

cs_status_t cs_gpu_free(cs_stream_t *stream, cs_memory_t memory, void *block)
{
  const cs_on_gpu guard(stream->gpu);
  if (memory == CS_MEMORY_SCRATCH)
    return cs_cuda_status(cudaFreeAsync(block, cs_queue(stream)));
  CS_TRY(cs_gpu_stream_wait(stream));
  return cs_cuda_status(memory == CS_MEMORY_PINNED ? cudaFreeHost(block) : cudaFree(block));
}

cs_status_t cs_gpu_copy(cs_stream_t *stream, void *dest, const void *src, size_t bytes)
{
  const cs_on_gpu guard(stream->gpu);
  return cs_cuda_status(cudaMemcpyAsync(dest, src, bytes, cudaMemcpyDefault, cs_queue(stream)));
}

cs_status_t cs_gpu_zero(cs_stream_t *stream, void *dest, size_t bytes)
{
  const cs_on_gpu guard(stream->gpu);
  return cs_cuda_status(cudaMemsetAsync(dest, 0, bytes, cs_queue(stream)));
}
