// ranks: 1 7
#include <math.h>
#include <mpi.h>
#include <string.h>

#include "base/arena.h"
#include "harness.h"

enum { N = 30011 };

static double x[N], y[N], vol[N];

// This rank's piece of an array. The pieces are uneven, and the second rank's is empty.
static const double *own_piece(cs_arena_t *device, const double whole[N], cs_lnum_t *n)
{
  cs_lnum_t ends[2];
  for (int k = 0; k < 2; k++) {
    const int rank = cs_rank() + k == 1 && cs_n_ranks() > 2 ? 2 : cs_rank() + k;
    ends[k] = N * rank * rank / (cs_n_ranks() * cs_n_ranks());
  }
  *n = ends[1] - ends[0];
  double *piece = NULL;
  if (*n > 0)
    OK(cs_arena_new_copy(device, *n, sizeof *piece, &piece, whole + ends[0]));
  return piece;
}

static void check_global_sums(void)
{
  static double products[N];
  for (int i = 0; i < N; i++)
    products[i] = x[i] * y[i];
  CS_SCRATCH(device, test_stream);
  cs_lnum_t n;
  const double *own_x = own_piece(&device, x, &n), *own_y = own_piece(&device, y, &n),
               *own_vol = own_piece(&device, vol, &n);
  double xx, xy;
  OK(cs_gdot_xx_xy(n, own_x, own_y, &xx, &xy));
  CU_ASSERT(xx == cs_dot_xx(N, x) && xy == cs_dot(N, x, y));
  CU_ASSERT(cs_gdot_xx(n, own_x) == xx);
  CU_ASSERT(cs_gdot(n, own_x, own_y) == xy);
  CU_ASSERT(cs_gmean(n, own_vol, own_x) == cs_dot(N, vol, x) / cs_sum(N, vol));
  CU_ASSERT(cs_gres(n, own_vol, own_x, own_y) == cs_dot(N, vol, products) / cs_sum(N, vol));
}

TEST(global_sums_have_the_bits_of_one_host_on_any_number_of_ranks)
{
  cs_set_stream(test_stream);
  for (int i = 0; i < N; i++) {
    x[i] = ldexp(test_uniform(-1, 1), i / 200); // so that ranks have different levels
    y[i] = i % 2 ? -x[i - 1] * y[i - 1] / x[i] : test_uniform(-1, 1);
    vol[i] = test_uniform(0, 1);
  }
  const int rank = cs_rank(), n_ranks = cs_n_ranks();
  for (int first_group = 0; first_group <= n_ranks / 2; first_group++) {
    MPI_Comm group;
    MPI_Comm_split(MPI_COMM_WORLD, rank < first_group, rank, &group);
    OK(cs_set_comm(group));
    check_global_sums();
    OK(cs_set_comm(MPI_COMM_WORLD));
    MPI_Comm_free(&group);
  }
}

TEST(one_ranks_error_is_everyones)
{
  const bool last = cs_rank() == cs_n_ranks() - 1;
  CU_ASSERT(isnan(cs_gdot(last ? -1 : 1, x, y)) && strstr(cs_last_error(), "cs_gdot: n is -1"));
  FAILS(cs_parall_sum(1, CS_INT32, last ? NULL : &(int){1}), CS_ERROR_ARGUMENT, "cs_parall_sum: val is NULL");
  FAILS(cs_parall_max(1, (cs_datatype_t)99, x), CS_ERROR_ARGUMENT, "datatype 99");
  FAILS(cs_parall_bcast(cs_n_ranks(), 1, CS_DOUBLE, x), CS_ERROR_ARGUMENT, "root_rank is");
  FAILS(cs_parall_counter(NULL, -1), CS_ERROR_ARGUMENT, "n is -1");
  FAILS(cs_parall_sum(last ? -1 : 100, CS_DOUBLE, x), CS_ERROR_ARGUMENT, "n is -1");
  for (int n = 100; n <= 1000 && cs_n_ranks() > 1; n *= 10) {
    FAILS(cs_parall_sum(last ? 1 : n, CS_DOUBLE, x), CS_ERROR_ARGUMENT, "the ranks differ");
    FAILS(cs_parall_sum(cs_rank() == 1 ? n : 1, CS_DOUBLE, x), CS_ERROR_ARGUMENT, "the ranks differ");
  }
  OK(cs_parall_min(0, CS_DOUBLE, NULL));
}

// Each rank gives its number, then -1s, on the device. Few values and many take different ways.
#define HOLDS(type, call, expected_of_numbers, expected_of_rest)                                          \
  for (int count = 2; count < 1100; count += count < 100 ? 98 : 900) {                                    \
    CS_SCRATCH(device, test_stream);                                                                      \
    __typeof__(type) values[1100] = {(type)(cs_rank() + 1)}, *val;                                        \
    for (int k = 1; k < count; k++)                                                                       \
      values[k] = (type)-1;                                                                               \
    OK(cs_arena_new_copy(&device, count, sizeof *val, &val, values));                                     \
    OK(call);                                                                                             \
    OK(cs_fetch(test_stream, values, val, (size_t)count * sizeof *val));                                  \
    CU_ASSERT(values[0] == (type)(expected_of_numbers) && values[count - 1] == (type)(expected_of_rest)); \
  }

