#pragma once

#include "alge/geometry.h"

typedef struct {
  cs_geometry_t geometry;
  cs_real_t *share, *conductance, *implicit_conductance, *plumpness, *totals;
  cs_real_t *skew; // starts as the faces' centres
} grid_args_t;

// The totals are how far the worst face is from regular, and minus the least cell size.
CS_REDUCTION(grid_metrics, grid_args_t, a, face, total, 0, 2)
{
  const cs_geometry_t *g = &a->geometry;
  const cs_face_t f = cs_face_at(g, face);
  const vec_t area = cs_face_area(g, f), r = vec_sub(vec_load(a->skew, face), f.centre);
  const vec_t d = f.boundary < 0 ? cs_to_neighbour(g, f) : r;
  const cs_real_t size = vec_norm(area), distance = vec_norm(d),
                  depth = cs_max(vec_dot(area, d) / size, 1e-5 * distance);
  const cs_real_t share = cs_min(cs_max(vec_dot(area, r) / size / depth, 0.0), 1.0), conductance = size / depth;
  const cs_real_t sine = vec_norm(vec_across(d, area)) / distance;
  a->share[face] = share;
  a->conductance[face] = conductance;
  vec_store(a->skew, face, f.boundary < 0 ? vec_add(r, -share, d) : vec_add(r, -1 / conductance, area));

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

// The sum of area times distance over a cell's faces is 3 volumes if it is well shaped, however stretched. The totals
// are the energy of uniform slopes by the matrices' conductances, what it should be, and the secant of the worst angle.
CS_REDUCTION(grid_shapes, grid_args_t, a, cell, total, 2, 1)
{
  const cs_geometry_t *g = &a->geometry;
  cs_real_t extent = 0;
  CS_FOR_FACES(g, cell, f) {
    const vec_t area = cs_face_area(g, f), d = cs_to_other(g, f);
    extent += vec_norm(area) * vec_norm(cs_to_face(g, f));
    if (f.boundary < 0) {
      total[0] += g->implicit_conductance[f.id] * vec_dot(d, d);
      total[1] += vec_dot(area, d);
      total[2] = cs_max(total[2], cs_face_secant(g, f));
    }
  }
  a->plumpness[cell] = 6 * g->volume[cell] / extent;
}

CS_FINISH(grid_shapes, a, total)
{
  a->totals[0] = total[1] > 0 ? total[0] / total[1] : 1;
  a->totals[1] = total[2];
}
