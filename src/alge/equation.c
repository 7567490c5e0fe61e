// Convection and diffusion: as operators, and assembled into an equation.
#include "alge/equation.h"

#include "alge/transport_kernels.h"
#include "base/object.h"

// An imbalance that is left alone. A field that dies away would go on to where the solver's squares underflow.
static const double NEGLIGIBLE = 1e-120;

static cs_status_t check_terms(const cs_grid_t *grid, const cs_field_t *field, const cs_terms_t *terms,
                               const void *output)
{
  CS_TRY(cs_grid_check_field(grid, field, output));
  CS_REQUIRE(terms, "terms is NULL");
  CS_REQUIRE(terms->convection <= CS_CONVECTION_TVD, "scheme %d is unknown", (int)terms->convection);
  CS_REQUIRE(field->gradient || !cs_scheme_needs_gradient(terms->convection) || grid->n_cells == 0,
             "field has no gradient, which this convection scheme needs");
  return CS_GRID_CHECK_ARRAYS(grid, output, CS_ARGUMENT(terms->flux), CS_ARGUMENT(terms->face_diffusivity),
                              CS_ARGUMENT(terms->cell_rate), CS_ARGUMENT(terms->rest), CS_ARGUMENT(terms->source),
                              CS_ARGUMENT(terms->sink));
}

static transport_args_t arguments(const cs_grid_t *grid, const cs_field_t *field, const cs_terms_t *terms,
                                  cs_real_t result[])
{
  const int form = cs_grid_form(grid, field, cs_scheme_needs_gradient(terms->convection));
  return (transport_args_t){
      .form = form, .geometry = grid->geometry, .field = *field, .terms = *terms, .result = result};
}

static cs_status_t apply(cs_grid_t *grid, const cs_kernel_t *kernel, const cs_field_t *field, cs_terms_t terms,
                         cs_real_t result[])
{
  CS_TRY(check_terms(grid, field, &terms, result));
  CS_REQUIRE(kernel != &transport_convection_kernel || terms.flux || grid->n_cells == 0, "flux is NULL");
  const transport_args_t args = arguments(grid, field, &terms, result);
  return cs_grid_on_parts(grid, kernel, args.form, &args);
}

cs_status_t cs_laplacian(cs_grid_t *grid, const cs_field_t *field, cs_real_t diffusivity, cs_real_t result[])
{
  return CS_PUBLIC(apply(grid, &transport_laplacian_kernel, field, (cs_terms_t){.diffusivity = diffusivity}, result));
}

cs_status_t cs_convection(cs_grid_t *grid, const cs_field_t *field, cs_convection_t scheme, const cs_real_t flux[],
                          cs_real_t result[])
{
  return CS_PUBLIC(
      apply(grid, &transport_convection_kernel, field, (cs_terms_t){.flux = flux, .convection = scheme}, result));
}

static cs_status_t create(cs_grid_t *grid, int stride, cs_equation_t **result)
{
  CS_TRY(cs_grid_check_stride(grid, stride));
  CS_NEW_OBJECT(*result);
  cs_equation_t *equation = *result;
  *equation = (cs_equation_t){.grid = grid, .stride = stride, .arena = {.stream = grid->stream}};
  CS_NEW_ZERO(&equation->arena, equation->imbalance, (cs_index_t)grid->n_cells * stride);
  CS_NEW(&equation->arena, equation->change, (cs_index_t)grid->n_cells * stride);
  CS_TRY(cs_matrix_on_pattern(grid->pattern, &equation->matrix));
  return cs_solver_create(equation->matrix, CS_METHOD_BICGSTAB, stride, &equation->solver);
}

cs_status_t cs_equation_create(cs_grid_t *grid, int stride, cs_equation_t **equation)
{
  CS_CREATE(equation, cs_equation_destroy, create(grid, stride, equation));
}

void cs_equation_destroy(cs_equation_t *equation)
{
  if (!equation)
    return;
  cs_solver_destroy(equation->solver);
  cs_matrix_destroy(equation->matrix);
  cs_arena_clear(&equation->arena);
  free(equation);
}

static cs_status_t give_each_component_a_diagonal(cs_equation_t *equation)
{
  CS_NEW(&equation->arena, equation->matrix->shift, 3 * (cs_index_t)equation->grid->n_cells);
  cs_solver_destroy(equation->solver);
  return cs_solver_create(equation->matrix, CS_METHOD_BICGSTAB, 3, &equation->solver);
}

static cs_status_t assemble(cs_equation_t *equation, const cs_field_t *field, const cs_terms_t *terms)
{
  CS_REQUIRE(equation, "equation is NULL");
  cs_grid_t *grid = equation->grid;
  CS_TRY(check_terms(grid, field, terms, equation->imbalance));
  CS_REQUIRE(field->stride == equation->stride, "field has stride %d, and the equation %d", field->stride,
             equation->stride);
  if (field->stride == 3 && field->conditions.kind && !equation->matrix->shift)
    CS_TRY(give_each_component_a_diagonal(equation));
  transport_args_t args = arguments(grid, field, terms, equation->imbalance);
  args.diagonal = equation->matrix->diagonal;
  args.value = equation->matrix->value;
  args.shift = equation->matrix->shift;
  CS_TRY(cs_grid_on_parts(grid, &transport_assemble_kernel, args.form, &args));
  return args.shift ? cs_launch(grid->stream, &transport_free_slip_kernel, grid->n_cells, &args, false) : CS_OK;
}

cs_status_t cs_equation_assemble(cs_equation_t *equation, const cs_field_t *field, const cs_terms_t *terms)
{
  return CS_PUBLIC(assemble(equation, field, terms));
}

cs_status_t cs_equation_improve(cs_equation_t *equation, double tolerance, bool positive, cs_real_t values[])
{
  cs_grid_t *grid = equation->grid;
  const cs_tolerance_t enough = {.relative = tolerance, .absolute = NEGLIGIBLE};
  CS_TRY(
      cs_solver_run_from_zero(equation->solver, enough, equation->imbalance, equation->change, &equation->convergence));
  CS_TRY(CS_LAUNCH(grid->stream, transport_update, (cs_index_t)grid->n_cells * equation->stride, values,
                   equation->change, positive));
  return cs_grid_post(grid, equation->stride, values);
}

static cs_status_t solve(cs_equation_t *equation, double tolerance, cs_real_t values[])
{
  CS_REQUIRE(equation, "equation is NULL");
  CS_REQUIRE(tolerance > 0, "tolerance is %g, not positive", tolerance);
  CS_TRY(cs_grid_check_field(equation->grid, &(cs_field_t){.stride = equation->stride, .values = values},
                             equation->change));
  CS_TRY(cs_equation_improve(equation, tolerance, false, values));
  return cs_grid_deliver(equation->grid);
}

cs_status_t cs_equation_solve(cs_equation_t *equation, double tolerance, cs_real_t values[])
{
  return CS_PUBLIC(solve(equation, tolerance, values));
}
