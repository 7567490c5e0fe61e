// The inside of an equation.
#pragma once

#include "alge/grid.h"
#include "alge/solver.h"

struct cs_equation {
  cs_grid_t *grid;
  int stride;
  cs_arena_t arena;
  cs_matrix_t *matrix;
  cs_solver_t *solver;
  cs_real_t *imbalance, *change;
  cs_convergence_t convergence; // of the last solve
};

// cs_equation_solve, leaving the values posted. A positive field keeps a tenth of each value at least.
cs_status_t cs_equation_improve(cs_equation_t *equation, double tolerance, bool positive, cs_real_t values[]);
