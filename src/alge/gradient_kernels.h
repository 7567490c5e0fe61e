#pragma once

#include "alge/transport.h"

typedef struct {
  int form;
  cs_geometry_t geometry;
  cs_field_t field;
  const cs_real_t *lift;
  cs_real_t scale;
  cs_real_t *gradient;
  cs_terms_t terms; // this and the next are for the limiter
  cs_limits_t limits;
} gradient_args_t;

CS_KERNEL_FOR(gradient_least_squares, gradient_args_t, a, cell, form, 1, 3, 6)
{
  cs_local_t here;
  cs_least_squares(&a->geometry, cell, &a->field, form, a->lift, &here);
  cs_store(a->gradient, cell, 3 * form, here.gradient);
}

// On a regular mesh, the rise to a free face depends on the very gradient that is sought: solve for it.
CS_INLINE void extrapolate_to_free_faces(const gradient_args_t *a, cs_index_t cell, int stride, cs_real_t gradient[])
{
  const cs_geometry_t *g = &a->geometry;
  sym_t known = sym_diagonal(vec(1, 1, 1));
  CS_FOR_FACES(g, cell, f)
    if (f.boundary >= 0 && cs_rim_kind(&a->field.conditions, f) == CS_FACE_FREE)
      known = sym_add(known, -1 / (g->conductance[f.id] * g->volume[cell]), cs_face_area(g, f));
  if (sym_determinant(known) > CS_FLAT_STENCIL)
    cs_solve_gradient(known, stride, gradient);
}

// A sliver magnifies the errors of its faces' values, so it falls back on the first gradient. extent is the sum of area
// times distance over its faces: 3 volumes in a well-shaped cell, however stretched.
CS_INLINE void guard_sliver(const gradient_args_t *a, cs_index_t cell, const cs_local_t *here, cs_real_t extent,
                            cs_real_t gradient[])
{
  const cs_real_t plumpness = 6 * a->geometry.volume[cell] / extent;
  if (plumpness < 1)
    CS_FOR_COMPONENTS(here->stride, k)
      vec_put(gradient, k,
              vec_mix(vec_scale(a->scale, vec_load(here->gradient, k)), vec_load(gradient, k), plumpness * plumpness));
}

CS_KERNEL_FOR(gradient_green_gauss, gradient_args_t, a, cell, form, CS_FORMS)
{
  const cs_geometry_t *g = &a->geometry;
  const int stride = CS_STRIDE_OF(form);
  cs_real_t gradient[3 * CS_MAX_STRIDE] = {0};
  CS_LOCAL(here, &a->field, form, cell);
  bool on_boundary = false;
  cs_real_t extent = 0;
  CS_FOR_FACES(g, cell, f) {
    cs_real_t rise[CS_MAX_STRIDE];
    const vec_t area = cs_face_area(g, f);
    cs_rise_to_face(g, f, &here, a->lift, rise);
    CS_FOR_COMPONENTS(stride, k)
      vec_put(gradient, k, vec_add(vec_load(gradient, k), rise[k], area));
    on_boundary |= f.boundary >= 0;
    if (CS_IS_CORRECTED(form))
      extent += sqrt(vec_dot(area, area) * vec_dot(cs_to_face(g, f), cs_to_face(g, f)));
  }
  const cs_real_t scale = a->scale / g->volume[cell];
  CS_FOR_DERIVATIVES(stride, k)
    gradient[k] *= scale;
  if (CS_IS_CORRECTED(form))
    guard_sliver(a, cell, &here, extent, gradient);
  else if (on_boundary && a->field.conditions.kind)
    extrapolate_to_free_faces(a, cell, stride, gradient);
  cs_store(a->gradient, cell, 3 * stride, gradient);
}

CS_KERNEL_FOR(gradient_limit, gradient_args_t, a, cell, form, 1, 3, 6)
{
  CS_LOCAL(here, &a->field, form, cell);
  cs_real_t gradient[3 * CS_MAX_STRIDE], shares[CS_MAX_STRIDE];
  CS_FOR_DERIVATIVES(form, k)
    gradient[k] = a->gradient[cell * 3 * form + k];
  cs_limit(&a->geometry, cell, &here, &a->terms, a->limits, gradient, shares);
  if (a->limits.shares)
    cs_store_own(a->limits.shares, cell, form, shares);
  cs_store(a->gradient, cell, 3 * form, gradient);
}

// The mean of the field's gradient over a cell and its neighbours. A cell on the boundary keeps its own.
CS_KERNEL_FOR(gradient_widen, gradient_args_t, a, cell, form, 1, 3, 6)
{
  const cs_real_t *own = a->field.gradient + cell * 3 * form;
  cs_real_t gradient[3 * CS_MAX_STRIDE] = {0}, count = 1;
  bool on_boundary = false;
  CS_FOR_FACES(&a->geometry, cell, f) {
    CS_FOR_DERIVATIVES(form, k)
      gradient[k] += a->field.gradient[(cs_index_t)f.other * 3 * form + k];
    count++;
    on_boundary |= f.boundary >= 0;
  }
  CS_FOR_DERIVATIVES(form, k)
    gradient[k] = on_boundary ? own[k] : (own[k] + gradient[k]) * (1 / count);
  cs_store(a->gradient, cell, 3 * form, gradient);
}
