// Measures a piece's cells, and puts their vertices in order.
#include <inttypes.h>
#include <string.h>

#include "mesh/piece.h"

static cs_cell_state_t measure_cell(cs_piece_t *piece, cs_lnum_t c)
{
  return cs_measure_cell(piece->space, piece->shapes[c], cs_piece_list(piece, c), &piece->volumes[c],
                         piece->centres[c]);
}

static void mirror_cell(cs_piece_t *piece, cs_lnum_t c)
{
  const cs_shape_info_t *info = &cs_shapes[piece->shapes[c]];
  cs_lnum_t *list = cs_piece_list(piece, c), old[CS_MAX_CORNERS];
  memcpy(old, list, (size_t)info->n_vertices * sizeof *list);
  for (int i = 0; i < info->n_vertices; i++)
    list[i] = old[info->mirrored[i]];
  piece->volumes[c] *= -1;
}

// The corners of a quadrilateral or hexahedron, as a bit for each of its directions; and the other way round.
static const int corner_bits[CS_MAX_CORNERS] = {0, 1, 3, 2, 4, 5, 7, 6};

// Direction a of a cell becomes what was direction from[a], maybe reversed.
typedef struct {
  int from[3];
  bool reversed[3];
} turn_t;

// Brings the cell's first direction nearest to the first axis, and so on. The last follows, or it would be mirrored.
static turn_t choose_turn(cs_space_t space, int dimension, const cs_lnum_t list[])
{
  cs_real_3_t edges[3];
  for (int d = 0; d < dimension; d++)
    cs_point_subtract(space.points[list[corner_bits[1 << d]]], space.points[list[0]], edges[d]);
  turn_t turn = {.from = {0, 1, 2}};
  bool mirrored = false;
  for (int a = 0; a + 1 < dimension; a++) {
    const int axis = space.across == 0 ? 1 : a;
    for (int b = a + 1; b < dimension; b++) {
      const int held = turn.from[a], other = turn.from[b];
      if (fabs(edges[other][axis]) * cs_point_norm(edges[held]) >
          fabs(edges[held][axis]) * cs_point_norm(edges[other])) {
        turn.from[a] = other;
        turn.from[b] = held;
        mirrored = !mirrored;
      }
    }
    turn.reversed[a] = edges[turn.from[a]][axis] < 0;
    mirrored ^= turn.reversed[a];
  }
  turn.reversed[dimension - 1] = mirrored;
  return turn;
}

// However the input lists them, neighbouring cells then have their k-th sides the same way, which kernels read faster.
static void align_cell(cs_piece_t *piece, cs_lnum_t c)
{
  const cs_shape_info_t *info = &cs_shapes[piece->shapes[c]];
  cs_lnum_t *list = cs_piece_list(piece, c), old[CS_MAX_CORNERS];
  const int dimension = piece->shapes[c] == CS_HEXAHEDRON ? 3 : 2;
  const turn_t turn = choose_turn(piece->space, dimension, list);
  memcpy(old, list, (size_t)info->n_vertices * sizeof *list);
  for (int i = 0; i < info->n_vertices; i++) {
    int bits = 0;
    for (int a = 0; a < dimension; a++)
      bits |= ((corner_bits[i] >> a & 1) ^ turn.reversed[a]) << turn.from[a];
    list[i] = old[corner_bits[bits]];
  }
  if (!piece->side_patches)
    return;
  int16_t *patches = piece->side_patches + piece->side_start[c], old_patches[CS_MAX_SIDES];
  memcpy(old_patches, patches, (size_t)info->n_sides * sizeof *patches);
  for (int k = 0; k < info->n_sides; k++)
    patches[k] = old_patches[2 * turn.from[k / 2] + (k % 2 ^ turn.reversed[k / 2])];
}

cs_status_t cs_piece_measure(const cs_input_t *input, cs_piece_t *piece)
{
  CS_NEW(&piece->arena, piece->centres, piece->n_cells);
  CS_NEW(&piece->arena, piece->volumes, piece->n_cells);
  cs_lnum_t bad = piece->n_cells;
  CS_PARALLEL(piece->n_cells, reduction(min : bad))
  for (cs_lnum_t c = 0; c < piece->n_cells; c++) {
    if (measure_cell(piece, c) != CS_CELL_SOUND && c < bad)
      bad = c;
    if (piece->volumes[c] < 0 && !input->oriented)
      mirror_cell(piece, c);
    if (cs_has_opposite_sides(piece->shapes[c]) && !input->aligned)
      align_cell(piece, c);
  }
  if (bad == piece->n_cells)
    return CS_OK;
  const char *fault =
      measure_cell(piece, bad) == CS_CELL_OPEN ? "open: its faces do not enclose it" : "flat: it has no volume";
  return cs_fail(CS_ERROR_INPUT, "%s: cell %" PRIu64 ", near " CS_AT ", is %s", input->name, piece->cell_ids[bad],
                 CS_XYZ(piece->centres[bad]), fault);
}
