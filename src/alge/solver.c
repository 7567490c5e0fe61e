#include "alge/solver.h"

#include "alge/krylov_kernels.h"
#include "alge/multigrid.h"
#include "alge/null_space.h"
#include "base/object.h"
#include "base/transport.h"
#include "cellstride/cs_parall.h"

enum { MULTIGRID_ITERATIONS = 200, JACOBI_ITERATIONS = 10000, FRUITLESS_RESTARTS = 3 };

struct cs_solver {
  const cs_matrix_t *matrix;
  const cs_pattern_t *pattern;
  cs_method_t method;
  int stride;
  cs_arena_t device, pinned;
  krylov_args_t args;
  double *one_b, *one_x; // a component, where they are solved one by one

  cs_multigrid_t multigrid;
  cs_null_space_t null_space;
  bool is_set_up;
  int64_t version; // of the matrix, at the last update

  bool strict, from_zero; // of the solve under way; strict, it is a user's
  cs_graph_t iteration;
  int recent_iterations[2]; // as many as both took are queued before the first wait
};

static cs_status_t allocate(cs_solver_t *solver)
{
  krylov_args_t *a = &solver->args;
  const int64_t n_rows = solver->pattern->n_rows, n = (n_rows + solver->pattern->n_ghosts) * a->width;
  CS_NEW_ZERO(&solver->device, a->state, 1);
  CS_NEW_ZERO(&solver->pinned, a->mirror, 1);
  CS_NEW(&solver->device, a->r, n);
  CS_NEW(&solver->device, a->q, n);
  if (solver->method == CS_METHOD_BICGSTAB) {
    CS_NEW(&solver->device, a->p, n);
    CS_NEW(&solver->device, a->t, n_rows * a->width);
    CS_NEW(&solver->device, a->shadow, n_rows * a->width);
  } else {
    CS_NEW(&solver->device, a->direction, n);
  }
  if (a->width < solver->stride) {
    CS_NEW(&solver->device, solver->one_b, n_rows);
    CS_NEW(&solver->device, solver->one_x, n_rows);
  }
  return CS_OK;
}

static cs_status_t create(const cs_matrix_t *matrix, cs_method_t method, int stride, cs_solver_t **solver)
{
  CS_REQUIRE(matrix, "matrix is NULL");
  CS_REQUIRE((unsigned)method <= CS_METHOD_BICGSTAB, "method %d is unknown", (int)method);
  CS_TRY(cs_require_at_least(1, CS_COUNT(stride)));
  CS_NEW_OBJECT(*solver);
  cs_stream_t *stream = matrix->pattern->stream;
  **solver = (cs_solver_t){
      .matrix = matrix,
      .pattern = matrix->pattern,
      .method = method,
      .stride = stride,
      .device = {.stream = stream},
      .pinned = {.stream = stream, .pinned = true},
      .args = {.matrix = cs_matrix_view(matrix), .width = method == CS_METHOD_BICGSTAB && stride == 3 ? 3 : 1},
      .multigrid = {.matrix = matrix, .jacobi = method == CS_METHOD_CG}};
  return allocate(*solver);
}

cs_status_t cs_solver_create(const cs_matrix_t *matrix, cs_method_t method, int stride, cs_solver_t **solver)
{
  CS_CREATE(solver, cs_solver_destroy, create(matrix, method, stride, solver));
}

void cs_solver_destroy(cs_solver_t *solver)
{
  if (!solver)
    return;
  cs_graph_clear(&solver->iteration);
  cs_multigrid_clear(&solver->multigrid);
  cs_null_space_clear(&solver->null_space);
  cs_arena_clear(&solver->device);
  cs_arena_clear(&solver->pinned);
  free(solver);
}

static cs_status_t update(cs_solver_t *solver)
{
  CS_REQUIRE(solver, "solver is NULL");
  if (solver->method == CS_METHOD_BICGSTAB)
    return CS_OK;
  if (!solver->is_set_up)
    cs_multigrid_clear(&solver->multigrid);
  solver->is_set_up = false;
  cs_multigrid_change_t change;
  CS_TRY(cs_multigrid_update(&solver->multigrid, &change));
  if (change != CS_MULTIGRID_KEPT)
    cs_graph_clear(&solver->iteration);
  if (change == CS_MULTIGRID_BUILT)
    CS_TRY(cs_agree(cs_null_space_find(solver->matrix, &solver->null_space)));
  solver->args.singular = solver->null_space.n_regions > 0;
  solver->args.u = solver->multigrid.levels[0].u;
  solver->args.row = solver->multigrid.levels[0].row;
  solver->args.matrix_scale = solver->multigrid.scale;
  solver->version = solver->matrix->version;
  solver->is_set_up = true;
  return CS_OK;
}

