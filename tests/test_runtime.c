// Devices, memory, streams, events and threads.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/device.h"
#include "harness.h"

enum { N = 50000 };

static bool on_gpu(void)
{
  return cs_stream_device_type(test_stream) == CS_DEVICE_GPU;
}

// This comes first, as later tests ask for GPUs.
TEST(host_calls_do_not_load_the_driver)
{
  const bool was_loaded = cs_driver_is_loaded();
  double *x;
  OK(CS_ALLOC_FROM(NULL, CS_MEMORY_HOST, x, 2, ((double[]){1, 2})));
  OK(cs_arrays_set_scalar(NULL, 1, 1, 5, 1, &x));
  OK(cs_stream_wait(NULL));
  CU_ASSERT(cs_sum(2, x) == 7 && cs_memory_device(x) == CS_HOST);
  OK(cs_free(NULL, x));
  CU_ASSERT(cs_driver_is_loaded() == was_loaded && (was_loaded || !on_gpu()));
}

TEST(devices_describe_themselves)
{
  const int device = cs_stream_device(test_stream);
  cs_device_info_t info;
  OK(cs_device_describe(device, &info));
  CU_ASSERT(info.type == cs_stream_device_type(test_stream) && info.memory > 1 << 20 && info.n_processors > 0);
  CU_ASSERT(info.name[0] && !strcmp(info.name, cs_stream_device_name(test_stream)));
  CU_ASSERT(info.warp_size == (on_gpu() ? 32 : 1) && cs_device_block_size(&info, 0) == info.warp_size);
  CU_ASSERT(cs_device_block_size(&info, INT64_MAX) == (on_gpu() ? 256 : 1));
  OK(cs_device_select(device));
  CU_ASSERT(cs_device_current() == device && cs_stream_device(NULL) == device);
  OK(cs_device_wait(device));
  FAILS(cs_device_select(-2), CS_ERROR_ARGUMENT, "device is -2");
  CU_ASSERT(cs_device_describe(cs_n_gpus(), &info) != CS_OK);
}

TEST(each_kind_of_memory_holds_its_data)
{
  const int values[] = {1, 2, 3};
  for (cs_memory_t memory = CS_MEMORY_HOST; memory <= CS_MEMORY_SCRATCH; memory++) {
    int *array, *empty, found[3] = {0};
    OK(CS_ALLOC_FROM(test_stream, memory, array, 3, values));
    OK(CS_ALLOC(test_stream, memory, empty, 0));
    const bool on_device = memory == CS_MEMORY_DEVICE || memory == CS_MEMORY_SCRATCH;
    CU_ASSERT(empty && cs_memory_device(array + 2) == (on_device ? cs_stream_device(test_stream) : CS_HOST));
    OK(CS_UPLOAD(test_stream, array + 2, values, 1));
    OK(CS_DOWNLOAD(test_stream, found, array, 3));
    CU_ASSERT(found[0] == 1 && found[1] == 2 && found[2] == 1);
    OK(cs_free(test_stream, array));
    OK(cs_free(test_stream, empty));
  }
  OK(cs_free(NULL, NULL));
  FAILS(cs_free(NULL, (void *)values), CS_ERROR_ARGUMENT, "not from cs_alloc");
}

TEST(many_arrays_are_freed_in_any_order_and_only_once)
{
  enum { MANY = 3000, STEP = 1237 }; // which have no common factor
  static char *arrays[MANY];
  for (int k = 0; k < MANY; k++) {
    const size_t size = (size_t)1 << k % 7;
    OK(cs_alloc(NULL, CS_MEMORY_HOST, k % 50, size, NULL, &arrays[k]));
    CU_ASSERT((uintptr_t)arrays[k] % size == 0);
  }
  for (int k = 0; k < MANY; k++) {
    OK(cs_free(NULL, arrays[k * STEP % MANY]));
    FAILS(cs_free(NULL, arrays[k * STEP % MANY]), CS_ERROR_ARGUMENT, "freed already");
  }
}

