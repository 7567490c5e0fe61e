#include "mesh/gmsh_types.h"

#include "mesh/shape.h"

enum { MAX_ORDER = 10 };

// By order, from 1. A complete element has nodes throughout, and an incomplete one only along its edges.
static const struct {
  int shape, n_edges;
  uint8_t complete[MAX_ORDER], incomplete[MAX_ORDER];
} families[] = {
    {0, 0, {15}, {0}},
    {CS_LINE, 1, {0}, {1, 8, 26, 27, 28, 62, 63, 64, 65, 66}},
    {CS_TRIANGLE, 3, {0, 0, 21, 23, 25, 42, 43, 44, 45, 46}, {2, 9, 20, 22, 24, 52, 53, 54, 55, 56}},
    {CS_QUADRILATERAL, 4, {0, 10, 36, 37, 38, 47, 48, 49, 50, 51}, {3, 16, 39, 40, 41, 57, 58, 59, 60, 61}},
    {CS_TETRAHEDRON, 6, {0, 0, 29, 30, 31, 71, 72, 73, 74, 75}, {4, 11, 137, 32, 33, 79, 80, 81, 82, 83}},
    {CS_HEXAHEDRON, 12, {0, 12, 92, 93, 94, 95, 96, 97, 98}, {5, 17, 99, 100, 101, 102, 103, 104, 105}},
    {CS_PRISM, 9, {0, 13, 90, 91, 106, 107, 108, 109, 110}, {6, 18, 111, 112, 113, 114, 115, 116, 117}},
    {CS_PYRAMID, 8, {0, 14, 118, 119, 120, 121, 122, 123, 124}, {7, 19, 125, 126, 127, 128, 129, 130, 131}},
};

// With n nodes along an edge.
static int count_complete(int shape, int n)
{
  const int triangle = n * (n + 1) / 2;
  switch (shape) {
  case CS_TRIANGLE:
    return triangle;
  case CS_QUADRILATERAL:
    return n * n;
  case CS_TETRAHEDRON:
    return triangle * (n + 2) / 3;
  case CS_HEXAHEDRON:
    return n * n * n;
  case CS_PRISM:
    return triangle * n;
  case CS_PYRAMID:
    return triangle * (2 * n + 1) / 3;
  default:
    return 1;
  }
}

bool cs_gmsh_type(int64_t type, int *shape, int *n_nodes)
{
  for (int order = 1; order <= MAX_ORDER && type > 0; order++)
    for (size_t f = 0; f < sizeof families / sizeof *families; f++) {
      const bool complete = type == families[f].complete[order - 1];
      if (!complete && type != families[f].incomplete[order - 1])
        continue;
      *shape = families[f].shape;
      *n_nodes = complete ? count_complete(*shape, order + 1)
                          : cs_shapes[*shape].n_vertices + families[f].n_edges * (order - 1);
      return true;
    }
  return false;
}
