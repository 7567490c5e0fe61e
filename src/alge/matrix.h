// Matrices inside the library, whose kernels write the values in place.
#pragma once

#include "alge/matrix_view.h"
#include "alge/pattern.h"
#include "base/place.h"
#include "cellstride/cs_solver.h"

struct cs_matrix {
  const cs_pattern_t *pattern;
  cs_real_t *diagonal; // by row
  cs_real_t *value;    // by slot; zero in a slot that names its own row
  cs_real_t *shift;    // NULL, or by row and component: added to the diagonal, for BiCGStab on vectors of three
  cs_arena_t arena;

  // Of a matrix that was made from a user's rows.
  cs_pattern_t *own_pattern;
  cs_lnum_t n_entries, *row_start;
  bool *on_diagonal;  // by entry
  int64_t version;    // of the values
  cs_real_t *ghosted; // a copy of a vector, with room for ghosts
  int ghosted_stride;
};

// A matrix of zeros, which the caller destroys even after a failure. The pattern must outlive it.
cs_status_t cs_matrix_on_pattern(const cs_pattern_t *pattern, cs_matrix_t **matrix);

cs_matrix_view_t cs_matrix_view(const cs_matrix_t *matrix);

// Refuses an input and an output vector that a user gave for this matrix, if they cannot serve.
cs_status_t cs_matrix_check_vectors(const cs_matrix_t *matrix, int stride, cs_argument_t input, cs_argument_t output);
