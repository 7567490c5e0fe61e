// Generalised conjugate residuals: solves with an operator that has no matrix and no symmetry, given a solver for a
// symmetric matrix that is near its negative.
#pragma once

#include "alge/grid.h"
#include "cellstride/cs_solver.h"

typedef struct {
  cs_grid_t *grid;
  cs_status_t (*apply)(void *context, const cs_real_t x[], cs_real_t image[]); // x is posted
  void *context;
  cs_solver_t *solver;
  cs_tolerance_t tolerance; // of each of its solves, which may be loose
  double reduction;         // of the residual, in the norm of that matrix's inverse
} cs_gcr_t;

// Solves A x + b = 0, and turns the residual from b into what is left of that sum. convergence is that of the solver on
// b, with the iterations of all its solves. Collective.
cs_status_t cs_gcr_solve(const cs_gcr_t *gcr, cs_real_t residual[], cs_real_t x[], cs_convergence_t *convergence);
