// Streams, events and graphs.
#include <algorithm>

#include "base/gpu.h"
#include "base/reduction.h"
#include "cuda/check.cuh"

static cs_status_t read_state(cudaError_t state, bool *done)
{
  *done = state == cudaSuccess;
  return state == cudaErrorNotReady ? CS_OK : cs_cuda_status(state);
}

static cs_status_t open_records(cs_stream_t *stream)
{
  constexpr int64_t empty = CS_NO_WORD, per_block = int64_t{CS_MAX_ARRAY_TOTALS} * CS_RECORD_WORDS;
  CS_CUDA(
      cudaHostAlloc(&stream->mailbox, sizeof(cs_letter_t[CS_MAX_ARRAY_TOTALS][CS_MAX_LETTERS]), cudaHostAllocMapped));
  cs_empty_letters(stream->mailbox, CS_MAX_ARRAY_TOTALS * CS_MAX_LETTERS);
  CS_CUDA(cudaMalloc(&stream->records, sizeof(int64_t[CS_MAX_BLOCKS][per_block])));
  void *const records = stream->records;
  return cs_gpu_fill(stream, sizeof empty, CS_MAX_BLOCKS * per_block, 1, &empty, 1, &records);
}

cs_status_t cs_gpu_stream_open(cs_stream_t *stream)
{
  const cs_on_gpu guard(stream->gpu);
  if (stream->owns_queue)
    CS_CUDA(cudaStreamCreateWithFlags(reinterpret_cast<cudaStream_t *>(&stream->queue), cudaStreamNonBlocking));
  CS_CUDA(cudaEventCreateWithFlags(reinterpret_cast<cudaEvent_t *>(&stream->mark), cudaEventDisableTiming));
  CS_CUDA(cudaMalloc(&stream->partials, sizeof(double[CS_MAX_TOTALS][CS_MAX_PARTIALS])));
  CS_CUDA(cudaMalloc(&stream->blocks_done, sizeof(unsigned)));
  CS_CUDA(cudaHostAlloc(&stream->totals, sizeof(double[CS_MAX_TOTALS]), cudaHostAllocMapped));
  CS_TRY(open_records(stream));
  CS_CUDA(cudaDeviceGetAttribute(&stream->n_processors, cudaDevAttrMultiProcessorCount, stream->gpu));
  return cs_gpu_zero(stream, stream->blocks_done, sizeof(unsigned));
}

cs_status_t cs_gpu_stream_close(cs_stream_t *stream)
{
  const cs_on_gpu guard(stream->gpu);
  cudaStreamSynchronize(cs_queue(stream));
  if (stream->owns_queue && stream->queue)
    cudaStreamDestroy(cs_queue(stream));
  if (stream->mark)
    cudaEventDestroy(static_cast<cudaEvent_t>(stream->mark));
  cudaFree(stream->partials);
  cudaFree(stream->blocks_done);
  cudaFreeHost(stream->totals);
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
