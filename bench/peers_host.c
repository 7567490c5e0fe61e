// The C library's calls, and the loops that a solver's author would write, vectorised for the processor at hand.
#include <math.h>
#include <omp.h>
#include <string.h>

#include "peers.h"

#if defined(__x86_64__) && __GNUC__ >= 12 && !defined(__SANITIZE_ADDRESS__)
#define VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORIZED
#endif

enum { LEAST_FOR_THREADS = 65536 };

// Does elements begin to end, and returns their sum if it has one.
typedef double loop_t(arrays_t *a, int64_t begin, int64_t end);

static double on_threads(loop_t *loop, arrays_t *a)
{
  if (a->size < LEAST_FOR_THREADS)
    return loop(a, 0, a->n);
  double sum = 0;
#pragma omp parallel num_threads(cs_n_threads()) reduction(+ : sum)
  {
    const int64_t n = a->n, thread = omp_get_thread_num(), n_threads = omp_get_num_threads();
    sum += loop(a, n * thread / n_threads, n * (thread + 1) / n_threads);
  }
  return sum;
}

#define PEER(name)                                                        \
  VECTORIZED static loop_t name##_loop;                                   \
  void host_##name(void *context)                                         \
  {                                                                       \
    ((arrays_t *)context)->results[0] = on_threads(name##_loop, context); \
  }                                                                       \
  VECTORIZED static double name##_loop(arrays_t *a, int64_t begin, int64_t end)

static size_t bytes_between(const arrays_t *a, int64_t begin, int64_t end)
{
  return (size_t)((end - begin) * a->stride) * sizeof(cs_real_t);
}

PEER(memset)
{
  for (int j = 0; j < a->n_arrays; j++)
    memset(a->y[j] + begin * a->stride, 1, bytes_between(a, begin, end));
  return 0;
}

PEER(memcpy)
{
  memcpy(a->y[0] + begin * a->stride, a->x + begin * a->stride, bytes_between(a, begin, end));
  return 0;
}

// A statement for each scalar of the elements, with the strides 1 and 3 known to the compiler.
#define FOR_SCALARS_OF(stride_value, statement)                \
  for (int64_t i = begin, stride = stride_value; i < end; i++) \
    for (int k = 0; k < stride; k++)                           \
  (statement)
#define FOR_SCALARS(statement)    \
  if (a->stride == 1)             \
    FOR_SCALARS_OF(1, statement); \
  else if (a->stride == 3)        \
    FOR_SCALARS_OF(3, statement); \
  else                            \
    FOR_SCALARS_OF(a->stride, statement)

PEER(fill)
{
  for (int j = 0; j < a->n_arrays; j++) {
    FOR_SCALARS(a->y[j][i * stride + k] = ARRAYS_REFERENCE[k]);
  }
  return 0;
}

PEER(weigh)
{
  FOR_SCALARS(a->y[0][i * stride + k] = a->x[i] * ARRAYS_REFERENCE[k]);
  return 0;
}

PEER(scale)
{
  FOR_SCALARS(a->y[0][i * stride + k] *= ARRAYS_FACTOR);
  return 0;
}

PEER(axpy)
{
  FOR_SCALARS(a->y[0][i * stride + k] += ARRAYS_FACTOR * a->x[i * stride + k]);
  return 0;
}

PEER(gather)
{
  FOR_SCALARS(a->y[0][i * stride + k] = a->x[a->ids[i] * stride + k]);
  return 0;
}

PEER(scatter)
{
  FOR_SCALARS(a->y[0][a->ids[i] * stride + k] = a->x[i * stride + k]);
  return 0;
}

PEER(sum)
{
  const cs_real_t *x = a->x;
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = begin; i < end; i++)
    sum += x[i];
  return sum;
}

PEER(dot)
{
  const cs_real_t *x = a->x, *y = a->y[0];
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = begin; i < end; i++)
    sum += x[i] * y[i];
  return sum;
}

// Of vectors. All figures go into the one that is returned, so that none can be left out.
PEER(statistics)
{
  double least[4] = {HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL}, most[4] = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  double sum[4] = {0}, all = 0;
  for (const cs_real_t *v = a->x + 3 * begin; v < a->x + 3 * end; v += 3) {
    const double figure[4] = {v[0], v[1], v[2], sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2])};
    for (int k = 0; k < 4; k++) {
      least[k] = figure[k] < least[k] ? figure[k] : least[k];
      most[k] = figure[k] > most[k] ? figure[k] : most[k];
      sum[k] += figure[k];
    }
  }
  for (int k = 0; k < 4; k++)
    all += least[k] + most[k] + sum[k];
  return all;
}
