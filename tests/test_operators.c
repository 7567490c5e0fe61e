// ranks: 1 3
// The operators on a linear field, which all must get exactly on any mesh, and on fields that show their other
// promises.
#include "alge/grid.h"
#include "base/comm.h"
#include "meshes.h"

static const double FLOW[3] = {0.5, -1, 0.25};

typedef struct {
  cs_mesh_t *mesh;
  cs_grid_t *grid;
  cs_arena_t host, device;
  mesh_kind_t kind;
  int dimension;
  cs_lnum_t n_cells, n_faces;
  cs_field_t field;
  double *gradient, *flux, *result;
} setting_t;

typedef double formula_t(const setting_t *s, const double x[3], int k);

static double slope(const setting_t *s, int k, int j)
{
  return j < s->dimension ? (k * k + 3 * j * j + k * j * j) % 7 - 2.5 : 0;
}

static double linear(const setting_t *s, const double x[3], int k)
{
  return k + slope(s, k, 0) * x[0] + slope(s, k, 1) * x[1] + slope(s, k, 2) * x[2];
}

static double jump(const setting_t *s, const double x[3], int k)
{
  return linear(s, x, k) > linear(s, (const double[]){0.47, 0.52, 0.5}, k);
}

static double flux_through(const setting_t *s, const double area[3], int k)
{
  (void)s, (void)k;
  return FLOW[0] * area[0] + FLOW[1] * area[1] + FLOW[2] * area[2];
}

static double *tabulate(setting_t *s, int64_t n, const cs_real_3_t points[], int stride, formula_t *formula)
{
  double *values, *array;
  OK(cs_arena_new(&s->host, n * stride, sizeof *values, &values));
  for (int64_t i = 0; i < n * stride; i++)
    values[i] = formula(s, points[i / stride], (int)(i % stride));
  OK(cs_arena_new_copy(&s->device, n * stride, sizeof *array, &array, values));
  return array;
}

static void set_field(setting_t *s, int stride, formula_t *formula)
{
  const cs_lnum_t n = cs_mesh_n_cells_with_ghosts(s->mesh);
  s->field = (cs_field_t){stride,
                          tabulate(s, n, cs_mesh_cell_centres(s->mesh), stride, formula),
                          s->gradient,
                          {.value = tabulate(s, cs_mesh_n_boundary_faces(s->mesh),
                                             cs_mesh_boundary_face_centres(s->mesh), stride, formula)}};
  OK(cs_gradient(s->grid, CS_GRADIENT_WIDE, stride, s->field.values, &s->field.conditions, s->gradient));
  OK(cs_grid_exchange(s->grid, 3 * stride, s->gradient));
}

// Gauss's theorem is exact with one point a face only if the faces stay flat.
static void bend_in_plane(cs_real_t x[3], void *context)
{
  (void)context;
  distort(x, &(cs_box_t){.dimension = 2});
}

// Runs a check on each kind of mesh with n cells a side, for each stride.
static void on_each_kind(int dimension, int n, formula_t *formula, void (*check)(setting_t *s, int stride))
{
  for (mesh_kind_t kind = 0; kind < N_MESH_KINDS; kind++) {
    setting_t s = {.kind = kind, .dimension = dimension, .device = {.stream = test_stream}};
    cs_box_t box = unit_box(kind, dimension, n);
    box.map = s.kind == DISTORTED ? bend_in_plane : box.map;
    s.mesh = make_mesh(box);
    OK(cs_grid_create(s.mesh, test_stream, &s.grid));
    CU_ASSERT(cs_grid_is_regular(s.grid) == (s.kind < DISTORTED));
    s.n_cells = cs_mesh_n_cells(s.mesh);
    s.n_faces = cs_grid_n_faces(s.grid);
    s.flux = tabulate(&s, s.n_faces, cs_grid_face_areas(s.grid), 1, flux_through);
    OK(cs_arena_new(&s.device, 18 * (int64_t)cs_mesh_n_cells_with_ghosts(s.mesh), sizeof(double), &s.gradient));
    OK(cs_arena_new(&s.device, 18 * (int64_t)s.n_faces, sizeof(double), &s.result));
    for (int stride = 1; stride <= 6; stride += 2 + stride / 2) {
      set_field(&s, stride, formula);
      check(&s, stride);
    }
    cs_arena_clear(&s.host);
    cs_arena_clear(&s.device);
    cs_grid_destroy(s.grid);
    cs_mesh_destroy(s.mesh);
  }
}

