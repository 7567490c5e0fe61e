#pragma once

#include "alge/geometry.h"

typedef struct {
  cs_real_t *values, *old, *rest; // rest may be NULL
  cs_real_t trend, rest_trend;
  const cs_real_t *obliqueness; // or NULL
  cs_real_t spread;             // the diffusivity times the step
  int stride;
} history_args_t;

// The present becomes the past, and the values an extrapolation from the two. The corrections for very oblique faces
// would swing if they came from that, so it fades where they outweigh inertia.
CS_KERNEL(history_advance, history_args_t, a, i)
{
  const cs_real_t now = a->values[i], change = now - a->old[i];
  a->old[i] = now;
  a->values[i] =
      fma(a->obliqueness ? a->trend / (1 + a->spread * a->obliqueness[i / a->stride]) : a->trend, change, now);
  if (a->rest)
    a->rest[i] = fma(a->rest_trend, change, now);
}

typedef struct {
  cs_geometry_t geometry;
  cs_real_t *obliqueness;
} obliqueness_args_t;

// A cell's conductance over its volume, times how far its worst face is from 60 degrees askew towards 90.
CS_KERNEL(measure_obliqueness, obliqueness_args_t, a, cell)
{
  const cs_geometry_t *g = &a->geometry;
  cs_real_t conductance = 0, excess = 0;
  CS_FOR_FACES(g, cell, f) {
    conductance += g->conductance[f.id];
    excess = cs_max(excess, 1 - 2 / cs_face_secant(g, f));
  }
  a->obliqueness[cell] = excess * conductance / g->volume[cell];
}

typedef struct {
  cs_geometry_t geometry;
  const cs_real_t *values;
  cs_real_t *gradient;
} positive_args_t;

// The corrections for the mesh take a cell's value aside, to where each face's normal passes. This shrinks the gradient
// until it is positive there too, so that diffusion cannot drain a cell. A smooth field keeps its gradient.
CS_KERNEL(keep_positive, positive_args_t, a, cell)
{
  const cs_geometry_t *g = &a->geometry;
  const vec_t gradient = vec_load(a->gradient, cell);
  cs_real_t change = 0;
  CS_FOR_FACES(g, cell, f) {
    const vec_t aside = vec_add(cs_to_other(g, f), -1 / g->conductance[f.id], cs_face_area(g, f));
    change = cs_max(change, fabs(vec_dot(gradient, aside)));
  }
  vec_store(a->gradient, cell, vec_scale(change > a->values[cell] ? a->values[cell] / change : 1, gradient));
}
