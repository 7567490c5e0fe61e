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
