#pragma once

#include "alge/slices.h"

typedef struct {
  cs_lnum_t n_rows;
  const cs_lnum_t *row_start, *row_column;
  cs_slices_t slices;
  cs_lnum_t *column;
} pattern_fill_args_t;

// The last slice is filled to its end, with copies of the last row's number.
CS_KERNEL(pattern_fill, pattern_fill_args_t, a, i)
{
  const cs_lnum_t row = i < a->n_rows ? (cs_lnum_t)i : a->n_rows - 1;
  cs_lnum_t entry = a->row_start[i < a->n_rows ? row : a->n_rows];
  CS_FOR_SLOTS(a->slices, i, slot)
    a->column[slot] = entry < a->row_start[row + 1] ? a->row_column[entry++] : row;
}
