// Counts times strides above 2^31.
#include <sys/mman.h>

#include "harness.h"

enum { N = 720000001, LAST = N - 1 }; // vectors
static const size_t BYTES = N * sizeof(cs_real_3_t);

static void check_vector(const double *array, int64_t e, double factor)
{
  cs_real_3_t found;
  OK(CS_DOWNLOAD(NULL, found, array + 3 * e, 3));
  CU_ASSERT(found[0] == factor && found[1] == 2 * factor && found[2] == 3 * factor);
}

static void check_lists(double *array)
{
  cs_lnum_t *ids;
  OK(CS_ALLOC_FROM(NULL, CS_MEMORY_DEVICE, ids, 1, &(cs_lnum_t){LAST}));
  OK(cs_array_real_set_vector_on_subset(1, ids, (double[]){1, 2, 3}, array));
  OK(cs_array_real_scale(1, 3, ids, 5, array));
  OK(cs_array_real_copy_subset(1, 3, ids, CS_ARRAY_SUBSET_IN, array, array));
  check_vector(array, LAST, 5);
  check_vector(array, 0, 5);
  double sums[3];
  OK(cs_array_reduce_sum_l(1, 3, ids, array, sums));
  CU_ASSERT(sums[0] == 5 && sums[2] == 15);
  OK(cs_free(NULL, ids));
}

static void check_whole(double *array, double *copy)
{
  OK(cs_array_real_set_vector(N, (double[]){1, 2, 3}, array));
  OK(cs_array_real_scale(N, 3, NULL, 2, array));
  OK(cs_array_real_copy_subset(N, 3, NULL, CS_ARRAY_SUBSET_NULL, array, copy));
  check_vector(copy, LAST, 2);
  double least[4], most[4], sums[4];
  OK(cs_array_reduce_simple_stats_l(N, 3, NULL, copy, least, most, sums));
  for (int k = 0; k < 3; k++)
    CU_ASSERT(least[k] == 2 * (k + 1) && most[k] == least[k] && sums[k] == least[k] * N);

  // The most terms, each as large as its level takes.
  OK(cs_array_real_set_scalar(INT32_MAX, 0x1.fffffp23, array));
  CU_ASSERT(cs_sum(INT32_MAX, array) == 0x1.fffffp23 * INT32_MAX);
  OK(cs_sum_async(NULL, INT32_MAX, array, copy));
  OK(CS_DOWNLOAD(NULL, sums, copy, 1));
  CU_ASSERT(sums[0] == 0x1.fffffp23 * INT32_MAX);
}

// A small host has the addresses, if not the memory, so there only a few pages are touched.
TEST(indices_do_not_overflow)
{
  cs_set_stream(test_stream);
  cs_device_info_t device;
  OK(cs_device_describe(cs_stream_device(NULL), &device));
  if (device.memory > 4 * BYTES) {
    double *array, *copy;
    OK(CS_ALLOC(NULL, CS_MEMORY_DEVICE, array, (int64_t)3 * N));
    OK(CS_ALLOC(NULL, CS_MEMORY_DEVICE, copy, (int64_t)3 * N));
    check_lists(array);
    check_whole(array, copy);
    OK(cs_free(NULL, array));
    OK(cs_free(NULL, copy));
    return;
  }
  void *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (device.type == CS_DEVICE_CPU && pages != MAP_FAILED)
    check_lists(pages);
  else
    test_skip("the device has too little memory");
  munmap(pages, BYTES);
}
