// Graphs, by capture. A graph is a list of work.
#include <stdlib.h>

#include "runtime/queue.h"

struct CUgraphExec_st {
  works_t works;
};

static void clear(works_t *works)
{
  for (work_t *work; (work = works->first); free(work))
    works->first = work->next;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
  LOCK;
  REQUIRE(!is_default(stream), cudaErrorStreamCaptureUnsupported);
  REQUIRE(!stream->capture, cudaErrorIllegalState);
  join_capture(stream, allocate(1, sizeof *stream->capture));
  stream->capture->is_strict = mode != cudaStreamCaptureModeRelaxed;
  n_strict_captures += stream->capture->is_strict;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
{
  LOCK;
  cudaGraph_t graph = capture_of(stream);
  *pGraph = NULL;
  REQUIRE(graph, cudaErrorIllegalState);
  REQUIRE(stream->number == 0, cudaErrorStreamCaptureUnmatched);
  bool is_joined = true;
  while (graph->streams.n > 0) {
    const int k = --graph->streams.n;
    is_joined &= stream->past.n_works[k] == graph->streams.at[k]->past.n_works[k];
    graph->streams.at[k]->capture = NULL;
  }
  free(graph->streams.at);
  n_strict_captures -= graph->is_strict;
  REQUIRE(is_joined, cudaErrorStreamCaptureUnjoined);
  *pGraph = graph;
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *pCaptureStatus)
{
  LOCK;
  *pCaptureStatus = capture_of(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph, unsigned long long flags)
{
  REQUIRE(graph, cudaErrorInvalidValue);
  *pGraphExec = allocate(1, sizeof **pGraphExec);
  for (const work_t *work = graph->works.first; work; work = work->next)
    works_append(&(*pGraphExec)->works, work_copy(work));
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *pGraphExec, cudaGraph_t graph, unsigned long long flags)
{
  return cudaGraphInstantiate(pGraphExec, graph, flags);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
{
  LOCK;
  REQUIRE(graphExec, cudaErrorInvalidValue);
  for (const work_t *work = graphExec->works.first; work; work = work->next)
    submit(stream, work_copy(work));
  return cudaSuccess;
}

// The empty graph stays, as events may still point to it.
cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
  REQUIRE(graph, cudaErrorInvalidValue);
  clear(&graph->works);
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec)
{
  REQUIRE(graphExec, cudaErrorInvalidValue);
  clear(&graphExec->works);
  free(graphExec);
  return cudaSuccess;
}
