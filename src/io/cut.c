#include "io/cut.h"

#include <float.h>

#include "alge/field.h"
#include "base/comm.h"
#include "base/node.h"
#include "flow/state.h"
#include "mesh/shape.h"

enum { PIXELS_PER_CELL = 100, MAX_EDGES = 256 };

static void extend_reach(const cs_real_t values[], int stride, cs_lnum_t n, double reach[2])
{
  double below = reach[0], above = reach[1];
  for (int64_t i = 0; i < n; i++) {
    below = cs_max(-values[i * stride], below);
    above = cs_max(values[i * stride], above);
  }
  reach[0] = below;
  reach[1] = above;
}

static cs_status_t find_reach(cs_channels_t *fields)
{
  for (int k = 0; k < fields->n; k++) {
    const cs_channel_t *channel = &fields->channels[k];
    fields->reach[k][0] = fields->reach[k][1] = -HUGE_VAL;
    extend_reach(channel->cells, channel->stride, fields->mesh->n_cells, fields->reach[k]);
    extend_reach(channel->boundary, channel->stride, fields->mesh->n_boundary_faces, fields->reach[k]);
  }
  return cs_allreduce(fields->reach, 2 * fields->n, MPI_DOUBLE, MPI_MAX);
}

cs_status_t cs_channels_fetch(cs_arena_t *arena, const cs_mesh_t *mesh, cs_flow_t *flow, cs_stream_t *stream,
                              cs_channels_t *fields)
{
  CS_SCRATCH(scratch, stream);
  cs_real_t *on_faces;
  CS_NEW(&scratch, on_faces, 3 * (int64_t)mesh->n_boundary_faces);
  *fields = (cs_channels_t){.mesh = mesh};
  for (int i = 0; fields->n < CS_MAX_CHANNELS && (i == 0 || cs_flow_field(flow, i).stride == 1); i++) {
    const cs_flow_field_t field = cs_flow_field(flow, i);
    const size_t size = (size_t)field.stride * sizeof(cs_real_t), n_cells = (size_t)cs_mesh_n_cells_with_ghosts(mesh);
    cs_real_t *copy = NULL, *boundary;
    if (stream->on_gpu) {
      CS_TRY(cs_arena_new(arena, (int64_t)n_cells, size, &copy));
      CS_TRY(cs_fetch(stream, copy, field.values, n_cells * size));
    }
    CS_TRY(cs_arena_new(arena, mesh->n_boundary_faces, size, &boundary));
    CS_TRY(cs_flow_boundary_values(flow, i, on_faces));
    CS_TRY(cs_fetch(stream, boundary, on_faces, (size_t)mesh->n_boundary_faces * size));
    for (int k = 0; k < field.stride; k++)
      fields->channels[fields->n++] =
          (cs_channel_t){field.name, field.stride, (copy ? copy : field.values) + k, boundary + k};
  }
  return find_reach(fields);
}

void cs_channels_fit(const cs_channels_t *fields, cs_lnum_t cell, cs_fit_t fits[])
{
  const cs_mesh_t *mesh = fields->mesh;
  sym_t spread = sym_diagonal(vec(mesh->unused_axis[0], mesh->unused_axis[1], mesh->unused_axis[2]));
  cs_real_t gradients[3 * CS_MAX_CHANNELS] = {0};
  for (int k = 0; k < fields->n; k++)
    fits[k].value = fields->channels[k].cells[(int64_t)cell * fields->channels[k].stride];

  for (cs_lnum_t i = mesh->cell_face_start[cell]; i < mesh->cell_face_start[cell + 1]; i++) {
    const cs_lnum_t entry = mesh->cell_faces[i], face = cs_face_of(entry), other = mesh->face_cells[face][entry >= 0];
    vec_t d = vec_sub(vec_load(other < 0 ? mesh->face_centres[face] : mesh->cell_centres[other], 0),
                      vec_load(mesh->cell_centres[cell], 0));
    if (other >= 0 && mesh->face_shifts)
      d = vec_add(d, entry < 0 ? -1 : 1, vec_load(mesh->face_shifts[face], 0));
    const double nearness = 1 / vec_dot(d, d);
    spread = sym_add(spread, nearness, d);
    for (int k = 0; k < fields->n; k++) {
      const cs_channel_t *channel = &fields->channels[k];
      const double value = other < 0 ? channel->boundary[(int64_t)(face - mesh->n_interior_faces) * channel->stride]
                                     : channel->cells[(int64_t)other * channel->stride];
      vec_put(gradients, k, vec_add(vec_load(gradients, k), nearness * (value - fits[k].value), d));
    }
  }
  cs_solve_gradient(spread, fields->n, gradients);
  for (int k = 0; k < fields->n; k++)
    fits[k].gradient = vec_load(gradients, k);
}

