#pragma once

#include "alge/rows.h"
#include "alge/slices.h"

enum { PATTERN_SPARE = -1 };

typedef struct {
  cs_lnum_t n_rows, n_owned;
  int lane_bits;
  cs_rows_t rows;
  cs_lnum_t *start, *column, *base, *wide;
  cs_lnum_t *n_wide, *width, *widest;
  uint16_t *offset;
  int *late; // by slice: its product must wait for the ghosts
} pattern_args_t;

CS_REDUCTION(pattern_size, pattern_args_t, a, slice, total, 2, 1)
{
  const int n = CS_SLICE >> a->lane_bits;
  cs_lnum_t longest = 0;
  for (cs_index_t row = slice * n; row < slice * n + n && row < a->n_rows; row++)
    if (longest < a->rows.start[row + 1] - a->rows.start[row])
      longest = a->rows.start[row + 1] - a->rows.start[row];
  const int64_t n_slots = (((int64_t)longest + (1 << a->lane_bits) - 1) >> a->lane_bits) * CS_SLICE;
  a->start[slice] = n_slots < INT32_MAX ? (cs_lnum_t)n_slots : INT32_MAX;
  total[0] += (double)n_slots;
  total[1] += 1;
  total[2] = fmax(total[2], (double)n_slots);
}

// All slices are made as wide as the widest, if that adds little.
CS_FINISH(pattern_size, a, total)
{
  *a->widest = total[2] > 0 ? (cs_lnum_t)(total[2] / CS_SLICE) : 0;
  const double n_even = total[1] * total[2];
  *a->width = n_even > 0 && n_even <= 1.03 * total[0] && n_even < INT32_MAX / 2 ? (cs_lnum_t)total[2] / CS_SLICE : 0;
}

CS_KERNEL(pattern_even_out, pattern_args_t, a, slice)
{
  if (*a->width > 0)
    a->start[slice] = *a->width * CS_SLICE;
}

CS_KERNEL(pattern_fill, pattern_args_t, a, lane)
{
  const cs_slices_t slices = {a->start, a->column};
  cs_share_t share = cs_row_share(&a->rows, a->n_rows, a->lane_bits, lane);
  CS_FOR_SLOTS(slices, lane, slot) {
    const cs_lnum_t column = share.entry < share.end ? a->rows.column[share.entry] : PATTERN_SPARE;
    a->column[slot] = column;
    if (column >= a->n_owned)
      cs_atomic_store(&a->late[lane / CS_SLICE], 1);
    share.entry += share.step;
  }
}

CS_KERNEL(pattern_base, pattern_args_t, a, group)
{
  cs_lnum_t lowest = INT32_MAX, highest = 0;
  for (int lane = 0; lane < CS_SLICE; lane++) {
    const cs_lnum_t column = a->column[group * CS_SLICE + lane], named = column == PATTERN_SPARE ? INT32_MAX : column;
    lowest = named < lowest ? named : lowest;
    highest = column > highest ? column : highest;
  }
  lowest = lowest < highest ? lowest : highest; // all may be spare
  a->base[group] = highest - lowest <= UINT16_MAX ? lowest : ~cs_atomic_add(a->n_wide, 1);
}

// In the compact form a spare slot names any column; in the plain one it names its row, or the last there is.
CS_KERNEL(pattern_compact, pattern_args_t, a, lane)
{
  const cs_slices_t slices = {a->start, a->column};
  CS_FOR_SLOTS(slices, lane, slot) {
    const cs_lnum_t base = a->base[slot / CS_SLICE], column = a->column[slot];
    a->offset[slot] = (uint16_t)(base < 0 || column == PATTERN_SPARE ? 0 : column - base);
    if (base < 0)
      a->wide[(cs_index_t)~base * CS_SLICE + lane % CS_SLICE] = column == PATTERN_SPARE ? 0 : column;
    if (column == PATTERN_SPARE)
      a->column[slot] = lane < a->n_rows ? (cs_lnum_t)lane : a->n_rows - 1;
  }
}
