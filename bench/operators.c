// cellstride-bench operators: each field operator against the bytes that it cannot avoid moving.
#include <math.h>
#include <stdlib.h>

#include "bench.h"
#include "report.h"

enum { MOST = 18 }; // values for a cell

// Each component of the field is linear, x + 2 y + 3 z times its number from 1, and the flux is that of a uniform flow.
static const double SLOPE[3] = {1, 2, 3}, FLOW[3] = {0.5, -1, 1};

typedef struct {
  cs_mesh_t *mesh;
  cs_grid_t *grid;
  int64_t n_cells, n_faces;
  bool regular;
  cs_field_t field;
  cs_real_t *values, *gradient, *rim, *flux, *source, *result, *on_host;
  cs_equation_t *equation;
  double integral[6];

  // What the operator under test must give: width values for each cell or face.
  int width;
  double expected[MOST];
} problem_t;

static double dot(const double a[3], const double b[3])
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void upload_linear(problem_t *p, int64_t n, const cs_real_3_t points[], int stride, const double slope[3],
                          cs_real_t array[])
{
  for (int64_t i = 0; i < n; i++)
    for (int k = 0; k < stride; k++)
      p->on_host[i * stride + k] = (k + 1) * dot(slope, points[i]);
  CS_UPLOAD(NULL, array, p->on_host, n * stride);
  cs_stream_wait(NULL);
}

static void set_field(problem_t *p, int stride)
{
  upload_linear(p, p->n_cells, cs_mesh_cell_centres(p->mesh), stride, SLOPE, p->values);
  upload_linear(p, cs_mesh_n_boundary_faces(p->mesh), cs_mesh_boundary_face_centres(p->mesh), stride, SLOPE, p->rim);
  p->field =
      (cs_field_t){.stride = stride, .values = p->values, .gradient = p->gradient, .conditions = {.value = p->rim}};
  cs_gradient(p->grid, CS_GRADIENT_LEAST_SQUARES, stride, p->values, &p->field.conditions, p->gradient);
  const double convected = dot(FLOW, SLOPE);
  const double source[6] = {convected, 2 * convected, 3 * convected, 4 * convected, 5 * convected, 6 * convected};
  cs_arrays_set_value(NULL, (cs_lnum_t)p->n_cells, stride, source, 1, &p->source);
  cs_equation_destroy(p->equation);
  cs_equation_create(p->grid, stride, &p->equation);
}

static double largest_error(problem_t *p, int64_t n, const cs_real_3_t *points)
{
  double error = 0;
  CS_DOWNLOAD(NULL, p->on_host, p->result, n * p->width);
  cs_stream_wait(NULL);
  for (int64_t i = 0; i < n; i++)
    for (int k = 0; k < p->width; k++) {
      const double miss = fabs(p->on_host[i * p->width + k] - p->expected[k] * (points ? dot(SLOPE, points[i]) : 1));
      error = miss <= error ? error : isnan(miss) ? INFINITY : miss;
    }
  return error;
}

static bool holds_on_cells(void *context)
{
  return largest_error(context, ((problem_t *)context)->n_cells, NULL) < 1e-5;
}

static bool holds_on_faces(void *context)
{
  problem_t *p = context;
  return largest_error(p, p->n_faces, cs_grid_face_centres(p->grid)) < 1e-9;
}

// The field meets the terms already, so the system's solution is no change.
static bool holds_when_solved(void *context)
{
  problem_t *p = context;
  cs_arrays_set_scalar(NULL, (cs_lnum_t)p->n_cells, p->width, 0, 1, &p->result);
  cs_equation_solve(p->equation, 0.01, p->result);
  return holds_on_cells(p);
}

static bool holds_as_integral(void *context)
{
  const problem_t *p = context;
  double exact = 0;
  for (int64_t cell = 0; cell < p->n_cells; cell++)
    exact += cs_mesh_cell_volumes(p->mesh)[cell] * dot(SLOPE, cs_mesh_cell_centres(p->mesh)[cell]);
  return fabs(p->integral[p->field.stride - 1] / p->field.stride - exact) < 1e-9 * fabs(exact);
}

