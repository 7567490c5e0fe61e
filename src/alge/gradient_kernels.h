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

// A sliver magnifies the errors of its faces' values, so it falls back on the first gradient.
CS_INLINE void guard_sliver(const gradient_args_t *a, const cs_local_t *here, cs_real_t plumpness, cs_real_t gradient[])
{
  if (plumpness < 1)
    CS_FOR_COMPONENTS(here->stride, k)
      vec_put(gradient, k,
              vec_mix(vec_scale(a->scale, vec_load(here->gradient, k)), vec_load(gradient, k), plumpness * plumpness));
}

CS_KERNEL_FOR(gradient_green_gauss, gradient_args_t, a, cell, form, CS_STRIDES(0), CS_STRIDES(CS_CORRECTED))
{
  const cs_geometry_t *g = &a->geometry;
  CS_LOCAL_PART(here, &a->field, form, cell);
  const cs_real_t volume = g->volume[cell], plumpness = here.corrected ? g->plumpness[cell] : 1;
  cs_real_t gradient[3 * CS_MAX_STRIDE] = {0};
  bool on_boundary = false;
  CS_FOR_FACES(g, cell, f) {
    cs_real_t rise[CS_MAX_STRIDE];
    const vec_t area = vec_load(g->area, f.id);
    cs_rise_to_face(g, f, &here, a->lift, rise);
    CS_FOR_COMPONENTS(here.stride, k)
      vec_put(gradient, k, vec_add(vec_load(gradient, k), f.sign * rise[k], area));
    on_boundary |= f.boundary >= 0;
  }
  const cs_real_t scale = a->scale / volume;
  CS_FOR_DERIVATIVES(here.stride, k)
    gradient[k] *= scale;
  if (here.corrected)
    guard_sliver(a, &here, plumpness, gradient);
  else if (on_boundary && a->field.conditions.kind)
    extrapolate_to_free_faces(a, cell, here.stride, gradient);
  cs_store(a->gradient, here.index, 3 * CS_PART_STRIDE(form), gradient);
}

CS_KERNEL_FOR(gradient_limit, gradient_args_t, a, cell, form, CS_STRIDES(CS_SLOPED))
{
  CS_LOCAL_PART(here, &a->field, form, cell);
  cs_real_t shares[CS_MAX_STRIDE];
  cs_limit(&a->geometry, cell, &here, &a->terms, a->limits, shares);
  if (a->limits.shares)
    cs_store_own(a->limits.shares, here.index, CS_PART_STRIDE(form), shares);
  cs_store(a->gradient, here.index, 3 * CS_PART_STRIDE(form), here.gradient);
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
