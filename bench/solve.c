// cellstride-bench solve: pressure systems, from zero to a true relative residual of 1e-8.
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"

enum { SYSTEM, MESH, BOX, SOLUTION, PEER }; // options
enum { N_PRODUCTS = 20 };                   // in one timing

// The arrays are on the device, but the last two. A matrix's are there only until the library has taken them.
typedef struct {
  const system_t *system;
  cs_lnum_t *row_start;
  cs_gnum_t *columns;
  cs_real_t *values, *b, *x, *fetched, *other_values;
  cs_matrix_t *matrix;
  cs_solver_t *solver;
  cs_convergence_t convergence;
} trial_t;

static hypre_solve_t *hypre_solve;

static void report(const char *key, const char *label, double value, double unit, const char *after)
{
  if (cs_rank() == 0)
    printf("  %-34s %10.4g%s\n", label, value / unit, after);
  if (bench_json)
    cs_json_number(bench_json, key, value);
}

static void tear_down(trial_t *trial)
{
  cs_solver_destroy(trial->solver);
  cs_matrix_destroy(trial->matrix);
}

static void before_set_up(void *context)
{
  trial_t *trial = context;
  const system_t *system = trial->system;
  tear_down(trial);
  CS_ALLOC_FROM(NULL, CS_MEMORY_SCRATCH, trial->row_start, system->n_rows + 1, system->row_start);
  CS_ALLOC_FROM(NULL, CS_MEMORY_SCRATCH, trial->columns, system->row_start[system->n_rows], system->columns);
  CS_ALLOC_FROM(NULL, CS_MEMORY_SCRATCH, trial->values, system->row_start[system->n_rows], system->values);
}

static void set_up(void *context)
{
  trial_t *trial = context;
  cs_matrix_create(NULL, trial->system->n_rows, trial->row_start, trial->columns, trial->values, &trial->matrix);
  cs_free(NULL, trial->row_start);
  cs_free(NULL, trial->columns);
  cs_free(NULL, trial->values);
  cs_solver_create(trial->matrix, CS_METHOD_MULTIGRID, 1, &trial->solver);
  cs_solver_update(trial->solver);
}

static void solve(void *context)
{
  trial_t *trial = context;
  cs_arrays_set_scalar(NULL, trial->system->n_rows, 1, 0, 1, &trial->x);
  cs_solver_solve(trial->solver, (cs_tolerance_t){.relative = SYSTEM_TOLERANCE}, trial->b, trial->x,
                  &trial->convergence);
}

static void multiply(void *context)
{
  trial_t *trial = context;
  for (int k = 0; k < N_PRODUCTS; k++)
    cs_matrix_multiply(trial->matrix, 1, trial->b, trial->x);
}

static void before_refresh(void *context)
{
  trial_t *trial = context;
  before_set_up(trial);
  set_up(trial);
  CS_ALLOC_FROM(NULL, CS_MEMORY_SCRATCH, trial->values, trial->system->row_start[trial->system->n_rows],
                trial->other_values);
}

static void refresh(void *context)
{
  trial_t *trial = context;
  cs_matrix_set_values(trial->matrix, trial->values);
  cs_free(NULL, trial->values);
  cs_solver_update(trial->solver);
}

// Each coupling times a factor from 1/2 to 2, with the same row sums.
static void make_other_values(trial_t *trial)
{
  const system_t *system = trial->system;
  cs_real_t *values;
  CS_ALLOC_FROM(NULL, CS_MEMORY_HOST, values, system->row_start[system->n_rows], system->values);
  for (cs_lnum_t i = 0; i < system->n_rows; i++) {
    const cs_gnum_t row = system->first_row + (cs_gnum_t)i;
    cs_real_t unused = 0, *diagonal = &unused, added = 0;
    for (cs_lnum_t e = system->row_start[i]; e < system->row_start[i + 1]; e++)
      if (system->columns[e] == row) {
        diagonal = &values[e];
      } else {
        values[e] *= 0.5 + 1.5 / 1008 * (double)((row + 1) * (system->columns[e] + 1) % 1009);
        added += values[e] - system->values[e];
      }
    *diagonal -= added;
  }
  trial->other_values = values;
}

static trial_t trial_create(const system_t *system)
{
  trial_t trial = {.system = system};
  const cs_lnum_t n = system->n_rows;
  CS_ALLOC_FROM(NULL, CS_MEMORY_DEVICE, trial.b, n, system->b);
  CS_ALLOC(NULL, CS_MEMORY_DEVICE, trial.x, n);
  CS_ALLOC(NULL, CS_MEMORY_HOST, trial.fetched, n);
  return trial;
}

