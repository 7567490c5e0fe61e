// Streams, events and graphs.
#include "cuda/kernel.cuh"

#include "base/gpu.h"
#include "base/reduction.h"

static cs_status_t read_state(cudaError_t state, bool *done)
{
  *done = state == cudaSuccess;
  return state == cudaErrorNotReady ? CS_OK : cs_cuda_status(state);
}

// A stream's scratch is one allocation of each kind, and starts with the array by which it is freed.
struct device_scratch_t {
  int64_t records[CS_MAX_ARRAY_TOTALS * CS_RECORD_WORDS * CS_MAX_BLOCKS];
  double partials[CS_MAX_TOTALS * CS_MAX_PARTIALS];
  unsigned blocks_done;
};

struct pinned_scratch_t {
  cs_letter_t mailbox[CS_MAX_ARRAY_TOTALS];
  double totals[CS_MAX_TOTALS];
};

static cs_status_t open_scratch(cs_stream_t *stream)
{
  pinned_scratch_t *pinned;
  CS_CUDA(cudaHostAlloc(&pinned, sizeof *pinned, cudaHostAllocMapped));
  stream->mailbox = pinned->mailbox;
  stream->totals = pinned->totals;
  cs_empty_letters(stream->mailbox, CS_MAX_ARRAY_TOTALS);

  device_scratch_t *device;
  CS_CUDA(cudaMalloc(&device, sizeof *device));
  void *const records = stream->records = device->records;
  stream->partials = device->partials;
  stream->blocks_done = &device->blocks_done;
  constexpr int64_t empty = CS_NO_WORD;
  CS_TRY(cs_gpu_fill(stream, sizeof empty, sizeof device->records / sizeof empty, 1, &empty, 1, &records));
  return cs_gpu_zero(stream, stream->blocks_done, sizeof(unsigned));
}

cs_status_t cs_gpu_stream_open(cs_stream_t *stream)
{
  const cs_on_gpu guard(stream->gpu);
  if (stream->owns_queue)
    CS_CUDA(cudaStreamCreateWithFlags(reinterpret_cast<cudaStream_t *>(&stream->queue), cudaStreamNonBlocking));
  if (stream->queue == cudaStreamLegacy) // another name of the default stream, which cannot be recorded
    stream->queue = nullptr;
  CS_CUDA(cudaEventCreateWithFlags(reinterpret_cast<cudaEvent_t *>(&stream->mark), cudaEventDisableTiming));
  CS_CUDA(cudaDeviceGetAttribute(&stream->n_processors, cudaDevAttrMultiProcessorCount, stream->gpu));
  return open_scratch(stream);
}

cs_status_t cs_gpu_stream_close(cs_stream_t *stream)
{
  const cs_on_gpu guard(stream->gpu);
  cudaStreamSynchronize(cs_queue(stream));
  if (stream->owns_queue && stream->queue)
    cudaStreamDestroy(cs_queue(stream));
  if (stream->mark)
    cudaEventDestroy(static_cast<cudaEvent_t>(stream->mark));
  cudaFree(stream->records);
  cudaFreeHost(stream->mailbox);
  return CS_OK;
}

cs_status_t cs_gpu_stream_wait(cs_stream_t *stream)
{
  const cs_on_gpu guard(stream->gpu);
  return cs_cuda_status(cudaStreamSynchronize(cs_queue(stream)));
}

cs_status_t cs_gpu_stream_poll(cs_stream_t *stream, bool *idle)
{
  const cs_on_gpu guard(stream->gpu);
  return read_state(cudaStreamQuery(cs_queue(stream)), idle);
}

cs_status_t cs_gpu_stream_mark(cs_stream_t *stream)
{
  const cs_on_gpu guard(stream->gpu);
  return cs_cuda_status(cudaEventRecord(static_cast<cudaEvent_t>(stream->mark), cs_queue(stream)));
}

cs_status_t cs_gpu_stream_wait_for_mark(cs_stream_t *stream)
{
  return cs_cuda_status(cudaEventSynchronize(static_cast<cudaEvent_t>(stream->mark)));
}

cs_status_t cs_gpu_stream_submit(cs_stream_t *stream, cs_callback_t *callback, void *context)
{
  const cs_on_gpu guard(stream->gpu);
  return cs_cuda_status(cudaLaunchHostFunc(cs_queue(stream), callback, context));
}

cs_status_t cs_gpu_stream_wait_event(cs_stream_t *stream, void *event)
{
  const cs_on_gpu guard(stream->gpu);
  return cs_cuda_status(cudaStreamWaitEvent(cs_queue(stream), static_cast<cudaEvent_t>(event)));
}

cs_status_t cs_gpu_event_record(cs_stream_t *stream, void **event)
{
  const cs_on_gpu guard(stream->gpu);
  CS_CUDA(cudaEventCreateWithFlags(reinterpret_cast<cudaEvent_t *>(event), cudaEventDisableTiming));
  return cs_cuda_status(cudaEventRecord(static_cast<cudaEvent_t>(*event), cs_queue(stream)));
}

cs_status_t cs_gpu_event_poll(void *event, bool *happened)
{
  return read_state(cudaEventQuery(static_cast<cudaEvent_t>(event)), happened);
}

cs_status_t cs_gpu_event_wait(void *event)
{
  return cs_cuda_status(cudaEventSynchronize(static_cast<cudaEvent_t>(event)));
}

cs_status_t cs_gpu_event_destroy(void *event)
{
  return cs_cuda_status(cudaEventDestroy(static_cast<cudaEvent_t>(event)));
}

cs_status_t cs_gpu_graph_record(cs_stream_t *stream, cs_work_t *work, void *context, void **graph)
{
  const cs_on_gpu guard(stream->gpu);
  CS_CUDA(cudaStreamBeginCapture(cs_queue(stream), cudaStreamCaptureModeThreadLocal));
  stream->recording = true;
  const cs_status_t status = work(context);
  stream->recording = false;
  cudaGraph_t captured = nullptr;
  cudaError_t error = cudaStreamEndCapture(cs_queue(stream), &captured);
  if (status == CS_OK && error == cudaSuccess)
    error = cudaGraphInstantiate(reinterpret_cast<cudaGraphExec_t *>(graph), captured);
  if (captured)
    cudaGraphDestroy(captured);
  return status != CS_OK ? status : cs_cuda_status(error);
}

cs_status_t cs_gpu_graph_launch(cs_stream_t *stream, void *graph)
{
  const cs_on_gpu guard(stream->gpu);
  return cs_cuda_status(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph), cs_queue(stream)));
}

cs_status_t cs_gpu_graph_destroy(void *graph)
{
  return cs_cuda_status(cudaGraphExecDestroy(static_cast<cudaGraphExec_t>(graph)));
}
