// A field's values on faces and its least-squares gradient, for kernels.
#pragma once

#include "alge/geometry.h"
#include "cellstride/cs_operators.h"

enum { CS_MAX_STRIDE = 6 };

// The variants of a kernel on a field: its stride, plus CS_SLOPED if the kernel reads its gradient, or CS_CORRECTED if
// it also corrects for an irregular mesh with that.
enum { CS_SLOPED = 8, CS_CORRECTED = 16 };
#define CS_STRIDES(kind) (kind) + 1, (kind) + 3, (kind) + 6
#define CS_FORMS CS_STRIDES(0), CS_STRIDES(CS_SLOPED), CS_STRIDES(CS_CORRECTED)
#define CS_STRIDE_OF(form) ((form) % CS_SLOPED)

// Six components with their gradients take too many of a GPU's registers, so two lanes may each take a part of three.
#define CS_PARTS_OF(form) ((form) > CS_SLOPED && CS_STRIDE_OF(form) == 6 ? 2 : 1)
#define CS_OWN_PARTS(form) (CS_ON_GPU ? CS_PARTS_OF(form) : 1)
#define CS_PART_STRIDE(form) (CS_STRIDE_OF(form) / CS_OWN_PARTS(form))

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

// A field at one cell: all its components, or a part of them. form is a constant in a kernel.
typedef struct {
  const cs_field_t *field;
  int form, n_parts, part;
  int stride;             // the components that it has
  bool sloped, corrected; // as in its form
  cs_index_t index;       // of those, in an array of that stride
  cs_real_t value[CS_MAX_STRIDE], gradient[3 * CS_MAX_STRIDE];
} cs_local_t;

CS_INLINE void cs_localize(const cs_field_t *field, int form, int n_parts, cs_index_t cell, cs_local_t *here)
{
  const int stride = CS_STRIDE_OF(form) / n_parts;
  here->field = field;
  here->form = form;
  here->n_parts = n_parts;
  here->part = cs_team_leads(n_parts) ? 0 : 1;
  here->stride = stride;
  here->sloped = form > CS_SLOPED;
  here->corrected = form > CS_CORRECTED;
  here->index = cell * n_parts + here->part;
  CS_FOR_COMPONENTS(stride, k) {
    here->value[k] = cs_field_at(field, stride, here->index, k);
    vec_put(here->gradient, k, here->sloped ? cs_gradient_at(field, stride, here->index, k) : vec(0, 0, 0));
  }
}

#define CS_LOCAL(name, field, form, cell) \
  cs_local_t name;                        \
  cs_localize(field, form, 1, cell, &name)

// The same, in a kernel that cs_grid_on_parts launches.
#define CS_LOCAL_PART(name, field, form, cell) \
  cs_local_t name;                             \
  cs_localize(field, form, CS_OWN_PARTS(form), cell, &name)

// The same components at the other cell of an interior face.
#define CS_LOCAL_BEYOND(name, here, f) \
  cs_local_t name;                     \
  cs_localize((here)->field, (here)->form, (here)->n_parts, (f).other, &name)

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
  const vec_t skew = cs_face_skew(g, f);
  CS_FOR_COMPONENTS(here->stride, k) {
    const vec_t slope = vec_load(here->gradient, k);
    rim.inside[k] = here->corrected ? here->value[k] + vec_dot(slope, skew) : here->value[k];
    rim.value[k] = rim.weight * rim.inside[k];
    if (rim.kind == CS_FACE_GIVEN && c->value)
      rim.value[k] += c->value[((cs_index_t)f.boundary * here->n_parts + here->part) * here->stride + k];
  }
  if (rim.kind == CS_FACE_FREE && here->sloped) {
    const vec_t foot = cs_to_foot(g, f);
    CS_FOR_COMPONENTS(here->stride, k)
      rim.value[k] += vec_dot(vec_load(here->gradient, k), foot);
  }
  if (CS_STRIDE_OF(here->form) == 3 && rim.kind >= CS_FACE_SYMMETRY)
    vec_put(rim.value, 0, cs_mirror(g, f, rim.kind, vec_load(rim.inside, 0)));
  return rim;
}

CS_INLINE vec_t cs_face_gradient(const cs_local_t *here, const cs_local_t *there, int k, cs_real_t share)
{
  return vec_mix(vec_load(here->gradient, k), vec_load(there->gradient, k), share);
}

// lift, if not NULL, holds for each face a rise of a scalar that does not count: what a body force explains of a
// pressure's.
CS_INLINE cs_real_t cs_lift_at(cs_face_t f, const cs_local_t *here, const cs_real_t *lift)
{
  return here->stride == 1 && lift ? lift[f.id] : 0;
}

