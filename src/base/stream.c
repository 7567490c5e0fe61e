#include "base/stream.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/device.h"
#include "base/gpu.h"
#include "base/object.h"
#include "cellstride/cs_parall.h"

// A thread's view of CUDA's default stream on one device. A later thread with the same id inherits it.
typedef struct default_stream {
  struct default_stream *next;
  pthread_t thread;
  cs_stream_t *stream;
} default_stream_t;

static default_stream_t *defaults;
static pthread_mutex_t defaults_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int n_streams, n_finalized;

static _Thread_local struct {
  cs_stream_t *current;
  cs_stream_t *last_default; // good while n_finalized stays the same
  int n_finalized;
} thread;

static cs_status_t build(int device, bool owns_queue, void *queue, cs_stream_t **stream)
{
  CS_NEW_OBJECT(*stream);
  **stream = (cs_stream_t){.on_gpu = device != CS_HOST, .gpu = device, .queue = queue, .owns_queue = owns_queue};
  n_streams++;
  if (device == CS_HOST)
    return CS_OK;
  cs_device_note_use(device);
  return CS_GPU(cs_gpu_stream_open(*stream));
}

static cs_status_t open_stream(int device, bool owns_queue, void *queue, cs_stream_t **stream)
{
  return CS_MAKE(stream, cs_stream_destroy, build(device, owns_queue, queue, stream));
}

static cs_status_t create(cs_device_type_t type, cs_stream_t **stream)
{
  CS_REQUIRE(stream, "stream is NULL");
  *stream = NULL;
  CS_REQUIRE(type == CS_DEVICE_AUTO || type == CS_DEVICE_CPU || type == CS_DEVICE_GPU, "type %d is unknown", (int)type);
  int device;
  CS_TRY(cs_device_enter(type, &device));
  return open_stream(device, true, NULL, stream);
}

cs_status_t cs_stream_create(cs_device_type_t type, cs_stream_t **stream)
{
  return CS_PUBLIC(create(type, stream));
}

static cs_status_t wrap(void *cuda_stream, cs_stream_t **stream)
{
  CS_REQUIRE(stream, "stream is NULL");
  *stream = NULL;
  int gpu = 0;
  CS_TRY(CS_GPU(cs_gpu_current(&gpu)));
  return open_stream(gpu, false, cuda_stream, stream);
}

cs_status_t cs_stream_wrap(void *cuda_stream, cs_stream_t **stream)
{
  return CS_PUBLIC(wrap(cuda_stream, stream));
}

void cs_stream_destroy(cs_stream_t *stream)
{
  if (!stream)
    return;
  if (thread.current == stream)
    thread.current = NULL;
  if (stream->on_gpu)
    (void)CS_GPU(cs_gpu_stream_close(stream));
  n_streams--;
  free(stream);
}

static cs_stream_t *last_default(void)
{
  return thread.n_finalized == n_finalized ? thread.last_default : NULL;
}

static cs_status_t find_default(int device, cs_stream_t **stream)
{
  for (const default_stream_t *known = defaults; known; known = known->next)
    if (pthread_equal(known->thread, pthread_self()) && known->stream->gpu == device) {
      *stream = known->stream;
      return CS_OK;
    }
  CS_TRY(open_stream(device, false, NULL, stream));
  default_stream_t *added = malloc(sizeof *added);
  if (!added) {
    cs_stream_destroy(*stream);
    return cs_fail(CS_ERROR_MEMORY, "out of host memory");
  }
  *added = (default_stream_t){defaults, pthread_self(), *stream};
  defaults = added;
  return CS_OK;
}

cs_status_t cs_stream_on(int device, cs_stream_t **stream)
{
  *stream = thread.current && thread.current->gpu == device ? thread.current : last_default();
  if (*stream && (*stream)->gpu == device)
    return CS_OK;
  pthread_mutex_lock(&defaults_lock);
  const cs_status_t status = find_default(device, stream);
  pthread_mutex_unlock(&defaults_lock);
  thread.last_default = status == CS_OK ? *stream : NULL;
  thread.n_finalized = n_finalized;
  return status;
}

cs_status_t cs_stream_resolve(cs_stream_t **stream)
{
  *stream = *stream ? *stream : thread.current;
  if (*stream)
    return CS_OK;
  int device;
  CS_TRY(cs_device_enter(CS_DEVICE_AUTO, &device));
  return cs_stream_on(device, stream);
}

int cs_stream_finalize(void)
{
  n_finalized++;
  while (defaults) {
    default_stream_t *next = defaults->next;
    cs_stream_destroy(defaults->stream);
    free(defaults);
    defaults = next;
  }
  return n_streams;
}

cs_stream_t *cs_set_stream(cs_stream_t *stream)
{
  cs_stream_t *before = thread.current;
  thread.current = stream;
  return before;
}

static cs_status_t wait_for(cs_stream_t *stream)
{
  return stream && stream->on_gpu ? CS_GPU(cs_gpu_stream_wait(stream)) : CS_OK;
}

// The thread's last arrays may have taken its work to another device than its own. CUDA's current one stays as it is.
static cs_status_t wait_for_current(void)
{
  cs_stream_t *last = last_default(), *stream = thread.current;
  if (!stream && cs_driver_is_loaded() && cs_device_current() != CS_HOST) {
    int gpu = 0;
    CS_TRY(CS_GPU(cs_gpu_current(&gpu)));
    CS_TRY(cs_stream_on(gpu, &stream));
  }
  if (last && (!stream || last->gpu != stream->gpu))
    CS_TRY(wait_for(last));
  return wait_for(stream);
}

cs_status_t cs_stream_wait(cs_stream_t *stream)
{
  return CS_PUBLIC(stream ? wait_for(stream) : wait_for_current());
}

int cs_stream_device(const cs_stream_t *stream)
{
  return stream ? stream->gpu : thread.current ? thread.current->gpu : cs_device_current();
}

cs_device_type_t cs_stream_device_type(const cs_stream_t *stream)
{
  return cs_stream_device(stream) == CS_HOST ? CS_DEVICE_CPU : CS_DEVICE_GPU;
}

const char *cs_stream_device_name(const cs_stream_t *stream)
{
  static _Thread_local cs_device_info_t info;
  return CS_PUBLIC(cs_device_describe(cs_stream_device(stream), &info)) == CS_OK ? info.name : "unknown";
}

void *cs_stream_cuda(const cs_stream_t *stream)
{
  return stream ? stream->queue : thread.current ? thread.current->queue : NULL;
}

cs_status_t cs_graph_run(cs_stream_t *stream, cs_graph_t *graph, cs_work_t *work, void *context)
{
  if (!stream->queue || stream->recording || cs_n_ranks() > 1)
    return work(context);
  if (!graph->recorded)
    CS_TRY(CS_GPU(cs_gpu_graph_record(stream, work, context, &graph->recorded)));
  return CS_GPU(cs_gpu_graph_launch(stream, graph->recorded));
}

void cs_graph_clear(cs_graph_t *graph)
{
  if (graph->recorded)
    (void)CS_GPU(cs_gpu_graph_destroy(graph->recorded));
  graph->recorded = NULL;
}
