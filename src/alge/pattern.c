#include "alge/pattern.h"

#include "alge/pattern_kernels.h"
#include "alge/tails_kernels.h"
#include "base/comm.h"
#include "base/object.h"
#include "base/scan.h"

static cs_status_t order_slices(cs_pattern_t *pattern, const int is_late[])
{
  CS_SCRATCH(host, NULL);
  int *late;
  cs_lnum_t *order, n = 0;
  CS_NEW(&host, late, pattern->n_slices);
  CS_NEW(&host, order, pattern->n_slices);
  CS_TRY(cs_fetch(pattern->stream, late, is_late, (size_t)pattern->n_slices * sizeof *late));
  for (int turn = 0; turn < 2; turn++) {
    pattern->n_interior = n;
    for (cs_lnum_t slice = 0; slice < pattern->n_slices; slice++)
      if (late[slice] == turn)
        order[n++] = slice;
  }
  CS_NEW_COPY(&pattern->device, pattern->order, n, order);
  return CS_OK;
}

static cs_status_t cut_tails(cs_pattern_t *pattern, const cs_lnum_t row_start[], int late[])
{
  cs_stream_t *stream = pattern->stream;
  tails_args_t a = {pattern->compact, row_start, pattern->n_slots / CS_SLICE, .late = late};
  cs_piece_sum_t *sums;
  CS_NEW(&pattern->device, a.head, pattern->n_slices);
  CS_NEW(&pattern->device, a.first_piece, pattern->n_rows + 1);
  CS_TRY(cs_launch(stream, &tails_choose_kernel, pattern->n_slices, &a, false));
  CS_TRY(cs_launch(stream, &tails_cut_kernel, pattern->n_rows, &a, false));
  CS_TRY(cs_scan(stream, pattern->n_rows, a.first_piece, &pattern->n_pieces));
  if (pattern->n_pieces == 0) {
    cs_arena_free(&pattern->device, a.head);
    cs_arena_free(&pattern->device, a.first_piece);
    return CS_OK;
  }
  CS_NEW(&pattern->device, a.pieces, pattern->n_pieces);
  CS_NEW(&pattern->device, sums, (int64_t)pattern->n_pieces * CS_MAX_WIDTH);
  pattern->compact.tails = (cs_tails_t){a.head, a.first_piece, a.pieces, sums};
  return cs_launch(stream, &tails_cut_kernel, pattern->n_rows, &a, false);
}

static cs_status_t lay_out(cs_pattern_t *pattern, const cs_sparse_t *matrix, int lane_bits)
{
  cs_stream_t *stream = pattern->stream;
  CS_SCRATCH(scratch, stream);
  const cs_index_t n_lanes = (cs_index_t)pattern->n_slices * CS_SLICE;
  pattern_args_t a = {
      .n_rows = matrix->n_rows, .n_owned = matrix->columns.n_owned, .lane_bits = lane_bits, .rows = matrix->rows};
  CS_NEW(&pattern->device, a.start, pattern->n_slices + 1);
  CS_NEW_ZERO(&scratch, a.late, pattern->n_slices);
  CS_NEW_ZERO(&scratch, a.n_wide, 3);
  a.width = a.n_wide + 1;
  a.widest = a.n_wide + 2;
  CS_TRY(cs_launch(stream, &pattern_size_kernel, pattern->n_slices, &a, false));
  CS_TRY(cs_launch(stream, &pattern_even_out_kernel, pattern->n_slices, &a, false));
  CS_TRY(cs_scan(stream, pattern->n_slices, a.start, &pattern->n_slots));

  CS_NEW(&pattern->device, a.column, pattern->n_slots);
  CS_NEW(&pattern->device, a.offset, pattern->n_slots);
  CS_NEW(&pattern->device, a.base, pattern->n_slots / CS_SLICE);
  CS_TRY(cs_launch(stream, &pattern_fill_kernel, n_lanes, &a, false));
  CS_TRY(cs_launch(stream, &pattern_base_kernel, pattern->n_slots / CS_SLICE, &a, false));
  struct {
    cs_lnum_t n_wide, width, widest;
  } found;
  CS_TRY(cs_fetch(stream, &found, a.n_wide, sizeof found));
  CS_NEW(&pattern->device, a.wide, found.n_wide * CS_SLICE);
  CS_TRY(cs_launch(stream, &pattern_compact_kernel, n_lanes, &a, false));

  pattern->slices = (cs_slices_t){a.start, a.column};
  pattern->compact = (cs_compact_t){matrix->n_rows, lane_bits, found.width, a.start, a.base, .wide = a.wide};
  pattern->offset = a.offset;
  if (stream->on_gpu && found.widest > TAILS_LEAST)
    CS_TRY(cut_tails(pattern, matrix->rows.start, a.late));
  return pattern->n_ghosts > 0 ? order_slices(pattern, a.late) : CS_OK;
}

