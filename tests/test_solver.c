// ranks: 1 3
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "alge/multigrid.h"
#include "alge/solver.h"
#include "systems.h"

static void check_solve(system_t *system, cs_method_t method, double tolerance, int most_iterations)
{
  memset(system->x, 0, sizeof(double) * (size_t)(system->n * system->stride));
  OK(system_solve(system, method, tolerance));
  const cs_convergence_t *convergence = &system->convergence;
  NEAR(system_residual(system), 0, tolerance);
  NEAR(convergence->residual / convergence->rhs_norm, system_residual(system), tolerance / 4);
  NEAR(convergence->iterations, 0, most_iterations);
}

static void check_multigrid(grid_t grid, double tolerance, int most_iterations)
{
  system_t system = {0};
  system_make(&system, grid, 1);
  check_solve(&system, CS_METHOD_MULTIGRID, tolerance, most_iterations);
  system_clear(&system);
}

TEST(each_method_solves_any_number_of_right_hand_sides)
{
  for (int stride = 1; stride <= 3; stride++) {
    SYSTEM(system, stride, {9, 8, 7}, .mass = 0.5);
    for (int i = 1; stride > 1 && i < system.n * stride; i += stride)
      system.b[i] = 0;
    check_solve(&system, CS_METHOD_MULTIGRID, 1e-10, 14);
    check_solve(&system, CS_METHOD_CG, 1e-10, 60);
    check_solve(&system, CS_METHOD_BICGSTAB, 1e-10, 45);
  }
}

TEST(bicgstab_solves_convection)
{
  SYSTEM(dominant, 3, {12, 12, 12}, .mass = 20, .wind = 8);
  check_solve(&dominant, CS_METHOD_BICGSTAB, 1e-6, 7);
  SYSTEM(steady, 1, {30, 20, 1}, .wind = -5);
  check_solve(&steady, CS_METHOD_BICGSTAB, 1e-10, 400);
}

TEST(multigrid_takes_few_iterations_in_any_dimension_and_order)
{
  check_multigrid((grid_t){.cells = {32, 32, 32}}, 1e-8, 12);
  check_multigrid((grid_t){{20, 20, 20}, .step = 1237}, 1e-8, 12);
  check_multigrid((grid_t){{20, 20, 20}, .halved = true}, 1e-8, 12);
  check_multigrid((grid_t){{100, 100, 1}, .empty_ranks = true}, 1e-8, 16);
  check_multigrid((grid_t){.cells = {3000, 1, 1}}, 1e-8, 16);
}

TEST(columns_too_far_apart_for_16_bits_are_coarsened)
{
  check_multigrid((grid_t){{450, 400, 1}, .step = 7919}, 1e-8, 18);
}

// Component k of the solution is 1 + k in every row.
static void check_even_solution(cs_matrix_t *matrix, int n, const double row_sums[], cs_method_t method, int stride)
{
  CS_SCRATCH(arena, test_stream);
  CS_SCRATCH(host, NULL);
  double *b, *x, *values;
  cs_solver_t *solver;
  OK(cs_arena_new(&host, (int64_t)n * stride, sizeof *values, &values));
  for (int k = 0; k < n * stride; k++)
    values[k] = row_sums[k / stride] * (1 + k % stride);
  OK(cs_arena_new_copy(&arena, (int64_t)n * stride, sizeof *b, &b, values));
  OK(cs_arena_new_copy(&arena, (int64_t)n * stride, sizeof *x, &x, values));
  OK(cs_solver_create(matrix, method, stride, &solver));
  const cs_tolerance_t tolerance = {.relative = 1e-8, .max_iterations = method == CS_METHOD_MULTIGRID ? 20 : 100};
  OK(cs_solver_solve(solver, tolerance, b, x, NULL));
  OK(cs_fetch(test_stream, values, x, (size_t)n * (size_t)stride * sizeof *x));
  for (int k = 0; k < n * stride; k++)
    NEAR(values[k] / (1 + k % stride), 1, 1e-6);
  cs_solver_destroy(solver);
}