cs_status_t cs_solver_update(cs_solver_t *solver)
{
  return CS_COLLECTIVE(update(solver));
}

static cs_status_t on_elements(const cs_solver_t *solver, const cs_kernel_t *kernel)
{
  return cs_launch(solver->pattern->stream, kernel, (cs_index_t)solver->pattern->n_rows * solver->args.width,
                   &solver->args, kernel->n_sums > 0);
}

static cs_status_t on_slices(const cs_solver_t *solver, const cs_kernel_t *kernel, double x[])
{
  const cs_product_t product = {solver->args.matrix, .x = {x, .stride = solver->args.width}};
  return cs_pattern_multiply(solver->pattern, &product, kernel, &solver->args);
}

static cs_status_t take_residual(cs_solver_t *solver)
{
  krylov_args_t *a = &solver->args;
  const cs_pattern_t *pattern = solver->pattern;
  const bool bicgstab = solver->method == CS_METHOD_BICGSTAB;
  if (a->first && solver->from_zero)
    return on_elements(solver, bicgstab ? &bicgstab_start_at_zero_kernel : &cg_start_at_zero_kernel);
  double *guess = pattern->n_ghosts > 0 ? a->q : a->x;
  if (pattern->n_ghosts > 0)
    CS_TRY(cs_copy_bytes(pattern->stream, guess, a->x, (size_t)pattern->n_rows * (size_t)a->width * sizeof *guess));
  a->guess = guess;
  return on_slices(solver, bicgstab ? &bicgstab_start_kernel : &cg_start_kernel, guess);
}

// Takes the true residual, and tests it.
static cs_status_t start(cs_solver_t *solver, bool first)
{
  krylov_args_t *a = &solver->args;
  a->first = first;
  CS_TRY(take_residual(solver));
  if (solver->method == CS_METHOD_BICGSTAB)
    return CS_OK;
  CS_TRY(cs_null_space_remove(&solver->null_space, a->r, &a->state->report.imbalance));
  if (!first)
    CS_TRY(cs_null_space_remove(&solver->null_space, a->r, NULL));
  return on_elements(solver, &cg_seed_kernel);
}

static cs_status_t iterate_cg(void *context)
{
  const cs_solver_t *solver = context;
  const cs_product_t product = {solver->args.matrix, .x = {solver->args.direction, .single = true, .stride = 1},
                                .by_differences = true};
  CS_TRY(cs_multigrid_apply(&solver->multigrid, solver->args.state->dots));
  CS_TRY(on_elements(solver, &cg_turn_kernel));
  CS_TRY(cs_pattern_multiply(solver->pattern, &product, &cg_apply_kernel, &solver->args));
  return on_elements(solver, &cg_step_kernel);
}

static cs_status_t iterate_bicgstab(void *context)
{
  const cs_solver_t *solver = context;
  CS_TRY(on_slices(solver, &bicgstab_apply_kernel, solver->args.p));
  CS_TRY(on_elements(solver, &bicgstab_half_kernel));
  CS_TRY(on_slices(solver, &bicgstab_smooth_kernel, solver->args.r));
  return on_elements(solver, &bicgstab_step_kernel);
}

// Queues n iterations, which do nothing once the solve has stopped, and waits.
static cs_status_t advance(cs_solver_t *solver, int n)
{
  cs_stream_t *stream = solver->pattern->stream;
  cs_work_t *iterate = solver->method == CS_METHOD_BICGSTAB ? iterate_bicgstab : iterate_cg;
  cs_status_t status = CS_OK;
  stream->skip = &solver->args.state->stop;
  for (int k = 0; k < n && status == CS_OK; k++)
    status = cs_graph_run(stream, &solver->iteration, iterate, solver);
  stream->skip = NULL;
  CS_TRY(status);
  return cs_stream_wait(stream);
}

static cs_status_t advance_until_stopped(cs_solver_t *solver, int expected)
{
  const cs_stream_t *stream = solver->pattern->stream;
  const bool ahead = stream->on_gpu && (cs_n_ranks() == 1 || cs_transport_of(stream) == CS_TRANSPORT_NCCL);
  CS_TRY(advance(solver, ahead ? expected : 0));
  for (int n_waits = 0; solver->args.mirror->stop == STOP_NOT_YET; n_waits++)
    CS_TRY(advance(solver, ahead ? 1 + n_waits / 16 : 1));
  return CS_OK;
}

