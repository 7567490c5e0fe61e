#pragma once

#include "alge/matrix_view.h"
#include "alge/packed.h"
#include "alge/rows.h"

// From the matrix of the solve to the finest level.

typedef struct {
  cs_rows_t made;
  cs_matrix_view_t matrix;
  double scale, *found;
  float *row_sum;
  uint32_t *word, *row;
} finest_args_t;

enum { FOUND_NOT_FINITE, FOUND_POSITIVE, FOUND_NEGATIVE, FOUND_SMALLEST, N_FOUND }; // the smallest is negated

CS_REDUCTION(finest_survey, finest_args_t, a, i, total, 0, N_FOUND)
{
  const double diagonal = a->matrix.diagonal[i];
  total[FOUND_NOT_FINITE] = fmax(total[FOUND_NOT_FINITE], isfinite(cs_matrix_row_sum(&a->matrix, i)) ? 0.0 : 1.0);
  total[FOUND_POSITIVE] = fmax(total[FOUND_POSITIVE], diagonal);
  total[FOUND_NEGATIVE] = fmax(total[FOUND_NEGATIVE], -diagonal);
  if (diagonal != 0)
    total[FOUND_SMALLEST] = fmax(total[FOUND_SMALLEST], -fabs(diagonal));
}

CS_FINISH(finest_survey, a, total)
{
  for (int k = 0; k < N_FOUND; k++)
    a->found[k] = total[k];
}

// Raises the largest ratio of a value to the one before, and minus the smallest.
CS_INLINE void finest_compare_value(double now, float before, double total[2])
{
  if (now == 0 && before == 0)
    return;
  const double ratio = now / before, sane = ratio > 0 ? ratio : INFINITY;
  total[0] = sane > total[0] ? sane : total[0];
  total[1] = -sane > total[1] ? -sane : total[1];
}

CS_REDUCTION(finest_compare, finest_args_t, a, i, total, 0, 2)
{
  CS_FOR_SLOTS(a->matrix.slices, i, slot)
    finest_compare_value(a->matrix.value[slot] * a->scale, cs_unpack(a->word[slot]), total);
  finest_compare_value(cs_matrix_row_sum(&a->matrix, i) * a->scale, cs_row_sum(a->row[i]), total);
}

CS_FINISH(finest_compare, a, total)
{
  a->found[0] = total[0] > 0 ? total[0] : 1;
  a->found[1] = total[0] > 0 ? -total[1] : 1;
}

CS_KERNEL(finest_rows, finest_args_t, a, i)
{
  cs_lnum_t at = cs_row_open(&a->made, i);
  at = cs_row_put(&a->made, at, (cs_lnum_t)i, 0);
  CS_FOR_SLOTS(a->matrix.slices, i, slot)
    if (a->matrix.value[slot] != 0)
      at = cs_row_put(&a->made, at, a->matrix.slices.column[slot], (float)(a->matrix.value[slot] * a->scale));
  cs_row_close(&a->made, i, at);
  if (a->made.column)
    a->row_sum[i] = (float)(cs_matrix_row_sum(&a->matrix, i) * a->scale);
}

CS_KERNEL(finest_words, finest_args_t, a, slot)
{
  a->word[slot] = cs_pack((float)(a->matrix.value[slot] * a->scale), a->matrix.offset[slot]);
}

CS_KERNEL(finest_jacobi, finest_args_t, a, i)
{
  const double diagonal = a->matrix.diagonal[i] * a->scale;
  a->row[i] = cs_pack_row(diagonal > 0 ? (float)(1 / diagonal) : 0, 0);
}

// From a level's matrix to its smoother, and to the row sums of the next.

#define STRONG 0.21F  // a coupling, over the largest of its row; no ratio that even grids give, lest rounding decide
#define FAINT 0.11F   // a coupling, over the weakest that is strong
#define DOMINANT 0.9F // a row's sum, over its diagonal: Jacobi alone solves such a row

typedef struct {
  cs_rows_t made, rows;
  cs_lnum_t n_rows;
  float *row_sum, *threshold;
  uint32_t *row, *word;
  cs_compact_t compact;
  const uint16_t *offset;
  const float *x;
  float *y;
  float damping;
} level_args_t;

