// Classical coarsening: choosing the coarse points of a level, and interpolating from them.
#pragma once

#include "alge/sparse.h"
#include "mesh/halo.h"

// A level's matrix during set-up.
typedef struct {
  cs_sparse_t matrix; // with its diagonal
  bool may_repeat;    // a column in a row
  cs_halo_t *halo;
  float *row_sum;   // kept apart from the entries, whose rounding would swamp it
  float *threshold; // a row depends strongly on entries at or below minus this; with ghosts
} cs_operator_t;

// Levels of at most this many rows are on the first rank alone, and are solved directly.
enum { CS_COARSEST_ROWS = 200 };

// Makes the interpolation, whose weights are multiples of 1/256. Its columns number the coarse level and say which rank
// has each row of it. The last level that is allowed gets no coarse point. Collective.
cs_status_t cs_coarsen(const cs_operator_t *fine, bool last, cs_sparse_t *interpolation, cs_gnum_t *n_coarse);
