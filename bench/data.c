// The arrays that the array benchmarks work on.
#include <string.h>

#include "peers.h"

const cs_real_t ARRAYS_REFERENCE[MOST_STRIDE] = {1.1, -2.2, 3.3, -4.4, 5.5, -6.6, 7.7, -8.8, 9.9};

static uint64_t scramble(int64_t i)
{
  uint64_t bits = (uint64_t)(i + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
  return bits ^ bits >> 32;
}

double arrays_value(int64_t i)
{
  const uint64_t random = scramble(i), exponent = 1023 - 30 + (random >> 52 & 0x7ff) % 60;
  const uint64_t bits = (random & ~(UINT64_C(0x7ff) << 52)) | exponent << 52;
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

cs_lnum_t arrays_large(void)
{
  return cs_stream_device_type(bench_stream) == CS_DEVICE_GPU ? 96000000 : 32000000;
}

static void write_values(int64_t first, int64_t size, int n_arrays, cs_real_t *const arrays[])
{
  const bool on_gpu = cs_stream_device_type(bench_stream) == CS_DEVICE_GPU;
  cs_real_t *values = arrays[0];
  if (on_gpu)
    CS_ALLOC(NULL, CS_MEMORY_HOST, values, size);
#pragma omp parallel for
  for (int64_t i = 0; i < size; i++)
    values[i] = arrays_value(first + i);
  if (on_gpu) {
    CS_UPLOAD(NULL, arrays[0], values, size);
    cs_free(NULL, values);
  }
  for (int j = 1; j < n_arrays; j++)
    cs_array_copy(NULL, size, arrays[0], arrays[j]);
}

static void reset(void *context)
{
  const arrays_t *a = context;
  write_values(a->size, a->size, a->n_arrays, a->y);
}

static void make_list(arrays_t *a, list_t list)
{
  CS_ALLOC(NULL, CS_MEMORY_HOST, a->ids_on_host, a->n);
  for (cs_lnum_t i = 0; i < a->n; i++) {
    const cs_lnum_t place = list == SHUFFLED ? (cs_lnum_t)(scramble(-i) % (uint64_t)(i + 1)) : i;
    if (place < i)
      a->ids_on_host[i] = a->ids_on_host[place];
    a->ids_on_host[place] = 2 * i + (cs_lnum_t)(scramble(i) & 1);
  }
  CS_ALLOC_FROM(NULL, CS_MEMORY_DEVICE, a->ids, a->n, a->ids_on_host);
}

arrays_t arrays_create(cs_lnum_t n, int stride, int n_arrays, list_t list)
{
  arrays_t a = {.n = n, .stride = stride, .n_arrays = n_arrays, .size = (int64_t)n * stride * (list ? 2 : 1)};
  CS_ALLOC(NULL, CS_MEMORY_DEVICE, a.x, a.size);
  for (int j = 0; j < n_arrays; j++)
    CS_ALLOC(NULL, CS_MEMORY_DEVICE, a.y[j], a.size);
  write_values(0, a.size, 1, &a.x);
  reset(&a);
  if (list != NO_LIST)
    make_list(&a, list);
  return a;
}

void arrays_destroy(arrays_t *arrays)
{
  cs_free(NULL, arrays->x);
  for (int j = 0; j < arrays->n_arrays; j++)
    cs_free(NULL, arrays->y[j]);
  cs_free(NULL, arrays->ids);
  cs_free(NULL, arrays->ids_on_host);
}

void arrays_run_sizes(const char *name, int stride, int n_arrays, list_t list, bench_t bench)
{
  static const char *const lists[] = {[NO_LIST] = "", [SORTED] = "-sorted", [SHUFFLED] = "-shuffled"};
  const double bytes_each = bench.bytes;
  for (const cs_lnum_t *n = (const cs_lnum_t[]){100, 10000, 1000000, 16000000, 96000000, 0}; *n; n++) {
    const int width = stride * (list || n_arrays > 1 ? 2 : 1);
    const bool fits = width == 1 || (int64_t)*n * width <= (int64_t)arrays_large() * 3 / 2;
    if (!fits || !bench_begin("%s%s/stride=%d/n=%d", name, lists[list], stride, *n))
      continue;
    arrays_t arrays = arrays_create(*n, stride, n_arrays, list);
    bench.bytes = bytes_each * *n;
    bench.context = &arrays;
    bench.reset = bench.reset ? bench.reset : reset;
    bench_run(&bench);
    arrays_destroy(&arrays);
  }
}
