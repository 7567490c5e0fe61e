// Launching kernels, and their attributes.
#include <string.h>

#include "machine/grid.h"
#include "runtime/queue.h"
#include "runtime/registry.h"

static void run(void *launch)
{
  grid_run(launch);
}

static bool fits_card(dim3 grid, dim3 block)
{
  const uint64_t area = (uint64_t)block.x * block.y;
  return grid.x > 0 && grid.x <= INT32_MAX && grid.y > 0 && grid.y <= MAX_GRID_HEIGHT && grid.z > 0 &&
         grid.z <= MAX_GRID_HEIGHT && area > 0 && area <= MAX_BLOCK_THREADS && block.z > 0 &&
         block.z <= MAX_BLOCK_DEPTH && area * block.z <= MAX_BLOCK_THREADS;
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args, size_t sharedMem,
                             cudaStream_t stream)
{
  LOCK;
  kernel_t *kernel = find_kernel(func);
  REQUIRE(kernel, cudaErrorInvalidDeviceFunction);
  REQUIRE(fits_card(gridDim, blockDim), cudaErrorInvalidValue);
  REQUIRE(blockDim.x * blockDim.y * blockDim.z <= (unsigned)kernel->max_threads &&
              sharedMem <= kernel->max_dynamic_bytes,
          cudaErrorInvalidValue);
  work_t *work = work_create(run, sizeof(launch_t) + kernel->parameter_bytes);
  launch_t *launch = (launch_t *)work->data;
  *launch = (launch_t){kernel, {gridDim.x, gridDim.y, gridDim.z}, {blockDim.x, blockDim.y, blockDim.z}, sharedMem};
  for (int k = 0; k < kernel->parameters.n; k++)
    memcpy(launch->parameters + kernel->parameters.at[k].offset, args[k], kernel->parameters.at[k].size);
  return submit(stream, work);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args)
{
  for (unsigned k = 0; k < config->numAttrs; k++)
    if (config->attrs[k].id == cudaLaunchAttributeCooperative ||
        config->attrs[k].id == cudaLaunchAttributeClusterDimension)
      stop("the emulator lacks cooperative launches and clusters, as its blocks run one after another");
  return cudaLaunchKernel(func, config->gridDim, config->blockDim, args, config->dynamicSmemBytes, config->stream);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func)
{
  LOCK;
  const kernel_t *kernel = find_kernel(func);
  REQUIRE(kernel, cudaErrorInvalidDeviceFunction);
  *attr = (struct cudaFuncAttributes){.sharedSizeBytes = kernel->shared_bytes,
                                      .localSizeBytes = kernel->local_bytes,
                                      .maxThreadsPerBlock = kernel->max_threads,
                                      .ptxVersion = kernel->architecture,
                                      .binaryVersion = kernel->architecture,
                                      .maxDynamicSharedSizeBytes = (int)kernel->max_dynamic_bytes};
  return cudaSuccess;
}

// The other attributes tune caches.
cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute attr, int value)
{
  LOCK;
  kernel_t *kernel = find_kernel(func);
  REQUIRE(kernel, cudaErrorInvalidDeviceFunction);
  if (attr == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    REQUIRE(value >= 0 && kernel->shared_bytes + (size_t)value <= MAX_SHARED_BYTES, cudaErrorInvalidValue);
    kernel->max_dynamic_bytes = (size_t)value;
  }
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, const void *func, int blockSize,
                                                          size_t dynamicSMemSize)
{
  LOCK;
  const kernel_t *kernel = find_kernel(func);
  REQUIRE(kernel, cudaErrorInvalidDeviceFunction);
  const size_t bytes = kernel->shared_bytes + dynamicSMemSize;
  *numBlocks = blockSize > kernel->max_threads                   ? 0
               : bytes * BLOCKS_PER_PROCESSOR > MAX_SHARED_BYTES ? (int)(MAX_SHARED_BYTES / bytes)
                                                                 : BLOCKS_PER_PROCESSOR;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *numBlocks, const void *func, int blockSize,
                                                                   size_t dynamicSMemSize, unsigned flags)
{
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(numBlocks, func, blockSize, dynamicSMemSize);
}

// What nvcc makes of <<<...>>>. An argument may hold a launch of its own. NOLINTBEGIN(bugprone-reserved-identifier)

enum { MAX_NESTING = 16 };

static _Thread_local cudaLaunchConfig_t configurations[MAX_NESTING];
static _Thread_local int n_configurations;

EXPORTED unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream)
{
  REQUIRE(n_configurations < MAX_NESTING, cudaErrorInvalidConfiguration);
  configurations[n_configurations++] = (cudaLaunchConfig_t){grid, block, shared_bytes, stream};
  return cudaSuccess;
}

EXPORTED cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, cudaStream_t *stream)
{
  REQUIRE(n_configurations > 0, cudaErrorInvalidConfiguration);
  const cudaLaunchConfig_t *configuration = &configurations[--n_configurations];
  *grid = configuration->gridDim;
  *block = configuration->blockDim;
  *shared_bytes = configuration->dynamicSmemBytes;
  *stream = configuration->stream;
  return cudaSuccess;
}

EXPORTED cudaError_t __cudaLaunchKernel(const void *handle, dim3 grid, dim3 block, void **args, size_t shared_bytes,
                                        cudaStream_t stream)
{
  return cudaLaunchKernel(handle, grid, block, args, shared_bytes, stream);
}

// NOLINTEND(bugprone-reserved-identifier)
