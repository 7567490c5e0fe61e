#pragma once

#include "alge/matrix_view.h"
#include "alge/rows.h"

// From a user's compressed rows to slices.
typedef struct {
  const cs_lnum_t *row_start;
  const cs_gnum_t *columns;
  const double *values;
  cs_gnum_t n_columns;
  double *fault; // minus the first row that is wrong

  bool *on_diagonal;
  cs_lnum_t *foreign_start;
  cs_gnum_t *foreign; // the columns of other ranks, as they come
  cs_columns_t numbering;
  cs_rows_t made; // off the diagonal

  cs_slices_t slices;
  double *diagonal, *value;
} import_args_t;

#define FOR_GIVEN(a, row, entry) for (cs_lnum_t entry = (a)->row_start[row]; entry < (a)->row_start[(row) + 1]; entry++)

CS_REDUCTION(import_check_starts, import_args_t, a, i, total, 0, 1)
{
  if (a->row_start[i + 1] < a->row_start[i] || (i == 0 && a->row_start[0] != 0))
    total[0] = fmax(total[0], -(double)i);
}

CS_FINISH(import_check_starts, a, total)
{
  *a->fault = total[0];
}

CS_INLINE bool import_is_foreign(const import_args_t *a, cs_lnum_t entry)
{
  return a->columns[entry] - a->numbering.first >= (cs_gnum_t)a->numbering.n_owned;
}

CS_REDUCTION(import_count, import_args_t, a, i, total, 0, 1)
{
  cs_lnum_t n_off_diagonal = 0, n_foreign = 0;
  FOR_GIVEN(a, i, e) {
    if (a->columns[e] >= a->n_columns)
      total[0] = fmax(total[0], -(double)i);
    n_foreign += import_is_foreign(a, e);
    n_off_diagonal += !(a->on_diagonal[e] = a->columns[e] == a->numbering.first + (cs_gnum_t)i);
  }
  a->made.start[i] = n_off_diagonal;
  a->foreign_start[i] = n_foreign;
}

CS_FINISH(import_count, a, total)
{
  *a->fault = total[0];
}

CS_KERNEL(import_foreign, import_args_t, a, i)
{
  cs_lnum_t at = a->foreign_start[i];
  FOR_GIVEN(a, i, e)
    if (import_is_foreign(a, e))
      a->foreign[at++] = a->columns[e];
}

CS_KERNEL(import_columns, import_args_t, a, i)
{
  cs_lnum_t at = a->made.start[i];
  FOR_GIVEN(a, i, e)
    if (!a->on_diagonal[e])
      a->made.column[at++] = cs_column_of(&a->numbering, a->columns[e]);
}

CS_KERNEL(import_values, import_args_t, a, i)
{
  cs_index_t slot = a->slices.start[i / CS_SLICE] + i % CS_SLICE;
  double diagonal = 0;
  FOR_GIVEN(a, i, e)
    if (a->on_diagonal[e])
      diagonal += a->values[e];
    else
      a->value[slot] = a->values[e], slot += CS_SLICE;
  a->diagonal[i] = diagonal;
}

typedef struct {
  cs_matrix_view_t matrix;
  int stride;
  const double *x;
  double *y;
} multiply_args_t;

CS_INLINE void matrix_multiply_some(const multiply_args_t *a, cs_slice_t slice, int stride, int first, int width)
{
  const cs_operand_t x = {a->x, false, stride, width, first};
  double y[CS_MAX_WIDTH][CS_OWN_LANES];
  cs_matrix_product(&a->matrix, slice, x, false, y);
  CS_FOR_LANES(lane, slice.n_lanes) {
    CS_UNROLL
    for (int c = 0; c < width; c++)
      a->y[cs_slice_row(slice, lane) * stride + first + c] = y[c][CS_OWN(lane)];
  }
}

CS_KERNEL_FOR(matrix_multiply, multiply_args_t, a, i, stride, 1, 3, CS_ANY)
{
  const cs_slice_t slice = cs_matrix_slice(&a->matrix, i);
  int c = 0;
  for (; c + CS_MAX_WIDTH <= stride; c += CS_MAX_WIDTH)
    matrix_multiply_some(a, slice, stride, c, CS_MAX_WIDTH);
  for (; c < stride; c++)
    matrix_multiply_some(a, slice, stride, c, 1);
}
