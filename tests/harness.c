#include "harness.h"

#include <CUnit/Basic.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/transport.h"

enum { MAX_TESTS = 1024, EXIT_SKIPPED = 77 };

cs_stream_t *test_stream;

static struct {
  const char *file, *name;
  CU_TestFunc run;
} tests[MAX_TESTS];
static int n_tests;
static bool skipped;
static uint64_t random_state;

void test_register(const char *file, const char *name, CU_TestFunc run)
{
  if (n_tests == MAX_TESTS)
    abort();
  tests[n_tests].file = strrchr(file, '/') + strlen("/test_");
  tests[n_tests].name = name;
  tests[n_tests++].run = run;
}

void test_skip(const char *reason)
{
  if (cs_rank() == 0)
    printf("skipped: %s\n", reason);
  skipped = true;
}

uint64_t test_random(void)
{
  uint64_t z = random_state += 0x9e3779b97f4a7c15U;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
  z = (z ^ z >> 27) * 0x94d049bb133111ebU;
  return z ^ z >> 31;
}

double test_uniform(double low, double high)
{
  return low + (high - low) * ldexp((double)(test_random() >> 11), -53);
}

static void check(bool holds, const char *what, const char *file, unsigned line)
{
  CU_assertImplementation(holds, line, what, file, "", CU_FALSE);
}

void test_check_ok(cs_status_t status, const char *file, unsigned line)
{
  check(status == CS_OK, cs_last_error(), file, line);
  if (status != CS_OK) {
    fprintf(stderr, "%s:%u: rank %d: %s\n", file, line, cs_rank(), cs_last_error());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }
}

void test_check_error(cs_status_t status, cs_status_t expected, const char *words, const char *file, unsigned line)
{
  check(status == expected && strstr(cs_last_error(), words), status ? cs_last_error() : "no error", file, line);
}

void test_check_near(double value, double expected, double tolerance, const char *file, unsigned line)
{
  char what[128];
  snprintf(what, sizeof what, "%.17g is not within %g of %.17g", value, tolerance, expected);
  check(fabs(value - expected) <= tolerance, what, file, line);
}

static void seed(void)
{
  random_state = 1;
}

static bool run_suite(const char *name, const char *only)
{
  if (cs_transport_connect(test_stream) != CS_OK) {
    fprintf(stderr, "%s\n", cs_last_error());
    return false;
  }
  CU_initialize_registry();
  CU_pSuite suite = CU_add_suite_with_setup_and_teardown(name, NULL, NULL, seed, NULL);
  const size_t length = strlen(name);
  for (int i = 0; i < n_tests; i++)
    if (!strncmp(tests[i].file, name, length) && tests[i].file[length] == '.' &&
        (!only || !strcmp(only, tests[i].name)))
      CU_add_test(suite, tests[i].name, tests[i].run);

  CU_basic_set_mode(cs_rank() == 0 ? CU_BRM_VERBOSE : CU_BRM_SILENT);
  CU_basic_run_tests();
  if (cs_rank() > 0)
    CU_basic_show_failures(CU_get_failure_list());
  const bool passed = CU_get_number_of_tests_run() > 0 && CU_get_number_of_failures() == 0;
  CU_cleanup_registry();
  return passed;
}

int main(int argc, char **argv)
{
  if (argc < 2 || argv[1][0] == '-') {
    puts("Usage: [CELLSTRIDE_TEST_DEVICE=cpu|gpu] [mpirun -n N] cellstride-tests SUITE [TEST]\n"
         "Runs the tests of tests/test_SUITE.c, or one of them.");
    return argc > 1 && !strcmp(argv[1], "--help") ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  int threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  cs_set_error_handler(cs_error_return);

  const char *device = getenv("CELLSTRIDE_TEST_DEVICE");
  int failed = 0;
  if (cs_stream_create(device && !strcmp(device, "gpu") ? CS_DEVICE_GPU : CS_DEVICE_CPU, &test_stream) == CS_OK)
    failed = !run_suite(argv[1], argv[2]);
  else
    test_skip(cs_last_error());
  cs_stream_destroy(test_stream);

  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  MPI_Finalize();
  return failed ? EXIT_FAILURE : skipped ? EXIT_SKIPPED : EXIT_SUCCESS;
}
