// Allocating, freeing and asking about memory. A pool keeps nothing, so that a use after free is always caught.
#include "base/memory.h"
#include "runtime/queue.h"

static cudaError_t allocate_in(home_t home, void **pointer, size_t size)
{
  LOCK;
  REQUIRE(pointer, cudaErrorInvalidValue);
  *pointer = size ? as_pointer(memory_allocate(home, size)) : NULL;
  return *pointer || !size ? cudaSuccess : fail(cudaErrorMemoryAllocation);
}

static cudaError_t allocate_now(home_t home, void **pointer, size_t size)
{
  return n_strict_captures ? fail(cudaErrorStreamCaptureUnsupported) : allocate_in(home, pointer, size);
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
  return allocate_now(DEVICE, devPtr, size);
}

cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags)
{
  return allocate_now(MANAGED, devPtr, size);
}

cudaError_t cudaMallocHost(void **ptr, size_t size)
{
  return allocate_now(PINNED, ptr, size);
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
{
  return allocate_now(PINNED, pHost, size);
}

cudaError_t cudaMallocAsync(void **devPtr, size_t size, cudaStream_t hStream)
{
  if (capture_of(hStream))
    stop("the emulator lacks cudaMallocAsync within a graph");
  return allocate_in(DEVICE, devPtr, size);
}

cudaError_t cudaMallocFromPoolAsync(void **ptr, size_t size, cudaMemPool_t memPool, cudaStream_t stream)
{
  return cudaMallocAsync(ptr, size, stream);
}

static bool starts_allocation(const void *pointer, home_t home)
{
  const region_t *region = memory_find((uint64_t)pointer);
  return region && region->start == (uint64_t)pointer && region->home == home;
}

static void release(void *data)
{
  const region_t *region = memory_find(*(uint64_t *)data);
  if (!region)
    stop("memory at %p is freed twice", *(void **)data);
  memory_release(region);
}

static cudaError_t release_now(void *pointer, home_t home, home_t other_home, cudaError_t if_unknown)
{
  LOCK;
  REQUIRE(!n_strict_captures, cudaErrorStreamCaptureUnsupported);
  if (!pointer)
    return cudaSuccess;
  wait_for(ticket_of(NULL));
  REQUIRE(starts_allocation(pointer, home) || starts_allocation(pointer, other_home), if_unknown);
  memory_release(memory_find((uint64_t)pointer));
  return cudaSuccess;
}

cudaError_t cudaFree(void *devPtr)
{
  return release_now(devPtr, DEVICE, MANAGED, cudaErrorInvalidValue);
}

cudaError_t cudaFreeHost(void *ptr)
{
  return release_now(ptr, PINNED, PINNED, cudaErrorInvalidValue);
}

cudaError_t cudaHostUnregister(void *ptr)
{
  return release_now(ptr, REGISTERED, REGISTERED, cudaErrorHostMemoryNotRegistered);
}

cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream)
{
  LOCK;
  if (!devPtr)
    return cudaSuccess;
  REQUIRE(starts_allocation(devPtr, DEVICE) && !capture_of(hStream), cudaErrorInvalidValue);
  return submit(hStream, work_with(release, &(uint64_t){(uint64_t)devPtr}, sizeof(uint64_t)));
}

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags)
{
  LOCK;
  REQUIRE(ptr && size && !memory_is_device_address((uint64_t)ptr), cudaErrorInvalidValue);
  const region_t *last = memory_before((uint64_t)ptr + size - 1);
  REQUIRE(!last || last->start + last->size <= (uint64_t)ptr, cudaErrorHostMemoryAlreadyRegistered);
  memory_register(ptr, size);
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
{
  static const enum cudaMemoryType types[] = {[DEVICE] = cudaMemoryTypeDevice,
                                              [PINNED] = cudaMemoryTypeHost,
                                              [REGISTERED] = cudaMemoryTypeHost,
                                              [MANAGED] = cudaMemoryTypeManaged};
  LOCK;
  const region_t *region = memory_find((uint64_t)ptr);
  *attributes = (struct cudaPointerAttributes){.type = region ? types[region->home] : cudaMemoryTypeUnregistered,
                                               .device = region ? 0 : cudaInvalidDeviceId,
                                               .devicePointer = region ? (void *)ptr : NULL,
                                               .hostPointer = region && region->home == DEVICE ? NULL : (void *)ptr};
  return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **pDevice, void *pHost, unsigned flags)
{
  struct cudaPointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, pHost);
  *pDevice = pHost;
  return attributes.type == cudaMemoryTypeHost ? cudaSuccess : fail(cudaErrorInvalidValue);
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
  LOCK;
  *free = memory_unused();
  *total = DEVICE_BYTES;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *memPool, int device)
{
  static char only_pool;
  *memPool = (cudaMemPool_t)&only_pool;
  return cudaSetDevice(device);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *memPool, const struct cudaMemPoolProps *poolProps)
{
  return cudaDeviceGetDefaultMemPool(memPool, poolProps->location.id);
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t memPool)
{
  return memPool ? cudaSuccess : fail(cudaErrorInvalidValue);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
{
  return memPool && value ? cudaSuccess : fail(cudaErrorInvalidValue);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep)
{
  return memPool ? cudaSuccess : fail(cudaErrorInvalidValue);
}
