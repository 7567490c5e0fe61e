#include "io/view.h"

#include "base/comm.h"

enum { N_SAMPLED_CELLS = 4000, N_PLANES = 15 };

// In sizes of a body: the mesh beside which it is small, and how far its close-up reaches.
static const double SMALL_IN = 12, REACH[2] = {3.5, 1.5};

// A boundary's extent. The lower bounds are negated, so that one reduction finds all.
typedef struct {
  double below[3], above[3];
} bounds_t;

static bounds_t bound_boundary(const cs_mesh_t *mesh, const cs_mesh_boundary_t *boundary)
{
  bounds_t bounds = {{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
  for (cs_lnum_t i = 0, vertices[CS_MAX_FACE_VERTICES]; i < boundary->n_faces; i++)
    for (int v = cs_mesh_face_vertices(mesh, mesh->n_interior_faces + boundary->faces[i], vertices); v-- > 0;)
      for (int k = 0; k < 3; k++) {
        bounds.below[k] = cs_max(bounds.below[k], -mesh->vertices[vertices[v]][k]);
        bounds.above[k] = cs_max(bounds.above[k], mesh->vertices[vertices[v]][k]);
      }
  return bounds;
}

// A body is not flat, and the mesh goes on to both sides of it along two axes.
static bool is_body(const cs_mesh_t *mesh, const bounds_t *bounds)
{
  int n_clear = 0;
  for (int k = 0; k < 3; k++) {
    const double slack = 1e-9 * (mesh->max[k] - mesh->min[k]);
    if (!mesh->unused_axis[k] && bounds->above[k] + bounds->below[k] <= slack)
      return false;
    n_clear += -bounds->below[k] > mesh->min[k] + slack && bounds->above[k] < mesh->max[k] - slack;
  }
  return n_clear >= 2;
}

// *name is left NULL if there is none.
static cs_status_t find_body(const cs_mesh_t *mesh, const cs_boundary_list_t *forces, const char **name, bounds_t *body)
{
  CS_SCRATCH(scratch, NULL);
  bounds_t *bounds;
  CS_NEW(&scratch, bounds, mesh->n_boundaries);
  for (int b = 0; b < mesh->n_boundaries; b++)
    bounds[b] = bound_boundary(mesh, &mesh->boundaries[b]);
  CS_TRY(cs_allreduce(bounds, 6 * mesh->n_boundaries, MPI_DOUBLE, MPI_MAX));
  for (int i = 0; i < forces->n + mesh->n_boundaries && !*name; i++) {
    const int b = i < forces->n ? forces->boundaries[i] : i - forces->n;
    if (is_body(mesh, &bounds[b])) {
      *name = mesh->boundaries[b].name;
      *body = bounds[b];
    }
  }
  return CS_OK;
}

// The plane holds the axis along which the fluid moves most, and of the other two that along which it changes most.
// Near ties go to z, then to y, so that round-off does not decide.
static cs_status_t choose_axis(const cs_channels_t *fields, int *across)
{
  const cs_mesh_t *mesh = fields->mesh;
  for (*across = 2; *across >= 0; --*across)
    if (mesh->unused_axis[*across])
      return CS_OK;
  double sums[2][3] = {{0}}, *motion = sums[0], *change = sums[1];
  const cs_gnum_t one_in = (mesh->n_global_cells / N_SAMPLED_CELLS) | 1;
  for (cs_lnum_t cell = 0; cell < mesh->n_cells; cell++) {
    if ((mesh->cell_ids[cell] * 0x9e3779b97f4a7c15 >> 32) % one_in != 0)
      continue;
    cs_fit_t fits[CS_MAX_CHANNELS];
    cs_channels_fit(fields, cell, fits);
    for (int k = 0; k < 3; k++) {
      const vec_t slope = fits[k].gradient;
      motion[k] += mesh->cell_volumes[cell] * fits[k].value * fits[k].value;
      vec_put(change, 0,
              vec_add(vec_load(change, 0), mesh->cell_volumes[cell], vec(fabs(slope.x), fabs(slope.y), fabs(slope.z))));
    }
  }
  CS_TRY(cs_allreduce(sums, 6, MPI_DOUBLE, MPI_SUM));
  int along = 0;
  for (int k = 1; k < 3; k++)
    along = motion[k] > 1.2 * motion[along] ? k : along;
  const int first = along == 2 ? 1 : 2, second = 3 - along - first;
  *across = 1.2 * change[second] < change[first] ? second : first;
  return CS_OK;
}

// The middle, unless another plane cuts much more fluid. The boundary faces below a plane add up to that area.
static cs_status_t choose_plane(const cs_mesh_t *mesh, int across, double *at)
{
  const double bottom = mesh->min[across], gap = (mesh->max[across] - bottom) / (N_PLANES + 1);
  double areas[N_PLANES + 1] = {0}; // the first is that of all faces, as seen along the axis
  for (cs_lnum_t f = mesh->n_interior_faces; f < mesh->n_faces; f++) {
    areas[0] += fabs(mesh->face_areas[f][across]);
    for (int i = N_PLANES; i > 0 && mesh->face_centres[f][across] < bottom + i * gap; i--)
      areas[i] -= mesh->face_areas[f][across];
  }
  CS_TRY(cs_allreduce(areas, N_PLANES + 1, MPI_DOUBLE, MPI_SUM));
  const int middle = (N_PLANES + 1) / 2;
  int best = middle;
  for (int i = 1; i <= N_PLANES; i++)
    if (areas[i] > 1.01 * areas[best] && areas[i] > 2 * areas[middle] && areas[i] > 1e-3 * areas[0])
      best = i;
  *at = best == middle ? (bottom + mesh->max[across]) / 2 : bottom + best * gap;
  return CS_OK;
}

// Narrows the view, unless the body is large in it already.
static bool close_in(const bounds_t *body, cs_view_t *view)
{
  const int *axes = view->axes;
  const double size = fmax(body->above[axes[0]] + body->below[axes[0]], body->above[axes[1]] + body->below[axes[1]]);
  if (SMALL_IN * size > fmax(view->max[0] - view->min[0], view->max[1] - view->min[1]))
    return false;
  for (int k = 0; k < 2; k++) {
    const double centre = (body->above[axes[k]] - body->below[axes[k]]) / 2;
    view->min[k] = fmax(view->min[k], centre - REACH[k] * size);
    view->max[k] = fmin(view->max[k], centre + REACH[k] * size);
  }
  return true;
}

cs_status_t cs_views_choose(const cs_channels_t *fields, const cs_boundary_list_t *forces, cs_view_t views[], int *n)
{
  const cs_mesh_t *mesh = fields->mesh;
  const char *name = NULL;
  bounds_t body = {0};
  int across;
  CS_TRY(find_body(mesh, forces, &name, &body));
  CS_TRY(choose_axis(fields, &across));

  cs_view_t view = {.across = across, .axes = {across == 0, across == 2 ? 1 : 2}};
  const double *min = mesh->min, *max = mesh->max;
  if (mesh->dimension == 3 && max[view.axes[1]] - min[view.axes[1]] > 3 * (max[view.axes[0]] - min[view.axes[0]]))
    view = (cs_view_t){.across = across, .axes = {view.axes[1], view.axes[0]}}; // a tall one lies down
  for (int k = 0; k < 2; k++) {
    view.min[k] = min[view.axes[k]];
    view.max[k] = max[view.axes[k]];
  }
  if (name)
    view.at = (body.above[across] - body.below[across]) / 2;
  else
    CS_TRY(choose_plane(mesh, across, &view.at));
  views[0] = views[1] = view;
  views[1].body = name;
  *n = name && close_in(&body, &views[1]) ? 2 : 1;
  return CS_OK;
}