// Where the plane cuts a cell: the two ends of each edge, in pixels, whose centres are at whole numbers.
typedef struct {
  int n_ends;
  double ends[2 * MAX_EDGES][2], min[2], max[2];
} outline_t;

static double pixel_size(const cs_cut_t *cut, int k)
{
  return (cut->view.max[k] - cut->view.min[k]) / (k == 0 ? cut->width : cut->height);
}

static void add_end(const cs_cut_t *cut, const cs_real_t from[3], const cs_real_t to[3], double share,
                    outline_t *outline)
{
  if (outline->n_ends == 2 * MAX_EDGES)
    return;
  double *end = outline->ends[outline->n_ends++];
  for (int k = 0; k < 2; k++) {
    const int axis = cut->view.axes[k];
    end[k] = (from[axis] + share * (to[axis] - from[axis]) - cut->view.min[k]) / pixel_size(cut, k) - 0.5;
    outline->min[k] = cs_min(outline->min[k], end[k]);
    outline->max[k] = cs_max(outline->max[k], end[k]);
  }
}

// Each edge is followed upwards, so that the cells around it find the same bits and leave no gap between them.
static void outline_cell(const cs_cut_t *cut, const cs_mesh_t *mesh, cs_lnum_t cell, outline_t *outline)
{
  const int across = cut->view.across;
  outline->n_ends = 0;
  outline->min[0] = outline->min[1] = HUGE_VAL;
  outline->max[0] = outline->max[1] = -HUGE_VAL;
  CS_FOR_SIDES(side, mesh->cell_shapes[cell], mesh->cell_vertices + mesh->cell_vertex_start[cell])
    for (int i = 0; i < side.n; i++) {
      const cs_real_t *a = mesh->vertices[side.vertices[i]], *b = mesh->vertices[side.vertices[(i + 1) % side.n]];
      const cs_real_t *low = a[across] < b[across] ? a : b, *high = low == a ? b : a;
      if (mesh->dimension == 2)
        add_end(cut, a, a, 0, outline);
      else if (low[across] <= cut->view.at && high[across] > cut->view.at)
        add_end(cut, low, high, (cut->view.at - low[across]) / (high[across] - low[across]), outline);
    }
}

// A quick test, which passes over most cells of a 3-D mesh.
static bool may_be_cut(const cs_view_t *view, const cs_mesh_t *mesh, cs_lnum_t cell)
{
  if (mesh->dimension == 2 || mesh->cell_shapes[cell] == CS_POLYHEDRON)
    return true;
  const cs_lnum_t first = mesh->cell_vertex_start[cell], n = mesh->cell_vertex_start[cell + 1] - first;
  int n_above = 0;
  for (cs_lnum_t k = 0; k < n; k++)
    n_above += mesh->vertices[mesh->cell_vertices[first + k]][view->across] > view->at;
  return n_above > 0 && n_above < n;
}

