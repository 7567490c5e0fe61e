// The clock, and the device's ceilings.
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>

#include "peers.h"

enum { N_BATCHES = 7, MOST_CALLS = 100000 };
static const double BATCH_SECONDS = 3e-3;

static double time_batch(bench_call_t *call, void *context, int n_calls)
{
  cs_stream_wait(bench_stream);
  const double start = omp_get_wtime();
  for (int k = 0; k < n_calls; k++)
    call(context);
  cs_stream_wait(bench_stream);
  double seconds = (omp_get_wtime() - start) / n_calls;
  if (cs_n_ranks() > 1) // so that all make the same number of calls
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

// Also warms up.
static int calls_for_a_batch(bench_call_t *call, void *context)
{
  int n_calls = 1;
  time_batch(call, context, n_calls);
  while (n_calls < MOST_CALLS && n_calls * time_batch(call, context, n_calls) < BATCH_SECONDS / 2)
    n_calls *= 2;
  return n_calls;
}

static int by_value(const void *a, const void *b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double bench_median(int n, double values[])
{
  qsort(values, (size_t)n, sizeof *values, by_value);
  return values[n / 2];
}

void bench_time(int n, bench_call_t *const calls[], void *context, double seconds[])
{
  int n_calls[n];
  double batches[n][N_BATCHES];
  for (int k = 0; k < n; k++)
    n_calls[k] = calls_for_a_batch(calls[k], context);
  for (int batch = 0; batch < N_BATCHES; batch++)
    for (int k = 0; k < n; k++)
      batches[k][batch] = time_batch(calls[k], context, n_calls[k]);
  for (int k = 0; k < n; k++)
    seconds[k] = bench_median(N_BATCHES, batches[k]);
}

double bench_ceiling(bench_ceiling_t ceiling)
{
  static const bench_peer_t peers[BENCH_N_CEILINGS][2] = {
      [BENCH_COPY] = {ON_HOST("", host_memcpy), ON_GPU("", gpu_memcpy)},
      [BENCH_FILL] = {ON_HOST("", host_memset), ON_GPU("", gpu_memset)},
      [BENCH_READ] = {ON_HOST("", host_sum), ON_GPU("", cub_sum)}};
  static double measured[BENCH_N_CEILINGS];
  if (measured[ceiling] == 0) {
    const bool on_gpu = cs_stream_device_type(bench_stream) == CS_DEVICE_GPU;
    arrays_t arrays = arrays_create(arrays_large(), 1, 1, NO_LIST);
    double seconds;
    bench_time(1, &peers[ceiling][on_gpu].call, &arrays, &seconds);
    measured[ceiling] = (ceiling == BENCH_COPY ? 2.0 : 1.0) * arrays.n * sizeof(cs_real_t) / seconds;
    arrays_destroy(&arrays);
  }
  return measured[ceiling];
}
