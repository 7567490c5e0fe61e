// Finding the cells that hold points, and sampling there. A point on a face or an edge takes the mean of its cells.
#include "base/comm.h"
#include "base/object.h"
#include "flow/conditions.h"
#include "flow/flow.h"
#include "flow/probes_kernels.h"

// In radii of a cell, to its furthest face centre.
static const double REACH = 3.5;    // of its vertices
static const double LEEWAY = 0.1;   // outside it, as for a point on a curved wall whose faces are chords
static const double ON_FACE = 1e-9; // what round-off leaves

struct cs_probes {
  cs_flow_t *flow;
  cs_arena_t host, device;
  int n_points;
  cs_lnum_t n_hits;
  int *point_of_hit, *n_cells_of_point;
  cs_real_t *hit_values; // on the host
  cs_lnum_t *cells;
  cs_real_t *offsets, *values;
};

typedef struct {
  double key; // the coordinate on the mesh's longest axis
  int index;
} sorted_point_t;

typedef struct {
  const cs_mesh_t *mesh;
  const cs_real_3_t *points;
  int n_points, axis;
  sorted_point_t *sorted;
  double *least_outside; // of each point, from any cell

  // The first pass counts candidates; the second, given these arrays, keeps the best.
  cs_lnum_t n_found, *cells;
  int *point_of_hit;
  cs_real_t *offsets;
} search_t;

static int by_key(const void *a, const void *b)
{
  const double x = ((const sorted_point_t *)a)->key, y = ((const sorted_point_t *)b)->key;
  return (x > y) - (x < y);
}