// The field's rise from the cell's centre to a boundary face's. Returns the conditions' weight.
CS_INLINE cs_real_t cs_rise_to_rim(const cs_geometry_t *g, cs_face_t f, const cs_local_t *here, const cs_real_t *lift,
                                   cs_real_t rise[])
{
  const cs_real_t lifted = cs_lift_at(f, here, lift);
  const cs_rim_t rim = cs_rim(g, f, here);
  CS_FOR_COMPONENTS(here->stride, k)
    rise[k] = rim.value[k] - here->value[k];
  if (here->stride == 1)
    rise[0] -= (1 - rim.weight) * lifted;
  return rim.weight;
}

// The same to the other cell's centre.
CS_INLINE void cs_rise_inside(cs_face_t f, const cs_local_t *here, const cs_real_t *lift, cs_real_t rise[])
{
  const cs_real_t lifted = cs_lift_at(f, here, lift);
  CS_LOCAL_BEYOND(there, here, f);
  CS_FOR_COMPONENTS(here->stride, k)
    rise[k] = there.value[k] - here->value[k];
  if (here->stride == 1 && lift)
    rise[0] -= f.sign * lifted;
}

// The one or the other.
CS_INLINE void cs_rise_to_other(const cs_geometry_t *g, cs_face_t f, const cs_local_t *here, const cs_real_t *lift,
                                cs_real_t rise[])
{
  if (f.boundary < 0)
    cs_rise_inside(f, here, lift, rise);
  else
    cs_rise_to_rim(g, f, here, lift, rise);
}

// The field's rise from the cell's centre to the face's.
CS_INLINE void cs_rise_to_face(const cs_geometry_t *g, cs_face_t f, const cs_local_t *here, const cs_real_t *lift,
                               cs_real_t rise[])
{
  if (f.boundary >= 0) {
    cs_rise_to_rim(g, f, here, lift, rise);
    return;
  }
  CS_LOCAL_BEYOND(there, here, f);
  const vec_t skew = here->corrected ? vec_load(g->skew, f.id) : vec(0, 0, 0);
  const cs_real_t share = cs_face_share(g, f);
  cs_rise_inside(f, here, lift, rise);
  CS_FOR_COMPONENTS(here->stride, k)
    rise[k] = here->corrected ? fma(share, rise[k], vec_dot(cs_face_gradient(here, &there, k, share), skew))
                              : share * rise[k];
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

// A slope with more variance than this is no ground to extrapolate on. Across the side of a box it has 1, and across
// that of a regular tetrahedron 3.
#define CS_MOST_VARIANCE 9

CS_INLINE bool cs_is_unsure(sym_t spread, vec_t way)
{
  return vec_dot(way, sym_times(sym_adjugate(spread), way)) >=
         CS_MOST_VARIANCE * sym_determinant(spread) * vec_dot(way, way);
}

// Adds a rise over the way d to the normal equations, whose right-hand sides are in the gradient.
CS_INLINE void cs_fit(vec_t d, cs_real_t squared, const cs_real_t rise[], sym_t *spread, cs_local_t *here)
{
  const cs_real_t nearness = 1 / squared;
  *spread = sym_add(*spread, nearness, d);
  CS_FOR_COMPONENTS(here->stride, k)
    vec_put(here->gradient, k, vec_add(vec_load(here->gradient, k), nearness * rise[k], d));
}

// Localizes a field with the gradient that best fits the rises to the cell's neighbours, each taken over its distance.
CS_INLINE void cs_least_squares(const cs_geometry_t *g, cs_index_t cell, const cs_field_t *field, int stride,
                                const cs_real_t *lift, cs_local_t *here)
{
  cs_localize(field, stride, 1, cell, here);
  sym_t spread = sym_diagonal(g->unused);
  bool any_free = false;
  CS_FOR_FACES(g, cell, f) {
    cs_real_t rise[CS_MAX_STRIDE];
    vec_t d;
    if (f.boundary < 0) {
      cs_rise_inside(f, here, lift, rise);
      d = cs_to_neighbour(g, f);
    } else if (cs_rim_kind(&field->conditions, f) != CS_FACE_FREE) {
      d = vec_add(cs_to_foot(g, f), 1 - cs_rise_to_rim(g, f, here, lift, rise), cs_face_skew(g, f));
    } else {
      any_free = true;
      continue;
    }
    cs_fit(d, vec_dot(d, d), rise, &spread, here);
  }
  if (any_free)
    CS_FOR_FACES(g, cell, f)
      if (f.boundary >= 0 && cs_rim_kind(&field->conditions, f) == CS_FACE_FREE &&
          cs_is_unsure(spread, cs_face_area(g, f)))
        spread = sym_add(spread, 1 / vec_dot(cs_face_area(g, f), cs_face_area(g, f)), cs_face_area(g, f));
  cs_solve_gradient(spread, stride, here->gradient);
  here->sloped = here->corrected = true;
}
