// What convection and diffusion carry through one face, for kernels. Convection is taken as flux * (face value - cell
// value), so that a uniform field stays uniform whatever is left of the flux's divergence.
#pragma once

#include "alge/field.h"

// A face's part in the terms.
typedef struct {
  cs_real_t flux;                   // out of the cell
  cs_real_t diffusivity, diffusion; // the second is times the conductance
  cs_real_t upwinding;              // the diffusion that would turn centred convection into upwind
  bool convects;
} cs_passage_t;

CS_INLINE cs_passage_t cs_passage(const cs_geometry_t *g, cs_face_t f, const cs_terms_t *terms)
{
  cs_passage_t p = {0, terms->diffusivity, 0, 0, terms->flux != NULL};
  if (terms->face_diffusivity)
    p.diffusivity += terms->face_diffusivity[f.id];
  if (p.diffusivity != 0)
    p.diffusion = p.diffusivity * g->conductance[f.id];
  if (p.convects) {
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

// The scheme's own rise to an interior face, given the rise to the other cell, the centred one to the face, the rise
// upwind, and what the upwind cell's slope gives over reach: the way to the face, or for van Leer that between the
// cells.
CS_INLINE cs_real_t cs_scheme_rise(cs_convection_t scheme, bool irregular, cs_real_t rise, cs_real_t centred,
                                   cs_real_t upwind, cs_real_t sloped)
{
  // A value downwind of the two cells' mean makes kinetic energy, and on an irregular mesh keeps a front from settling.
  if (scheme == CS_CONVECTION_BLENDED)
    return cs_between((upwind + sloped + centred) / 2, upwind, rise / 2);
  if (scheme != CS_CONVECTION_TVD)
    return upwind + sloped;
  if (irregular) // the gradient has been limited
    return cs_between(upwind + sloped, upwind, rise / 2);
  const cs_real_t behind = 2 * sloped - rise; // the rise over the cell upwind
  const cs_real_t limited = behind * rise > 0 ? upwind + 2 * behind / (behind + rise) * (centred - upwind) : upwind;
  return cs_between(limited, upwind, rise - upwind);
}

// Adds what enters the cell through an interior face.
CS_INLINE void cs_pass_inside(const cs_geometry_t *g, cs_face_t f, const cs_local_t *here, cs_convection_t scheme,
                              cs_passage_t p, cs_real_t gain[])
{
  const cs_real_t biased = cs_scheme_share(scheme, p), share = cs_face_share(g, f);
  const bool outwards = p.flux > 0, irregular = here->corrected && !g->regular;
  const bool follows_slope = here->corrected && biased > 0 && scheme != CS_CONVECTION_UPWIND;
  vec_t skew = vec(0, 0, 0), reach = skew, oblique = skew; // oblique: the part of the area that the two cells miss
  if (irregular || follows_slope) {
    const vec_t r = cs_to_face(g, f), d = cs_to_other(g, f);
    skew = vec_add(r, -share, d);
    if (follows_slope)
      reach = scheme == CS_CONVECTION_TVD && !irregular ? d : outwards ? r : vec_sub(r, d);
    if (irregular && p.diffusivity != 0)
      oblique = vec_add(vec_scale(p.diffusivity, cs_face_area(g, f)), -p.diffusion, d);
  }
  CS_FOR_COMPONENTS(here->stride, k) {
    const cs_real_t rise = cs_rise_inside(f, here, k);
    const vec_t own = vec_load(here->gradient, k);
    const vec_t other =
        irregular || (follows_slope && !outwards) ? cs_gradient_at(here->field, here->stride, f.other, k) : own;
    cs_real_t to_face = share * rise;
    if (irregular) {
      const vec_t slope = vec_mix(own, other, share);
      to_face += vec_dot(slope, skew);
      if (p.diffusivity != 0)
        gain[k] += vec_dot(slope, oblique);
    }
    if (biased > 0)
      to_face +=
          biased * (cs_scheme_rise(here->corrected ? scheme : CS_CONVECTION_UPWIND, irregular, rise, to_face,
                                   outwards ? 0 : rise, here->corrected ? vec_dot(outwards ? own : other, reach) : 0) -
                    to_face);
    if (p.diffusivity != 0)
      gain[k] = fma(p.diffusion, rise, gain[k]);
    if (p.convects)
      gain[k] = fma(-p.flux, to_face, gain[k]);
  }
}

// The share of a boundary's own value in what leaves through it. Only diffusion can carry that value against the flow.
CS_INLINE cs_real_t cs_outflow_share(cs_passage_t p, const cs_rim_t *rim)
{
  return rim->kind == CS_FACE_GIVEN && p.flux > p.diffusion ? p.diffusion / p.flux : 1;
}

// The share that the flow carries of the rise from the cell to the inside of a boundary face. What flows in with no
// value given would extrapolate from downwind, so there it fades as convection outweighs diffusion.
CS_INLINE cs_real_t cs_inside_share(cs_passage_t p, const cs_rim_t *rim)
{
  return -p.flux > 2 * p.diffusion ? 1 - rim->weight * (1 + 2 * p.diffusion / p.flux) : 1;
}

// The shares of its gradient that a limiter last left a field, if they are kept. Once they only fall, it cannot dither.
typedef struct {
  cs_real_t *shares;
  bool only_tighten;
} cs_limits_t;

// Barth and Jespersen's limiter of a cell's gradient. If the terms have a flux, it is TVD's: it looks a whole cell
// away, and acts only as far as the scheme does. here is without a gradient. shares gets what it would leave of each
// component.
CS_INLINE void cs_limit(const cs_geometry_t *g, cs_index_t cell, const cs_local_t *here, const cs_terms_t *terms,
                        cs_limits_t limits, cs_real_t gradient[], cs_real_t shares[])
{
  cs_real_t allowed[CS_MAX_STRIDE][2] = {{0}}, reached[CS_MAX_STRIDE][2] = {{0}}; // the largest fall, and rise
  cs_real_t strength = terms->flux ? 0 : 1;
  CS_FOR_FACES(g, cell, f) {
    cs_real_t rise[CS_MAX_STRIDE];
    const vec_t reach = vec_scale(terms->flux ? 2 : 1, cs_to_face(g, f));
    if (terms->flux && f.boundary < 0)
      strength = cs_max(strength, cs_scheme_share(terms->convection, cs_passage(g, f, terms)));
    cs_rise_to_other(g, f, here, NULL, rise);
    CS_FOR_COMPONENTS(here->stride, k) {
      const cs_real_t along = vec_dot(vec_load(gradient, k), reach);
      allowed[k][0] = cs_max(allowed[k][0], -rise[k]);
      allowed[k][1] = cs_max(allowed[k][1], rise[k]);
      reached[k][0] = cs_max(reached[k][0], -along);
      reached[k][1] = cs_max(reached[k][1], along);
    }
  }
  CS_FOR_COMPONENTS(here->stride, k) {
    shares[k] = limits.shares && limits.only_tighten ? limits.shares[cell * here->stride + k] : 1;
    CS_FOR_COMPONENTS(2, side)
      if (shares[k] * reached[k][side] > allowed[k][side])
        shares[k] = allowed[k][side] / reached[k][side];
    vec_put(gradient, k, vec_scale(1 - strength + strength * shares[k], vec_load(gradient, k)));
  }
}
