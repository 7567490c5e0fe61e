// Lays a piece out as a mesh: its cells in their final order, its ghosts, and a face for each pair of sides.
#include <string.h>

#include "base/comm.h"
#include "mesh/build.h"

enum { SLICE = 32 };

// The cell at one end of a joined pair of rims.
typedef struct {
  cs_gnum_t id, number; // in the input, and rank after rank
  cs_real_3_t centre;
  cs_real_t volume;
  int side;
  cs_lnum_t cell; // here, where it may be a ghost
} far_cell_t;

typedef struct {
  const cs_input_t *input;
  cs_piece_t *piece;
  cs_links_t *links;
  cs_mesh_t *mesh;
  cs_lnum_t *order, *number; // from the mesh's cells to the piece's, and back
  far_cell_t *beyond;        // by rim
  cs_lnum_t *rim_faces;
  bool has_empty_sides;
} assembly_t;

static cs_status_t find_far_cells(assembly_t *a)
{
  CS_SCRATCH(scratch, NULL);
  const cs_piece_t *piece = a->piece;
  cs_gnum_t *first;
  CS_NEW(&scratch, first, cs_n_ranks() + 1);
  CS_TRY(cs_number_blocks((cs_gnum_t)piece->n_cells, first));
  a->mesh->first_cell = first[cs_rank()];
  for (cs_lnum_t r = 0; r < a->links->n_rims; r++) {
    const cs_rim_t *rim = &a->links->rims[r];
    const cs_lnum_t c = rim->cell;
    a->beyond[r] = (far_cell_t){piece->cell_ids[c],
                                a->mesh->first_cell + (cs_gnum_t)a->number[c],
                                {CS_XYZ(piece->centres[c])},
                                piece->volumes[c],
                                rim->side,
                                a->number[c]};
    a->has_empty_sides |= cs_patch_is_empty(a->input, rim->patch);
  }
  return cs_links_swap(a->links, sizeof *a->beyond, a->beyond);
}

static cs_status_t number_ghosts(assembly_t *a)
{
  CS_SCRATCH(scratch, NULL);
  cs_mesh_t *mesh = a->mesh;
  uint64_t *numbers;
  cs_lnum_t *rims, n = 0;
  CS_NEW(&scratch, numbers, a->links->n_rims);
  CS_NEW(&scratch, rims, a->links->n_rims);
  for (cs_lnum_t r = 0, rank = cs_rank(); r < a->links->n_rims; r++)
    if (a->links->rims[r].rank >= 0 && a->links->rims[r].rank != rank) {
      numbers[n] = a->beyond[r].number;
      rims[n++] = r;
    }
  CS_TRY(cs_sort_by_key(n, numbers, rims));
  for (cs_lnum_t i = 0; i < n; i++) {
    if (mesh->n_ghosts == 0 || numbers[i] != numbers[mesh->n_ghosts - 1])
      numbers[mesh->n_ghosts++] = numbers[i];
    a->beyond[rims[i]].cell = mesh->n_cells + mesh->n_ghosts - 1;
  }
  CS_NEW_COPY(&mesh->arena, mesh->ghost_ids, mesh->n_ghosts, numbers);
  return CS_OK;
}

static void set_cell(cs_mesh_t *mesh, cs_lnum_t cell, cs_gnum_t id, const cs_real_t centre[3], cs_real_t volume)
{
  mesh->cell_ids[cell] = id;
  memcpy(mesh->cell_centres[cell], centre, sizeof(cs_real_3_t));
  mesh->cell_volumes[cell] = volume;
}

static cs_status_t copy_cells(assembly_t *a)
{
  cs_mesh_t *mesh = a->mesh;
  cs_piece_t *piece = a->piece;
  CS_NEW(&mesh->arena, mesh->cell_ids, mesh->n_cells + mesh->n_ghosts);
  CS_NEW(&mesh->arena, mesh->cell_centres, mesh->n_cells + mesh->n_ghosts);
  CS_NEW(&mesh->arena, mesh->cell_volumes, mesh->n_cells + mesh->n_ghosts);
  CS_PARALLEL(mesh->n_cells)
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++)
    set_cell(mesh, c, piece->cell_ids[a->order[c]], piece->centres[a->order[c]], piece->volumes[a->order[c]]);
  for (const far_cell_t *far = a->beyond; far < a->beyond + a->links->n_rims; far++)
    if (far->cell >= mesh->n_cells)
      set_cell(mesh, far->cell, far->id, far->centre, far->volume);
  cs_arena_free(&piece->arena, piece->centres);
  cs_arena_free(&piece->arena, piece->volumes);
  return CS_OK;
}

