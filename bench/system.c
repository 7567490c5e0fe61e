#include "system.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "mesh/mesh.h"

static bool on_all_ranks(bool condition)
{
  MPI_Allreduce(MPI_IN_PLACE, &condition, 1, MPI_C_BOOL, MPI_LAND, MPI_COMM_WORLD);
  return condition;
}

static void allocate_entries(system_t *system, cs_lnum_t n_entries)
{
  CS_ALLOC(NULL, CS_MEMORY_HOST, system->columns, n_entries);
  CS_ALLOC(NULL, CS_MEMORY_HOST, system->values, n_entries);
}

static void allocate_rows(system_t *system)
{
  CS_ALLOC(NULL, CS_MEMORY_HOST, system->row_start, system->n_rows + 1);
  CS_ALLOC(NULL, CS_MEMORY_HOST, system->b, system->n_rows);
}

void system_destroy(system_t *system)
{
  cs_free(NULL, system->row_start);
  cs_free(NULL, system->columns);
  cs_free(NULL, system->values);
  cs_free(NULL, system->b);
}

static bool read_at(FILE *file, int64_t offset, int64_t count, size_t size, void *data)
{
  return fseeko(file, offset, SEEK_SET) == 0 && fread(data, size, (size_t)count, file) == (size_t)count;
}

// Returns what is wrong with the file, or NULL.
static const char *read_block(FILE *file, system_t *system)
{
  struct stat about;
  int64_t header[2];
  if (fstat(fileno(file), &about) != 0 || !read_at(file, 0, 2, sizeof *header, header))
    return "it has no header of two 64-bit counts, rows and entries";
  const int64_t n = header[0], n_entries = header[1];
  if (n < 1 || n >= INT_MAX || n_entries < 0 || n_entries > INT_MAX)
    return "its counts of rows and entries are not from 1 to what the format's 32-bit indices hold";
  const int64_t columns_at = 16 + 4 * (n + 1), values_at = columns_at + 4 * n_entries, b_at = values_at + 8 * n_entries;
  if (about.st_size != b_at + 8 * n)
    return "its size is not what its counts of rows and entries need";

  const int64_t first = n * cs_rank() / cs_n_ranks(), end = n * (cs_rank() + 1) / cs_n_ranks();
  *system =
      (system_t){.n_rows = (cs_lnum_t)(end - first), .first_row = (cs_gnum_t)first, .n_global_rows = (cs_gnum_t)n};
  allocate_rows(system);
  if (!read_at(file, 16 + 4 * first, end - first + 1, 4, system->row_start))
    return "it cannot be read";
  const int64_t begin = system->row_start[0], count = system->row_start[system->n_rows] - begin;
  bool rising =
      begin >= 0 && begin + count <= n_entries && (first > 0 || begin == 0) && (end < n || begin + count == n_entries);
  for (cs_lnum_t i = 0; i < system->n_rows; i++)
    rising &= system->row_start[i] <= system->row_start[i + 1];
  if (!rising)
    return "its row starts do not rise from 0 to the number of entries";
  for (cs_lnum_t i = 0; i <= system->n_rows; i++)
    system->row_start[i] -= (cs_lnum_t)begin;

  allocate_entries(system, (cs_lnum_t)count);
  uint32_t *columns;
  CS_ALLOC(NULL, CS_MEMORY_HOST, columns, count);
  const bool read = read_at(file, columns_at + 4 * begin, count, 4, columns) &&
                    read_at(file, values_at + 8 * begin, count, 8, system->values) &&
                    read_at(file, b_at + 8 * first, end - first, 8, system->b);
  bool inside = true;
  for (int64_t e = 0; read && e < count; e++)
    inside &= (system->columns[e] = columns[e]) < (cs_gnum_t)n;
  cs_free(NULL, columns);
  return !read ? "it cannot be read" : !inside ? "it names a column past the last" : NULL;
}

