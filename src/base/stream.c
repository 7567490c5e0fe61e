#include "base/stream.h"

#include <stdlib.h>

#include "base/gpu.h"
#include "base/node.h"

static cs_status_t create(cs_device_type_t type, cs_stream_t **result)
{
  CS_REQUIRE(result, "stream is NULL");
  *result = NULL;
  CS_REQUIRE(type == CS_DEVICE_AUTO || type == CS_DEVICE_CPU || type == CS_DEVICE_GPU, "type %d is unknown", (int)type);
  int n_gpus = 0;
  const cs_status_t found = type == CS_DEVICE_CPU ? CS_OK : CS_GPU(cs_gpu_count(&n_gpus));
  if (type == CS_DEVICE_GPU)
    CS_TRY(found);

  cs_stream_t *stream = calloc(1, sizeof *stream);
  if (!stream)
    return cs_fail(CS_ERROR_MEMORY, "out of host memory");
  if (n_gpus > 0) {
    stream->on_gpu = true;
    stream->gpu = cs_node_rank() % n_gpus;
    const cs_status_t status = CS_GPU(cs_gpu_stream_open(stream));
    if (status != CS_OK) {
      cs_stream_destroy(stream);
      return status;
    }
  }
  *result = stream;
  return CS_OK;
}

cs_status_t cs_stream_create(cs_device_type_t type, cs_stream_t **stream)
{
  return CS_PUBLIC(create(type, stream));
}

void cs_stream_destroy(cs_stream_t *stream)
{
  if (stream && stream->on_gpu)
    (void)CS_GPU(cs_gpu_stream_close(stream));
  free(stream);
}

cs_status_t cs_stream_wait(cs_stream_t *stream)
{
  return CS_PUBLIC(stream->on_gpu ? CS_GPU(cs_gpu_stream_wait(stream)) : CS_OK);
}

cs_device_type_t cs_stream_device_type(const cs_stream_t *stream)
{
  return stream->on_gpu ? CS_DEVICE_GPU : CS_DEVICE_CPU;
}

cs_status_t cs_graph_run(cs_stream_t *stream, cs_graph_t *graph, cs_work_t *work, void *context)
{
  if (!stream->on_gpu || stream->recording || cs_n_ranks() > 1)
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
