#pragma once

#include "alge/field.h"
#include "cellstride/cs_flow.h"
#include "flow/wall_law.h"

// Eddies spread a scalar faster than momentum, by one over this.
#define CS_TURBULENT_PRANDTL 0.85

typedef struct {
  cs_geometry_t geometry;
  const unsigned char *type; // of boundary faces
  cs_field_t velocity;
  cs_real_t viscosity;
  const cs_real_t *eddy_viscosity, *acceleration;
  cs_wall_law_t *laws;
  cs_real_t *face_viscosity, *face_diffusivity; // the second, of scalars, may be NULL
  cs_real_t *source;
} turbulence_args_t;

CS_KERNEL(turbulence_walls, turbulence_args_t, a, face)
{
  const cs_geometry_t *g = &a->geometry;
  if (a->type[face] != CS_WALL)
    return;
  const cs_face_t f = cs_face_at(g, g->n_interior_faces + face);
  const vec_t area = cs_face_area(g, f),
              slip = vec_sub(vec_load(a->velocity.values, f.cell), vec_load(a->velocity.conditions.value, face));
  a->laws[face] = cs_wall_law(vec_norm(vec_across(slip, area)), vec_norm(area) / g->conductance[f.id], a->viscosity);
}

// A viscosity that grows linearly from one cell to the other, as it does from a wall, acts as its logarithmic mean:
// which is very nearly two thirds of the geometric mean and one of the arithmetic.
CS_INLINE cs_real_t eddy_viscosity_between(const turbulence_args_t *a, cs_face_t f)
{
  const cs_real_t first = a->viscosity + a->eddy_viscosity[f.cell], second = a->viscosity + a->eddy_viscosity[f.other];
  return cs_max((4 * sqrt(first * second) + first + second) / 6 - a->viscosity, 0);
}

CS_KERNEL(turbulence_spread, turbulence_args_t, a, face)
{
  const cs_face_t f = cs_face_at(&a->geometry, face);
  const bool on_wall = f.boundary >= 0 && a->type[f.boundary] == CS_WALL;
  const cs_real_t viscosity = on_wall ? a->laws[f.boundary].eddy_viscosity : eddy_viscosity_between(a, f);
  a->face_viscosity[face] = viscosity;
  if (a->face_diffusivity)
    a->face_diffusivity[face] = viscosity / CS_TURBULENT_PRANDTL;
}

// The half of the stress that the Laplacian lacks. Without divergence, it is d eddy viscosity / dx_j times du_j / dx_i.
// What divergence the gradient has is taken out, for in a thin cell that part is stiff enough to blow up.
CS_KERNEL(turbulence_transposed_stress, turbulence_args_t, a, cell)
{
  const cs_geometry_t *g = &a->geometry;
  const cs_real_t own = a->eddy_viscosity[cell];
  vec_t slope = vec(0, 0, 0);
  CS_FOR_FACES(g, cell, f)
    if (f.boundary < 0)
      slope = vec_add(slope, a->face_viscosity[f.id] - own, cs_face_area(g, f));
  slope = vec_scale(1 / g->volume[cell], slope);
  const vec_t u = cs_gradient_at(&a->velocity, 3, cell, 0), v = cs_gradient_at(&a->velocity, 3, cell, 1),
              w = cs_gradient_at(&a->velocity, 3, cell, 2);
  const vec_t source = vec_add(vec_load(a->acceleration, cell), 1, vec_times_rows(slope, u, v, w));
  vec_store(a->source, cell, vec_add(source, -(u.x + v.y + w.z), slope));
}
