#pragma once

#include "alge/geometry.h"

typedef struct {
  cs_geometry_t geometry;
  cs_real_t *share, *conductance, *implicit_conductance, *totals;
} grid_args_t;

// The totals are how far the worst face is from regular, and minus the least cell size.
CS_REDUCTION(grid_metrics, grid_args_t, a, face, total, 0, 2)
{
  const cs_geometry_t *g = &a->geometry;
  const cs_face_t f = cs_face_at(g, face);
  const vec_t area = cs_face_area(g, f), d = cs_to_other(g, f), r = cs_to_face(g, f);
  const cs_real_t size = vec_norm(area), distance = vec_norm(d);
  const cs_real_t share = cs_min(cs_max(vec_dot(r, d) / vec_dot(d, d), 0.0), 1.0);
  const cs_real_t conductance = size / cs_max(vec_dot(area, d) / size, 1e-5 * distance);
  const cs_real_t sine = vec_norm(vec_across(d, area)) / distance;
  a->share[face] = share;
  a->conductance[face] = conductance;

  // Matrices leave the correction for non-orthogonality, up to sine times the rest, to an extrapolated field. A time
  // step of second order bears that if the whole is at most 1.2 times what the matrix holds.
  a->implicit_conductance[face] = conductance * cs_max(1.0, (1 + sine) / 1.2);

  total[0] = cs_max(total[0], cs_max(sine, vec_norm(vec_add(r, -share, d)) / distance));
  total[1] = cs_max(total[1], -cs_min(g->volume[f.cell], g->volume[f.other]) / size);
}

CS_FINISH(grid_metrics, a, total)
{
  a->totals[0] = total[0];
  a->totals[1] = total[1];
}
