// Generates a rank's share of a box.
#include <string.h>

#include "mesh/piece.h"

static const cs_real_t MAX_STRETCH = 10;

// How a brick of the grid is filled. Bit a of a corner is its place along axis a.
typedef struct {
  cs_shape_t shape;
  int n_cells;
  uint8_t corners[6][CS_MAX_CORNERS];
} filling_t;

static const filling_t fillings[2][2] = {
    {{CS_QUADRILATERAL, 1, {{0, 1, 3, 2}}}, {CS_TRIANGLE, 2, {{0, 1, 3}, {0, 3, 2}}}},
    {{CS_HEXAHEDRON, 1, {{0, 1, 3, 2, 4, 5, 7, 6}}},
     {CS_TETRAHEDRON, 6, {{0, 1, 3, 7}, {0, 3, 2, 7}, {0, 2, 6, 7}, {0, 6, 4, 7}, {0, 4, 5, 7}, {0, 5, 1, 7}}}}};

// Bricks and vertices are numbered along x, then y, then z.
typedef struct {
  const cs_box_t *box;
  const filling_t *filling;
  int64_t n[3], step[3]; // bricks along each axis, and the step in vertex ids
  int64_t first_brick, n_bricks, first_vertex;
} grid_t;

static cs_status_t check_box(const cs_box_t *box)
{
  CS_REQUIRE(box, "box is NULL");
  CS_REQUIRE(box->dimension == 2 || box->dimension == 3, "the dimension is %d, not 2 or 3", box->dimension);
  for (int a = 0; a < box->dimension; a++) {
    CS_REQUIRE(box->cells[a] > 0, "the box has %d cells along %c; it needs 1 or more", box->cells[a], 'x' + a);
    CS_REQUIRE(box->min[a] < box->max[a], "the box goes from %g to %g along %c; max must be above min", box->min[a],
               box->max[a], 'x' + a);
    CS_REQUIRE(box->stretch[a] >= 0 && box->stretch[a] <= MAX_STRETCH, "the stretch along %c is %g, not from 0 to %g",
               'x' + a, box->stretch[a], MAX_STRETCH);
  }
  return CS_OK;
}

static cs_mesh_size_t size_of(const grid_t *grid)
{
  double n_cells = grid->filling->n_cells, n_vertices = 1;
  for (int a = 0; a < grid->box->dimension; a++) {
    n_cells *= (double)grid->n[a];
    n_vertices *= (double)grid->n[a] + 1;
  }
  return cs_size_of_cells((int)grid->filling->shape, n_cells, n_vertices);
}

static cs_status_t add_patches(const cs_box_t *box, cs_input_t *input)
{
  static const char *const names[] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
  for (int p = 0; p < 2 * box->dimension; p++) {
    CS_TRY(cs_input_add_patch(input, names[p]));
    cs_input_patch(input, p)->kind = box->periodic[p / 2] ? CS_PATCH_PERIODIC : CS_PATCH_PLAIN;
    cs_input_patch(input, p)->partner = p ^ 1;
  }
  return CS_OK;
}

static void locate_brick(const grid_t *grid, int64_t brick, int64_t at[3])
{
  at[0] = brick % grid->n[0];
  at[1] = brick / grid->n[0] % grid->n[1];
  at[2] = brick / grid->n[0] / grid->n[1];
}

static int64_t vertex_at(const grid_t *grid, const int64_t at[3], int corner)
{
  int64_t id = 0;
  for (int a = 0; a < 3; a++)
    id += (at[a] + (corner >> a & 1)) * grid->step[a];
  return id;
}

static cs_real_t coordinate(const cs_box_t *box, int axis, int64_t i)
{
  const cs_real_t s = box->stretch[axis], even = (cs_real_t)i / box->cells[axis];
  const cs_real_t share = s > 0 ? (1 + tanh(s * (2 * even - 1)) / tanh(s)) / 2 : even;
  return i == box->cells[axis] ? box->max[axis] : box->min[axis] + share * (box->max[axis] - box->min[axis]);
}