TEST(running_out_of_memory_leaves_the_library_usable)
{
  double *x;
  FAILS(CS_ALLOC(test_stream, CS_MEMORY_DEVICE, x, -1), CS_ERROR_ARGUMENT, "count is negative");
  FAILS(CS_ALLOC(test_stream, CS_MEMORY_DEVICE, x, INT64_MAX), CS_ERROR_MEMORY, "no memory holds");
  cs_device_info_t info;
  OK(cs_device_describe(cs_stream_device(test_stream), &info));
  if (on_gpu())
    FAILS(CS_ALLOC(test_stream, CS_MEMORY_DEVICE, x, info.memory), CS_ERROR_MEMORY, "out of GPU memory");
  CU_ASSERT(x == NULL);
  cs_set_stream(test_stream);
  OK(CS_ALLOC(NULL, CS_MEMORY_SCRATCH, x, N));
  OK(cs_array_real_set_scalar(N, 2, x));
  CU_ASSERT(cs_sum(N, x) == 2 * N);
  OK(cs_free(NULL, x));
  OK(cs_pool_trim());
  CU_ASSERT(cs_set_stream(NULL) == test_stream);
}

TEST(pinned_arrays_follow_the_others_and_are_complete_on_return)
{
  double *pinned, *device, host[1];
  OK(CS_ALLOC(test_stream, CS_MEMORY_PINNED, pinned, N));
  OK(CS_ALLOC(test_stream, CS_MEMORY_DEVICE, device, N));
  OK(cs_array_real_set_scalar(N, 3, device));
  OK(cs_array_real_copy(N, device, pinned));
  CU_ASSERT(pinned[0] == 3 && pinned[N - 1] == 3);
  OK(cs_axpy(N, 1, pinned, device));
  OK(cs_array_copy(NULL, N, device, pinned));
  OK(cs_array_real_copy(1, pinned + N - 1, host));
  CU_ASSERT(host[0] == 6);
  OK(cs_sum_async(test_stream, N, pinned, pinned + 1));
  OK(cs_stream_wait(test_stream));
  CU_ASSERT(pinned[1] == 6 * N);
  OK(cs_free(NULL, pinned));
  OK(cs_free(NULL, device));
}

// Later streams take over the scratch of earlier ones, unless it has been trimmed.
TEST(streams_that_come_and_go_keep_their_sums_apart)
{
  enum { N_STREAMS = 20, LENGTH = 3000 };
  double *ones, *sums;
  OK(CS_ALLOC(test_stream, CS_MEMORY_DEVICE, ones, LENGTH));
  OK(CS_ALLOC(test_stream, CS_MEMORY_PINNED, sums, N_STREAMS));
  OK(cs_arrays_set_scalar(test_stream, LENGTH, 1, 1, 1, &ones));
  OK(cs_stream_wait(test_stream));
  for (int round = 0; round < 4; round++) {
    cs_stream_t *streams[N_STREAMS];
    for (int k = 0; k < N_STREAMS; k++)
      OK(cs_stream_create(cs_stream_device_type(test_stream), &streams[k]));
    for (int k = 0; k < N_STREAMS; k++)
      OK(cs_sum_async(streams[k], LENGTH - k - round, ones, sums + k));
    for (int k = 0; k < N_STREAMS; k++) {
      cs_stream_destroy(streams[k]);
      CU_ASSERT(sums[k] == LENGTH - k - round);
      if (round == 2 && k == N_STREAMS / 2)
        OK(cs_pool_trim());
    }
  }
  OK(cs_free(NULL, ones));
  OK(cs_free(NULL, sums));
}

static void wait_for_flag(void *flag)
{
  while (!*(atomic_bool *)flag)
    usleep(100);
}

