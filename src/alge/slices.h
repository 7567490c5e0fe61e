// Sparse rows in slices of 32, as kernels see them. Entry k of row i is in slot start[i / 32] + 32 k + i % 32, so that
// a warp's loads coalesce. A slice is at least as wide as its longest row; the spare slots of a row name the row
// itself.
#pragma once

#include "base/kernel.h"

enum { CS_SLICE = 32 };

typedef struct {
  const cs_lnum_t *start;  // by slice, and one more
  const cs_lnum_t *column; // by slot: owned rows, then ghosts
} cs_slices_t;

// Visits the slots of a row in order, the spare ones included.
#define CS_FOR_SLOTS(slices, row, slot)                                                                       \
  for (cs_lnum_t slot = (slices).start[(uint32_t)(row) / CS_SLICE] + (cs_lnum_t)((uint32_t)(row) % CS_SLICE), \
                 slot##_end = (slices).start[(uint32_t)(row) / CS_SLICE + 1];                                 \
       slot < slot##_end; slot += CS_SLICE)

// A few rows may be far longer than the rest. On a GPU their slices are cut short, and the tails that this leaves are
// summed in pieces, by many teams, before each product.
typedef struct {
  cs_lnum_t row, begin, end; // groups
} cs_piece_t;

typedef struct {
  double values, products;
} cs_piece_sum_t;

typedef struct {
  const cs_lnum_t *head;        // by slice, the groups before the tails; NULL if no slice has any
  const cs_lnum_t *first_piece; // by row, and one more
  const cs_piece_t *pieces;
  cs_piece_sum_t *sums; // by piece and component
} cs_tails_t;

// The same slices with 16-bit columns. The 32 slots of a group, entry k of a slice, hold offsets from the group's base.
// Where they span too much, the base is negative and its complement names a group of whole columns.
//
// Long rows may be dealt out to several lanes, on a GPU: a slice then holds 32 lanes rather than 32 rows.
typedef struct {
  cs_lnum_t n_rows;
  int lane_bits;                 // a row has 1 << lane_bits lanes
  int width;                     // of all slices, in groups, which saves reading their starts; or 0
  const cs_lnum_t *start, *base; // by slice, in slots; by group
  const cs_lnum_t *wide;
  cs_tails_t tails;
} cs_compact_t;

// What a team of CS_SLICE lanes needs to work on one slice.
typedef struct {
  cs_lnum_t first_group, n_groups, first_row; // the groups leave out tails
  int n_lanes, lane_bits;                     // the lanes that have a row
  bool has_tails;
} cs_slice_t;

// Groups whose loads a lane has in flight together.
enum { CS_BATCH = CS_ON_GPU ? 6 : 1 };

CS_INLINE cs_slice_t cs_slice(const cs_compact_t *compact, cs_index_t slice)
{
  cs_slice_t s;
  s.first_group = (cs_lnum_t)slice * compact->width;
  s.n_groups = compact->width;
  if (compact->width == 0) {
    s.first_group = (cs_lnum_t)((uint32_t)compact->start[slice] / CS_SLICE);
    s.n_groups = (cs_lnum_t)((uint32_t)compact->start[slice + 1] / CS_SLICE) - s.first_group;
  }
  s.has_tails = CS_ON_GPU && compact->tails.head && compact->tails.head[slice] < s.n_groups;
  if (s.has_tails)
    s.n_groups = compact->tails.head[slice];
  s.lane_bits = CS_ON_GPU ? compact->lane_bits : 0;
  s.first_row = (cs_lnum_t)slice * CS_SLICE >> s.lane_bits;
  const cs_lnum_t lanes_left = (compact->n_rows - s.first_row) << s.lane_bits;
  s.n_lanes = lanes_left < CS_SLICE ? lanes_left : CS_SLICE;
  return s;
}

CS_INLINE cs_index_t cs_slice_row(cs_slice_t slice, int lane)
{
  return (cs_index_t)slice.first_row + (lane >> slice.lane_bits);
}

// Declares a variable of each lane, and sets it to its row's element of an array, or to zero past the last row.
#define CS_READ_ROWS(type, own, array, slice) \
  type own[CS_OWN_LANES];                     \
  CS_FOR_LANES(lane_, CS_SLICE)               \
  own[CS_OWN(lane_)] = lane_ < (slice).n_lanes ? (array)[cs_slice_row(slice, lane_)] : 0

// The sum of a variable over the lanes that this thread works, for a total. It spoils the variable.
CS_INLINE double cs_own_sum(double own[CS_OWN_LANES])
{
  CS_UNROLL
  for (int half = CS_OWN_LANES / 2; half > 0; half /= 2)
    for (int k = 0; k < half; k++)
      own[k] += own[k + half];
  return own[0];
}

// Visits a slice's groups in batches: n are left, from this group on.
#define CS_FOR_BATCHES(slice, group, n) \
  for (cs_lnum_t group = (slice).first_group, n = (slice).n_groups; n > 0; group += CS_BATCH, n -= CS_BATCH)

// Sets an array to a lane's slots of a batch, and to zero past the last.
#define CS_READ_BATCH(batch, by_slot, group, n, lane)                                                               \
  CS_UNROLL                                                                                                         \
  for (int k_ = 0; k_ < CS_BATCH; k_++)                                                                             \
  (batch)[k_] = k_ == 0 || k_ < (n)                                                                                 \
                    ? CS_READ_ONCE((by_slot) + ((cs_index_t)(group)*CS_SLICE + (lane)) + (cs_index_t)k_ * CS_SLICE) \
                    : 0

// The columns of a lane's batch, but for their offsets. Call it after the batch's other reads: the branch keeps a GPU's
// compiler from putting those off.
CS_INLINE void cs_compact_bases(const cs_compact_t *compact, cs_lnum_t group, int n, int lane, cs_lnum_t base[CS_BATCH])
{
  cs_lnum_t any = 0;
  CS_UNROLL
  for (int k = 0; k < CS_BATCH; k++)
    any |= base[k] = k == 0 || k < n ? (compact->base + group)[k] : 0;
  if (any >= 0)
    return;
  CS_UNROLL
  for (int k = 0; k < CS_BATCH; k++)
    if (base[k] < 0)
      base[k] = compact->wide[(cs_index_t)~base[k] * CS_SLICE + lane];
}

// The sums of a row's tail, for one of so many components, or a lane's share of them.
CS_INLINE cs_piece_sum_t cs_tail_sum(const cs_tails_t *tails, cs_slice_t slice, int lane, int stride, int component)
{
  const cs_lnum_t *first = tails->first_piece + cs_slice_row(slice, lane);
  cs_piece_sum_t sum = {0, 0};
  CS_FOR_SHARE(piece, first[0], first[1], 1 << slice.lane_bits) {
    const cs_piece_sum_t part = tails->sums[(cs_index_t)piece * stride + component];
    sum.values += part.values, sum.products += part.products;
  }
  return sum;
}
