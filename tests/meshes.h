// Small meshes of the unit square and cube, for the tests of operators and flows.
#pragma once

#include <math.h>

#include "base/arena.h"
#include "harness.h"

typedef enum { REGULAR, STRETCHED, DISTORTED, SIMPLICES, N_MESH_KINDS } mesh_kind_t;

// A smooth map of the box onto itself, which bends its lines by up to 30 degrees.
static inline void distort(cs_real_t x[3], void *context)
{
  const bool solid = ((const cs_box_t *)context)->dimension == 3;
  const double bump = 0.07 * sin(2 * M_PI * x[0]) * sin(2 * M_PI * x[1]) * (solid ? sin(M_PI * x[2]) : 1);
  for (int axis = 0; axis < (solid ? 3 : 2); axis++)
    x[axis] += bump;
}

static inline cs_box_t unit_box(mesh_kind_t kind, int dimension, int n)
{
  return (cs_box_t){.dimension = dimension,
                    .max = {1, 1, 1},
                    .cells = {n, n, n},
                    .stretch = {0, kind == STRETCHED ? 1.5 : 0, 0},
                    .simplices = kind == SIMPLICES,
                    .map = kind >= DISTORTED ? distort : NULL};
}

static inline cs_mesh_t *make_mesh(cs_box_t box)
{
  cs_mesh_t *mesh;
  box.context = &box;
  OK(cs_mesh_create_box(&box, NULL, &mesh));
  return mesh;
}

// A host copy of an array of the test's stream.
static inline double *fetch(cs_arena_t *host, const double *array, int64_t n)
{
  double *copy;
  OK(cs_arena_new(host, n, sizeof *copy, &copy));
  OK(cs_fetch(test_stream, copy, array, (size_t)n * sizeof *copy));
  return copy;
}
