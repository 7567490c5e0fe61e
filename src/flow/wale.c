// Large-eddy simulation by the wall-adapting local eddy viscosity, with running means of what it resolves.
#include "flow/turbulence.h"
#include "flow/wale_kernels.h"

typedef struct {
  wale_args_t args;
  double from;                // the time at which averaging should start
  double averaged, last_from; // for how long it has run, and the start that it was asked for
} wale_t;

static cs_status_t create(cs_flow_t *flow, const cs_flow_setup_t *setup, void **model)
{
  CS_REQUIRE(!flow->steady && vec_norm(flow->grid->geometry.unused) == 0, "CS_WALE needs a transient flow in 3-D");
  CS_REQUIRE(setup->average_from >= 0, "average_from is %g, not a time", setup->average_from);
  wale_t *wale;
  CS_NEW_ZERO(&flow->host, wale, 1);
  *model = wale;
  wale->from = setup->average_from;
  wale->args = (wale_args_t){.volume = flow->grid->geometry.volume,
                             .gradient = flow->velocity.gradient,
                             .velocity = flow->velocity.values,
                             .eddy_viscosity = flow->turbulence->eddy_viscosity};
  const cs_conditions_t at_rest = {.weight = flow->velocity.conditions.weight, .kind = flow->velocity.conditions.kind};
  CS_TRY(cs_flow_new_field(flow, "mean_velocity", 3, flow->velocity.conditions, false, &wale->args.mean));
  CS_TRY(cs_flow_new_field(flow, "reynolds_stress", 6, at_rest, false, &wale->args.stress));
  CS_TRY(cs_flow_add_part(flow, "", "averaged from", CS_ON_ALL, 1, &wale->last_from));
  return cs_flow_add_part(flow, "", "averaged for", CS_ON_ALL, 1, &wale->averaged);
}

static cs_status_t update(cs_flow_t *flow, void *model)
{
  const wale_t *wale = model;
  CS_TRY(cs_launch(flow->stream, &wale_viscosity_kernel, flow->grid->n_cells, &wale->args, false));
  return cs_grid_post(flow->grid, 1, wale->args.eddy_viscosity);
}

// Until averaging starts, the mean is the velocity. A restart that asks for another start begins the means anew.
static cs_status_t conclude(cs_flow_t *flow, void *model)
{
  wale_t *wale = model;
  const double dt = flow->stepping.dt;
  const bool goes_on = flow->progress.time - dt / 2 > wale->from && wale->last_from == wale->from;
  wale->averaged = (goes_on ? wale->averaged : 0) + dt;
  wale->last_from = wale->from;
  wale->args.share = dt / wale->averaged;
  return cs_launch(flow->stream, &wale_average_kernel, flow->grid->n_with_ghosts, &wale->args, false);
}

const cs_model_t cs_wale = {create, update, conclude};
