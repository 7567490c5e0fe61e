// What it costs to tell where an array lives. With --device gpu, CUDA is running and has to be asked.
#include "peers.h"

typedef struct {
  const void *address; // comes first, for the peer
  int expected, found;
} lookup_t;

static void look_up(void *context)
{
  lookup_t *lookup = context;
  lookup->found = cs_memory_device(lookup->address);
}

static bool is_found(void *context)
{
  const lookup_t *lookup = context;
  return lookup->found == lookup->expected;
}

// The C library takes small arrays from its heap, and maps large ones where CUDA also maps its own.
static void run(const char *name, cs_memory_t memory, int bytes)
{
  if (!bench_begin("lookup/%s", name))
    return;
  char *array;
  CS_ALLOC(NULL, memory, array, bytes);
  lookup_t lookup = {array, memory == CS_MEMORY_HOST ? CS_HOST : cs_stream_device(NULL), CS_HOST - 1};
  bench_run(&(bench_t){.context = &lookup,
                       .call = look_up,
                       .check = is_found,
                       .peers = {ON_GPU("cudaPointerGetAttributes", gpu_look_up)}});
  cs_free(NULL, array);
}

BENCH_GROUP(lookups)
{
  run("device", CS_MEMORY_DEVICE, 800);
  run("host-heap", CS_MEMORY_HOST, 800);
  run("host-mapped", CS_MEMORY_HOST, 100 << 20);
}
