// Some of a mesh's cells with the vertices that they need: what a rank holds, and hands on, while the mesh is built.
#pragma once

#include "mesh/directory.h"
#include "mesh/shape.h"

typedef struct {
  cs_arena_t arena;
  cs_lnum_t n_vertices, n_cells;
  cs_gnum_t *vertex_ids, *cell_ids;
  cs_space_t space;
  uint8_t *shapes;
  cs_lnum_t *list_start, *lists; // as in mesh.h, but a polyhedron's counts are negated: all other words are vertices
  cs_lnum_t *side_start;
  int16_t *side_patches; // NULL unless the input has them

  cs_real_3_t *centres; // NULL until the cells are measured
  cs_real_t *volumes;
} cs_piece_t;

#define CS_PIECE(name) __attribute__((cleanup(cs_piece_clear))) cs_piece_t name = {0}

void cs_piece_clear(cs_piece_t *piece);

static inline cs_lnum_t *cs_piece_list(const cs_piece_t *piece, cs_lnum_t cell)
{
  return piece->lists + piece->list_start[cell];
}

static inline int cs_piece_n_sides(const cs_piece_t *piece, cs_lnum_t cell)
{
  return piece->side_start[cell + 1] - piece->side_start[cell];
}

// Each allocates its part of an empty piece.
cs_status_t cs_piece_new_cells(cs_piece_t *piece, int64_t n_cells, int64_t n_words);
cs_status_t cs_piece_new_vertices(cs_piece_t *piece, int64_t n_vertices);

// Sets side_start from the shapes and lists.
cs_status_t cs_piece_count_sides(cs_piece_t *piece);

// Takes this rank's cells out of the input. Collective, as are the rest.
cs_status_t cs_piece_from_input(cs_input_t *input, const cs_directory_t *vertices, cs_piece_t *piece);

// Generates an even share of a box, and its patches.
cs_status_t cs_piece_from_box(const cs_box_t *box, cs_input_t *input, cs_piece_t *piece);

// Sends each cell to its rank, and becomes the cells that arrive, not measured.
cs_status_t cs_piece_move(cs_piece_t *piece, const int ranks[]);

// Sets centres and volumes, turning cells the right way out unless the input is oriented. Refuses flat and open ones.
cs_status_t cs_piece_measure(const cs_input_t *input, cs_piece_t *piece);

// The box that holds all ranks' points.
cs_status_t cs_find_bounds(cs_lnum_t n, cs_real_3_t points[], cs_real_t min[3], cs_real_t max[3]);
