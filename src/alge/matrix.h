// Matrices inside the library, whose kernels write the values in place.
#pragma once

#include "alge/pattern.h"
#include "cellstride/cs_solver.h"

struct cs_matrix {
  const cs_pattern_t *pattern;
  cs_real_t *diagonal; // by row
  cs_real_t *value;    // by slot; zero in a slot that names its own row
  cs_arena_t arena;
};

// A matrix of zeros. The pattern must outlive it.
cs_status_t cs_matrix_on_pattern(const cs_pattern_t *pattern, cs_matrix_t **matrix);