static void on_all(formula_t *formula, void (*check)(setting_t *s, int stride))
{
  on_each_kind(2, 13, formula, check);
  on_each_kind(3, 5, formula, check);
}

// Every cell's result is these values.
static void expect(setting_t *s, int width, const double values[])
{
  const double *result = fetch(&s->host, s->result, (int64_t)s->n_cells * width);
  double error = 0;
  for (int64_t i = 0; i < (int64_t)s->n_cells * width; i++)
    error = isnan(result[i]) ? INFINITY : fmax(error, fabs(result[i] - values[i % width]));
  NEAR(error, 0, 1e-9);
}

static void check_gradients(setting_t *s, int stride)
{
  double slopes[18];
  for (int k = 0; k < 3 * stride; k++)
    slopes[k] = slope(s, k / 3, k % 3);
  for (cs_gradient_method_t method = CS_GRADIENT_GREEN_GAUSS; method <= CS_GRADIENT_WIDE; method++) {
    OK(cs_gradient(s->grid, method, stride, s->field.values, &s->field.conditions, s->result));
    expect(s, 3 * stride, slopes);
    if (cs_grid_is_regular(s->grid)) {
      OK(cs_gradient(s->grid, method, stride, s->field.values, NULL, s->result));
      OK(cs_limit_gradient(s->grid, stride, s->field.values, &s->field.conditions, s->result));
      expect(s, 3 * stride, slopes);
    }
  }
}

TEST(gradients_are_exact)
{
  on_all(linear, check_gradients);
}

// Least squares takes the cells inside apart where they are many, but not if there is a lift, even of zeros.
static void check_inside(setting_t *s, int stride)
{
  const int64_t n = (int64_t)s->n_cells * 3 * stride;
  double *zeros;
  OK(cs_arena_new_zero(&s->device, s->n_faces, sizeof *zeros, &zeros));
  OK(cs_grid_green_gauss(s->grid, s->field, NULL, 1, NULL, s->result));
  const double *apart = fetch(&s->host, s->result, n);
  OK(cs_grid_green_gauss(s->grid, s->field, zeros, 1, NULL, s->result));
  const double *together = fetch(&s->host, s->result, n);
  int64_t n_different = 0;
  for (int64_t i = 0; i < n; i++)
    n_different += apart[i] != together[i];
  CU_ASSERT(n_different == 0);
}

TEST(cells_inside_get_the_same_bits_apart)
{
  on_each_kind(2, 35, jump, check_inside);
}

