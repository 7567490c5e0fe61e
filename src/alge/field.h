// A field's values on faces and its least-squares gradient, for kernels.
#pragma once

#include "alge/geometry.h"
#include "cellstride/cs_operators.h"

enum { CS_MAX_STRIDE = 6 };

// The variants of a kernel on a field: its stride, plus CS_CORRECTED if the kernel reads its gradient.
enum { CS_CORRECTED = 8 };
#define CS_FORMS 1, 3, 6, CS_CORRECTED + 1, CS_CORRECTED + 3, CS_CORRECTED + 6
#define CS_STRIDE_OF(form) ((form) % CS_CORRECTED)
#define CS_IS_CORRECTED(form) ((form) > CS_CORRECTED)

// The constant bound lets a loop unroll before the stride is known, which keeps the arrays that it indexes in
// registers.
#define CS_FOR_COMPONENTS(stride, k) CS_UNROLL for (int k = 0; (k < CS_MAX_STRIDE) & (k < (stride)); k++)
#define CS_FOR_DERIVATIVES(stride, k) CS_UNROLL for (int k = 0; (k < 3 * CS_MAX_STRIDE) & (k < 3 * (stride)); k++)

CS_INLINE cs_real_t cs_field_at(const cs_field_t *field, int stride, cs_index_t cell, int k)
{
  return field->values[cell * stride + k];
}

CS_INLINE vec_t cs_gradient_at(const cs_field_t *field, int stride, cs_index_t cell, int k)
{
  return vec_load(field->gradient, cell * stride + k);
}

// A field as one cell sees it, with the cell's own part at hand. form is a constant in a kernel.
typedef struct {
  const cs_field_t *field;
  int stride;
  bool corrected; // it has a gradient
  cs_real_t value[CS_MAX_STRIDE], gradient[3 * CS_MAX_STRIDE];
} cs_local_t;

CS_INLINE void cs_localize(const cs_field_t *field, int form, cs_index_t cell, cs_local_t *here)
{
  here->field = field;
  here->stride = CS_STRIDE_OF(form);
  here->corrected = CS_IS_CORRECTED(form);
  CS_FOR_COMPONENTS(CS_STRIDE_OF(form), k) {
    here->value[k] = cs_field_at(field, CS_STRIDE_OF(form), cell, k);
    vec_put(here->gradient, k,
            CS_IS_CORRECTED(form) ? cs_gradient_at(field, CS_STRIDE_OF(form), cell, k) : vec(0, 0, 0));
  }
}

#define CS_LOCAL(name, field, form, cell) \
  cs_local_t name;                        \
  cs_localize(field, form, cell, &name)

// A field at a boundary face.
typedef struct {
  cs_face_kind_t kind;
  cs_real_t weight; // of inside in value; 1 unless the conditions are given
  cs_real_t inside[CS_MAX_STRIDE], value[CS_MAX_STRIDE];
} cs_rim_t;

CS_INLINE cs_face_kind_t cs_rim_kind(const cs_conditions_t *conditions, cs_face_t f)
{
  return conditions->kind ? (cs_face_kind_t)conditions->kind[f.boundary] : CS_FACE_GIVEN;
}

// Halfway between a vector and its image beyond the face: its reflection, or in a wedge the two that make a rotation.
CS_INLINE vec_t cs_mirror(const cs_geometry_t *g, cs_face_t f, cs_face_kind_t kind, vec_t v)
{
  const vec_t turned = kind == CS_FACE_WEDGE ? vec_add(v, -2, vec_along(v, g->wedge_normal)) : v;
  return vec_mix(v, vec_add(turned, -2, vec_along(turned, vec_load(g->area, f.id))), 0.5);
}

CS_INLINE cs_rim_t cs_rim(const cs_geometry_t *g, cs_face_t f, const cs_local_t *here)
{
  const cs_conditions_t *c = &here->field->conditions;
  cs_rim_t rim;
  rim.kind = cs_rim_kind(c, f);
  rim.weight = rim.kind != CS_FACE_GIVEN ? 1 : c->weight ? c->weight[f.boundary] : 0;
  const vec_t skew = cs_face_skew(g, f), r = cs_to_face(g, f);
  CS_FOR_COMPONENTS(here->stride, k) {
    const vec_t slope = vec_load(here->gradient, k);
    rim.inside[k] = here->corrected ? here->value[k] + vec_dot(slope, skew) : here->value[k];
    rim.value[k] = rim.weight * rim.inside[k];
    if (rim.kind == CS_FACE_GIVEN && c->value)
      rim.value[k] += c->value[(cs_index_t)f.boundary * here->stride + k];
    if (rim.kind == CS_FACE_FREE && here->corrected)
      rim.value[k] = here->value[k] + vec_dot(slope, r);
  }
  if (here->stride == 3 && rim.kind >= CS_FACE_SYMMETRY)
    vec_put(rim.value, 0, cs_mirror(g, f, rim.kind, vec_load(rim.inside, 0)));
  return rim;
}

