// Linear solvers inside the library. cellstride/cs_solver.h has the calls that make, update and destroy them.
//
// After writing a matrix's values, call cs_solver_update: the first call sets multigrid up, and later ones refresh it.
// BiCGStab needs none.
#pragma once

#include "alge/matrix.h"

// Improves the guess x. Both arrays live with the matrix; their ghosts are neither read nor written. It allocates
// nothing, but waits for the stream, so it cannot be recorded in a graph. Collective.
//
// Where the matrix is singular, x is the least-squares solution of zero mean in each region, and the imbalance is no
// error. Nor is a residual that rounding keeps above the tolerance. The convergence is filled in on failure too.
cs_status_t cs_solver_run(cs_solver_t *solver, cs_tolerance_t tolerance, const cs_real_t b[], cs_real_t x[],
                          cs_convergence_t *convergence);

// The same from a guess of zero, which spares a product: x is only written.
cs_status_t cs_solver_run_from_zero(cs_solver_t *solver, cs_tolerance_t tolerance, const cs_real_t b[], cs_real_t x[],
                                    cs_convergence_t *convergence);
