// Stands in for libcuda.so.1, which libraries ask directly where a pointer lives.
#pragma GCC visibility push(default)
#include <cuda.h>
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#include "base/memory.h"

CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes, void **data, CUdeviceptr ptr)
{
  struct cudaPointerAttributes found;
  cudaPointerGetAttributes(&found, as_pointer(ptr));
  for (unsigned k = 0; k < numAttributes; k++) {
    int *const answer = data[k];
    if (attributes[k] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
      *answer = found.type == cudaMemoryTypeManaged ? CU_MEMORYTYPE_DEVICE : (int)found.type;
    else if (attributes[k] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
      *answer = found.type == cudaMemoryTypeManaged;
    else if (attributes[k] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
      *answer = found.device;
    else
      stop("the emulator lacks cuPointerGetAttributes for attribute %d", attributes[k]);
  }
  return CUDA_SUCCESS;
}

// This is how a copy of CUDA's own runtime begins.
CUresult cuDriverGetVersion(int *driverVersion)
{
  stop("the program, or a library such as cuBLAS, has CUDA's runtime built in or uses the driver's API, which the "
       "emulator lacks; link with -cudart shared");
}