static void spoil(void *context)
{
  problem_t *p = context;
  cs_arrays_set_scalar(NULL, (cs_lnum_t)p->n_cells, MOST, NAN, 1, &p->result);
}

static void unlimit(void *context)
{
  problem_t *p = context;
  cs_array_copy(NULL, p->n_cells * p->width, p->gradient, p->result);
}

// A linear field is limited only where a face's centre lies beyond the neighbours', so never on a regular mesh.
static bool holds_when_limited(void *context)
{
  problem_t *p = context;
  return largest_error(p, p->n_cells, NULL) < (p->regular ? 1e-5 : p->expected[p->width - 1] + 1e-5);
}

#define CALL(name, call)          \
  static void name(void *context) \
  {                               \
    problem_t *p = context;       \
    call;                         \
  }

CALL(green_gauss,
     cs_gradient(p->grid, CS_GRADIENT_GREEN_GAUSS, p->field.stride, p->values, &p->field.conditions, p->result))
CALL(least_squares,
     cs_gradient(p->grid, CS_GRADIENT_LEAST_SQUARES, p->field.stride, p->values, &p->field.conditions, p->result))
CALL(limit, cs_limit_gradient(p->grid, p->field.stride, p->values, &p->field.conditions, p->result))
CALL(interpolate, cs_interpolate(p->grid, &p->field, p->result))
CALL(divergence, cs_divergence(p->grid, &p->field, p->result))
CALL(flux_divergence, cs_flux_divergence(p->grid, 1, p->flux, p->result))
CALL(curl, cs_curl(p->grid, p->gradient, p->result))
CALL(strain_rate, cs_strain_rate(p->grid, p->gradient, p->result))
CALL(laplacian, cs_laplacian(p->grid, &p->field, 1e-3, p->result))
CALL(centred, cs_convection(p->grid, &p->field, CS_CONVECTION_CENTRED, p->flux, p->result))
CALL(linear_upwind, cs_convection(p->grid, &p->field, CS_CONVECTION_LINEAR_UPWIND, p->flux, p->result))
CALL(assemble,
     cs_equation_assemble(
         p->equation, &p->field,
         &(cs_terms_t){.flux = p->flux, .diffusivity = 0.1, .rate = 1e3, .rest = p->values, .source = p->source}))
CALL(integrate, cs_volume_integral(p->grid, p->field.stride, p->values, p->integral))

// The arrays of the mesh that an operator may need, and its other inputs and outputs.
enum {
  NEIGHBOURS = 1 << 0, // of cells: one for each side of a face, as are a matrix's entries
  FACE_CELLS = 1 << 1,
  VOLUME = 1 << 2,
  CENTRES = 1 << 3,
  SKEWS = 1 << 4,
  AREA = 1 << 5,
  SHARE = 1 << 6,
  CONDUCTANCE = 1 << 7,
  IMPLICIT = 1 << 8,
  FLUX = 1 << 9,
  FIELD = 1 << 10,
  GRADIENT = 1 << 11,
  SYSTEM = 1 << 12,     // a source read, and a matrix written
  CELL_FACES = 1 << 13, // as many as the neighbours
  ADJACENCY = NEIGHBOURS | CELL_FACES,
  CORRECTION = SKEWS | GRADIENT
};

static double compulsory_bytes(const problem_t *p, int arrays, bool on_faces)
{
  const double cells = (double)p->n_cells, faces = (double)p->n_faces, stride = p->field.stride;
  const double sides = 2 * faces - cs_mesh_n_boundary_faces(p->mesh);
  const double bytes[] = {4 * sides,
                          8 * faces,
                          8 * cells,
                          24 * cells,
                          24 * faces,
                          24 * faces,
                          8 * faces,
                          8 * faces,
                          8 * faces,
                          8 * faces,
                          8 * stride * cells,
                          24 * stride * cells,
                          8 * (stride + 1) * cells + 8 * sides,
                          4 * sides};
  double sum = 8 * p->width * (on_faces ? faces : cells);
  for (size_t k = 0; k < sizeof bytes / sizeof *bytes; k++)
    sum += arrays >> k & 1 ? bytes[k] : 0;
  return sum;
}

