// Forces, flow rates and scalar fluxes by boundary.
#include "flow/flow.h"
#include "flow/measure_kernels.h"

static cs_status_t total(cs_flow_t *flow, int boundary, const cs_kernel_t *kernel, const cs_carried_t *carried,
                         void *result)
{
  const cs_grid_t *grid = flow->grid;
  const measure_args_t args = {.geometry = grid->geometry,
                               .faces = grid->boundary_faces[boundary],
                               .field = cs_carried_field(carried),
                               .pressure = cs_pressure_field(flow),
                               .terms = {.flux = flow->flux, .diffusivity = carried->diffusivity},
                               .lift = flow->lift,
                               .density = flow->density,
                               .result = grid->totals};
  CS_TRY(cs_launch(flow->stream, kernel, grid->mesh->boundaries[boundary].n_faces, &args, true));
  return cs_grid_take_totals(grid, kernel->n_sums, result);
}

static cs_status_t measure(cs_flow_t *flow, int boundary, cs_flow_load_t *load, cs_flow_transfer_t transfers[])
{
  CS_REQUIRE(flow, "flow is NULL");
  CS_REQUIRE(load, "load is NULL");
  CS_TRY(cs_grid_check_boundary(flow->grid, boundary));
  CS_TRY(total(flow, boundary, &measure_load_kernel, &flow->velocity, load));
  for (int s = 0; transfers && s < flow->n_scalars; s++)
    CS_TRY(total(flow, boundary, &measure_transfer_kernel, &flow->scalars[s], &transfers[s]));
  return CS_OK;
}

cs_status_t cs_flow_measure(cs_flow_t *flow, int boundary, cs_flow_load_t *load, cs_flow_transfer_t transfers[])
{
  return CS_PUBLIC(measure(flow, boundary, load, transfers));
}

cs_status_t cs_flow_boundary_values(cs_flow_t *flow, int index, cs_real_t values[])
{
  const bool is_pressure = index == CS_FLOW_PRESSURE;
  return CS_LAUNCH(flow->stream, measure_values, flow->grid->mesh->n_boundary_faces, .geometry = flow->grid->geometry,
                   .field = is_pressure ? cs_pressure_field(flow) : cs_carried_field(cs_flow_carried(flow, index)),
                   .lift = is_pressure ? flow->lift : NULL, .result = values,
                   .stride = cs_flow_field(flow, index).stride);
}
