#include "alge/coarsen.h"

#include "alge/coarsen_kernels.h"
#include "base/comm.h"
#include "base/scan.h"

// Below this many rows a rank, a level costs more in messages than in arithmetic.
enum { FEW_ROWS = 2000 };

static cs_status_t split(const cs_operator_t *fine, coarsen_args_t *a)
{
  cs_stream_t *stream = fine->matrix.device.stream;
  const cs_lnum_t n = fine->matrix.n_rows;
  CS_TRY(cs_agree(CS_OK));
  CS_TRY(cs_launch(stream, &coarsen_weigh_kernel, n, a, false));
  for (double n_undecided = 1; n_undecided > 0;) {
    CS_TRY(cs_halo_exchange(fine->halo, a->state, sizeof *a->state));
    CS_TRY(cs_launch(stream, &coarsen_elect_kernel, n, a, false));
    CS_TRY(cs_halo_exchange(fine->halo, a->next, sizeof *a->next));
    CS_TRY(cs_launch(stream, &coarsen_yield_kernel, n, a, true));
    CS_TRY(cs_fetch(stream, &n_undecided, a->n_undecided, sizeof n_undecided));
  }
  return CS_OK;
}

// Coarse rows stay with their points while there are enough of them; then runs of ranks give theirs to the first.
static void share_out(const cs_gnum_t first[], cs_gnum_t *begin, cs_gnum_t *end)
{
  const int rank = cs_rank(), n_ranks = cs_n_ranks();
  int run = 1;
  while (run < n_ranks && first[n_ranks] * (cs_gnum_t)run < (cs_gnum_t)FEW_ROWS * (cs_gnum_t)n_ranks)
    run *= 2;
  const int next_run = (rank / run + 1) * run;
  *end = first[next_run < n_ranks ? next_run : n_ranks];
  *begin = rank % run == 0 ? first[rank] : *end;
}

// Gives the coarse points their global ids, and a matrix the columns of those that this rank's rows touch.
static cs_status_t number(const cs_operator_t *fine, coarsen_args_t *a, cs_sparse_t *matrix, cs_gnum_t *n_coarse)
{
  cs_stream_t *stream = fine->matrix.device.stream;
  CS_SCRATCH(host, NULL);
  const cs_lnum_t n = fine->matrix.n_rows, n_ghosts = a->columns.n_ghosts;
  cs_lnum_t n_chosen;
  cs_gnum_t *first, *ids, begin, end;
  CS_TRY(cs_launch(stream, &coarsen_flag_kernel, n, a, false));
  CS_TRY(cs_scan(stream, n, a->next, &n_chosen));
  CS_NEW(&host, first, cs_n_ranks() + 1);
  CS_TRY(cs_number_blocks((cs_gnum_t)n_chosen, first));
  *n_coarse = first[cs_n_ranks()];
  a->first_id = first[cs_rank()];
  CS_TRY(cs_launch(stream, &coarsen_number_kernel, n, a, false));
  CS_TRY(cs_halo_exchange(fine->halo, a->coarse_id, sizeof *a->coarse_id));

  share_out(first, &begin, &end);
  const cs_lnum_t n_given = begin == end ? n_chosen : 0;
  cs_lnum_t n_ids = 0;
  CS_NEW(&host, ids, n_ghosts + n_given);
  CS_TRY(cs_fetch(stream, ids, a->coarse_id + n, (size_t)n_ghosts * sizeof *ids));
  for (cs_lnum_t k = 0; k < n_ghosts; k++)
    if (ids[k] != NO_COARSE_ID)
      ids[n_ids++] = ids[k];
  for (cs_lnum_t k = 0; k < n_given; k++)
    ids[n_ids++] = a->first_id + (cs_gnum_t)k;
  return cs_sparse_set_columns(matrix, begin, (cs_lnum_t)(end - begin), n_ids, ids);
}

static cs_status_t extend_weights(const cs_operator_t *fine, coarsen_args_t *a, cs_sparse_t *weights,
                                  cs_gnum_t *n_coarse)
{
  const cs_lnum_t n = fine->matrix.n_rows;
  CS_SPARSE(direct, fine->matrix.device.stream);
  CS_SPARSE(reach, fine->matrix.device.stream);
  CS_TRY(number(fine, a, &direct, n_coarse));
  a->coarse = direct.columns;
  CS_TRY(cs_sparse_make(&direct, &coarsen_direct_kernel, n, 1, a));
  CS_TRY(cs_agree(CS_OK));
  CS_TRY(cs_halo_exchange(fine->halo, a->to_coarse, sizeof *a->to_coarse));
  CS_TRY(cs_sparse_make(&reach, &coarsen_reach_kernel, n, 1, a));
  CS_TRY(cs_sparse_copy_columns(&reach, &fine->matrix));
  return cs_sparse_multiply(&reach, &direct, false, weights);
}

cs_status_t cs_coarsen(const cs_operator_t *fine, bool last, cs_sparse_t *interpolation, cs_gnum_t *n_coarse)
{
  const cs_sparse_t *matrix = &fine->matrix;
  CS_SCRATCH(scratch, matrix->device.stream);
  CS_SPARSE(weights, matrix->device.stream);
  const cs_lnum_t n_points = matrix->n_rows + matrix->columns.n_ghosts;
  coarsen_args_t a = {.rows = matrix->rows,
                      .columns = matrix->columns,
                      .row_sum = fine->row_sum,
                      .threshold = fine->threshold,
                      .may_repeat = fine->may_repeat};
  CS_NEW_ZERO(&scratch, a.state, n_points);
  CS_NEW(&scratch, a.next, n_points + 1);
  CS_NEW(&scratch, a.coarse_id, n_points);
  CS_NEW(&scratch, a.to_coarse, n_points);
  CS_NEW(&scratch, a.n_undecided, 1);
  if (!last)
    CS_TRY(split(fine, &a));
  CS_TRY(extend_weights(fine, &a, &weights, n_coarse));

  a.weights = weights.rows;
  a.coarse = weights.columns;
  CS_TRY(cs_sparse_make(interpolation, &coarsen_truncate_kernel, matrix->n_rows, 1, &a));
  CS_TRY(cs_sparse_copy_columns(interpolation, &weights));
  return cs_sparse_prune(interpolation);
}
