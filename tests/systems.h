// Linear systems on grids of cells, for the tests of matrices and solvers. Every rank can make every row.
#pragma once

#include "base/arena.h"
#include "harness.h"

// The coefficient of the face between cell ijk and the next along an axis. Zero leaves the face out.
typedef double coupling_t(const int ijk[3], int axis);

typedef struct {
  int cells[3];
  coupling_t *coupling; // NULL for ones
  double scale;         // of the matrix; 0 for 1
  double mass, wind;    // added to the diagonal; a flux along x, centred
  double noise;         // a relative error in each diagonal entry
  int step;             // row r is cell r * step, modulo their number, with which it shares no factor; 0 for 1
  bool closed;          // else the value is zero past the side of greatest x
  bool halved;          // each coupling is given as two entries
  bool empty_ranks;     // the even ones, if there are several
} grid_t;

typedef struct {
  cs_arena_t host, device;
  int n, first, n_own, stride;
  cs_lnum_t *start; // of all rows
  cs_gnum_t *columns;
  double *values;
  double *b, *x; // of all rows, on the host
  cs_matrix_t *matrix;
  cs_convergence_t convergence;
} system_t;

// With a random b that sums to zero, and x of zeros. A system that exists gets the grid's values only.
void system_make(system_t *system, grid_t grid, int stride);
void system_clear(system_t *system);

#define SYSTEM(name, stride, ...)                             \
  __attribute__((cleanup(system_clear))) system_t name = {0}; \
  system_make(&name, (grid_t){__VA_ARGS__}, stride)

// This rank's part of a vector, as a new array of the device; and back, from all ranks.
double *system_upload(system_t *system, const double all[]);
void system_download(const system_t *system, const double *part, double all[]);

// Solves for x to a relative tolerance, by a new solver or by one that exists.
cs_status_t system_solve(system_t *system, cs_method_t method, double tolerance);
cs_status_t system_solve_by(system_t *system, cs_solver_t *solver, cs_tolerance_t tolerance);

// The norm of b - A x over that of b, by a plain loop.
double system_residual(const system_t *system);
