// A parallel solver of the heat equation, on the GPU if there is one: a slab of tetrahedra cools between two cold
// faces.
//
//   mpirun -n 2 build/bin/example-heat_equation
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include <cellstride.h>

static const double DIFFUSIVITY = 0.1, DT = 0.01, PI = 3.14159265358979323846;
enum { N_STEPS = 50 };

// The faces at x = 0 and x = 1 are held at 0, and have weight 0. The others let no heat through, and have weight 1.
static cs_real_t *make_weights(const cs_mesh_t *mesh, cs_stream_t *stream)
{
  const cs_lnum_t n = cs_mesh_n_boundary_faces(mesh);
  const cs_real_3_t *areas = cs_mesh_boundary_face_areas(mesh);
  cs_real_t *on_host, *weights;
  CS_ALLOC(stream, CS_MEMORY_HOST, on_host, n);
  for (cs_lnum_t face = 0; face < n; face++)
    on_host[face] = fabs(areas[face][0]) < hypot(areas[face][1], areas[face][2]);
  CS_ALLOC_FROM(stream, CS_MEMORY_DEVICE, weights, n, on_host);
  cs_free(stream, on_host);
  return weights;
}

static cs_real_t *make_temperature(const cs_mesh_t *mesh, cs_stream_t *stream)
{
  const cs_lnum_t n = cs_mesh_n_cells_with_ghosts(mesh);
  const cs_real_3_t *centres = cs_mesh_cell_centres(mesh);
  cs_real_t *on_host, *temperature;
  CS_ALLOC(stream, CS_MEMORY_HOST, on_host, n);
  for (cs_lnum_t cell = 0; cell < n; cell++)
    on_host[cell] = sin(PI * centres[cell][0]);
  CS_ALLOC_FROM(stream, CS_MEMORY_DEVICE, temperature, n, on_host);
  cs_free(stream, on_host);
  return temperature;
}

// Euler's implicit method. A call that fails ends the job with a message, so none is checked here.
static void cool(cs_grid_t *grid, cs_stream_t *stream, cs_lnum_t n, cs_conditions_t conditions, cs_real_t temperature[])
{
  cs_equation_t *equation;
  cs_real_t *gradient;
  cs_equation_create(grid, 1, &equation);
  CS_ALLOC(stream, CS_MEMORY_DEVICE, gradient, 3 * (int64_t)n);
  const cs_field_t field = {.stride = 1, .values = temperature, .gradient = gradient, .conditions = conditions};
  const cs_terms_t terms = {.diffusivity = DIFFUSIVITY, .rate = 1 / DT, .rest = temperature};
  for (int step = 0; step < N_STEPS; step++) {
    cs_gradient(grid, CS_GRADIENT_WIDE, 1, temperature, &conditions, gradient);
    cs_grid_exchange(grid, 3, gradient);
    cs_equation_assemble(equation, &field, &terms);
    cs_equation_solve(equation, 1e-6, temperature);
  }
  cs_free(stream, gradient);
  cs_equation_destroy(equation);
}

int main(int argc, char **argv)
{
  int threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading); // the host's loops run on threads
  cs_stream_t *stream;
  cs_mesh_t *mesh;
  cs_grid_t *grid;
  cs_stream_create(CS_DEVICE_AUTO, &stream);
  cs_mesh_create_box(&(cs_box_t){.dimension = 3, .max = {1, 1, 1}, .cells = {16, 12, 12}, .simplices = true}, NULL,
                     &mesh);
  cs_grid_create(mesh, stream, &grid);
  cs_real_t *weights = make_weights(mesh, stream), *temperature = make_temperature(mesh, stream);

  cool(grid, stream, cs_mesh_n_cells_with_ghosts(mesh), (cs_conditions_t){.weight = weights}, temperature);

  double heat;
  const double exact = 2 / PI * exp(-DIFFUSIVITY * PI * PI * N_STEPS * DT);
  cs_volume_integral(grid, 1, temperature, &heat);
  if (cs_rank() == 0)
    printf("On %s, the heat that is left is %.4f; exactly, %.4f\n", cs_stream_device_name(stream), heat, exact);

  cs_free(stream, temperature);
  cs_free(stream, weights);
  cs_grid_destroy(grid);
  cs_mesh_destroy(mesh);
  cs_stream_destroy(stream);
  MPI_Finalize();
  return fabs(heat / exact - 1) < 0.01 ? EXIT_SUCCESS : EXIT_FAILURE;
}
