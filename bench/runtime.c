// What it costs to take host memory and to make a stream, and to give each back.
#include <stdlib.h>

#include "peers.h"

typedef struct {
  size_t n;
  double *volatile block; // or the compiler would leave out the C library's calls
  bool done;
} request_t;

static void allocate(void *context)
{
  request_t *request = context;
  double *block;
  CS_ALLOC(NULL, CS_MEMORY_HOST, block, request->n);
  request->done = block && cs_free(NULL, block) == CS_OK;
}

static void by_malloc(void *context)
{
  request_t *request = context;
  request->block = malloc(request->n * sizeof(double));
  free(request->block);
}

static void by_aligned_alloc(void *context)
{
  request_t *request = context;
  request->block = aligned_alloc(64, (request->n * sizeof(double) + 63) / 64 * 64);
  free(request->block);
}

static void make_streams(void *context)
{
  request_t *request = context;
  cs_stream_t *streams[MOST_STREAMS];
  for (size_t k = 0; k < request->n; k++)
    request->done = cs_stream_create(cs_stream_device_type(bench_stream), &streams[k]) == CS_OK;
  for (size_t k = 0; k < request->n; k++)
    cs_stream_destroy(streams[k]);
}

static bool is_done(void *context)
{
  return ((const request_t *)context)->done;
}

BENCH_GROUP(runtime)
{
  for (int n = 100; n <= 10000; n *= 100)
    if (bench_begin("alloc/n=%d", n))
      bench_run(&(bench_t){.context = &(request_t){.n = (size_t)n},
                           .call = allocate,
                           .check = is_done,
                           .peers = {ON_HOST("malloc", by_malloc), ON_HOST("aligned_alloc", by_aligned_alloc)}});
  for (int n = 1; n <= MOST_STREAMS; n *= MOST_STREAMS)
    if (bench_begin("streams/n=%d", n))
      bench_run(&(bench_t){.context = &(request_t){.n = (size_t)n},
                           .call = make_streams,
                           .check = is_done,
                           .peers = {ON_GPU("cudaStreamCreate", gpu_make_streams)}});
}
