// Sums against exact arithmetic, and their bits over orders, threads, devices and forms.
#include <float.h>
#include <omp.h>
#include <string.h>

#include "base/arena.h"
#include "exact_sum.h"
#include "harness.h"

enum { MOST_DIM = 10 };
enum { MIN, MAX, SUM, WSUM, ASUM, SSUM, WSSUM, WTOT, N_FIGURES };
typedef double figures_t[N_FIGURES][MOST_DIM + 1];

static int below(int n)
{
  return (int)(test_random() % (uint64_t)n);
}

static bool same_bits(double a, double b)
{
  uint64_t bits[2];
  memcpy(bits, (double[]){a, b}, sizeof bits);
  return bits[0] == bits[1];
}

// Either sign, over spread powers of two from the lowest up.
static double *random_values(cs_arena_t *host, int64_t n, int lowest, int spread)
{
  double *values;
  OK(cs_arena_new(host, n, sizeof *values, &values));
  for (int64_t i = 0; i < n; i++)
    values[i] = ldexp(test_uniform(-1, 1), lowest + below(spread));
  return values;
}

static void *on_device(cs_arena_t *device, int64_t n, size_t size, const void *values)
{
  void *copy = NULL;
  if (values)
    OK(cs_arena_new_copy(device, n, size, &copy, values));
  return copy;
}

static double sum_on_device(cs_lnum_t n, const double x[])
{
  CS_SCRATCH(device, test_stream);
  cs_set_stream(test_stream);
  const double *copy = on_device(&device, n, sizeof *x, x);
  double *result = on_device(&device, 1, sizeof *result, &(double){-1}), queued;
  OK(cs_sum_async(NULL, n, copy, result));
  OK(CS_DOWNLOAD(NULL, &queued, result, 1));
  CU_ASSERT(same_bits(queued, cs_sum(n, copy)));
  return queued;
}

static void shuffle(cs_lnum_t n, double x[])
{
  for (cs_lnum_t i = 1; i < n; i++) {
    const cs_lnum_t j = below(i + 1);
    const double kept = x[i];
    x[i] = x[j];
    x[j] = kept;
  }
}

static void check_any_order(cs_lnum_t n, double x[], double sum)
{
  const int n_threads = omp_get_max_threads();
  for (int order = 1; order <= 3; order++) {
    omp_set_num_threads(order);
    CU_ASSERT(same_bits(sum, cs_sum(n, x)));
    CU_ASSERT(same_bits(sum, sum_on_device(n, x)));
    shuffle(n, x);
  }
  omp_set_num_threads(n_threads);
}

TEST(sums_are_within_the_bound_and_have_one_value)
{
  for (int round = 0; round < 300; round++) {
    CS_SCRATCH(host, NULL);
    const int spread = (int[]){1, 30, 90, 300, 2098}[round % 5], lowest = -1074 + below(2099 - spread);
    const cs_lnum_t n = 1 + below(round % 37 ? round % 2 ? 3000 : 40 : 400000);
    double *x = random_values(&host, n, round % 11 == 1 ? -1074 : round % 11 == 2 ? 1025 - spread : lowest, spread);
    for (cs_lnum_t i = 1; i < n && round % 3 == 0; i += 2) // most of it cancels
      x[i] = below(50) ? -x[i - 1] : ldexp(x[i], -below(100));
    exact_sum_t exact = {0};
    for (cs_lnum_t i = 0; i < n; i++)
      exact_add(&exact, x[i]);
    const double sum = cs_sum(n, x);
    CU_ASSERT(exact_allows(exact, sum));
    check_any_order(n, x, sum);
  }
}

// Halves of a bin's unit are ties, and powers of two lie on the edges of levels.
TEST(ties_and_edges_do_not_depend_on_the_order)
{
  for (int top = -1000; top < 1020; top += 7) {
    double x[70];
    exact_sum_t exact = {0};
    for (int i = 0; i < 70; i++) {
      x[i] = i < 2 ? ldexp(1 - 2 * i, top) : ldexp(below(7) - 3, top - 2 - below(130));
      x[i] = i > 60 ? nextafter(x[i], 0) : x[i];
      exact_add(&exact, x[i]);
    }
    const double sum = cs_sum(70, x);
    CU_ASSERT(exact_allows(exact, sum));
    check_any_order(70, x, sum);
  }
}

