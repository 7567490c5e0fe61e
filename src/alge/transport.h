// What convection and diffusion carry through one face, for kernels. Convection is taken as flux * (face value - cell
// value), so that a uniform field stays uniform whatever is left of the flux's divergence.
#pragma once

#include "alge/field.h"

// A face's part in the terms.
typedef struct {
  cs_real_t flux;                   // out of the cell
  cs_real_t diffusivity, diffusion; // the second is times the conductance
  cs_real_t upwinding;              // the diffusion that would turn centred convection into upwind
} cs_passage_t;

CS_INLINE cs_passage_t cs_passage(const cs_geometry_t *g, cs_face_t f, const cs_terms_t *terms)
{
  cs_passage_t p = {0, terms->diffusivity, 0, 0};
  if (terms->face_diffusivity)
    p.diffusivity += terms->face_diffusivity[f.id];
  if (p.diffusivity != 0)
    p.diffusion = p.diffusivity * g->conductance[f.id];
  if (terms->flux) {
    p.flux = f.sign * terms->flux[f.id];
    p.upwinding = p.flux * (cs_face_share(g, f) - (p.flux > 0 ? 0 : 1));
  }
  return p;
}

// How far an interior face's value moves from the centred one towards the scheme's own, from 0 to 1.
CS_INLINE cs_real_t cs_scheme_share(cs_convection_t scheme, cs_passage_t p)
{
  if (scheme < CS_CONVECTION_BLENDED)
    return scheme > CS_CONVECTION_CENTRED ? 1 : 0;
  return p.upwinding > p.diffusion ? 1 - p.diffusion / p.upwinding : 0;
}

CS_INLINE cs_real_t cs_between(cs_real_t value, cs_real_t a, cs_real_t b)
{
  return cs_min(cs_max(value, cs_min(a, b)), cs_max(a, b));
}

// The scheme's own rise to an interior face, given the rise to the other cell and the centred one to the face.
CS_INLINE cs_real_t cs_scheme_rise(const cs_geometry_t *g, cs_face_t f, const cs_field_t *field, int stride, int k,
                                   cs_convection_t scheme, bool outwards, cs_real_t rise, cs_real_t centred)
{
  const cs_real_t upwind = outwards ? 0 : rise;
  if (scheme == CS_CONVECTION_UPWIND)
    return upwind;
  const vec_t slope = cs_gradient_at(field, stride, outwards ? f.cell : f.other, k), d = cs_to_other(g, f);
  if (scheme == CS_CONVECTION_TVD) {
    const cs_real_t behind = 2 * vec_dot(slope, d) - rise; // the rise over the cell upwind
    return behind * rise > 0 ? cs_between(upwind + 2 * behind / (behind + rise) * (centred - upwind), 0, rise) : upwind;
  }
  const cs_real_t linear = upwind + vec_dot(slope, vec_add(cs_to_face(g, f), outwards ? 0 : -1, d));

  // A value downwind of the two cells' mean would make kinetic energy.
  return scheme == CS_CONVECTION_BLENDED ? cs_between((linear + centred) / 2, upwind, rise / 2) : linear;
}

// Adds what enters the cell through an interior face.
CS_INLINE void cs_pass_inside(const cs_geometry_t *g, cs_face_t f, const cs_field_t *field, int stride, bool corrected,
                              cs_convection_t scheme, cs_passage_t p, cs_real_t gain[])
{
  const cs_real_t biased = cs_scheme_share(scheme, p), share = corrected || p.flux != 0 ? cs_face_share(g, f) : 0;
  vec_t skew = vec(0, 0, 0), oblique = vec(0, 0, 0); // oblique: the part of the area that the two cells miss
  if (corrected && p.flux != 0)
    skew = cs_face_skew(g, f);
  if (corrected && p.diffusivity != 0)
    oblique = vec_add(vec_scale(p.diffusivity, cs_face_area(g, f)), -p.diffusion, cs_to_other(g, f));
  CS_FOR_COMPONENTS(stride, k) {
    const cs_real_t rise = cs_field_at(field, stride, f.other, k) - cs_field_at(field, stride, f.cell, k);
    cs_real_t to_face = share * rise;
    if (corrected) {
      const vec_t slope = cs_face_gradient(g, f, field, stride, k);
      to_face += vec_dot(slope, skew);
      gain[k] += vec_dot(slope, oblique);
    }
    if (biased > 0)
      to_face += biased * (cs_scheme_rise(g, f, field, stride, k, corrected ? scheme : CS_CONVECTION_UPWIND, p.flux > 0,
                                          rise, to_face) -
                           to_face);
    gain[k] = fma(p.diffusion, rise, fma(-p.flux, to_face, gain[k]));
  }
}

// The share of a boundary's own value in what leaves through it. Only diffusion can carry that value against the flow.
CS_INLINE cs_real_t cs_outflow_share(cs_passage_t p, const cs_rim_t *rim)
{
  return rim->kind == CS_FACE_GIVEN && p.flux > p.diffusion ? p.diffusion / p.flux : 1;
}