static bool is_at_rounding(const krylov_state_t *state)
{
  const cs_convergence_t *report = &state->report;
  return report->residual <= 16 * state->noise && report->residual <= 1e-3 * report->rhs_norm;
}

static cs_status_t give_up(const cs_solver_t *solver)
{
  const krylov_state_t *state = solver->args.mirror;
  const cs_convergence_t *report = &state->report;
  if (state->indefinite)
    return cs_fail_together(CS_ERROR_DIVERGED,
                            "the solve broke down after %d iterations: the matrix is not definite; use BiCGStab",
                            report->iterations);
  if (state->stop == STOP_NOT_FINITE)
    return cs_fail_together(CS_ERROR_DIVERGED, "the solve met a value that is not finite, after %d iterations",
                            report->iterations);
  const char *hint = solver->method == CS_METHOD_BICGSTAB ? "" : "; if the matrix is not symmetric, use BiCGStab";
  if (report->iterations >= state->max_iterations)
    return cs_fail_together(CS_ERROR_NOT_CONVERGED,
                            "the residual is %.3g after %d iterations, from %.3g; the tolerance is %.3g%s",
                            report->residual, report->iterations, report->initial_residual, state->tolerance, hint);
  return cs_fail_together(
      CS_ERROR_DIVERGED,
      "the solve broke down after %d iterations, at a residual of %.3g; the matrix may be singular%s",
      report->iterations, report->residual, hint);
}

// Iterates, and starts again from the true residual for as long as that helps.
static cs_status_t converge(cs_solver_t *solver)
{
  const krylov_state_t *state = solver->args.mirror;
  const cs_convergence_t *report = &state->report;
  const int *recent = solver->recent_iterations;
  CS_TRY(start(solver, true));
  CS_TRY(advance_until_stopped(solver, recent[0] < recent[1] ? recent[0] : recent[1]));
  double best = report->initial_residual;
  for (int n_fruitless = 0; state->stop == STOP_UNSURE || state->stop == STOP_BREAKDOWN;) {
    CS_TRY(start(solver, false));
    CS_TRY(advance(solver, 0));
    if (state->stop != STOP_NOT_YET)
      break;
    const bool fruitless = report->residual > best / 2, exhausted = report->iterations >= state->max_iterations;
    if ((fruitless || exhausted) && is_at_rounding(state))
      break;
    if (exhausted || (fruitless && ++n_fruitless == FRUITLESS_RESTARTS))
      return give_up(solver);
    best = fmin(best, report->residual);
    CS_TRY(advance_until_stopped(solver, 1));
  }
  return state->stop == STOP_NOT_FINITE ? give_up(solver) : CS_OK;
}

// What is no error inside the library, but falls short of what a user asked for.
static cs_status_t check_shortfall(const krylov_state_t *state)
{
  const cs_convergence_t *report = &state->report;
  if (state->stop == STOP_ZERO_RHS || hypot(report->residual, report->imbalance) <= state->tolerance)
    return CS_OK;
  if (report->imbalance > 16 * state->noise)
    return cs_fail_together(CS_ERROR_NOT_CONVERGED,
                            "the matrix is singular, and b does not sum to zero over each of its regions: "
                            "that leaves a residual of %.3g; the tolerance is %.3g",
                            report->imbalance, state->tolerance);
  return cs_fail_together(CS_ERROR_NOT_CONVERGED, "rounding keeps the residual at %.3g; the tolerance is %.3g",
                          hypot(report->residual, report->imbalance), state->tolerance);
}

// Solves for width components, and adds to the report.
static cs_status_t solve_together(cs_solver_t *solver, const cs_real_t b[], cs_real_t x[], cs_convergence_t *sum)
{
  krylov_args_t *a = &solver->args;
  a->b = b;
  a->x = x;
  const cs_status_t status = converge(solver);
  const cs_convergence_t *report = &a->mirror->report;
  const bool zero = a->mirror->stop == STOP_ZERO_RHS;
  *sum = (cs_convergence_t){.iterations = report->iterations > sum->iterations ? report->iterations : sum->iterations,
                            .rhs_norm = hypot(sum->rhs_norm, report->rhs_norm),
                            .initial_residual = hypot(sum->initial_residual, report->initial_residual),
                            .residual = hypot(sum->residual, zero ? 0 : report->residual),
                            .imbalance = hypot(sum->imbalance, zero ? 0 : report->imbalance)};
  CS_TRY(status);
  solver->recent_iterations[1] = solver->recent_iterations[0];
  solver->recent_iterations[0] = report->iterations;
  if (zero)
    return cs_zero_bytes(solver->pattern->stream, x, (size_t)solver->pattern->n_rows * (size_t)a->width * sizeof *x);
  CS_TRY(cs_null_space_remove(&solver->null_space, x, NULL));
  return solver->strict ? check_shortfall(a->mirror) : CS_OK;
}