static void check_derivatives(setting_t *s, int stride)
{
#define D(k, j) slope(s, k, j)
  if (stride == 6) {
    OK(cs_divergence(s->grid, &s->field, s->result));
    expect(s, 3, (double[]){D(0, 0) + D(3, 1) + D(5, 2), D(3, 0) + D(1, 1) + D(4, 2), D(5, 0) + D(4, 1) + D(2, 2)});
  } else if (stride == 3) {
    OK(cs_divergence(s->grid, &s->field, s->result));
    expect(s, 1, (double[]){D(0, 0) + D(1, 1) + D(2, 2)});
    OK(cs_curl(s->grid, s->gradient, s->result));
    expect(s, 3, (double[]){D(2, 1) - D(1, 2), D(0, 2) - D(2, 0), D(1, 0) - D(0, 1)});
    OK(cs_strain_rate(s->grid, s->gradient, s->result));
    expect(s, 6,
           (double[]){D(0, 0), D(1, 1), D(2, 2), (D(0, 1) + D(1, 0)) / 2, (D(1, 2) + D(2, 1)) / 2,
                      (D(0, 2) + D(2, 0)) / 2});
  }
  double convected[6], nothing[6] = {0};
  for (int k = 0; k < stride; k++)
    convected[k] = FLOW[0] * D(k, 0) + FLOW[1] * D(k, 1) + FLOW[2] * D(k, 2);
#undef D
  OK(cs_laplacian(s->grid, &s->field, 2, s->result));
  expect(s, stride, nothing);
  OK(cs_flux_divergence(s->grid, 1, s->flux, s->result));
  expect(s, 1, nothing);
  // The limited schemes give way where a face is not halfway between its cells.
  for (cs_convection_t scheme = CS_CONVECTION_DEFAULT; scheme <= CS_CONVECTION_TVD; scheme++)
    if (scheme != CS_CONVECTION_UPWIND && (scheme < CS_CONVECTION_BLENDED || s->kind == REGULAR)) {
      OK(cs_convection(s->grid, &s->field, scheme, s->flux, s->result));
      expect(s, stride, convected);
    }
}

TEST(derivatives_are_exact)
{
  on_all(linear, check_derivatives);
}

static void check_faces_and_integrals(setting_t *s, int stride)
{
  OK(cs_interpolate(s->grid, &s->field, s->result));
  const double *values = fetch(&s->host, s->result, (int64_t)s->n_faces * stride);
  double error = 0, integral[6];
  for (int64_t i = 0; i < (int64_t)s->n_faces * stride; i++)
    error += fabs(values[i] - linear(s, cs_grid_face_centres(s->grid)[i / stride], (int)(i % stride)));
  NEAR(error, 0, 1e-9);
  OK(cs_volume_integral(s->grid, stride, s->field.values, integral));
  NEAR(integral[stride - 1], linear(s, (double[]){0.5, 0.5, 0.5}, stride - 1), 1e-4);
  OK(cs_surface_integral(s->grid, cs_mesh_find_boundary(s->mesh, "xmax"), &s->field, integral));
  NEAR(integral[stride - 1], linear(s, (double[]){1, 0.5, 0.5}, stride - 1), 1e-12);
}

TEST(face_values_and_integrals_are_exact)
{
  on_all(linear, check_faces_and_integrals);
}

// From a jump, repeated solves reach the linear field that meets the conditions and the source.
static void check_equation(setting_t *s, int stride)
{
  double *values = (double *)s->field.values, *source, convected[6];
  for (int k = 0; k < stride; k++)
    convected[k] = flux_through(s, (double[]){slope(s, k, 0), slope(s, k, 1), slope(s, k, 2)}, 0);
  OK(cs_arena_new(&s->device, (int64_t)s->n_cells * stride, sizeof *source, &source));
  OK(cs_arrays_set_value(test_stream, s->n_cells, stride, convected, 1, &source));
  set_field(s, stride, linear);
  const double *exact = fetch(&s->host, s->field.values, (int64_t)s->n_cells * stride);
  s->field.values = values;

  cs_equation_t *equation;
  OK(cs_equation_create(s->grid, stride, &equation));
  for (int sweep = 0; sweep < (cs_grid_is_regular(s->grid) ? 1 : 40); sweep++) {
    OK(cs_gradient(s->grid, CS_GRADIENT_WIDE, stride, values, &s->field.conditions, s->gradient));
    OK(cs_grid_exchange(s->grid, 3 * stride, s->gradient));
    OK(cs_equation_assemble(equation, &s->field, &(cs_terms_t){.flux = s->flux, .diffusivity = 1, .source = source}));
    OK(cs_equation_solve(equation, cs_grid_is_regular(s->grid) ? 1e-10 : 0.01, values));
  }
  cs_equation_destroy(equation);
  const double *found = fetch(&s->host, values, (int64_t)s->n_cells * stride);
  double error = 0;
  for (int64_t i = 0; i < (int64_t)s->n_cells * stride; i++)
    error = fmax(error, fabs(found[i] - exact[i]));
  NEAR(error, 0, 1e-6);
}

