// What acts on the velocity beside convection and diffusion, and how fast things happen.
#include "flow/flow.h"
#include "flow/momentum_kernels.h"

static vec_t driving_direction(const cs_flow_t *flow)
{
  const double speed = vec_norm(flow->bulk_velocity);
  return vec_scale(speed > 0 ? 1 / speed : 0, flow->bulk_velocity);
}

cs_status_t cs_flow_sum_body_force(cs_flow_t *flow)
{
  cs_grid_t *grid = flow->grid;
  if (!flow->force)
    return CS_OK;
  CS_TRY(CS_LAUNCH(flow->stream, force_start, grid->n_cells, .force = flow->force, .source = flow->source,
                   .direction = driving_direction(flow), .monitor = flow->monitor));
  for (const cs_carried_t *scalar = flow->scalars; scalar < flow->scalars + flow->n_scalars; scalar++)
    if (scalar->expansion != 0)
      CS_TRY(CS_LAUNCH(flow->stream, force_add_buoyancy, grid->n_cells, .force = flow->force, .scalar = scalar->values,
                       .direction = vec_scale(-scalar->expansion, flow->gravity), .reference = scalar->reference));
  CS_TRY(cs_grid_post(grid, 3, flow->force));
  return cs_grid_on_faces(grid, &force_lift_kernel,
                          &(lift_args_t){grid->geometry, flow->force, flow->density, flow->lift});
}

cs_status_t cs_flow_update_forces(cs_flow_t *flow)
{
  CS_TRY(cs_flow_sum_body_force(flow));
  CS_TRY(cs_grid_green_gauss(flow->grid, cs_pressure_field(flow), flow->lift, -1 / flow->density,
                             flow->pressure_gradient, flow->acceleration));
  return cs_grid_post(flow->grid, 3, flow->acceleration);
}

// The rate at which a field as a whole settles: by diffusion, as in a duct, and by passing through. The last term keeps
// a fluid at rest from being thrown.
static double settling_rate(const cs_flow_t *flow, double diffusivity)
{
  const double length = flow->grid->length, speed = fmax(flow->seen.speed, flow->seen.boundary_speed);
  return 40 * diffusivity / (length * length) + 0.7 * speed / length +
         (flow->progress.steps < 10 ? sqrt(flow->seen.acceleration / length) : 0);
}

cs_status_t cs_flow_rates(cs_flow_t *flow, const cs_carried_t *carried, cs_real_t stiffness[], cs_real_t pseudo_rate[])
{
  cs_grid_t *grid = flow->grid;
  CS_TRY(CS_LAUNCH(flow->stream, momentum_rates, grid->n_cells, .geometry = grid->geometry,
                   .conditions = flow->velocity.conditions, .flux = flow->flux,
                   .force = flow->buoyant ? flow->force : NULL, .viscosity = carried->diffusivity,
                   .eddy_viscosity = carried->face_diffusivity, .stiffness = stiffness, .pseudo_rate = pseudo_rate,
                   .caution = 1 / flow->relaxation - 1, .least_rate = settling_rate(flow, carried->diffusivity)));
  if (pseudo_rate)
    CS_TRY(cs_grid_post(grid, 1, pseudo_rate));
  return stiffness ? cs_grid_post(grid, 1, stiffness) : CS_OK;
}

cs_status_t cs_flow_hold_bulk_velocity(cs_flow_t *flow)
{
  const bulk_args_t args = {
      flow->grid->geometry.volume, flow->pseudo_rate,     flow->stepping.rate, vec_norm(flow->bulk_velocity),
      driving_direction(flow),     flow->velocity.values, flow->monitor};
  if (args.speed == 0)
    return CS_OK;
  CS_TRY(cs_launch(flow->stream, &bulk_measure_kernel, flow->grid->n_cells, &args, true));
  return cs_launch(flow->stream, &bulk_correct_kernel, flow->grid->n_cells, &args, false);
}

cs_status_t cs_flow_observe(cs_flow_t *flow)
{
  cs_grid_t *grid = flow->grid;
  const bool stepping = !flow->steady && flow->progress.steps > 0;
  const monitor_args_t args = {.geometry = grid->geometry,
                               .conditions = flow->velocity.conditions,
                               .velocity = flow->velocity.values,
                               .flux = flow->flux,
                               .force = flow->force,
                               .buoyancy = flow->buoyant ? flow->force : NULL,
                               .acceleration = !stepping                ? flow->acceleration
                                               : grid->geometry.regular ? NULL
                                                                        : flow->work,
                               .acceleration_scale = stepping ? flow->stepping.rate : 1,
                               .pressure = flow->pressure,
                               .volume = grid->volume,
                               .monitor = flow->monitor};
  CS_TRY(cs_grid_on_cells(grid, &monitor_gather_kernel, &args));
  if (flow->closed)
    CS_TRY(cs_launch(flow->stream, &monitor_centre_pressure_kernel, grid->n_with_ghosts, &args, false));
  return cs_fetch(flow->stream, &flow->seen, flow->monitor, sizeof flow->seen);
}
