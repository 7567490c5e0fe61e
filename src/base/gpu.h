// What base asks of a GPU. src/cuda implements it.
#pragma once

#include "base/stream.h"

CS_BEGIN_DECLS

// Wraps each call of a cs_gpu function, so that a host-only build needs no second definition of it.
#if CS_HAVE_CUDA
#define CS_GPU(call) (call)
#else
#define CS_GPU(call) ((void)sizeof(call), cs_fail(CS_ERROR_DEVICE, "this build has no GPU support: nvcc was not found"))
#endif

// Fails, with the reason, where there is no GPU to use.
cs_status_t cs_gpu_count(int *n_gpus);

// Makes stream->gpu current, and gives the stream a queue and its reduction scratch.
cs_status_t cs_gpu_stream_open(cs_stream_t *stream);
cs_status_t cs_gpu_stream_close(cs_stream_t *stream);
cs_status_t cs_gpu_stream_wait(cs_stream_t *stream);

// Waits for the work that was queued before the mark, and not for later work.
cs_status_t cs_gpu_stream_mark(cs_stream_t *stream);
cs_status_t cs_gpu_stream_wait_for_mark(cs_stream_t *stream);

cs_status_t cs_gpu_graph_record(cs_stream_t *stream, cs_work_t *work, void *context, void **graph);
cs_status_t cs_gpu_graph_launch(cs_stream_t *stream, void *graph);
cs_status_t cs_gpu_graph_destroy(void *graph);

// Device memory comes from a pool, in stream order. Pinned memory is mapped: kernels use the same address.
cs_status_t cs_gpu_alloc(cs_stream_t *stream, bool pinned, size_t bytes, void **block);
cs_status_t cs_gpu_free(cs_stream_t *stream, bool pinned, void *block);
cs_status_t cs_gpu_copy(cs_stream_t *stream, void *dest, const void *src, size_t bytes);
cs_status_t cs_gpu_zero(cs_stream_t *stream, void *dest, size_t bytes);

CS_END_DECLS
