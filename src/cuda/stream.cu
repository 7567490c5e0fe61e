// Streams, events and graphs.
#include "cuda/kernel.cuh"

#include <mutex>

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

struct scratch_t {
  int gpu;
  pinned_scratch_t *pinned;
  device_scratch_t *device;
};

// Scratch takes longer to make than a queue does, and freeing it waits for the whole GPU. So some is kept.
static struct {
  std::mutex lock;
  scratch_t kept[16];
  size_t n;
  int era = 1; // scratch of an earlier one is not kept
} spares;

static void free_scratch(const scratch_t &scratch)
{
  const cs_on_gpu guard(scratch.gpu);
  cudaFree(scratch.device);
  cudaFreeHost(scratch.pinned);
}

// Returns the era.
static int take_spare(scratch_t *scratch)
{
  const std::lock_guard<std::mutex> lock(spares.lock);
  for (size_t k = spares.n; k-- > 0;)
    if (spares.kept[k].gpu == scratch->gpu) {
      *scratch = spares.kept[k];
      spares.kept[k] = spares.kept[--spares.n];
      break;
    }
  return spares.era;
}

static bool keep_spare(const scratch_t &scratch, int era)
{
  const std::lock_guard<std::mutex> lock(spares.lock);
  const bool keeps = era == spares.era && spares.n < std::size(spares.kept);
  if (keeps)
    spares.kept[spares.n++] = scratch;
  return keeps;
}

cs_status_t cs_gpu_free_spare_scratch(void)
{
  const std::lock_guard<std::mutex> lock(spares.lock);
  for (spares.era++; spares.n > 0;)
    free_scratch(spares.kept[--spares.n]);
  return CS_OK;
}

static cs_status_t make_scratch(cs_stream_t *stream, scratch_t *scratch)
{
  CS_CUDA(cudaHostAlloc(&scratch->pinned, sizeof *scratch->pinned, cudaHostAllocMapped));
  cs_empty_letters(scratch->pinned->mailbox, CS_MAX_ARRAY_TOTALS);
  CS_CUDA(cudaMalloc(&scratch->device, sizeof *scratch->device));
  void *const records = scratch->device->records;
  constexpr int64_t empty = CS_NO_WORD;
  CS_TRY(cs_gpu_fill(stream, sizeof empty, sizeof scratch->device->records / sizeof empty, 1, &empty, 1, &records));
  return cs_gpu_zero(stream, &scratch->device->blocks_done, sizeof(unsigned));
}

static cs_status_t open_scratch(cs_stream_t *stream)
{
  scratch_t scratch = {stream->gpu, nullptr, nullptr};
  const int era = take_spare(&scratch);
  if (const cs_status_t status = scratch.device ? CS_OK : make_scratch(stream, &scratch); status != CS_OK) {
    free_scratch(scratch);
    return status;
  }
  stream->scratch_era = era;
  stream->mailbox = scratch.pinned->mailbox;
  stream->totals = scratch.pinned->totals;
  stream->records = scratch.device->records;
  stream->partials = scratch.device->partials;
  stream->blocks_done = &scratch.device->blocks_done;
  return CS_OK;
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
  const bool ended_well = cudaStreamSynchronize(cs_queue(stream)) == cudaSuccess;
  if (stream->owns_queue && stream->queue)
    cudaStreamDestroy(cs_queue(stream));
  if (stream->mark)
    cudaEventDestroy(static_cast<cudaEvent_t>(stream->mark));
  const scratch_t scratch = {stream->gpu, reinterpret_cast<pinned_scratch_t *>(stream->mailbox),
                             reinterpret_cast<device_scratch_t *>(stream->records)};
  if (!ended_well || !keep_spare(scratch, stream->scratch_era))
    free_scratch(scratch);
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
