#include "alge/gradient_kernels.h"
#include "alge/grid.h"

static cs_status_t reserve_first_gradient(cs_grid_t *grid, int stride)
{
  if (stride > grid->first_gradient_stride) {
    cs_arena_free(&grid->arena, grid->first_gradient);
    grid->first_gradient_stride = 0;
    CS_NEW(&grid->arena, grid->first_gradient, (cs_index_t)grid->n_with_ghosts * 3 * stride);
    grid->first_gradient_stride = stride;
  }
  return CS_OK;
}

cs_status_t cs_grid_gradient(cs_grid_t *grid, cs_gradient_method_t method, cs_field_t field, const cs_real_t *lift,
                             cs_real_t scale, cs_real_t gradient[])
{
  if (method == CS_GRADIENT_LEAST_SQUARES)
    return CS_LAUNCH(grid->stream, gradient_least_squares, grid->n_cells, field.stride, grid->geometry, field, lift,
                     scale, gradient);
  field.gradient = NULL;
  if (!grid->regular) {
    CS_TRY(reserve_first_gradient(grid, field.stride));
    CS_TRY(cs_grid_gradient(grid, CS_GRADIENT_LEAST_SQUARES, field, lift, 1, grid->first_gradient));
    CS_TRY(cs_grid_exchange(grid, 3 * field.stride, grid->first_gradient));
    field.gradient = grid->first_gradient;
  }
  return CS_LAUNCH(grid->stream, gradient_green_gauss, grid->n_cells, cs_grid_form(grid, &field), grid->geometry, field,
                   lift, scale, gradient);
}

static cs_field_t field_of(const cs_grid_t *grid, int stride, const cs_real_t values[],
                           const cs_conditions_t *conditions)
{
  return (cs_field_t){.stride = stride,
                      .values = values,
                      .conditions = conditions ? *conditions : (cs_conditions_t){.kind = grid->all_free}};
}

static cs_status_t compute(cs_grid_t *grid, cs_gradient_method_t method, int stride, const cs_real_t field[],
                           const cs_conditions_t *conditions, cs_real_t gradient[])
{
  CS_TRY(cs_grid_check(grid, stride, field, gradient));
  CS_REQUIRE(method == CS_GRADIENT_GREEN_GAUSS || method == CS_GRADIENT_LEAST_SQUARES, "method %d is unknown",
             (int)method);
  return cs_grid_gradient(grid, method, field_of(grid, stride, field, conditions), NULL, 1, gradient);
}

cs_status_t cs_gradient(cs_grid_t *grid, cs_gradient_method_t method, int stride, const cs_real_t field[],
                        const cs_conditions_t *conditions, cs_real_t gradient[])
{
  return CS_PUBLIC(compute(grid, method, stride, field, conditions, gradient));
}

static cs_status_t limit(cs_grid_t *grid, int stride, const cs_real_t field[], const cs_conditions_t *conditions,
                         cs_real_t gradient[])
{
  CS_TRY(cs_grid_check(grid, stride, field, gradient));
  return CS_LAUNCH(grid->stream, gradient_limit, grid->n_cells, .form = stride, .geometry = grid->geometry,
                   .field = field_of(grid, stride, field, conditions), .gradient = gradient);
}

cs_status_t cs_limit_gradient(cs_grid_t *grid, int stride, const cs_real_t field[], const cs_conditions_t *conditions,
                              cs_real_t gradient[])
{
  return CS_PUBLIC(limit(grid, stride, field, conditions, gradient));
}