TEST(one_stream_waits_for_another)
{
  cs_stream_t *other;
  double *x;
  OK(cs_stream_create(cs_stream_device_type(test_stream), &other));
  OK(CS_ALLOC(test_stream, CS_MEMORY_PINNED, x, 2));
  OK(cs_arrays_set_scalar(test_stream, 2, 1, 0, 1, &x)); // loading a kernel may wait for the device
  OK(cs_array_copy(test_stream, 1, x, x + 1));
  OK(cs_stream_wait(test_stream));

  atomic_bool released = !on_gpu();
  cs_event_t *called, *set, *copied;
  OK(cs_stream_submit(test_stream, wait_for_flag, &released, &called));
  OK(cs_arrays_set_scalar(test_stream, 1, 1, 4, 1, &x));
  OK(cs_event_record(test_stream, &set));
  OK(cs_stream_wait_event(other, set));
  OK(cs_array_copy(other, 1, x, x + 1));
  OK(cs_event_record(other, &copied));

  bool happened;
  usleep(2000);
  OK(cs_event_poll(copied, &happened));
  CU_ASSERT(happened == !on_gpu());
  released = true;
  OK(cs_event_wait(copied));
  OK(cs_event_poll(called, &happened));
  CU_ASSERT(happened && x[1] == 4);
  cs_event_destroy(called);
  cs_event_destroy(set);
  cs_event_destroy(copied);
  OK(cs_free(other, x));
  cs_stream_destroy(other);
}

// Odd threads have a stream of their own. Counts the wrong results.
static void *work_alone(void *context)
{
  int *own = context;
  const int id = *own;
  cs_stream_t *stream = NULL;
  *own = cs_device_select(cs_stream_device(test_stream)) != CS_OK;
  *own += id % 2 && cs_stream_create(CS_DEVICE_AUTO, &stream) != CS_OK;
  cs_set_stream(stream);
  for (int round = 0; round < 50; round++) {
    double *x;
    if (CS_ALLOC(NULL, CS_MEMORY_SCRATCH, x, N / 10) != CS_OK)
      fprintf(stderr, "thread %d: %s\n", id, cs_last_error());
    cs_array_real_set_scalar(N / 10, id + round, x);
    *own += cs_sum(N / 10, x) * 10 != N * (id + round);
    *own += cs_array_real_fill_zero(-1 - id, x) == CS_OK || !strchr(cs_last_error(), '1' + id);
    *own += cs_free(NULL, x) != CS_OK;
  }
  cs_stream_destroy(stream);
  return NULL;
}

// compute-sanitizer's initcheck reports reads here by a fault of its own, which sanitizer/threads.cu shows. It also
// ends some runs with an illegal address, as it does those of plain CUDA threads whose blocks wait for each other.
TEST(threads_do_not_disturb_each_other)
{
  enum { N_THREADS = 6 };
  pthread_t threads[N_THREADS];
  int contexts[N_THREADS];
  for (int k = 0; k < N_THREADS; k++) {
    contexts[k] = k;
    CU_ASSERT_FATAL(pthread_create(&threads[k], NULL, work_alone, &contexts[k]) == 0);
  }
  for (int k = 0; k < N_THREADS; k++)
    CU_ASSERT(pthread_join(threads[k], NULL) == 0 && contexts[k] == 0);
}

TEST(finalize_counts_leaks_and_the_library_goes_on)
{
  enum { HARNESS_STREAMS = 1 };
  double *x;
  cs_event_t *event;
  CU_ASSERT(cs_finalize() == HARNESS_STREAMS);
  OK(CS_ALLOC(NULL, CS_MEMORY_SCRATCH, x, N));
  OK(cs_event_record(NULL, &event));
  OK(cs_array_real_set_scalar(N, 1, x));
  CU_ASSERT(cs_finalize() == HARNESS_STREAMS + 2);
  CU_ASSERT(cs_sum(N, x) == N);
  OK(cs_free(NULL, x));
  cs_event_destroy(event);
  CU_ASSERT(cs_finalize() == HARNESS_STREAMS);
}