static void check_small_equation(setting_t *s, int stride)
{
  if (s->dimension == 2 || stride == 1)
    check_equation(s, stride);
}

TEST(equations_find_the_exact_field)
{
  on_all(jump, check_small_equation);
}

static void check_bounds(setting_t *s, int stride)
{
  const int64_t n = (int64_t)s->n_cells * stride;
  const double *values = fetch(&s->host, s->field.values, n);

  // Beside a jump every cell is at an extreme, so the limiter leaves no gradient.
  double steepest = 0;
  const double *gradient = fetch(&s->host, s->gradient, 3 * n);
  for (int64_t i = 0; i < 3 * n; i++)
    steepest = fmax(steepest, fabs(gradient[i]));
  OK(cs_allreduce(&steepest, 1, MPI_DOUBLE, MPI_MAX));
  CU_ASSERT(steepest > 1);
  OK(cs_array_copy(test_stream, 3 * n, s->gradient, s->result));
  OK(cs_limit_gradient(s->grid, stride, s->field.values, &s->field.conditions, s->result));
  expect(s, 1, (double[]){0});

  // Nor does upwind convection take any cell beyond its extreme. Outflow faces are left free, to carry the cell's
  // value.
  unsigned char *kinds;
  OK(cs_arena_new(&s->host, s->n_faces, 1, &kinds));
  for (cs_lnum_t face = 0; face < cs_mesh_n_boundary_faces(s->mesh); face++)
    kinds[face] = flux_through(s, cs_mesh_boundary_face_areas(s->mesh)[face], 0) > 0 ? CS_FACE_FREE : CS_FACE_GIVEN;
  OK(cs_arena_new_copy(&s->device, cs_mesh_n_boundary_faces(s->mesh), 1, &s->field.conditions.kind, kinds));
  s->field.gradient = NULL;
  OK(cs_convection(s->grid, &s->field, CS_CONVECTION_UPWIND, s->flux, s->result));
  const double *loss = fetch(&s->host, s->result, n);
  int64_t n_beyond = 0;
  for (int64_t i = 0; i < n; i++)
    n_beyond += values[i] > 0 ? loss[i] < -1e-12 : loss[i] > 1e-12;
  CU_ASSERT(n_beyond == 0);
}

TEST(the_limiter_and_upwinding_keep_bounds)
{
  on_all(jump, check_bounds);
}

static void check_refusals(setting_t *s, int stride)
{
  cs_field_t field = s->field;
  FAILS(cs_gradient(s->grid, CS_GRADIENT_WIDE, stride + 1, field.values, NULL, s->result), CS_ERROR_ARGUMENT,
        "cs_gradient: stride");
  FAILS(cs_laplacian(s->grid, &field, 1, (double *)field.values), CS_ERROR_ARGUMENT, "the output array is the input");
  FAILS(cs_laplacian(s->grid, &field, 1, s->gradient), CS_ERROR_ARGUMENT, "the output array is field->gradient");
  if (test_stream->on_gpu)
    FAILS(cs_convection(s->grid, &field, CS_CONVECTION_UPWIND, FLOW, s->result), CS_ERROR_ARGUMENT,
          "flux is on the host");
  FAILS(cs_surface_integral(s->grid, 6, &field, (double[6]){0}), CS_ERROR_ARGUMENT, "boundary is 6");
  field.gradient = NULL;
  FAILS(cs_convection(s->grid, &field, CS_CONVECTION_TVD, s->flux, s->result), CS_ERROR_ARGUMENT, "no gradient");
  if (stride == 1)
    FAILS(cs_divergence(s->grid, &field, s->result), CS_ERROR_ARGUMENT, "a scalar");
}

TEST(bad_arguments_are_named)
{
  on_all(linear, check_refusals);
}
