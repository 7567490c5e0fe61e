#pragma once

#include "alge/packed.h"

// A level has two vectors. On the way down u is the weighted right-hand side and t the residual; on the way up t is the
// corrected solution, and u the smoothed one.
typedef struct {
  cs_packed_t matrix;
  const uint32_t *row; // of the level that is written
  float *u, *t, *coarse;
  float gain; // of the restriction
  const double *inverse;
  double *dots;
} cycle_args_t;

// Of the lanes that share a row, the one that writes it.
#define FOR_ROWS(slice, lane)         \
  CS_FOR_LANES(lane, (slice).n_lanes) \
    if (cs_team_leads(1 << (slice).lane_bits))

CS_KERNEL(cycle_residual, cycle_args_t, a, i)
{
  const cs_slice_t slice = cs_slice(&a->matrix.compact, i);
  CS_READ_ROWS(float, u, a->u, slice);
  CS_READ_ROWS(uint32_t, row, a->row, slice);
  float coupled[CS_OWN_LANES];
  cs_packed_product(&a->matrix, slice, a->u, u, coupled);
  FOR_ROWS(slice, lane) {
    const int k = CS_OWN(lane);
    a->t[cs_slice_row(slice, lane)] = cs_unweigh(u[k], row[k]) - cs_row_sum(row[k]) * u[k] - coupled[k];
  }
}

CS_KERNEL(cycle_restrict, cycle_args_t, a, i)
{
  const cs_slice_t slice = cs_slice(&a->matrix.compact, i);
  CS_READ_ROWS(uint32_t, row, a->row, slice);
  float sum[CS_OWN_LANES];
  cs_packed_product(&a->matrix, slice, a->t, NULL, sum);
  FOR_ROWS(slice, lane)
    a->coarse[cs_slice_row(slice, lane)] = a->gain * cs_row_weight(row[CS_OWN(lane)]) * sum[CS_OWN(lane)];
}

CS_KERNEL(cycle_correct, cycle_args_t, a, i)
{
  const cs_slice_t slice = cs_slice(&a->matrix.compact, i);
  CS_READ_ROWS(float, u, a->u, slice);
  float correction[CS_OWN_LANES];
  cs_packed_product(&a->matrix, slice, a->coarse, NULL, correction);
  FOR_ROWS(slice, lane)
    a->t[cs_slice_row(slice, lane)] = u[CS_OWN(lane)] + correction[CS_OWN(lane)];
}

// Returns the product of the right-hand side and the result, where rows have one lane each.
CS_INLINE double cycle_smooth_slice(const cycle_args_t *a, cs_index_t i)
{
  const cs_slice_t slice = cs_slice(&a->matrix.compact, i);
  CS_READ_ROWS(float, t, a->t, slice);
  CS_READ_ROWS(float, u, a->u, slice);
  CS_READ_ROWS(uint32_t, row, a->row, slice);
  float coupled[CS_OWN_LANES];
  cs_packed_product(&a->matrix, slice, a->t, t, coupled);
  float smoothed[CS_OWN_LANES];
  double products[CS_OWN_LANES];
  CS_FOR_LANES(lane, CS_SLICE) {
    const int k = CS_OWN(lane);
    smoothed[k] = t[k] + (u[k] - cs_row_weight(row[k]) * (cs_row_sum(row[k]) * t[k] + coupled[k]));
    products[k] = (double)cs_unweigh(u[k], row[k]) * smoothed[k];
  }
  FOR_ROWS(slice, lane)
    a->u[cs_slice_row(slice, lane)] = smoothed[CS_OWN(lane)];
  return cs_own_sum(products);
}

CS_KERNEL(cycle_smooth, cycle_args_t, a, i)
{
  cycle_smooth_slice(a, i);
}

CS_INLINE void cycle_keep_dot(const cycle_args_t *a, double dot)
{
  a->dots[1] = dot / a->dots[0];
  a->dots[0] = dot;
}

CS_REDUCTION(cycle_end, cycle_args_t, a, i, total, 1, 0)
{
  total[0] += cycle_smooth_slice(a, i);
}

CS_FINISH(cycle_end, a, total)
{
  cycle_keep_dot(a, total[0]);
}

// With no coarse level, the weighted right-hand side is the result.
CS_REDUCTION(cycle_jacobi, cycle_args_t, a, i, total, 1, 0)
{
  total[0] += (double)cs_unweigh(a->u[i], a->row[i]) * a->u[i];
}

CS_FINISH(cycle_jacobi, a, total)
{
  cycle_keep_dot(a, total[0]);
}

// The coarsest level, from t to u. The inverse has one more column than rows, and is negated.
CS_KERNEL(cycle_solve, cycle_args_t, a, i)
{
  const cs_lnum_t n = a->matrix.compact.n_rows;
  double sum = 0;
  CS_FOR_SHARE(j, 0, n, CS_WARP)
    sum = fma(a->inverse[i * (n + 1) + j], (double)cs_unweigh(a->t[j], a->row[j]), sum);
  sum = cs_team_sum(sum, CS_WARP);
  if (cs_team_leads(CS_WARP))
    a->u[i] = (float)-sum;
}
