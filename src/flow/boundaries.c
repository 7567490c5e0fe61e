// From a flow's conditions to those of its fields, face by face.
#include <string.h>

#include "base/comm.h"
#include "flow/boundaries_kernels.h"
#include "flow/conditions.h"
#include "flow/flow.h"

// Sampling an inlet's profile at the centres of four faces errs by less than this.
static const double MAX_INFLOW_EXCESS = 0.02;

struct cs_boundaries {
  boundary_args_t args;
  boundary_scalar_args_t *scalars;
  char *place;
};

// The boundary faces, condition by condition, after those that patches rule.
typedef struct {
  int *condition;
  cs_lnum_t *start; // of each condition's places
  cs_real_t *points;
} layout_t;

static cs_status_t lay_out(cs_flow_t *flow, const cs_flow_setup_t *setup, cs_arena_t *scratch, layout_t *layout)
{
  const cs_mesh_t *mesh = flow->grid->mesh;
  const cs_lnum_t n = mesh->n_boundary_faces;
  cs_lnum_t *place;
  cs_real_3_t *points;
  CS_NEW(scratch, layout->condition, n);
  CS_NEW_ZERO(scratch, layout->start, setup->n_conditions + 1);
  CS_NEW(scratch, place, n);
  CS_NEW(scratch, points, n);
  CS_TRY(cs_assign_conditions(mesh, setup, layout->condition));
  for (cs_lnum_t face = 0; face < n; face++)
    place[face] = layout->start[layout->condition[face] < 0 ? 0 : layout->condition[face] + 1]++;
  for (int c = 0; c < setup->n_conditions; c++)
    layout->start[c + 1] += layout->start[c];
  for (cs_lnum_t face = 0; face < n; face++) {
    place[face] += layout->condition[face] < 0 ? 0 : layout->start[layout->condition[face]];
    memcpy(points[place[face]], mesh->face_centres[mesh->n_interior_faces + face], sizeof *points);
  }
  CS_NEW_COPY(&flow->arena, flow->boundaries->args.place, n, place);
  CS_NEW_COPY(&flow->arena, layout->points, 3 * (cs_index_t)n, points);
  return CS_OK;
}

static cs_status_t ask(cs_jobs_t *jobs, const layout_t *layout, int condition, int stride, const cs_value_t values[],
                       cs_real_t *given)
{
  const cs_index_t first = layout->start[condition];
  if (cs_values_are_zero(stride, values))
    return CS_OK;
  return cs_jobs_add(jobs, stride, values, layout->start[condition + 1] - layout->start[condition],
                     layout->points + 3 * first, given + stride * first);
}

// At an outlet the pressure is given and the velocity has no slope; elsewhere the velocity is given, and the pressure
// is extrapolated.
static cs_status_t classify(cs_flow_t *flow, const cs_flow_setup_t *setup, const layout_t *layout, cs_arena_t *scratch)
{
  const cs_lnum_t n = flow->grid->n_boundary_faces;
  unsigned char *type, *velocity_kind, *pressure_kind;
  cs_real_t *at_outlet;
  CS_NEW(scratch, type, n);
  CS_NEW(scratch, velocity_kind, n);
  CS_NEW(scratch, pressure_kind, n);
  CS_NEW(scratch, at_outlet, n);
  int has_inlet = 0, has_outlet = 0, has_symmetry = 0;
  for (cs_lnum_t face = 0; face < n; face++) {
    const int condition = layout->condition[face];
    type[face] = (unsigned char)(condition < 0 ? CS_SYMMETRY : setup->conditions[condition].type);
    velocity_kind[face] = type[face] != CS_SYMMETRY        ? CS_FACE_GIVEN
                          : condition == CS_BY_WEDGE_PATCH ? CS_FACE_WEDGE
                                                           : CS_FACE_SYMMETRY;
    pressure_kind[face] = type[face] == CS_OUTLET     ? CS_FACE_GIVEN
                          : type[face] == CS_SYMMETRY ? CS_FACE_SYMMETRY
                                                      : CS_FACE_FREE;
    at_outlet[face] = type[face] == CS_OUTLET;
    has_inlet |= type[face] == CS_INLET;
    has_outlet |= type[face] == CS_OUTLET;
    has_symmetry |= type[face] == CS_SYMMETRY;
  }
  CS_NEW_COPY(&flow->arena, flow->boundary_types, n, type);
  CS_NEW_COPY(&flow->arena, flow->velocity.conditions.weight, n, at_outlet);
  CS_NEW_COPY(&flow->arena, flow->pressure_conditions.kind, n, pressure_kind);
  flow->potential_conditions.kind = flow->pressure_conditions.kind;
  CS_TRY(cs_allreduce(&has_inlet, 1, MPI_INT, MPI_MAX));
  CS_TRY(cs_allreduce(&has_outlet, 1, MPI_INT, MPI_MAX));
  CS_TRY(cs_allreduce(&has_symmetry, 1, MPI_INT, MPI_MAX));
  flow->fed = has_inlet;
  flow->closed = !has_outlet;
  if (has_symmetry)
    CS_NEW_COPY(&flow->arena, flow->velocity.conditions.kind, n, velocity_kind);
  return CS_OK;
}

