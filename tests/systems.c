#include "systems.h"

#include <math.h>
#include <string.h>

#include "base/comm.h"

static void fill_row(system_t *system, const grid_t *grid, int row, int cell, const int row_of[])
{
  const int *n = grid->cells, steps[3] = {1, n[0], n[0] * n[1]};
  const double scale = grid->scale != 0 ? grid->scale : 1;
  cs_lnum_t at = system->start[row];
  double diagonal = grid->mass;
  for (int side = 0; side < 6; side++) {
    const int axis = side / 2, sign = side % 2 ? 1 : -1;
    int ijk[3] = {cell % n[0], cell / n[0] % n[1], cell / steps[2]};
    ijk[axis] -= sign < 0;
    if (ijk[axis] < 0)
      continue;
    const double coupling = grid->coupling ? grid->coupling(ijk, axis) : 1;
    if (ijk[axis] + 1 == n[axis]) {
      diagonal += axis == 0 && !grid->closed ? 2 * coupling : 0;
      continue;
    }
    const double value = -coupling + (axis == 0 ? sign * grid->wind / 2 : 0);
    diagonal -= value;
    for (int half = 0; half <= grid->halved; half++) {
      system->columns[at] = (cs_gnum_t)row_of[cell + sign * steps[axis]];
      system->values[at++] = scale * value / (1 + grid->halved);
    }
  }
  system->columns[at] = (cs_gnum_t)row;
  system->values[at++] = scale * diagonal * (1 + grid->noise * test_uniform(-1, 1));
  system->start[row + 1] = at;
}

static void allocate(system_t *system, const grid_t *grid, int stride)
{
  const int n = grid->cells[0] * grid->cells[1] * grid->cells[2];
  const int period = grid->empty_ranks && cs_n_ranks() > 1 ? 2 : 1, n_parts = cs_n_ranks() / period;
  *system =
      (system_t){.device.stream = test_stream, .n = n, .stride = stride, .first = n * (cs_rank() / period) / n_parts};
  system->n_own = n * ((cs_rank() + 1) / period) / n_parts - system->first;
  OK(cs_arena_new_zero(&system->host, n + 1, sizeof *system->start, &system->start));
  OK(cs_arena_new(&system->host, n, sizeof(cs_gnum_t[13]), &system->columns));
  OK(cs_arena_new(&system->host, n, sizeof(double[13]), &system->values));
  OK(cs_arena_new_zero(&system->host, n, sizeof(double) * (size_t)stride, &system->x));
  OK(cs_arena_new_zero(&system->host, n, sizeof(double) * (size_t)stride, &system->b));
  for (int i = 0; i < n * stride; i++) {
    const double value = test_uniform(-1, 1);
    system->b[i] += value;
    system->b[(i + stride) % (n * stride)] -= value;
  }
}

void system_make(system_t *system, grid_t grid, int stride)
{
  if (!system->matrix)
    allocate(system, &grid, stride);
  const int64_t step = grid.step ? grid.step : 1;
  int *row_of;
  cs_lnum_t *own_start;
  OK(cs_arena_new(&system->host, system->n, sizeof *row_of, &row_of));
  OK(cs_arena_new(&system->host, system->n_own + 1, sizeof *own_start, &own_start));
  for (int row = 0; row < system->n; row++)
    row_of[row * step % system->n] = row;
  for (int row = 0; row < system->n; row++)
    fill_row(system, &grid, row, (int)(row * step % system->n), row_of);
  const cs_lnum_t begin = system->start[system->first];
  for (int i = 0; i <= system->n_own; i++)
    own_start[i] = system->start[system->first + i] - begin;
  OK(system->matrix ? cs_matrix_set_values(system->matrix, system->values + begin)
                    : cs_matrix_create(test_stream, system->n_own, own_start, system->columns + begin,
                                       system->values + begin, &system->matrix));
}

void system_clear(system_t *system)
{
  cs_matrix_destroy(system->matrix);
  cs_arena_clear(&system->host);
  cs_arena_clear(&system->device);
}

double *system_upload(system_t *system, const double all[])
{
  double *part;
  OK(cs_arena_new_copy(&system->device, system->n_own, sizeof *part * (size_t)system->stride, &part,
                       all + (ptrdiff_t)system->first * system->stride));
  return part;
}

void system_download(const system_t *system, const double *part, double all[])
{
  const size_t size = sizeof *all * (size_t)system->stride;
  memset(all, 0, (size_t)system->n * size);
  OK(cs_fetch(test_stream, all + (ptrdiff_t)system->first * system->stride, part, (size_t)system->n_own * size));
  OK(cs_allreduce(all, system->n * system->stride, MPI_DOUBLE, MPI_SUM));
}

cs_status_t system_solve_by(system_t *system, cs_solver_t *solver, cs_tolerance_t tolerance)
{
  double *x = system_upload(system, system->x);
  const cs_status_t status =
      cs_solver_solve(solver, tolerance, system_upload(system, system->b), x, &system->convergence);
  system_download(system, x, system->x);
  return status;
}

cs_status_t system_solve(system_t *system, cs_method_t method, double tolerance)
{
  cs_solver_t *solver;
  OK(cs_solver_create(system->matrix, method, system->stride, &solver));
  const cs_status_t status = system_solve_by(system, solver, (cs_tolerance_t){.relative = tolerance});
  cs_solver_destroy(solver);
  return status;
}

double system_residual(const system_t *system)
{
  long double squares = 0, b_squares = 0;
  for (int i = 0; i < system->n * system->stride; i++) {
    const int row = i / system->stride, component = i % system->stride;
    long double r = system->b[i];
    b_squares += r * r;
    for (cs_lnum_t e = system->start[row]; e < system->start[row + 1]; e++)
      r -= (long double)system->values[e] * system->x[(int)system->columns[e] * system->stride + component];
    squares += r * r;
  }
  return (double)sqrtl(squares / b_squares);
}
