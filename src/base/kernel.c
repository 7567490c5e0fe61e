#include "base/kernel.h"

#include "base/transport.h"
#include "cellstride/cs_parall.h"

// The host cuts a loop into chunks by its length alone, so that sums do not depend on the number of threads.
enum {
  MIN_CHUNK = 2048, // lanes; a shorter loop is not worth a thread
  MAX_CHUNKS = 384
};

static void clear_totals(const cs_kernel_t *kernel, double totals[])
{
  for (int k = 0; k < kernel->n_sums + kernel->n_maxima; k++)
    totals[k] = k < kernel->n_sums ? 0 : -HUGE_VAL;
}

static bool run_chunk(const cs_kernel_t *kernel, cs_lanes_t lanes, const void *args, int chunk, int n_chunks,
                      double totals[])
{
  clear_totals(kernel, totals);
  const cs_index_t n_runs = (lanes.count + CS_WARP - 1) / CS_WARP, last = n_runs * (chunk + 1) / n_chunks;
  cs_index_t run = n_runs * chunk / n_chunks;
  bool compiled = true;
  do { // runs that follow each other make one loop
    cs_index_t length = lanes.runs ? 0 : last - run;
    while (lanes.runs && run + length < last && lanes.runs[run + length] == lanes.runs[run] + length)
      length++;
    const cs_index_t begin = CS_WARP * (lanes.runs && length ? lanes.runs[run] : run), end = begin + CS_WARP * length;
    compiled &=
        kernel->range(args, begin >> lanes.team_bits, (end < lanes.end ? end : lanes.end) >> lanes.team_bits, totals);
    run += length;
  } while (run < last);
  return compiled;
}

// Adds to the totals.
static cs_status_t run_on_host(const cs_kernel_t *kernel, cs_lanes_t lanes, const void *args, double totals[])
{
  double partials[MAX_CHUNKS][CS_MAX_TOTALS];
  const cs_index_t n = lanes.count;
  const int n_chunks = n < MIN_CHUNK ? 1 : n / MIN_CHUNK < MAX_CHUNKS ? (int)(n / MIN_CHUNK) : MAX_CHUNKS;
  const int n_threads = n_chunks > 1 ? cs_n_threads() : 1;
  bool compiled = true;
  if (n_threads == 1) {
    for (int chunk = 0; chunk < n_chunks; chunk++)
      compiled &= run_chunk(kernel, lanes, args, chunk, n_chunks, partials[chunk]);
  } else {
#pragma omp parallel for num_threads(n_threads) schedule(static) reduction(& : compiled)
    for (int chunk = 0; chunk < n_chunks; chunk++)
      compiled &= run_chunk(kernel, lanes, args, chunk, n_chunks, partials[chunk]);
  }
  CS_REQUIRE(compiled, "kernel %s has no such variant", kernel->name);

  for (int k = 0; k < kernel->n_sums + kernel->n_maxima; k++)
    for (int chunk = 0; chunk < n_chunks; chunk++)
      totals[k] = k < kernel->n_sums ? totals[k] + partials[chunk][k] : fmax(totals[k], partials[chunk][k]);
  return CS_OK;
}

static cs_lanes_t lanes_of(const cs_range_t *range, bool early)
{
  const int team_bits = range->team > 1 ? __builtin_ctz((unsigned)range->team) : 0;
  const cs_index_t end = range->n << team_bits, n_early = (cs_index_t)range->n_early * CS_WARP;
  if (!range->order)
    return (cs_lanes_t){end, end, NULL, team_bits};
  if (early)
    return (cs_lanes_t){n_early, end, range->order, team_bits};
  return (cs_lanes_t){(end + CS_WARP - 1) / CS_WARP * CS_WARP - n_early, end, range->order + range->n_early, team_bits};
}

static cs_status_t call_between(const cs_range_t *range)
{
  return range->between ? range->between(range->context) : CS_OK;
}

static cs_status_t launch_on_host(const cs_kernel_t *kernel, const cs_range_t *range, const void *args)
{
  double totals[CS_MAX_TOTALS] = {0};
  clear_totals(kernel, totals);
  if (range->order)
    CS_TRY(run_on_host(kernel, lanes_of(range, true), args, totals));
  CS_TRY(call_between(range));
  CS_TRY(run_on_host(kernel, lanes_of(range, false), args, totals));
  if (range->global)
    CS_TRY(cs_transport_reduce(NULL, kernel->n_sums, kernel->n_maxima, totals));
  kernel->finish(args, totals);
  return CS_OK;
}

static cs_status_t launch_on_gpu(cs_stream_t *stream, const cs_kernel_t *kernel, const cs_range_t *range,
                                 const void *args)
{
  const cs_lanes_t lanes = lanes_of(range, false);
  if (range->order)
    CS_TRY(kernel->gpu_entry(stream, lanes_of(range, true), args, CS_PHASE_TOTALS));
  CS_TRY(call_between(range));
  if (kernel->n_sums + kernel->n_maxima == 0 || !(range->order || range->global))
    return kernel->gpu_entry(stream, lanes, args, CS_PHASE_ALL);
  CS_TRY(kernel->gpu_entry(stream, lanes, args, range->order ? CS_PHASE_MORE : CS_PHASE_TOTALS));
  if (range->global)
    CS_TRY(cs_transport_reduce(stream, kernel->n_sums, kernel->n_maxima, stream->totals));
  return kernel->gpu_entry(stream, lanes, args, CS_PHASE_FINISH);
}

cs_status_t cs_launch_range(cs_stream_t *stream, const cs_kernel_t *kernel, cs_range_t range, const void *args)
{
  range.global = range.global && kernel->n_sums + kernel->n_maxima > 0 && cs_n_ranks() > 1;
  if (stream && stream->on_gpu)
    return launch_on_gpu(stream, kernel, &range, args);
  return stream && stream->skip && *stream->skip ? call_between(&range) : launch_on_host(kernel, &range, args);
}

cs_status_t cs_launch(cs_stream_t *stream, const cs_kernel_t *kernel, cs_index_t n, const void *args, bool global)
{
  return cs_launch_range(stream, kernel, (cs_range_t){.n = n, .global = global}, args);
}
