#include "alge/grid.h"

#include <string.h>

#include "alge/grid_kernels.h"
#include "base/comm.h"
#include "base/object.h"

static const double ROUND_OFF = 1e-6; // of a mesh's angles; Gmsh leaves 1e-8 in a mesh of rectangles
static const double FLAT = 2;         // times too stiff a matrix; good tetrahedra have 1.3 to 1.5
static const double ASKEW = 5.76;     // the secant of 80 degrees

static cs_status_t lay_out_slots(cs_grid_t *grid)
{
  const cs_mesh_t *mesh = grid->mesh;
  const cs_lnum_t *start = mesh->cell_face_start;
  CS_SCRATCH(scratch, NULL);
  cs_lnum_t *neighbours, *slot_faces;
  CS_NEW(&scratch, neighbours, start[mesh->n_cells]);
#pragma omp parallel for num_threads(cs_n_threads())
  for (cs_lnum_t cell = 0; cell < mesh->n_cells; cell++)
    for (cs_lnum_t k = start[cell]; k < start[cell + 1]; k++) {
      const cs_lnum_t other = mesh->face_cells[cs_face_of(mesh->cell_faces[k])][mesh->cell_faces[k] >= 0];
      neighbours[k] = other < 0 ? cell : other;
    }
  CS_TRY(cs_pattern_create(grid->stream, mesh->n_cells, start, neighbours, mesh->n_ghosts, mesh->ghost_ids,
                           &grid->pattern));
  cs_arena_free(&scratch, neighbours);

  const cs_lnum_t n_slots = grid->pattern->n_slots, none = CS_NO_FACE;
  CS_NEW(&scratch, slot_faces, n_slots);
  for (cs_lnum_t slot = 0; slot < n_slots; slot++)
    slot_faces[slot] = none;
#pragma omp parallel for num_threads(cs_n_threads())
  for (cs_lnum_t cell = 0; cell < mesh->n_cells; cell++)
    for (cs_lnum_t k = start[cell]; k < start[cell + 1]; k++)
      slot_faces[cs_pattern_slot(grid->pattern, cell, k - start[cell])] = mesh->cell_faces[k];
  grid->geometry.slices = grid->pattern->slices;
  CS_NEW_COPY(&grid->arena, grid->geometry.slot_faces, n_slots, slot_faces);
  return CS_OK;
}

static cs_status_t order_faces(cs_grid_t *grid)
{
  const cs_mesh_t *mesh = grid->mesh;
  const cs_lnum_t n_runs = mesh->n_faces / CS_WARP + (mesh->n_faces % CS_WARP > 0);
  CS_SCRATCH(scratch, NULL);
  bool *late;
  cs_lnum_t *order, n = 0;
  CS_NEW_ZERO(&scratch, late, n_runs);
  CS_NEW(&scratch, order, n_runs);
  for (cs_lnum_t face = 0; face < mesh->n_interior_faces; face++)
    late[face / CS_WARP] |= mesh->face_cells[face][0] >= mesh->n_cells || mesh->face_cells[face][1] >= mesh->n_cells;
  for (cs_lnum_t run = 0, last = n_runs; run < n_runs; run++)
    order[late[run] ? --last : n++] = run;
  grid->n_early_faces = n;
  CS_NEW_COPY(&grid->arena, grid->face_order, n_runs, order);
  return CS_OK;
}

// The host uses the mesh's own arrays, and a GPU copies.
#define SHARE(grid, array, count, source)                \
  do {                                                   \
    if ((grid)->stream->on_gpu)                          \
      CS_NEW_COPY(&(grid)->arena, array, count, source); \
    else                                                 \
      (array) = (const void *)(source);                  \
  } while (0)

static cs_status_t share_mesh(cs_grid_t *grid)
{
  const cs_mesh_t *mesh = grid->mesh;
  cs_geometry_t *g = &grid->geometry;
  const cs_index_t n_cells = grid->n_with_ghosts, n_faces = mesh->n_faces, n_interior = mesh->n_interior_faces;
  g->n_interior_faces = mesh->n_interior_faces;
  g->unused = vec(mesh->unused_axis[0], mesh->unused_axis[1], mesh->unused_axis[2]);
  SHARE(grid, g->face_cells, 2 * n_faces, mesh->face_cells);
  SHARE(grid, g->volume, n_cells, mesh->cell_volumes);
  SHARE(grid, g->centre, 3 * n_cells, mesh->cell_centres);
  SHARE(grid, g->area, 3 * n_faces, mesh->face_areas);
  if (mesh->face_shifts)
    SHARE(grid, g->shift, 3 * n_interior, mesh->face_shifts);
  CS_NEW(&grid->host, grid->boundary_faces, mesh->n_boundaries);
  for (int b = 0; b < mesh->n_boundaries; b++)
    SHARE(grid, grid->boundary_faces[b], mesh->boundaries[b].n_faces, mesh->boundaries[b].faces);

  CS_SCRATCH(scratch, NULL);
  unsigned char *all_free;
  CS_NEW(&scratch, all_free, grid->n_boundary_faces);
  memset(all_free, CS_FACE_FREE, (size_t)grid->n_boundary_faces);
  CS_NEW_COPY(&grid->arena, grid->all_free, grid->n_boundary_faces, all_free);
  return CS_OK;
}

