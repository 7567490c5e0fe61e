// Sums, dots and statistics, on values of a wide range of magnitudes. Each brings its result to the host, unless it
// says async.
#include <math.h>

#include "peers.h"

// Figures in extended precision, against which ours are held.
typedef struct {
  double least, most;
  long double sum, magnitude;
} reference_t;

typedef double term_t(const arrays_t *a, int64_t i, int k);

static double product(const arrays_t *a, int64_t i, int k)
{
  (void)k;
  return arrays_value(i) * arrays_value(a->size + i);
}

// The component past the last is the norm of a vector.
static double component(const arrays_t *a, int64_t i, int k)
{
  if (k < a->stride)
    return arrays_value(i * a->stride + k);
  const double x = arrays_value(3 * i), y = arrays_value(3 * i + 1), z = arrays_value(3 * i + 2);
  return sqrt(x * x + y * y + z * z);
}

static reference_t find_reference(const arrays_t *a, term_t *term, int k)
{
  double least = HUGE_VAL, most = -HUGE_VAL;
  long double sum = 0, magnitude = 0;
#pragma omp parallel for reduction(min : least) reduction(max : most) reduction(+ : sum, magnitude)
  for (int64_t i = 0; i < a->n; i++) {
    const double value = term(a, i, k);
    least = value < least ? value : least;
    most = value > most ? value : most;
    sum += value;
    magnitude += fabs(value);
  }
  return (reference_t){least, most, sum, magnitude};
}

static bool is_sum(double value, reference_t reference)
{
  return fabsl(value - reference.sum) <= 1e-13 * reference.magnitude;
}

static void forget(void *context)
{
  arrays_t *a = context;
  for (int k = 0; k < MOST_RESULTS; k++)
    a->results[k] = NAN;
}

static void sum(void *context)
{
  arrays_t *a = context;
  a->results[0] = cs_sum(a->n, a->x);
}

static bool sum_holds(void *context)
{
  const arrays_t *a = context;
  return is_sum(a->results[0], find_reference(a, component, 0));
}

static void sum_async(void *context)
{
  const arrays_t *a = context;
  cs_sum_async(NULL, a->n, a->x, a->y[0]);
}

static bool sum_async_holds(void *context)
{
  arrays_t *a = context;
  CS_DOWNLOAD(NULL, a->results, a->y[0], 1);
  return sum_holds(a);
}

static void forget_async(void *context)
{
  cs_array_real_set_scalar(1, NAN, ((arrays_t *)context)->y[0]);
}

static void dot(void *context)
{
  arrays_t *a = context;
  a->results[0] = cs_dot(a->n, a->x, a->y[0]);
}

static bool dot_holds(void *context)
{
  const arrays_t *a = context;
  return is_sum(a->results[0], find_reference(a, product, 0));
}

static void extremes(void *context)
{
  arrays_t *a = context;
  cs_array_reduce_minmax_l(a->n, 1, NULL, a->x, a->results, a->results + 1);
}

static bool extremes_hold(void *context)
{
  const arrays_t *a = context;
  const reference_t reference = find_reference(a, component, 0);
  return a->results[0] == reference.least && a->results[1] == reference.most;
}

static void sums(void *context)
{
  arrays_t *a = context;
  cs_array_reduce_sum_l(a->n, a->stride, NULL, a->x, a->results);
}

static bool sums_hold(void *context)
{
  const arrays_t *a = context;
  bool right = true;
  for (int k = 0; k < a->stride; k++)
    right &= is_sum(a->results[k], find_reference(a, component, k));
  return right;
}

static void statistics(void *context)
{
  arrays_t *a = context;
  cs_array_reduce_simple_stats_l(a->n, 3, NULL, a->x, a->results, a->results + 4, a->results + 8);
}

static bool statistics_hold(void *context)
{
  const arrays_t *a = context;
  bool right = true;
  for (int k = 0; k < 4; k++) {
    const reference_t reference = find_reference(a, component, k);
    right &=
        a->results[k] == reference.least && a->results[4 + k] == reference.most && is_sum(a->results[8 + k], reference);
  }
  return right;
}

