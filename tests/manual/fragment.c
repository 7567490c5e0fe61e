// Runs a fragment of C from the manual, among the names that fragments take for granted.
#include <cellstride.h>
#include <math.h>
#include <stdio.h>

enum { SIDE = 4, N = SIDE * SIDE };

static void write_history(void *log)
{
  (void)log;
}

static void run(cs_stream_t *stream, cs_mesh_t *mesh, cs_grid_t *grid)
{
  static cs_real_t velocity[3 * N], vorticity[3 * N], source[3 * N], gradient[9 * N], r[N], z[N], rz[1];
  static cs_real_t values[N], new_values[N], b[N], x[N];
  static cs_lnum_t row_start[N + 1];
  static cs_gnum_t columns[N];
  for (int i = 0; i < N; i++)
    row_start[i + 1] = i + 1, columns[i] = i, values[i] = b[i] = 1, new_values[i] = 2;

  const cs_lnum_t n = N, n_cells = N, n_rows = N;
  const cs_conditions_t conditions = {0};
  cs_stream_t *compute = stream, *output = stream;
  FILE *log = stdout;
  if (stream) { // a scope, in which the fragment may declare these names anew
#include "fragment.inc"
  }
}

int main(void)
{
  cs_stream_t *stream;
  cs_mesh_t *mesh;
  cs_grid_t *grid;
  cs_stream_create(CS_DEVICE_CPU, &stream);
  cs_mesh_create_box(&(cs_box_t){.dimension = 2, .max = {1, 1}, .cells = {SIDE, SIDE}}, NULL, &mesh);
  cs_grid_create(mesh, stream, &grid);
  run(stream, mesh, grid);
  return cs_stream_wait(stream);
}
