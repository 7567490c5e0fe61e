// devices: cpu
// Numbers as text, against the C library.
#include <math.h>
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
