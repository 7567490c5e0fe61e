// A value is scaled to a whole number of 17 digits. In a long double that is right to a fortieth of the last digit, and
// the next double is more than 1.1 of it away, so the nearest whole number reads back as the value.
#include "io/digits.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64 && LDBL_MAX_10_EXP > 400, "a long double has bits and range to spare");

enum { N_DIGITS = 17, LEAST_EXPONENT = -324, MOST_EXPONENT = 308 };

static long double scales[MOST_EXPONENT - LEAST_EXPONENT + 1]; // for each exponent of ten
static char quartets[10000][4];

static void fill_tables(void)
{
  for (int exponent = LEAST_EXPONENT; exponent <= MOST_EXPONENT; exponent++)
    scales[exponent - LEAST_EXPONENT] = powl(10, N_DIGITS - 1 - exponent);
  for (int i = 0; i < 10000; i++)
    for (int k = 3, rest = i; k >= 0; k--, rest /= 10)
      quartets[i][k] = (char)('0' + rest % 10);
}

// The digits of a positive value, and the exponent of the first.
static uint64_t round_to_digits(double value, int *exponent)
{
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  *exponent = ((bits >> 52 ? (int)(bits >> 52) - 1023 : ilogb(value)) * 78913) >> 18; // times log10(2)
  *exponent += value * scales[*exponent - LEAST_EXPONENT] >= 1e17L;
  const long double scale = scales[*exponent - LEAST_EXPONENT], scaled = value * scale;

  double below;
  bits--;
  memcpy(&below, &bits, sizeof bits);
  const int64_t nearest = llrintl(scaled), shorter = (nearest + 50) / 100 * 100;
  const int64_t digits = fabsl(scaled - shorter) < (value - below) * scale / 2 - scaled * 0x1p-62L ? shorter : nearest;
  *exponent += digits == 100000000000000000;
  return (uint64_t)(digits == 100000000000000000 ? digits / 10 : digits);
}

// Spells the digits, and returns how many are left without the last zeros.
static int spell(uint64_t digits, char text[N_DIGITS])
{
  const uint32_t high = (uint32_t)(digits / 100000000), low = (uint32_t)(digits % 100000000);
  text[0] = (char)('0' + high / 100000000);
  memcpy(text + 1, quartets[high / 10000 % 10000], 4);
  memcpy(text + 5, quartets[high % 10000], 4);
  memcpy(text + 9, quartets[low / 10000], 4);
  memcpy(text + 13, quartets[low % 10000], 4);
  int n = N_DIGITS;
  while (text[n - 1] == '0')
    n--;
  return n;
}

char *cs_digits_write(char *text, double value)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, fill_tables);
  *text = '-';
  text += signbit(value) && !isnan(value);
  if (value == 0 || !isfinite(value))
    return stpcpy(text, value == 0 ? "0" : isnan(value) ? "nan" : "inf");

  int exponent;
  const uint64_t digits = round_to_digits(fabs(value), &exponent);
  if (exponent >= -4 && exponent < 0) {
    memcpy(text, "0.000", sizeof "0.000");
    return text + 1 - exponent + spell(digits, text + 1 - exponent);
  }
  const int n = spell(digits, text + 1), n_whole = exponent > 0 && exponent < N_DIGITS ? exponent + 1 : 1;
  for (int i = 0; i < n_whole; i++)
    text[i] = text[i + 1];
  text[n_whole] = '.';
  text += n > n_whole ? n + 1 : n_whole;
  if (n_whole == exponent + 1)
    return text;
  const int size = exponent < 0 ? -exponent : exponent, length = size < 100 ? 2 : 3;
  *text++ = 'e';
  *text++ = exponent < 0 ? '-' : '+';
  return mempcpy(text, quartets[size] + 4 - length, (size_t)length);
}

cs_digits_t cs_digits(double value)
{
  cs_digits_t digits;
  *cs_digits_write(digits.text, value) = '\0';
  return digits;
}