static cs_status_t solve_one_by_one(cs_solver_t *solver, const cs_real_t b[], cs_real_t x[], cs_convergence_t *sum)
{
  cs_stream_t *stream = solver->pattern->stream;
  const cs_lnum_t n = solver->pattern->n_rows;
  const int stride = solver->stride;
  solver->args.tolerance.absolute /= sqrt(stride);
  for (int c = 0; c < stride; c++) {
    const int first = n > 0 ? c : 0;
    CS_TRY(CS_LAUNCH(stream, krylov_component, n, b + first, solver->one_b, stride, 1));
    if (!solver->from_zero)
      CS_TRY(CS_LAUNCH(stream, krylov_component, n, x + first, solver->one_x, stride, 1));
    const cs_status_t status = solve_together(solver, solver->one_b, solver->one_x, sum);
    CS_TRY(CS_LAUNCH(stream, krylov_component, n, solver->one_x, x + first, 1, stride));
    CS_TRY(status);
  }
  return CS_OK;
}

static cs_status_t run(cs_solver_t *solver, cs_tolerance_t tolerance, const cs_real_t b[], cs_real_t x[],
                       cs_convergence_t *convergence)
{
  *convergence = (cs_convergence_t){0};
  if (!solver->is_set_up || solver->version != solver->matrix->version)
    CS_TRY(update(solver));
  if (tolerance.max_iterations == 0)
    tolerance.max_iterations = solver->method == CS_METHOD_MULTIGRID ? MULTIGRID_ITERATIONS : JACOBI_ITERATIONS;
  solver->args.tolerance = tolerance;
  return (solver->one_x ? solve_one_by_one : solve_together)(solver, b, x, convergence);
}

cs_status_t cs_solver_run(cs_solver_t *solver, cs_tolerance_t tolerance, const cs_real_t b[], cs_real_t x[],
                          cs_convergence_t *convergence)
{
  solver->strict = solver->from_zero = false;
  return CS_PUBLIC(run(solver, tolerance, b, x, convergence));
}

cs_status_t cs_solver_run_from_zero(cs_solver_t *solver, cs_tolerance_t tolerance, const cs_real_t b[], cs_real_t x[],
                                    cs_convergence_t *convergence)
{
  solver->strict = false;
  solver->from_zero = true;
  return CS_PUBLIC(run(solver, tolerance, b, x, convergence));
}

static cs_status_t solve(cs_solver_t *solver, cs_tolerance_t tolerance, const cs_real_t b[], cs_real_t x[],
                         cs_convergence_t *convergence)
{
  CS_REQUIRE(solver, "solver is NULL");
  CS_REQUIRE(tolerance.relative >= 0 && tolerance.reduction >= 0 && tolerance.absolute >= 0 &&
                 tolerance.max_iterations >= 0,
             "tolerance has a member that is negative or NaN");
  CS_REQUIRE(tolerance.relative + tolerance.reduction + tolerance.absolute > 0,
             "tolerance sets no bound; set relative, reduction or absolute");
  CS_TRY(cs_matrix_check_vectors(solver->matrix, solver->stride, CS_ARGUMENT(b), CS_ARGUMENT(x)));
  CS_TRY(cs_agree(CS_OK));
  solver->strict = true;
  solver->from_zero = false;
  cs_convergence_t unread;
  const cs_status_t status = run(solver, tolerance, b, x, convergence ? convergence : &unread);
  CS_TRY(cs_stream_wait(solver->pattern->stream));
  return status;
}

cs_status_t cs_solver_solve(cs_solver_t *solver, cs_tolerance_t tolerance, const cs_real_t b[], cs_real_t x[],
                            cs_convergence_t *convergence)
{
  return CS_COLLECTIVE(solve(solver, tolerance, b, x, convergence));
}
