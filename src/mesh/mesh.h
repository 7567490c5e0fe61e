// The inside of a mesh: one rank's part, on the host. Geometry, ids, the orientation of faces and the order of a cell's
// faces have the same bits on any number of ranks; only the local numbers differ.
#pragma once

#include "base/arena.h"
#include "cellstride/cs_mesh.h"

CS_BEGIN_DECLS

enum { CS_MAX_FACE_VERTICES = 1024, CS_MAX_CELL_FACES = 4096 };

struct cs_mesh {
  cs_arena_t arena;
  int dimension;
  bool unused_axis[3];  // across a 2-D mesh, or between empty patches
  cs_real_3_t min, max; // of all ranks' vertices

  // Cells: owned, then ghosts, which are the face neighbours on other ranks.
  cs_lnum_t n_cells, n_ghosts;
  cs_gnum_t n_global_cells;
  cs_gnum_t first_cell; // of this rank, when cells are numbered rank after rank
  cs_gnum_t *ghost_ids; // in that numbering, ascending, for cs_halo_create
  cs_gnum_t *cell_ids;  // places in the input, 0 to n_global_cells - 1; this and the next two cover ghosts too
  cs_real_3_t *cell_centres;
  cs_real_t *cell_volumes;

  // Faces: interior, then boundary. Boundary face b is face n_interior_faces + b. A face between ranks is on both, and
  // either of its cells may be the ghost. The first cell is the one of lower id. A periodic face is interior, lies at
  // its first cell, and may have the same cell on both sides; two cells may share several faces.
  cs_lnum_t n_faces, n_interior_faces, n_boundary_faces;
  cs_gnum_t n_global_faces;
  cs_gnum_t *face_ids;        // 0 to n_global_faces - 1; the rank that owns the first cell answers for a face
  cs_lnum_t (*face_cells)[2]; // the second is -1 on the boundary
  cs_real_3_t *face_areas;    // out of the first cell
  cs_real_3_t *face_centres;
  cs_real_3_t *face_shifts; // of interior faces: added to the second cell's centre, brings it beside the first. NULL
                            // on all ranks if nothing is periodic

  // Owned cell c has cell_faces[cell_face_start[c]] up to cell_face_start[c + 1]: f where it is the first cell of face
  // f, and ~f where it is the second. In a box they come as -x, +x, -y, +y, -z, +z.
  cs_lnum_t *cell_face_start, *cell_faces;

  int n_boundaries;
  cs_mesh_boundary_t *boundaries;

  // The owned cells as VTK wants them. A polyhedron's list is its number of faces and then, for each, the number of its
  // vertices and those, anticlockwise from outside; it includes empty faces.
  cs_lnum_t n_vertices;
  cs_real_3_t *vertices;
  uint8_t *cell_shapes; // cs_shape_t
  cs_lnum_t *cell_vertex_start, *cell_vertices;
  uint16_t *face_sides; // which face of its first owned cell's shape a face is; see cs_mesh_face_vertices

  cs_lnum_t n_inverted, *inverted; // owned cells that are inside out, by ascending id
  cs_gnum_t n_input_boundary_faces;
};

// The face that an entry of cell_faces names.
static inline cs_lnum_t cs_face_of(cs_lnum_t entry)
{
  return entry < 0 ? ~entry : entry;
}

// Lists a face's vertices, anticlockwise about its area vector, and returns their number: 2 in 2-D. Those of a periodic
// face whose first cell is a ghost lie at its second cell.
int cs_mesh_face_vertices(const cs_mesh_t *mesh, cs_lnum_t face, cs_lnum_t vertices[CS_MAX_FACE_VERTICES]);

CS_END_DECLS
