// The counts and quality figures of a whole mesh.
#include <string.h>

#include "base/comm.h"
#include "mesh/mesh.h"
#include "mesh/shape.h"

enum { N_LISTED = sizeof((cs_mesh_summary_t *)0)->inverted_at / sizeof(cs_real_3_t) };

// Of equals, the one with the lowest id is the worst.
typedef struct {
  cs_mesh_worst_t worst;
  cs_gnum_t id;
} candidate_t;

static const candidate_t NONE = {.id = UINT64_MAX};

static void consider(candidate_t *best, cs_real_t value, cs_gnum_t id, const cs_real_t at[3])
{
  if (value > best->worst.value || (value == best->worst.value && id < best->id))
    *best = (candidate_t){{value, {CS_XYZ(at)}}, id};
}

// Gives every rank the worst of their candidates.
static cs_status_t elect(candidate_t *own)
{
  cs_real_t value = own->worst.value;
  CS_TRY(cs_allreduce(&value, 1, MPI_DOUBLE, MPI_MAX));
  int64_t id = own->worst.value == value && own->id != NONE.id ? (int64_t)own->id : INT64_MAX;
  CS_TRY(cs_allreduce(&id, 1, MPI_INT64_T, MPI_MIN));
  int rank = own->id == (cs_gnum_t)id ? cs_rank() : 0;
  CS_TRY(cs_allreduce(&rank, 1, MPI_INT, MPI_MAX));
  return cs_broadcast(own, sizeof *own, rank);
}

// From the centre of a face's first or second cell to its own.
static void reach_face(const cs_mesh_t *mesh, cs_lnum_t f, int end, cs_real_t step[3])
{
  cs_point_subtract(mesh->face_centres[f], mesh->cell_centres[mesh->face_cells[f][end]], step);
  if (end == 1 && mesh->face_shifts)
    cs_point_subtract(step, mesh->face_shifts[f], step);
}

static cs_status_t judge_faces(const cs_mesh_t *mesh, cs_mesh_summary_t *summary)
{
  candidate_t angle = NONE, skewness = NONE;
  cs_real_t sums[2] = {0};
  for (cs_lnum_t f = 0; f < mesh->n_interior_faces; f++) {
    if (mesh->face_cells[f][0] >= mesh->n_cells)
      continue;
    const cs_real_t *area = mesh->face_areas[f];
    cs_real_3_t near, far, line, lean, miss;
    reach_face(mesh, f, 0, near);
    reach_face(mesh, f, 1, far);
    cs_point_subtract(near, far, line);
    const cs_real_t size = cs_point_norm(area), along = cs_point_dot(line, area) / size;
    const cs_real_t crossing = along != 0 ? cs_point_dot(near, area) / size / along : 0;
    for (int i = 0; i < 3; i++) {
      lean[i] = line[i] - along * area[i] / size;
      miss[i] = near[i] - crossing * line[i];
    }
    const cs_real_t degrees = atan2(cs_point_norm(lean), along) * 180 / M_PI;
    consider(&angle, degrees, mesh->face_ids[f], mesh->face_centres[f]);
    if (along != 0)
      consider(&skewness, cs_point_norm(miss) / cs_point_norm(line), mesh->face_ids[f], mesh->face_centres[f]);
    sums[0] += degrees;
    sums[1]++;
    summary->n_cut_faces += mesh->face_cells[f][1] >= mesh->n_cells;
  }
  CS_TRY(elect(&angle));
  CS_TRY(elect(&skewness));
  CS_TRY(cs_allreduce(sums, 2, MPI_DOUBLE, MPI_SUM));
  summary->non_orthogonality = angle.worst;
  summary->skewness = skewness.worst;
  summary->mean_non_orthogonality = sums[1] > 0 ? sums[0] / sums[1] : 0;
  return cs_allreduce(&summary->n_cut_faces, 1, MPI_UINT64_T, MPI_SUM);
}

