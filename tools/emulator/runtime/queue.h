// The work of all streams runs in the order of the calls, which is one of the orders that CUDA allows. It runs within
// the call, unless a host function comes before it: that has a thread of its own. The caller holds the lock.
#pragma once

#include "runtime/call.h"

typedef struct work {
  struct work *next;
  void (*run)(void *data);
  bool is_host_function;
  size_t size;
  _Alignas(max_align_t) char data[];
} work_t;

typedef struct {
  work_t *first, *last;
} works_t;

struct CUgraph_st {
  works_t works;
  LIST(cudaStream_t) streams; // that are being captured into it
  bool is_strict;             // its thread may not allocate or free meanwhile
};

// How many works of each stream of a capture come before some point.
enum { MAX_CAPTURED_STREAMS = 32 };
typedef struct {
  int n_works[MAX_CAPTURED_STREAMS];
} past_t;

struct CUstream_st {
  uint64_t ticket; // of its last work
  cudaGraph_t capture;
  int number; // among the capture's streams
  past_t past;
};

// The data, of this size, is the caller's to fill in.
work_t *work_create(void (*run)(void *data), size_t size);
work_t *work_with(void (*run)(void *data), const void *data, size_t size);
work_t *work_copy(const work_t *work);
void works_append(works_t *works, work_t *work);

// Takes over the work, and queues it or adds it to the stream's capture.
cudaError_t submit(cudaStream_t stream, work_t *work);

// The graph that a stream is being captured into, or NULL.
cudaGraph_t capture_of(cudaStream_t stream);
void join_capture(cudaStream_t stream, cudaGraph_t graph);
bool is_default(cudaStream_t stream);

// Each work has a ticket, one more than the last. A default stream's is the newest.
uint64_t ticket_of(cudaStream_t stream);
bool is_done(uint64_t ticket);
void wait_for(uint64_t ticket);

extern _Thread_local int n_strict_captures;
