// Sums whose bits do not depend on the order of their terms, for the host and the GPU alike.
//
// The exponent range is cut into fixed bins of 40 bits. A term is split into one integer slice for each bin, by
// rounding to nearest from the top down, so a slice depends on nothing but its term. A sum keeps the bin of its largest
// term, which is its level, and the two below; each is a sum of integers, and so is exact. What falls below them is at
// most 2^-80 of the largest term for each term, and is the same whenever it is dropped. The idea is that of Demmel and
// Nguyen's binned sums.
#pragma once

#include <string.h>

#include "base/kernel.h"

enum {
  CS_N_BINS = 3,
  CS_BIN_BITS = 40,
  CS_TOP_LEVEL = 50,
  CS_NOT_FINITE = CS_TOP_LEVEL + CS_N_BINS, // a level whose bins count NaNs, infinities and negative infinities
  CS_MOST_TERMS = 1 << 23                   // that 64 bits hold, with one to spare
};

// Zeros make an empty one of either.
typedef struct {
  int level;
  __int128 bins[CS_N_BINS];
} cs_sum_t;

typedef struct {
  int level;
  int64_t bins[CS_N_BINS];
} cs_short_sum_t;

// Moves either kind of sum up to a level that is at least its own.
#define CS_SUM_RAISE(sum, new_level)                                                                        \
  do {                                                                                                      \
    const int rise_ = (new_level) - (sum)->level;                                                           \
    (sum)->bins[2] = rise_ > 2 ? 0 : rise_ == 2 ? (sum)->bins[0] : rise_ ? (sum)->bins[1] : (sum)->bins[2]; \
    (sum)->bins[1] = rise_ > 1 ? 0 : rise_ ? (sum)->bins[0] : (sum)->bins[1];                               \
    (sum)->bins[0] = rise_ > 0 ? 0 : (sum)->bins[0];                                                        \
    (sum)->level += rise_;                                                                                  \
  } while (0)

// Adds another of its kind to it. The other may be raised.
#define CS_SUM_MERGE(sum, other)                 \
  do {                                           \
    if ((other)->level > (sum)->level)           \
      CS_SUM_RAISE(sum, (other)->level);         \
    else                                         \
      CS_SUM_RAISE(other, (sum)->level);         \
    for (int bin_ = 0; bin_ < CS_N_BINS; bin_++) \
      (sum)->bins[bin_] += (other)->bins[bin_];  \
  } while (0)

CS_INLINE uint64_t cs_bits(double value)
{
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

CS_INLINE double cs_from_bits(uint64_t bits)
{
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// The exponent field, 0 to 2047.
CS_INLINE int cs_exponent(double term)
{
  return (int)(cs_bits(term) >> 52 & 0x7ff);
}

// The lowest level whose scale brings a term with this exponent field below 2.
CS_INLINE int cs_sum_level(int exponent)
{
  return exponent == 0x7ff ? CS_NOT_FINITE : (exponent - 7) / CS_BIN_BITS;
}

// 2^(977 - 40 level), and zero where finite terms no longer count.
CS_INLINE double cs_sum_scale(int level)
{
  const int high_word = level < CS_TOP_LEVEL    ? (CS_TOP_LEVEL - level) * CS_BIN_BITS << 20
                        : level == CS_TOP_LEVEL ? 1 << 19
                                                : 0;
  return cs_from_bits((uint64_t)high_word << 32);
}

// Given the bitwise or of scaled terms: are all below 2? If not, the level is too low or a term is not finite.
CS_INLINE bool cs_sum_fits(uint64_t bits)
{
  return !(bits >> 62 & 1);
}

// Adding one of these rounds to a bin's unit, and leaves the slice in the low bits of the result.
#define CS_ROUNDER(bin) ((bin) == 0 ? 0x1.8p14 : (bin) == 1 ? 0x1.8p-26 : 0x1.8p-66)

// Each slice of a scaled term that fits, plus the bits of its rounder.
CS_INLINE void cs_sum_split(double scaled, uint64_t slices[CS_N_BINS])
{
  const double top = scaled + CS_ROUNDER(0);
  const double shift = (CS_ROUNDER(0) + CS_ROUNDER(1)) - top; // takes the top slice away, and adds the next rounder
  const double middle = scaled + shift;
  const double rest = scaled + (shift - middle);
  slices[0] = cs_bits(top);
  slices[1] = cs_bits(middle);
  slices[2] = cs_bits(rest + CS_ROUNDER(2));
}

// Whether a term counts in this bin of the level CS_NOT_FINITE.
CS_INLINE bool cs_sum_counts(int bin, double term)
{
  return bin == 0 ? isnan(term) : term == (bin == 1 ? HUGE_VAL : -HUGE_VAL);
}

CS_INLINE double cs_power_of_two(int exponent)
{
  return cs_from_bits((uint64_t)(exponent + 1023) << 52);
}

// value 2^exponent, rounded once. The bits that 64 do not hold matter only in whether any is set.
CS_INLINE double cs_scale_integer(__int128 value, int exponent)
{
  const int64_t excess = (int64_t)(value >> 63 ^ value >> 127);
  const int shift = excess ? cs_exponent((double)excess) - 1022 : 0;
  const bool inexact = (uint64_t)value & ((UINT64_C(1) << shift) - 1);
  const int half = (exponent + shift) / 2; // the whole need not be in a double's range
  return (double)((int64_t)(value >> shift) | inexact) * cs_power_of_two(half) *
         cs_power_of_two(exponent + shift - half);
}

// The bins' total, rounded once.
CS_INLINE double cs_sum_round(const cs_sum_t *sum)
{
  const __int128 *bins = sum->bins, unit = (__int128)1 << CS_BIN_BITS, room = (__int128)1 << (124 - CS_BIN_BITS);
  if (sum->level == CS_NOT_FINITE)
    return bins[0] || (bins[1] && bins[2]) ? cs_from_bits(0x7ff8000000000000) : bins[1] ? HUGE_VAL : -HUGE_VAL;
  const __int128 high = bins[0] * unit + bins[1] + (bins[2] >> CS_BIN_BITS), low = bins[2] & (unit - 1);
  const int exponent = CS_BIN_BITS * sum->level - 977 - 118; // of the lowest bin's unit
  const bool fits = -room < high && high < room;
  return cs_scale_integer(fits ? high * unit + low : high | (low != 0), fits ? exponent : exponent + CS_BIN_BITS);
}
