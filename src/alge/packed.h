// The matrices of a multigrid cycle, as kernels see them: one word an entry.
//
// The upper half of a word is a value, cut to the upper half of a float. Eight bits of precision are enough because a
// level's operator is applied to differences, (A x)_i = s_i x_i + sum a_ij (x_j - x_i) with s_i the row's sum: rounding
// then changes each coupling by 0.4%, and cannot swamp the smooth modes.
#pragma once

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
  return weighted / (cs_row_weight(word) + (float)(cs_row_weight(word) == 0));
}

// Sets sum to that of a_ij (x_j - centre) over each row of a slice.
CS_INLINE void cs_packed_product(const cs_packed_t *matrix, cs_slice_t slice, const float x[], const float centre[],
                                 float sum[])
{
  CS_FOR_LANES(lane, CS_SLICE)
    sum[CS_OWN(lane)] = 0;
  for (cs_index_t group = slice.first_group; group < slice.end_group; group += CS_BATCH)
    CS_FOR_LANES(lane, CS_SLICE) {
      uint32_t word[CS_BATCH];
      cs_lnum_t column[CS_BATCH];
      CS_UNROLL
      for (int k = 0; k < CS_BATCH; k++) {
        const bool exists = k == 0 || group + k < slice.end_group;
        word[k] = exists ? CS_READ_ONCE(&matrix->word[(group + k) * CS_SLICE + lane]) : 0;
        column[k] = exists ? matrix->compact.base[group + k] : 0;
      }
      CS_UNROLL
      for (int k = 0; k < CS_BATCH; k++)
        column[k] = cs_compact_column(&matrix->compact, column[k], word[k] & 0xffff, lane);
      CS_UNROLL
      for (int k = 0; k < CS_BATCH; k++)
        sum[CS_OWN(lane)] = fmaf(cs_unpack(word[k]), x[column[k]] - centre[CS_OWN(lane)], sum[CS_OWN(lane)]);
    }
  CS_FOR_LANES(lane, CS_SLICE)
    sum[CS_OWN(lane)] = cs_team_sum(sum[CS_OWN(lane)], 1 << slice.lane_bits);
}
