// Finding, describing and choosing GPUs.
#include <cstdio>
#include <cstring>

#include "base/gpu.h"
#include "cuda/check.cuh"

cs_status_t cs_gpu_count(int *n_gpus)
{
  static int count;
  static const cudaError_t error = cudaGetDeviceCount(&count);
  *n_gpus = error == cudaSuccess ? count : 0;
  if (error == cudaSuccess)
    return CS_OK;
  cudaGetLastError();
  return cs_fail(CS_ERROR_DEVICE, "there is no GPU to use: %s", cudaGetErrorString(error));
}

cs_status_t cs_gpu_describe(int gpu, cs_device_info_t *info)
{
  cudaDeviceProp properties;
  int driver;
  CS_CUDA(cudaGetDeviceProperties(&properties, gpu));
  CS_CUDA(cudaDriverGetVersion(&driver));
  info->type = CS_DEVICE_GPU;
  snprintf(info->name, sizeof info->name, "%s", properties.name);
  snprintf(info->vendor, sizeof info->vendor, "NVIDIA");
  snprintf(info->version, sizeof info->version, "sm_%d%d, CUDA %d.%d", properties.major, properties.minor,
           driver / 1000, driver % 1000 / 10);
  info->memory = properties.totalGlobalMem;
  info->n_processors = properties.multiProcessorCount;
  info->warp_size = properties.warpSize;
  info->max_block_size = properties.maxThreadsPerBlock;
  return CS_OK;
}

cs_status_t cs_gpu_identify(int gpu, cs_gpu_id_t *id)
{
  cudaDeviceProp properties;
  CS_CUDA(cudaGetDeviceProperties(&properties, gpu));
  memcpy(id->bytes, properties.uuid.bytes, sizeof id->bytes);
  return CS_OK;
}

cs_status_t cs_gpu_wait(int gpu)
{
  const cs_on_gpu guard(gpu);
  return cs_cuda_status(cudaDeviceSynchronize());
}

cs_status_t cs_gpu_current(int *gpu)
{
  return cs_cuda_status(cudaGetDevice(gpu));
}

cs_status_t cs_gpu_make_current(int gpu)
{
  int current;
  CS_TRY(cs_gpu_current(&current));
  return current == gpu ? CS_OK : cs_cuda_status(cudaSetDevice(gpu));
}
