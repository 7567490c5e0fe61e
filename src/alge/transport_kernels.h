#pragma once

#include "alge/transport.h"

typedef struct {
  int form;
  cs_geometry_t geometry;
  cs_field_t field;
  cs_terms_t terms;
  cs_real_t *result;
  cs_real_t *diagonal, *value, *shift; // of the matrix
} transport_args_t;

// Convection or diffusion alone, per volume.
CS_INLINE void transport_apply(const transport_args_t *a, cs_index_t cell, int form, const cs_terms_t *terms,
                               cs_real_t sign)
{
  const cs_geometry_t *g = &a->geometry;
  CS_LOCAL_PART(here, &a->field, form, cell);
  const cs_real_t volume = g->volume[cell];
  cs_real_t gain[CS_MAX_STRIDE] = {0};
  CS_FOR_FACES(g, cell, f) {
    if (f.boundary < 0) {
      cs_pass_inside(g, f, &here, terms, gain);
    } else {
      const cs_passage_t p = cs_passage(g, f, terms);
      const cs_rim_t rim = cs_rim(g, f, &here);
      CS_FOR_COMPONENTS(here.stride, k)
        gain[k] += p.diffusion * (rim.value[k] - rim.inside[k]) - p.flux * (rim.value[k] - here.value[k]);
    }
  }
  const cs_real_t scale = sign / volume;
  CS_FOR_COMPONENTS(here.stride, k)
    gain[k] *= scale;
  cs_store(a->result, here.index, CS_PART_STRIDE(form), gain);
}

CS_KERNEL_FOR(transport_laplacian, transport_args_t, a, cell, form, CS_FORMS)
{
  const cs_terms_t terms = {NULL, CS_CONVECTION_CENTRED, 1, NULL, 0, NULL, NULL, NULL, NULL, 0};
  transport_apply(a, cell, form, &terms, a->terms.diffusivity);
}

CS_KERNEL_FOR(transport_convection, transport_args_t, a, cell, form, CS_FORMS)
{
  const cs_terms_t terms = {a->terms.flux, a->terms.convection, 0, NULL, 0, NULL, NULL, NULL, NULL, 0};
  transport_apply(a, cell, form, &terms, -1);
}

CS_INLINE cs_real_t transport_inertia(const transport_args_t *a, cs_index_t cell)
{
  return a->geometry.volume[cell] * (a->terms.rate + (a->terms.cell_rate ? a->terms.cell_rate[cell] : 0));
}

// The matrix's entry for the other cell. It is upwinded as far as the scheme is, and further where neither diffusion
// nor inertia would keep the matrix near diagonal dominance. Both cells add the same diffusion, so it stays
// conservative.
CS_INLINE cs_real_t transport_coupling(const transport_args_t *a, cs_face_t f, cs_passage_t p, cs_real_t conductance,
                                       cs_real_t inertia)
{
  const cs_real_t diffusion = p.diffusivity * conductance;
  const cs_convection_t scheme = a->terms.convection;
  // Blended is half as dissipative as upwind. But on an irregular mesh, through their gradients, it and TVD can answer
  // more strongly than upwind, and with too weak a matrix the long steps of a steady flow swing to and fro.
  const bool irregular = !a->geometry.regular;
  const cs_real_t strength = scheme == CS_CONVECTION_BLENDED            ? (irregular && a->terms.cell_rate ? 1.5 : 0.5)
                             : scheme == CS_CONVECTION_TVD && irregular ? 2
                                                                        : 1;
  cs_real_t added = strength * cs_scheme_share(&a->terms, p) * p.upwinding;
  const cs_real_t lacking = p.upwinding - diffusion;
  if (lacking - inertia / 2 > added)
    added = cs_max(added, lacking - cs_max(inertia, transport_inertia(a, f.other)) / 2);
  return p.flux * p.share - diffusion - added;
}