// A ring of unknowns, each also tied to the first: weakly, or so that all depend on it.
TEST(a_very_long_row_is_coarsened)
{
  enum { N = 3 * CS_LONG_ROW + 200 };
  static cs_lnum_t start[N + 1];
  static cs_gnum_t columns[8 * N];
  static double values[8 * N], ones[N];
  const int first = N * cs_rank() / cs_n_ranks(), n = N * (cs_rank() + 1) / cs_n_ranks() - first;
  for (int strong = 0; strong < 2; strong++) {
    for (int i = 0, at = 0; i < n; start[++i] = at) {
      const int row = first + i;
      double sum = 0;
      for (int j = 0; j < N; j++) {
        const double coupling = (abs(row - j) % (N - 2) == 1) + ((row == 0) != (j == 0)) * (strong ? 1 : 0.01);
        if (coupling > 0)
          columns[at] = (cs_gnum_t)j, sum -= values[at++] = -coupling;
      }
      columns[at] = (cs_gnum_t)row, values[at++] = sum + (ones[i] = row % 100 == 1);
    }
    cs_matrix_t *matrix;
    OK(cs_matrix_create(test_stream, n, start, columns, values, &matrix));
    check_even_solution(matrix, n, ones, CS_METHOD_MULTIGRID, 1);
    if (strong)
      check_even_solution(matrix, n, ones, CS_METHOD_BICGSTAB, 3);
    cs_matrix_destroy(matrix);
  }
}

static double flat_cells(const int ijk[3], int axis)
{
  (void)ijk;
  return axis == 1 ? 1e4 : 1e-4;
}

// From cubes to an aspect ratio of 10,000 at the side of least y.
static double boundary_layer(const int ijk[3], int axis)
{
  const double height = fmin(1, 1e-4 * pow(1.3, ijk[1]));
  return axis == 1 ? 1 / height : height;
}

static double inclusions(const int ijk[3], int axis)
{
  const int next[3] = {ijk[0] + (axis == 0), ijk[1] + (axis == 1), ijk[2] + (axis == 2)};
  bool inside = true;
  for (int a = 0; a < 3; a++)
    inside &= ijk[a] % 10 >= 3 && next[a] % 10 >= 3 && next[a] % 10 < 8;
  return inside ? 1e6 : 1;
}

static double two_fluids(const int ijk[3], int axis)
{
  return ijk[0] + ijk[1] / 2 + (axis == 0) < 15 ? 1 : 1e-6;
}

TEST(multigrid_takes_stretched_cells_and_jumps)
{
  for (int closed = 0; closed < 2; closed++) {
    check_multigrid((grid_t){{20, 20, 20}, flat_cells, .closed = closed}, 1e-6, 20);
    check_multigrid((grid_t){{16, 40, 16}, boundary_layer, .closed = closed}, 1e-8, 22);
    check_multigrid((grid_t){{20, 20, 20}, inclusions, .closed = closed}, 1e-8, 22);
    check_multigrid((grid_t){{20, 20, 20}, two_fluids, .closed = closed}, 1e-8, 22);
  }
}

TEST(multigrid_takes_matrices_that_are_singular_but_for_noise)
{
  for (int digits = 8; digits <= 16; digits++) {
    check_multigrid((grid_t){{14, 14, 14}, .closed = true, .noise = pow(10, -digits)}, 1e-8, 24);
    check_multigrid((grid_t){{14, 14, 14}, .closed = true, .mass = 6 * pow(10, -digits)}, 1e-8, 24);
  }
}

static cs_status_t take_values(system_t *system)
{
  return cs_matrix_set_values(system->matrix, system->values + system->start[system->first]);
}

TEST(a_row_that_pins_its_unknown_anchors_its_region)
{
  SYSTEM(system, 1, {12, 12, 12}, .closed = true);
  const int last = system.n - 1;
  for (cs_lnum_t e = system.start[last]; e < system.start[last + 1]; e++)
    system.values[e] = system.columns[e] == (cs_gnum_t)last;
  system.b[last] = 0;
  OK(take_values(&system));
  check_solve(&system, CS_METHOD_MULTIGRID, 1e-8, 18);
}

TEST(positive_couplings_are_solved)
{
  SYSTEM(system, 1, {12, 12, 12}, .mass = 0.5);
  for (int row = 0; row < system.n; row++)
    for (cs_lnum_t e = system.start[row]; e < system.start[row + 1]; e++)
      system.values[e] *= abs((int)system.columns[e] - row) == 12 ? -1 : 1;
  OK(take_values(&system));
  check_solve(&system, CS_METHOD_MULTIGRID, 1e-8, 40);
}

