#include "mesh_checks.h"

#include <string.h>

#include "base/comm.h"
#include "harness.h"
#include "mesh/halo.h"
#include "mesh/shape.h"
#include "mesh/tables.h"

// From the centre of a face's first or second cell to its own.
static void reach(const cs_mesh_t *mesh, cs_lnum_t f, int end, cs_real_t step[3])
{
  for (int i = 0; i < 3; i++)
    step[i] = mesh->face_centres[f][i] - mesh->cell_centres[mesh->face_cells[f][end]][i] -
              (end && mesh->face_shifts ? mesh->face_shifts[f][i] : 0);
}

// By Gauss's theorem, a uniform field has no outflow, and that of x is the volume times the dimension.
static bool cell_is_closed(const cs_mesh_t *mesh, cs_lnum_t c)
{
  cs_real_3_t outflow = {0};
  cs_real_t surface = 0, content = 0;
  bool consistent = true;
  for (cs_lnum_t at = mesh->cell_face_start[c]; at < mesh->cell_face_start[c + 1]; at++) {
    const cs_lnum_t f = cs_face_of(mesh->cell_faces[at]), end = mesh->cell_faces[at] < 0;
    consistent &= mesh->face_cells[f][end] == c;
    cs_real_3_t step;
    reach(mesh, f, end, step);
    for (int i = 0; i < 3; i++)
      outflow[i] += (end ? -1 : 1) * mesh->face_areas[f][i];
    surface += cs_point_norm(mesh->face_areas[f]);
    content += (end ? -1 : 1) * cs_point_dot(mesh->face_areas[f], step);
  }
  const int dimension = 3 - mesh->unused_axis[0] - mesh->unused_axis[1] - mesh->unused_axis[2];
  return consistent && cs_point_norm(outflow) < 1e-9 * surface &&
         fabs(content / dimension / mesh->cell_volumes[c] - 1) < 1e-8;
}

static bool face_matches_its_vertices(const cs_mesh_t *mesh, cs_lnum_t f)
{
  cs_lnum_t vertices[CS_MAX_FACE_VERTICES];
  const cs_side_t side = {.n = cs_mesh_face_vertices(mesh, f, vertices), .vertices = vertices};
  cs_real_3_t area, centre;
  cs_measure_side((cs_space_t){mesh->vertices, mesh->unused_axis[2] ? 2 : mesh->unused_axis[1]}, &side, area, centre);
  return cs_point_distance(area, mesh->face_areas[f]) < 1e-9 * cs_point_norm(area);
}

static uint64_t stir(uint64_t hash, const void *words, size_t size)
{
  for (size_t at = 0; at < size; at += sizeof hash) {
    uint64_t word;
    memcpy(&word, (const char *)words + at, sizeof word);
    hash = cs_mix(hash ^ word);
  }
  return hash;
}

static uint64_t hash_cell(const cs_mesh_t *mesh, cs_lnum_t c)
{
  return stir(stir(cs_mix(mesh->cell_ids[c]), mesh->cell_centres[c], sizeof(cs_real_3_t)), &mesh->cell_volumes[c],
              sizeof(cs_real_t));
}

static void check_ghosts(const cs_mesh_t *mesh)
{
  CS_SCRATCH(arena, NULL);
  uint64_t *hashes;
  cs_halo_t *halo;
  OK(cs_arena_new(&arena, mesh->n_cells + mesh->n_ghosts, sizeof *hashes, &hashes));
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++)
    hashes[c] = hash_cell(mesh, c);
  OK(cs_halo_create(NULL, mesh->n_cells, mesh->n_ghosts, mesh->ghost_ids, &halo));
  OK(cs_halo_exchange(halo, hashes, sizeof *hashes));
  cs_halo_destroy(halo);
  int n_wrong = 0;
  for (cs_lnum_t c = mesh->n_cells; c < mesh->n_cells + mesh->n_ghosts; c++)
    n_wrong += hashes[c] != hash_cell(mesh, c);
  CU_ASSERT(n_wrong == 0);
}

