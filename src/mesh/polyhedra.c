#include "mesh/polyhedra.h"

#include <inttypes.h>

#include "base/comm.h"
#include "mesh/mesh.h"
#include "mesh/shape.h"

typedef struct {
  int n_sides;
  const cs_element_t *sides[CS_MAX_CELL_FACES];
} cell_t;

static int place_in(const cs_element_t *side, int64_t vertex)
{
  int at = side->n_words - 1;
  while (at >= 0 && side->words[at] != vertex)
    at--;
  return at;
}

static int guess_shape(const cell_t *cell)
{
  int n_triangles = 0, n_quadrilaterals = 0;
  for (int k = 0; k < cell->n_sides; k++) {
    n_triangles += cell->sides[k]->n_words == 3;
    n_quadrilaterals += cell->sides[k]->n_words == 4;
  }
  if (n_triangles + n_quadrilaterals < cell->n_sides)
    return CS_POLYHEDRON;
  if (n_triangles == 4)
    return n_quadrilaterals == 0 ? CS_TETRAHEDRON : n_quadrilaterals == 1 ? CS_PYRAMID : CS_POLYHEDRON;
  return n_triangles == 2 && n_quadrilaterals == 3   ? CS_PRISM
         : n_triangles == 0 && n_quadrilaterals == 6 ? CS_HEXAHEDRON
                                                     : CS_POLYHEDRON;
}

// The end of an edge that leads from a vertex of the base away from it, or -1.
static int64_t vertex_above(const cell_t *cell, const cs_element_t *base, int64_t vertex)
{
  for (int k = 0; k < cell->n_sides; k++) {
    const cs_element_t *side = cell->sides[k];
    const int at = place_in(side, vertex);
    const int64_t next = side->words[at + 1 < side->n_words ? at + 1 : 0];
    if (at >= 0 && place_in(base, next) < 0)
      return next;
  }
  return -1;
}

// Each standard shape lists a base, and then what is above its vertices.
static void find_corners(const cell_t *cell, int shape, int64_t corners[CS_MAX_CORNERS])
{
  const cs_shape_info_t *info = &cs_shapes[shape];
  const int base_side = shape == CS_HEXAHEDRON ? 4 : 0, n = info->sides[base_side].n;
  const cs_element_t *const *base = cell->sides;
  while ((*base)->n_words != n)
    base++;
  for (int i = 0; i < n; i++)
    corners[info->sides[base_side].vertices[i]] = (*base)->words[i];
  for (int i = n; i < info->n_vertices; i++)
    corners[i] = vertex_above(cell, *base, corners[i - n]);
}

static bool is_side(const cs_element_t *side, const int64_t corners[], int n, const uint8_t vertices[])
{
  int at = side->n_words == n ? place_in(side, corners[vertices[0]]) : -1;
  for (int i = 1; i < n && at >= 0; i++) {
    at = at + 1 < n ? at + 1 : 0;
    if (side->words[at] != corners[vertices[i]])
      return false;
  }
  return at >= 0;
}

// True if the cell's sides are exactly those of the shape with these corners.
static bool match_sides(const cell_t *cell, int shape, const int64_t corners[], int16_t patches[])
{
  const cs_shape_info_t *info = &cs_shapes[shape];
  unsigned matched = 0;
  for (int k = 0; k < info->n_sides; k++)
    for (int s = 0; s < info->n_sides; s++)
      if (!(matched >> s & 1) && is_side(cell->sides[s], corners, info->sides[k].n, info->sides[k].vertices)) {
        matched |= 1U << s;
        patches[k] = cell->sides[s]->patch;
        break;
      }
  return matched == (1U << info->n_sides) - 1;
}

static cs_status_t add_polyhedron(const cell_t *cell, cs_gnum_t id, cs_input_t *input)
{
  cs_element_t head = {.id = id, .place = id, .n_words = 1, .shape = CS_POLYHEDRON};
  for (int k = 0; k < cell->n_sides; k++)
    head.n_words += 1 + cell->sides[k]->n_words;
  int64_t count = -cell->n_sides;
  CS_APPEND(&input->cells, head);
  CS_APPEND(&input->cells, count);
  for (int k = 0; k < cell->n_sides; k++) {
    const cs_element_t *side = cell->sides[k];
    count = -side->n_words;
    CS_APPEND(&input->cells, count);
    CS_TRY(cs_buffer_append(&input->cells, side->words, (size_t)side->n_words * sizeof *side->words));
    CS_APPEND(&input->side_patches, side->patch);
  }
  return CS_OK;
}

static cs_status_t add_cell(const cell_t *cell, cs_gnum_t id, cs_input_t *input)
{
  const int shape = guess_shape(cell);
  const cs_element_t head = {.id = id, .place = id, .n_words = cs_shapes[shape].n_vertices, .shape = (uint8_t)shape};
  if (shape == CS_POLYHEDRON)
    return add_polyhedron(cell, id, input);
  int64_t corners[CS_MAX_CORNERS] = {0};
  int16_t patches[CS_MAX_SIDES];
  find_corners(cell, shape, corners);
  if (!match_sides(cell, shape, corners, patches))
    return add_polyhedron(cell, id, input);
  CS_APPEND(&input->cells, head);
  CS_TRY(cs_buffer_append(&input->cells, corners, (size_t)head.n_words * sizeof *corners));
  return cs_buffer_append(&input->side_patches, patches, (size_t)cell->n_sides * sizeof *patches);
}

static cs_status_t check_ids(const cs_input_t *input, cs_gnum_t n_cells, cs_gnum_t end)
{
  CS_TRY(cs_allreduce(&n_cells, 1, MPI_UINT64_T, MPI_SUM));
  int64_t last = (int64_t)(end - 1);
  CS_TRY(cs_allreduce(&last, 1, MPI_INT64_T, MPI_MAX));
  if (n_cells != (cs_gnum_t)last + 1)
    return cs_fail(CS_ERROR_INPUT,
                   "%s: owner or neighbour names cell %" PRId64 ", but only %" PRIu64 " cells have faces", input->name,
                   last, n_cells);
  return CS_OK;
}

cs_status_t cs_gather_polyhedra(const cs_buffer_t *sides, cs_input_t *input)
{
  CS_SCRATCH(scratch, NULL);
  int64_t n = 0;
  CS_FOR_ELEMENTS(side, sides)
    n++;
  CS_TRY(cs_check_count(n));
  const cs_element_t **records;
  cs_gnum_t *ids, n_cells = 0;
  cs_lnum_t *order, i = 0;
  cell_t *cell;
  CS_NEW(&scratch, records, n);
  CS_NEW(&scratch, ids, n);
  CS_NEW(&scratch, cell, 1);
  CS_FOR_ELEMENTS(side, sides) {
    records[i] = side;
    ids[i++] = side->id;
  }
  CS_TRY(cs_sort_places(&scratch, i, ids, &order));

  input->has_side_patches = true;
  for (cs_lnum_t at = 0; at < n; n_cells++) {
    const cs_gnum_t id = ids[at];
    for (cell->n_sides = 0; at < n && ids[at] == id; at++) {
      if (cell->n_sides == CS_MAX_CELL_FACES)
        return cs_fail(CS_ERROR_INPUT, "%s: cell %" PRIu64 " has more than %d faces", input->name, id,
                       CS_MAX_CELL_FACES);
      cell->sides[cell->n_sides++] = records[order[at]];
    }
    CS_TRY(add_cell(cell, id, input));
  }
  return check_ids(input, n_cells, n > 0 ? ids[n - 1] + 1 : 0);
}
