// Sparse rows in slices of 32, as kernels see them. Entry k of row i is in slot start[i / 32] + 32 k + i % 32, so that
// a warp's loads coalesce. A slice is as wide as its longest row; the spare slots of a row name the row itself.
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
  const cs_lnum_t *start, *base; // by slice, in slots; by group
  const cs_lnum_t *wide;
} cs_compact_t;

// What a team of CS_SLICE lanes needs to work on one slice.
typedef struct {
  cs_lnum_t first_group, end_group, first_row;
  int n_lanes, lane_bits; // the lanes that have a row
} cs_slice_t;

// Groups whose loads a lane has in flight together.
enum { CS_BATCH = CS_ON_GPU ? 6 : 1 };

CS_INLINE cs_slice_t cs_slice(const cs_compact_t *compact, cs_index_t slice)
{
  cs_slice_t s;
  s.first_group = (cs_lnum_t)((uint32_t)compact->start[slice] / CS_SLICE);
  s.end_group = (cs_lnum_t)((uint32_t)compact->start[slice + 1] / CS_SLICE);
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

CS_INLINE cs_lnum_t cs_compact_column(const cs_compact_t *compact, cs_lnum_t base, uint32_t offset, int lane)
{
  return base >= 0 ? base + (cs_lnum_t)offset : compact->wide[(cs_index_t)~base * CS_SLICE + lane];
}