static cs_status_t build(cs_pattern_t *pattern, const cs_sparse_t *matrix, int lane_bits)
{
  CS_TRY(lay_out(pattern, matrix, lane_bits));
  CS_NEW(&pattern->host, pattern->host_start, pattern->n_slices + 1);
  CS_TRY(cs_fetch(pattern->stream, pattern->host_start, pattern->slices.start,
                  (size_t)(pattern->n_slices + 1) * sizeof(cs_lnum_t)));
  const cs_columns_t *columns = &matrix->host_columns;
  CS_NEW_COPY(&pattern->host, pattern->host_columns.ghost_ids, columns->n_ghosts, columns->ghost_ids);
  return cs_halo_create(pattern->stream, columns->n_owned, columns->n_ghosts, columns->ghost_ids, &pattern->halo);
}

cs_status_t cs_pattern_of(const cs_sparse_t *matrix, int lane_bits, cs_pattern_t **pattern)
{
  CS_NEW_OBJECT(*pattern);
  **pattern =
      (cs_pattern_t){.stream = matrix->device.stream,
                     .device = {.stream = matrix->device.stream},
                     .n_rows = matrix->n_rows,
                     .n_ghosts = matrix->columns.n_ghosts,
                     .n_slices = (cs_lnum_t)((((int64_t)matrix->n_rows << lane_bits) + CS_SLICE - 1) / CS_SLICE),
                     .host_columns = matrix->host_columns};
  return build(*pattern, matrix, lane_bits);
}

cs_status_t cs_pattern_create(cs_stream_t *stream, cs_lnum_t n_rows, const cs_lnum_t row_start[],
                              const cs_lnum_t column[], cs_lnum_t n_ghosts, const cs_gnum_t ghost_ids[],
                              cs_pattern_t **pattern)
{
  CS_SPARSE(matrix, stream);
  cs_gnum_t *first;
  *pattern = NULL;
  CS_NEW(&matrix.host, first, cs_n_ranks() + 1);
  CS_TRY(cs_number_blocks((cs_gnum_t)n_rows, first));
  CS_TRY(cs_sparse_set_columns(&matrix, first[cs_rank()], n_rows, n_ghosts, ghost_ids));
  matrix.n_rows = n_rows;
  CS_NEW_COPY(&matrix.device, matrix.rows.start, n_rows + 1, row_start);
  CS_NEW_COPY(&matrix.device, matrix.rows.column, row_start[n_rows], column);
  return cs_pattern_of(&matrix, 0, pattern);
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

static cs_status_t finish_exchange(void *halo)
{
  return cs_halo_finish(halo);
}

cs_range_t cs_pattern_rows(const cs_pattern_t *pattern, bool global)
{
  return (cs_range_t){.n = pattern->n_rows,
                      .global = global,
                      .order = pattern->order,
                      .n_early = pattern->n_interior,
                      .between = finish_exchange,
                      .context = pattern->halo};
}

typedef struct {
  const cs_pattern_t *pattern;
  const cs_product_t *product;
} pending_t;

static cs_status_t finish_exchange_and_sum_tails(void *context)
{
  const pending_t *pending = context;
  const cs_pattern_t *pattern = pending->pattern;
  const cs_range_t pieces = {.n = (cs_index_t)pattern->n_pieces * pending->product->x.stride, .team = CS_SLICE};
  CS_TRY(cs_halo_finish(pattern->halo));
  return pieces.n > 0 ? cs_launch_range(pattern->stream, &tails_sum_kernel, pieces, pending->product) : CS_OK;
}

cs_status_t cs_pattern_multiply(const cs_pattern_t *pattern, const cs_product_t *product, const cs_kernel_t *kernel,
                                const void *args)
{
  const cs_operand_t *x = &product->x;
  cs_range_t range = cs_pattern_rows(pattern, kernel->n_sums + kernel->n_maxima > 0);
  range.n = pattern->n_slices;
  range.team = CS_SLICE;
  range.between = finish_exchange_and_sum_tails;
  range.context = &(pending_t){pattern, product};
  CS_TRY(
      cs_halo_start(pattern->halo, (void *)x->data, (size_t)x->stride * (x->single ? sizeof(float) : sizeof(double))));
  return cs_launch_range(pattern->stream, kernel, range, args);
}
