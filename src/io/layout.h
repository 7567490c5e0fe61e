// Moving an array between the ranks that own its elements and those that hold their stretch of it in the order of ids.
#pragma once

#include "base/route.h"
#include "flow/state.h"
#include "mesh/mesh.h"

typedef struct {
  cs_gnum_t n_global, first, n; // this rank's stretch
  cs_route_t route;
  cs_lnum_t *slots; // in it, of each element that arrives; ~slot for a face that another rank answers for
} cs_layout_t;

static inline bool cs_answers_for(const cs_mesh_t *mesh, cs_lnum_t face)
{
  return mesh->face_cells[face][0] < mesh->n_cells;
}

// Its arrays belong to the host arena. Collective, as are the others.
cs_status_t cs_layout_plan(cs_arena_t *arena, const cs_mesh_t *mesh, cs_state_support_t support, cs_layout_t *layout);

// From a part of a flow on this stream to the stretch, which is on the host, and back. spare has room there for the
// rank's elements of the part.
cs_status_t cs_layout_collect(const cs_layout_t *layout, cs_stream_t *stream, const cs_state_part_t *part,
                              cs_real_t spare[], cs_real_t stretch[]);
cs_status_t cs_layout_deal(const cs_layout_t *layout, cs_stream_t *stream, const cs_state_part_t *part,
                           cs_real_t spare[], const cs_real_t stretch[]);
