// The ids and geometry of faces. The rank that owns a face's first cell works them out, and tells the other.
#include <string.h>

#include "base/comm.h"
#include "mesh/build.h"

// A face as seen from one of its rims.
typedef struct {
  cs_gnum_t id;
  cs_real_3_t area, centre;
} view_t;

static void get_face_side(const cs_mesh_t *mesh, cs_lnum_t cell, int k, cs_side_t *side)
{
  cs_get_side(mesh->cell_shapes[cell], mesh->cell_vertices + mesh->cell_vertex_start[cell], k, side);
}

int cs_mesh_face_vertices(const cs_mesh_t *mesh, cs_lnum_t face, cs_lnum_t vertices[CS_MAX_FACE_VERTICES])
{
  const bool from_second = mesh->face_cells[face][0] >= mesh->n_cells;
  cs_side_t side;
  get_face_side(mesh, mesh->face_cells[face][from_second], mesh->face_sides[face], &side);
  for (int i = 0; i < side.n; i++)
    vertices[i] = side.vertices[from_second ? side.n - 1 - i : i];
  return side.n;
}

// Replaces each cell's count by the sum of those of the cells before it in the input. Rank r adds up the r-th block.
static cs_status_t sum_in_input_order(const cs_mesh_t *mesh, cs_gnum_t counts[], cs_gnum_t *total)
{
  CS_SCRATCH(scratch, NULL);
  const cs_gnum_t block = mesh->n_global_cells / (cs_gnum_t)cs_n_ranks() + 1, first = block * (cs_gnum_t)cs_rank();
  int *ranks;
  cs_gnum_t *ids, *values, *sums, *before;
  cs_route_t route;
  CS_NEW(&scratch, ranks, mesh->n_cells);
  CS_PARALLEL(mesh->n_cells)
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++)
    ranks[c] = (int)(mesh->cell_ids[c] / block);
  CS_TRY(cs_route_plan(&scratch, mesh->n_cells, ranks, &route));
  const cs_lnum_t n = route.n_received;
  CS_NEW(&scratch, ids, n);
  CS_NEW(&scratch, values, n);
  CS_NEW(&scratch, sums, n + 1);
  CS_NEW(&scratch, before, cs_n_ranks() + 1);
  CS_TRY(cs_route_send(&route, sizeof *ids, mesh->cell_ids, ids));
  CS_TRY(cs_route_send(&route, sizeof *counts, counts, values));
  CS_PARALLEL(n)
  for (cs_lnum_t i = 0; i < n; i++)
    sums[ids[i] - first + 1] = values[i];
  sums[0] = 0;
  for (cs_lnum_t i = 0; i < n; i++)
    sums[i + 1] += sums[i];
  CS_TRY(cs_number_blocks(sums[n], before));
  const cs_gnum_t offset = before[cs_rank()];
  *total = before[cs_n_ranks()];
  CS_PARALLEL(n)
  for (cs_lnum_t i = 0; i < n; i++)
    values[i] = offset + sums[ids[i] - first];
  return cs_route_reply(&route, sizeof *values, values, counts);
}

// Faces count in the order of their first cells' ids, and then of their places in those.
static cs_status_t set_ids(cs_mesh_t *mesh)
{
  CS_SCRATCH(scratch, NULL);
  cs_gnum_t *next;
  CS_NEW(&scratch, next, mesh->n_cells);
  CS_PARALLEL(mesh->n_cells)
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++) {
    next[c] = 0;
    for (cs_lnum_t at = mesh->cell_face_start[c]; at < mesh->cell_face_start[c + 1]; at++)
      next[c] += mesh->cell_faces[at] >= 0;
  }
  CS_TRY(sum_in_input_order(mesh, next, &mesh->n_global_faces));
  CS_NEW(&mesh->arena, mesh->face_ids, mesh->n_faces);
  CS_PARALLEL(mesh->n_cells)
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++)
    for (cs_lnum_t at = mesh->cell_face_start[c]; at < mesh->cell_face_start[c + 1]; at++)
      if (mesh->cell_faces[at] >= 0)
        mesh->face_ids[mesh->cell_faces[at]] = next[c]++;
  return CS_OK;
}

