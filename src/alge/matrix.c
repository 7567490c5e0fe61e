#include "alge/matrix.h"

#include <stdlib.h>

static cs_status_t allocate(cs_matrix_t *matrix)
{
  CS_NEW_ZERO(&matrix->arena, matrix->diagonal, matrix->pattern->n_rows);
  CS_NEW_ZERO(&matrix->arena, matrix->value, matrix->pattern->n_slots);
  return CS_OK;
}

cs_status_t cs_matrix_on_pattern(const cs_pattern_t *pattern, cs_matrix_t **matrix)
{
  if (!(*matrix = malloc(sizeof **matrix)))
    return cs_fail(CS_ERROR_MEMORY, "out of host memory");
  **matrix = (cs_matrix_t){.pattern = pattern, .arena = {.stream = pattern->stream}};
  const cs_status_t status = allocate(*matrix);
  if (status != CS_OK) {
    cs_matrix_destroy(*matrix);
    *matrix = NULL;
  }
  return status;
}

void cs_matrix_destroy(cs_matrix_t *matrix)
{
  if (matrix)
    cs_arena_clear(&matrix->arena);
  free(matrix);
}
