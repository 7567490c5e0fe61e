// A product of a matrix and a vector, as the work that comes before it must know it.
#pragma once

#include "alge/matrix_view.h"
#include "alge/packed.h"

typedef struct {
  cs_matrix_view_t matrix;
  const uint32_t *word; // of a packed matrix, whose view has only its compact form; or NULL
  cs_operand_t x;       // with room for its ghosts
  bool by_differences;
} cs_product_t;
