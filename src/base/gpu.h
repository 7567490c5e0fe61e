// What base asks of a GPU. src/cuda implements it.
#pragma once

#include "base/stream.h"
#include "cellstride/cs_memory.h"

CS_BEGIN_DECLS

// Wraps each call of a cs_gpu function, so that a host-only build needs no second definition of it.
#if CS_HAVE_CUDA
#define CS_GPU(call) (call)
#else
#define CS_GPU(call) ((void)sizeof(call), cs_fail(CS_ERROR_DEVICE, "this build has no GPU support: nvcc was not found"))
#endif

// Alike only for the same GPU, on any node.
typedef struct {
  char bytes[16];
} cs_gpu_id_t;

// Fails, with the reason, where there is no GPU to use.
cs_status_t cs_gpu_count(int *n_gpus);
cs_status_t cs_gpu_describe(int gpu, cs_device_info_t *info);
cs_status_t cs_gpu_identify(int gpu, cs_gpu_id_t *id);
cs_status_t cs_gpu_wait(int gpu);

// CUDA's current device of this thread. The other calls leave it as they find it.
cs_status_t cs_gpu_current(int *gpu);
cs_status_t cs_gpu_make_current(int gpu);

// Gives the stream its reduction scratch, and a queue if it is to own one.
cs_status_t cs_gpu_stream_open(cs_stream_t *stream);
cs_status_t cs_gpu_stream_close(cs_stream_t *stream);
cs_status_t cs_gpu_stream_wait(cs_stream_t *stream);
cs_status_t cs_gpu_stream_poll(cs_stream_t *stream, bool *idle);

// A closed stream leaves its scratch for a later one. This frees those, and the streams that are open now leave none.
cs_status_t cs_gpu_free_spare_scratch(void);

// Waits for the work that was queued before the mark, and not for later work.
cs_status_t cs_gpu_stream_mark(cs_stream_t *stream);
cs_status_t cs_gpu_stream_wait_for_mark(cs_stream_t *stream);

cs_status_t cs_gpu_stream_submit(cs_stream_t *stream, cs_callback_t *callback, void *context);
cs_status_t cs_gpu_stream_wait_event(cs_stream_t *stream, void *event);

cs_status_t cs_gpu_event_record(cs_stream_t *stream, void **event);
cs_status_t cs_gpu_event_poll(void *event, bool *happened);
cs_status_t cs_gpu_event_wait(void *event);
cs_status_t cs_gpu_event_destroy(void *event);

cs_status_t cs_gpu_graph_record(cs_stream_t *stream, cs_work_t *work, void *context, void **graph);
cs_status_t cs_gpu_graph_launch(cs_stream_t *stream, void *graph);
cs_status_t cs_gpu_graph_destroy(void *graph);

// Ends the thread's NVTX range, and starts one of this name unless it is NULL.
void cs_gpu_show_range(const char *name);

// Memory of any kind but the host's.
cs_status_t cs_gpu_alloc(cs_stream_t *stream, cs_memory_t memory, size_t bytes, void **block);
cs_status_t cs_gpu_free(cs_stream_t *stream, cs_memory_t memory, void *block);
cs_status_t cs_gpu_trim_pools(void);

// Arrays that are still out stay valid.
cs_status_t cs_gpu_destroy_pools(void);

cs_status_t cs_gpu_copy(cs_stream_t *stream, void *dest, const void *src, size_t bytes);
cs_status_t cs_gpu_zero(cs_stream_t *stream, void *dest, size_t bytes);

// Repeats stride scalars of scalar_size bytes over size scalars of each array. Below 4 bytes, all bytes are alike.
cs_status_t cs_gpu_fill(cs_stream_t *stream, size_t scalar_size, int64_t size, int stride, const void *values,
                        int n_arrays, void *const arrays[]);

// Between arrays that the GPU reaches, of scalars of 4 or 8 bytes.
cs_status_t cs_gpu_copy_scalars(cs_stream_t *stream, size_t scalar_size, int64_t size, const void *src, void *dest);

CS_END_DECLS