static cs_status_t copy_shapes(assembly_t *a)
{
  cs_mesh_t *mesh = a->mesh;
  cs_piece_t *piece = a->piece;
  mesh->n_vertices = piece->n_vertices;
  CS_NEW_COPY(&mesh->arena, mesh->vertices, piece->n_vertices, piece->space.points);
  cs_arena_free(&piece->arena, piece->space.points);
  CS_NEW(&mesh->arena, mesh->cell_shapes, mesh->n_cells);
  CS_NEW(&mesh->arena, mesh->cell_vertex_start, mesh->n_cells + 1);
  CS_NEW(&mesh->arena, mesh->cell_vertices, piece->list_start[piece->n_cells]);
  cs_lnum_t *start = mesh->cell_vertex_start;
  CS_PARALLEL(mesh->n_cells)
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++) {
    mesh->cell_shapes[c] = piece->shapes[a->order[c]];
    start[c] = piece->list_start[a->order[c] + 1] - piece->list_start[a->order[c]];
  }
  CS_TRY(cs_counts_to_starts(mesh->n_cells, start));
  CS_PARALLEL(mesh->n_cells)
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++) {
    const cs_lnum_t *list = cs_piece_list(piece, a->order[c]);
    for (cs_lnum_t at = start[c]; at < start[c + 1]; at++)
      mesh->cell_vertices[at] = abs(*list++);
  }
  cs_arena_free(&piece->arena, piece->lists);
  return CS_OK;
}

static bool is_empty(const assembly_t *a, cs_link_t link)
{
  return link.cell < 0 && cs_patch_is_empty(a->input, a->links->rims[link.side].patch);
}

// How many faces of a cell come before its side k.
static int slot_of(const assembly_t *a, cs_lnum_t cell, int k)
{
  int slot = k;
  for (int before = 0; a->has_empty_sides && before < k; before++)
    slot -= is_empty(a, cs_links_of(a->links, a->piece, a->order[cell])[before]);
  return slot;
}

// The same face from the other side, as a cell of the mesh. The cell is -1 on the boundary.
static inline cs_link_t opposite(const assembly_t *a, cs_link_t link)
{
  if (link.cell >= 0)
    return (cs_link_t){a->number[link.cell], link.side};
  return (cs_link_t){a->links->rims[link.side].rank < 0 ? -1 : a->beyond[link.side].cell, a->beyond[link.side].side};
}

static void set_face(const assembly_t *a, cs_lnum_t face, cs_link_t near, cs_link_t far)
{
  cs_mesh_t *mesh = a->mesh;
  const bool near_first = far.cell < 0 || mesh->cell_ids[near.cell] <= mesh->cell_ids[far.cell];
  const bool far_owned = far.cell >= 0 && far.cell < mesh->n_cells;
  mesh->face_cells[face][!near_first] = near.cell;
  mesh->face_cells[face][near_first] = far.cell;
  mesh->face_sides[face] = (uint16_t)(near_first || !far_owned ? near.side : far.side);
  mesh->cell_faces[mesh->cell_face_start[near.cell] + slot_of(a, near.cell, near.side)] = near_first ? face : ~face;
  if (far_owned)
    mesh->cell_faces[mesh->cell_face_start[far.cell] + slot_of(a, far.cell, far.side)] = near_first ? ~face : face;
}

// A face is numbered by the earlier of its sides, and a slice of cells numbers its faces side by side: so the k-th
// faces of consecutive cells are consecutive. This advances the two counters, and makes the faces if asked.
static void number_slice(const assembly_t *a, cs_lnum_t slice, cs_lnum_t *interior, cs_lnum_t *boundary, bool make)
{
  const cs_lnum_t first = slice * SLICE, n = a->mesh->n_cells - first < SLICE ? a->mesh->n_cells - first : SLICE;
  const cs_link_t *sides[SLICE];
  int n_sides[SLICE], most = 0;
  for (cs_lnum_t i = 0; i < n; i++) {
    sides[i] = cs_links_of(a->links, a->piece, a->order[first + i]);
    n_sides[i] = cs_piece_n_sides(a->piece, a->order[first + i]);
    most = n_sides[i] > most ? n_sides[i] : most;
  }
  for (int k = 0; k < most; k++)
    for (cs_lnum_t i = 0; i < n; i++) {
      if (k >= n_sides[i] || is_empty(a, sides[i][k]))
        continue;
      const cs_link_t near = {first + i, k}, far = opposite(a, sides[i][k]);
      if (far.cell >= 0 && (far.cell < near.cell || (far.cell == near.cell && far.side < k)))
        continue;
      const cs_lnum_t face = far.cell < 0 ? (*boundary)++ : (*interior)++;
      if (make)
        set_face(a, face, near, far);
    }
}

