// Keeping the ghosts of a grid's arrays up to date.
#include "alge/grid.h"

static cs_status_t send_posted(cs_grid_t *grid)
{
  const int n = grid->n_posted;
  grid->n_posted = 0;
  return cs_halo_start_arrays(grid->pattern->halo, n, grid->posted);
}

cs_status_t cs_grid_deliver(cs_grid_t *grid)
{
  if (grid->n_posted == 0)
    return CS_OK;
  CS_TRY(send_posted(grid));
  return cs_halo_finish(grid->pattern->halo);
}

cs_status_t cs_grid_post(cs_grid_t *grid, int stride, cs_real_t array[])
{
  if (grid->n_with_ghosts == grid->n_cells)
    return CS_OK;
  if (grid->n_posted == CS_HALO_MAX_ARRAYS)
    CS_TRY(cs_grid_deliver(grid));
  grid->posted[grid->n_posted++] = (cs_halo_array_t){array, (size_t)stride * sizeof *array};
  return CS_OK;
}

static cs_status_t launch(cs_grid_t *grid, const cs_kernel_t *kernel, const void *args, bool on_faces)
{
  cs_range_t range = cs_pattern_rows(grid->pattern, kernel->n_sums + kernel->n_maxima > 0);
  if (on_faces) {
    range.n = grid->n_faces;
    range.order = grid->face_order;
    range.n_early = grid->n_early_faces;
  }
  if (grid->n_posted == 0)
    return cs_launch(grid->stream, kernel, range.n, args, range.global);
  CS_TRY(send_posted(grid));
  return cs_launch_range(grid->stream, kernel, range, args);
}

cs_status_t cs_grid_on_cells(cs_grid_t *grid, const cs_kernel_t *kernel, const void *args)
{
  return launch(grid, kernel, args, false);
}

cs_status_t cs_grid_on_parts(cs_grid_t *grid, const cs_kernel_t *kernel, int form, const void *args)
{
  if (CS_PARTS_OF(form) == 1)
    return cs_grid_on_cells(grid, kernel, args);
  CS_TRY(cs_grid_deliver(grid));
  return cs_launch_range(grid->stream, kernel, (cs_range_t){.n = grid->n_cells, .team = CS_PARTS_OF(form)}, args);
}

cs_status_t cs_grid_on_faces(cs_grid_t *grid, const cs_kernel_t *kernel, const void *args)
{
  return launch(grid, kernel, args, true);
}

static cs_status_t exchange(cs_grid_t *grid, int stride, cs_real_t array[])
{
  CS_REQUIRE(grid, "grid is NULL");
  CS_REQUIRE(stride >= 1, "stride is %d, below 1", stride);
  CS_REQUIRE(array || grid->n_cells == 0, "array is NULL");
  CS_TRY(CS_GRID_CHECK_ARRAYS(grid, NULL, CS_ARGUMENT(array)));
  CS_TRY(cs_grid_post(grid, stride, array));
  return cs_grid_deliver(grid);
}

cs_status_t cs_grid_exchange(cs_grid_t *grid, int stride, cs_real_t array[])
{
  return CS_PUBLIC(exchange(grid, stride, array));
}
