// Sums without any rounding, in a fixed-point number that spans all doubles.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum { DIGIT_BITS = 24, LOWEST_BIT = -1074 - 53, N_DIGITS = 96 };

// Zeros make an empty one. Terms must be finite.
typedef struct {
  int64_t digits[N_DIGITS];
  int64_t n_terms;
  double largest;
} exact_sum_t;

static inline void exact_add(exact_sum_t *sum, double term)
{
  int exponent;
  const uint64_t mantissa = (uint64_t)(frexp(fabs(term), &exponent) * 0x1p53);
  const int bit = exponent - 53 - LOWEST_BIT;
  unsigned __int128 rest = (unsigned __int128)mantissa << bit % DIGIT_BITS;
  for (int64_t *digit = sum->digits + bit / DIGIT_BITS; rest; rest >>= DIGIT_BITS)
    *digit++ += (term < 0 ? -1 : 1) * (int64_t)(rest % (1 << DIGIT_BITS));
  sum->n_terms++;
  sum->largest = fmax(sum->largest, fabs(term));
}

// From the top down, so that digits cancel before anything is rounded.
static inline long double exact_value(const exact_sum_t *sum)
{
  long double value = 0;
  for (int k = N_DIGITS - 1; k >= 0; k--)
    value = value * (1 << DIGIT_BITS) + (long double)sum->digits[k];
  return ldexpl(value, LOWEST_BIT);
}

// Is result within n 2^-80 max|term| and one rounding of the sum?
static inline bool exact_allows(exact_sum_t sum, double result)
{
  if (!isfinite(result))
    return result == (double)exact_value(&sum);
  const long double bound = (long double)sum.n_terms * 0x1p-80L * sum.largest + 0x1p-53L * fabs(result);
  exact_add(&sum, -result);
  return fabsl(exact_value(&sum)) <= bound;
}
