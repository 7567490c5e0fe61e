// sanitized: no
// Orders of convergence on a manufactured solution: u = g(t) U and T = g(t) U_x, where U is the Beltrami flow
// (sin kz + cos ky, sin kx + cos kz, sin ky + cos kx). Its convection is a gradient, which the pressure takes.
#include <stdio.h>

#include "base/comm.h"
#include "meshes.h"

static const double K = 2, VISCOSITY = 0.25;

enum { N_FORMULAS = 8 };

typedef struct {
  cs_mesh_t *mesh;
  cs_flow_t *flow;
} problem_t;

static cs_value_t formula(cs_formula_t **made, const char *format, const char *a, const char *b, const char *c)
{
  char text[1024];
  snprintf(text, sizeof text, format, a, b, c);
  const cs_constant_t constants[] = {{"k", K}, {"nu", VISCOSITY}};
  OK(cs_formula_create(text, &(cs_formula_context_t){.n_constants = 2, .constants = constants}, made));
  return (cs_value_t){.formula = *made};
}

static problem_t manufacture(mesh_kind_t kind, int n, bool steady)
{
  const char *u[3] = {"(sin(k*z) + cos(k*y))", "(sin(k*x) + cos(k*z))", "(sin(k*y) + cos(k*x))"};
  const char *g = steady ? "1" : "sin(3*t)^2", *forcing = steady ? "nu*k^2" : "(3*sin(6*t) + nu*k^2*sin(3*t)^2)";
  cs_formula_t *made[N_FORMULAS] = {0};
  cs_scalar_condition_t given = {.type = CS_SCALAR_VALUE};
  cs_flow_condition_t inlet = {.boundary = "*", .type = CS_INLET, .scalars = &given};
  cs_flow_scalar_t scalar = {.name = "T", .diffusivity = VISCOSITY};
  cs_flow_setup_t setup = {.viscosity = VISCOSITY,
                           .steady = steady,
                           .n_conditions = 1,
                           .conditions = &inlet,
                           .n_scalars = 1,
                           .scalars = &scalar};
  for (int k = 0; k < 3; k++) {
    inlet.velocity[k] = formula(&made[k], "%s*%s%s", g, u[k], "");
    setup.source[k] = formula(&made[3 + k], "%s*%s%s", forcing, u[k], "");
  }
  given.value = inlet.velocity[0];
  scalar.source = formula(
      &made[6], "%s*%s + (%s)^2*k*((sin(k*y) + cos(k*x))*cos(k*z) - (sin(k*x) + cos(k*z))*sin(k*y))", forcing, u[0], g);

  problem_t problem = {.mesh = make_mesh(unit_box(kind, 3, n))};
  OK(cs_flow_create(problem.mesh, test_stream, &setup, &problem.flow));
  for (int k = 0; k < N_FORMULAS; k++)
    cs_formula_destroy(made[k]);
  return problem;
}

static void discard(problem_t problem)
{
  cs_flow_destroy(problem.flow);
  cs_mesh_destroy(problem.mesh);
}

// The volume-weighted distance of a field from that of another flow on the same mesh, or from the steady solution.
static double distance(problem_t problem, const cs_flow_t *other, int index)
{
  CS_SCRATCH(host, NULL);
  const cs_flow_field_t field = cs_flow_field(problem.flow, index);
  const int64_t n = cs_mesh_n_cells(problem.mesh), stride = field.stride;
  const double *values = fetch(&host, field.values, n * stride);
  const double *others = other ? fetch(&host, cs_flow_field(other, index).values, n * stride) : NULL;
  double sum = 0;
  for (int64_t cell = 0; cell < n; cell++)
    for (int k = 0; k < stride; k++) {
      const double *x = cs_mesh_cell_centres(problem.mesh)[cell];
      const double exact = others ? others[cell * stride + k] : sin(K * x[(k + 2) % 3]) + cos(K * x[(k + 1) % 3]);
      sum += cs_mesh_cell_volumes(problem.mesh)[cell] * pow(values[cell * stride + k] - exact, 2);
    }
  OK(cs_allreduce(&sum, 1, MPI_DOUBLE, MPI_SUM));
  return sqrt(sum);
}

static void check_order(const char *what, const double errors[2][2], double least)
{
  for (int field = 0; field < 2; field++) {
    const double order = log2(errors[0][field] / errors[1][field]);
    printf("\n    %s, %s: %.3g, %.3g, order %.2f ", what, field ? "scalar" : "velocity", errors[0][field],
           errors[1][field], order);
    CU_ASSERT(order >= least);
  }
}

static const char *const NAMES[] = {"hexahedra", "stretched", "distorted", "tetrahedra"};

TEST(second_order_in_space)
{
  for (mesh_kind_t kind = REGULAR; kind < N_MESH_KINDS; kind++) {
    double errors[2][2];
    for (int level = 0; level < 2; level++) {
      const problem_t problem = manufacture(kind, 10 << level, true);
      while (!cs_flow_progress(problem.flow)->converged && cs_flow_progress(problem.flow)->steps < 500)
        OK(cs_flow_iterate(problem.flow));
      CU_ASSERT(cs_flow_progress(problem.flow)->converged);
      errors[level][0] = distance(problem, NULL, CS_FLOW_VELOCITY);
      errors[level][1] = distance(problem, NULL, CS_FLOW_FIRST_SCALAR);
      discard(problem);
    }
    check_order(NAMES[kind], errors, 1.8);
  }
}

TEST(second_order_in_time_with_uneven_steps)
{
  for (mesh_kind_t kind = REGULAR; kind < N_MESH_KINDS; kind++) {
    problem_t runs[3];
    for (int level = 0; level < 3; level++) {
      const int n_steps = 40 << level;
      runs[level] = manufacture(kind, kind == SIMPLICES ? 4 : 7, false);
      for (int step = 0; step < n_steps; step++)
        OK(cs_flow_step(runs[level].flow, (step % 2 ? 0.5 : 0.3) / n_steps));
    }
    double errors[2][2];
    for (int level = 0; level < 2; level++) {
      errors[level][0] = distance(runs[level], runs[level + 1].flow, CS_FLOW_VELOCITY);
      errors[level][1] = distance(runs[level], runs[level + 1].flow, CS_FLOW_FIRST_SCALAR);
    }
    check_order(NAMES[kind], errors, 1.9);
    for (int level = 0; level < 3; level++)
      discard(runs[level]);
  }
}
