// Face fluxes from the velocity, and the projection that frees both of divergence.
#include "base/timeline.h"
#include "cellstride/cs_array.h"
#include "flow/flow.h"
#include "flow/gcr.h"
#include "flow/projection_kernels.h"

static const double STEP_TOLERANCE = 2e-3;  // of the divergence that a step starts from
static const double STEADY_TOLERANCE = 0.3; // of that of an iteration
static const double START_TOLERANCE = 1e-10;
static const double FLUX_TOLERANCE = 1e-10; // no divergence below this share of the fluxes is worth removing

// On an irregular mesh the matrix is not quite the operator, and with the whole of each increment the pressure's errors
// can grow from step to step. A share keeps the second order.
static const double IRREGULAR_PRESSURE_SHARE = 0.6;

// So a projection by the matrix leaves a share of the cells' divergence to the next. A thorough one iterates on the
// operator, until this share is left: at the start, on a flat mesh, and after a step whose projection was violent.
static const double STEP_REDUCTION = 0.1, START_REDUCTION = 0.01;
static const double SEARCH_TOLERANCE = 0.2; // of the solve for each of its directions
static const double VIOLENT = 0.05;         // a change of a cell's velocity, as a share of the greatest speed

static projection_args_t arguments(const cs_flow_t *flow)
{
  cs_field_t velocity = cs_carried_field(&flow->velocity);
  velocity.gradient = flow->velocity.gradient; // as it was for the momentum equation
  return (projection_args_t){.corrected = !flow->grid->geometry.regular,
                             .geometry = flow->grid->geometry,
                             .type = flow->boundary_types,
                             .pressure = cs_pressure_field(flow),
                             .potential = {.stride = 1,
                                           .values = flow->potential,
                                           .gradient = flow->work,
                                           .conditions = flow->potential_conditions},
                             .viscosity = flow->velocity.diffusivity,
                             .velocity = velocity,
                             .lift = flow->lift,
                             .stiffness = flow->stiffness,
                             .density = flow->density,
                             .flux = flow->flux,
                             .defect = flow->defect,
                             .shortfall = flow->shortfall,
                             .old_defect = flow->old_defect,
                             .new_velocity = flow->velocity.values,
                             .diagonal = flow->laplacian->diagonal,
                             .value = flow->laplacian->value,
                             .n_cells = flow->grid->n_cells};
}

cs_status_t cs_projection_assemble(cs_flow_t *flow, const cs_real_t *pseudo_rate)
{
  projection_args_t args = arguments(flow);
  args.pseudo_rate = pseudo_rate;
  cs_timeline_turn(CS_TIME_PRESSURE);
  CS_TRY(cs_grid_on_cells(flow->grid, &projection_assemble_kernel, &args));

  // A refreshed hierarchy would depend on matrices that no checkpoint holds.
  cs_solver_destroy(flow->pressure_solver);
  CS_TRY(cs_solver_create(flow->laplacian, CS_METHOD_MULTIGRID, 1, &flow->pressure_solver));
  return cs_solver_update(flow->pressure_solver);
}

static cs_tolerance_t tolerance_of(const cs_flow_t *flow, double relative, double absolute)
{
  return (cs_tolerance_t){.relative = fmin(relative * flow->tolerance_factor, 0.5),
                          .absolute = absolute * flow->tolerance_factor};
}

static cs_status_t solve_by_matrix(cs_flow_t *flow, cs_tolerance_t tolerance, cs_convergence_t *convergence)
{
  // The last step's potential is a good guess, worth two iterations.
  const bool has_guess = !flow->steady && flow->steps > 0;
  return (has_guess ? cs_solver_run : cs_solver_run_from_zero)(flow->pressure_solver, tolerance, flow->shortfall,
                                                               flow->potential, convergence);
}

static cs_status_t take_gradient(cs_flow_t *flow, const projection_args_t *args)
{
  CS_TRY(cs_grid_green_gauss(flow->grid, args->potential, NULL, 1, NULL, flow->work));
  return cs_grid_post(flow->grid, 3, flow->work);
}

// Corrects the fluxes for what the matrix misses of the potential.
static cs_status_t correct_obliquely(cs_flow_t *flow, const projection_args_t *args)
{
  CS_TRY(take_gradient(flow, args));
  return cs_grid_on_faces(flow->grid, &projection_correct_obliquely_kernel, args);
}

// The same for its values at the outlets alone, which adds to the shortfall.
static cs_status_t bring_in_outlets(cs_flow_t *flow, projection_args_t args)
{
  CS_TRY(cs_zero_bytes(flow->stream, flow->potential, (size_t)flow->grid->n_with_ghosts * sizeof *flow->potential));
  CS_TRY(correct_obliquely(flow, &args));
  args.new_pressure = NULL;
  return cs_launch(flow->stream, &projection_shortfall_kernel, flow->grid->n_cells, &args, false);
}

// The operator, for potentials that are zero at outlets.
typedef struct {
  cs_flow_t *flow;
  projection_args_t args;
} operator_t;

static cs_status_t apply_operator(void *context, const cs_real_t x[], cs_real_t image[])
{
  operator_t op = *(const operator_t *)context;
  op.args.potential.values = x;
  op.args.shortfall = image;
  CS_TRY(take_gradient(op.flow, &op.args));
  return cs_grid_on_cells(op.flow->grid, &projection_apply_kernel, &op.args);
}

