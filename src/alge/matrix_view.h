// A matrix of a solve, as kernels see it.
#pragma once

#include <float.h>

#include "alge/slices.h"

typedef struct {
  cs_slices_t slices;
  cs_compact_t compact;
  const uint16_t *offset;
  const double *diagonal, *value, *shift;
} cs_matrix_view_t;

// A row's sum counts as zero if it is no more than the rounding of its entries. A region of such rows is singular.
CS_INLINE double cs_clean_sum(double row_sum, double diagonal)
{
  return fabs(row_sum) < 16 * DBL_EPSILON * fabs(diagonal) ? 0 : row_sum;
}

CS_INLINE double cs_matrix_row_sum(const cs_matrix_view_t *matrix, cs_index_t row)
{
  double sum = 0;
  CS_FOR_SLOTS(matrix->slices, row, slot)
    sum += matrix->value[slot];
  return cs_clean_sum(sum + matrix->diagonal[row], matrix->diagonal[row]);
}

// A vector that a matrix multiplies: width components out of each stride, from the first, in either precision. Kernels
// make one from constants, so that the product is compiled for it.
typedef struct {
  const void *data;
  bool single;
  int stride, width, first;
} cs_operand_t;

enum { CS_MAX_WIDTH = 3 };

CS_INLINE double cs_operand_at(cs_operand_t x, cs_index_t row, int component)
{
  const cs_index_t i = row * x.stride + x.first + component;
  return x.single ? ((const float *)x.data)[i] : ((const double *)x.data)[i];
}

CS_INLINE cs_slice_t cs_matrix_slice(const cs_matrix_view_t *matrix, cs_index_t i)
{
  cs_compact_t compact = matrix->compact;
  compact.lane_bits = 0;
  return cs_slice(&compact, i);
}

// Adds a lane's entries of a batch to their sum, and to that of their products with x less centre.
CS_INLINE void cs_add_batch(const cs_matrix_view_t *matrix, cs_lnum_t group, int n, int lane, cs_operand_t x,
                            double centre, double *row_sum, double y[])
{
  double value[CS_BATCH];
  cs_lnum_t offset[CS_BATCH], base[CS_BATCH];
  CS_READ_BATCH(offset, matrix->offset, group, n, lane);
  CS_READ_BATCH(value, matrix->value, group, n, lane);
  cs_compact_bases(&matrix->compact, group, n, lane, base);
  CS_UNROLL
  for (int k = 0; k < CS_BATCH; k++) {
    *row_sum += value[k];
    CS_UNROLL
    for (int c = 0; c < x.width; c++)
      y[c] = fma(value[k], cs_operand_at(x, base[k] + offset[k], c) - centre, y[c]);
  }
}

// Sets y, by component and lane, to the rows of a slice times x. By differences, for one component, it is the row's sum
// times x_i plus the fluxes a_ij (x_j - x_i): then y sums to zero over a singular region, however smooth and large x
// is.
CS_INLINE void cs_matrix_product(const cs_matrix_view_t *matrix, cs_slice_t slice, cs_operand_t x, bool by_differences,
                                 double y[][CS_OWN_LANES])
{
  CS_READ_ROWS(double, diagonal, matrix->diagonal, slice);
  double row_sum[CS_OWN_LANES], own[CS_MAX_WIDTH][CS_OWN_LANES];
  CS_UNROLL
  for (int c = 0; c < x.width; c++) {
    CS_FOR_LANES(lane, CS_SLICE)
      row_sum[CS_OWN(lane)] = y[c][CS_OWN(lane)] = own[c][CS_OWN(lane)] = 0;
    CS_FOR_LANES(lane, slice.n_lanes)
      own[c][CS_OWN(lane)] = cs_operand_at(x, cs_slice_row(slice, lane), c);
  }
  if (slice.has_tails)
    CS_FOR_LANES(lane, slice.n_lanes) {
      CS_UNROLL
      for (int c = 0; c < x.width; c++) {
        const cs_piece_sum_t tail = cs_tail_sum(&matrix->compact.tails, slice, lane, x.stride, x.first + c);
        row_sum[CS_OWN(lane)] = tail.values, y[c][CS_OWN(lane)] = tail.products;
      }
    }
  // The host makes vectors of the lanes for one component. For several it is quicker to keep a row's sums in registers.
  if (x.width == 1) {
    CS_FOR_BATCHES(slice, group, n)
      CS_FOR_LANES(lane, CS_SLICE)
        cs_add_batch(matrix, group, n, lane, x, by_differences ? own[0][CS_OWN(lane)] : 0, &row_sum[CS_OWN(lane)],
                     &y[0][CS_OWN(lane)]);
  } else {
    CS_FOR_LANES(lane, CS_SLICE) {
      double sums[CS_MAX_WIDTH];
      CS_UNROLL
      for (int c = 0; c < x.width; c++)
        sums[c] = y[c][CS_OWN(lane)];
      CS_FOR_BATCHES(slice, group, n)
        cs_add_batch(matrix, group, n, lane, x, 0, &row_sum[CS_OWN(lane)], sums);
      CS_UNROLL
      for (int c = 0; c < x.width; c++)
        y[c][CS_OWN(lane)] = sums[c];
    }
  }
  CS_FOR_LANES(lane, CS_SLICE) {
    const int k = CS_OWN(lane);
    const double factor = by_differences ? cs_clean_sum(row_sum[k] + diagonal[k], diagonal[k]) : diagonal[k];
    CS_UNROLL
    for (int c = 0; c < x.width; c++)
      y[c][k] = fma(factor, own[c][k], y[c][k]);
  }
  if (x.width == 3 && matrix->shift)
    CS_FOR_LANES(lane, slice.n_lanes) {
      CS_UNROLL
      for (int c = 0; c < x.width; c++)
        y[c][CS_OWN(lane)] += matrix->shift[cs_slice_row(slice, lane) * 3 + c] * own[c][CS_OWN(lane)];
    }
}
