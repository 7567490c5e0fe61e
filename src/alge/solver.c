#include "alge/solver.h"

#include <stdlib.h>

#include "alge/krylov_kernels.h"

struct cs_solver {
  const cs_pattern_t *pattern;
  cs_arena_t arena;
  krylov_args_t args;
};

static cs_status_t create(const cs_matrix_t *matrix, cs_method_t method, int stride, cs_solver_t **result)
{
  cs_solver_t *solver = *result = calloc(1, sizeof *solver);
  if (!solver)
    return cs_fail(CS_ERROR_MEMORY, "out of host memory");
  const cs_pattern_t *pattern = solver->pattern = matrix->pattern;
  const int64_t n = (int64_t)(pattern->n_rows + pattern->n_ghosts) * stride;
  solver->arena.stream = pattern->stream;
  krylov_args_t *a = &solver->args;
  *a = (krylov_args_t){
      .stride = stride, .slices = pattern->slices, .diagonal = matrix->diagonal, .value = matrix->value};
  CS_NEW_ZERO(&solver->arena, a->s, 1);
  CS_NEW(&solver->arena, a->r, n);
  CS_NEW(&solver->arena, a->p, n);
  CS_NEW(&solver->arena, a->q, n);
  if (method == CS_METHOD_BICGSTAB) {
    CS_NEW(&solver->arena, a->t, n);
    CS_NEW(&solver->arena, a->shadow, n);
  }
  return CS_OK;
}

cs_status_t cs_solver_create(const cs_matrix_t *matrix, cs_method_t method, int stride, cs_solver_t **solver)
{
  return CS_COLLECTIVE(create(matrix, method, stride, solver));
}

void cs_solver_destroy(cs_solver_t *solver)
{
  if (solver)
    cs_arena_clear(&solver->arena);
  free(solver);
}

cs_status_t cs_solver_update(cs_solver_t *solver)
{
  return CS_COLLECTIVE(solver ? CS_OK : cs_fail(CS_ERROR_ARGUMENT, "solver is NULL"));
}

static cs_status_t launch(cs_solver_t *solver, const cs_kernel_t *kernel, double *exchanged)
{
  const cs_pattern_t *pattern = solver->pattern;
  const int stride = solver->args.stride;
  if (exchanged)
    CS_TRY(cs_halo_exchange(pattern->halo, exchanged, (size_t)stride * sizeof(double)));
  return cs_launch(pattern->stream, kernel, (cs_index_t)pattern->n_rows * stride, &solver->args, kernel->n_sums > 0);
}

static cs_status_t iterate(cs_solver_t *solver)
{
  CS_TRY(launch(solver, &krylov_apply_kernel, solver->args.p));
  if (!solver->args.shadow) {
    CS_TRY(launch(solver, &cg_step_kernel, NULL));
    return launch(solver, &cg_turn_kernel, NULL);
  }
  CS_TRY(launch(solver, &bicgstab_half_kernel, NULL));
  CS_TRY(launch(solver, &bicgstab_smooth_kernel, solver->args.r));
  return launch(solver, &bicgstab_step_kernel, NULL);
}

cs_status_t cs_solver_run(cs_solver_t *solver, cs_tolerance_t tolerance, const cs_real_t b[], cs_real_t x[],
                          cs_convergence_t *convergence)
{
  cs_stream_t *stream = solver->pattern->stream;
  krylov_args_t *a = &solver->args;
  a->tolerance = tolerance, a->b = b, a->x = x;
  CS_TRY(cs_copy_bytes(stream, a->p, x, (size_t)solver->pattern->n_rows * (size_t)a->stride * sizeof *x));
  CS_TRY(launch(solver, &krylov_residual_kernel, a->p));
  CS_TRY(launch(solver, &krylov_start_kernel, NULL));
  for (;;) {
    krylov_state_t state;
    CS_TRY(cs_fetch(stream, &state, a->s, sizeof state));
    *convergence = state.report;
    if (!isfinite(state.report.residual))
      return cs_fail_together(CS_ERROR_DIVERGED, "the linear solver met a value that is not finite");
    if (state.stop)
      return CS_OK;
    if (state.report.iterations == (tolerance.max_iterations ? tolerance.max_iterations : 10000))
      return cs_fail_together(CS_ERROR_NOT_CONVERGED, "the linear solver ran out of iterations");
    CS_TRY(iterate(solver));
  }
}
