// Finding the cells that hold points.
#pragma once

#include "mesh/mesh.h"

// A point in one of the rank's cells. A point on a face or an edge is in several.
typedef struct {
  int point;
  cs_lnum_t cell;
  cs_real_3_t offset; // from its centre
} cs_hit_t;

// Lists the hits in a new array of a host arena. All ranks give the same points, which are finite. Collective.
cs_status_t cs_locate(const cs_mesh_t *mesh, int n_points, const cs_real_3_t points[], cs_arena_t *arena,
                      cs_hit_t **hits, cs_lnum_t *n_hits);
