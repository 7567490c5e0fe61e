#include "alge/cycle_kernels.h"
#include "alge/multigrid.h"

// Each level's correction falls a little short, and over many levels that adds up.
static const float COARSE_GAIN = 1.05F;

static cs_status_t run(const cs_level_matrix_t *matrix, const cs_kernel_t *kernel, cycle_args_t args, float x[],
                       bool by_differences)
{
  args.matrix = matrix->packed;
  const cs_product_t product = {
      {.compact = args.matrix.compact}, args.matrix.word, {x, .single = true, .stride = 1}, by_differences};
  return cs_pattern_multiply(matrix->pattern, &product, kernel, &args);
}

static cs_status_t solve_coarsest(const cs_level_t *level)
{
  return CS_LAUNCH_TEAMS(level->fresh.stream, cycle_solve, level->n_rows, CS_WARP,
                         .matrix.compact.n_rows = level->n_rows, .row = level->row, .u = level->u, .t = level->t,
                         .inverse = level->inverse);
}

static cs_status_t cycle(const cs_level_t *level, const cs_level_t *coarsest, double dots[2])
{
  if (level == coarsest)
    return solve_coarsest(level);
  const cs_level_t *next = level + 1;
  const cycle_args_t here = {.row = level->row, .u = level->u, .t = level->t, .coarse = next->u, .dots = dots};
  const cycle_args_t down = {
      .gain = dots ? 1 : COARSE_GAIN, .row = next->row, .t = level->t, .coarse = next == coarsest ? next->t : next->u};
  CS_TRY(run(&level->smoother, &cycle_residual_kernel, here, level->u, true));
  CS_TRY(run(&level->restriction, &cycle_restrict_kernel, down, level->t, false));
  CS_TRY(cycle(next, coarsest, NULL));
  CS_TRY(run(&level->prolongation, &cycle_correct_kernel, here, next->u, false));
  return run(&level->smoother, dots ? &cycle_end_kernel : &cycle_smooth_kernel, here, level->t, true);
}

cs_status_t cs_multigrid_apply(const cs_multigrid_t *multigrid, double dots[2])
{
  const cs_level_t *finest = multigrid->levels;
  if (multigrid->jacobi)
    return CS_LAUNCH_GLOBAL(finest->fresh.stream, cycle_jacobi, finest->n_rows, .row = finest->row, .u = finest->u,
                            .dots = dots);
  return cycle(finest, finest + multigrid->n_levels - 1, dots);
}
