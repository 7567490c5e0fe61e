// The shapes of cells, and the geometry of their sides. A side is a face as one cell sees it.
#pragma once

#include <math.h>
#include <stdlib.h>

#include "cellstride/cs_mesh.h"

enum { CS_LINE = 3, CS_MAX_CORNERS = 8, CS_MAX_SIDES = 6 };

typedef struct {
  int dimension, n_vertices, n_sides;
  uint8_t mirrored[CS_MAX_CORNERS]; // the order of vertices that turns it inside out
  struct {
    uint8_t n, vertices[4];
  } sides[CS_MAX_SIDES]; // anticlockwise from outside; side k of a quadrilateral or hexahedron is opposite side k ^ 1
} cs_shape_info_t;

// By cs_shape_t; zeros for a polyhedron.
extern const cs_shape_info_t cs_shapes[CS_POLYHEDRON + 1];

static inline bool cs_has_opposite_sides(int shape)
{
  return shape == CS_HEXAHEDRON || shape == CS_QUADRILATERAL;
}

// Steps through the sides of a cell, given its list of vertices. The counts in a polyhedron's list may be negated.
typedef struct {
  int k, n; // the side's number, and that of its vertices
  const cs_lnum_t *vertices;

  int n_sides;
  const cs_shape_info_t *info;
  const cs_lnum_t *list;
  cs_lnum_t corners[4];
} cs_side_t;

#define CS_FOR_SIDES(side, shape, list) \
  for (cs_side_t(side), *at_ = cs_before_sides(shape, list, &(side)); cs_next_side(at_);)

static inline int cs_n_sides(int shape, const cs_lnum_t list[])
{
  return shape == CS_POLYHEDRON ? abs(list[0]) : cs_shapes[shape].n_sides;
}

static inline cs_side_t *cs_before_sides(int shape, const cs_lnum_t list[], cs_side_t *side)
{
  side->k = -1;
  side->n = 0;
  side->vertices = list + 1;
  side->n_sides = cs_n_sides(shape, list);
  side->info = &cs_shapes[shape];
  side->list = list;
  return side;
}

static inline bool cs_next_side(cs_side_t *side)
{
  if (++side->k >= side->n_sides)
    return false;
  if (side->info->n_sides == 0) {
    side->vertices += side->n + 1;
    side->n = abs(side->vertices[-1]);
    return true;
  }
  side->n = side->info->sides[side->k].n;
  for (int i = 0; i < 4; i++)
    side->corners[i] = side->list[side->info->sides[side->k].vertices[i]];
  side->vertices = side->corners;
  return true;
}

static inline void cs_get_side(int shape, const cs_lnum_t list[], int k, cs_side_t *side)
{
  cs_before_sides(shape, list, side);
  if (shape != CS_POLYHEDRON)
    side->k = k - 1;
  while (cs_next_side(side) && side->k < k)
    continue;
}

static inline cs_real_t cs_point_dot(const cs_real_t a[3], const cs_real_t b[3])
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline cs_real_t cs_point_norm(const cs_real_t a[3])
{
  return sqrt(cs_point_dot(a, a));
}

static inline void cs_point_subtract(const cs_real_t a[3], const cs_real_t b[3], cs_real_t difference[3])
{
  for (int i = 0; i < 3; i++)
    difference[i] = a[i] - b[i];
}

static inline cs_real_t cs_point_distance(const cs_real_t a[3], const cs_real_t b[3])
{
  cs_real_3_t difference;
  cs_point_subtract(a, b, difference);
  return cs_point_norm(difference);
}

// A point in a message.
#define CS_AT "(%g, %g, %g)"
#define CS_XYZ(point) (point)[0], (point)[1], (point)[2]

// Where vertices are. A side with two is an edge of a 2-D mesh, of unit depth along the axis across.
typedef struct {
  cs_real_3_t *points;
  int across;
} cs_space_t;

void cs_measure_side(cs_space_t space, const cs_side_t *side, cs_real_t area[3], cs_real_t centre[3]);

typedef enum { CS_CELL_SOUND, CS_CELL_FLAT, CS_CELL_OPEN } cs_cell_state_t;

// The volume is negative if the cell is inside out.
cs_cell_state_t cs_measure_cell(cs_space_t space, int shape, const cs_lnum_t list[], cs_real_t *volume,
                                cs_real_t centre[3]);