TEST(an_imbalance_within_the_tolerance_is_left_room_for)
{
  SYSTEM(system, 1, {12, 12, 12}, .closed = true);
  OK(system_solve(&system, CS_METHOD_CG, 1e-6));
  for (int i = 0; i < system.n; i++)
    system.b[i] += 0.9e-6 * system.convergence.rhs_norm / sqrt(system.n), system.x[i] = 0;
  OK(system_solve(&system, CS_METHOD_CG, 1e-6));
  NEAR(system_residual(&system), 0.95e-6, 0.05e-6);
}

TEST(units_and_sign_do_not_matter)
{
  const double scales[] = {1e30, 1e-30, -1, 1e100};
  for (cs_method_t method = 0; method <= CS_METHOD_BICGSTAB; method++)
    for (int k = 0; k < 4; k++) {
      SYSTEM(system, 1, {8, 8, 8}, .scale = scales[k]);
      for (int i = 0; i < system.n; i++)
        system.b[i] *= k < 2 ? scales[1 - k] : 1;
      check_solve(&system, method, 1e-8, method == CS_METHOD_MULTIGRID ? 12 : 100);
    }
}

TEST(one_cell_and_other_tiny_systems_are_solved)
{
  for (cs_method_t method = 0; method <= CS_METHOD_BICGSTAB; method++)
    for (int n = 1; n <= 3; n++) {
      SYSTEM(system, 1, .cells = {n, 1, 1});
      system.b[0] += 1;
      check_solve(&system, method, 1e-12, 3 * n);
    }
  SYSTEM(sealed, 1, {1, 1, 1}, .closed = true);
  OK(system_solve(&sealed, CS_METHOD_MULTIGRID, 1e-8));
  sealed.b[0] = 1;
  FAILS(system_solve(&sealed, CS_METHOD_MULTIGRID, 1e-8), CS_ERROR_NOT_CONVERGED, "singular");
  FAILS(system_solve(&sealed, CS_METHOD_BICGSTAB, 1e-8), CS_ERROR_DIVERGED, "broke down");
}

TEST(a_zero_right_hand_side_gives_zero)
{
  for (cs_method_t method = 0; method <= CS_METHOD_BICGSTAB; method++) {
    SYSTEM(system, 1, .cells = {6, 5, 4});
    for (int i = 0; i < system.n; i++)
      system.x[i] = system.b[i], system.b[i] = 0;
    OK(system_solve(&system, method, 1e-8));
    CU_ASSERT(system.convergence.iterations == 0 && system.convergence.residual == 0);
    CU_ASSERT(memcmp(system.x, system.b, sizeof(double) * (size_t)system.n) == 0);
  }
}

// Walls after planes 3, 4 and 11 of x. Plane 4 falls apart into single cells.
static double walls(const int ijk[3], int axis)
{
  return ijk[0] == 4 || (axis == 0 && (ijk[0] == 3 || ijk[0] == 11)) ? 0 : 1;
}

static double mean_of_planes(const system_t *system, const double v[], int begin, int end)
{
  double sum = 0;
  for (int i = 0; i < system->n; i++)
    sum += i % 16 >= begin && i % 16 < end ? v[i] : 0;
  return sum * 16 / (end - begin) / system->n;
}

TEST(sealed_regions_get_a_zero_mean)
{
  for (int k = 0; k < 4; k++) {
    SYSTEM(system, 1, {16, 15, 14}, walls, .closed = k % 2);
    const double means[] = {mean_of_planes(&system, system.b, 0, 4), mean_of_planes(&system, system.b, 5, 12),
                            mean_of_planes(&system, system.b, 12, 16)};
    FAILS(system_solve(&system, CS_METHOD_MULTIGRID, 1e-8), CS_ERROR_NOT_CONVERGED, "does not sum to zero");
    const double imbalance = system.convergence.imbalance;
    double squares = 0;
    for (int i = 0; i < system.n; i++) {
      const double excess = i % 16 < 4    ? means[0]
                            : i % 16 == 4 ? system.b[i]
                            : i % 16 < 12 ? means[1]
                                          : means[2] * (k % 2);
      system.b[i] -= excess;
      squares += excess * excess;
    }
    NEAR(imbalance, sqrt(squares), 1e-10);
    NEAR(system_residual(&system), 0, 2e-8);
    check_solve(&system, k < 2 ? CS_METHOD_MULTIGRID : CS_METHOD_CG, 1e-10, k < 2 ? 16 : 200);
    NEAR(mean_of_planes(&system, system.x, 0, 4), 0, 1e-13);
    NEAR(mean_of_planes(&system, system.x, 5, 12), 0, 1e-13);
    CU_ASSERT((fabs(mean_of_planes(&system, system.x, 12, 16)) < 1e-13) == k % 2);
  }
}

