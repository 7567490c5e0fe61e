#pragma once

#include "alge/field.h"

typedef struct {
  int form;
  cs_geometry_t geometry;
  cs_field_t field;
  const cs_lnum_t *faces; // of a boundary
  cs_real_t *result;
} operator_args_t;

CS_KERNEL_FOR(operator_interpolate, operator_args_t, a, face, form, CS_FORMS)
{
  cs_real_t values[CS_MAX_STRIDE];
  cs_face_values(&a->geometry, cs_face_at(&a->geometry, face), &a->field, form, values);
  cs_store(a->result, face, CS_STRIDE_OF(form), values);
}

CS_KERNEL_FOR(operator_divergence, operator_args_t, a, cell, form, 3, 6, CS_SLOPED + 3, CS_SLOPED + 6, CS_CORRECTED + 3,
              CS_CORRECTED + 6)
{
  const cs_geometry_t *g = &a->geometry;
  const int stride = CS_STRIDE_OF(form);
  CS_LOCAL(here, &a->field, form, cell);
  const cs_real_t volume = g->volume[cell];
  vec_t sum = vec(0, 0, 0);
  CS_FOR_FACES(g, cell, f) {
    cs_real_t rise[CS_MAX_STRIDE] = {0};
    const vec_t area = vec_load(g->area, f.id);
    cs_rise_to_face(g, f, &here, NULL, rise);
    const sym_t tensor = {vec_load(rise, 0), rise[3], rise[4], rise[5]};
    if (stride == 3)
      sum.x = fma(f.sign, vec_dot(tensor.diagonal, area), sum.x);
    else
      sum = vec_add(sum, f.sign, sym_times(tensor, area));
  }
  if (stride == 3)
    a->result[cell] = sum.x / volume;
  else
    vec_store(a->result, cell, vec_scale(1 / volume, sum));
}

// The field is on faces.
CS_KERNEL_FOR(operator_flux_divergence, operator_args_t, a, cell, form, 1, 3, 6)
{
  cs_real_t outflow[CS_MAX_STRIDE] = {0};
  const cs_real_t per_volume = 1 / a->geometry.volume[cell];
  CS_FOR_FACES(&a->geometry, cell, f)
    CS_FOR_COMPONENTS(form, k)
      outflow[k] += f.sign * per_volume * cs_field_at(&a->field, form, f.id, k);
  cs_store(a->result, cell, form, outflow);
}

CS_KERNEL(operator_curl, operator_args_t, a, cell)
{
  const vec_t u = cs_gradient_at(&a->field, 3, cell, 0), v = cs_gradient_at(&a->field, 3, cell, 1),
              w = cs_gradient_at(&a->field, 3, cell, 2);
  vec_store(a->result, cell, vec(w.y - v.z, u.z - w.x, v.x - u.y));
}

CS_KERNEL(operator_strain_rate, operator_args_t, a, cell)
{
  const vec_t u = cs_gradient_at(&a->field, 3, cell, 0), v = cs_gradient_at(&a->field, 3, cell, 1),
              w = cs_gradient_at(&a->field, 3, cell, 2);
  const cs_real_t strain_rate[6] = {u.x, v.y, w.z, (u.y + v.x) / 2, (v.z + w.y) / 2, (u.z + w.x) / 2};
  cs_store(a->result, cell, 6, strain_rate);
}

CS_REDUCTION_FOR(operator_volume_integral, operator_args_t, a, cell, total, CS_MAX_STRIDE, 0, form, 1, 3, 6)
{
  CS_FOR_COMPONENTS(form, k)
    total[k] += a->geometry.volume[cell] * cs_field_at(&a->field, form, cell, k);
}

CS_FINISH(operator_volume_integral, a, total)
{
  cs_store_own(a->result, 0, CS_MAX_STRIDE, total);
}

CS_REDUCTION_FOR(operator_surface_integral, operator_args_t, a, i, total, CS_MAX_STRIDE, 0, form, CS_FORMS)
{
  const cs_geometry_t *g = &a->geometry;
  const cs_face_t f = cs_face_at(g, g->n_interior_faces + a->faces[i]);
  CS_LOCAL(here, &a->field, form, f.cell);
  const cs_rim_t rim = cs_rim(g, f, &here);
  CS_FOR_COMPONENTS(CS_STRIDE_OF(form), k)
    total[k] += vec_norm(cs_face_area(g, f)) * rim.value[k];
}

CS_FINISH(operator_surface_integral, a, total)
{
  cs_store_own(a->result, 0, CS_MAX_STRIDE, total);
}
