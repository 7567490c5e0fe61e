// The null space of a symmetric matrix whose rows sum to zero: a constant on each connected region of such rows.
#pragma once

#include "alge/matrix.h"

// Zeros make an empty one.
typedef struct {
  const cs_pattern_t *pattern;
  cs_arena_t device, host;
  cs_lnum_t n_regions; // over all ranks
  cs_lnum_t *region;   // by row, or -1; NULL where one region is everything
  int64_t *sizes, *sums, *host_sums;
  double *scalar;
} cs_null_space_t;

// Collective.
cs_status_t cs_null_space_find(const cs_matrix_t *matrix, cs_null_space_t *null_space);
void cs_null_space_clear(cs_null_space_t *null_space);

// Takes its mean in each region out of v. The norm of what went is left on the device, unless removed is NULL.
// Collective.
cs_status_t cs_null_space_remove(const cs_null_space_t *null_space, cs_real_t v[], double *removed);