// Sets the diagonal from the row's sum, and weighs the row. The weight is at most the damping, under 2, over the sum of
// the row's magnitudes, so that Jacobi converges, and the cycle is positive definite, with no estimate of an
// eigenvalue.
CS_KERNEL(level_weigh, level_args_t, a, i)
{
  const float row_sum = a->row_sum[i], damping = a->damping;
  float diagonal = row_sum, negative = 0, largest = 0;
  cs_lnum_t own = 0;
  CS_FOR_ENTRIES(a->rows, i, e) {
    const bool is_own = a->rows.column[e] == i;
    const float coupling = is_own ? 0 : -a->rows.value[e];
    own = is_own ? e : own;
    diagonal += coupling;
    negative += coupling > 0 ? coupling : 0;
    largest = coupling > largest ? coupling : largest;
  }
  a->rows.value[own] = diagonal > 0 ? diagonal : 0;
  a->threshold[i] = largest > 0 && row_sum < DOMINANT * diagonal ? STRONG * largest : INFINITY;
  const float bound = row_sum > 0 ? row_sum + 2 * negative / damping : (row_sum + 2 * negative) / damping;
  a->row[i] = cs_pack_row(bound > 0 ? 1 / bound : 0, row_sum);
}

// The smoother leaves out the couplings that are faint in both their rows.
CS_KERNEL(level_thin, level_args_t, a, i)
{
  cs_lnum_t at = cs_row_open(&a->made, i);
  CS_FOR_ENTRIES(a->rows, i, e) {
    const cs_lnum_t j = a->rows.column[e];
    const float size = fabsf(a->rows.value[e]);
    const bool kept = (j != i) & ((size >= FAINT * a->threshold[i]) | (size >= FAINT * a->threshold[j]));
    at = cs_row_put_if(&a->made, i, at, kept, j, a->rows.value[e]);
  }
  cs_row_close(&a->made, i, at);
}

CS_KERNEL(level_words, level_args_t, a, lane)
{
  cs_share_t share = cs_row_share(&a->rows, a->compact.n_rows, a->compact.lane_bits, lane);
  CS_FOR_SLOTS(a->compact, lane, slot) {
    a->word[slot] = cs_pack(share.entry < share.end ? a->rows.value[share.entry] : 0, a->offset[slot]);
    share.entry += share.step;
  }
}

// y is the matrix times x, or times ones.
CS_KERNEL(level_transfer, level_args_t, a, i)
{
  float sum = 0;
  CS_FOR_ENTRIES(a->rows, i, e)
    sum += a->rows.value[e] * (a->x ? a->x[a->rows.column[e]] : 1);
  a->y[i] = sum;
}

CS_KERNEL(level_apply, level_args_t, a, i)
{
  float sum = a->row_sum[i] * a->x[i];
  CS_FOR_ENTRIES(a->rows, i, e)
    sum += a->rows.value[e] * (a->x[a->rows.column[e]] - a->x[i]);
  a->y[i] = sum;
}

// The coarsest level is inverted by sweeping one pivot after another. A last column holds minus the row sums, so that
// a pivot is minus the sum of the entries to its right: exactly zero in the last row of a singular region, whose
// unknown is then held at zero. So it is for a pivot whose inverse would blow up single precision's rounding.

#define LEAST_PIVOT 1e-11 // over its row's diagonal

typedef struct {
  cs_rows_t rows;
  const float *row_sum;
  const uint32_t *row;
  int n, k;
  const double *from;
  double *to, *pivot;
} dense_args_t;

CS_KERNEL(dense_fill, dense_args_t, a, i)
{
  CS_FOR_ENTRIES(a->rows, i, e)
    a->to[i * (a->n + 1) + a->rows.column[e]] = a->rows.value[e];
  a->to[i * (a->n + 1) + a->n] = -a->row_sum[i];
}

// Sweeps pivot k, or copies if there is none yet, and finds the next.
CS_REDUCTION(dense_sweep, dense_args_t, a, i, total, 1, 0)
{
  const int k = a->k, width = a->n + 1;
  const double inverse = k >= 0 && *a->pivot * cs_row_weight(a->row[k]) > LEAST_PIVOT ? 1 / *a->pivot : 0;
  const double *row = a->from + i * width, *pivot_row = a->from + (cs_index_t)(k >= 0 ? k : 0) * width;
  const double own = i == k ? 0 : 1, factor = k < 0 ? 0 : i == k ? -inverse : row[k] * inverse;
  double *swept = a->to + i * width;
  CS_FOR_SHARE(j, 0, width, CS_WARP)
    swept[j] = j == k ? factor : own * row[j] - factor * pivot_row[j];
  cs_warp_sync();
  if (i == k + 1)
    CS_FOR_SHARE(j, k + 2, width, CS_WARP)
      total[0] -= swept[j];
}

CS_FINISH(dense_sweep, a, total)
{
  *a->pivot = total[0];
}