static cs_status_t prepare_motion(cs_flow_t *flow, const cs_flow_setup_t *setup, const layout_t *layout,
                                  cs_jobs_t *jobs)
{
  const cs_index_t n = flow->grid->n_boundary_faces;
  boundary_args_t *a = &flow->boundaries->args;
  a->geometry = flow->grid->geometry;
  a->type = flow->boundary_types;
  a->monitor = flow->monitor;
  CS_NEW_ZERO(&flow->arena, a->given_velocity, 3 * n);
  CS_NEW_ZERO(&flow->arena, a->given_pressure, n);
  CS_NEW(&flow->arena, a->velocity, 3 * n);
  CS_NEW_ZERO(&flow->arena, a->pressure, n);
  CS_NEW(&flow->arena, a->potential, n);
  flow->velocity.conditions.value = a->velocity;
  flow->pressure_conditions.value = a->pressure;
  flow->potential_conditions.value = a->potential;
  for (int c = 0; c < setup->n_conditions; c++) {
    const cs_flow_condition_t *condition = &setup->conditions[c];
    flow->outlets_change |= condition->type == CS_OUTLET && cs_formula_depends_on_time(condition->pressure.formula);
    if (condition->type == CS_OUTLET)
      CS_TRY(ask(jobs, layout, c, 1, &condition->pressure, a->given_pressure));
    else if (condition->type != CS_SYMMETRY)
      CS_TRY(ask(jobs, layout, c, 3, condition->velocity, a->given_velocity));
  }
  return CS_OK;
}

static cs_status_t prepare_scalar(cs_flow_t *flow, const cs_flow_setup_t *setup, int s, const layout_t *layout,
                                  cs_jobs_t *jobs)
{
  const cs_lnum_t n = flow->grid->n_boundary_faces;
  boundary_scalar_args_t *a = &flow->boundaries->scalars[s];
  *a = (boundary_scalar_args_t){.geometry = flow->grid->geometry,
                                .place = flow->boundaries->args.place,
                                .diffusivity = flow->scalars[s].diffusivity};
  CS_SCRATCH(scratch, NULL);
  unsigned char *type;
  CS_NEW_ZERO(&scratch, type, n);
  for (cs_lnum_t face = 0; face < n; face++)
    if (layout->condition[face] >= 0 && setup->conditions[layout->condition[face]].scalars)
      type[face] = (unsigned char)setup->conditions[layout->condition[face]].scalars[s].type;
  CS_NEW_COPY(&flow->arena, a->type, n, type);
  CS_NEW_ZERO(&flow->arena, a->given_value, n);
  CS_NEW_ZERO(&flow->arena, a->given_coefficient, n);
  CS_NEW(&flow->arena, a->value, n);
  CS_NEW(&flow->arena, a->weight, n);
  flow->scalars[s].conditions = (cs_conditions_t){.value = a->value, .weight = a->weight};
  for (int c = 0; c < setup->n_conditions; c++)
    if (setup->conditions[c].scalars) {
      CS_TRY(ask(jobs, layout, c, 1, &setup->conditions[c].scalars[s].value, a->given_value));
      CS_TRY(ask(jobs, layout, c, 1, &setup->conditions[c].scalars[s].coefficient, a->given_coefficient));
    }
  return CS_OK;
}