static cs_status_t measure_faces(cs_grid_t *grid)
{
  cs_geometry_t *g = &grid->geometry;
  grid_args_t a = {.geometry = *g};
  cs_real_t totals[2];
  CS_NEW(&grid->arena, a.share, grid->n_faces);
  CS_NEW(&grid->arena, a.conductance, grid->n_faces);
  CS_NEW(&grid->arena, a.implicit_conductance, grid->n_faces);
  CS_NEW_COPY(&grid->arena, a.skew, 3 * (cs_index_t)grid->n_faces, grid->mesh->face_centres);
  CS_NEW(&grid->pinned, grid->totals, CS_MAX_TOTALS);
  a.totals = grid->totals;
  CS_TRY(cs_agree(CS_OK));
  CS_TRY(cs_launch(grid->stream, &grid_metrics_kernel, grid->n_faces, &a, true));
  CS_TRY(cs_grid_take_totals(grid, 2, totals));
  g->regular = totals[0] < ROUND_OFF;
  grid->least_size = -totals[1];
  g->share = a.share;
  g->conductance = g->implicit_conductance = a.conductance;
  if (g->regular) {
    cs_arena_free(&grid->arena, a.implicit_conductance);
    cs_arena_free(&grid->arena, a.skew);
    return CS_OK;
  }
  CS_NEW(&grid->arena, a.plumpness, grid->n_cells);
  g->implicit_conductance = a.implicit_conductance;
  g->skew = a.skew;
  g->plumpness = a.plumpness;
  a.geometry = *g;
  CS_TRY(cs_launch(grid->stream, &grid_shapes_kernel, grid->n_cells, &a, true));
  CS_TRY(cs_grid_take_totals(grid, 2, totals));
  grid->flatness = totals[0];
  grid->flat = grid->flatness > FLAT;
  grid->n_widenings = grid->flat || totals[1] > ASKEW ? 2 : 1;
  return CS_OK;
}

// Finds the domain's volume and length, and the middle plane of a wedge from the normals of its two sides.
static cs_status_t measure_domain(cs_grid_t *grid)
{
  const cs_mesh_t *mesh = grid->mesh;
  double volume = 0, perimeter = 0;
  for (cs_lnum_t cell = 0; cell < mesh->n_cells; cell++)
    volume += mesh->cell_volumes[cell];
  CS_TRY(cs_allreduce(&volume, 1, MPI_DOUBLE, MPI_SUM));

  vec_t *middle = &grid->geometry.wedge_normal;
  for (const cs_mesh_boundary_t *b = mesh->boundaries; b < mesh->boundaries + mesh->n_boundaries; b++) {
    vec_t normal = vec(0, 0, 0);
    for (cs_lnum_t k = 0; k < b->n_faces; k++) {
      const vec_t area = vec_load(mesh->face_areas[mesh->n_interior_faces + b->faces[k]], 0);
      normal = vec_add(normal, 1, area);
      perimeter += b->kind == CS_PATCH_WEDGE ? 0 : vec_norm(area);
    }
    if (b->kind == CS_PATCH_WEDGE && b->n_global_faces > 0) {
      CS_TRY(cs_allreduce(&normal, 3, MPI_DOUBLE, MPI_SUM));
      *middle = vec_add(*middle, (vec_dot(*middle, normal) < 0 ? -1 : 1) / vec_norm(normal), normal);
    }
  }
  CS_TRY(cs_allreduce(&perimeter, 1, MPI_DOUBLE, MPI_SUM));

  double diagonal = 0;
  for (int axis = 0; axis < 3; axis++)
    diagonal = hypot(diagonal, mesh->unused_axis[axis] ? 0 : mesh->max[axis] - mesh->min[axis]);
  grid->volume = volume;
  grid->length = 4 * volume < diagonal * perimeter ? 4 * volume / perimeter : diagonal;
  return CS_OK;
}

