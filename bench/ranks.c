// cellstride-bench ranks: sums and maxima of host values over ranks, beside MPI's own.
#include <mpi.h>
#include <string.h>

#include "bench.h"
#include "report.h"

typedef struct {
  int n;
  bool sums;
  double *own, *values;
} trial_t;

// Both sides work in place, so both start with this copy.
static double *fresh_values(const trial_t *t)
{
  return memcpy(t->values, t->own, (size_t)t->n * sizeof *t->own);
}

static void by_cellstride(void *context)
{
  const trial_t *t = context;
  (t->sums ? cs_parall_sum : cs_parall_max)(t->n, CS_DOUBLE, fresh_values(t));
}

static void by_mpi(void *context)
{
  const trial_t *t = context;
  MPI_Allreduce(MPI_IN_PLACE, fresh_values(t), t->n, MPI_DOUBLE, t->sums ? MPI_SUM : MPI_MAX, MPI_COMM_WORLD);
}

static bool is_right(void *context)
{
  const trial_t *t = context;
  const double n_ranks = cs_n_ranks(), factor = t->sums ? n_ranks * (n_ranks + 1) / 2 : n_ranks;
  bool right = true;
  for (int k = 0; k < t->n; k++)
    right &= t->values[k] == (k + 0.5) * factor;
  return right;
}

static void run_trial(trial_t t)
{
  if (!bench_begin("parall-%s/n=%d", t.sums ? "sum" : "max", t.n))
    return;
  CS_ALLOC(NULL, CS_MEMORY_HOST, t.own, t.n);
  CS_ALLOC(NULL, CS_MEMORY_HOST, t.values, t.n);
  for (int k = 0; k < t.n; k++)
    t.own[k] = (k + 0.5) * (cs_rank() + 1);
  bench_run(&(bench_t){.context = &t,
                       .call = by_cellstride,
                       .check = is_right,
                       .peers = {{"MPI_Allreduce", cs_stream_device_type(bench_stream), by_mpi}}});
  cs_free(NULL, t.own);
  cs_free(NULL, t.values);
}

static void run_trials(void)
{
  for (int sums = 1; sums >= 0; sums--)
    for (const int *n = (const int[]){1, 7, 101, 1001, 100003, 0}; *n; n++)
      run_trial((trial_t){.n = *n, .sums = sums});
}

static int run(const char *const values[])
{
  (void)values;
  return report_groups(1, (void (*[])(void)){run_trials}, "", false);
}

static const bench_command_t command = {"ranks", "\n      under mpirun, times cs_parall_sum and cs_parall_max",
                                        .run = run};
BENCH_COMMAND(command)