// Lists where a row crosses the outline, and returns how often.
static int cross_row(const outline_t *outline, int row, double crossings[MAX_EDGES])
{
  int n = 0;
  for (int i = 0; i + 1 < outline->n_ends; i += 2) {
    const bool rises = outline->ends[i][1] < outline->ends[i + 1][1];
    const double *low = outline->ends[i + !rises], *high = outline->ends[i + rises];
    if (low[1] <= row && high[1] > row)
      crossings[n++] = low[0] + (row - low[1]) / (high[1] - low[1]) * (high[0] - low[0]);
  }
  return n;
}

// No pixel goes beyond the values that the field has.
static void paint_pixel(const cs_cut_t *cut, const cs_channels_t *fields, cs_lnum_t cell, const cs_fit_t fits[],
                        int column, int row)
{
  const cs_view_t *view = &cut->view;
  cs_real_3_t point;
  point[view->across] = view->at;
  point[view->axes[0]] = view->min[0] + (column + 0.5) * pixel_size(cut, 0);
  point[view->axes[1]] = view->min[1] + (row + 0.5) * pixel_size(cut, 1);
  const vec_t offset = vec_sub(vec_load(point, 0), vec_load(fields->mesh->cell_centres[cell], 0));
  for (int k = 0; k < cut->n_channels; k++) {
    const double linear = fits[k].value + vec_dot(fits[k].gradient, offset);
    const double value =
        isfinite(linear) ? cs_min(cs_max(linear, -fields->reach[k][0]), fields->reach[k][1]) : fits[k].value;
    cs_pixel(cut, column, row)[k] = fabs(value) <= FLT_MAX ? (float)value : INFINITY;
  }
}

static void paint_cell(const cs_cut_t *cut, const cs_channels_t *fields, cs_lnum_t cell)
{
  outline_t outline;
  outline_cell(cut, fields->mesh, cell, &outline);
  const double left = ceil(cs_max(outline.min[0], 0)), right = cs_min(outline.max[0], cut->width - 1);
  const double bottom = ceil(cs_max(outline.min[1], 0)), top = cs_min(outline.max[1], cut->height - 1);
  if (left > right || bottom > top)
    return;
  cs_fit_t fits[CS_MAX_CHANNELS];
  cs_channels_fit(fields, cell, fits);
  for (int row = (int)bottom; row <= top; row++) {
    double crossings[MAX_EDGES];
    const int n = cross_row(&outline, row, crossings);
    for (int column = (int)left; column <= right; column++) {
      bool inside = false;
      for (int i = 0; i < n; i++)
        inside ^= crossings[i] <= column;
      if (inside)
        paint_pixel(cut, fields, cell, fits, column, row);
    }
  }
}

typedef struct {
  const cs_cut_t *cut;
  const cs_channels_t *fields;
} painter_t;

static void paint_cells(void *context, int64_t begin, int64_t end)
{
  const painter_t *p = context;
  for (cs_lnum_t cell = (cs_lnum_t)begin; cell < end; cell++)
    if (may_be_cut(&p->cut->view, p->fields->mesh, cell))
      paint_cell(p->cut, p->fields, cell);
}

cs_status_t cs_cut_create(cs_arena_t *arena, const cs_channels_t *fields, const cs_view_t *view, int width, int height,
                          cs_cut_t *cut)
{
  const cs_mesh_t *mesh = fields->mesh;
  const double scale = fmin(1, sqrt(PIXELS_PER_CELL * (double)mesh->n_global_cells / width / height));
  *cut = (cs_cut_t){*view, (int)ceil(scale * width), (int)ceil(scale * height), .n_channels = fields->n};
  const int n = cut->width * cut->height * fields->n;
  CS_NEW(arena, cut->values, n);
  for (int i = 0; i < n; i++)
    cut->values[i] = -INFINITY;
  cs_share_out(mesh->n_cells, 8 * sizeof(cs_real_3_t), paint_cells, &(painter_t){cut, fields});
  return cs_allreduce(cut->values, n, MPI_FLOAT, MPI_MAX);
}
