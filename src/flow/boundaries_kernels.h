// Kernels over boundary faces. What formulas give is stored condition by condition: a face's entry is at its place.
#pragma once

#include "alge/geometry.h"
#include "cellstride/cs_flow.h"
#include "flow/monitor.h"

typedef struct {
  cs_geometry_t geometry;
  const unsigned char *type;
  const cs_lnum_t *place;
  cs_real_t *given_velocity, *given_pressure;
  cs_real_t *velocity, *pressure, *potential; // the conditions' values
  cs_real_t potential_per_pressure;
  cs_monitor_t *monitor;
} boundary_args_t;

CS_INLINE vec_t boundary_area(const cs_geometry_t *g, cs_index_t face)
{
  return vec_load(g->area, g->n_interior_faces + face);
}

CS_REDUCTION(boundary_apply, boundary_args_t, a, face, total, 3, 2)
{
  const vec_t area = boundary_area(&a->geometry, face), given = vec_load(a->given_velocity, a->place[face]);
  const vec_t velocity = a->type[face] == CS_INLET ? given : vec_across(given, area);
  vec_put(a->velocity, face, velocity);
  a->potential[face] = a->potential_per_pressure * (a->given_pressure[a->place[face]] - a->pressure[face]);
  if (a->type[face] == CS_INLET) {
    total[0] -= vec_dot(velocity, area);
    total[1] += fabs(vec_dot(velocity, area));
    total[2] += vec_norm(velocity) * vec_norm(area);
  }
  total[3] = cs_max(total[3], vec_norm(velocity));
  total[4] = cs_max(total[4], fabs(a->given_pressure[a->place[face]]));
}

// What crosses an inlet that the velocity runs along is round-off, and no excess.
CS_FINISH(boundary_apply, a, total)
{
  a->monitor->inflow_excess = total[1] > 0 ? total[0] / (total[1] + 1e-12 * total[2]) : 0;
  a->monitor->boundary_speed = cs_max(total[3], 0);
  a->monitor->boundary_pressure = cs_max(total[4], 0);
}

CS_KERNEL(boundary_spread_excess, boundary_args_t, a, face)
{
  const vec_t area = boundary_area(&a->geometry, face), velocity = vec_load(a->velocity, face);
  const cs_real_t added = a->monitor->inflow_excess * fabs(vec_dot(velocity, area));
  if (a->type[face] == CS_INLET)
    vec_put(a->velocity, face, vec_add(velocity, added / vec_dot(area, area), area));
}

CS_KERNEL(boundary_settle, boundary_args_t, a, face)
{
  a->pressure[face] = a->given_pressure[a->place[face]];
}

typedef struct {
  cs_geometry_t geometry;
  const unsigned char *type;
  const cs_lnum_t *place;
  cs_real_t *given_value, *given_coefficient;
  cs_real_t diffusivity;
  const cs_real_t *face_diffusivity; // or NULL
  cs_real_t *value, *weight;
} boundary_scalar_args_t;

CS_KERNEL(boundary_apply_scalar, boundary_scalar_args_t, a, face)
{
  const cs_geometry_t *g = &a->geometry;
  const cs_real_t given = a->given_value[a->place[face]], coefficient = a->given_coefficient[a->place[face]];
  const cs_index_t id = g->n_interior_faces + face;
  const cs_real_t to_cell = (a->diffusivity + (a->face_diffusivity ? a->face_diffusivity[id] : 0)) *
                            g->conductance[id] / vec_norm(boundary_area(g, face));
  const cs_real_t weight = a->type[face] == CS_SCALAR_VALUE      ? 0
                           : a->type[face] == CS_SCALAR_EXCHANGE ? to_cell / (to_cell + coefficient)
                                                                 : 1;
  a->weight[face] = weight;
  a->value[face] = a->type[face] == CS_SCALAR_FLUX ? given / to_cell : (1 - weight) * given;
}
