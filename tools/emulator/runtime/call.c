#include "runtime/call.h"

pthread_mutex_t runtime_lock = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local cudaError_t last_error;

cudaError_t fail(cudaError_t error)
{
  return last_error = error;
}

cudaError_t cudaPeekAtLastError(void)
{
  return last_error;
}

cudaError_t cudaGetLastError(void)
{
  const cudaError_t error = last_error;
  last_error = cudaSuccess;
  return error;
}

typedef struct {
  cudaError_t error;
  const char *name, *meaning;
} description_t;

// Of the errors that the emulator gives.
static description_t describe(cudaError_t error)
{
#define ROW(error, meaning) \
  {                         \
    error, #error, meaning  \
  }
  static const description_t descriptions[] = {
      ROW(cudaSuccess, "no error"),
      ROW(cudaErrorInvalidValue, "invalid argument"),
      ROW(cudaErrorMemoryAllocation, "out of memory"),
      ROW(cudaErrorInvalidConfiguration, "invalid configuration argument"),
      ROW(cudaErrorInvalidSymbol, "invalid device symbol"),
      ROW(cudaErrorInvalidDeviceFunction, "invalid device function"),
      ROW(cudaErrorInvalidDevice, "invalid device ordinal"),
      ROW(cudaErrorNoKernelImageForDevice, "no kernel image is available for execution on the device"),
      ROW(cudaErrorInvalidResourceHandle, "invalid resource handle"),
      ROW(cudaErrorIllegalState, "the operation cannot be performed in the present state"),
      ROW(cudaErrorSymbolNotFound, "named symbol not found"),
      ROW(cudaErrorNotReady, "device not ready"),
      ROW(cudaErrorHostMemoryAlreadyRegistered, "part or all of the requested memory range is already mapped"),
      ROW(cudaErrorHostMemoryNotRegistered, "pointer does not correspond to a registered memory region"),
      ROW(cudaErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"),
      ROW(cudaErrorStreamCaptureMerge, "a wait would merge two captures"),
      ROW(cudaErrorStreamCaptureUnmatched, "the capture did not begin in this stream"),
      ROW(cudaErrorStreamCaptureUnjoined, "a stream of the capture was not joined to the first"),
      ROW(cudaErrorStreamCaptureIsolation, "a capture waits for an event from outside it"),
      ROW(cudaErrorStreamCaptureImplicit, "the default stream would wait for a capture"),
      ROW(cudaErrorCapturedEvent, "the event was last recorded in a capture")};
  for (int k = 0; k < COUNT(descriptions); k++)
    if (descriptions[k].error == error)
      return descriptions[k];
  return (description_t){error, "unrecognized error code", "unrecognized error code"};
}

const char *cudaGetErrorName(cudaError_t error)
{
  return describe(error).name;
}

const char *cudaGetErrorString(cudaError_t error)
{
  return describe(error).meaning;
}