static cs_real_t aspect_ratio(const cs_mesh_t *mesh, cs_lnum_t c)
{
  cs_real_t least = INFINITY, most = 0;
  for (cs_lnum_t at = mesh->cell_face_start[c]; at < mesh->cell_face_start[c + 1]; at++) {
    const cs_lnum_t f = cs_face_of(mesh->cell_faces[at]);
    cs_real_3_t step;
    reach_face(mesh, f, mesh->cell_faces[at] < 0, step);
    const cs_real_t distance = fabs(cs_point_dot(step, mesh->face_areas[f])) / cs_point_norm(mesh->face_areas[f]);
    const cs_real_t reach = cs_point_norm(step);
    least = distance > 0 && distance < least ? distance : least;
    most = reach > most ? reach : most;
  }
  return most / least;
}

static cs_status_t judge_cells(const cs_mesh_t *mesh, cs_mesh_summary_t *summary)
{
  candidate_t aspect = NONE;
  long double volume = 0;
  cs_real_t least[2] = {INFINITY, INFINITY};
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++) {
    summary->n_of_shape[mesh->cell_shapes[c]]++;
    volume += mesh->cell_volumes[c];
    least[0] = fmin(least[0], mesh->cell_volumes[c]);
    least[1] = fmin(least[1], -mesh->cell_volumes[c]);
    consider(&aspect, aspect_ratio(mesh, c), mesh->cell_ids[c], mesh->cell_centres[c]);
  }
  summary->volume = (cs_real_t)volume;
  CS_TRY(elect(&aspect));
  CS_TRY(cs_allreduce(least, 2, MPI_DOUBLE, MPI_MIN));
  CS_TRY(cs_allreduce(&summary->volume, 1, MPI_DOUBLE, MPI_SUM));
  summary->aspect_ratio = aspect.worst;
  summary->min_volume = least[0];
  summary->max_volume = -least[1];
  return cs_allreduce(summary->n_of_shape, CS_POLYHEDRON + 1, MPI_UINT64_T, MPI_SUM);
}

static cs_status_t list_inverted(const cs_mesh_t *mesh, cs_mesh_summary_t *summary)
{
  summary->n_inverted = (cs_gnum_t)mesh->n_inverted;
  CS_TRY(cs_allreduce(&summary->n_inverted, 1, MPI_UINT64_T, MPI_SUM));
  cs_lnum_t next = 0;
  for (cs_gnum_t i = 0; i < summary->n_inverted && i < N_LISTED; i++) {
    candidate_t first = NONE;
    if (next < mesh->n_inverted)
      consider(&first, 0, mesh->cell_ids[mesh->inverted[next]], mesh->cell_centres[mesh->inverted[next]]);
    const cs_gnum_t own = first.id;
    CS_TRY(elect(&first));
    next += first.id == own;
    memcpy(summary->inverted_at[i], first.worst.at, sizeof first.worst.at);
  }
  return CS_OK;
}

static cs_status_t summarize(const cs_mesh_t *mesh, cs_mesh_summary_t *summary)
{
  CS_REQUIRE(mesh && summary, "mesh or summary is NULL");
  *summary = (cs_mesh_summary_t){.n_cells = mesh->n_global_cells,
                                 .n_boundary_faces = mesh->n_input_boundary_faces,
                                 .min = {CS_XYZ(mesh->min)},
                                 .max = {CS_XYZ(mesh->max)},
                                 .max_rank_cells = mesh->n_cells};
  cs_gnum_t n_sides = 0;
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++)
    n_sides += (cs_gnum_t)cs_n_sides(mesh->cell_shapes[c], mesh->cell_vertices + mesh->cell_vertex_start[c]);
  CS_TRY(cs_allreduce(&n_sides, 1, MPI_UINT64_T, MPI_SUM));
  summary->n_interior_faces = (n_sides - summary->n_boundary_faces) / 2;
  CS_TRY(cs_allreduce(&summary->max_rank_cells, 1, MPI_INT, MPI_MAX));
  CS_TRY(judge_cells(mesh, summary));
  CS_TRY(judge_faces(mesh, summary));
  return list_inverted(mesh, summary);
}

cs_status_t cs_mesh_summarize(const cs_mesh_t *mesh, cs_mesh_summary_t *summary)
{
  return CS_COLLECTIVE(summarize(mesh, summary));
}
