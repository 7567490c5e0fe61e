// ranks: 1 3
#include <math.h>

#include "alge/solver.h"
#include "systems.h"

TEST(values_that_are_written_by_slot_are_solved)
{
  enum { N = 50 };
  const int rank = cs_rank(), n_ranks = cs_n_ranks(), all = N * n_ranks;
  const cs_gnum_t before = (cs_gnum_t)((rank * N + all - 1) % all), after = (cs_gnum_t)((rank + 1) * N % all);
  const cs_gnum_t ghosts[] = {before < after ? before : after, before < after ? after : before};
  cs_lnum_t start[N + 1] = {0}, column[N][2];
  for (int i = 0; i < N; i++)
    start[i + 1] = 2 * i + 2, column[i][0] = (i + N - 1) % N, column[i][1] = (i + 1) % N;
  if (n_ranks > 1)
    column[0][0] = N + (before > after), column[N - 1][1] = N + (before < after);
  cs_pattern_t *pattern;
  OK(cs_pattern_create(test_stream, N, start, *column, n_ranks > 1 ? 2 : 0, ghosts, &pattern));
  for (cs_method_t method = 0; method < 3; method++) {
    CS_SCRATCH(arena, test_stream);
    cs_matrix_t *matrix;
    cs_solver_t *solver;
    double value[128] = {0}, diagonal[N], host[N], *b, *x;
    for (int i = 0; i < N; i++) {
      value[cs_pattern_slot(pattern, i, 0)] = value[cs_pattern_slot(pattern, i, 1)] = -1;
      diagonal[i] = 2 + (host[i] = test_uniform(0, 0.1));
    }
    OK(cs_matrix_on_pattern(pattern, &matrix));
    OK(cs_copy_bytes(test_stream, matrix->value, value, sizeof value));
    OK(cs_copy_bytes(test_stream, matrix->diagonal, diagonal, sizeof diagonal));
    OK(cs_arena_new_copy(&arena, N, sizeof *b, &b, host));
    OK(cs_arena_new_zero(&arena, N, sizeof *x, &x));
    OK(cs_solver_create(matrix, method, 1, &solver));
    OK(cs_solver_update(solver));
    cs_convergence_t convergence;
    OK(cs_solver_run(solver, (cs_tolerance_t){.relative = 1e-10}, b, x, &convergence));
    OK(cs_fetch(test_stream, host, x, sizeof host));
    for (int i = 0; i < N; i++)
      NEAR(host[i], 1, 1e-8);
    cs_solver_destroy(solver);
    cs_matrix_destroy(matrix);
  }
  cs_pattern_destroy(pattern);
}

static void check_product(grid_t grid, int stride)
{
  system_t system = {0};
  system_make(&system, grid, stride);
  for (int i = 0; i < system.n * stride; i++)
    system.x[i] = test_uniform(-1, 1), system.b[i] = NAN;
  double *y = system_upload(&system, system.b);
  OK(cs_matrix_multiply(system.matrix, stride, system_upload(&system, system.x), y));
  system_download(&system, y, system.b);
  NEAR(system_residual(&system), 0, 1e-15);
  system_clear(&system);
}

TEST(products_equal_a_plain_loop)
{
  for (int stride = 1; stride <= 7; stride++)
    check_product((grid_t){{13, 7, 5}, .wind = 0.5, .empty_ranks = stride % 2}, stride);
  check_product((grid_t){{1, 1, 1}, .mass = 1}, 1);
}

TEST(columns_too_far_apart_for_16_bits_are_kept_whole)
{
  check_product((grid_t){{600, 400, 1}, .step = 7919}, 1);
}

TEST(repeated_columns_add_up_and_arrays_may_be_on_the_device)
{
  CS_SCRATCH(arena, test_stream);
  const cs_gnum_t own = 2 * (cs_gnum_t)cs_rank();
  const cs_gnum_t columns[] = {own + 1, own, own + 1, own}, *device_columns;
  const cs_lnum_t start[] = {0, 4, 4}, *device_start;
  double values[] = {1, 2, 4, 8}, result[] = {1, 100}, *device_values, *x, *y;
  OK(cs_arena_new_copy(&arena, 3, sizeof *start, &device_start, start));
  OK(cs_arena_new_copy(&arena, 4, sizeof *columns, &device_columns, columns));
  OK(cs_arena_new_copy(&arena, 4, sizeof *values, &device_values, values));
  OK(cs_arena_new_copy(&arena, 2, sizeof *x, &x, result));
  OK(cs_arena_new(&arena, 2, sizeof *y, &y));
  cs_matrix_t *matrix;
  OK(cs_matrix_create(test_stream, 2, device_start, device_columns, device_values, &matrix));
  OK(cs_matrix_multiply(matrix, 1, x, y));
  OK(cs_fetch(test_stream, result, y, sizeof result));
  CU_ASSERT(result[0] == 510 && result[1] == 0);
  FAILS(cs_matrix_multiply(matrix, 1, x, x), CS_ERROR_ARGUMENT, "x and y overlap");
  FAILS(cs_matrix_multiply(matrix, 1, cs_rank() == 0 ? NULL : x, y), CS_ERROR_ARGUMENT, "x is NULL");
  FAILS(cs_matrix_multiply(matrix, 0, x, y), CS_ERROR_ARGUMENT, "stride is 0");
  cs_matrix_destroy(matrix);
}

