// CUDA's errors, devices and streams as the library's.
#pragma once

#include <cuda_runtime.h>

#include "base/stream.h"

// After these, CUDA fails every call until the process ends.
inline bool cs_is_sticky(cudaError_t error)
{
  return (error >= cudaErrorHardwareStackError && error <= cudaErrorLaunchFailure) ||
         error == cudaErrorIllegalAddress || error == cudaErrorLaunchTimeout || error == cudaErrorAssert ||
         error == cudaErrorECCUncorrectable || error == cudaErrorNvlinkUncorrectable || error == cudaErrorUnknown;
}

inline cs_status_t cs_cuda_status(cudaError_t error)
{
  if (error == cudaSuccess)
    return CS_OK;
  cudaGetLastError(); // an error that can be recovered from must not haunt the next call
  if (error == cudaErrorMemoryAllocation)
    return cs_fail(CS_ERROR_MEMORY, "out of GPU memory");
  if (cs_is_sticky(error))
    return cs_fail_alone(CS_ERROR_DEVICE, "CUDA: %s; this process cannot use the GPU again", cudaGetErrorString(error));
  return cs_fail(CS_ERROR_DEVICE, "CUDA: %s", cudaGetErrorString(error));
}

#define CS_CUDA(call) CS_TRY(cs_cuda_status(call))

// Makes a GPU current for a scope.
class cs_on_gpu {
public:
  explicit cs_on_gpu(int gpu)
  {
    switched = cudaGetDevice(&before) == cudaSuccess && before != gpu && cudaSetDevice(gpu) == cudaSuccess;
  }
  ~cs_on_gpu()
  {
    if (switched)
      cudaSetDevice(before);
  }

private:
  int before;
  bool switched;
};

inline cudaStream_t cs_queue(const cs_stream_t *stream)
{
  return static_cast<cudaStream_t>(stream->queue);
}
