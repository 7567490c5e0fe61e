// Loading and launching code that was compiled at run time.
#include "rtc/module.h"

#include "base/gpu.h"
#include "cuda/check.cuh"

constexpr int DEFAULT_BLOCK_SIZE = 256;

cs_status_t cs_gpu_target(const cs_stream_t *stream, cs_target_t *target)
{
  int major, minor;
  CS_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, stream->gpu));
  CS_CUDA(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, stream->gpu));
  target->architecture = 10 * major + minor;
  CS_CUDA(cudaDeviceGetAttribute(&target->warp_size, cudaDevAttrWarpSize, stream->gpu));
  CS_CUDA(cudaDeviceGetAttribute(&target->max_block_size, cudaDevAttrMaxThreadsPerBlock, stream->gpu));
  return cs_cuda_status(
      cudaDeviceGetAttribute(&target->max_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, stream->gpu));
}

static cs_status_t load(cs_module_t *module, const cs_text_t *code)
{
  const cs_on_gpu guard(module->stream->gpu);
  cudaLibrary_t library;
  CS_CUDA(cudaLibraryLoadData(&library, code->data, nullptr, nullptr, 0, nullptr, nullptr, 0));
  module->library = library;
  return CS_OK;
}

cs_status_t cs_gpu_module_load(cs_module_t *module, const cs_binary_t *binary)
{
  if (binary->machine_code.size && load(module, &binary->machine_code) == CS_OK)
    return CS_OK;
  return load(module, &binary->ptx);
}

cs_status_t cs_gpu_module_unload(cs_module_t *module)
{
  CS_TRY(cs_gpu_stream_wait(module->stream));
  return cs_cuda_status(cudaLibraryUnload(static_cast<cudaLibrary_t>(module->library)));
}

cs_status_t cs_gpu_module_find(const cs_module_t *module, const char *symbol, cs_entry_t *entry)
{
  const cs_on_gpu guard(module->stream->gpu);
  cudaKernel_t kernel;
  CS_CUDA(cudaLibraryGetKernel(&kernel, static_cast<cudaLibrary_t>(module->library), symbol));
  entry->code = kernel;
  cudaFuncAttributes attributes; // asking also loads the kernel, so that its first launch does not wait
  CS_CUDA(cudaFuncGetAttributes(&attributes, entry->code));
  CS_REQUIRE(entry->block_size <= attributes.maxThreadsPerBlock,
             "block_size is %d, and this GPU runs this kernel in blocks of at most %d threads", entry->block_size,
             attributes.maxThreadsPerBlock);
  const size_t room = size_t(module->target.max_shared_bytes) - attributes.sharedSizeBytes;
  CS_REQUIRE(entry->shared_bytes <= room, "shared_bytes is %zu, and this GPU has %zu left for this kernel",
             entry->shared_bytes, room);
  if (entry->shared_bytes > size_t(attributes.maxDynamicSharedSizeBytes))
    CS_CUDA(cudaFuncSetAttribute(entry->code, cudaFuncAttributeMaxDynamicSharedMemorySize, int(entry->shared_bytes)));
  return CS_OK;
}

cs_status_t cs_gpu_module_launch(const cs_module_t *module, const cs_entry_t *entry, int64_t n, const void *args)
{
  const cs_on_gpu guard(module->stream->gpu);
  void *parameters[] = {const_cast<void *>(args), &n};
  const int block_size = entry->block_size ? entry->block_size : DEFAULT_BLOCK_SIZE;
  const unsigned n_blocks = unsigned((n + block_size - 1) / block_size);
  return cs_cuda_status(
      cudaLaunchKernel(entry->code, n_blocks, block_size, parameters, entry->shared_bytes, cs_queue(module->stream)));
}
