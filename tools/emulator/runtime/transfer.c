// Copies and fills.
#include <string.h>

#include "base/memory.h"
#include "base/report.h"
#include "runtime/queue.h"

typedef struct {
  uint64_t to, from; // from is 0 where the bytes follow
  size_t size;
  int value;
  char bytes[];
} transfer_t;

static void copy(void *data)
{
  const transfer_t *transfer = data;
  memory_copy(transfer->to, transfer->from ? transfer->from : (uint64_t)transfer->bytes, transfer->size);
  if (memory_is_device_address(transfer->from) && !memory_is_device_address(transfer->to))
    report_result(as_pointer(transfer->to), transfer->size, 0);
}

static void fill(void *data)
{
  const transfer_t *transfer = data;
  memory_set(transfer->to, transfer->value, transfer->size);
}

static bool suits(enum cudaMemcpyKind kind, uint64_t to, uint64_t from)
{
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  return (!to_device || memory_find(to)) && (!from_device || memory_find(from));
}

// As with a card, ordinary host memory is read at the call, and written before it returns.
cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind, cudaStream_t stream)
{
  LOCK;
  const uint64_t to = (uint64_t)dst, from = (uint64_t)src;
  if (count == 0)
    return cudaSuccess;
  REQUIRE(memory_is_valid(to, count) && memory_is_valid(from, count) && suits(kind, to, from), cudaErrorInvalidValue);
  const bool is_staged = !capture_of(stream) && !memory_find(from) && !is_done(ticket_of(NULL));
  work_t *work = work_create(copy, sizeof(transfer_t) + (is_staged ? count : 0));
  transfer_t *transfer = (transfer_t *)work->data;
  *transfer = (transfer_t){.to = to, .from = is_staged ? 0 : from, .size = count};
  memcpy(transfer->bytes, src, is_staged ? count : 0);
  submit(stream, work);
  if (!capture_of(stream) && !memory_find(to))
    wait_for(ticket_of(stream));
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
  const cudaError_t error = cudaMemcpyAsync(dst, src, count, kind, NULL);
  return error ? error : cudaStreamSynchronize(NULL);
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
  LOCK;
  const transfer_t transfer = {.to = (uint64_t)devPtr, .size = count, .value = value};
  if (count == 0)
    return cudaSuccess;
  const region_t *region = memory_find(transfer.to);
  REQUIRE(region && region_holds(region, transfer.to, count), cudaErrorInvalidValue);
  return submit(stream, work_with(fill, &transfer, sizeof transfer));
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count)
{
  return cudaMemsetAsync(devPtr, value, count, NULL);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t count, size_t offset,
                                    enum cudaMemcpyKind kind, cudaStream_t stream)
{
  void *variable;
  const cudaError_t error = cudaGetSymbolAddress(&variable, symbol);
  return error ? error : cudaMemcpyAsync((char *)variable + offset, src, count, kind, stream);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *src, size_t count, size_t offset,
                               enum cudaMemcpyKind kind)
{
  const cudaError_t error = cudaMemcpyToSymbolAsync(symbol, src, count, offset, kind, NULL);
  return error ? error : cudaStreamSynchronize(NULL);
}

cudaError_t cudaMemcpyFromSymbol(void *dst, const void *symbol, size_t count, size_t offset, enum cudaMemcpyKind kind)
{
  void *variable;
  const cudaError_t error = cudaGetSymbolAddress(&variable, symbol);
  return error ? error : cudaMemcpy(dst, (char *)variable + offset, count, kind);
}
