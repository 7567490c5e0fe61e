#include "flow/turbulence.h"

#include "cellstride/cs_array.h"
#include "flow/turbulence_kernels.h"

static cs_status_t check_level(cs_turbulence_level_t level)
{
  CS_REQUIRE(level.intensity >= 0 && level.length_scale >= 0 && isfinite(level.intensity + level.length_scale),
             "a turbulence intensity or length scale is negative, or not finite");
  return CS_OK;
}

cs_status_t cs_turbulence_create(cs_flow_t *flow, const cs_flow_setup_t *setup)
{
  CS_TRY(check_level(setup->turbulence));
  for (int c = 0; c < setup->n_conditions; c++)
    CS_TRY(check_level(setup->conditions[c].turbulence));

  const cs_grid_t *grid = flow->grid;
  CS_NEW_ZERO(&flow->host, flow->turbulence, 1);
  cs_turbulence_t *turbulence = flow->turbulence;
  turbulence->calls = setup->model == CS_WALE ? &cs_wale : &cs_sst;
  CS_NEW_ZERO(&flow->arena, turbulence->laws, grid->n_boundary_faces);
  CS_NEW(&flow->arena, flow->velocity.source, 3 * (cs_index_t)grid->n_cells);
  CS_NEW(&flow->arena, turbulence->no_slope, grid->n_boundary_faces);
  CS_TRY(cs_arrays_set_scalar(flow->stream, grid->n_boundary_faces, 1, 1, 1, &turbulence->no_slope));
  CS_TRY(cs_flow_new_field(flow, "eddy_viscosity", 1, (cs_conditions_t){.weight = turbulence->no_slope}, true,
                           &turbulence->eddy_viscosity));
  CS_TRY(cs_flow_new_part(flow, "", "face viscosity", CS_ON_FACES, 1, &flow->velocity.face_diffusivity));
  if (flow->n_scalars > 0)
    CS_TRY(cs_flow_new_part(flow, "", "face diffusivity", CS_ON_FACES, 1, &flow->scalars[0].face_diffusivity));
  for (int s = 1; s < flow->n_scalars; s++)
    flow->scalars[s].face_diffusivity = flow->scalars[0].face_diffusivity;
  CS_TRY(turbulence->calls->create(flow, setup, &turbulence->model));
  return cs_grid_deliver(flow->grid);
}

cs_status_t cs_turbulence_update(cs_flow_t *flow)
{
  cs_grid_t *grid = flow->grid;
  const cs_turbulence_t *turbulence = flow->turbulence;
  turbulence_args_t args = {.geometry = grid->geometry,
                            .type = flow->boundary_types,
                            .velocity = cs_carried_field(&flow->velocity),
                            .viscosity = flow->velocity.diffusivity,
                            .eddy_viscosity = turbulence->eddy_viscosity,
                            .acceleration = flow->acceleration,
                            .laws = turbulence->laws,
                            .face_viscosity = flow->velocity.face_diffusivity,
                            .face_diffusivity = flow->n_scalars > 0 ? flow->scalars[0].face_diffusivity : NULL,
                            .source = flow->velocity.source};
  args.velocity.gradient = flow->velocity.gradient;
  CS_TRY(cs_launch(flow->stream, &turbulence_walls_kernel, grid->n_boundary_faces, &args, false));
  CS_TRY(turbulence->calls->update(flow, turbulence->model));
  CS_TRY(cs_grid_on_faces(grid, &turbulence_spread_kernel, &args));
  CS_TRY(cs_grid_on_cells(grid, &turbulence_transposed_stress_kernel, &args));
  return cs_boundaries_apply_scalars(flow);
}

cs_status_t cs_turbulence_conclude(cs_flow_t *flow)
{
  const cs_turbulence_t *turbulence = flow->turbulence;
  return turbulence->calls->conclude ? turbulence->calls->conclude(flow, turbulence->model) : CS_OK;
}
