// Forces, flow rates and scalar fluxes by boundary.
#include "flow/flow.h"
#include "flow/measure_kernels.h"

static measure_args_t arguments(const cs_flow_t *flow, const cs_carried_t *carried, cs_real_t result[])
{
  return (measure_args_t){.geometry = flow->grid->geometry,
                          .field = cs_carried_field(carried),
                          .pressure = cs_pressure_field(flow),
                          .terms = {.flux = flow->flux,
                                    .convection = carried->convection,
                                    .diffusivity = carried->diffusivity,
                                    .face_diffusivity = carried->face_diffusivity},
                          .limits = carried->limits,
                          .lift = flow->lift,
                          .type = flow->boundary_types,
                          .density = flow->density,
                          .result = result};
}

static cs_status_t total(cs_flow_t *flow, int boundary, const cs_kernel_t *kernel, const cs_carried_t *carried,
                         void *result)
{
  const cs_grid_t *grid = flow->grid;
  measure_args_t args = arguments(flow, carried, grid->totals);
  args.faces = grid->boundary_faces[boundary];
  CS_TRY(cs_launch(flow->stream, kernel, grid->mesh->boundaries[boundary].n_faces, &args, true));
  return cs_grid_take_totals(grid, kernel->n_sums, result);
}

static cs_status_t measure(cs_flow_t *flow, int boundary, cs_flow_load_t *load, cs_flow_transfer_t transfers[])
{
  CS_REQUIRE(flow, "flow is NULL");
  CS_REQUIRE(load, "load is NULL");
  CS_TRY(cs_grid_check_boundary(flow->grid, boundary));
  CS_TRY(total(flow, boundary, &measure_load_kernel, &flow->velocity, load));
  load->y_plus = load->area > 0 ? load->y_plus / load->area : 0;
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
  const cs_field_t *field = &flow->fields[index].field;
  return CS_LAUNCH(flow->stream, measure_values, flow->grid->n_boundary_faces, .geometry = flow->grid->geometry,
                   .field = *field, .lift = index == CS_FLOW_PRESSURE ? flow->lift : NULL, .result = values,
                   .stride = field->stride);
}

cs_status_t cs_flow_wall_values(cs_flow_t *flow, cs_real_t shear_stress[], cs_real_t y_plus[])
{
  measure_args_t args = arguments(flow, &flow->velocity, shear_stress);
  args.y_plus = y_plus;
  return cs_launch(flow->stream, &measure_walls_kernel, flow->grid->n_boundary_faces, &args, false);
}
