// The projection takes mobility * grad potential from the velocity, with the potential that leaves no divergence. The
// mobility is each cell's own time step in a steady flow; else it is 1, and the potential holds the step.
#pragma once

#include "alge/field.h"
#include "cellstride/cs_flow.h"

typedef struct {
  int corrected; // for an irregular mesh
  cs_geometry_t geometry;
  const unsigned char *type; // of boundary faces
  cs_field_t velocity, pressure, potential;
  const cs_real_t *lift, *acceleration, *stiffness, *pseudo_rate;
  cs_real_t rate, rest_trend, density, viscosity, pressure_per_potential;
  cs_real_t *flux, *defect, *old_defect, *shortfall;
  cs_real_t *new_velocity, *new_pressure;
  cs_real_t *diagonal, *value; // of the Laplacian
  cs_lnum_t n_cells;
} projection_args_t;

// Pressure drives a flux through interior faces and outlets.
CS_INLINE bool feels_pressure(const projection_args_t *a, cs_face_t f)
{
  return f.boundary < 0 || a->type[f.boundary] == CS_OUTLET;
}

CS_INLINE cs_real_t face_mobility(const projection_args_t *a, cs_face_t f)
{
  return a->pseudo_rate ? (1 / a->pseudo_rate[f.cell] + 1 / a->pseudo_rate[f.other]) / 2 : 1;
}

CS_INLINE cs_real_t face_coefficient(const projection_args_t *a, cs_face_t f)
{
  return feels_pressure(a, f) ? face_mobility(a, f) * a->geometry.implicit_conductance[f.id] : 0;
}

CS_INLINE cs_real_t scalar_rise(const projection_args_t *a, cs_face_t f, const cs_field_t *field, const cs_real_t *lift)
{
  CS_LOCAL(here, field, 1, f.cell);
  cs_real_t rise[CS_MAX_STRIDE];
  cs_rise_to_other(&a->geometry, f, &here, lift, rise);
  return rise[0];
}

// The other cell's share in a flux. On an irregular mesh the nearer cell has the smaller one, as it has of the volume
// between them. Divergence is then the transpose of the gradient, and a sliver's velocity cannot drive its neighbours.
CS_INLINE cs_real_t flux_share(const cs_geometry_t *g, cs_face_t f, bool corrected)
{
  return corrected ? 1 - cs_face_share(g, f) : cs_face_share(g, f);
}

CS_INLINE vec_t flux_mix(const cs_geometry_t *g, cs_face_t f, bool corrected, const cs_real_t vectors[])
{
  return vec_mix(vec_load(vectors, f.cell), vec_load(vectors, f.other), flux_share(g, f, corrected));
}

// The flux of a gradient by its cells' vectors, measured along the line between them.
CS_INLINE cs_real_t wide_flux(const projection_args_t *a, cs_face_t f, bool corrected, const cs_real_t vectors[])
{
  const cs_geometry_t *g = &a->geometry;
  return vec_dot(flux_mix(g, f, corrected, vectors),
                 corrected ? vec_scale(g->conductance[f.id], cs_to_other(g, f)) : cs_face_area(g, f));
}

CS_KERNEL(projection_assemble, projection_args_t, a, cell)
{
  cs_real_t diagonal = 0;
  CS_FOR_FACES(&a->geometry, cell, f) {
    const cs_real_t coefficient = f.boundary < 0 && f.other == cell ? 0 : face_coefficient(a, f);
    a->value[f.slot] = f.boundary < 0 ? -coefficient : 0;
    diagonal += coefficient;
  }
  a->diagonal[cell] = diagonal;
}

// The flux that interpolation misses at a skewed interior face. It would feed the noise of a flow that the mesh does
// not resolve, so it fades beyond a cell Reynolds number of 30.
CS_INLINE cs_real_t skew_flux(const projection_args_t *a, cs_face_t f, vec_t velocity)
{
  const cs_geometry_t *g = &a->geometry;
  const vec_t d = cs_to_other(g, f), skew = vec_add(cs_to_face(g, f), -flux_share(g, f, true), d);
  const cs_real_t resolved = 30 * a->viscosity * 30 * a->viscosity;
  CS_LOCAL(here, &a->velocity, CS_CORRECTED + 3, f.cell);
  CS_LOCAL_BEYOND(there, &here, f);
  cs_real_t missed[3];
  CS_FOR_COMPONENTS(3, k)
    missed[k] = vec_dot(cs_face_gradient(&here, &there, k, cs_face_share(g, f)), skew);
  return vec_dot(vec_load(missed, 0), cs_face_area(g, f)) * resolved /
         (resolved + vec_dot(velocity, velocity) * vec_dot(d, d));
}