// All vertices from the first brick's lowest to the last brick's highest.
static cs_status_t make_vertices(grid_t *grid, cs_piece_t *piece)
{
  const cs_box_t *box = grid->box;
  int64_t low[3], high[3];
  locate_brick(grid, grid->first_brick, low);
  locate_brick(grid, grid->first_brick + grid->n_bricks - 1, high);
  grid->first_vertex = vertex_at(grid, low, 0);
  const int64_t end = vertex_at(grid, high, (1 << box->dimension) - 1) + 1;
  CS_TRY(cs_piece_new_vertices(piece, grid->n_bricks > 0 ? end - grid->first_vertex : 0));

  CS_PARALLEL(piece->n_vertices)
  for (cs_lnum_t v = 0; v < piece->n_vertices; v++) {
    const int64_t id = grid->first_vertex + v;
    piece->vertex_ids[v] = (cs_gnum_t)id;
    for (int a = 0; a < 3; a++)
      piece->space.points[v][a] = a < box->dimension ? coordinate(box, a, id / grid->step[a] % (grid->n[a] + 1)) : 0;
  }
  for (cs_lnum_t v = 0; v < piece->n_vertices; v++) { // on one thread, for the caller's sake
    cs_real_t *point = piece->space.points[v];
    if (box->map)
      box->map(point, box->context);
    CS_REQUIRE(cs_point_is_sound(point), "the box has a vertex at " CS_AT, CS_XYZ(point));
  }
  return CS_OK;
}

// The side of the box that a side of a cell lies on, or -1.
static int16_t patch_of(const grid_t *grid, const int64_t at[3], const uint8_t corners[], int k)
{
  const cs_shape_info_t *info = &cs_shapes[grid->filling->shape];
  for (int a = 0; a < info->dimension; a++) {
    if (at[a] > 0 && at[a] < grid->n[a] - 1)
      continue;
    int n_high = 0;
    for (int i = 0; i < info->sides[k].n; i++)
      n_high += corners[info->sides[k].vertices[i]] >> a & 1;
    if (n_high == 0 ? at[a] == 0 : n_high == info->sides[k].n && at[a] == grid->n[a] - 1)
      return (int16_t)(2 * a + (n_high > 0));
  }
  return -1;
}

static cs_status_t make_cells(const grid_t *grid, cs_piece_t *piece)
{
  const filling_t *filling = grid->filling;
  const cs_shape_info_t *info = &cs_shapes[filling->shape];
  const int64_t n_cells = grid->n_bricks * filling->n_cells;
  CS_TRY(cs_piece_new_cells(piece, n_cells, n_cells * info->n_vertices));
  CS_NEW(&piece->arena, piece->side_patches, n_cells * info->n_sides);
  CS_PARALLEL(n_cells)
  for (cs_lnum_t c = 0; c < piece->n_cells; c++) {
    const uint8_t *corners = filling->corners[c % filling->n_cells];
    int64_t at[3];
    locate_brick(grid, grid->first_brick + c / filling->n_cells, at);
    piece->cell_ids[c] = (cs_gnum_t)(grid->first_brick * filling->n_cells + c);
    piece->shapes[c] = (uint8_t)filling->shape;
    piece->list_start[c] = c * info->n_vertices;
    for (int i = 0; i < info->n_vertices; i++)
      cs_piece_list(piece, c)[i] = (cs_lnum_t)(vertex_at(grid, at, corners[i]) - grid->first_vertex);
    for (int k = 0; k < info->n_sides; k++)
      piece->side_patches[c * info->n_sides + k] = patch_of(grid, at, corners, k);
  }
  return cs_piece_count_sides(piece);
}

cs_status_t cs_piece_from_box(const cs_box_t *box, cs_input_t *input, cs_piece_t *piece)
{
  CS_TRY(check_box(box));
  grid_t grid = {.box = box,
                 .filling = &fillings[box->dimension - 2][box->simplices],
                 .n = {box->cells[0], box->cells[1], box->dimension == 3 ? box->cells[2] : 1}};
  CS_TRY(cs_room_require(&input->room, "box", size_of(&grid)));
  const int64_t n_bricks = grid.n[0] * grid.n[1] * grid.n[2], rank = cs_rank(), n_ranks = cs_n_ranks();
  memcpy(grid.step, (int64_t[]){1, grid.n[0] + 1, (grid.n[0] + 1) * (grid.n[1] + 1)}, sizeof grid.step);
  grid.first_brick = n_bricks * rank / n_ranks;
  grid.n_bricks = n_bricks * (rank + 1) / n_ranks - grid.first_brick;

  *input = (cs_input_t){.name = "box",
                        .room = input->room,
                        .dimension = box->dimension,
                        .oriented = true,
                        .aligned = true,
                        .declared = true};
  CS_TRY(add_patches(box, input));
  CS_TRY(make_vertices(&grid, piece));
  return make_cells(&grid, piece);
}