bool system_read(const char *path, system_t *system)
{
  FILE *file = fopen(path, "rb");
  const char *fault = file ? read_block(file, system) : strerror(errno);
  if (file)
    fclose(file);
  int culprit = fault ? cs_rank() : INT_MAX;
  MPI_Allreduce(MPI_IN_PLACE, &culprit, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (culprit == cs_rank())
    fprintf(stderr, "%s: cannot be read as a system: %s\n", path, fault);
  return culprit == INT_MAX;
}

// A face's area over the normal distance from its first cell to a point.
static double coefficient(const cs_mesh_t *mesh, cs_lnum_t face, const cs_real_t point[3])
{
  const cs_real_t *area = mesh->face_areas[face], *centre = mesh->cell_centres[mesh->face_cells[face][0]];
  const bool shifted = mesh->face_shifts && face < mesh->n_interior_faces;
  double square = 0, distance = 0;
  for (int a = 0; a < 3; a++) {
    square += area[a] * area[a];
    distance += area[a] * (point[a] + (shifted ? mesh->face_shifts[face][a] : 0) - centre[a]);
  }
  return square / fabs(distance);
}

void system_of_mesh(const cs_mesh_t *mesh, system_t *system)
{
  *system = (system_t){.n_rows = mesh->n_cells, .first_row = mesh->first_cell, .n_global_rows = mesh->n_global_cells};
  allocate_rows(system);
  allocate_entries(system, mesh->cell_face_start[mesh->n_cells] + mesh->n_cells);
  const double outlet = mesh->max[0] - 1e-9 * (mesh->max[0] - mesh->min[0]);
  cs_lnum_t at = system->row_start[0] = 0;
  for (cs_lnum_t cell = 0; cell < mesh->n_cells; cell++) {
    const cs_lnum_t own = at++;
    system->columns[own] = mesh->first_cell + (cs_gnum_t)cell;
    system->values[own] = 0;
    for (cs_lnum_t k = mesh->cell_face_start[cell]; k < mesh->cell_face_start[cell + 1]; k++) {
      const cs_lnum_t face = cs_face_of(mesh->cell_faces[k]), *cells = mesh->face_cells[face];
      if (face >= mesh->n_interior_faces) {
        system->values[own] +=
            mesh->face_centres[face][0] > outlet ? coefficient(mesh, face, mesh->face_centres[face]) : 0;
        continue;
      }
      const cs_lnum_t other = cells[cells[0] == cell];
      system->columns[at] =
          other < mesh->n_cells ? mesh->first_cell + (cs_gnum_t)other : mesh->ghost_ids[other - mesh->n_cells];
      system->values[own] -= system->values[at++] = -coefficient(mesh, face, mesh->cell_centres[cells[1]]);
    }
    system->row_start[cell + 1] = at;
    uint64_t bits = (mesh->cell_ids[cell] + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9U;
    system->b[cell] = (double)(bits ^ bits >> 29) * 0x1p-63 - 1;
  }
}

// All of x, on every rank.
static cs_real_t *gather(const system_t *system, const cs_real_t x[])
{
  cs_real_t *all;
  CS_ALLOC(NULL, CS_MEMORY_HOST, all, (int64_t)system->n_global_rows);
  memset(all, 0, system->n_global_rows * sizeof *all);
  memcpy(all + system->first_row, x, (size_t)system->n_rows * sizeof *all);
  MPI_Allreduce(MPI_IN_PLACE, all, (int)system->n_global_rows, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return all;
}

double system_residual(const system_t *system, const cs_real_t x[], const cs_real_t y[])
{
  cs_real_t *all = gather(system, x);
  long double squares[2] = {0, 0};
  for (cs_lnum_t i = 0; i < system->n_rows; i++) {
    long double r = y[i];
    for (cs_lnum_t e = system->row_start[i]; e < system->row_start[i + 1]; e++)
      r -= (long double)system->values[e] * all[system->columns[e]];
    squares[0] += r * r;
    squares[1] += (long double)y[i] * y[i];
  }
  cs_free(NULL, all);
  MPI_Allreduce(MPI_IN_PLACE, squares, 2, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return squares[0] == 0 ? 0 : (double)sqrtl(squares[0] / squares[1]);
}

bool system_write(const system_t *system, const cs_real_t x[], const char *path)
{
  cs_real_t *all = gather(system, x);
  bool written = true;
  if (cs_rank() == 0) {
    FILE *file = fopen(path, "wb");
    written = file && fwrite(all, sizeof *all, system->n_global_rows, file) == system->n_global_rows;
    written = file && fclose(file) == 0 && written;
    if (!written)
      fprintf(stderr, "cellstride-bench: cannot write %s: %s\n", path, strerror(errno));
  }
  cs_free(NULL, all);
  return on_all_ranks(written);
}

double system_time(bench_call_t *prepare, bench_call_t *call, void *context)
{
  double seconds[4];
  for (int k = 0; k < 4; k++) {
    if (prepare)
      prepare(context);
    cs_stream_wait(bench_stream);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    call(context);
    cs_stream_wait(bench_stream);
    seconds[k] = MPI_Wtime() - start;
  }
  MPI_Allreduce(MPI_IN_PLACE, seconds, 4, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return fmax(fmin(seconds[1], seconds[2]), fmin(fmax(seconds[1], seconds[2]), seconds[3]));
}