static cs_status_t set_geometry(const cs_input_t *input, cs_space_t space, cs_mesh_t *mesh)
{
  CS_NEW(&mesh->arena, mesh->face_areas, mesh->n_faces);
  CS_NEW(&mesh->arena, mesh->face_centres, mesh->n_faces);
  cs_lnum_t bad = -1;
  CS_PARALLEL(mesh->n_faces, reduction(max : bad))
  for (cs_lnum_t f = 0; f < mesh->n_faces; f++) {
    if (mesh->face_cells[f][0] >= mesh->n_cells)
      continue;
    cs_side_t side;
    get_face_side(mesh, mesh->face_cells[f][0], mesh->face_sides[f], &side);
    cs_measure_side(space, &side, mesh->face_areas[f], mesh->face_centres[f]);
    if (cs_point_dot(mesh->face_areas[f], mesh->face_areas[f]) == 0)
      bad = f;
  }
  if (bad >= 0)
    return cs_fail(CS_ERROR_INPUT, "%s: the face at " CS_AT " has no area; its vertices coincide or are in line",
                   input->name, CS_XYZ(mesh->face_centres[bad]));
  return CS_OK;
}

// The second cell of a periodic face measures it where it has it, and the shift is the difference.
static void view_face(const cs_mesh_t *mesh, cs_space_t space, const cs_rim_t *rim, cs_lnum_t entry, view_t *view)
{
  if (entry >= 0) {
    *view = (view_t){mesh->face_ids[entry], {CS_XYZ(mesh->face_areas[entry])}, {CS_XYZ(mesh->face_centres[entry])}};
    return;
  }
  cs_side_t side;
  get_face_side(mesh, mesh->face_cells[~entry][1], rim->side, &side);
  cs_measure_side(space, &side, view->area, view->centre);
}

static cs_status_t share_faces(const cs_links_t *links, const cs_lnum_t rim_faces[], cs_space_t space, cs_mesh_t *mesh)
{
  CS_SCRATCH(scratch, NULL);
  view_t *near, *far;
  int periodic = 0;
  CS_NEW_ZERO(&scratch, near, links->n_rims);
  for (cs_lnum_t r = 0; r < links->n_rims; r++) {
    if (links->rims[r].rank >= 0)
      view_face(mesh, space, &links->rims[r], rim_faces[r], &near[r]);
    periodic |= links->rims[r].periodic;
  }
  CS_NEW_COPY(&scratch, far, links->n_rims, near);
  CS_TRY(cs_links_swap(links, sizeof *far, far));
  CS_TRY(cs_allreduce(&periodic, 1, MPI_INT, MPI_MAX));
  if (periodic)
    CS_NEW_ZERO(&mesh->arena, mesh->face_shifts, mesh->n_interior_faces);

  for (cs_lnum_t r = 0; r < links->n_rims; r++) {
    if (links->rims[r].rank < 0)
      continue;
    const cs_lnum_t f = cs_face_of(rim_faces[r]);
    const view_t *first = rim_faces[r] >= 0 ? &near[r] : &far[r], *second = rim_faces[r] >= 0 ? &far[r] : &near[r];
    mesh->face_ids[f] = first->id;
    memcpy(mesh->face_areas[f], first->area, sizeof first->area);
    memcpy(mesh->face_centres[f], first->centre, sizeof first->centre);
    if (links->rims[r].periodic)
      cs_point_subtract(first->centre, second->centre, mesh->face_shifts[f]);
  }
  return CS_OK;
}

cs_status_t cs_measure_faces(const cs_input_t *input, const cs_links_t *links, const cs_lnum_t rim_faces[],
                             cs_space_t space, cs_mesh_t *mesh)
{
  CS_TRY(set_ids(mesh));
  CS_TRY(set_geometry(input, space, mesh));
  return share_faces(links, rim_faces, space, mesh);
}
