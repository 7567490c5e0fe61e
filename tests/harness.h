// What the CUnit suites share. The program runs as: [mpirun -n N] cellstride-tests SUITE [TEST]
// on the device that CELLSTRIDE_TEST_DEVICE names, cpu (the default) or gpu. Errors are returned, not fatal.
#pragma once

#include <CUnit/CUnit.h>
#include <cellstride.h>

CS_BEGIN_DECLS

// A stream of the device under test.
extern cs_stream_t *test_stream;

void test_register(const char *file, const char *name, CU_TestFunc run);

// Marks the suite as skipped, unless a test fails. The caller returns.
void test_skip(const char *reason);

// Seeded anew for each test, alike on all ranks.
uint64_t test_random(void);
double test_uniform(double low, double high);

void test_check_ok(cs_status_t status, const char *file, unsigned line);
void test_check_error(cs_status_t status, cs_status_t expected, const char *words, const char *file, unsigned line);
void test_check_near(double value, double expected, double tolerance, const char *file, unsigned line);

CS_END_DECLS

// Defines a test of the suite that is named after this file.
#define TEST(name)                                               \
  static void test_##name(void);                                 \
  __attribute__((constructor)) static void register_##name(void) \
  {                                                              \
    test_register(__FILE__, #name, test_##name);                 \
  }                                                              \
  static void test_##name(void)

// The call succeeds; if not, the program ends with its message.
#define OK(call) test_check_ok(call, __FILE__, __LINE__)

// The call fails with this status, and with these words in its message.
#define FAILS(call, status, words) test_check_error(call, status, words, __FILE__, __LINE__)

#define NEAR(value, expected, tolerance) test_check_near(value, expected, tolerance, __FILE__, __LINE__)
