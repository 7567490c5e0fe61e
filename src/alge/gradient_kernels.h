#pragma once

#include "alge/transport.h"

typedef struct {
  int form;
  cs_geometry_t geometry;
  cs_field_t field;
  const cs_real_t *lift;
  cs_real_t scale;
  cs_real_t *gradient;
  bool by_boundary_faces; // least squares takes their cells, some more than once, rather than all
  cs_terms_t terms;       // this and the next are for the limiter
  cs_limits_t limits;
} gradient_args_t;

CS_KERNEL_FOR(gradient_least_squares, gradient_args_t, a, i, form, 1, 3, 6)
{
  const cs_index_t cell = a->by_boundary_faces ? a->geometry.face_cells[2 * (a->geometry.n_interior_faces + i)] : i;
  cs_local_t here;
  cs_least_squares(&a->geometry, cell, &a->field, form, a->lift, &here);
  if (a->by_boundary_faces) // NOLINT(bugprone-branch-clone): they differ on a GPU
    cs_store_own(a->gradient, cell, 3 * form, here.gradient);
  else
    cs_store(a->gradient, cell, 3 * form, here.gradient);
}

CS_INLINE cs_lnum_t neighbour_in(const cs_geometry_t *g, cs_lnum_t slot, cs_lnum_t end, cs_index_t cell)
{
  return slot < end ? g->slices.column[slot] : (cs_lnum_t)cell;
}

// The same bits, in a cell that has no boundary face, shift or lift. It needs no word of the faces, which leaves so few
// loads that a GPU starts those of two neighbours at once. A slot that names the cell itself adds zeros.
CS_KERNEL_FOR(gradient_least_squares_inside, gradient_args_t, a, cell, form, 1, 3, 6)
{
  enum { N = CS_ON_GPU ? 2 : 1 };
  const cs_geometry_t *g = &a->geometry;
  const cs_lnum_t *start = g->slices.start + (uint32_t)cell / CS_SLICE, end = start[1];
  cs_lnum_t slot = start[0] + (cs_lnum_t)((uint32_t)cell % CS_SLICE), next[N];
  CS_LOCAL(here, &a->field, form, cell);
  const vec_t centre = vec_load(g->centre, cell);
  sym_t spread = sym_diagonal(g->unused);
  CS_FOR_COMPONENTS(N, n)
    next[n] = neighbour_in(g, slot + n * CS_SLICE, end, cell);
  while (slot < end) {
    cs_lnum_t other[N];
    cs_real_t rise[N][CS_MAX_STRIDE];
    vec_t d[N];
    slot += N * CS_SLICE;
    CS_FOR_COMPONENTS(N, n) {
      other[n] = next[n];
      next[n] = neighbour_in(g, slot + n * CS_SLICE, end, cell);
      d[n] = vec_sub(vec_load(g->centre, other[n]), centre);
      CS_FOR_COMPONENTS(form, k)
        rise[n][k] = cs_field_at(&a->field, form, other[n], k) - here.value[k];
    }
    CS_FOR_COMPONENTS(N, n)
      cs_fit(d[n], other[n] == cell ? 1 : vec_dot(d[n], d[n]), rise[n], &spread, &here);
  }
  cs_solve_gradient(spread, form, here.gradient);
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
  if (sym_determinant(known) > 0.1) // a half for each axis with one free face, and 0 with two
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

// Barth and Jespersen's limiter of a cell's gradient. If the terms have a flux, it is TVD's: it looks a whole cell
// away, and acts only as far as the scheme does. shares gets what it would leave of each component.
CS_INLINE void limit_gradient(const cs_geometry_t *g, cs_index_t cell, cs_local_t *here, const cs_terms_t *terms,
                              cs_limits_t limits, cs_real_t shares[])
{
  cs_local_t flat = *here; // the boundary's values must not depend on the gradient
  flat.sloped = flat.corrected = false;
  cs_real_t allowed[CS_MAX_STRIDE][2] = {{0}}, reached[CS_MAX_STRIDE][2] = {{0}}; // the lowest rise, and the highest
  cs_real_t strength = terms->flux ? 0 : 1;
  CS_FOR_FACES(g, cell, f) {
    cs_real_t rise[CS_MAX_STRIDE];
    vec_t reach;
    if (f.boundary < 0) {
      cs_rise_inside(f, &flat, NULL, rise);
      reach = cs_to_face(g, f);
      if (terms->flux && strength < 1)
        strength = cs_max(strength, cs_scheme_share(terms, cs_passage(g, f, terms)));
    } else {
      cs_rise_to_rim(g, f, &flat, NULL, rise);
      reach = cs_to_face(g, f);
    }
    CS_FOR_COMPONENTS(here->stride, k) {
      const cs_real_t along = vec_dot(vec_load(here->gradient, k), reach);
      allowed[k][0] = cs_min(allowed[k][0], rise[k]);
      allowed[k][1] = cs_max(allowed[k][1], rise[k]);
      reached[k][0] = cs_min(reached[k][0], along);
      reached[k][1] = cs_max(reached[k][1], along);
    }
  }
  CS_FOR_COMPONENTS(here->stride, k) {
    shares[k] = limits.shares && limits.only_tighten ? limits.shares[here->index * here->stride + k] : 1;
    CS_FOR_COMPONENTS(2, side) {
      const cs_real_t change = (terms->flux ? 2 : 1) * fabs(reached[k][side]), room = fabs(allowed[k][side]);
      if (shares[k] * change > room)
        shares[k] = room / change;
    }
    vec_put(here->gradient, k, vec_scale(1 - strength + strength * shares[k], vec_load(here->gradient, k)));
  }
}

CS_KERNEL_FOR(gradient_limit, gradient_args_t, a, cell, form, CS_STRIDES(CS_SLOPED))
{
  CS_LOCAL_PART(here, &a->field, form, cell);
  cs_real_t shares[CS_MAX_STRIDE];
  limit_gradient(&a->geometry, cell, &here, &a->terms, a->limits, shares);
  if (a->limits.shares)
    cs_store_own(a->limits.shares, here.index, CS_PART_STRIDE(form), shares);
  cs_store(a->gradient, here.index, 3 * CS_PART_STRIDE(form), here.gradient);
}

// The mean of the field's gradient over the volume of a cell and its neighbours, in which a sliver counts for little.
CS_KERNEL_FOR(gradient_widen, gradient_args_t, a, cell, form, 1, 3, 6)
{
  const cs_geometry_t *g = &a->geometry;
  cs_real_t gradient[3 * CS_MAX_STRIDE], volume = g->volume[cell];
  CS_FOR_DERIVATIVES(form, k)
    gradient[k] = volume * a->field.gradient[cell * 3 * form + k];
  CS_FOR_FACES(g, cell, f) {
    const cs_real_t weight = g->volume[f.other];
    CS_FOR_DERIVATIVES(form, k)
      gradient[k] = fma(weight, a->field.gradient[(cs_index_t)f.other * 3 * form + k], gradient[k]);
    volume += weight;
  }
  const cs_real_t scale = 1 / volume;
  CS_FOR_DERIVATIVES(form, k)
    gradient[k] *= scale;
  cs_store(a->gradient, cell, 3 * form, gradient);
}
