// The points are sorted along a Hilbert curve into a tree of boxes, and each cell asks the tree for those within reach.
#include "flow/locate.h"

#include <stdlib.h>

#include "alge/vec.h"
#include "base/comm.h"
#include "mesh/curve.h"

// In radii of a cell, to its furthest face centre.
static const double REACH = 3.5;    // of its vertices
static const double LEEWAY = 0.1;   // outside it, as for a point on a curved wall whose faces are chords
static const double ON_FACE = 1e-9; // what round-off leaves

typedef struct {
  uint64_t key;
  int point;
} leaf_t;

typedef struct {
  cs_real_3_t min, max;
} box_t;

typedef struct {
  const cs_mesh_t *mesh;
  cs_index_t n_points;
  leaf_t *leaves;
  box_t *boxes;          // node k holds nodes 2k and 2k + 1; the root is 1, and leaf i is node n_points + i
  double *least_outside; // of each point, from any cell
  cs_hit_t *hits;
  cs_lnum_t n_hits;
} search_t;

// What to do with a point that is in a cell, or little outside it.
typedef void visit_t(search_t *search, const cs_hit_t *hit, double outside, double radius);

static int by_key(const void *a, const void *b)
{
  const uint64_t x = ((const leaf_t *)a)->key, y = ((const leaf_t *)b)->key;
  return (x > y) - (x < y);
}

static cs_status_t plant(search_t *search, const cs_real_3_t points[], cs_arena_t *scratch)
{
  const cs_mesh_t *mesh = search->mesh;
  const cs_index_t n = search->n_points;
  cs_curve_t curve;
  cs_curve_init(&curve, mesh->min, mesh->max);
  CS_NEW(scratch, search->leaves, n);
  CS_NEW(scratch, search->boxes, 2 * n);
  for (int point = 0; point < n; point++)
    search->leaves[point] = (leaf_t){cs_curve_key(&curve, points[point]), point};
  qsort(search->leaves, (size_t)n, sizeof *search->leaves, by_key);
  box_t *boxes = search->boxes;
  for (cs_index_t node = 2 * n - 1; node > 0; node--)
    for (int axis = 0; axis < 3; axis++)
      if (node >= n) {
        boxes[node].min[axis] = boxes[node].max[axis] = points[search->leaves[node - n].point][axis];
      } else {
        boxes[node].min[axis] = cs_min(boxes[2 * node].min[axis], boxes[2 * node + 1].min[axis]);
        boxes[node].max[axis] = cs_max(boxes[2 * node].max[axis], boxes[2 * node + 1].max[axis]);
      }
  return CS_OK;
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

static double radius_of(const cs_mesh_t *mesh, cs_lnum_t cell)
{
  double squared = 0;
  for (cs_lnum_t k = mesh->cell_face_start[cell]; k < mesh->cell_face_start[cell + 1]; k++) {
    const vec_t r = to_face(mesh, cell, mesh->cell_faces[k]);
    squared = cs_max(squared, vec_dot(r, r));
  }
  return sqrt(squared);
}

// Visits the points under a node that belong to the cell, and says whether there are any. visit may be NULL.
static bool descend(search_t *search, cs_index_t node, cs_lnum_t cell, double radius, visit_t *visit)
{
  const cs_mesh_t *mesh = search->mesh;
  const box_t *box = &search->boxes[node];
  const cs_real_t *centre = mesh->cell_centres[cell];
  cs_hit_t hit = {.cell = cell};
  for (int axis = 0; axis < 3; axis++)
    if (!mesh->unused_axis[axis])
      hit.offset[axis] = cs_min(cs_max(centre[axis], box->min[axis]), box->max[axis]) - centre[axis];
  const vec_t offset = vec_load(hit.offset, 0);
  if (vec_dot(offset, offset) > REACH * radius * REACH * radius)
    return false;
  if (node < search->n_points) {
    const bool found = descend(search, 2 * node, cell, radius, visit);
    return descend(search, 2 * node + 1, cell, radius, visit) || found;
  }
  const double outside = distance_outside(mesh, cell, offset);
  if (outside > LEEWAY * radius)
    return false;
  hit.point = search->leaves[node - search->n_points].point;
  if (visit)
    visit(search, &hit, outside, radius);
  return true;
}

static void count(search_t *search, const cs_hit_t *hit, double outside, CS_UNUSED double radius)
{
  search->least_outside[hit->point] = cs_min(search->least_outside[hit->point], outside);
  search->n_hits++;
}

static void keep_the_best(search_t *search, const cs_hit_t *hit, double outside, double radius)
{
  if (outside <= search->least_outside[hit->point] + ON_FACE * radius)
    search->hits[search->n_hits++] = *hit;
}

static void visit_cells(search_t *search, const bool has_points[], visit_t *visit)
{
  search->n_hits = 0;
  for (cs_lnum_t cell = 0; cell < search->mesh->n_cells; cell++)
    if (has_points[cell])
      descend(search, 1, cell, radius_of(search->mesh, cell), visit);
}

cs_status_t cs_locate(const cs_mesh_t *mesh, int n_points, const cs_real_3_t points[], cs_arena_t *arena,
                      cs_hit_t **hits, cs_lnum_t *n_hits)
{
  CS_SCRATCH(scratch, NULL);
  search_t search = {.mesh = mesh, .n_points = n_points};
  bool *has_points;
  CS_TRY(plant(&search, points, &scratch));
  CS_NEW(&scratch, has_points, mesh->n_cells);
#pragma omp parallel for num_threads(cs_n_threads()) schedule(dynamic, 4096)
  for (cs_lnum_t cell = 0; cell < mesh->n_cells; cell++)
    has_points[cell] = n_points > 0 && descend(&search, 1, cell, radius_of(mesh, cell), NULL);

  CS_NEW(&scratch, search.least_outside, n_points);
  for (int point = 0; point < n_points; point++)
    search.least_outside[point] = HUGE_VAL;
  visit_cells(&search, has_points, count);
  CS_TRY(cs_allreduce(search.least_outside, n_points, MPI_DOUBLE, MPI_MIN));
  CS_NEW(arena, search.hits, search.n_hits);
  visit_cells(&search, has_points, keep_the_best);
  *hits = search.hits;
  *n_hits = search.n_hits;
  return CS_OK;
}