static cs_status_t create(const cs_mesh_t *mesh, cs_stream_t *stream, cs_grid_t **result)
{
  CS_REQUIRE(mesh, "mesh is NULL");
  CS_TRY(cs_stream_resolve(&stream));
  CS_REQUIRE(mesh->n_inverted == 0, "mesh has inverted cells");
  CS_NEW_OBJECT(*result);
  cs_grid_t *grid = *result;
  *grid = (cs_grid_t){.mesh = mesh,
                      .stream = stream,
                      .arena = {.stream = stream},
                      .pinned = {.stream = stream, .pinned = true},
                      .flatness = 1,
                      .n_cells = mesh->n_cells,
                      .n_with_ghosts = mesh->n_cells + mesh->n_ghosts,
                      .n_faces = mesh->n_faces,
                      .n_boundary_faces = mesh->n_boundary_faces};
  CS_TRY(lay_out_slots(grid));
  if (mesh->n_ghosts > 0)
    CS_TRY(order_faces(grid));
  CS_TRY(share_mesh(grid));
  CS_TRY(measure_faces(grid));
  return measure_domain(grid);
}

cs_status_t cs_grid_create(const cs_mesh_t *mesh, cs_stream_t *stream, cs_grid_t **grid)
{
  CS_CREATE(grid, cs_grid_destroy, create(mesh, stream, grid));
}

void cs_grid_destroy(cs_grid_t *grid)
{
  if (!grid)
    return;
  cs_pattern_destroy(grid->pattern);
  cs_arena_clear(&grid->arena);
  cs_arena_clear(&grid->host);
  cs_arena_clear(&grid->pinned);
  free(grid);
}

bool cs_grid_is_regular(const cs_grid_t *grid)
{
  return grid->geometry.regular;
}

cs_lnum_t cs_grid_n_faces(const cs_grid_t *grid)
{
  return grid->n_faces;
}

const cs_real_3_t *cs_grid_face_centres(const cs_grid_t *grid)
{
  return (const cs_real_3_t *)grid->mesh->face_centres;
}

const cs_real_3_t *cs_grid_face_areas(const cs_grid_t *grid)
{
  return (const cs_real_3_t *)grid->mesh->face_areas;
}

cs_status_t cs_grid_take_totals(const cs_grid_t *grid, int n, void *totals)
{
  CS_TRY(cs_stream_wait(grid->stream));
  memcpy(totals, grid->totals, (size_t)n * sizeof *grid->totals);
  return CS_OK;
}

cs_status_t cs_grid_check_arrays(const cs_grid_t *grid, const void *output, const cs_argument_t inputs[])
{
  if (grid->n_cells == 0)
    return CS_OK;
  cs_place_t place = {0};
  cs_stream_t *stream = grid->stream;
  CS_TRY(cs_place_add_optional(&place, (cs_argument_t){"the output array", output}, 1));
  for (const cs_argument_t *input = inputs; input->name; input++) {
    CS_REQUIRE(!output || input->data != output, "the output array is %s", input->name);
    CS_TRY(cs_place_add_optional(&place, *input, 1));
  }
  return cs_place_choose(&place, &stream);
}

cs_status_t cs_grid_check_stride(const cs_grid_t *grid, int stride)
{
  CS_REQUIRE(grid, "grid is NULL");
  CS_REQUIRE(stride == 1 || stride == 3 || stride == 6, "stride is %d, not 1, 3 or 6", stride);
  return CS_OK;
}

cs_status_t cs_grid_check_field(const cs_grid_t *grid, const cs_field_t *field, const void *output)
{
  CS_REQUIRE(field, "field is NULL");
  CS_TRY(cs_grid_check_stride(grid, field->stride));
  CS_REQUIRE(field->values || grid->n_cells == 0, "the input array is NULL");
  CS_REQUIRE(output || grid->n_cells == 0, "the output array is NULL");
  const cs_conditions_t *conditions = &field->conditions;
  return CS_GRID_CHECK_ARRAYS(grid, output, {"the input array", field->values}, CS_ARGUMENT(field->gradient),
                              CS_ARGUMENT(conditions->value), CS_ARGUMENT(conditions->weight),
                              CS_ARGUMENT(conditions->kind));
}

cs_status_t cs_grid_check_boundary(const cs_grid_t *grid, int boundary)
{
  CS_REQUIRE(boundary >= 0 && boundary < grid->mesh->n_boundaries, "boundary is %d, and the mesh has %d", boundary,
             grid->mesh->n_boundaries);
  return CS_OK;
}

int cs_grid_form(const cs_grid_t *grid, const cs_field_t *field, bool follows_slope)
{
  if (field->gradient && !grid->geometry.regular)
    return CS_CORRECTED + field->stride;
  return field->gradient && (follows_slope || field->conditions.kind) ? CS_SLOPED + field->stride : field->stride;
}
