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

CS_INLINE float cs_packed_add(uint32_t word, float x, const float centre[], CS_UNUSED int lane, const float sum[])
{
  return fmaf(cs_unpack(word), x - (centre ? centre[CS_OWN(lane)] : 0), sum[CS_OWN(lane)]);
}

// Sets sum to that of a_ij (x_j - centre) over each row of a slice. The centres may be NULL, for zeros.
CS_INLINE void cs_packed_product(const cs_packed_t *matrix, cs_slice_t slice, const float x[], const float centre[],
                                 float sum[])
{
  CS_FOR_LANES(lane, CS_SLICE)
    sum[CS_OWN(lane)] = 0;
  CS_FOR_TAILS(slice, owner) {
    const float its_centre = centre ? cs_from_lane(centre[0], owner) : 0;
    float share = 0;
    CS_FOR_TAIL_GROUPS(slice, owner, group) {
      const uint32_t word = matrix->word[(cs_index_t)group * CS_SLICE + owner];
      const cs_lnum_t column = cs_compact_base(&matrix->compact, group, owner) + (cs_lnum_t)(word & 0xffff);
      share = fmaf(cs_unpack(word), x[column] - its_centre, share);
    }
    share = cs_team_sum(share, CS_SLICE);
    if (cs_is_lane(owner))
      sum[0] += share;
  }
  CS_FOR_BATCHES(slice, group, n) {
    if (!CS_ON_GPU && matrix->compact.base[group] >= 0) { // scalar loads beat the gathers of a vector loop
      float gathered[CS_OWN_LANES];
      const float *near = x + matrix->compact.base[group];
      const uint32_t *word = matrix->word + (cs_index_t)group * CS_SLICE;
      CS_UNROLL
      for (int lane = 0; lane < CS_OWN_LANES; lane++)
        gathered[lane] = near[(uint16_t)word[lane]];
      CS_FOR_LANES(lane, CS_SLICE)
        sum[CS_OWN(lane)] = cs_packed_add(word[lane], gathered[CS_OWN(lane)], centre, lane, sum);
      continue;
    }
    CS_FOR_LANES(lane, CS_SLICE) {
      uint32_t word[CS_BATCH];
      cs_lnum_t base[CS_BATCH];
      CS_READ_BATCH(word, matrix->word, group, n, lane);
      cs_compact_bases(&matrix->compact, group, n, lane, base);
      CS_UNROLL
      for (int k = 0; k < CS_BATCH; k++)
        sum[CS_OWN(lane)] = cs_packed_add(word[k], x[base[k] + (cs_lnum_t)(word[k] & 0xffff)], centre, lane, sum);
    }
  }
  CS_FOR_LANES(lane, CS_SLICE)
    sum[CS_OWN(lane)] = cs_team_sum(sum[CS_OWN(lane)], 1 << slice.lane_bits);
}