enum { LEAST, MOST, SUM, WSUM, ASUM, SSUM, WSSUM };

// The weights are the first scalars of y.
static void norms(void *context)
{
  arrays_t *a = context;
  double(*r)[MOST_STRIDE] = (void *)a->results;
  cs_array_reduce_simple_norms_l(a->n, a->stride, NULL, NULL, a->x, a->y[0], r[LEAST], r[MOST], r[SUM], r[WSUM],
                                 r[ASUM], r[SSUM], r[WSSUM]);
}

// The results go to the second y.
static void norms_async(void *context)
{
  const arrays_t *a = context;
  double(*r)[MOST_STRIDE] = (void *)a->y[1];
  cs_array_reduce_simple_norms_l_async(NULL, a->n, a->stride, NULL, NULL, a->x, a->y[0], r[LEAST], r[MOST], r[SUM],
                                       r[WSUM], r[ASUM], r[SSUM], r[WSSUM]);
}

static void forget_norms_async(void *context)
{
  cs_array_real_set_scalar(MOST_RESULTS, NAN, ((arrays_t *)context)->y[1]);
}

static double weighted_square(const arrays_t *a, int64_t i, int k)
{
  const double value = component(a, i, k);
  return arrays_value(a->size + i) * value * value;
}

static bool norms_hold(void *context)
{
  const arrays_t *a = context;
  const double(*r)[MOST_STRIDE] = (const void *)a->results;
  bool right = true;
  for (int k = 0; k < a->stride + (a->stride == 3); k++) {
    const reference_t reference = find_reference(a, component, k);
    right &= r[LEAST][k] == reference.least && r[MOST][k] == reference.most && is_sum(r[SUM][k], reference) &&
             is_sum(r[WSSUM][k], find_reference(a, weighted_square, k));
  }
  return right;
}

static bool norms_async_hold(void *context)
{
  arrays_t *a = context;
  CS_DOWNLOAD(NULL, a->results, a->y[1], MOST_RESULTS);
  return norms_hold(a);
}

static void run_reduction(const char *name, int stride, bench_t bench)
{
  bench.ceiling = BENCH_READ;
  bench.reset = bench.reset ? bench.reset : forget;
  arrays_run_sizes(name, stride, 1, NO_LIST, bench);
}

BENCH_GROUP(reductions)
{
  run_reduction(
      "sum", 1,
      (bench_t){8, .call = sum, .check = sum_holds,
                .peers = {ON_GPU("CUB", cub_sum_to_host), ON_GPU("CUB async", cub_sum), ON_HOST("OpenMP", host_sum)}});
  run_reduction("sum-async", 1,
                (bench_t){8, .call = sum_async, .reset = forget_async, .check = sum_async_holds,
                          .peers = {ON_GPU("CUB", cub_sum)}});
  run_reduction("dot", 1,
                (bench_t){16, .call = dot, .check = dot_holds,
                          .peers = {ON_GPU("cuBLAS", cublas_dot), ON_HOST("OpenMP", host_dot)}});
  run_reduction("extremes", 1,
                (bench_t){8, .call = extremes, .check = extremes_hold, .peers = {ON_GPU("CUB", cub_extremes)}});
  for (int dim = 3; dim <= 9; dim += 3)
    run_reduction("sum", dim, (bench_t){8.0 * dim, .call = sums, .check = sums_hold});
  run_reduction("statistics", 3,
                (bench_t){24, .call = statistics, .check = statistics_hold,
                          .peers = {ON_GPU("12 CUB calls", cub_statistics), ON_GPU("CUB, fused", cub_fused_statistics),
                                    ON_HOST("OpenMP", host_statistics)}});
  for (int dim = 3; dim <= 9; dim += 3)
    run_reduction("norms", dim, (bench_t){8.0 * dim + 8, .call = norms, .check = norms_hold});
  for (int dim = 3; dim <= 9; dim += 6)
    arrays_run_sizes("norms-async", dim, 2, NO_LIST,
                     (bench_t){8.0 * dim + 8, BENCH_READ, .call = norms_async, .reset = forget_norms_async,
                               .check = norms_async_hold, .peers = {ON_GPU("empty launch", gpu_empty_launch)}});
}
