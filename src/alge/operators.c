// Interpolation, first derivatives and integrals.
#include "alge/grid.h"
#include "alge/operators_kernels.h"

static cs_status_t apply(cs_grid_t *grid, const cs_kernel_t *kernel, const cs_field_t *field, cs_real_t result[])
{
  CS_TRY(cs_grid_check_field(grid, field, result));
  CS_REQUIRE(kernel != &operator_divergence_kernel || field->stride > 1, "field is a scalar, which has no divergence");
  const operator_args_t args = {cs_grid_form(grid, field, false), grid->geometry, *field, NULL, result};
  return cs_launch(grid->stream, kernel, kernel == &operator_interpolate_kernel ? grid->n_faces : grid->n_cells, &args,
                   false);
}

cs_status_t cs_interpolate(cs_grid_t *grid, const cs_field_t *field, cs_real_t face_values[])
{
  return CS_PUBLIC(apply(grid, &operator_interpolate_kernel, field, face_values));
}

cs_status_t cs_divergence(cs_grid_t *grid, const cs_field_t *field, cs_real_t divergence[])
{
  return CS_PUBLIC(apply(grid, &operator_divergence_kernel, field, divergence));
}

cs_status_t cs_flux_divergence(cs_grid_t *grid, int stride, const cs_real_t flux[], cs_real_t divergence[])
{
  const cs_field_t field = {.stride = stride, .values = flux};
  return CS_PUBLIC(apply(grid, &operator_flux_divergence_kernel, &field, divergence));
}

static cs_status_t apply_to_gradient(cs_grid_t *grid, const cs_kernel_t *kernel, const cs_real_t gradient[],
                                     cs_real_t result[])
{
  CS_TRY(cs_grid_check_field(grid, &(cs_field_t){.stride = 3, .values = gradient}, result));
  return cs_launch(grid->stream, kernel, grid->n_cells,
                   &(operator_args_t){.field.gradient = gradient, .result = result}, false);
}

cs_status_t cs_curl(cs_grid_t *grid, const cs_real_t gradient[], cs_real_t curl[])
{
  return CS_PUBLIC(apply_to_gradient(grid, &operator_curl_kernel, gradient, curl));
}

cs_status_t cs_strain_rate(cs_grid_t *grid, const cs_real_t gradient[], cs_real_t strain_rate[])
{
  return CS_PUBLIC(apply_to_gradient(grid, &operator_strain_rate_kernel, gradient, strain_rate));
}

// Over a boundary, or with none over the volume.
static cs_status_t integrate(cs_grid_t *grid, const int *boundary, const cs_field_t *field, double integral[])
{
  CS_REQUIRE(grid, "grid is NULL");
  CS_TRY(cs_place_require_host(&(cs_place_t){0}, CS_ARGUMENT(integral)));
  CS_TRY(cs_grid_check_field(grid, field, grid->totals));
  if (boundary)
    CS_TRY(cs_grid_check_boundary(grid, *boundary));
  CS_TRY(cs_agree(CS_OK));
  if (boundary)
    CS_TRY(CS_LAUNCH_GLOBAL(grid->stream, operator_surface_integral, grid->mesh->boundaries[*boundary].n_faces,
                            cs_grid_form(grid, field, false), grid->geometry, *field, grid->boundary_faces[*boundary],
                            grid->totals));
  else
    CS_TRY(CS_LAUNCH_GLOBAL(grid->stream, operator_volume_integral, grid->n_cells, field->stride, grid->geometry,
                            *field, NULL, grid->totals));
  return cs_grid_take_totals(grid, field->stride, integral);
}

cs_status_t cs_volume_integral(cs_grid_t *grid, int stride, const cs_real_t field[], double integral[])
{
  return CS_COLLECTIVE(integrate(grid, NULL, &(cs_field_t){.stride = stride, .values = field}, integral));
}

cs_status_t cs_surface_integral(cs_grid_t *grid, int boundary, const cs_field_t *field, double integral[])
{
  return CS_COLLECTIVE(integrate(grid, &boundary, field, integral));
}