// The ids of all ranks are 0 to n - 1, each once, if their scattered bits add up to the same.
static void check_ids(const cs_mesh_t *mesh)
{
  uint64_t sums[2] = {0};
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++)
    sums[0] += cs_mix(mesh->cell_ids[c]);
  for (cs_lnum_t f = 0; f < mesh->n_faces; f++)
    sums[1] += mesh->face_cells[f][0] < mesh->n_cells ? cs_mix(mesh->face_ids[f]) : 0;
  OK(cs_allreduce(sums, 2, MPI_UINT64_T, MPI_SUM));
  for (cs_gnum_t id = 0; id < mesh->n_global_faces; id++) {
    sums[0] -= id < mesh->n_global_cells ? cs_mix(id) : 0;
    sums[1] -= cs_mix(id);
  }
  CU_ASSERT(sums[0] == 0 && sums[1] == 0);
}

static void check_boundaries(const cs_mesh_t *mesh)
{
  CS_SCRATCH(arena, NULL);
  bool *named;
  OK(cs_arena_new_zero(&arena, mesh->n_boundary_faces, sizeof *named, &named));
  int n_wrong = 0;
  for (const cs_mesh_boundary_t *b = mesh->boundaries; b < mesh->boundaries + mesh->n_boundaries; b++) {
    cs_gnum_t n = (cs_gnum_t)b->n_faces;
    OK(cs_allreduce(&n, 1, MPI_UINT64_T, MPI_SUM));
    n_wrong += n != b->n_global_faces;
    for (cs_lnum_t i = 0; i < b->n_faces; i++) {
      named[b->faces[i]] = true;
      n_wrong += i > 0 && b->faces[i] <= b->faces[i - 1];
    }
  }
  for (cs_lnum_t b = 0; b < mesh->n_boundary_faces; b++)
    n_wrong += !named[b];
  CU_ASSERT(n_wrong == 0);
}

void check_mesh(const cs_mesh_t *mesh)
{
  int n_open = 0, n_wrong = 0, n_ends = 0;
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++)
    n_open += !cell_is_closed(mesh, c);
  for (cs_lnum_t f = 0; f < mesh->n_faces; f++) {
    const cs_lnum_t *cells = mesh->face_cells[f];
    n_wrong += !face_matches_its_vertices(mesh, f);
    n_wrong += f < mesh->n_interior_faces ? mesh->cell_ids[cells[0]] > mesh->cell_ids[cells[1]] : cells[1] != -1;
    n_ends += (cells[0] < mesh->n_cells) + (cells[1] >= 0 && cells[1] < mesh->n_cells);
  }
  CU_ASSERT(n_open == 0);
  CU_ASSERT(n_wrong == 0);
  CU_ASSERT(n_ends == mesh->cell_face_start[mesh->n_cells]);
  check_ghosts(mesh);
  check_ids(mesh);
  check_boundaries(mesh);
}

uint64_t mesh_fingerprint(const cs_mesh_t *mesh)
{
  uint64_t sum = 0;
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++) {
    uint64_t hash = hash_cell(mesh, c);
    for (cs_lnum_t at = mesh->cell_face_start[c]; at < mesh->cell_face_start[c + 1]; at++) {
      const cs_lnum_t f = cs_face_of(mesh->cell_faces[at]);
      hash = cs_mix(hash ^ mesh->face_ids[f]) + (mesh->cell_faces[at] < 0);
      hash = stir(stir(hash, mesh->face_areas[f], sizeof(cs_real_3_t)), mesh->face_centres[f], sizeof(cs_real_3_t));
      if (f < mesh->n_interior_faces && mesh->face_shifts)
        hash = stir(hash, mesh->face_shifts[f], sizeof(cs_real_3_t));
    }
    sum += hash;
  }
  for (int b = 0; b < mesh->n_boundaries; b++)
    for (cs_lnum_t i = 0; i < mesh->boundaries[b].n_faces; i++)
      sum += cs_mix(cs_mix((uint64_t)b) ^ mesh->face_ids[mesh->n_interior_faces + mesh->boundaries[b].faces[i]]);
  OK(cs_allreduce(&sum, 1, MPI_UINT64_T, MPI_SUM));
  return sum;
}