static cs_status_t prepare_inlet_levels(cs_flow_t *flow, const cs_flow_setup_t *setup, const layout_t *layout,
                                        cs_arena_t *scratch)
{
  const cs_lnum_t n = flow->grid->n_boundary_faces;
  cs_turbulence_level_t *levels;
  CS_NEW_ZERO(scratch, levels, n);
  for (cs_lnum_t face = 0; face < n; face++)
    if (layout->condition[face] >= 0)
      levels[face] = setup->conditions[layout->condition[face]].turbulence;
  CS_NEW_COPY(&flow->arena, flow->inlet_levels, n, levels);
  return CS_OK;
}

cs_status_t cs_boundaries_create(cs_flow_t *flow, const cs_flow_setup_t *setup, cs_jobs_t *jobs)
{
  const char *place = cs_place_or(setup->place, "conditions");
  CS_NEW_ZERO(&flow->host, flow->boundaries, 1);
  CS_NEW(&flow->host, flow->boundaries->scalars, flow->n_scalars);
  CS_NEW_COPY(&flow->host, flow->boundaries->place, strlen(place) + 1, place);
  CS_SCRATCH(scratch, NULL);
  layout_t layout;
  CS_TRY(lay_out(flow, setup, &scratch, &layout));
  CS_TRY(classify(flow, setup, &layout, &scratch));
  CS_TRY(prepare_motion(flow, setup, &layout, jobs));
  for (int s = 0; s < flow->n_scalars; s++)
    CS_TRY(prepare_scalar(flow, setup, s, &layout, jobs));
  return setup->model == CS_K_OMEGA_SST ? prepare_inlet_levels(flow, setup, &layout, &scratch) : CS_OK;
}

cs_status_t cs_boundaries_apply(cs_flow_t *flow, double dt)
{
  const cs_lnum_t n = flow->grid->n_boundary_faces;
  boundary_args_t *args = &flow->boundaries->args;
  args->potential_per_pressure = dt / flow->density;
  CS_TRY(cs_launch(flow->stream, &boundary_apply_kernel, n, args, true));
  if (flow->closed && flow->fed)
    CS_TRY(cs_launch(flow->stream, &boundary_spread_excess_kernel, n, args, false));
  return cs_boundaries_apply_scalars(flow);
}

cs_status_t cs_boundaries_apply_scalars(cs_flow_t *flow)
{
  for (int s = 0; s < flow->n_scalars; s++) {
    boundary_scalar_args_t *args = &flow->boundaries->scalars[s];
    args->face_diffusivity = flow->scalars[s].face_diffusivity;
    CS_TRY(cs_launch(flow->stream, &boundary_apply_scalar_kernel, flow->grid->n_boundary_faces, args, false));
  }
  return CS_OK;
}

cs_status_t cs_boundaries_settle(cs_flow_t *flow)
{
  return cs_launch(flow->stream, &boundary_settle_kernel, flow->grid->n_boundary_faces, &flow->boundaries->args, false);
}

cs_status_t cs_boundaries_check_inflow(const cs_flow_t *flow, bool trapped)
{
  const double excess = flow->seen.inflow_excess;
  if (flow->closed && fabs(excess) > MAX_INFLOW_EXCESS)
    return cs_fail_together(CS_ERROR_INPUT,
                            "%s: at time %g, %.3g%% of the inlets' %s has no way %s; add an outlet, or balance them",
                            flow->boundaries->place, flow->progress.time, 200 * fabs(excess) / (1 + fabs(excess)),
                            excess > 0 ? "inflow" : "outflow", excess > 0 ? "out" : "in");
  if (trapped)
    return cs_fail_together(CS_ERROR_INPUT,
                            "%s: an inlet feeds a part of the mesh that has no way out; add an outlet there",
                            flow->boundaries->place);
  return CS_OK;
}
