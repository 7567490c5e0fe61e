// A value is scaled to a whole number of 17 digits. With a scale of 64 bits that is right to a fortieth of the last
// digit, and the next double is more than 1.1 of it away, so the nearest whole number reads back as the value.
#include "io/digits.h"

#include <endian.h>
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64 && LDBL_MAX_10_EXP > 400, "a long double has bits and range to spare");

enum { N_DIGITS = 17, LEAST_EXPONENT = -324, MOST_EXPONENT = 308 };

static const int64_t TOO_MANY = 100000000000000000;

// For each exponent of ten, what scales it to 17 digits: bits * 2^shift.
static struct {
  uint64_t bits;
  int shift;
} scales[MOST_EXPONENT - LEAST_EXPONENT + 1];

static char quartets[10000][4];

static void fill_tables(void)
{
  for (int i = 0; i <= MOST_EXPONENT - LEAST_EXPONENT; i++) {
    scales[i].bits = (uint64_t)ldexpl(frexpl(powl(10, N_DIGITS - 1 - LEAST_EXPONENT - i), &scales[i].shift), 64);
    scales[i].shift -= 64;
  }
  for (int i = 0; i < 10000; i++)
    for (int k = 3, rest = i; k >= 0; k--, rest /= 10)
      quartets[i][k] = (char)('0' + rest % 10);
}

// Scales mantissa * 2^shift, whose top bit is set. Returns the whole part, and gives the rest.
static int64_t scale(uint64_t mantissa, int shift, int exponent, double *rest)
{
  const unsigned __int128 product = (unsigned __int128)mantissa * scales[exponent - LEAST_EXPONENT].bits;
  const int n_spare = -(shift + scales[exponent - LEAST_EXPONENT].shift) - 64; // in its upper half
  const uint64_t upper = (uint64_t)(product >> 64);
  *rest = (double)(int64_t)((upper << (64 - n_spare) | (uint64_t)product >> n_spare) >> 1) * 0x1p-63;
  return (int64_t)(upper >> n_spare);
}

// The digits of a positive value, and the exponent of the first. They end with two zeros if those read back too.
static uint64_t round_to_digits(double value, int *exponent)
{
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  const uint64_t fraction = bits << 12 >> 12, mantissa = fraction | (uint64_t)(bits != fraction) << 52;
  const int n_leading = __builtin_clzll(mantissa), shift = (int)(bits >> 52) + (bits == fraction) - 1075 - n_leading;
  double rest;
  *exponent = ((shift + 63) * 78913) >> 18; // times log10(2)
  *exponent += scale(mantissa << n_leading, shift, *exponent, &rest) >= TOO_MANY;
  const int64_t whole = scale(mantissa << n_leading, shift, *exponent, &rest), shorter = (whole + 50) / 100 * 100;

  const double miss = fabs((double)(whole - shorter) + rest) + (double)whole * 0x1p-62;
  const double gaps = (double)(int64_t)(fraction ? mantissa : 2 * mantissa); // to the next double down, in the value
  const int64_t digits = 2 * miss * gaps < (double)whole ? shorter : whole + (rest >= 0.5);
  *exponent += digits == TOO_MANY;
  return (uint64_t)(digits == TOO_MANY ? digits / 10 : digits);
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

static bool is_digit(char c)
{
  return c >= '0' && c <= '9';
}

static double power_of_ten(double exponent)
{
  static const double small[] = {1,     1e-1,  1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,  1e-8,  1e-9,
                                 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18, 1e-19};
  return exponent <= 0 && exponent > -20 ? small[(int)-exponent] : pow(10, exponent);
}

// Adds the digits after a point, eight at a time, in a word whose lowest byte is the first.
static const char *read_fraction(const char *text, double *value)
{
  const uint64_t bytes = 0x0101010101010101;
  for (double unit = 1e-8;; unit *= 1e-8, text += sizeof(uint64_t)) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word = le64toh(word) ^ '0' * bytes;
    const uint64_t others = (word | (word + (0x80 - 10) * bytes)) & 0x80 * bytes;
    word &= ((others & -others) >> 7) - 1;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *value += unit * (uint32_t)(word * 10000 + (word >> 32));
    if (others)
      return text + __builtin_ctzll(others) / 8;
  }
}

static const char *read_whole(const char *text, double *value)
{
  for (*value = 0; is_digit(*text); text++)
    *value = 10 * *value + (*text - '0');
  return text;
}

double cs_digits_read(const char **text)
{
  const bool negative = **text == '-';
  const char *at = *text + negative;
  if (!is_digit(*at))
    return NAN;
  double value, exponent;
  at = read_whole(at, &value);
  if (*at == '.')
    at = read_fraction(at + 1, &value);
  if (*at == 'e' || *at == 'E') {
    const bool small = at[1] == '-';
    at = read_whole(at + 1 + (small || at[1] == '+'), &exponent);
    value *= power_of_ten(small ? -exponent : exponent);
  }
  *text = at;
  return negative ? -value : value;
}
