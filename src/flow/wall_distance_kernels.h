// Each cell keeps the vector to the nearest point of a wall that it has heard of, and tells its neighbours.
#pragma once

#include "alge/geometry.h"
#include "cellstride/cs_flow.h"

#define CS_NO_WALL 1e100

typedef struct {
  cs_geometry_t geometry;
  const unsigned char *type; // of boundary faces
  cs_lnum_t n_cells;
  cs_real_t *to_wall, *offer, *distance;
  cs_lnum_t *wall_face;
  int wave, *listed;       // listed: the last wave that each cell was listed for
  cs_lnum_t *front, *next; // the cells that listen in this wave, and in the next
  int *n_next;
  cs_real_t *totals;
} wave_args_t;

CS_INLINE void wave_list(const wave_args_t *a, cs_lnum_t cell)
{
  if (cell < a->n_cells && cs_atomic_max(&a->listed[cell], a->wave + 1) <= a->wave)
    a->next[cs_atomic_add(a->n_next, 1)] = cell;
}

// A cell beside a wall starts from the foot of its centre there. One beside a ghost listens in every wave.
CS_KERNEL(wave_start, wave_args_t, a, cell)
{
  const cs_geometry_t *g = &a->geometry;
  vec_t nearest = vec(CS_NO_WALL, 0, 0);
  cs_lnum_t wall_face = -1;
  CS_FOR_FACES(g, cell, f) {
    if (f.other >= a->n_cells)
      wave_list(a, f.cell);
    if (f.boundary < 0 || a->type[f.boundary] != CS_WALL)
      continue;
    const vec_t foot = cs_to_foot(g, f);
    if (vec_norm(foot) < vec_norm(nearest)) {
      nearest = foot;
      wall_face = f.boundary;
    }
  }
  vec_store(a->to_wall, cell, nearest);
  a->wall_face[cell] = wall_face;
  if (wall_face >= 0)
    CS_FOR_FACES(g, cell, f)
      wave_list(a, f.other);
}

CS_KERNEL(wave_listen, wave_args_t, a, i)
{
  const cs_lnum_t cell = a->front[i];
  vec_t nearest = vec_load(a->to_wall, cell);
  CS_FOR_FACES(&a->geometry, cell, f) {
    if (f.boundary >= 0 || a->wall_face[cell] >= 0)
      continue;
    const vec_t heard = vec_add(vec_load(a->to_wall, f.other), 1, cs_to_neighbour(&a->geometry, f));
    if (vec_dot(heard, heard) < (1 - 1e-9) * vec_dot(nearest, nearest))
      nearest = heard;
  }
  vec_store(a->offer, i, nearest);
}

// The total is the number of cells that have come nearer.
CS_REDUCTION(wave_tell, wave_args_t, a, i, total, 1, 0)
{
  const cs_lnum_t cell = a->front[i];
  const bool nearer = vec_norm(vec_load(a->offer, i)) < vec_norm(vec_load(a->to_wall, cell));
  vec_put(a->to_wall, cell, vec_load(a->offer, i));
  total[0] += nearer;
  CS_FOR_FACES(&a->geometry, cell, f)
    if (nearer || f.other >= a->n_cells)
      wave_list(a, f.other < a->n_cells ? f.other : cell);
}

CS_FINISH(wave_tell, a, total)
{
  a->totals[0] = total[0];
}

CS_KERNEL(wave_end, wave_args_t, a, cell)
{
  a->distance[cell] = vec_norm(vec_load(a->to_wall, cell));
}
