// Totals over a boundary, of just what the equations let through it.
#pragma once

#include "alge/transport.h"
#include "cellstride/cs_flow.h"

typedef struct {
  cs_geometry_t geometry;
  const cs_lnum_t *faces;
  cs_field_t field, pressure;
  cs_terms_t terms;
  cs_limits_t limits;
  const cs_real_t *lift;
  const unsigned char *type; // of boundary faces
  cs_real_t density;
  cs_real_t *result, *y_plus;
  int stride; // of the field, for its values
} measure_args_t;

CS_INLINE cs_rim_t measure_rim(const measure_args_t *a, cs_face_t f, const cs_field_t *field, int stride,
                               const cs_real_t *lift)
{
  cs_local_t here;
  cs_least_squares(&a->geometry, f.cell, field, stride, lift, &here);
  if (field == &a->field && a->terms.convection == CS_CONVECTION_TVD && !a->geometry.regular) {
    CS_LOCAL(plain, field, stride, f.cell);
    cs_real_t shares[CS_MAX_STRIDE];
    cs_limit(&a->geometry, f.cell, &plain, &a->terms, a->limits, here.gradient, shares);
  }
  return cs_rim(&a->geometry, f, &here);
}

// The friction on a boundary face, per density and area.
CS_INLINE vec_t measure_friction(const measure_args_t *a, cs_face_t f)
{
  const cs_rim_t velocity = measure_rim(a, f, &a->field, 3, NULL);
  return vec_scale(cs_passage(&a->geometry, f, &a->terms).diffusion / vec_norm(cs_face_area(&a->geometry, f)),
                   vec_sub(vec_load(velocity.inside, 0), vec_load(velocity.value, 0)));
}

// The part of that along a wall, and the y+ that it gives the cell.
CS_INLINE vec_t measure_shear(const measure_args_t *a, cs_face_t f, vec_t friction, cs_real_t *y_plus)
{
  const vec_t area = cs_face_area(&a->geometry, f);
  const vec_t shear = a->type[f.boundary] == CS_WALL ? vec_across(friction, area) : vec(0, 0, 0);
  *y_plus = sqrt(vec_norm(shear)) * vec_norm(area) / a->geometry.conductance[f.id] / a->terms.diffusivity;
  return shear;
}

CS_KERNEL(measure_walls, measure_args_t, a, i)
{
  const cs_face_t f = cs_face_at(&a->geometry, a->geometry.n_interior_faces + i);
  vec_put(a->result, i, vec_scale(a->density, measure_shear(a, f, measure_friction(a, f), &a->y_plus[i])));
}

// Area, flow rate, force and the integral of y+.
CS_REDUCTION(measure_load, measure_args_t, a, i, total, 6, 0)
{
  const cs_geometry_t *g = &a->geometry;
  const cs_face_t f = cs_face_at(g, g->n_interior_faces + a->faces[i]);
  const cs_rim_t pressure = measure_rim(a, f, &a->pressure, 1, a->lift);
  const cs_real_t pushing = pressure.value[0] + (a->lift ? pressure.weight * a->lift[f.id] : 0);
  const vec_t area = cs_face_area(g, f), friction = measure_friction(a, f);
  const vec_t force = vec_add(vec_scale(pushing, area), a->density * vec_norm(area), friction);
  cs_real_t y_plus;
  measure_shear(a, f, friction, &y_plus);
  total[0] += vec_norm(area);
  total[1] += a->terms.flux[f.id];
  total[5] += vec_norm(area) * y_plus;
  vec_put(total + 2, 0, vec_add(vec_load(total + 2, 0), 1, force));
}

CS_FINISH(measure_load, a, total)
{
  cs_store_own(a->result, 0, 6, total);
}

// Diffusion and convection.
CS_REDUCTION(measure_transfer, measure_args_t, a, i, total, 2, 0)
{
  const cs_face_t f = cs_face_at(&a->geometry, a->geometry.n_interior_faces + a->faces[i]);
  const cs_passage_t p = cs_passage(&a->geometry, f, &a->terms);
  const cs_rim_t rim = measure_rim(a, f, &a->field, 1, NULL);
  total[0] += p.diffusion * (rim.value[0] - rim.inside[0]);
  total[1] -= p.flux * (rim.inside[0] + cs_outflow_share(p, &rim) * (rim.value[0] - rim.inside[0]));
}

CS_FINISH(measure_transfer, a, total)
{
  cs_store_own(a->result, 0, 2, total);
}

// The field on every boundary face.
CS_KERNEL_FOR(measure_values, measure_args_t, a, i, stride, 1, 3, 6)
{
  const cs_face_t f = cs_face_at(&a->geometry, a->geometry.n_interior_faces + (cs_lnum_t)i);
  const cs_rim_t rim = measure_rim(a, f, &a->field, stride, a->lift);
  CS_FOR_COMPONENTS(stride, k)
    a->result[i * stride + k] = rim.value[k] + (a->lift ? rim.weight * a->lift[f.id] : 0);
}
