#include "alge/pattern.h"

#include <limits.h>
#include <stdlib.h>

#include "alge/pattern_kernels.h"

static cs_status_t size_slices(cs_pattern_t *pattern, cs_lnum_t n_slices, const cs_lnum_t row_start[])
{
  CS_NEW_ZERO(&pattern->host, pattern->host_start, n_slices + 1);
  for (cs_lnum_t slice = 0, row = 0; slice < n_slices; slice++) {
    int64_t width = 0;
    for (; row < pattern->n_rows && row / CS_SLICE == slice; row++)
      if (width < row_start[row + 1] - row_start[row])
        width = row_start[row + 1] - row_start[row];
    if (pattern->n_slots + width * CS_SLICE > INT_MAX - CS_SLICE)
      return cs_fail(CS_ERROR_MEMORY, "a rank's part of the matrix needs more than %d slots; use more ranks", INT_MAX);
    pattern->host_start[slice + 1] = pattern->n_slots += (cs_lnum_t)width * CS_SLICE;
  }
  return CS_OK;
}

static cs_status_t build(cs_pattern_t *pattern, const cs_lnum_t row_start[], const cs_lnum_t column[],
                         const cs_gnum_t ghost_ids[])
{
  const cs_lnum_t n_slices = (pattern->n_rows + CS_SLICE - 1) / CS_SLICE;
  CS_TRY(size_slices(pattern, n_slices, row_start));
  CS_SCRATCH(scratch, pattern->stream);
  pattern_fill_args_t fill = {.n_rows = pattern->n_rows};
  CS_NEW_COPY(&scratch, fill.row_start, pattern->n_rows + 1, row_start);
  CS_NEW_COPY(&scratch, fill.row_column, row_start[pattern->n_rows], column);
  CS_NEW_COPY(&pattern->device, fill.slices.start, n_slices + 1, pattern->host_start);
  CS_NEW(&pattern->device, fill.column, pattern->n_slots);
  CS_TRY(cs_launch(pattern->stream, &pattern_fill_kernel, (cs_index_t)n_slices * CS_SLICE, &fill, false));
  pattern->slices = (cs_slices_t){fill.slices.start, fill.column};
  CS_NEW_COPY(&pattern->host, pattern->ghost_ids, pattern->n_ghosts, ghost_ids);
  return cs_halo_create(pattern->stream, pattern->n_rows, pattern->n_ghosts, ghost_ids, &pattern->halo);
}

cs_status_t cs_pattern_create(cs_stream_t *stream, cs_lnum_t n_rows, const cs_lnum_t row_start[],
                              const cs_lnum_t column[], cs_lnum_t n_ghosts, const cs_gnum_t ghost_ids[],
                              cs_pattern_t **pattern)
{
  if (!(*pattern = malloc(sizeof **pattern)))
    return cs_fail(CS_ERROR_MEMORY, "out of host memory");
  **pattern = (cs_pattern_t){.stream = stream, .device = {.stream = stream}, .n_rows = n_rows, .n_ghosts = n_ghosts};
  const cs_status_t status = build(*pattern, row_start, column, ghost_ids);
  if (status != CS_OK) {
    cs_pattern_destroy(*pattern);
    *pattern = NULL;
  }
  return status;
}

void cs_pattern_destroy(cs_pattern_t *pattern)
{
  if (!pattern)
    return;
  cs_halo_destroy(pattern->halo);
  cs_arena_clear(&pattern->host);
  cs_arena_clear(&pattern->device);
  free(pattern);
}