// Iterates on the operator, and leaves the last digits to the matrix. The residual's norm understates the error by as
// much as the matrix is too stiff.
static cs_status_t solve_thoroughly(cs_flow_t *flow, const projection_args_t *args, cs_tolerance_t tolerance,
                                    double reduction, cs_convergence_t *convergence)
{
  cs_grid_t *grid = flow->grid;
  if (flow->outlets_change)
    CS_TRY(bring_in_outlets(flow, *args));
  operator_t op = {flow, *args};
  op.args.potential.conditions.value = NULL;
  const cs_gcr_t gcr = {.grid = grid,
                        .apply = apply_operator,
                        .context = &op,
                        .solver = flow->pressure_solver,
                        .tolerance = {tolerance_of(flow, SEARCH_TOLERANCE, 0).relative, .absolute = tolerance.absolute},
                        .reduction = reduction / sqrt(grid->flatness)};
  CS_SCRATCH(scratch, flow->stream);
  cs_real_t *residual, *rest;
  CS_NEW_COPY(&scratch, residual, grid->n_cells, flow->shortfall);
  CS_NEW(&scratch, rest, grid->n_cells);
  CS_TRY(cs_gcr_solve(&gcr, residual, flow->potential, convergence));
  CS_TRY(cs_grid_post(grid, 1, flow->potential));
  CS_TRY(correct_obliquely(flow, &op.args));

  cs_convergence_t last;
  tolerance.absolute = fmax(tolerance.absolute, tolerance.relative * convergence->rhs_norm);
  CS_TRY(cs_solver_run_from_zero(flow->pressure_solver, tolerance, residual, rest, &last));
  convergence->iterations += last.iterations;
  return CS_LAUNCH(flow->stream, projection_add, grid->n_cells, flow->potential, rest);
}

// reduction is 0 unless the projection is thorough.
static cs_status_t project(cs_flow_t *flow, const projection_args_t *args, double relative, double reduction,
                           cs_convergence_t *convergence)
{
  cs_grid_t *grid = flow->grid;
  const cs_tolerance_t tolerance = tolerance_of(flow, relative, FLUX_TOLERANCE * flow->seen.flux_norm);
  CS_TRY(cs_grid_on_faces(grid, &projection_predict_flux_kernel, args));
  CS_TRY(cs_launch(flow->stream, &projection_shortfall_kernel, grid->n_cells, args, false));
  CS_TRY(args->corrected && reduction > 0 ? solve_thoroughly(flow, args, tolerance, reduction, convergence)
                                          : solve_by_matrix(flow, tolerance, convergence));
  flow->progress.pressure_iterations = convergence->iterations;
  cs_timeline_turn(CS_TIME_CORRECTION);
  CS_TRY(cs_grid_post(grid, 1, flow->potential));
  CS_TRY(take_gradient(flow, args));
  CS_TRY(cs_grid_on_faces(grid, &projection_correct_flux_kernel, args));
  return cs_launch(flow->stream, &projection_correct_cells_kernel, grid->n_with_ghosts, args, false);
}

static bool was_violent(const cs_flow_t *flow)
{
  return flow->seen.acceleration * flow->progress.dt > VIOLENT * fmax(flow->seen.speed, flow->seen.boundary_speed);
}

cs_status_t cs_project(cs_flow_t *flow)
{
  const double rate = flow->stepping.rate;
  projection_args_t args = arguments(flow);
  args.rate = rate;
  args.rest_trend = flow->stepping.rest_trend;
  args.pressure_per_potential = flow->density * (flow->steady                   ? 1
                                                 : flow->grid->geometry.regular ? rate
                                                                                : IRREGULAR_PRESSURE_SHARE * rate);
  args.pseudo_rate = flow->pseudo_rate;
  args.acceleration = flow->acceleration;
  args.new_pressure = flow->pressure;
  cs_timeline_turn(CS_TIME_PRESSURE);
  cs_convergence_t convergence;
  CS_TRY(project(flow, &args, flow->steady ? STEADY_TOLERANCE : STEP_TOLERANCE,
                 flow->grid->flat || was_violent(flow) ? STEP_REDUCTION : 0, &convergence));
  return cs_grid_post(flow->grid, 1, flow->pressure);
}

cs_status_t cs_projection_start(cs_flow_t *flow, double *imbalance)
{
  projection_args_t args = arguments(flow);
  cs_convergence_t convergence;
  CS_TRY(cs_carry_view(flow, &flow->velocity, false, &args.velocity));
  CS_TRY(project(flow, &args, START_TOLERANCE, START_REDUCTION, &convergence));
  const bool is_round_off = convergence.imbalance <= FLUX_TOLERANCE * convergence.rhs_norm;
  *imbalance = is_round_off ? 0 : convergence.imbalance;
  return CS_OK;
}

cs_status_t cs_projection_balance_pressure(cs_flow_t *flow)
{
  const projection_args_t args = arguments(flow);
  cs_convergence_t convergence;
  CS_TRY(cs_grid_on_cells(flow->grid, &projection_imbalance_kernel, &args));
  CS_TRY(solve_by_matrix(flow, tolerance_of(flow, START_TOLERANCE * 1e-3, 0), &convergence));
  CS_TRY(cs_grid_exchange(flow->grid, 1, flow->potential));
  return cs_array_copy(flow->stream, flow->grid->n_with_ghosts, flow->potential, flow->pressure);
}