TEST(the_library_itself_accepts_an_imbalance_and_rounding)
{
  SYSTEM(system, 1, {16, 12, 12}, .closed = true, .step = 7);
  for (int i = 0; i < system.n; i++)
    system.b[i] += 0.25;
  cs_solver_t *solver;
  double *x = system_upload(&system, system.x);
  OK(cs_solver_create(system.matrix, CS_METHOD_MULTIGRID, 1, &solver));
  OK(cs_solver_run(solver, (cs_tolerance_t){.relative = 1e-30}, system_upload(&system, system.b), x,
                   &system.convergence));
  system_download(&system, x, system.x);
  NEAR(system.convergence.imbalance, 0.25 * sqrt(system.n), 1e-12);
  NEAR(system.convergence.iterations, 0, 30);
  NEAR(mean_of_planes(&system, system.x, 0, 16), 0, 1e-14);
  for (int i = 0; i < system.n; i++)
    system.b[i] -= 0.25;
  NEAR(system_residual(&system), 0, 1e-14);
  FAILS(system_solve_by(&system, solver, (cs_tolerance_t){.relative = 1e-30}), CS_ERROR_NOT_CONVERGED, "rounding");
  cs_solver_destroy(solver);
}

TEST(a_solve_stops_at_the_loosest_bound_from_its_guess)
{
  for (cs_method_t method = 0; method <= CS_METHOD_BICGSTAB; method++) {
    SYSTEM(system, 1, {10, 10, 10}, .mass = 1);
    const cs_convergence_t *c = &system.convergence;
    cs_solver_t *solver;
    OK(cs_solver_create(system.matrix, method, 1, &solver));
    OK(system_solve_by(&system, solver, (cs_tolerance_t){.relative = 1e-3, .reduction = 1e-9}));
    const double first = c->residual;
    CU_ASSERT(first <= 1e-3 * c->rhs_norm && first > 1e-5 * c->rhs_norm);
    NEAR(c->initial_residual, c->rhs_norm, 1e-12);
    OK(system_solve_by(&system, solver, (cs_tolerance_t){.relative = 1e-12, .absolute = 1.01 * first}));
    CU_ASSERT(c->iterations == 0);
    OK(system_solve_by(&system, solver, (cs_tolerance_t){.reduction = 1e-4, .absolute = 1e-20}));
    NEAR(c->initial_residual, first, 1e-12);
    CU_ASSERT(c->residual <= 1e-4 * first && c->residual > 1e-6 * first);
    FAILS(system_solve_by(&system, solver, (cs_tolerance_t){0}), CS_ERROR_ARGUMENT, "no bound");
    FAILS(system_solve_by(&system, solver, (cs_tolerance_t){.relative = NAN}), CS_ERROR_ARGUMENT, "NaN");
    cs_solver_destroy(solver);
  }
}

TEST(a_solve_from_zero_does_not_read_x)
{
  for (int k = 0; k < 6; k++) {
    SYSTEM(system, 1 + k / 3 * 2, {7, 6, 5}, .mass = 1);
    for (int i = 0; i < system.n * system.stride; i++)
      system.x[i] = NAN;
    cs_solver_t *solver;
    double *x = system_upload(&system, system.x), *b = system_upload(&system, system.b);
    OK(cs_solver_create(system.matrix, (cs_method_t)(k % 3), system.stride, &solver));
    OK(cs_solver_run_from_zero(solver, (cs_tolerance_t){.relative = 1e-9}, b, x, &system.convergence));
    system_download(&system, x, system.x);
    NEAR(system_residual(&system), 0, 1e-9);
    cs_solver_destroy(solver);
  }
}