#define HOLDS_FOR_TYPE(type, datatype)                            \
  HOLDS(type, cs_parall_sum(count, datatype, val), triangle, -n); \
  HOLDS(type, cs_parall_min(count, datatype, val), 1, -1);        \
  HOLDS(type, cs_parall_max(count, datatype, val), n, -1);        \
  HOLDS(type, cs_parall_bcast(n - 1, count, datatype, val), n, -1)

TEST(each_operation_on_each_type)
{
  cs_set_stream(test_stream);
  const int n = cs_n_ranks(), triangle = n * (n + 1) / 2;
  HOLDS_FOR_TYPE(char, CS_CHAR);
  HOLDS_FOR_TYPE(float, CS_FLOAT);
  HOLDS_FOR_TYPE(double, CS_DOUBLE);
  HOLDS_FOR_TYPE(uint16_t, CS_UINT16);
  HOLDS_FOR_TYPE(int32_t, CS_INT32);
  HOLDS_FOR_TYPE(int64_t, CS_INT64);
  HOLDS_FOR_TYPE(uint32_t, CS_UINT32);
  HOLDS_FOR_TYPE(uint64_t, CS_UINT64);
  HOLDS(cs_gnum_t, cs_parall_counter(val, count), triangle, -n);
  HOLDS(cs_lnum_t, cs_parall_counter_max(val, count), n, -1);
}

static void check_sums(int n)
{
  static double own[3 * N], expected[3 * N];
  static float own_floats[3 * N], expected_floats[3 * N];
  for (int k = 0; k < n; k++) {
    for (int rank = 0; rank < cs_n_ranks(); rank++)
      x[rank] = k % 50 == 5 && rank == 1 ? -HUGE_VAL : ldexp(test_uniform(-1, 1), k % 70 * rank);
    own[k] = x[cs_rank()];
    expected[k] = cs_sum(cs_n_ranks(), x);
    for (int rank = 0; rank < cs_n_ranks(); rank++)
      x[rank] = k % 50 == 6 && rank == 2 ? NAN : (float)test_uniform(-1, 1);
    own_floats[k] = (float)x[cs_rank()];
    expected_floats[k] = (float)cs_sum(cs_n_ranks(), x);
  }
  OK(cs_parall_sum(n, CS_REAL_TYPE, own));
  CU_ASSERT(memcmp(own, expected, (size_t)n * sizeof *own) == 0);
  OK(cs_parall_sum(n, CS_FLOAT, own_floats));
  CU_ASSERT(memcmp(own_floats, expected_floats, (size_t)n * sizeof *own_floats) == 0);
}

TEST(sums_over_ranks_are_those_of_one_array)
{
  for (const int *n = (const int[]){1, 7, 120, 121, 600, 3 * N, 0}; *n; n++)
    check_sums(*n);
}

TEST(extremes_over_ranks_keep_signs_and_pass_over_nan)
{
  for (int n = 2; n < 300; n += 200) {
    x[0] = cs_rank() == 1 ? NAN : -1.0 - cs_rank();
    x[1] = cs_rank() % 2 ? -0.0 : 0;
    OK(cs_parall_max(n, CS_DOUBLE, x));
    CU_ASSERT(x[0] == -1 && !signbit(x[1]));
    int32_t least[300] = {1 - cs_rank()};
    OK(cs_parall_min(n, CS_INT32, least));
    CU_ASSERT(least[0] == 2 - cs_n_ranks());
  }
}

TEST(pinned_values_are_taken_after_the_work_that_writes_them)
{
  double *ones, *sum;
  cs_set_stream(test_stream);
  OK(CS_ALLOC(NULL, CS_MEMORY_DEVICE, ones, N));
  OK(CS_ALLOC_FROM(NULL, CS_MEMORY_PINNED, sum, 1, &(double){0}));
  OK(cs_array_real_set_scalar(N, 1, ones));
  OK(cs_sum_async(NULL, N, ones, sum));
  OK(cs_parall_sum(1, CS_DOUBLE, sum));
  CU_ASSERT(*sum == N * cs_n_ranks());
  OK(cs_free(NULL, ones));
  OK(cs_free(NULL, sum));
}

TEST(an_intercommunicator_is_refused)
{
  if (cs_n_ranks() == 1)
    return;
  MPI_Comm half, both;
  MPI_Comm_split(MPI_COMM_WORLD, cs_rank() % 2, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - cs_rank() % 2, 0, &both);
  FAILS(cs_set_comm(both), CS_ERROR_ARGUMENT, "intercommunicator");
  MPI_Comm_free(&both);
  MPI_Comm_free(&half);
}