TEST(special_values)
{
  enum { N = 40000 };
  static const struct {
    double terms[4], sum;
  } cases[] = {{{1, NAN, HUGE_VAL}, NAN},
               {{-NAN}, NAN},
               {{HUGE_VAL, -HUGE_VAL, 1}, NAN},
               {{HUGE_VAL, HUGE_VAL, -DBL_MAX}, HUGE_VAL},
               {{-HUGE_VAL, DBL_MAX, DBL_MAX}, -HUGE_VAL},
               {{DBL_MAX, DBL_MAX, -DBL_MAX}, DBL_MAX},
               {{DBL_MAX, 0x1p970}, HUGE_VAL},
               {{-DBL_MAX, -DBL_MAX}, -HUGE_VAL},
               {{DBL_TRUE_MIN, DBL_TRUE_MIN, DBL_MIN, -DBL_MIN}, 2 * DBL_TRUE_MIN},
               {{1, 0x1p-53, 0x1p-78}, 1 + 0x1p-52},
               {{1e16, 1, -1e16}, 1},
               {{-0.0, -0.0, -0.0, -0.0}, 0}};
  static double x[N];
  for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
    for (cs_lnum_t n = 4; n <= N; n *= 100) {
      memset(x, 0, sizeof x);
      memcpy(x, cases[k].terms, sizeof cases[k].terms);
      check_any_order(n, x, cases[k].sum);
    }
}

typedef struct {
  cs_lnum_t n;
  int dim;
  const cs_lnum_t *v_list, *w_list;
  const double *v, *w;
} field_t;