static cs_status_t number_faces(assembly_t *a)
{
  CS_SCRATCH(scratch, NULL);
  cs_mesh_t *mesh = a->mesh;
  const cs_lnum_t n_slices = (mesh->n_cells + SLICE - 1) / SLICE;
  cs_lnum_t *interior, *boundary;
  CS_NEW_ZERO(&scratch, interior, n_slices + 1);
  CS_NEW_ZERO(&scratch, boundary, n_slices + 1);
  CS_NEW(&mesh->arena, mesh->cell_face_start, mesh->n_cells + 1);
  CS_PARALLEL(mesh->n_cells)
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++)
    mesh->cell_face_start[c] = slot_of(a, c, cs_piece_n_sides(a->piece, a->order[c]));
  CS_PARALLEL(mesh->n_cells)
  for (cs_lnum_t s = 0; s < n_slices; s++)
    number_slice(a, s, &interior[s], &boundary[s], false);
  CS_TRY(cs_counts_to_starts(mesh->n_cells, mesh->cell_face_start));
  CS_TRY(cs_counts_to_starts(n_slices, interior));
  CS_TRY(cs_counts_to_starts(n_slices, boundary));
  mesh->n_interior_faces = interior[n_slices];
  mesh->n_boundary_faces = boundary[n_slices];
  mesh->n_faces = mesh->n_interior_faces + mesh->n_boundary_faces;

  CS_NEW(&mesh->arena, mesh->cell_faces, mesh->cell_face_start[mesh->n_cells]);
  CS_NEW(&mesh->arena, mesh->face_cells, mesh->n_faces);
  CS_NEW(&mesh->arena, mesh->face_sides, mesh->n_faces);
  CS_PARALLEL(mesh->n_cells)
  for (cs_lnum_t s = 0; s < n_slices; s++) {
    boundary[s] += mesh->n_interior_faces;
    number_slice(a, s, &interior[s], &boundary[s], true);
  }
  for (cs_lnum_t r = 0; r < a->links->n_rims; r++) {
    const cs_rim_t *rim = &a->links->rims[r];
    const cs_lnum_t c = a->number[rim->cell];
    a->rim_faces[r] = cs_patch_is_empty(a->input, rim->patch)
                          ? CS_NO_FACE
                          : mesh->cell_faces[mesh->cell_face_start[c] + slot_of(a, c, rim->side)];
  }
  return CS_OK;
}

// Where cells come in either orientation, one that is inside out shows by overlapping its neighbours. It is told from
// them by doing so at most of its sides; failing that, as when a whole region is folded over, at any.
static bool is_inverted(const assembly_t *a, cs_lnum_t c, bool at_any_side)
{
  const int n_folds = a->links->n_folds[a->order[c]];
  if (n_folds == 0 || at_any_side)
    return n_folds > 0 || a->mesh->cell_volumes[c] < 0;
  int n_neighbours = 0;
  for (cs_lnum_t at = a->mesh->cell_face_start[c]; at < a->mesh->cell_face_start[c + 1]; at++)
    n_neighbours += cs_face_of(a->mesh->cell_faces[at]) < a->mesh->n_interior_faces;
  return 2 * n_folds > n_neighbours;
}

static cs_status_t list_inverted(assembly_t *a)
{
  CS_BUFFER(cells);
  CS_BUFFER(ids);
  cs_mesh_t *mesh = a->mesh;
  for (int at_any_side = 0, found = 0; at_any_side < 2 && !found; at_any_side++) {
    for (cs_lnum_t c = 0; c < mesh->n_cells; c++)
      if (is_inverted(a, c, at_any_side)) {
        CS_APPEND(&cells, c);
        CS_APPEND(&ids, mesh->cell_ids[c]);
        found = 1;
      }
    CS_TRY(cs_allreduce(&found, 1, MPI_INT, MPI_MAX));
  }
  mesh->n_inverted = CS_COUNT(cells, cs_lnum_t);
  CS_NEW_COPY(&mesh->arena, mesh->inverted, mesh->n_inverted, cells.data);
  return cs_sort_by_key(mesh->n_inverted, ids.data, mesh->inverted);
}

cs_status_t cs_assemble(const cs_input_t *input, cs_piece_t *piece, cs_links_t *links, cs_lnum_t rim_faces[],
                        cs_mesh_t *mesh)
{
  CS_SCRATCH(scratch, NULL);
  assembly_t a = {.input = input, .piece = piece, .links = links, .mesh = mesh, .rim_faces = rim_faces};
  mesh->n_cells = piece->n_cells;
  CS_NEW(&scratch, a.order, mesh->n_cells);
  CS_NEW(&scratch, a.number, mesh->n_cells);
  CS_NEW(&scratch, a.beyond, links->n_rims);
  CS_TRY(cs_order_cells(piece, links, a.order));
  CS_PARALLEL(mesh->n_cells)
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++)
    a.number[a.order[c]] = c;

  CS_TRY(find_far_cells(&a));
  CS_TRY(number_ghosts(&a));
  CS_TRY(copy_cells(&a));
  CS_TRY(copy_shapes(&a));
  CS_TRY(number_faces(&a));
  CS_TRY(list_inverted(&a));
  cs_piece_clear(piece);
  cs_arena_free(&links->arena, links->sides);
  cs_arena_free(&links->arena, links->n_folds);
  return CS_OK;
}
