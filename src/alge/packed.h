// The matrices of a multigrid cycle, as kernels see them: one word an entry.
//
// The upper half of a word is a value, cut to the upper half of a float. Eight bits of precision are enough because a
// level's operator is applied to differences, (A x)_i = s_i x_i + sum a_ij (x_j - x_i) with s_i the row's sum: rounding
// then changes each coupling by 0.4%, and cannot swamp the smooth modes.
#pragma once

#include <float.h>

#include "alge/slices.h"

typedef struct {
  cs_compact_t compact;
  const uint32_t *word; // by slot: the value, and the offset of the column
} cs_packed_t;

CS_INLINE uint32_t cs_pack(float upper, uint32_t lower)
{
  uint32_t bits;
  memcpy(&bits, &upper, sizeof bits);
  return ((bits + 0x8000) & 0xffff0000) | lower;
}

CS_INLINE float cs_unpack(uint32_t word)
{
  float upper;
  word &= 0xffff0000;
  memcpy(&upper, &word, sizeof upper);
  return upper;
}

// A row has a word too, for its Jacobi weight and its sum.
CS_INLINE uint32_t cs_pack_row(float weight, float row_sum)
{
  return cs_pack(weight, cs_pack(row_sum, 0) >> 16);
}

CS_INLINE float cs_row_weight(uint32_t word)
{
  return cs_unpack(word);
}

CS_INLINE float cs_row_sum(uint32_t word)
{
  return cs_unpack(word << 16);
}

// A level holds its right-hand side times the weights, which is its first Jacobi step. A row of zeros has no weight.
CS_INLINE float cs_unweigh(float weighted, uint32_t word)
{
  return weighted / (cs_row_weight(word) + FLT_MIN);
}

// Returns sum plus a_ij (x_j - centre) over a lane's entries of a batch.
CS_INLINE float cs_packed_add_batch(const cs_packed_t *matrix, cs_lnum_t group, int n, int lane, const float x[],
                                    float centre, float sum)
{
  uint32_t word[CS_BATCH];
  cs_lnum_t base[CS_BATCH];
  CS_READ_BATCH(word, matrix->word, group, n, lane);
  cs_compact_bases(&matrix->compact, group, n, lane, base);
  CS_UNROLL
  for (int k = 0; k < CS_BATCH; k++)
    sum = fmaf(cs_unpack(word[k]), x[base[k] + (cs_lnum_t)(word[k] & 0xffff)] - centre, sum);
  return sum;
}

// Sets sum to that of a_ij (x_j - centre) over each row of a slice. The centres may be NULL, for zeros.
CS_INLINE void cs_packed_product(const cs_packed_t *matrix, cs_slice_t slice, const float x[], const float centre[],
                                 float sum[])
{
  CS_FOR_LANES(lane, CS_SLICE)
    sum[CS_OWN(lane)] = 0;
  if (slice.has_tails)
    CS_FOR_LANES(lane, slice.n_lanes)
      sum[CS_OWN(lane)] = (float)cs_tail_sum(&matrix->compact.tails, slice, lane, 1, 0).products;
  CS_FOR_BATCHES(slice, group, n) {
    if (!CS_ON_GPU && matrix->compact.base[group] >= 0) { // scalar loads beat the gathers of a vector loop
      float gathered[CS_OWN_LANES];
      const float *near = x + matrix->compact.base[group];
      const uint32_t *word = matrix->word + (cs_index_t)group * CS_SLICE;
      CS_UNROLL
      for (int lane = 0; lane < CS_OWN_LANES; lane++)
        gathered[lane] = near[(uint16_t)word[lane]];
      CS_FOR_LANES(lane, CS_SLICE)
        sum[CS_OWN(lane)] = fmaf(cs_unpack(word[lane]), gathered[CS_OWN(lane)] - (centre ? centre[CS_OWN(lane)] : 0),
                                 sum[CS_OWN(lane)]);
      continue;
    }
    CS_FOR_LANES(lane, CS_SLICE)
      sum[CS_OWN(lane)] =
          cs_packed_add_batch(matrix, group, n, lane, x, centre ? centre[CS_OWN(lane)] : 0, sum[CS_OWN(lane)]);
  }
  CS_FOR_LANES(lane, CS_SLICE)
    sum[CS_OWN(lane)] = cs_team_sum(sum[CS_OWN(lane)], 1 << slice.lane_bits);
}
