// The inside of a stream, and sequences of work that replay as graphs.
#pragma once

#include "base/error.h"
#include "cellstride/cs_stream.h"

CS_BEGIN_DECLS

enum {
  CS_MAX_TOTALS = 16,    // values that one kernel may reduce
  CS_MAX_PARTIALS = 4096 // blocks of a reducing kernel
};

struct cs_stream {
  bool on_gpu;
  int gpu;            // or CS_HOST
  void *queue, *mark; // a cudaStream_t and a cudaEvent_t
  bool owns_queue;
  int n_processors;
  bool recording; // work is going into a graph

  // While this is set, a kernel launched here does nothing if the flag, which lives with the stream's arrays, is not
  // zero when the kernel's turn comes. A solver queues iterations ahead this way.
  const int *skip;

  // Reduction scratch on a GPU.
  double *partials;          // CS_MAX_TOTALS rows of CS_MAX_PARTIALS
  unsigned *blocks_done;     // zero between kernels
  double *totals;            // pinned
  int64_t *records;          // of base/reduction.h; empty between kernels
  struct cs_letter *mailbox; // the same, and pinned
  int scratch_era;           // of cuda/stream.cu; zero until the scratch is ready
};

// Public calls take NULL for the thread's current stream, and inside the library NULL is the host: so each public call
// that takes a stream starts with this, which replaces NULL.
cs_status_t cs_stream_resolve(cs_stream_t **stream);

// The stream for work that must run on this device: the thread's current one if it is there, else its default there.
cs_status_t cs_stream_on(int device, cs_stream_t **stream);

// Destroys the default streams of all threads, and returns the number of streams that are left.
int cs_stream_finalize(void);

typedef cs_status_t cs_work_t(void *context);

typedef struct {
  void *recorded;
} cs_graph_t;

// Queues work(context). On the GPU of a single rank the first call records it as a graph, and later calls replay that:
// so work must launch the same kernels with the same arguments each time, and neither wait nor allocate. Elsewhere, as
// MPI calls and CUDA's default stream cannot be recorded, work is just called. graph starts as zeros, and clearing it
// makes the next call record.
cs_status_t cs_graph_run(cs_stream_t *stream, cs_graph_t *graph, cs_work_t *work, void *context);
void cs_graph_clear(cs_graph_t *graph);

CS_END_DECLS
