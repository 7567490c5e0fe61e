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
  const cs_real_t biased = cs_scheme_share(scheme, p);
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

// Barth and Jespersen's limiter of a cell's gradient. If the terms have a flux, it is TVD's: it looks a whole cell
// away, and acts only as far as the scheme does. shares gets what it would leave of each component.
CS_INLINE void cs_limit(const cs_geometry_t *g, cs_index_t cell, cs_local_t *here, const cs_terms_t *terms,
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
        strength = cs_max(strength, cs_scheme_share(terms->convection, cs_passage(g, f, terms)));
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
