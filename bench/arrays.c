// Fills, copies and updates.
#include "peers.h"

// What component k of element e of y should be after one call, where e = ids[i], or e = i for a gather.
typedef double expected_t(const arrays_t *a, int64_t i, int64_t e, int k);

static bool holds(const arrays_t *a, bool scattered, expected_t *expected)
{
  cs_real_t *y;
  CS_ALLOC(NULL, CS_MEMORY_HOST, y, a->size);
  bool right = true;
  for (int j = 0; j < a->n_arrays; j++) {
    CS_DOWNLOAD(NULL, y, a->y[j], a->size);
#pragma omp parallel for reduction(& : right)
    for (int64_t i = 0; i < a->n; i++) {
      const int64_t e = scattered ? a->ids_on_host[i] : i;
      for (int k = 0; k < a->stride; k++)
        right &= y[e * a->stride + k] == expected(a, i, e, k);
    }
  }
  cs_free(NULL, y);
  return right;
}

// Defines the call name, and the check name_holds.
#define OPERATION(name, call, scattered, value)                                                          \
  static void name(void *context)                                                                        \
  {                                                                                                      \
    const arrays_t *a = context;                                                                         \
    (call);                                                                                              \
  }                                                                                                      \
  static double name##_value(UNUSED const arrays_t *a, UNUSED int64_t i, UNUSED int64_t e, UNUSED int k) \
  {                                                                                                      \
    return value;                                                                                        \
  }                                                                                                      \
  static bool name##_holds(void *context)                                                                \
  {                                                                                                      \
    return holds(context, scattered, name##_value);                                                      \
  }

#define UNUSED __attribute__((unused))
#define X(element) arrays_value((int64_t)(element)*a->stride + k)
#define Y(element) arrays_value(a->size + (element)*a->stride + k)

OPERATION(fill, cs_arrays_set_value(NULL, a->n, a->stride, ARRAYS_REFERENCE, a->n_arrays, a->y), false,
          ARRAYS_REFERENCE[k])
OPERATION(copy, cs_array_copy(NULL, a->size, a->x, a->y[0]), false, X(i))
OPERATION(weigh, cs_array_real_set_wvalue(a->n, a->stride, ARRAYS_REFERENCE, a->x, a->y[0]), false,
          arrays_value(i) * ARRAYS_REFERENCE[k])
OPERATION(scale, cs_array_real_scale(a->n, a->stride, NULL, ARRAYS_FACTOR, a->y[0]), false, Y(i) * ARRAYS_FACTOR)
OPERATION(axpy, cs_axpy(a->n, ARRAYS_FACTOR, a->x, a->y[0]), false, Y(i) + ARRAYS_FACTOR * X(i))
OPERATION(gather, cs_array_real_copy_subset(a->n, a->stride, a->ids, CS_ARRAY_SUBSET_IN, a->x, a->y[0]), false,
          X(a->ids_on_host[i]))
OPERATION(scatter, cs_array_real_copy_subset(a->n, a->stride, a->ids, CS_ARRAY_SUBSET_OUT, a->x, a->y[0]), true, X(i))

static void run_fills(int stride, int n_arrays)
{
  arrays_run_sizes(n_arrays == 1 ? "fill" : "fill-4-arrays", stride, n_arrays, NO_LIST,
                   (bench_t){8.0 * stride * n_arrays, BENCH_FILL, .call = fill, .check = fill_holds,
                             .peers = {ON_GPU("cudaMemset", gpu_memset), ON_GPU("Thrust", thrust_fill),
                                       ON_GPU("empty launch", n_arrays > 1 ? gpu_empty_launch : NULL),
                                       ON_HOST("memset", host_memset), ON_HOST("OpenMP", host_fill)}});
}

enum { N_TINY = 1001, TINY = 10 }; // arrays, and the vectors of each

static void fill_tiny(void *arrays)
{
  cs_arrays_set_value(NULL, TINY, 3, ARRAYS_REFERENCE, N_TINY, arrays);
}

static void spoil_tiny(void *arrays)
{
  for (int j = 0; j < N_TINY; j++)
    cs_array_real_fill_zero(3 * TINY, ((cs_real_t **)arrays)[j]);
}

static bool tiny_hold(void *arrays)
{
  bool right = true;
  for (int j = 0; j < N_TINY; j++) {
    cs_real_t found[3 * TINY];
    CS_DOWNLOAD(NULL, &found[0], ((cs_real_t **)arrays)[j], 3 * TINY);
    for (int i = 0; i < 3 * TINY; i++)
      right &= found[i] == ARRAYS_REFERENCE[i % 3];
  }
  return right;
}

// Each array is an allocation of its own.
static void run_tiny_fills(void)
{
  if (!bench_begin("fill-%d-arrays/stride=3/n=%d", N_TINY, TINY))
    return;
  cs_real_t *arrays[N_TINY];
  for (int j = 0; j < N_TINY; j++)
    CS_ALLOC(NULL, CS_MEMORY_DEVICE, arrays[j], 3 * TINY);
  bench_run(&(bench_t){.context = arrays,
                       .call = fill_tiny,
                       .reset = spoil_tiny,
                       .check = tiny_hold,
                       .peers = {ON_GPU("empty launch", gpu_empty_launch)}});
  for (int j = 0; j < N_TINY; j++)
    cs_free(NULL, arrays[j]);
}

BENCH_GROUP(fills)
{
  for (const int *stride = (const int[]){1, 3, 5, 6, 9, 0}; *stride; stride++)
    run_fills(*stride, 1);
  run_fills(3, MOST_ARRAYS);
  run_tiny_fills();
}

static void run_update(const char *name, int stride, bench_t bench)
{
  arrays_run_sizes(name, stride, 1, NO_LIST, bench);
}

BENCH_GROUP(updates)
{
  run_update("copy", 1,
             (bench_t){16, .call = copy, .check = copy_holds,
                       .peers = {ON_GPU("cudaMemcpy", gpu_memcpy), ON_HOST("memcpy", host_memcpy)}});
  for (int stride = 1; stride <= 3; stride += 2)
    run_update("weigh", stride,
               (bench_t){8.0 + 8 * stride, .call = weigh, .check = weigh_holds,
                         .peers = {ON_GPU("Thrust", thrust_weigh), ON_HOST("OpenMP", host_weigh)}});
  run_update("scale", 1,
             (bench_t){16, .call = scale, .check = scale_holds,
                       .peers = {ON_GPU("cuBLAS", cublas_scale), ON_HOST("OpenMP", host_scale)}});
  run_update("axpy", 1,
             (bench_t){24, .call = axpy, .check = axpy_holds,
                       .peers = {ON_GPU("cuBLAS", cublas_axpy), ON_HOST("OpenMP", host_axpy)}});
}

BENCH_GROUP(subsets)
{
  for (int stride = 1; stride <= 3; stride += 2)
    for (list_t list = SORTED; list <= SHUFFLED; list++) {
      const double bytes = 4.0 + 16 * stride;
      arrays_run_sizes("gather", stride, 1, list,
                       (bench_t){bytes, .call = gather, .check = gather_holds,
                                 .peers = {ON_GPU("Thrust", thrust_gather), ON_HOST("OpenMP", host_gather)}});
      arrays_run_sizes("scatter", stride, 1, list,
                       (bench_t){bytes, .call = scatter, .check = scatter_holds,
                                 .peers = {ON_GPU("Thrust", thrust_scatter), ON_HOST("OpenMP", host_scatter)}});
    }
}