static int first_from(const search_t *search, double key)
{
  int low = 0, high = search->n_points;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (search->sorted[middle].key < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static vec_t to_face(const cs_mesh_t *mesh, cs_lnum_t cell, cs_lnum_t entry)
{
  const vec_t r = vec_sub(vec_load(mesh->face_centres[cs_face_of(entry)], 0), vec_load(mesh->cell_centres[cell], 0));
  return entry < 0 && mesh->face_shifts ? vec_sub(r, vec_load(mesh->face_shifts[~entry], 0)) : r;
}

// How far beyond the planes of a cell's faces a point is; 0 inside.
static double distance_outside(const cs_mesh_t *mesh, cs_lnum_t cell, vec_t offset)
{
  double distance = 0;
  for (cs_lnum_t k = mesh->cell_face_start[cell]; k < mesh->cell_face_start[cell + 1]; k++) {
    const cs_lnum_t entry = mesh->cell_faces[k];
    const vec_t area = vec_scale(entry < 0 ? -1 : 1, vec_load(mesh->face_areas[cs_face_of(entry)], 0));
    distance = cs_max(distance, vec_dot(vec_sub(offset, to_face(mesh, cell, entry)), area) / vec_norm(area));
  }
  return distance;
}

static void search_cell(search_t *search, cs_lnum_t cell)
{
  const cs_mesh_t *mesh = search->mesh;
  const cs_real_t *centre = mesh->cell_centres[cell];
  double squared = 0;
  for (cs_lnum_t k = mesh->cell_face_start[cell]; k < mesh->cell_face_start[cell + 1]; k++) {
    const vec_t r = to_face(mesh, cell, mesh->cell_faces[k]);
    squared = cs_max(squared, vec_dot(r, r));
  }
  const double radius = sqrt(squared), reach = REACH * radius;

  for (int k = first_from(search, centre[search->axis] - reach);
       k < search->n_points && search->sorted[k].key <= centre[search->axis] + reach; k++) {
    const int point = search->sorted[k].index;
    cs_real_3_t difference;
    for (int axis = 0; axis < 3; axis++)
      difference[axis] = mesh->unused_axis[axis] ? 0 : search->points[point][axis] - centre[axis];
    const vec_t offset = vec_load(difference, 0);
    const double outside = vec_dot(offset, offset) > reach * reach ? HUGE_VAL : distance_outside(mesh, cell, offset);
    if (outside > LEEWAY * radius)
      continue;
    if (!search->cells) {
      search->least_outside[point] = cs_min(search->least_outside[point], outside);
      search->n_found++;
    } else if (outside <= search->least_outside[point] + ON_FACE * radius) {
      search->cells[search->n_found] = cell;
      search->point_of_hit[search->n_found] = point;
      vec_put(search->offsets, search->n_found++, offset);
    }
  }
}

static void search_cells(search_t *search)
{
  search->n_found = 0;
  for (cs_lnum_t cell = 0; cell < search->mesh->n_cells && search->n_points > 0; cell++)
    search_cell(search, cell);
}

static cs_status_t sort_points(search_t *search, cs_arena_t *scratch)
{
  const cs_mesh_t *mesh = search->mesh;
  double longest = 0;
  for (int axis = 0; axis < 3; axis++)
    if (!mesh->unused_axis[axis] && mesh->max[axis] - mesh->min[axis] > longest) {
      longest = mesh->max[axis] - mesh->min[axis];
      search->axis = axis;
    }
  CS_NEW(scratch, search->sorted, search->n_points);
  CS_NEW(scratch, search->least_outside, search->n_points);
  for (int point = 0; point < search->n_points; point++) {
    const cs_real_t *x = search->points[point];
    CS_REQUIRE(isfinite(x[0] + x[1] + x[2]), "point %d is not finite", point);
    search->sorted[point] = (sorted_point_t){x[search->axis], point};
    search->least_outside[point] = HUGE_VAL;
  }
  qsort(search->sorted, (size_t)search->n_points, sizeof *search->sorted, by_key);
  return CS_OK;
}

static cs_status_t create(cs_flow_t *flow, int n_points, const cs_real_3_t points[], const char *const places[],
                          cs_probes_t **result)
{
  CS_REQUIRE(flow, "flow is NULL");
  CS_REQUIRE(n_points == 0 || (n_points > 0 && points), "n_points is negative, or points NULL");
  CS_NEW_OBJECT(*result);
  cs_probes_t *probes = *result;
  *probes = (cs_probes_t){.flow = flow, .device = {.stream = flow->stream}, .n_points = n_points};

  CS_SCRATCH(scratch, NULL);
  search_t search = {.mesh = flow->grid->mesh, .points = points, .n_points = n_points};
  CS_TRY(sort_points(&search, &scratch));
  search_cells(&search);
  CS_TRY(cs_allreduce(search.least_outside, n_points, MPI_DOUBLE, MPI_MIN));
  for (int point = 0; point < n_points; point++)
    if (search.least_outside[point] == HUGE_VAL)
      return cs_fail(CS_ERROR_INPUT, "%s: the point (%g, %g, %g) is outside the mesh",
                     cs_place_or(places ? places[point] : NULL, "probes"), points[point][0], points[point][1],
                     points[point][2]);

  CS_NEW(&scratch, search.cells, search.n_found);
  CS_NEW(&scratch, search.offsets, 3 * (cs_index_t)search.n_found);
  CS_NEW(&probes->host, search.point_of_hit, search.n_found);
  search_cells(&search);
  const cs_index_t n = probes->n_hits = search.n_found;
  probes->point_of_hit = search.point_of_hit;
  CS_NEW_COPY(&probes->device, probes->cells, n, search.cells);
  CS_NEW_COPY(&probes->device, probes->offsets, 3 * n, search.offsets);
  CS_NEW(&probes->device, probes->values, CS_MAX_STRIDE * n);
  CS_NEW(&probes->host, probes->hit_values, CS_MAX_STRIDE * n);
  CS_NEW_ZERO(&probes->host, probes->n_cells_of_point, n_points);
  for (cs_lnum_t hit = 0; hit < n; hit++)
    probes->n_cells_of_point[probes->point_of_hit[hit]]++;
  return cs_allreduce(probes->n_cells_of_point, n_points, MPI_INT, MPI_SUM);
}

cs_status_t cs_probes_create(cs_flow_t *flow, int n_points, const cs_real_3_t points[], const char *const places[],
                             cs_probes_t **probes)
{
  CS_CREATE(probes, cs_probes_destroy, create(flow, n_points, points, places, probes));
}

void cs_probes_destroy(cs_probes_t *probes)
{
  if (!probes)
    return;
  cs_arena_clear(&probes->host);
  cs_arena_clear(&probes->device);
  free(probes);
}

static cs_status_t sample(cs_probes_t *probes, int index, double values[])
{
  CS_REQUIRE(probes, "probes is NULL");
  const cs_flow_t *flow = probes->flow;
  CS_REQUIRE(index >= 0 && index < cs_flow_n_fields(flow), "field is %d, and the flow has %d", index,
             cs_flow_n_fields(flow));
  CS_REQUIRE(values || probes->n_points == 0, "values is NULL");
  const cs_field_t field = flow->fields[index].field;
  const cs_index_t stride = field.stride;
  CS_TRY(CS_LAUNCH(flow->stream, probe_sample, probes->n_hits, field.stride, flow->grid->geometry, field,
                   index == CS_FLOW_PRESSURE ? flow->lift : NULL, flow->force, flow->density, probes->cells,
                   probes->offsets, probes->values));
  CS_TRY(
      cs_fetch(flow->stream, probes->hit_values, probes->values, (size_t)(probes->n_hits * stride) * sizeof *values));

  CS_TRY(cs_zero_bytes(NULL, values, (size_t)(probes->n_points * stride) * sizeof *values));
  for (cs_lnum_t hit = 0; hit < probes->n_hits && values; hit++) {
    const int point = probes->point_of_hit[hit];
    for (int k = 0; k < stride; k++)
      values[point * stride + k] += probes->hit_values[hit * stride + k] / probes->n_cells_of_point[point];
  }
  return cs_allreduce(values, probes->n_points * field.stride, MPI_DOUBLE, MPI_SUM);
}

cs_status_t cs_probes_sample(cs_probes_t *probes, int field, double values[])
{
  return CS_COLLECTIVE(sample(probes, field, values));
}
