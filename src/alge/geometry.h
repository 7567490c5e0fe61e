// A mesh as kernels see it, and a face as one of its cells sees it.
//
// A warp waits for memory once for all the loads that it has started, and a branch or a division ends such a batch. So
// the work on an interior face first loads all that it needs, under no condition but one on the arguments.
#pragma once

#include "alge/slices.h"
#include "alge/vec.h"

#define CS_NO_FACE INT32_MIN

typedef struct {
  cs_slices_t slices;          // a slot for each face of a cell; a boundary face names the cell itself
  const cs_lnum_t *slot_faces; // f for the first cell of face f, ~f for the second, CS_NO_FACE in a spare slot
  cs_lnum_t n_interior_faces;
  const cs_lnum_t *face_cells; // two each
  const cs_real_t *volume, *centre;
  const cs_real_t *area, *shift;         // as in the mesh
  const cs_real_t *skew;                 // see cs_face_skew; NULL on a regular mesh
  const cs_real_t *plumpness;            // of a cell, below 1 in a sliver; likewise
  const cs_real_t *share;                // of the second cell in the face's value, by distance along the normal
  const cs_real_t *conductance;          // area over the distance between the cells, along the normal
  const cs_real_t *implicit_conductance; // what matrices use instead; see grid_kernels.h
  bool regular;                          // every face is orthogonal and unskewed to round-off
  vec_t unused;                          // 1 on an axis that the mesh does not use
  vec_t wedge_normal;                    // of a wedge's middle plane
} cs_geometry_t;

typedef struct {
  cs_lnum_t id, cell, other; // other is cell on the boundary
  cs_lnum_t boundary;        // its number among the boundary faces; negative inside
  cs_real_t sign;            // makes a flux positive out of the cell
  vec_t centre;              // of the cell
  cs_lnum_t slot, end;
  cs_lnum_t next_entry, next_other; // loaded a turn ahead, so that the wait for them is hidden
} cs_face_t;

// Face id, from its first cell.
CS_INLINE cs_face_t cs_face_at(const cs_geometry_t *g, cs_index_t id)
{
  const cs_lnum_t cell = g->face_cells[2 * id], other = g->face_cells[2 * id + 1];
  const cs_face_t f = {(cs_lnum_t)id,
                       cell,
                       other < 0 ? cell : other,
                       (cs_lnum_t)id - g->n_interior_faces,
                       1,
                       vec_load(g->centre, cell),
                       0,
                       0,
                       0,
                       0};
  return f;
}

CS_INLINE void cs_look_ahead(const cs_geometry_t *g, cs_face_t *f)
{
  const cs_lnum_t next = f->slot + CS_SLICE;
  f->next_entry = next < f->end ? g->slot_faces[next] : CS_NO_FACE;
  f->next_other = next < f->end ? g->slices.column[next] : 0;
}

CS_INLINE cs_face_t cs_before_faces(const cs_geometry_t *g, cs_index_t cell)
{
  const cs_lnum_t *start = g->slices.start + (uint32_t)cell / CS_SLICE, lane = (cs_lnum_t)((uint32_t)cell % CS_SLICE);
  cs_face_t f = {0, (cs_lnum_t)cell, 0, 0, 0, vec_load(g->centre, cell), start[0] + lane - CS_SLICE, start[1], 0, 0};
  cs_look_ahead(g, &f);
  return f;
}

CS_INLINE bool cs_next_face(const cs_geometry_t *g, cs_face_t *f)
{
  const cs_lnum_t entry = f->next_entry;
  if (entry == CS_NO_FACE)
    return false;
  f->slot += CS_SLICE;
  f->other = f->next_other;
  f->id = entry < 0 ? ~entry : entry;
  f->sign = entry < 0 ? -1 : 1;
  f->boundary = f->id - g->n_interior_faces;
  cs_look_ahead(g, f);
  return true;
}

#define CS_FOR_FACES(geometry, cell, f) for (cs_face_t f = cs_before_faces(geometry, cell); cs_next_face(geometry, &f);)

CS_INLINE vec_t cs_face_area(const cs_geometry_t *g, cs_face_t f)
{
  return vec_scale(f.sign, vec_load(g->area, f.id));
}

// The other cell's share in the face's value.
CS_INLINE cs_real_t cs_face_share(const cs_geometry_t *g, cs_face_t f)
{
  return f.sign > 0 ? g->share[f.id] : 1 - g->share[f.id];
}

CS_INLINE cs_real_t cs_face_mix(const cs_geometry_t *g, cs_face_t f, const cs_real_t values[])
{
  return fma(cs_face_share(g, f), values[f.other] - values[f.cell], values[f.cell]);
}

// From the cell's centre to the other cell's, which is given.
CS_INLINE vec_t cs_to_centre(const cs_geometry_t *g, cs_face_t f, vec_t centre)
{
  const vec_t d = vec_sub(centre, f.centre);
  return g->shift ? vec_add(d, f.sign, vec_load(g->shift, f.id)) : d;
}

CS_INLINE vec_t cs_to_neighbour(const cs_geometry_t *g, cs_face_t f)
{
  return cs_to_centre(g, f, vec_load(g->centre, f.other));
}

// To the face's centre from where its cells' values are mixed, or on the boundary from the foot of the cell's centre.
CS_INLINE vec_t cs_face_skew(const cs_geometry_t *g, cs_face_t f)
{
  return g->skew ? vec_load(g->skew, f.id) : vec(0, 0, 0);
}

// From the cell's centre to its foot on a boundary face.
CS_INLINE vec_t cs_to_foot(const cs_geometry_t *g, cs_face_t f)
{
  return vec_scale(1 / g->conductance[f.id], vec_load(g->area, f.id));
}

// From the cell's centre to the face's.
CS_INLINE vec_t cs_to_face(const cs_geometry_t *g, cs_face_t f)
{
  const vec_t skew = cs_face_skew(g, f);
  if (f.boundary >= 0)
    return vec_add(skew, 1, cs_to_foot(g, f));
  const cs_real_t share = cs_face_share(g, f);
  return vec_add(skew, share, cs_to_neighbour(g, f));
}

// From the cell's centre to the other cell's, or to that of a boundary face.
CS_INLINE vec_t cs_to_other(const cs_geometry_t *g, cs_face_t f)
{
  return f.boundary < 0 ? cs_to_neighbour(g, f) : cs_to_face(g, f);
}

// Of the angle between that and the face's normal.
CS_INLINE cs_real_t cs_face_secant(const cs_geometry_t *g, cs_face_t f)
{
  return g->conductance[f.id] * vec_norm(cs_to_other(g, f)) / vec_norm(cs_face_area(g, f));
}
