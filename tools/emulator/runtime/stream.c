// Streams, events and host functions.
#include <stdlib.h>
#include <time.h>

#include "runtime/queue.h"

struct CUevent_st {
  uint64_t ticket;
  cudaGraph_t capture; // where it was last recorded, if in one
  past_t past;
  bool is_timed;
  struct timespec time;
};

cudaError_t cudaStreamCreate(cudaStream_t *pStream)
{
  *pStream = allocate(1, sizeof **pStream);
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
{
  return cudaStreamCreate(pStream);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned flags, int priority)
{
  return cudaStreamCreate(pStream);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority)
{
  if (leastPriority)
    *leastPriority = 0;
  if (greatestPriority)
    *greatestPriority = 0;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
  REQUIRE(!is_default(stream), cudaErrorInvalidResourceHandle);
  REQUIRE(!stream->capture, cudaErrorStreamCaptureUnsupported);
  free(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
  LOCK;
  REQUIRE(!capture_of(stream), cudaErrorStreamCaptureUnsupported);
  return is_done(ticket_of(stream)) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
  LOCK;
  REQUIRE(!capture_of(stream), cudaErrorStreamCaptureUnsupported);
  wait_for(ticket_of(stream));
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void)
{
  REQUIRE(!n_strict_captures, cudaErrorStreamCaptureUnsupported);
  return cudaStreamSynchronize(NULL);
}

// Programs call this as they end. Unlike CUDA's, it frees nothing.
cudaError_t cudaDeviceReset(void)
{
  return cudaDeviceSynchronize();
}

typedef struct {
  cudaHostFn_t function;
  void *context;
} host_call_t;

static void call_host(void *data)
{
  const host_call_t *call = data;
  call->function(call->context);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void *userData)
{
  LOCK;
  work_t *work = work_with(call_host, &(host_call_t){fn, userData}, sizeof(host_call_t));
  work->is_host_function = true;
  return submit(stream, work);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
  *event = allocate(1, sizeof **event);
  (*event)->is_timed = !(flags & cudaEventDisableTiming);
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

static void free_event(void *data)
{
  free(*(cudaEvent_t *)data);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
  LOCK;
  REQUIRE(event, cudaErrorInvalidResourceHandle);
  return submit(NULL, work_with(free_event, &event, sizeof event));
}

static void note_time(void *data)
{
  clock_gettime(CLOCK_MONOTONIC, &(*(cudaEvent_t *)data)->time);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
  LOCK;
  REQUIRE(event, cudaErrorInvalidResourceHandle);
  event->capture = capture_of(stream);
  if (event->capture)
    event->past = stream->past;
  else if (event->is_timed)
    submit(stream, work_with(note_time, &event, sizeof event));
  event->ticket = ticket_of(stream);
  return cudaSuccess;
}

static bool is_captured(cudaEvent_t event)
{
  return event->capture && event->capture->streams.n > 0;
}

// A stream that waits for an event of a capture joins that capture.
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
  LOCK;
  REQUIRE(event, cudaErrorInvalidResourceHandle);
  if (!is_captured(event)) {
    REQUIRE(!capture_of(stream) || !event->ticket || flags & cudaEventWaitExternal, cudaErrorStreamCaptureIsolation);
    if (!is_default(stream) && event->ticket > stream->ticket)
      stream->ticket = event->ticket;
    return cudaSuccess;
  }
  REQUIRE(!is_default(stream), cudaErrorStreamCaptureImplicit);
  if (!stream->capture)
    join_capture(stream, event->capture);
  REQUIRE(stream->capture == event->capture, cudaErrorStreamCaptureMerge);
  for (int k = 0; k < MAX_CAPTURED_STREAMS; k++)
    if (event->past.n_works[k] > stream->past.n_works[k])
      stream->past.n_works[k] = event->past.n_works[k];
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
  LOCK;
  REQUIRE(event, cudaErrorInvalidResourceHandle);
  REQUIRE(!is_captured(event), cudaErrorCapturedEvent);
  return is_done(event->ticket) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
  LOCK;
  REQUIRE(event, cudaErrorInvalidResourceHandle);
  REQUIRE(!is_captured(event), cudaErrorCapturedEvent);
  wait_for(event->ticket);
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
  LOCK;
  REQUIRE(start && start->is_timed && start->ticket && end && end->is_timed && end->ticket,
          cudaErrorInvalidResourceHandle);
  if (!is_done(start->ticket) || !is_done(end->ticket))
    return cudaErrorNotReady;
  *ms =
      (float)(end->time.tv_sec - start->time.tv_sec) * 1e3f + (float)(end->time.tv_nsec - start->time.tv_nsec) * 1e-6f;
  return cudaSuccess;
}
