#include "base/kernel.h"

#include "base/comm.h"
#include "base/gpu.h"

// The host cuts a loop into chunks by its length alone, so that sums do not depend on the number of threads.
enum {
  MIN_CHUNK = 2048, // a shorter loop is not worth a thread
  MAX_CHUNKS = 384,
  ALIGNMENT = 32 // chunks hold whole slices of rows
};

static void reduce_over_ranks(const cs_kernel_t *kernel, double totals[])
{
  if (kernel->n_sums > 0)
    MPI_Allreduce(MPI_IN_PLACE, totals, kernel->n_sums, MPI_DOUBLE, MPI_SUM, cs_comm());
  if (kernel->n_maxima > 0)
    MPI_Allreduce(MPI_IN_PLACE, totals + kernel->n_sums, kernel->n_maxima, MPI_DOUBLE, MPI_MAX, cs_comm());
}

static bool run_chunk(const cs_kernel_t *kernel, cs_index_t n, const void *args, int chunk, int n_chunks,
                      double totals[])
{
  for (int k = 0; k < kernel->n_sums + kernel->n_maxima; k++)
    totals[k] = k < kernel->n_sums ? 0 : -HUGE_VAL;
  const cs_index_t begin = n * chunk / n_chunks / ALIGNMENT * ALIGNMENT;
  const cs_index_t end = chunk + 1 == n_chunks ? n : n * (chunk + 1) / n_chunks / ALIGNMENT * ALIGNMENT;
  return kernel->range(args, begin, end, totals);
}

static cs_status_t launch_on_host(const cs_kernel_t *kernel, cs_index_t n, const void *args, bool global)
{
  double partials[MAX_CHUNKS][CS_MAX_TOTALS];
  const int n_chunks = n < MIN_CHUNK ? 1 : n / MIN_CHUNK < MAX_CHUNKS ? (int)(n / MIN_CHUNK) : MAX_CHUNKS;
  const int n_threads = n_chunks > 1 ? cs_n_threads() : 1;
  bool compiled = true;
  if (n_threads == 1) {
    for (int chunk = 0; chunk < n_chunks; chunk++)
      compiled &= run_chunk(kernel, n, args, chunk, n_chunks, partials[chunk]);
  } else {
#pragma omp parallel for num_threads(n_threads) schedule(static) reduction(& : compiled)
    for (int chunk = 0; chunk < n_chunks; chunk++)
      compiled &= run_chunk(kernel, n, args, chunk, n_chunks, partials[chunk]);
  }
  CS_REQUIRE(compiled, "kernel %s has no such variant", kernel->name);

  double *totals = partials[0];
  for (int k = 0; k < kernel->n_sums + kernel->n_maxima; k++)
    for (int chunk = 1; chunk < n_chunks; chunk++)
      totals[k] = k < kernel->n_sums ? totals[k] + partials[chunk][k] : fmax(totals[k], partials[chunk][k]);
  if (global)
    reduce_over_ranks(kernel, totals);
  kernel->finish(args, totals);
  return CS_OK;
}

cs_status_t cs_launch(cs_stream_t *stream, const cs_kernel_t *kernel, cs_index_t n, const void *args, bool global)
{
  global = global && cs_n_ranks() > 1;
  if (!stream || !stream->on_gpu)
    return stream && stream->skip && *stream->skip ? CS_OK : launch_on_host(kernel, n, args, global);
  if (!global)
    return kernel->gpu_entry(stream, n, args, CS_PHASE_ALL);
  CS_TRY(kernel->gpu_entry(stream, n, args, CS_PHASE_TOTALS));
  CS_TRY(CS_GPU(cs_gpu_stream_wait(stream)));
  reduce_over_ranks(kernel, stream->totals);
  return kernel->gpu_entry(stream, n, args, CS_PHASE_FINISH);
}
