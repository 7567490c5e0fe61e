// What a time-dependent inlet adds to a step. Two ducts step in turn. The inlet of one is a formula of t whose value
// never changes, so that both do the same solves, and the difference is the evaluation and what follows from it.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

enum { N_WARM_STEPS = 5, N_STEPS = 101, MOST_CELLS_A_SIDE = 1000 };

#define PROFILE "16*y*(1 - y)*z*(1 - z)"

static cs_flow_t *create_duct(const cs_mesh_t *mesh, const char *inlet)
{
  cs_formula_t *formula;
  cs_formula_create(inlet, NULL, &formula);
  const cs_flow_condition_t conditions[] = {{.boundary = "xmin", .type = CS_INLET, .velocity = {{.formula = formula}}},
                                            {.boundary = "xmax", .type = CS_OUTLET},
                                            {.boundary = "*", .type = CS_WALL}};
  const cs_flow_setup_t setup = {.viscosity = 1e-3, .n_conditions = 3, .conditions = conditions};
  cs_flow_t *flow;
  cs_flow_create(mesh, bench_stream, &setup, &flow);
  cs_formula_destroy(formula);
  return flow;
}

static double time_step(cs_flow_t *flow, double dt)
{
  const double start = omp_get_wtime();
  cs_flow_step(flow, dt);
  cs_stream_wait(bench_stream);
  return omp_get_wtime() - start;
}

static int compare(int n)
{
  cs_mesh_t *mesh;
  cs_mesh_create_box(&(cs_box_t){.dimension = 3, .max = {1, 1, 1}, .cells = {n, n, n}}, NULL, &mesh);
  cs_flow_t *ducts[] = {create_duct(mesh, PROFILE), create_duct(mesh, PROFILE "*(1 + 1e-30*sin(2*pi*t))")};
  double steady[N_STEPS], added[N_STEPS];
  for (int step = -N_WARM_STEPS; step < N_STEPS; step++) {
    double seconds[2];
    for (int turn = 0, k = step & 1; turn < 2; turn++, k = !k)
      seconds[k] = time_step(ducts[k], 0.5 / n);
    if (step >= 0) {
      steady[step] = seconds[0];
      added[step] = seconds[1] - seconds[0];
    }
  }
  const bool same = cs_flow_progress(ducts[0])->kinetic_energy == cs_flow_progress(ducts[1])->kinetic_energy;
  const double base = bench_median(N_STEPS, steady), extra = bench_median(N_STEPS, added);
  if (cs_rank() == 0)
    printf("%s, %d^3 cells: a step takes %.1f us, and a time-dependent inlet adds %.1f us (%.2f%%)%s\n",
           cs_stream_device_name(bench_stream), n, 1e6 * base, 1e6 * extra, 100 * extra / base,
           same ? "" : "; WRONG: the flows differ");
  if (bench_json) {
    cs_json_number(bench_json, "step_seconds", base);
    cs_json_number(bench_json, "added_seconds", extra);
  }
  cs_flow_destroy(ducts[0]);
  cs_flow_destroy(ducts[1]);
  cs_mesh_destroy(mesh);
  return same ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(const char *const values[])
{
  char *end;
  const long n = strtol(values[0] ? values[0] : "64", &end, 10);
  if (*end || n < 2 || n > MOST_CELLS_A_SIDE)
    return bench_refuse("--cells is \"%s\", not a whole number from 2 to %d", values[0], MOST_CELLS_A_SIDE);
  return compare((int)n);
}

static const bench_command_t inlet_command = {.name = "inlet",
                                              .usage = "[--cells N]\n  Times the steps of a duct of N^3 cells, by "
                                                       "default 64^3, with a steady and a time-dependent inlet.",
                                              .options = {"cells"},
                                              .run = run};

BENCH_COMMAND(inlet_command)
