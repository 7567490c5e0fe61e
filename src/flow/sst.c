// k-omega SST: two carried fields, whose sources and diffusivities sst_kernels.h gives.
#include "flow/sst_kernels.h"
#include "flow/turbulence.h"

typedef struct {
  cs_carried_t k, omega;
  sst_args_t args;
} sst_t;

static cs_status_t create_equation(cs_flow_t *flow, const cs_real_t rim_weight[], cs_carried_t *carried,
                                   sst_equation_t *equation)
{
  const cs_grid_t *grid = flow->grid;
  CS_NEW(&flow->arena, equation->rim, grid->n_boundary_faces);
  if (!grid->geometry.regular)
    CS_NEW(&flow->arena, carried->gradient, 3 * (cs_index_t)grid->n_with_ghosts);
  CS_NEW(&flow->arena, carried->source, grid->n_cells);
  CS_NEW(&flow->arena, carried->sink, grid->n_cells);
  CS_NEW(&flow->arena, carried->face_diffusivity, grid->n_faces);
  carried->stride = 1;
  carried->positive = true;
  carried->convection = CS_CONVECTION_UPWIND;
  carried->diffusivity = flow->velocity.diffusivity;
  carried->conditions = (cs_conditions_t){.value = equation->rim, .weight = rim_weight};
  CS_TRY(cs_flow_new_carried(flow, carried));
  *equation = (sst_equation_t){carried->values, carried->gradient,         carried->source,
                               carried->sink,   carried->face_diffusivity, equation->rim};
  return CS_OK;
}

// The speed that the flow has, or that its walls, inlets or forces will give it.
static double likely_speed(const cs_flow_t *flow)
{
  const cs_monitor_t *seen = &flow->seen;
  const double given = fmax(fmax(seen->boundary_speed, flow->progress.max_speed), vec_norm(flow->bulk_velocity));
  return given > 0 ? given : 10 * sqrt(seen->acceleration * flow->grid->length);
}

static cs_status_t create(cs_flow_t *flow, const cs_flow_setup_t *setup, void **model)
{
  const cs_grid_t *grid = flow->grid;
  sst_t *sst;
  CS_NEW(&flow->host, sst, 1);
  *model = sst;
  *sst = (sst_t){.k = {.name = "k"},
                 .omega = {.name = "omega", .spans_decades = true},
                 .args = {.geometry = grid->geometry,
                          .velocity_gradient = flow->velocity.gradient,
                          .rim_velocity = flow->velocity.conditions.value,
                          .type = flow->boundary_types,
                          .inlet_levels = flow->inlet_levels,
                          .laws = flow->turbulence->laws,
                          .level = setup->turbulence,
                          .viscosity = setup->viscosity,
                          .least_speed = 100 * setup->viscosity / grid->length,
                          .start_speed = likely_speed(flow),
                          .eddy_viscosity = flow->turbulence->eddy_viscosity,
                          .imbalance = flow->scalar_equation->imbalance,
                          .value = flow->scalar_equation->matrix->value}};
  sst_args_t *a = &sst->args;
  CS_NEW(&flow->arena, a->rim_weight, grid->n_boundary_faces);
  CS_NEW(&flow->arena, a->wall_face, grid->n_cells);
  CS_NEW(&flow->arena, a->f1, grid->n_with_ghosts);
  CS_TRY(create_equation(flow, a->rim_weight, &sst->k, &a->k));
  CS_TRY(create_equation(flow, a->rim_weight, &sst->omega, &a->omega));
  CS_TRY(cs_flow_new_field(flow, "wall_distance", 1, (cs_conditions_t){.kind = grid->all_free}, true, &a->distance));
  CS_TRY(cs_wall_distance(flow, a->distance, a->wall_face));
  CS_TRY(cs_launch(flow->stream, &sst_boundaries_kernel, grid->n_boundary_faces, a, false));
  return cs_launch(flow->stream, &sst_start_kernel, grid->n_with_ghosts, a, false);
}

static cs_status_t update(cs_flow_t *flow, void *model)
{
  cs_grid_t *grid = flow->grid;
  sst_t *sst = model;
  const sst_args_t *a = &sst->args;
  cs_field_t k, omega;
  if (flow->formulas_change)
    CS_TRY(cs_launch(flow->stream, &sst_boundaries_kernel, grid->n_boundary_faces, a, false));
  CS_TRY(cs_launch(flow->stream, &sst_omega_at_walls_kernel, grid->n_cells, a, false));
  CS_TRY(cs_grid_post(grid, 1, a->omega.values));
  CS_TRY(cs_carry_view(flow, &sst->k, false, &k));
  CS_TRY(cs_carry_view(flow, &sst->omega, false, &omega));
  CS_TRY(cs_grid_on_cells(grid, &sst_close_kernel, a));
  CS_TRY(cs_grid_post(grid, 1, a->f1));
  CS_TRY(cs_grid_post(grid, 1, a->eddy_viscosity));
  CS_TRY(cs_grid_on_faces(grid, &sst_diffusivities_kernel, a));

  CS_TRY(cs_carry_assemble(flow, &sst->omega, &omega));
  CS_TRY(cs_launch(flow->stream, &sst_hold_omega_at_walls_kernel, grid->n_cells, a, false));
  CS_TRY(cs_carry_solve(flow, &sst->omega));
  CS_TRY(cs_carry_assemble(flow, &sst->k, &k));
  return cs_carry_solve(flow, &sst->k);
}

const cs_model_t cs_sst = {create, update, NULL};
