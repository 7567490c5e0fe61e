// Totals over a boundary, of just what the equations let through it.
#pragma once

#include "alge/transport.h"
#include "cellstride/cs_flow.h"

// The doubles of cs_flow_load_t and cs_flow_transfer_t.
#define CS_LOAD_TOTALS 6
#define CS_TRANSFER_TOTALS 2

// The time of a launch is that of its longest lane, so a load's pressure and friction are summed by two teams.
#define CS_TEAMS_FOR(n_totals) ((n_totals) == CS_LOAD_TOTALS ? 2 : 1)

// Some faces of one boundary, which teams sum over.
typedef struct cs_stretch {
  const cs_lnum_t *faces;
  cs_lnum_t n_faces;
  int boundary;
} cs_stretch_t;

typedef struct {
  cs_geometry_t geometry;
  const cs_stretch_t *stretches;
  cs_field_t field, pressure;
  cs_terms_t terms;
  const cs_real_t *lift;
  const unsigned char *type; // of boundary faces
  cs_real_t density, floor;
  cs_real_t *result, *y_plus;
  int stride;   // of the field, for its values
  int n_totals; // of each team
} measure_args_t;

// By the gradient that the equations took, if the field has it.
CS_INLINE cs_rim_t measure_rim(const measure_args_t *a, cs_face_t f, const cs_field_t *field, int stride,
                               const cs_real_t *lift)
{
  cs_local_t here;
  if (field->gradient)
    cs_localize(field, CS_CORRECTED + stride, 1, f.cell, &here);
  else
    cs_least_squares(&a->geometry, f.cell, field, stride, lift, &here);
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

// Area, flow rate and force.
CS_INLINE void measure_add_pressure(const measure_args_t *a, cs_face_t f, cs_real_t total[])
{
  const cs_rim_t pressure = measure_rim(a, f, &a->pressure, 1, a->lift);
  const cs_real_t pushing = pressure.value[0] + (a->lift ? pressure.weight * a->lift[f.id] : 0);
  const vec_t area = cs_face_area(&a->geometry, f);
  total[0] += vec_norm(area);
  total[1] += a->terms.flux[f.id];
  vec_put(total + 2, 0, vec_add(vec_load(total + 2, 0), pushing, area));
}

// Force, and the integral of y+.
CS_INLINE void measure_add_friction(const measure_args_t *a, cs_face_t f, cs_real_t total[])
{
  const cs_real_t area = vec_norm(cs_face_area(&a->geometry, f));
  const vec_t friction = measure_friction(a, f);
  cs_real_t y_plus;
  measure_shear(a, f, friction, &y_plus);
  vec_put(total + 2, 0, vec_add(vec_load(total + 2, 0), a->density * area, friction));
  total[5] += area * y_plus;
}

// Diffusion and convection.
CS_INLINE void measure_add_transfer(const measure_args_t *a, cs_face_t f, cs_real_t total[])
{
  const cs_passage_t p = cs_passage(&a->geometry, f, &a->terms);
  const cs_rim_t rim = measure_rim(a, f, &a->field, 1, NULL);
  total[0] += p.diffusion * (rim.value[0] - rim.inside[0]);
  const cs_real_t own = a->field.values[f.cell];
  total[1] -= p.flux * (own + cs_inside_share(p, &rim) * (rim.inside[0] - own) +
                        cs_outflow_share(p, &rim) * (rim.value[0] - rim.inside[0]));
}

CS_KERNEL_FOR(measure_totals, measure_args_t, a, i, n_totals, CS_LOAD_TOTALS, CS_TRANSFER_TOTALS)
{
  const cs_stretch_t stretch = a->stretches[i / CS_TEAMS_FOR(n_totals)];
  cs_real_t total[CS_LOAD_TOTALS] = {0};
  CS_FOR_SHARE(k, 0, stretch.n_faces, CS_WARP) {
    const cs_face_t f = cs_face_at(&a->geometry, a->geometry.n_interior_faces + stretch.faces[k]);
    if (n_totals == CS_TRANSFER_TOTALS)
      measure_add_transfer(a, f, total);
    else if (i % 2 == 0)
      measure_add_friction(a, f, total);
    else
      measure_add_pressure(a, f, total);
  }
  CS_FOR_COMPONENTS(n_totals, k) {
    const cs_real_t sum = cs_team_sum(total[k], CS_WARP);
    if (cs_team_leads(CS_WARP))
      a->result[i * n_totals + k] = sum;
  }
}

// The field on every boundary face.
CS_KERNEL_FOR(measure_values, measure_args_t, a, i, stride, 1, 3, 6)
{
  const cs_face_t f = cs_face_at(&a->geometry, a->geometry.n_interior_faces + (cs_lnum_t)i);
  const cs_rim_t rim = measure_rim(a, f, &a->field, stride, a->lift);
  CS_FOR_COMPONENTS(stride, k)
    a->result[i * stride + k] = cs_max(a->floor, rim.value[k] + (a->lift ? rim.weight * a->lift[f.id] : 0));
}
