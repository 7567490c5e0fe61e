// Face fluxes from the velocity, and the projection that frees both of divergence.
#include "base/timeline.h"
#include "cellstride/cs_array.h"
#include "flow/flow.h"
#include "flow/projection_kernels.h"

static const double STEP_TOLERANCE = 2e-3;  // of the divergence that a step starts from
static const double STEADY_TOLERANCE = 0.3; // of that of an iteration
static const double START_TOLERANCE = 1e-10;
static const double FLUX_TOLERANCE = 1e-10; // no divergence below this share of the fluxes is worth removing

// On an irregular mesh the matrix is not quite the operator, and with the whole of each increment the pressure's errors
// can grow from step to step. A share keeps the second order.
static const double IRREGULAR_PRESSURE_SHARE = 0.6;

// On an irregular mesh a projection leaves a share of the cells' divergence to the next.
enum { START_SWEEPS = 4 };

static projection_args_t arguments(const cs_flow_t *flow)
{
  cs_field_t velocity = cs_carried_field(&flow->velocity);
  velocity.gradient = flow->gradient; // as it was for the momentum equation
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

static cs_status_t solve_potential(cs_flow_t *flow, double relative, double absolute, cs_convergence_t *convergence)
{
  const cs_tolerance_t tolerance = {.relative = fmin(relative * flow->tolerance_factor, 0.5),
                                    .absolute = absolute * flow->tolerance_factor};
  // The last step's potential is a good guess, worth two iterations.
  const bool has_guess = !flow->steady && flow->steps > 0;
  CS_TRY((has_guess ? cs_solver_run : cs_solver_run_from_zero)(flow->pressure_solver, tolerance, flow->shortfall,
                                                               flow->potential, convergence));
  flow->progress.pressure_iterations = convergence->iterations;
  cs_timeline_turn(CS_TIME_CORRECTION);
  return cs_grid_post(flow->grid, 1, flow->potential);
}

static cs_status_t project(cs_flow_t *flow, projection_args_t *args, double tolerance, cs_convergence_t *convergence)
{
  cs_grid_t *grid = flow->grid;
  CS_TRY(cs_grid_on_faces(grid, &projection_predict_flux_kernel, args));
  CS_TRY(cs_launch(flow->stream, &projection_shortfall_kernel, grid->n_cells, args, false));
  CS_TRY(solve_potential(flow, tolerance, FLUX_TOLERANCE * flow->seen.flux_norm, convergence));
  CS_TRY(cs_grid_green_gauss(grid, args->potential, NULL, 1, flow->work));
  CS_TRY(cs_grid_post(grid, 3, flow->work));
  CS_TRY(cs_grid_on_faces(grid, &projection_correct_flux_kernel, args));
  return cs_launch(flow->stream, &projection_correct_cells_kernel, grid->n_with_ghosts, args, false);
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
  CS_TRY(project(flow, &args, flow->steady ? STEADY_TOLERANCE : STEP_TOLERANCE, &convergence));
  return cs_grid_post(flow->grid, 1, flow->pressure);
}

cs_status_t cs_projection_start(cs_flow_t *flow, double *imbalance)
{
  double divergence = 0;
  projection_args_t args = arguments(flow);
  cs_convergence_t convergence;
  for (int sweeps_left = flow->grid->geometry.regular ? 0 : START_SWEEPS - 1; sweeps_left >= 0; sweeps_left--) {
    CS_TRY(cs_carry_view(flow, &flow->velocity, false, &args.velocity));
    CS_TRY(project(flow, &args, sweeps_left ? STEP_TOLERANCE : START_TOLERANCE, &convergence));
    divergence = fmax(divergence, convergence.rhs_norm);
    if (convergence.rhs_norm == 0)
      break;
  }
  *imbalance = convergence.imbalance > FLUX_TOLERANCE * divergence ? convergence.imbalance : 0; // else round-off
  return CS_OK;
}

cs_status_t cs_projection_balance_pressure(cs_flow_t *flow)
{
  const projection_args_t args = arguments(flow);
  cs_convergence_t convergence;
  CS_TRY(cs_grid_on_cells(flow->grid, &projection_imbalance_kernel, &args));
  CS_TRY(solve_potential(flow, START_TOLERANCE * 1e-3, 0, &convergence));
  CS_TRY(cs_grid_deliver(flow->grid));
  return cs_array_copy(flow->stream, flow->grid->n_with_ghosts, flow->potential, flow->pressure);
}