typedef enum { ITS_GRADIENT, ITS_VALUE, ITS_CONVECTION, NOTHING, GIVEN } expectation_t;

typedef struct {
  const char *name;
  bench_call_t *call;
  bool (*check)(void *context);
  int arrays, irregular_arrays; // the second are needed too on an irregular mesh
  expectation_t expectation;
  int stride, width; // where it takes one stride only, and gives these values
  double values[6];
} operator_t;

static const operator_t OPERATORS[] = {
    {"green-gauss", green_gauss, holds_on_cells, ADJACENCY | VOLUME | AREA | SHARE | FIELD, CENTRES | SKEWS,
     .expectation = ITS_GRADIENT},
    {"least-squares", least_squares, holds_on_cells, NEIGHBOURS | CENTRES | FIELD, .expectation = ITS_GRADIENT},
    {"limiter", limit, holds_when_limited, ADJACENCY | FIELD | CENTRES | GRADIENT | SHARE, SKEWS,
     .expectation = ITS_GRADIENT},
    {"interpolation", interpolate, holds_on_faces, FACE_CELLS | SHARE | FIELD, CORRECTION, .expectation = ITS_VALUE},
    {"divergence",
     divergence,
     holds_on_cells,
     ADJACENCY | VOLUME | AREA | SHARE | FIELD,
     CORRECTION,
     GIVEN,
     3,
     1,
     {14}},
    {"divergence",
     divergence,
     holds_on_cells,
     ADJACENCY | VOLUME | AREA | SHARE | FIELD,
     CORRECTION,
     GIVEN,
     6,
     3,
     {27, 23, 25}},
    {"flux-divergence", flux_divergence, holds_on_cells, CELL_FACES | VOLUME | FLUX, 0, GIVEN, 1, 1, {0}},
    {"curl", curl, holds_on_cells, GRADIENT, 0, GIVEN, 3, 3, {0, 0, 0}},
    {"strain-rate", strain_rate, holds_on_cells, GRADIENT, 0, GIVEN, 3, 6, {1, 4, 9, 2, 6, 3}},
    {"laplacian", laplacian, holds_on_cells, ADJACENCY | VOLUME | CONDUCTANCE | FIELD,
     CENTRES | AREA | SHARE | GRADIENT, .expectation = NOTHING},
    {"centred", centred, holds_on_cells, ADJACENCY | VOLUME | SHARE | FLUX | FIELD, CORRECTION,
     .expectation = ITS_CONVECTION},
    {"linear-upwind", linear_upwind, holds_on_cells, ADJACENCY | VOLUME | SHARE | FLUX | FIELD | CENTRES | GRADIENT,
     SKEWS, .expectation = ITS_CONVECTION},
    {"assembly", assemble, holds_when_solved, ADJACENCY | VOLUME | SHARE | CONDUCTANCE | FLUX | FIELD | SYSTEM,
     CORRECTION | CENTRES | AREA | IMPLICIT, .expectation = NOTHING},
    {"integral", integrate, holds_as_integral, VOLUME | FIELD, .expectation = GIVEN}};

static void expect(problem_t *p, const operator_t *op)
{
  p->width = op->expectation == GIVEN ? op->width : p->field.stride * (op->expectation == ITS_GRADIENT ? 3 : 1);
  for (int k = 0; k < p->width; k++) {
    const int component = op->expectation == ITS_GRADIENT ? k / 3 : k;
    const double by_expectation[] = {SLOPE[k % 3], 1, dot(FLOW, SLOPE), 0};
    p->expected[k] = op->expectation == GIVEN ? op->values[k] : (component + 1) * by_expectation[op->expectation];
  }
}

