#include "runtime/queue.h"

#include <stdlib.h>
#include <string.h>

_Thread_local int n_strict_captures;

static works_t queue;
static uint64_t n_queued, n_done;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;

work_t *work_create(void (*run)(void *data), size_t size)
{
  work_t *work = allocate(1, sizeof *work + size);
  work->run = run;
  work->size = size;
  return work;
}

work_t *work_with(void (*run)(void *data), const void *data, size_t size)
{
  work_t *work = work_create(run, size);
  memcpy(work->data, data, size);
  return work;
}

work_t *work_copy(const work_t *work)
{
  work_t *copy = work_with(work->run, work->data, work->size);
  copy->is_host_function = work->is_host_function;
  return copy;
}

void works_append(works_t *works, work_t *work)
{
  *(works->first ? &works->last->next : &works->first) = work;
  works->last = work;
}

static void finish_first(void)
{
  work_t *work = queue.first;
  queue.first = work->next;
  free(work);
  n_done++;
  pthread_cond_broadcast(&progress);
}

static void advance(void);

static void *run_host_function(void *first)
{
  work_t *work = first;
  work->run(work->data);
  LOCK;
  finish_first();
  advance();
  return NULL;
}

static void advance(void)
{
  for (; queue.first && !queue.first->is_host_function; finish_first())
    queue.first->run(queue.first->data);
  pthread_t thread;
  if (queue.first && (pthread_create(&thread, NULL, run_host_function, queue.first) || pthread_detach(thread)))
    stop("cannot start a thread for a host function");
}

bool is_default(cudaStream_t stream)
{
  return (uintptr_t)stream <= (uintptr_t)cudaStreamPerThread;
}

cudaGraph_t capture_of(cudaStream_t stream)
{
  return is_default(stream) ? NULL : stream->capture;
}

void join_capture(cudaStream_t stream, cudaGraph_t graph)
{
  if (graph->streams.n == MAX_CAPTURED_STREAMS)
    stop("the emulator lacks captures of more than %d streams", MAX_CAPTURED_STREAMS);
  *stream = (struct CUstream_st){.ticket = stream->ticket, .capture = graph, .number = APPEND(graph->streams, stream)};
}

cudaError_t submit(cudaStream_t stream, work_t *work)
{
  if (capture_of(stream)) {
    works_append(&stream->capture->works, work);
    stream->past.n_works[stream->number]++;
    return cudaSuccess;
  }
  works_append(&queue, work);
  n_queued++;
  if (!is_default(stream))
    stream->ticket = n_queued;
  if (queue.first == work)
    advance();
  return cudaSuccess;
}

uint64_t ticket_of(cudaStream_t stream)
{
  return is_default(stream) ? n_queued : stream->ticket;
}

bool is_done(uint64_t ticket)
{
  return ticket <= n_done;
}

void wait_for(uint64_t ticket)
{
  while (!is_done(ticket))
    pthread_cond_wait(&progress, &runtime_lock);
}
