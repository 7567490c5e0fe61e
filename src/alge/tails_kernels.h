// The tails of long rows, on a GPU: cutting them into pieces, and summing those before a product.
#pragma once

#include "alge/product.h"
#include "alge/rows.h"

// A slice is cut short where one warp would hold up the whole product.
enum {
  TAILS_LEAST = 64,      // groups that they must spare a slice
  TAILS_FEW = 4,         // rows of a slice; more are read quicker together
  TAILS_SHARE = 512,     // unless the slice holds more than one in this many of all the groups
  TAILS_MOST_PIECES = 32 // of a row, which its own lanes add up
};

typedef struct {
  cs_compact_t compact; // without tails
  const cs_lnum_t *row_start;
  cs_lnum_t n_groups, *head, *first_piece;
  cs_piece_t *pieces;
  int *late; // by slice
} tails_args_t;

CS_INLINE cs_lnum_t tails_row_groups(const tails_args_t *a, cs_index_t row)
{
  return ((a->row_start[row + 1] - a->row_start[row] - 1) >> a->compact.lane_bits) + 1;
}

// The groups of the longest row but a few.
CS_INLINE cs_lnum_t tails_common_groups(const tails_args_t *a, cs_slice_t slice)
{
  const cs_lnum_t end = slice.first_row + (slice.n_lanes >> slice.lane_bits);
  cs_lnum_t common = 0;
  for (cs_lnum_t row = slice.first_row; row < end; row++) {
    const cs_lnum_t n = tails_row_groups(a, row);
    int n_as_long = 0;
    for (cs_lnum_t other = slice.first_row; other < end; other++)
      n_as_long += tails_row_groups(a, other) >= n;
    common = n_as_long > TAILS_FEW && n > common ? n : common;
  }
  return common;
}

CS_KERNEL(tails_choose, tails_args_t, a, i)
{
  const cs_slice_t slice = cs_slice(&a->compact, i);
  const cs_lnum_t most = slice.n_groups - TAILS_LEAST, common = most > 0 ? tails_common_groups(a, slice) : 0;
  a->head[i] = common < most ? common : a->n_groups / TAILS_SHARE < most ? 0 : slice.n_groups;
  a->late[i] |= a->head[i] < slice.n_groups;
}

// It runs twice: to count the pieces, and to list them. If it can, it gives each lane of a piece one batch.
CS_KERNEL(tails_cut, tails_args_t, a, row)
{
  const cs_index_t i = (row << a->compact.lane_bits) / CS_SLICE, length = tails_row_groups(a, row) - a->head[i];
  const cs_index_t wanted = length > 0 ? ((length << a->compact.lane_bits) - 1) / CS_SLICE / CS_BATCH + 1 : 0;
  const cs_lnum_t n = wanted < TAILS_MOST_PIECES ? (cs_lnum_t)wanted : TAILS_MOST_PIECES;
  const cs_lnum_t first = cs_slice(&a->compact, i).first_group + a->head[i];
  if (!a->pieces)
    a->first_piece[row] = n;
  for (int k = 0; a->pieces && k < n; k++) {
    const cs_piece_t piece = {(cs_lnum_t)row, first + (cs_lnum_t)(length * k / n),
                              first + (cs_lnum_t)(length * (k + 1) / n)};
    a->pieces[a->first_piece[row] + k] = piece;
  }
}

// A team to each piece and component. Each of its lanes takes some of the groups of one of the row's.
CS_KERNEL(tails_sum, cs_product_t, a, i)
{
  const cs_compact_t *compact = &a->matrix.compact;
  const cs_piece_t piece = compact->tails.pieces[i / a->x.stride];
  const cs_operand_t x = {a->x.data, a->x.single, a->x.stride, 1, (int)(i % a->x.stride)};
  const cs_packed_t packed = {*compact, a->word};
  const double centre = a->by_differences ? cs_operand_at(x, piece.row, 0) : 0;
  const int bits = compact->lane_bits;
  const cs_lnum_t each = (piece.end - piece.begin - 1) / (CS_SLICE >> bits) + 1;
  cs_piece_sum_t sum = {0, 0};
  CS_FOR_SHARE(k, 0, CS_SLICE, CS_SLICE) {
    const int lane = (int)(((cs_index_t)piece.row << bits) % CS_SLICE) + k % (1 << bits);
    cs_slice_t share;
    share.first_group = piece.begin + (k >> bits) * each;
    share.n_groups = piece.end - share.first_group < each ? piece.end - share.first_group : each;
    CS_FOR_BATCHES(share, group, n)
      if (a->word)
        sum.products += cs_packed_add_batch(&packed, group, n, lane, (const float *)x.data, (float)centre, 0);
      else
        cs_add_batch(&a->matrix, group, n, lane, x, centre, &sum.values, &sum.products);
  }
  sum.values = cs_team_sum(sum.values, CS_SLICE);
  sum.products = cs_team_sum(sum.products, CS_SLICE);
  if (cs_team_leads(CS_SLICE))
    compact->tails.sums[i] = sum;
}