// Each call, plain or on a stream, with the figures that it gives.
#define CALL(name, ...)                                                               \
  (async ? cs_array_reduce_##name##_async(NULL, f->n, f->dim, f->v_list, __VA_ARGS__) \
         : cs_array_reduce_##name(f->n, f->dim, f->v_list, __VA_ARGS__))
enum { N_CALLS = 7, FIRST_WITH_NORM = 3 };
static const unsigned FIGURES_OF[N_CALLS] = {1 << SUM, 1 << WSUM, 1 << WSUM | 1 << WTOT, 3, 7, 15, 127};

static cs_status_t call(int which, bool async, const field_t *f, figures_t r)
{
  switch (which) {
  case 0:
    return CALL(sum_l, f->v, r[SUM]);
  case 1:
    return CALL(wsum_l, f->w_list, f->v, f->w, r[WSUM]);
  case 2:
    return CALL(wsum_components_l, f->w_list, f->v, f->w, r[WSUM], r[WTOT]);
  case 3:
    return CALL(minmax_l, f->v, r[MIN], r[MAX]);
  case 4:
    return CALL(simple_stats_l, f->v, r[MIN], r[MAX], r[SUM]);
  case 5:
    return CALL(simple_stats_l_w, f->w_list, f->v, f->w, r[MIN], r[MAX], r[SUM], r[WSUM]);
  default:
    return CALL(simple_norms_l, f->w_list, f->v, f->w, r[MIN], r[MAX], r[SUM], r[WSUM], r[ASUM], r[SSUM], r[WSSUM]);
  }
}

// Holds the figures of component k, where dim is the norm, against a plain loop.
static void check_component(const field_t *f, int k, figures_t found)
{
  exact_sum_t sums[N_FIGURES] = {0};
  double least = HUGE_VAL, most = -HUGE_VAL;
  for (cs_lnum_t i = 0; i < f->n; i++) {
    const double *e = f->v + (int64_t)(f->v_list ? f->v_list[i] : i) * f->dim;
    const double w = f->w[f->v_list ? f->v_list[i] : f->w_list ? f->w_list[i] : i];
    const double square = k < f->dim ? e[k] * e[k] : e[0] * e[0] + e[1] * e[1] + e[2] * e[2];
    const double v = k < f->dim ? e[k] : sqrt(square), terms[] = {0, 0, v, w * v, fabs(v), square, w * square, w};
    least = fmin(least, v);
    most = fmax(most, v);
    for (int figure = SUM; figure < N_FIGURES; figure++)
      exact_add(&sums[figure], terms[figure]);
  }
  CU_ASSERT(found[MIN][k] == least && found[MAX][k] == most);
  for (int figure = SUM; figure < (k < f->dim ? N_FIGURES : WTOT); figure++)
    CU_ASSERT(exact_allows(sums[figure], found[figure][k]));
}

// The call gives these figures' bits, and writes nothing else.
static void check_call(int which, bool async, const field_t *f, cs_stream_t *stream, figures_t expected)
{
  CS_SCRATCH(arena, async ? stream : NULL);
  figures_t found;
  OK(cs_array_real_set_scalar(sizeof found / sizeof(double), -7, (double *)found));
  void *results = on_device(&arena, 1, sizeof found, found);
  OK(call(which, async, f, results));
  OK(cs_fetch(arena.stream, found, results, sizeof found));
  const int width = f->dim + (f->dim == 3 && which >= FIRST_WITH_NORM);
  bool right = true;
  for (int figure = 0; figure < N_FIGURES; figure++)
    for (int k = 0; k <= MOST_DIM; k++)
      right &= same_bits(found[figure][k], FIGURES_OF[which] >> figure & 1 && k < width ? expected[figure][k] : -7);
  CU_ASSERT(right);
}

static cs_lnum_t *random_list(cs_arena_t *host, cs_lnum_t n, cs_lnum_t room)
{
  cs_lnum_t *list;
  OK(cs_arena_new(host, n, sizeof *list, &list));
  for (cs_lnum_t i = 0; i < n; i++)
    list[i] = below(room);
  return list;
}

static void check_statistics(cs_lnum_t n, int dim, int lists)
{
  cs_set_stream(test_stream);
  CS_SCRATCH(host, NULL);
  CS_SCRATCH(device, test_stream);
  const cs_lnum_t room = n + 9;
  const field_t f = {n,
                     dim,
                     lists & 1 ? random_list(&host, n, room) : NULL,
                     lists & 2 ? random_list(&host, n, room) : NULL,
                     random_values(&host, (int64_t)room * dim, -60, 130),
                     random_values(&host, room, -20, 40)};
  const field_t copy = {n,
                        dim,
                        on_device(&device, n, sizeof(int), f.v_list),
                        on_device(&device, n, sizeof(int), f.w_list),
                        on_device(&device, room, sizeof(double[dim]), f.v),
                        on_device(&device, room, sizeof(double), f.w)};
  figures_t expected;
  OK(call(2, false, &f, expected));
  OK(call(6, false, &f, expected));
  for (int k = 0; k < dim + (dim == 3); k++)
    check_component(&f, k, expected);
  for (int which = 0; which < 2 * N_CALLS; which++)
    check_call(which / 2, which % 2, &copy, test_stream, expected);
}

TEST(statistics_of_each_dim_and_list)
{
  for (int round = 0; round < 96; round++) {
    const int dim = round % 12 < MOST_DIM ? 1 + round % 12 : 3;
    check_statistics(round % 19 == 2 ? 0 : below(round % 11 ? round % 2 ? 2500 : 70 : 200000 / dim), dim,
                     round / 12 % 4);
  }
}

// A GPU merges up to 32 blocks in another way than more, and few totals in another way than many.
TEST(statistics_of_few_blocks_and_of_many)
{
  for (const int *dim = (const int[]){1, 2, 3, MOST_DIM, 0}; *dim; dim++)
    for (const cs_lnum_t *n = (const cs_lnum_t[]){16384, 16385, 32769, 0}; *n; n++)
      check_statistics(*n, *dim, 0);
}

TEST(extremes_pass_over_nan_and_sums_carry_it)
{
  CS_SCRATCH(device, test_stream);
  cs_set_stream(test_stream);
  const double v[] = {NAN, -0.0, NAN, 3, 0, NAN, -2, -0.0, NAN}, *copy = on_device(&device, 1, sizeof v, v);
  figures_t r;
  OK(cs_array_reduce_simple_stats_l(3, 3, NULL, copy, r[MIN], r[MAX], r[SUM]));
  CU_ASSERT(r[MIN][0] == -2 && r[MAX][0] == 3 && isnan(r[SUM][0]));
  CU_ASSERT(same_bits(r[MIN][1], 0) && same_bits(r[MAX][1], 0) && same_bits(r[SUM][1], 0));
  CU_ASSERT(r[MIN][2] == HUGE_VAL && r[MAX][2] == -HUGE_VAL && r[MIN][3] == HUGE_VAL && isnan(r[SUM][3]));
}

TEST(a_component_that_is_not_finite_spares_the_others)
{
  enum { N = 3001, DIM = 5 };
  static double v[N][DIM];
  for (int i = 0; i < N * DIM; i++)
    v[i / DIM][i % DIM] = 1 + i % DIM;
  v[700][1] = NAN;
  v[701][2] = 0x1p60;
  v[702][2] = -0x1p60;
  v[1500][3] = -HUGE_VAL;
  CS_SCRATCH(device, test_stream);
  cs_set_stream(test_stream);
  double sums[DIM];
  OK(cs_array_reduce_sum_l(N, DIM, NULL, on_device(&device, 1, sizeof v, v), sums));
  CU_ASSERT(sums[0] == N && isnan(sums[1]) && sums[2] == 3 * (N - 2) && sums[3] == -HUGE_VAL && sums[4] == 5 * N);
}

enum { XX, YY, XY, XZ, YZ, XXY, N_DOTS };

static void check_dots(cs_lnum_t n, const double *x, const double *y, const double *z, const double dots[N_DOTS])
{
  CU_ASSERT(cs_dot_xx(n, x) == dots[XX] && cs_dot(n, x, y) == dots[XY] && cs_weighted_sum(n, y, z) == dots[YZ]);
  CU_ASSERT(cs_dot_wxx(n, y, x) == dots[XXY] && cs_gdot(n, z, x) == dots[XZ] && cs_gdot_xx(n, y) == dots[YY]);

  CS_SCRATCH(device, test_stream);
  const double expected[] = {dots[XX], dots[XY], dots[XY], dots[YZ], dots[XX], dots[XY], dots[YZ], dots[XX],
                             dots[YY], dots[XY], dots[XZ], dots[YZ], dots[XY], dots[XZ], dots[XX], dots[XXY]};
  double r[16] = {0}, queued[16], *q = on_device(&device, 1, sizeof r, r);
  OK(cs_dot_xx_xy(n, x, y, r, r + 1));
  OK(cs_dot_xy_yz(n, x, y, z, r + 2, r + 3));
  OK(cs_dot_xx_xy_yz(n, x, y, z, r + 4, r + 5, r + 6));
  OK(cs_dot_xx_yy_xy_xz_yz(n, x, y, z, r + 7, r + 8, r + 9, r + 10, r + 11));
  OK(cs_dot_xx_xy_async(NULL, n, x, y, q, q + 1));
  OK(cs_dot_xy_yz_async(NULL, n, x, y, z, q + 2, q + 3));
  OK(cs_dot_xx_xy_yz_async(NULL, n, x, y, z, q + 4, q + 5, q + 6));
  OK(cs_dot_xx_yy_xy_xz_yz_async(NULL, n, x, y, z, q + 7, q + 8, q + 9, q + 10, q + 11));
  OK(cs_dot_async(NULL, n, x, y, q + 12));
  OK(cs_weighted_sum_async(NULL, n, z, x, q + 13));
  OK(cs_dot_xx_async(NULL, n, x, q + 14));
  OK(cs_dot_wxx_async(NULL, n, y, x, q + 15));
  OK(CS_DOWNLOAD(NULL, &queued[0], q, 16));
  for (int k = 0; k < 16; k++)
    CU_ASSERT(queued[k] == expected[k] && (k >= 12 || r[k] == expected[k]));
}

// A dot is the sum of its rounded products, and sums are held against exact arithmetic above.
TEST(dots)
{
  cs_set_stream(test_stream);
  for (cs_lnum_t n = 0; n < 500000; n = 7 * n + 3) {
    CS_SCRATCH(host, NULL);
    CS_SCRATCH(device, test_stream);
    const double *x = random_values(&host, (int64_t)3 * n, -50, 100), *y = x + n, *z = y + n;
    double dots[N_DOTS], *terms = random_values(&host, n, 0, 1);
    for (int dot = 0; dot < N_DOTS; dot++) {
      for (cs_lnum_t i = 0; i < n; i++)
        terms[i] = (double[]){x[i] * x[i], y[i] * y[i], x[i] * y[i], x[i] * z[i], y[i] * z[i], x[i] * x[i] * y[i]}[dot];
      dots[dot] = cs_sum(n, terms);
    }
    const double *copy = on_device(&device, n, sizeof(double[3]), x);
    check_dots(n, copy, copy + n, copy + n + n, dots);
  }
}

TEST(bad_arguments_are_named_and_nothing_is_written)
{
  CS_SCRATCH(device, test_stream);
  cs_set_stream(test_stream);
  const double values[] = {1, 2}, *x = on_device(&device, 1, sizeof values, values);
  double result = 5;
  CU_ASSERT(isnan(cs_sum(-1, x)) && strstr(cs_last_error(), "cs_sum: n is -1"));
  CU_ASSERT(isnan(cs_dot_wxx(2, NULL, x)) && strstr(cs_last_error(), "cs_dot_wxx: w is NULL"));
  CU_ASSERT(isnan(cs_gmean(2, NULL, x)) && strstr(cs_last_error(), "cs_gmean: vol is NULL"));
  FAILS(cs_array_reduce_sum_l(1, 0, NULL, x, &result), CS_ERROR_ARGUMENT, "dim is 0");
  FAILS(cs_array_reduce_sum_l(0, 11, NULL, x, &result), CS_ERROR_ARGUMENT, "dim is 11");
  FAILS(cs_array_reduce_minmax_l(2, 1, NULL, x, &result, NULL), CS_ERROR_ARGUMENT, "vmax is NULL");
  if (cs_stream_device(test_stream) != CS_HOST) {
    CU_ASSERT(isnan(cs_dot(2, x, values)) && strstr(cs_last_error(), "y is on the host, but x is on a GPU"));
    FAILS(cs_sum_async(NULL, 2, x, &result), CS_ERROR_ARGUMENT, "result is on the host");
    FAILS(cs_dot_xx_xy(2, x, x, &result, (double *)x), CS_ERROR_ARGUMENT, "xy is on a GPU");
  }
  CU_ASSERT(result == 5 && cs_sum(0, NULL) == 0 && cs_sum(2, x) == 3);
}