TEST(failures_are_reported_and_leave_the_solver_fit)
{
  for (cs_method_t method = 0; method <= CS_METHOD_BICGSTAB; method++) {
    SYSTEM(system, 1, .cells = {10, 9, 8});
    const cs_tolerance_t usual = {.relative = 1e-8};
    const size_t bytes = sizeof(double) * (size_t)system.n;
    cs_solver_t *solver;
    OK(cs_solver_create(system.matrix, method, 1, &solver));
    FAILS(system_solve_by(&system, solver, (cs_tolerance_t){1e-8, .max_iterations = 3}), CS_ERROR_NOT_CONVERGED,
          "after 3 iterations");
    NEAR(system.convergence.residual / system.convergence.rhs_norm, system_residual(&system), 1e-12);
    system.b[700] = NAN;
    FAILS(system_solve_by(&system, solver, usual), CS_ERROR_DIVERGED, "not finite");
    system.b[700] = 0;
    system_make(&system, (grid_t){{10, 9, 8}, .mass = INFINITY}, 1);
    FAILS(system_solve_by(&system, solver, usual), CS_ERROR_DIVERGED, "not finite");
    if (method != CS_METHOD_BICGSTAB) {
      system_make(&system, (grid_t){{10, 9, 8}, .mass = -2}, 1);
      FAILS(system_solve_by(&system, solver, (cs_tolerance_t){1e-8, .max_iterations = 20}), CS_ERROR_DIVERGED,
            "not definite");
      system_make(&system, (grid_t){{10, 9, 8}, .mass = -5}, 1);
      FAILS(system_solve_by(&system, solver, usual), CS_ERROR_DIVERGED, "both signs");
    }
    system_make(&system, (grid_t){.cells = {10, 9, 8}}, 1);
    memset(system.x, 0, bytes);
    OK(system_solve_by(&system, solver, usual));
    NEAR(system_residual(&system), 0, 1e-8);
    cs_solver_destroy(solver);
  }
}

static double rough(const int ijk[3], int axis)
{
  return exp2(sin(12.9 * ijk[0] + 78.2 * ijk[1] * ijk[2] + axis));
}

TEST(new_values_keep_refresh_or_rebuild_the_hierarchy)
{
  const grid_t grids[] = {{.cells = {20, 20, 20}},
                          {{20, 20, 20}, .scale = 1e-12},
                          {{20, 20, 20}, .coupling = rough},
                          {{20, 20, 20}, rough, .closed = true},
                          {{20, 20, 20}, two_fluids, .closed = true}};
  const cs_multigrid_change_t changes[] = {CS_MULTIGRID_BUILT, CS_MULTIGRID_KEPT, CS_MULTIGRID_REFRESHED,
                                           CS_MULTIGRID_BUILT, CS_MULTIGRID_BUILT};
  SYSTEM(system, 1, .cells = {20, 20, 20});
  cs_multigrid_t multigrid = {.matrix = system.matrix};
  cs_multigrid_clear(&multigrid);
  cs_solver_t *solver;
  OK(cs_solver_create(system.matrix, CS_METHOD_MULTIGRID, 1, &solver));
  for (int k = 0; k < 5; k++) {
    cs_multigrid_change_t change;
    system_make(&system, grids[k], 1);
    OK(cs_multigrid_update(&multigrid, &change));
    CU_ASSERT(change == changes[k]);
    memset(system.x, 0, sizeof(double) * (size_t)system.n);
    OK(system_solve_by(&system, solver, (cs_tolerance_t){.relative = 1e-8}));
    NEAR(system_residual(&system), 0, 1e-8);
    NEAR(system.convergence.iterations, 0, 16);
  }
  cs_multigrid_clear(&multigrid);
  cs_solver_destroy(solver);
}

TEST(two_runs_give_the_same_bits)
{
  SYSTEM(system, 1, {24, 24, 24}, rough, .closed = true);
  double *first;
  check_solve(&system, CS_METHOD_MULTIGRID, 1e-8, 14);
  OK(cs_arena_new_copy(&system.host, system.n, sizeof *first, &first, system.x));
  check_solve(&system, CS_METHOD_MULTIGRID, 1e-8, 14);
  CU_ASSERT(memcmp(first, system.x, sizeof *first * (size_t)system.n) == 0);
}
