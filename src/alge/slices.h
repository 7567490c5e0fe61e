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

  // A few rows may be far longer than the rest of their slice. On a GPU, all its lanes then share out each such tail.
  const cs_lnum_t *head, *length; // the groups before the tails, by slice, and in all, by lane; NULL without tails
} cs_compact_t;

// What a team of CS_SLICE lanes needs to work on one slice.
typedef struct {
  cs_lnum_t first_group, n_groups, first_row; // the groups leave out tails
  const cs_lnum_t *length;                    // by lane, if it has any
  int n_lanes, lane_bits;                     // the lanes that have a row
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
  s.length = NULL;
  if (CS_ON_GPU && compact->head && compact->head[slice] < s.n_groups) {
    s.n_groups = compact->head[slice];
    s.length = compact->length + slice * CS_SLICE;
  }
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

// Visits the lanes that have a tail, and deals out the slots of one.
#define CS_FOR_TAILS(slice, owner)                                              \
  for (int owner = 0; CS_ON_GPU && (slice).length && owner < CS_SLICE; owner++) \
    if ((slice).length[owner] > (slice).n_groups)

#define CS_FOR_TAIL_GROUPS(slice, owner, group) \
  CS_FOR_SHARE(group, (slice).first_group + (slice).n_groups, (slice).first_group + (slice).length[owner], CS_SLICE)

CS_INLINE cs_lnum_t cs_compact_base(const cs_compact_t *compact, cs_lnum_t group, int lane)
{
  const cs_lnum_t base = compact->base[group];
  return base < 0 ? compact->wide[(cs_index_t)~base * CS_SLICE + lane] : base;
}

// Gives every lane the owner's value.
#define cs_from_lane(value, owner) cs_team_sum(cs_is_lane(owner) ? (value) : 0, CS_SLICE)

CS_INLINE bool cs_is_lane(int owner)
{
  bool is = false;
  CS_FOR_LANES(lane, CS_SLICE)
    is = lane == owner;
  return is;
}