static struct {
  const char *path; // or NULL for a box
  int side;
} asked;

static void set_up(problem_t *p)
{
  const cs_lnum_t n = asked.side ? asked.side : cs_stream_device_type(NULL) == CS_DEVICE_GPU ? 200 : 64;
  if (asked.path)
    cs_mesh_read(asked.path, NULL, &p->mesh);
  else
    cs_mesh_create_box(&(cs_box_t){.dimension = 3, .max = {1, 1, 1}, .cells = {n, n, n}}, NULL, &p->mesh);
  cs_grid_create(p->mesh, NULL, &p->grid);
  p->regular = cs_grid_is_regular(p->grid);
  p->n_cells = cs_mesh_n_cells(p->mesh);
  p->n_faces = cs_grid_n_faces(p->grid);
  const int64_t largest = MOST * p->n_cells + 6 * (int64_t)cs_mesh_n_boundary_faces(p->mesh) + 6 * p->n_faces;
  CS_ALLOC(NULL, CS_MEMORY_HOST, p->on_host, largest);
  CS_ALLOC(NULL, CS_MEMORY_DEVICE, p->result, largest);
  CS_ALLOC(NULL, CS_MEMORY_DEVICE, p->values, 6 * p->n_cells);
  CS_ALLOC(NULL, CS_MEMORY_DEVICE, p->source, 6 * p->n_cells);
  CS_ALLOC(NULL, CS_MEMORY_DEVICE, p->gradient, MOST * p->n_cells);
  CS_ALLOC(NULL, CS_MEMORY_DEVICE, p->rim, 6 * (int64_t)cs_mesh_n_boundary_faces(p->mesh));
  CS_ALLOC(NULL, CS_MEMORY_DEVICE, p->flux, p->n_faces);
  upload_linear(p, p->n_faces, cs_grid_face_areas(p->grid), 1, FLOW, p->flux);
}

static void tear_down(problem_t *p)
{
  cs_real_t *arrays[] = {p->on_host, p->result, p->values, p->source, p->gradient, p->rim, p->flux};
  for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
    cs_free(NULL, arrays[k]);
  cs_equation_destroy(p->equation);
  cs_grid_destroy(p->grid);
  cs_mesh_destroy(p->mesh);
}

static void run_operators(void)
{
  problem_t p = {0};
  for (const int *stride = (const int[]){1, 3, 6, 0}; *stride; stride++)
    for (const operator_t *op = OPERATORS; op < OPERATORS + sizeof OPERATORS / sizeof *OPERATORS; op++) {
      if ((op->stride && op->stride != *stride) || !bench_begin("operator/%s/stride=%d", op->name, *stride))
        continue;
      if (!p.mesh)
        set_up(&p);
      if (p.field.stride != *stride)
        set_field(&p, *stride);
      expect(&p, op);
      const bench_t bench = {
          .bytes = compulsory_bytes(&p, op->arrays | (p.regular ? 0 : op->irregular_arrays), op->call == interpolate),
          .context = &p,
          .call = op->call,
          .reset = op->call == limit ? unlimit : spoil,
          .check = op->check};
      bench.reset(&p);
      bench_run(&bench);
    }
  if (p.mesh)
    tear_down(&p);
}

BENCH_GROUP(operators)
{
  run_operators();
}

static int run_on_mesh(const char *const values[])
{
  asked.path = values[0];
  asked.side = values[1] ? atoi(values[1]) : 0;
  if (values[1] && asked.side < 1)
    return bench_refuse("--side is \"%s\", not a positive number", values[1]);
  return report_groups(1, (void (*[])(void)){run_operators}, values[2] ? values[2] : "", false);
}

static const bench_command_t command = {"operators",
                                        "[--mesh MESH | --side N] [--only FILTER]\n"
                                        "      times the field operators on a 3-D mesh, or on a cube of N^3 cells",
                                        {"mesh", "side", "only"},
                                        run_on_mesh};
BENCH_COMMAND(command)
