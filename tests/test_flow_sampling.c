// ranks: 1 3
// Looking into flows that are uniform or linear, so that probes, totals over boundaries and fluxes must be exact.
#include "meshes.h"

static const double SLOPE[3] = {2, -3, 5}, DIFFUSIVITY = 0.5, PRESSURE = 7;

static cs_flow_t *make_flow(const cs_mesh_t *mesh, int dimension)
{
  cs_formula_t *linear;
  OK(cs_formula_create(dimension == 3 ? "1 + 2*x - 3*y + 5*z" : "1 + 2*x - 3*y", NULL, &linear));
  const cs_scalar_condition_t given = {.type = CS_SCALAR_VALUE, .value = {.formula = linear}};
  const cs_flow_condition_t outlet = {
      .boundary = "*", .type = CS_OUTLET, .pressure = {.number = PRESSURE}, .scalars = &given};
  const cs_flow_scalar_t scalar = {.name = "T", .diffusivity = DIFFUSIVITY, .initial = given.value};
  const cs_flow_setup_t setup = {.viscosity = 1,
                                 .n_conditions = 1,
                                 .conditions = &outlet,
                                 .initial_pressure = {.number = PRESSURE},
                                 .n_scalars = 1,
                                 .scalars = &scalar};
  cs_flow_t *flow;
  OK(cs_flow_create(mesh, test_stream, &setup, &flow));
  cs_formula_destroy(linear);
  return flow;
}

TEST(probes_find_scattered_points_and_those_on_vertices)
{
  enum { N = 1001 };
  static cs_real_3_t points[N];
  static double values[N];
  for (int dimension = 2; dimension <= 3; dimension++)
    for (mesh_kind_t kind = REGULAR; kind < N_MESH_KINDS; kind++) {
      cs_mesh_t *mesh = make_mesh(unit_box(kind, dimension, 6));
      cs_flow_t *flow = make_flow(mesh, dimension);
      for (int i = 0; i < N; i++)
        for (int axis = 0; axis < 3; axis++)
          points[i][axis] = i % 3 ? test_uniform(0, 1) : (double)(test_random() % 7) / 6;
      cs_probes_t *probes;
      OK(cs_probes_create(flow, N, (const cs_real_3_t *)points, NULL, &probes));
      OK(cs_probes_sample(probes, CS_FLOW_FIRST_SCALAR, values));
      for (int i = 0; i < N; i++)
        NEAR(values[i],
             1 + SLOPE[0] * points[i][0] + SLOPE[1] * points[i][1] + (dimension - 2) * SLOPE[2] * points[i][2], 1e-11);
      cs_probes_destroy(probes);

      points[N / 2][1] = 1.25;
      FAILS(cs_probes_create(flow, N, (const cs_real_3_t *)points, NULL, &probes), CS_ERROR_INPUT, ", 1.25, ");
      OK(cs_probes_create(flow, 0, NULL, NULL, &probes));
      OK(cs_probes_sample(probes, CS_FLOW_VELOCITY, NULL));
      cs_probes_destroy(probes);
      cs_flow_destroy(flow);
      cs_mesh_destroy(mesh);
    }
}

TEST(the_wanted_boundaries_are_measured_at_once)
{
  cs_mesh_t *mesh = make_mesh(unit_box(SIMPLICES, 3, 7));
  cs_flow_t *flow = make_flow(mesh, 3);
  const bool wanted[6] = {true, true, false, true, true, false};
  cs_flow_load_t loads[6];
  cs_flow_transfer_t transfers[6];
  OK(cs_flow_measure(flow, wanted, loads, transfers));
  for (int b = 0; b < 6; b++) {
    const double outwards = wanted[b] ? (b % 2 ? 1 : -1) : 0;
    NEAR(loads[b].area, wanted[b], 1e-12);
    NEAR(loads[b].force[b / 2], outwards * PRESSURE, 1e-11);
    NEAR(transfers[b].diffusion, outwards * DIFFUSIVITY * SLOPE[b / 2], 1e-11);
  }
  FAILS(cs_flow_measure(flow, NULL, NULL, NULL), CS_ERROR_ARGUMENT, "loads is NULL");
  cs_flow_destroy(flow);
  cs_mesh_destroy(mesh);
}

TEST(a_uniform_flow_shows_its_fluxes_and_its_cells_their_ids)
{
  CS_SCRATCH(host, NULL);
  cs_mesh_t *mesh = make_mesh(unit_box(REGULAR, 2, 5));
  const cs_flow_condition_t open = {.boundary = "*", .type = CS_OUTLET};
  const cs_flow_setup_t setup = {
      .viscosity = 1, .n_conditions = 1, .conditions = &open, .initial_velocity = {{.number = 2}, {.number = -3}}};
  cs_flow_t *flow;
  OK(cs_flow_create(mesh, test_stream, &setup, &flow));
  const cs_grid_t *grid = cs_flow_grid(flow);
  const double *flux = fetch(&host, cs_flow_flux(flow), cs_grid_n_faces(grid));
  for (cs_lnum_t face = 0; face < cs_grid_n_faces(grid); face++)
    NEAR(flux[face], 2 * cs_grid_face_areas(grid)[face][0] - 3 * cs_grid_face_areas(grid)[face][1], 1e-12);
  for (cs_lnum_t cell = 0; cell < cs_mesh_n_cells(mesh); cell++) {
    const double *centre = cs_mesh_cell_centres(mesh)[cell];
    CU_ASSERT_EQUAL(cs_mesh_cell_ids(mesh)[cell], (cs_gnum_t)(5 * centre[0]) + 5 * (cs_gnum_t)(5 * centre[1]));
  }
  cs_flow_destroy(flow);
  cs_mesh_destroy(mesh);
}
