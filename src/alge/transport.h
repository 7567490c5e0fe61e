// What convection and diffusion carry through one face, for kernels. Convection is taken as flux * (face value - cell
// value), so that a uniform field stays uniform whatever is left of the flux's divergence.
#pragma once

#include "alge/field.h"

#define cs_scheme_needs_gradient(scheme) ((scheme) >= CS_CONVECTION_LINEAR_UPWIND)

// A face's part in the terms.
typedef struct {
  cs_real_t flux;                   // out of the cell
  cs_real_t diffusivity, diffusion; // the second is times the conductance
  cs_real_t share;                  // of the other cell in the face's value
  cs_real_t upwinding;              // the diffusion that would turn centred convection into upwind
} cs_passage_t;

CS_INLINE bool cs_diffuses(const cs_terms_t *terms)
{
  return terms->diffusivity != 0 || terms->face_diffusivity;
}

CS_INLINE cs_passage_t cs_passage(const cs_geometry_t *g, cs_face_t f, const cs_terms_t *terms)
{
  const cs_real_t flux = terms->flux ? terms->flux[f.id] : 0;
  const cs_real_t added = terms->face_diffusivity ? terms->face_diffusivity[f.id] : 0;
  const cs_real_t conductance = cs_diffuses(terms) ? g->conductance[f.id] : 0;
  cs_passage_t p = {f.sign * flux, terms->diffusivity + added, 0, cs_face_share(g, f), 0};
  p.diffusion = p.diffusivity * conductance;
  p.upwinding = p.flux * (p.share - (p.flux > 0 ? 0 : 1));
  return p;
}

// How far an interior face's value moves from the centred one towards the scheme's own, from 0 to 1: just so far that
// the centred part cancels the diffusion. In a time step TVD goes further, for a scalar that flows in with no value
// given has nothing else to damp it. In a steady flow that would dither.
CS_INLINE cs_real_t cs_scheme_share(const cs_terms_t *terms, cs_passage_t p)
{
  if (terms->convection < CS_CONVECTION_BLENDED)
    return terms->convection > CS_CONVECTION_CENTRED ? 1 : 0;
  const cs_real_t centred = p.upwinding > p.diffusion ? p.diffusion / p.upwinding : 1;
  return 1 - (terms->convection == CS_CONVECTION_TVD && terms->rate > 0 ? centred * centred : centred);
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

// A GPU has both at hand. The host loads the one again, rather than branch on what it cannot predict.
CS_INLINE vec_t cs_upwind_slope(const cs_local_t *here, const cs_local_t *there, bool outwards, int k)
{
  if (CS_ON_GPU)
    return outwards ? vec_load(here->gradient, k) : vec_load(there->gradient, k);
  return cs_gradient_at(here->field, here->stride, outwards ? here->index : there->index, k);
}

// Adds what enters the cell through an interior face.
CS_INLINE cs_passage_t cs_pass_inside(const cs_geometry_t *g, cs_face_t f, const cs_local_t *here,
                                      const cs_terms_t *terms, cs_real_t gain[])
{
  const cs_convection_t scheme = terms->convection;
  const bool follows_slope = here->sloped && cs_scheme_needs_gradient(scheme);
  const bool slants = here->corrected && cs_diffuses(terms);
  CS_LOCAL_BEYOND(there, here, f);
  const vec_t zero = vec(0, 0, 0), skew = here->corrected && terms->flux ? vec_load(g->skew, f.id) : zero;
  const vec_t area = slants ? vec_load(g->area, f.id) : zero;
  const vec_t beyond = slants || follows_slope ? vec_load(g->centre, f.other) : zero;
  const cs_passage_t p = cs_passage(g, f, terms);

  const bool outwards = p.flux > 0;
  const bool leans = follows_slope && (CS_ON_GPU || scheme < CS_CONVECTION_BLENDED || p.upwinding > p.diffusion);
  const vec_t d = cs_to_centre(g, f, beyond);
  const vec_t oblique = vec_add(vec_scale(f.sign * p.diffusivity, area), -p.diffusion, d); // what the two cells miss
  const vec_t reach =
      scheme == CS_CONVECTION_TVD && !here->corrected ? d : vec_add(skew, outwards ? p.share : p.share - 1, d);
  cs_real_t rise[CS_MAX_STRIDE], to_face[CS_MAX_STRIDE], sloped[CS_MAX_STRIDE];
  CS_FOR_COMPONENTS(here->stride, k) {
    const vec_t slope = cs_face_gradient(here, &there, k, p.share);
    rise[k] = there.value[k] - here->value[k];
    to_face[k] = here->corrected ? fma(p.share, rise[k], vec_dot(slope, skew)) : p.share * rise[k];
    sloped[k] = !leans ? 0 : vec_dot(cs_upwind_slope(here, &there, outwards, k), reach);
    if (cs_diffuses(terms))
      gain[k] = fma(p.diffusion, rise[k], slants ? gain[k] + vec_dot(slope, oblique) : gain[k]);
  }
  const cs_real_t biased = cs_scheme_share(terms, p);
  if (biased > 0)
    CS_FOR_COMPONENTS(here->stride, k)
      to_face[k] += biased * (cs_scheme_rise(here->sloped ? scheme : CS_CONVECTION_UPWIND, here->corrected, rise[k],
                                             to_face[k], outwards ? 0 : rise[k], sloped[k]) -
                              to_face[k]);
  if (terms->flux)
    CS_FOR_COMPONENTS(here->stride, k)
      gain[k] = fma(-p.flux, to_face[k], gain[k]);
  return p;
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
