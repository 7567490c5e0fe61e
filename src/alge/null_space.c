#include "alge/null_space.h"

#include "alge/null_space_kernels.h"
#include "base/comm.h"
#include "base/scan.h"

void cs_null_space_clear(cs_null_space_t *null_space)
{
  cs_arena_clear(&null_space->device);
  cs_arena_clear(&null_space->host);
  *null_space = (cs_null_space_t){0};
}

static cs_status_t launch(const cs_pattern_t *pattern, const cs_kernel_t *kernel, const void *args)
{
  return cs_launch(pattern->stream, kernel, pattern->n_rows, args, kernel->n_sums > 0);
}

// Labels the roots that are flagged in number, and counts them over all ranks.
static cs_status_t label_roots(const cs_pattern_t *pattern, region_args_t *a, cs_lnum_t *n_labels)
{
  CS_SCRATCH(host, NULL);
  cs_gnum_t *first;
  cs_lnum_t n_own;
  CS_NEW(&host, first, cs_n_ranks() + 1);
  CS_TRY(cs_scan(pattern->stream, pattern->n_rows, a->number, &n_own));
  CS_TRY(cs_number_blocks((cs_gnum_t)n_own, first));
  if (first[cs_n_ranks()] >= LABEL_ANCHORED)
    return cs_fail_together(CS_ERROR_MEMORY, "the matrix has more separate regions than 32 bits can count");
  a->first = (cs_lnum_t)first[cs_rank()];
  *n_labels = (cs_lnum_t)first[cs_n_ranks()];
  return launch(pattern, &region_label_kernel, a);
}

// Gives each row the highest label of its region.
static cs_status_t spread_labels(const cs_pattern_t *pattern, const region_args_t *a)
{
  for (double n_raised = 1; n_raised > 0;) {
    CS_TRY(launch(pattern, &region_publish_kernel, a));
    if (cs_n_ranks() == 1)
      break;
    CS_TRY(cs_halo_exchange(pattern->halo, a->row_label, sizeof *a->row_label));
    CS_TRY(launch(pattern, &region_raise_kernel, a));
    CS_TRY(cs_fetch(pattern->stream, &n_raised, a->n_raised, sizeof n_raised));
  }
  return CS_OK;
}

static cs_status_t find_regions(const cs_matrix_t *matrix, cs_null_space_t *null_space)
{
  const cs_pattern_t *pattern = matrix->pattern;
  const size_t bytes = (size_t)pattern->n_rows * sizeof(cs_lnum_t);
  CS_SCRATCH(scratch, pattern->stream);
  region_args_t a = {.matrix = cs_matrix_view(matrix), .n_rows = pattern->n_rows};
  CS_NEW(&scratch, a.root, pattern->n_rows);
  CS_NEW(&scratch, a.label, pattern->n_rows);
  CS_NEW(&scratch, a.number, pattern->n_rows + 1);
  CS_NEW(&scratch, a.n_raised, 1);
  CS_NEW(&null_space->device, a.row_label, pattern->n_rows + pattern->n_ghosts);
  null_space->region = a.row_label;
  CS_TRY(launch(pattern, &region_start_kernel, &a));
  CS_TRY(launch(pattern, &region_join_kernel, &a));
  CS_TRY(launch(pattern, &region_settle_kernel, &a));
  CS_TRY(cs_copy_bytes(pattern->stream, a.root, a.row_label, bytes));

  cs_lnum_t n_parts;
  CS_TRY(label_roots(pattern, &a, &n_parts));
  CS_TRY(launch(pattern, &region_anchor_kernel, &a));
  CS_TRY(spread_labels(pattern, &a));
  CS_TRY(launch(pattern, &region_elect_kernel, &a));
  CS_TRY(cs_copy_bytes(pattern->stream, a.number, a.row_label, bytes));
  CS_TRY(label_roots(pattern, &a, &null_space->n_regions));
  return spread_labels(pattern, &a);
}

// Sums v over each region, or counts its rows.
static cs_status_t sum_regions(const cs_null_space_t *null_space, cs_real_t v[], int64_t sums[])
{
  cs_stream_t *stream = null_space->pattern->stream;
  const size_t bytes = (size_t)null_space->n_regions * sizeof *sums;
  const cs_index_t n_runs = (null_space->pattern->n_slices + MEAN_RUN - 1) / MEAN_RUN;
  CS_TRY(cs_zero_bytes(stream, sums, bytes));
  CS_TRY(CS_LAUNCH(stream, mean_sum, n_runs * CS_SLICE, .n_rows = null_space->pattern->n_rows,
                   .region = null_space->region, .sums = sums, .v = v, .scalar = null_space->scalar));
  if (cs_n_ranks() == 1)
    return CS_OK;
  CS_TRY(cs_fetch(stream, null_space->host_sums, sums, bytes));
  CS_TRY(cs_allreduce(null_space->host_sums, null_space->n_regions, MPI_INT64_T, MPI_SUM));
  return cs_fetch(stream, sums, null_space->host_sums, bytes);
}

cs_status_t cs_null_space_find(const cs_matrix_t *matrix, cs_null_space_t *null_space)
{
  cs_null_space_clear(null_space);
  null_space->pattern = matrix->pattern;
  null_space->device.stream = matrix->pattern->stream;
  CS_TRY(find_regions(matrix, null_space));
  CS_NEW(&null_space->device, null_space->scalar, 1);
  CS_NEW(&null_space->device, null_space->sums, null_space->n_regions);
  CS_NEW(&null_space->device, null_space->sizes, null_space->n_regions);
  CS_NEW(&null_space->host, null_space->host_sums, null_space->n_regions);
  int64_t n_rows = matrix->pattern->n_rows, n_in_first = 0;
  CS_TRY(cs_allreduce(&n_rows, 1, MPI_INT64_T, MPI_SUM));
  if (null_space->n_regions > 0) {
    CS_TRY(sum_regions(null_space, NULL, null_space->sizes));
    CS_TRY(cs_fetch(null_space->device.stream, &n_in_first, null_space->sizes, sizeof n_in_first));
  }
  if (null_space->n_regions == 0 || n_in_first == n_rows) {
    cs_arena_free(&null_space->device, null_space->region);
    null_space->region = NULL;
  }
  return CS_OK;
}

cs_status_t cs_null_space_remove(const cs_null_space_t *null_space, cs_real_t v[], double *removed)
{
  if (null_space->n_regions == 0)
    return CS_OK;
  const mean_args_t args = {.region = null_space->region,
                            .sums = null_space->sums,
                            .sizes = null_space->sizes,
                            .v = v,
                            .scalar = null_space->scalar,
                            .removed = removed};
  CS_TRY(launch(null_space->pattern, &mean_survey_kernel, &args));
  if (!null_space->region)
    return launch(null_space->pattern, &mean_subtract_one_kernel, &args);
  CS_TRY(sum_regions(null_space, v, null_space->sums));
  return launch(null_space->pattern, &mean_subtract_kernel, &args);
}