// Momentum interpolation. The defect obeys an equation of its own, so that neither a small step nor the relaxation
// changes it: d defect / dt + stiffness * (defect - skew flux) = the excess of the face's acceleration over its cells'.
CS_KERNEL_FOR(projection_predict_flux, projection_args_t, a, face, corrected, 0, 1)
{
  const cs_geometry_t *g = &a->geometry;
  const cs_face_t f = cs_face_at(g, face);
  cs_real_t velocity[3], defect = 0;
  if (!corrected) {
    cs_face_values(g, f, &a->velocity, 3, velocity);
  } else if (f.boundary >= 0) {
    cs_face_values(g, f, &a->velocity, CS_CORRECTED + 3, velocity);
  } else {
    vec_put(velocity, 0, flux_mix(g, f, true, a->velocity.values));
    defect = skew_flux(a, f, vec_load(velocity, 0));
  }
  if (a->acceleration && feels_pressure(a, f)) {
    const cs_real_t rate = a->pseudo_rate ? 1 / face_mobility(a, f) : a->rate, own = a->stiffness[f.cell],
                    stiffness = fma(flux_share(g, f, corrected), a->stiffness[f.other] - own, own);
    const cs_real_t excess = -g->conductance[face] * scalar_rise(a, f, &a->pressure, a->lift) / a->density -
                             wide_flux(a, f, corrected, a->acceleration);
    cs_real_t rest = a->defect[face];
    if (a->old_defect) {
      const cs_real_t old = a->old_defect[face];
      a->old_defect[face] = rest;
      rest += a->rest_trend * (rest - old);
    }
    defect = (rate * rest + stiffness * defect + excess) / (rate + stiffness);
  }
  a->defect[face] = defect;
  const bool shut = !feels_pressure(a, f) && a->type[f.boundary] != CS_INLET &&
                    cs_rim_kind(&a->velocity.conditions, f) != CS_FACE_WEDGE;
  a->flux[face] = shut ? 0 : vec_dot(vec_load(velocity, 0), cs_face_area(g, f)) + defect;
}

// The right-hand side for the potential, and the rotational form's part of the pressure's change: what viscosity, and
// in a steady flow convection too, would set against the divergence. All of that would be unstable, so it takes half. A
// sliver's outflow is its neighbours' doing, and is spread over their volume.
CS_KERNEL(projection_shortfall, projection_args_t, a, cell)
{
  const cs_geometry_t *g = &a->geometry;
  cs_real_t outflow = 0, from_outlets = 0, conductance = 0, room = g->volume[cell], viscosity = a->viscosity;
  CS_FOR_FACES(g, cell, f) {
    outflow += f.sign * a->flux[f.id];
    if (f.boundary >= 0)
      from_outlets += face_coefficient(a, f) * a->potential.conditions.value[f.boundary];
    if (a->pseudo_rate)
      conductance += g->conductance[f.id];
    if (a->corrected)
      room = cs_max(room, g->volume[f.other]);
  }
  if (a->pseudo_rate)
    viscosity = cs_max(viscosity, a->stiffness[cell] * g->volume[cell] / conductance);
  if (a->new_pressure)
    a->new_pressure[cell] -= a->density * viscosity / 2 * outflow / room;
  a->shortfall[cell] = from_outlets - outflow;
}

// The right-hand side for a potential that, added to the pressure, would leave the acceleration without divergence.
CS_KERNEL(projection_imbalance, projection_args_t, a, cell)
{
  cs_real_t sum = 0;
  CS_FOR_FACES(&a->geometry, cell, f)
    sum += face_coefficient(a, f) * scalar_rise(a, f, &a->pressure, a->lift);
  a->shortfall[cell] = sum;
}

// What the matrix misses of the flux that the potential takes from the cells' velocities and the face's defect.
CS_INLINE cs_real_t oblique_flux(const projection_args_t *a, cs_face_t f, cs_real_t rise)
{
  const cs_geometry_t *g = &a->geometry;
  const cs_real_t *gradient = a->potential.gradient;
  return face_mobility(a, f) *
         ((g->conductance[f.id] - g->implicit_conductance[f.id]) * rise - wide_flux(a, f, true, gradient) +
          vec_dot(flux_mix(g, f, true, gradient), cs_face_area(g, f)));
}

// The net outflow that the potential takes away: minus the matrix's product, with the part that it misses.
CS_KERNEL(projection_apply, projection_args_t, a, cell)
{
  cs_real_t sum = 0;
  CS_FOR_FACES(&a->geometry, cell, f)
    if (feels_pressure(a, f)) {
      const cs_real_t rise = scalar_rise(a, f, &a->potential, NULL);
      sum += face_coefficient(a, f) * rise + oblique_flux(a, f, rise);
    }
  a->shortfall[cell] = sum;
}

CS_KERNEL(projection_correct_obliquely, projection_args_t, a, face)
{
  const cs_face_t f = cs_face_at(&a->geometry, face);
  if (feels_pressure(a, f))
    a->flux[face] -= oblique_flux(a, f, scalar_rise(a, f, &a->potential, NULL));
}

typedef struct {
  cs_real_t *sum;
  const cs_real_t *term;
} projection_add_args_t;

CS_KERNEL(projection_add, projection_add_args_t, a, cell)
{
  a->sum[cell] += a->term[cell];
}

CS_KERNEL_FOR(projection_correct_flux, projection_args_t, a, face, corrected, 0, 1)
{
  const cs_face_t f = cs_face_at(&a->geometry, face);
  if (!feels_pressure(a, f))
    return;
  const cs_real_t rise = scalar_rise(a, f, &a->potential, NULL);
  a->flux[face] -= face_coefficient(a, f) * rise;
  a->defect[face] -=
      face_mobility(a, f) * (a->geometry.conductance[face] * rise - wide_flux(a, f, corrected, a->potential.gradient));
}

// Over ghosts too, which need only the pressure from their owners.
CS_KERNEL(projection_correct_cells, projection_args_t, a, cell)
{
  const cs_real_t mobility = a->pseudo_rate ? 1 / a->pseudo_rate[cell] : 1;
  vec_store(a->new_velocity, cell,
            vec_add(vec_load(a->new_velocity, cell), -mobility, vec_load(a->potential.gradient, cell)));
  if (a->new_pressure && cell < a->n_cells)
    a->new_pressure[cell] += a->pressure_per_potential * a->potential.values[cell];
}
