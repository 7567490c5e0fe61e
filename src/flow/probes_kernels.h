#pragma once

#include "alge/field.h"
#include "flow/locate.h"

typedef struct {
  int stride;
  cs_geometry_t geometry;
  cs_field_t field;
  const cs_real_t *lift, *force; // of the pressure, or NULL
  cs_real_t density, floor;
  const cs_hit_t *hits;
  cs_real_t *values;
} probe_args_t;

// A cell's linear field, bent to meet the value of the boundary face, if any, that the point has gone furthest towards.
CS_KERNEL_FOR(probe_sample, probe_args_t, a, i, stride, 1, 3, 6)
{
  const cs_geometry_t *g = &a->geometry;
  const cs_lnum_t cell = a->hits[i].cell;
  const vec_t offset = vec_load(a->hits[i].offset, 0);
  cs_local_t here;
  cs_real_t bend[CS_MAX_STRIDE] = {0}, furthest = 0;
  cs_least_squares(g, cell, &a->field, stride, a->lift, &here);
  CS_FOR_FACES(g, cell, f) {
    const vec_t r = cs_to_face(g, f);
    const cs_real_t way = vec_dot(offset, cs_face_area(g, f)) / vec_dot(r, cs_face_area(g, f));
    if (f.boundary < 0 || way <= furthest)
      continue;
    furthest = way;
    cs_rise_to_other(g, f, &here, a->lift, bend);
    CS_FOR_COMPONENTS(stride, k)
      bend[k] -= vec_dot(vec_load(here.gradient, k), r);
  }
  CS_FOR_COMPONENTS(stride, k)
    a->values[i * stride + k] =
        cs_max(a->floor, here.value[k] + vec_dot(vec_load(here.gradient, k), offset) + furthest * furthest * bend[k]);
  if (a->lift)
    a->values[i] += a->density * vec_dot(vec_load(a->force, cell), offset);
}