static void trial_destroy(trial_t *trial)
{
  tear_down(trial);
  cs_free(NULL, trial->b);
  cs_free(NULL, trial->x);
  cs_free(NULL, trial->fetched);
  cs_free(NULL, trial->other_values);
}

static bool has_a_gpu_alone(void)
{
  return cs_stream_device_type(bench_stream) == CS_DEVICE_GPU && cs_n_ranks() == 1;
}

static bool report_product(trial_t *trial, const char *key, const char *label, double seconds)
{
  report(key, label, seconds, 1e-6, " us");
  CS_DOWNLOAD(NULL, trial->fetched, trial->x, trial->system->n_rows);
  cs_arrays_set_scalar(NULL, trial->system->n_rows, 1, NAN, 1, &trial->x);
  return system_residual(trial->system, trial->system->b, trial->fetched) < 1e-9;
}

static bool time_products(trial_t *trial)
{
  bool right = report_product(trial, "product_seconds", "product", system_time(NULL, multiply, trial) / N_PRODUCTS);
#if CS_HAVE_CUDA
  if (has_a_gpu_alone()) {
    right &= report_product(trial, "cusparse_csr_seconds", "product, cuSPARSE CSR",
                            cusparse_time_product(trial->system, false, trial->b, trial->x));
    right &= report_product(trial, "cusparse_sliced_seconds", "product, cuSPARSE sliced ELL",
                            cusparse_time_product(trial->system, true, trial->b, trial->x));
  }
#endif
  return right;
}

// Reports the setting whose solve is quickest.
static void time_hypre(trial_t *trial)
{
  hypre_result_t best = {"no setting converged", NAN, INFINITY, 0};
  for (int setting = 0;; setting++) {
    const hypre_result_t result = hypre_solve(trial->system, setting, trial->fetched, system_time);
    if (!result.name)
      break;
    if (result.solve_seconds < best.solve_seconds &&
        system_residual(trial->system, trial->fetched, trial->system->b) <= SYSTEM_TOLERANCE)
      best = result;
  }
  if (cs_rank() == 0)
    printf("  hypre, on one thread a rank: %s\n", best.name);
  report("hypre_setup_seconds", "set-up, hypre", best.setup_seconds, 1e-3, " ms");
  report("hypre_solve_seconds", "solve, hypre", best.solve_seconds, 1e-3, " ms");
  report("hypre_iterations", "iterations, hypre", best.iterations, 1, "");
}

static double gpu_bytes(void)
{
#if CS_HAVE_CUDA
  if (has_a_gpu_alone())
    return (double)gpu_bytes_in_use();
#endif
  return 0;
}