TEST(wrong_rows_on_one_rank_are_refused_on_all)
{
  const bool last = cs_rank() == cs_n_ranks() - 1;
  const double values[] = {1, 1};
  const cs_gnum_t columns[] = {0, 1}, past[] = {0, last ? 2 * (cs_gnum_t)cs_n_ranks() : 1};
  const cs_lnum_t start[] = {0, 1, 2}, overflowed[] = {0, 1, last ? INT32_MIN : 2}, from_one[] = {last, 1, 2};
  cs_matrix_t *matrix;
  FAILS(cs_matrix_create(test_stream, 2, start, past, values, &matrix), CS_ERROR_ARGUMENT, "past the last");
  FAILS(cs_matrix_create(test_stream, 2, overflowed, columns, values, &matrix), CS_ERROR_ARGUMENT, "32 bits");
  FAILS(cs_matrix_create(test_stream, 2, from_one, columns, values, &matrix), CS_ERROR_ARGUMENT, "rise from 0");
  FAILS(cs_matrix_create(test_stream, last ? -1 : 2, start, columns, values, &matrix), CS_ERROR_ARGUMENT,
        "n_rows is -1");
  FAILS(cs_matrix_create(test_stream, 2, start, columns, last ? NULL : values, &matrix), CS_ERROR_ARGUMENT,
        "values is NULL");
  CU_ASSERT_PTR_NULL(matrix);
}

TEST(slots_past_32_bits_are_refused)
{
  CS_SPARSE(long_rows, test_stream);
  const cs_lnum_t start[] = {0, INT32_MAX / 16};
  cs_pattern_t *pattern;
  long_rows.n_rows = 1;
  OK(cs_arena_new_copy(&long_rows.device, 2, sizeof *start, &long_rows.rows.start, start));
  FAILS(cs_pattern_of(&long_rows, 0, &pattern), CS_ERROR_MEMORY, "32 bits");
  cs_pattern_destroy(pattern);
}

// Row i of a rank's n ties to every column whose number its step divides.
static void check_long_rows(int n_columns, int most_stride, int (*step)(int i, int n))
{
  CS_SCRATCH(host, NULL);
  const int first = n_columns * cs_rank() / cs_n_ranks(), n = n_columns * (cs_rank() + 1) / cs_n_ranks() - first;
  cs_lnum_t *start;
  cs_gnum_t *columns;
  double *values, *x, *y;
  OK(cs_arena_new_zero(&host, n + 1, sizeof *start, &start));
  for (int i = 0; i < n; i++)
    start[i + 1] = start[i] + (n_columns - 1) / step(i, n) + 1;
  OK(cs_arena_new(&host, start[n], sizeof *columns, &columns));
  OK(cs_arena_new(&host, start[n], sizeof *values, &values));
  OK(cs_arena_new(&host, (int64_t)n_columns * most_stride, sizeof *x, &x));
  OK(cs_arena_new(&host, (int64_t)n * most_stride, sizeof *y, &y));
  for (int i = 0, at = 0; i < n; i++)
    for (int j = 0; j < n_columns; j += step(i, n))
      columns[at] = (cs_gnum_t)j, values[at++] = (i + j) % 7 - 3;
  for (int k = 0; k < n_columns * most_stride; k++)
    x[k] = (double)(test_random() % 1000);
  cs_matrix_t *matrix;
  OK(cs_matrix_create(test_stream, n, start, columns, values, &matrix));
  for (int stride = 1; stride <= most_stride; stride++) {
    CS_SCRATCH(arena, test_stream);
    double *device_x, *device_y;
    OK(cs_arena_new_copy(&arena, (int64_t)n * stride, sizeof *x, &device_x, x + (int64_t)first * stride));
    OK(cs_arena_new(&arena, (int64_t)n * stride, sizeof *y, &device_y));
    OK(cs_matrix_multiply(matrix, stride, device_x, device_y));
    OK(cs_fetch(test_stream, y, device_y, (size_t)n * (size_t)stride * sizeof *y));
    for (int k = 0; k < n * stride; k++) {
      double sum = 0;
      for (cs_lnum_t e = start[k / stride]; e < start[k / stride + 1]; e++)
        sum += values[e] * x[(int)columns[e] * stride + k % stride];
      NEAR(y[k], sum, 0);
    }
  }
  cs_matrix_destroy(matrix);
}

static int a_few_in_each_slice(int i, int n)
{
  return i % 29 == 3 || i == n - 1 ? 1 : i % 41 == 0 ? 2 : 100;
}

static int two_alone_and_many_together(int i, int n)
{
  return i == 5 ? 9 : i == 6 ? 500 : i >= n - 24 ? 60 + i % 8 : 100000;
}

TEST(a_few_long_rows_are_multiplied_whole)
{
  check_long_rows(333, 4, a_few_in_each_slice);
  check_long_rows(70000, 1, two_alone_and_many_together);
}
