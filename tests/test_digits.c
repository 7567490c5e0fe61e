// devices: cpu
// Numbers as text, against the C library.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "io/digits.h"

static bool reads_back(double value)
{
  const double read = strtod(cs_digits(value).text, NULL);
  return read == value && signbit(read) == signbit(value);
}

TEST(every_double_reads_back)
{
  int n_wrong = 0;
  for (int exponent = -1074; exponent <= 1023; exponent++)
    for (int ten = 0; ten < 2; ten++) {
      const double power = ten ? pow(10, round(exponent * 0.3)) : ldexp(1, exponent);
      n_wrong += !reads_back(power) + !reads_back(-nextafter(power, 0)) + !reads_back(nextafter(power, HUGE_VAL));
    }
  uint64_t bits = 1;
  for (int i = 0; i < 200000; i++) {
    double value;
    bits = bits * 6364136223846793005 + 1442695040888963407;
    memcpy(&value, &bits, sizeof value);
    n_wrong += isfinite(value) && !(reads_back(value) && reads_back(ldexp(frexp(value, &(int){0}), i % 90 - 25)));
  }
  CU_ASSERT_EQUAL(n_wrong, 0);
}

TEST(round_numbers_are_short)
{
  const char *const texts[] = {"0",     "-0",      "0.1",    "-0.35",  "1200", "12.5", "0.0001",
                               "1e-05", "2.5e+17", "1e-300", "293.15", "inf",  "-inf", "nan"};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    const cs_digits_t digits = cs_digits(strtod(texts[i], NULL));
    CU_ASSERT_STRING_EQUAL(digits.text, texts[i]);
  }
}

static bool is_read_as_strtod_does(const char *number)
{
  char text[64 + CS_DIGITS_AHEAD] = {0}, *end;
  const char *at = text;
  snprintf(text, 64, "%s,123456789", number);
  const double exact = strtod(text, &end);
  return fabs(cs_digits_read(&at) - exact) <= 2e-15 * fabs(exact) && at == end;
}

TEST(numbers_are_read_to_about_15_digits)
{
  int n_wrong = 0;
  for (int i = 0; i < 100000; i++) {
    char other[48];
    const double value = test_uniform(-1, 1) * pow(10, i % 10 ? i % 51 - 30 : i / 10 % 580 - 290);
    snprintf(other, sizeof other, "%.*E", i % 30, value);
    n_wrong += !is_read_as_strtod_does(cs_digits(value).text) + !is_read_as_strtod_does(other);
  }
  CU_ASSERT_EQUAL(n_wrong, 0);
  CU_ASSERT(is_read_as_strtod_does("0") && is_read_as_strtod_does("5.") && is_read_as_strtod_does("0.5\xff"));
  const char none[][4 + CS_DIGITS_AHEAD] = {"", ",1", "-", "nan", "-inf", "\n1"};
  for (size_t i = 0; i < sizeof none / sizeof *none; i++)
    CU_ASSERT(isnan(cs_digits_read(&(const char *){none[i]})));
}
