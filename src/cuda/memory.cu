// Device and pinned memory.
#include <map>
#include <mutex>

#include "base/gpu.h"
#include "cuda/check.cuh"

// The library's own pool on this GPU. It keeps what is freed, so that set-up does not wait for the driver.
static cs_status_t find_pool(int gpu, cudaMemPool_t *pool)
{
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  const std::lock_guard<std::mutex> lock(mutex);
  if (!pools[gpu]) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, gpu};
    CS_CUDA(cudaMemPoolCreate(&pools[gpu], &properties));
    uint64_t keep = UINT64_MAX;
    CS_CUDA(cudaMemPoolSetAttribute(pools[gpu], cudaMemPoolAttrReleaseThreshold, &keep));
  }
  *pool = pools[gpu];
  return CS_OK;
}

cs_status_t cs_gpu_alloc(cs_stream_t *stream, bool pinned, size_t bytes, void **block)
{
  if (pinned)
    return cs_cuda_status(cudaHostAlloc(block, bytes, cudaHostAllocMapped | cudaHostAllocPortable));
  cudaMemPool_t pool;
  CS_TRY(find_pool(stream->gpu, &pool));
  return cs_cuda_status(cudaMallocFromPoolAsync(block, bytes, pool, cs_queue(stream)));
}

cs_status_t cs_gpu_free(cs_stream_t *stream, bool pinned, void *block)
{
  if (!pinned)
    return cs_cuda_status(cudaFreeAsync(block, cs_queue(stream)));
  CS_TRY(cs_gpu_stream_wait(stream));
  return cs_cuda_status(cudaFreeHost(block));
}

cs_status_t cs_gpu_copy(cs_stream_t *stream, void *dest, const void *src, size_t bytes)
{
  return cs_cuda_status(cudaMemcpyAsync(dest, src, bytes, cudaMemcpyDefault, cs_queue(stream)));
}

cs_status_t cs_gpu_zero(cs_stream_t *stream, void *dest, size_t bytes)
{
  return cs_cuda_status(cudaMemsetAsync(dest, 0, bytes, cs_queue(stream)));
}