// The field's rise from the cell's centre to the other cell's.
CS_INLINE cs_real_t cs_rise_inside(cs_face_t f, const cs_local_t *here, int k)
{
  return cs_field_at(here->field, here->stride, f.other, k) - here->value[k];
}

CS_INLINE vec_t cs_face_gradient(cs_face_t f, const cs_local_t *here, int k, cs_real_t share)
{
  return vec_mix(vec_load(here->gradient, k), cs_gradient_at(here->field, here->stride, f.other, k), share);
}

// The field's rise to the other cell's centre, or to a boundary face's. lift, if not NULL, holds for each face a rise
// of a scalar that does not count: what a body force explains of a pressure's. Returns the conditions' weight, 0
// inside.
CS_INLINE cs_real_t cs_rise_to_other(const cs_geometry_t *g, cs_face_t f, const cs_local_t *here, const cs_real_t *lift,
                                     cs_real_t rise[])
{
  cs_real_t weight = 0;
  if (f.boundary < 0) {
    CS_FOR_COMPONENTS(here->stride, k)
      rise[k] = cs_rise_inside(f, here, k);
  } else {
    const cs_rim_t rim = cs_rim(g, f, here);
    CS_FOR_COMPONENTS(here->stride, k)
      rise[k] = rim.value[k] - here->value[k];
    weight = rim.weight;
  }
  if (here->stride == 1 && lift)
    rise[0] -= (1 - weight) * f.sign * lift[f.id];
  return weight;
}

// The field's rise from the cell's centre to the face's.
CS_INLINE void cs_rise_to_face(const cs_geometry_t *g, cs_face_t f, const cs_local_t *here, const cs_real_t *lift,
                               cs_real_t rise[])
{
  cs_rise_to_other(g, f, here, lift, rise);
  if (f.boundary >= 0)
    return;
  const cs_real_t share = cs_face_share(g, f);
  const vec_t skew = cs_face_skew(g, f);
  CS_FOR_COMPONENTS(here->stride, k)
    rise[k] =
        here->corrected ? fma(share, rise[k], vec_dot(cs_face_gradient(f, here, k, share), skew)) : share * rise[k];
}

CS_INLINE void cs_face_values(const cs_geometry_t *g, cs_face_t f, const cs_field_t *field, int form,
                              cs_real_t values[])
{
  CS_LOCAL(here, field, form, f.cell);
  cs_rise_to_face(g, f, &here, NULL, values);
  CS_FOR_COMPONENTS(here.stride, k)
    values[k] += here.value[k];
}

// Multiplies each component's vector by the inverse of m.
CS_INLINE void cs_solve_gradient(sym_t m, int stride, cs_real_t gradient[])
{
  const cs_real_t determinant = sym_determinant(m), scale = determinant > 0 ? 1 / determinant : 0;
  const sym_t adjugate = sym_adjugate(m);
  CS_FOR_COMPONENTS(stride, k)
    vec_put(gradient, k, vec_scale(scale, sym_times(adjugate, vec_load(gradient, k))));
}

// Below this determinant of the sum of d d' / |d|^2, which is 8 in a cube, neighbours are too flat to extrapolate from.
#define CS_FLAT_STENCIL 0.1

// Localizes a field with the gradient that best fits the rises to the cell's neighbours, each taken over its distance.
CS_INLINE void cs_least_squares(const cs_geometry_t *g, cs_index_t cell, const cs_field_t *field, int stride,
                                const cs_real_t *lift, cs_local_t *here)
{
  cs_localize(field, stride, cell, here);
  cs_real_t *gradient = here->gradient;
  sym_t spread = sym_diagonal(g->unused);
  bool any_free = false;

  CS_FOR_FACES(g, cell, f) {
    if (f.boundary >= 0 && cs_rim_kind(&field->conditions, f) == CS_FACE_FREE) {
      any_free = true;
      continue;
    }
    cs_real_t rise[CS_MAX_STRIDE];
    const cs_real_t weight = cs_rise_to_other(g, f, here, lift, rise);
    const vec_t d = f.boundary < 0 ? cs_to_other(g, f) : vec_add(cs_to_face(g, f), -weight, cs_face_skew(g, f));
    const cs_real_t nearness = 1 / vec_dot(d, d);
    spread = sym_add(spread, nearness, d);
    CS_FOR_COMPONENTS(stride, k)
      vec_put(gradient, k, vec_add(vec_load(gradient, k), nearness * rise[k], d));
  }
  if (any_free && sym_determinant(spread) < CS_FLAT_STENCIL)
    CS_FOR_FACES(g, cell, f)
      if (f.boundary >= 0 && cs_rim_kind(&field->conditions, f) == CS_FACE_FREE)
        spread = sym_add(spread, 1 / vec_dot(cs_face_area(g, f), cs_face_area(g, f)), cs_face_area(g, f));
  cs_solve_gradient(spread, stride, gradient);
  here->corrected = true;
}
