#include "alge/gradient_kernels.h"
#include "alge/grid.h"

// A warp that meets the boundary takes twice as long, so where few cells do, they are done again afterwards.
static cs_status_t least_squares(cs_grid_t *grid, const cs_field_t *field, const cs_real_t *lift, cs_real_t gradient[])
{
  gradient_args_t args = {field->stride, grid->geometry, *field, lift, .gradient = gradient};
  if (lift || grid->geometry.shift || grid->n_boundary_faces > grid->n_cells / 8)
    return cs_grid_on_cells(grid, &gradient_least_squares_kernel, &args);
  CS_TRY(cs_grid_on_cells(grid, &gradient_least_squares_inside_kernel, &args));
  args.by_boundary_faces = true;
  return cs_launch(grid->stream, &gradient_least_squares_kernel, grid->n_boundary_faces, &args, false);
}

static cs_status_t widen(cs_grid_t *grid, cs_field_t field, cs_real_t gradient[])
{
  return cs_grid_on_cells(grid, &gradient_widen_kernel,
                          &(gradient_args_t){field.stride, grid->geometry, field, .gradient = gradient});
}

// On an irregular mesh, gives the field its least-squares gradient, widened so often, for a last pass to build on.
// That goes in kept, unless it is NULL.
static cs_status_t first_passes(cs_grid_t *grid, cs_field_t *field, const cs_real_t *lift, int n_widenings,
                                cs_real_t kept[])
{
  field->gradient = NULL;
  if (grid->geometry.regular)
    return CS_OK;
  const int width = 3 * field->stride, needed = n_widenings > 0 ? 2 * width : width;
  if (needed > grid->n_first_derivatives) {
    cs_arena_free(&grid->arena, grid->first_gradients);
    grid->first_gradients = NULL;
    grid->n_first_derivatives = 0;
    CS_NEW(&grid->arena, grid->first_gradients, (cs_index_t)grid->n_with_ghosts * needed);
    grid->n_first_derivatives = needed;
  }
  for (int pass = 0; pass <= n_widenings; pass++) {
    cs_real_t *gradient = kept && pass == n_widenings
                              ? kept
                              : grid->first_gradients + (cs_index_t)grid->n_with_ghosts * width * (pass % 2);
    CS_TRY(pass == 0 ? least_squares(grid, field, lift, gradient) : widen(grid, *field, gradient));
    CS_TRY(cs_grid_post(grid, width, gradient));
    field->gradient = gradient;
  }
  return CS_OK;
}

static cs_status_t green_gauss(cs_grid_t *grid, cs_field_t field, const cs_real_t *lift, cs_real_t scale,
                               cs_real_t gradient[])
{
  const gradient_args_t args = {
      cs_grid_form(grid, &field, false), grid->geometry, field, lift, scale, .gradient = gradient};
  return cs_grid_on_parts(grid, &gradient_green_gauss_kernel, args.form, &args);
}

cs_status_t cs_grid_green_gauss(cs_grid_t *grid, cs_field_t field, const cs_real_t *lift, cs_real_t scale,
                                cs_real_t wide[], cs_real_t gradient[])
{
  CS_TRY(first_passes(grid, &field, lift, grid->n_widenings, wide));
  return green_gauss(grid, field, lift, scale, gradient);
}

static cs_status_t wide_gradient(cs_grid_t *grid, cs_field_t field, cs_real_t gradient[])
{
  if (grid->geometry.regular)
    return green_gauss(grid, field, NULL, 1, gradient);
  CS_TRY(first_passes(grid, &field, NULL, grid->n_widenings - 1, NULL));
  return widen(grid, field, gradient);
}

static cs_status_t take_field(const cs_grid_t *grid, int stride, const cs_real_t values[],
                              const cs_conditions_t *conditions, const cs_real_t gradient[], cs_field_t *field)
{
  CS_TRY(cs_grid_check_stride(grid, stride));
  *field = (cs_field_t){stride, values, NULL, conditions ? *conditions : (cs_conditions_t){.kind = grid->all_free}};
  return cs_grid_check_field(grid, field, gradient);
}

static cs_status_t compute(cs_grid_t *grid, cs_gradient_method_t method, int stride, const cs_real_t field[],
                           const cs_conditions_t *conditions, cs_real_t gradient[])
{
  cs_field_t whole;
  CS_TRY(take_field(grid, stride, field, conditions, gradient, &whole));
  switch (method) {
  case CS_GRADIENT_GREEN_GAUSS:
    CS_TRY(first_passes(grid, &whole, NULL, 0, NULL));
    return green_gauss(grid, whole, NULL, 1, gradient);
  case CS_GRADIENT_LEAST_SQUARES:
    return least_squares(grid, &whole, NULL, gradient);
  case CS_GRADIENT_WIDE:
    return wide_gradient(grid, whole, gradient);
  }
  return cs_fail(CS_ERROR_ARGUMENT, "method %d is unknown", (int)method);
}

cs_status_t cs_gradient(cs_grid_t *grid, cs_gradient_method_t method, int stride, const cs_real_t field[],
                        const cs_conditions_t *conditions, cs_real_t gradient[])
{
  return CS_PUBLIC(compute(grid, method, stride, field, conditions, gradient));
}

cs_status_t cs_grid_limit(cs_grid_t *grid, cs_field_t field, const cs_terms_t *terms, cs_limits_t limits,
                          cs_real_t gradient[])
{
  field.gradient = gradient;
  const gradient_args_t args = {CS_SLOPED + field.stride, grid->geometry,  field,
                                .gradient = gradient,     .terms = *terms, .limits = limits};
  return cs_grid_on_parts(grid, &gradient_limit_kernel, args.form, &args);
}

static cs_status_t limit(cs_grid_t *grid, int stride, const cs_real_t field[], const cs_conditions_t *conditions,
                         cs_real_t gradient[])
{
  cs_field_t whole;
  CS_TRY(take_field(grid, stride, field, conditions, gradient, &whole));
  return cs_grid_limit(grid, whole, &(cs_terms_t){0}, (cs_limits_t){0}, gradient);
}

cs_status_t cs_limit_gradient(cs_grid_t *grid, int stride, const cs_real_t field[], const cs_conditions_t *conditions,
                              cs_real_t gradient[])
{
  return CS_PUBLIC(limit(grid, stride, field, conditions, gradient));
}