// Adds what enters through a boundary face, and returns the face's part of the diagonal.
CS_INLINE cs_real_t transport_through_boundary(const transport_args_t *a, cs_face_t f, const cs_local_t *here,
                                               cs_real_t gain[])
{
  const cs_geometry_t *g = &a->geometry;
  const cs_passage_t p = cs_passage(g, f, &a->terms);
  const cs_rim_t rim = cs_rim(g, f, here);
  const cs_real_t carried = p.flux * cs_outflow_share(p, &rim), skewed = p.flux * cs_inside_share(p, &rim);
  const cs_real_t lost = rim.kind == CS_FACE_GIVEN ? a->terms.backflow * rim.weight * cs_max(-p.flux, 0) : 0;
  CS_FOR_COMPONENTS(here->stride, k) {
    const cs_real_t own = here->value[k];
    gain[k] += (p.diffusion - carried) * (rim.value[k] - rim.inside[k]) - skewed * (rim.inside[k] - own) - lost * own;
  }
  const cs_real_t diffusion = p.diffusivity * g->implicit_conductance[f.id];
  if (CS_STRIDE_OF(here->form) == 3 && rim.kind == CS_FACE_WEDGE) {
    const vec_t area = cs_face_area(g, f), sideways = vec_across(area, g->wedge_normal);
    return diffusion * vec_dot(sideways, sideways) / vec_dot(area, area);
  }
  return (1 - rim.weight) * (diffusion - carried) + lost;
}

// The result is the cell's imbalance, and the matrix is nearly its derivative.
CS_KERNEL_FOR(transport_assemble, transport_args_t, a, cell, form, CS_FORMS)
{
  const cs_geometry_t *g = &a->geometry;
  const cs_terms_t *terms = &a->terms;
  CS_LOCAL_PART(here, &a->field, form, cell);
  const cs_real_t inertia = transport_inertia(a, cell);
  const cs_real_t sink = terms->sink ? g->volume[cell] * terms->sink[cell] : 0;
  cs_real_t gain[CS_MAX_STRIDE], diagonal = inertia + sink;
  CS_FOR_COMPONENTS(here.stride, k) {
    const cs_index_t i = here.index * here.stride + k;
    gain[k] = inertia * ((terms->rest ? terms->rest[i] : 0) - here.value[k]) - sink * here.value[k];
    if (terms->source)
      gain[k] += g->volume[cell] * terms->source[i];
  }
  CS_FOR_FACES(g, cell, f) {
    if (f.boundary >= 0) {
      diagonal += transport_through_boundary(a, f, &here, gain);
      continue;
    }
    const cs_real_t conductance = g->implicit_conductance[f.id];
    const cs_passage_t p = cs_pass_inside(g, f, &here, terms, gain);
    const cs_real_t coupling = transport_coupling(a, f, p, conductance, inertia),
                    value = f.other == cell ? 0 : coupling;
    diagonal -= value;
    if (here.part == 0)
      a->value[f.slot] = value;
  }
  if (here.part == 0)
    a->diagonal[cell] = diagonal;
  cs_store(a->result, here.index, CS_PART_STRIDE(form), gain);
}

// Adds planes of symmetry to a vector's matrix. They hold only the part across them: each component gets its row's sum
// of that projection, the least of which goes on the diagonal that they share.
CS_KERNEL(transport_free_slip, transport_args_t, a, cell)
{
  const cs_geometry_t *g = &a->geometry;
  vec_t held = vec(0, 0, 0);
  CS_FOR_FACES(g, cell, f)
    if (f.boundary >= 0 && cs_rim_kind(&a->field.conditions, f) == CS_FACE_SYMMETRY) {
      const vec_t area = cs_face_area(g, f), sizes = vec(fabs(area.x), fabs(area.y), fabs(area.z));
      const cs_real_t diffusion = cs_passage(g, f, &a->terms).diffusivity * g->implicit_conductance[f.id];
      held = vec_add(held, diffusion * (sizes.x + sizes.y + sizes.z) / vec_dot(area, area), sizes);
    }
  const cs_real_t least = cs_min(held.x, cs_min(held.y, held.z));
  a->diagonal[cell] += least;
  vec_store(a->shift, cell, vec_sub(held, vec(least, least, least)));
}

typedef struct {
  cs_real_t *values, *change;
  bool positive;
} transport_update_args_t;

CS_KERNEL(transport_update, transport_update_args_t, a, i)
{
  a->values[i] += a->positive ? cs_max(-0.9 * a->values[i], a->change[i]) : a->change[i];
}
