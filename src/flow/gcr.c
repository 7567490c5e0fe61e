#include "flow/gcr.h"

#include "alge/solver.h"
#include "flow/gcr_kernels.h"

// Flat cells need a long memory: with four directions, those 40 times as long as thick stall.
enum { MAX_DIRECTIONS = 100, MAX_ITERATIONS = 5 * MAX_DIRECTIONS };

static cs_status_t remove_direction(const cs_grid_t *grid, gcr_pair_t pair, gcr_pair_t direction, cs_real_t *overlap)
{
  CS_TRY(CS_LAUNCH_GLOBAL(grid->stream, gcr_dot, grid->n_cells, pair.image, direction.image, overlap));
  return CS_LAUNCH(grid->stream, gcr_remove, grid->n_cells, pair, direction, overlap);
}

// Makes direction k from the vector that it holds, with an image orthogonal to those before it.
static cs_status_t make_direction(const cs_gcr_t *gcr, const gcr_pair_t directions[], int k, cs_real_t *overlap)
{
  const gcr_pair_t fresh = directions[k];
  CS_TRY(cs_grid_post(gcr->grid, 1, fresh.vector));
  CS_TRY(gcr->apply(gcr->context, fresh.vector, fresh.image));
  for (int before = 0; before < k; before++)
    CS_TRY(remove_direction(gcr->grid, fresh, directions[before], overlap));
  return CS_LAUNCH_GLOBAL(gcr->grid->stream, gcr_dot, gcr->grid->n_cells, fresh.image, fresh.image, fresh.square);
}

cs_status_t cs_gcr_solve(const cs_gcr_t *gcr, cs_real_t residual[], cs_real_t x[], cs_convergence_t *convergence)
{
  cs_grid_t *grid = gcr->grid;
  CS_SCRATCH(scratch, grid->stream);
  gcr_pair_t directions[MAX_DIRECTIONS] = {{0}};
  cs_real_t *squares, *overlap;
  CS_NEW(&scratch, squares, MAX_DIRECTIONS);
  CS_NEW(&scratch, overlap, 1);
  CS_TRY(cs_zero_bytes(grid->stream, x, (size_t)grid->n_cells * sizeof *x));
  double goal = 0;
  for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const int k = iteration % MAX_DIRECTIONS;
    if (iteration == k) {
      CS_NEW(&scratch, directions[k].vector, grid->n_with_ghosts);
      CS_NEW(&scratch, directions[k].image, grid->n_cells);
      directions[k].square = &squares[k];
    }
    cs_convergence_t solve;
    double size;
    CS_TRY(cs_solver_run_from_zero(gcr->solver, gcr->tolerance, residual, directions[k].vector, &solve));
    CS_TRY(CS_LAUNCH_GLOBAL(grid->stream, gcr_dot, grid->n_cells, residual, directions[k].vector, grid->totals));
    CS_TRY(cs_grid_take_totals(grid, 1, &size));
    if (iteration == 0) {
      *convergence = solve;
      goal = gcr->reduction * gcr->reduction * size;
    } else {
      convergence->iterations += solve.iterations;
    }
    if (size <= goal)
      return CS_OK;
    CS_TRY(make_direction(gcr, directions, k, overlap));
    CS_TRY(remove_direction(grid, (gcr_pair_t){x, residual, NULL}, directions[k], overlap));
  }
  return cs_fail_together(CS_ERROR_NOT_CONVERGED, "the mesh's cells are too flat for the pressure to be found; "
                                                  "thin layers need quadrangles, prisms or hexahedra");
}
