// The one emulated card.
#include "base/kernel.h"
#include "base/memory.h"
#include "runtime/call.h"

static const struct cudaDeviceProp card = {.name = "Emulated GPU",
                                           .major = 9,
                                           .totalGlobalMem = DEVICE_BYTES,
                                           .totalConstMem = 64 << 10,
                                           .l2CacheSize = 1 << 20,
                                           .multiProcessorCount = N_PROCESSORS,
                                           .warpSize = WARP,
                                           .maxThreadsPerBlock = MAX_BLOCK_THREADS,
                                           .maxThreadsDim = {MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, MAX_BLOCK_DEPTH},
                                           .maxGridSize = {INT32_MAX, MAX_GRID_HEIGHT, MAX_GRID_HEIGHT},
                                           .maxThreadsPerMultiProcessor = BLOCKS_PER_PROCESSOR * MAX_BLOCK_THREADS,
                                           .maxBlocksPerMultiProcessor = BLOCKS_PER_PROCESSOR,
                                           .regsPerBlock = 64 << 10,
                                           .regsPerMultiprocessor = 64 << 10,
                                           .sharedMemPerBlock = 48 << 10,
                                           .sharedMemPerBlockOptin = MAX_SHARED_BYTES,
                                           .sharedMemPerMultiprocessor = MAX_SHARED_BYTES,
                                           .unifiedAddressing = true,
                                           .canMapHostMemory = true,
                                           .managedMemory = true,
                                           .memoryPoolsSupported = true};

cudaError_t cudaGetDeviceCount(int *count)
{
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device)
{
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
  return device == 0 ? cudaSuccess : fail(cudaErrorInvalidDevice);
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
  *prop = card;
  return cudaSetDevice(device);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
  const struct {
    enum cudaDeviceAttr attribute;
    int value;
  } answers[] = {{cudaDevAttrComputeCapabilityMajor, card.major},
                 {cudaDevAttrComputeCapabilityMinor, card.minor},
                 {cudaDevAttrL2CacheSize, card.l2CacheSize},
                 {cudaDevAttrMultiProcessorCount, card.multiProcessorCount},
                 {cudaDevAttrWarpSize, card.warpSize},
                 {cudaDevAttrMaxThreadsPerBlock, card.maxThreadsPerBlock},
                 {cudaDevAttrMaxBlockDimX, card.maxThreadsDim[0]},
                 {cudaDevAttrMaxBlockDimY, card.maxThreadsDim[1]},
                 {cudaDevAttrMaxBlockDimZ, card.maxThreadsDim[2]},
                 {cudaDevAttrMaxGridDimX, card.maxGridSize[0]},
                 {cudaDevAttrMaxGridDimY, card.maxGridSize[1]},
                 {cudaDevAttrMaxGridDimZ, card.maxGridSize[2]},
                 {cudaDevAttrMaxThreadsPerMultiProcessor, card.maxThreadsPerMultiProcessor},
                 {cudaDevAttrMaxBlocksPerMultiprocessor, card.maxBlocksPerMultiProcessor},
                 {cudaDevAttrMaxRegistersPerBlock, card.regsPerBlock},
                 {cudaDevAttrMaxSharedMemoryPerBlock, (int)card.sharedMemPerBlock},
                 {cudaDevAttrMaxSharedMemoryPerBlockOptin, (int)card.sharedMemPerBlockOptin},
                 {cudaDevAttrMaxSharedMemoryPerMultiprocessor, (int)card.sharedMemPerMultiprocessor},
                 {cudaDevAttrUnifiedAddressing, card.unifiedAddressing},
                 {cudaDevAttrCanMapHostMemory, card.canMapHostMemory},
                 {cudaDevAttrManagedMemory, card.managedMemory},
                 {cudaDevAttrMemoryPoolsSupported, card.memoryPoolsSupported},
                 {cudaDevAttrCooperativeLaunch, card.cooperativeLaunch}};
  for (int k = 0; k < COUNT(answers); k++)
    if (answers[k].attribute == attr) {
      *value = answers[k].value;
      return cudaSetDevice(device);
    }
  stop("the emulator lacks cudaDeviceGetAttribute for attribute %d", attr);
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
  *driverVersion = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
  return cudaDriverGetVersion(runtimeVersion);
}