static int run_system(const char *name, const system_t *system, const char *solution_path)
{
  if (cs_rank() == 0)
    printf("%s: %llu rows, on %s, %d x %d ranks and threads\n", name, (unsigned long long)system->n_global_rows,
           cs_stream_device_name(bench_stream), cs_n_ranks(), cs_n_threads());
  if (bench_json)
    cs_json_text(bench_json, "system", name);
  cs_pool_trim();
  const double bytes_before = gpu_bytes();
  trial_t trial = trial_create(system);
  report("setup_seconds", "set-up, from compressed rows", system_time(before_set_up, set_up, &trial), 1e-3, " ms");
  report("solve_seconds", "solve", system_time(NULL, solve, &trial), 1e-3, " ms");
  report("iterations", "iterations", trial.convergence.iterations, 1, "");
  CS_DOWNLOAD(NULL, trial.fetched, trial.x, system->n_rows);
  const double residual = system_residual(system, trial.fetched, system->b);
  report("residual", "true relative residual", residual, 1, "");
  if (has_a_gpu_alone())
    report("device_bytes", "GPU memory, at its peak", gpu_bytes() - bytes_before, 1e9, " GB");
  const bool written = !solution_path || system_write(system, trial.fetched, solution_path);

  bool right = residual <= SYSTEM_TOLERANCE;
  right &= time_products(&trial);
  make_other_values(&trial);
  report("refresh_seconds", "refresh, for new coefficients", system_time(before_refresh, refresh, &trial), 1e-3, " ms");
  if (hypre_solve)
    time_hypre(&trial);
  trial_destroy(&trial);
  if (!right && cs_rank() == 0)
    fprintf(stderr, "cellstride-bench: a result on %s is wrong\n", name);
  return right && written ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_mesh(const char *name, cs_mesh_t *mesh, const char *solution_path)
{
  system_t system;
  system_of_mesh(mesh, &system);
  cs_mesh_destroy(mesh);
  const int status = run_system(name, &system, solution_path);
  system_destroy(&system);
  return status;
}

// Moves the inner vertices of the unit cube by up to a fifth of a cell.
static void jolt(cs_real_t point[3], void *n_cells)
{
  const double n = *(const int *)n_cells, seed = 12.9898 * n * point[0] + 78.233 * n * point[1] + 37.719 * n * point[2];
  for (int a = 0; a < 3; a++)
    if (fabs(point[a] - 0.5) > 0.5 - 0.5 / n)
      return;
  for (int a = 0; a < 3; a++)
    point[a] += 0.4 / n * remainder(43758.5453 * sin(seed + a), 1);
}

static int run_box(const char *name, const char *solution_path)
{
  const char *colon = strchr(name, ':');
  char *end = NULL;
  const long count = colon ? strtol(colon + 1, &end, 10) : 0;
  const bool stretched = !strncmp(name, "stretched:", 10), tets = !strncmp(name, "tets:", 5);
  if (!(stretched || tets || !strncmp(name, "uniform:", 8)) || count < 1 || count > 700 || *end)
    return bench_refuse("--box is \"%s\", not uniform:N, stretched:N or tets:N with N from 1 to 700", name);
  int n = (int)count;
  const cs_box_t box = {.dimension = 3,
                        .max = {1, 1, 1},
                        .cells = {n, n, n},
                        .stretch = {0, 2.5 * stretched, 2.5 * stretched},
                        .simplices = tets,
                        .map = tets ? jolt : NULL,
                        .context = &n};
  cs_mesh_t *mesh;
  cs_mesh_create_box(&box, NULL, &mesh);
  return run_mesh(name, mesh, solution_path);
}

static int run_usual_boxes(void)
{
  static const char *const boxes[2][4] = {{"uniform:32", "uniform:64", "stretched:64", "tets:32"},
                                          {"uniform:100", "uniform:200", "stretched:160", "tets:80"}};
  int status = EXIT_SUCCESS;
  if (bench_json)
    cs_json_begin_list(bench_json, "systems");
  for (int k = 0; k < 4; k++) {
    if (bench_json)
      cs_json_begin_object(bench_json, NULL);
    status |= run_box(boxes[cs_stream_device_type(bench_stream) == CS_DEVICE_GPU][k], NULL);
    if (bench_json)
      cs_json_end_object(bench_json);
  }
  if (bench_json)
    cs_json_end_list(bench_json);
  return status;
}

static int load_peer(const char *name)
{
  if (strcmp(name, "hypre") != 0)
    return bench_refuse("--peer is \"%s\", not hypre", name);
  void *module = dlopen("libcellstride-bench-hypre.so", RTLD_NOW);
  if (!module || !(hypre_solve = (hypre_solve_t *)dlsym(module, "hypre_solve_setting")))
    return bench_refuse("hypre is not there (%s); install libhypre-dev and build again", dlerror());
  return EXIT_SUCCESS;
}

static int run(const char *const values[])
{
  const int n_sources = !!values[SYSTEM] + !!values[MESH] + !!values[BOX];
  if (n_sources > 1 || (values[SOLUTION] && n_sources == 0))
    return bench_refuse("give one of --system, --mesh and --box");
  if (values[PEER] && load_peer(values[PEER]) != EXIT_SUCCESS)
    return EXIT_BAD_INPUT;
  if (values[BOX])
    return run_box(values[BOX], values[SOLUTION]);
  if (values[MESH]) {
    cs_mesh_t *mesh;
    cs_mesh_read(values[MESH], NULL, &mesh);
    return run_mesh(values[MESH], mesh, values[SOLUTION]);
  }
  if (!values[SYSTEM])
    return run_usual_boxes();
  system_t system = {0};
  const int status =
      system_read(values[SYSTEM], &system) ? run_system(values[SYSTEM], &system, values[SOLUTION]) : EXIT_BAD_INPUT;
  system_destroy(&system);
  return status;
}

static const bench_command_t solve_command = {
    .name = "solve",
    .usage = "[--system FILE | --mesh MESH | --box KIND:N] [--solution FILE] [--peer hypre]\n"
             "  Solves a pressure system by multigrid, from zero to a relative residual of 1e-8, also under mpirun. By "
             "default\n"
             "  it takes four boxes; KIND is uniform, stretched or tets. FILE holds int64 rows, int64 entries, int32\n"
             "  row_start[rows + 1], int32 column[entries], double value[entries], double rhs[rows]; the solution is "
             "doubles.",
    .options = {[SYSTEM] = "system", [MESH] = "mesh", [BOX] = "box", [SOLUTION] = "solution", [PEER] = "peer"},
    .run = run};

BENCH_COMMAND(solve_command)
