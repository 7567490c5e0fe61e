#include "base/node.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

// The first of these variables that is set: Open MPI's, MPICH's, then Slurm's.
static int from_launcher(const char *const names[3], int otherwise)
{
  for (int i = 0; i < 3; i++) {
    const char *value = getenv(names[i]);
    if (value && atoi(value) >= otherwise)
      return atoi(value);
  }
  return otherwise;
}

int cs_node_rank(void)
{
  return from_launcher((const char *[]){"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}, 0);
}

static int node_n_ranks(void)
{
  return from_launcher((const char *[]){"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE"},
                       1);
}

// The ranks of a node share the cores of the launcher that started them. One that it bound to fewer keeps to those.
static int share_of_cores(void)
{
  const int own = omp_get_num_procs(), n_ranks = node_n_ranks();
  cpu_set_t cores;
  const bool launched = n_ranks > 1 && sched_getaffinity(getppid(), sizeof cores, &cores) == 0;
  const int share = (launched ? CPU_COUNT(&cores) : own) / n_ranks;
  return share < 1 ? 1 : share < own ? share : own;
}

int cs_n_threads(void)
{
  static atomic_int share; // 0 until known
  if (!share)
    share = getenv("OMP_NUM_THREADS") ? omp_get_thread_limit() : share_of_cores();
  const int asked = omp_get_max_threads();
  return asked < share ? asked : share;
}

void cs_share_out_ranges(int64_t n, int64_t most_ranges, cs_range_work_t *work, void *context)
{
  const int n_threads = cs_n_threads();
  if (n_threads == 1) {
    work(context, 0, n);
    return;
  }
  // The team keeps its size, as OpenMP ends the threads that a smaller one leaves out.
  const int n_ranges = most_ranges < n_threads ? (int)most_ranges : n_threads;
#pragma omp parallel for num_threads(n_threads) schedule(static)
  for (int range = 0; range < n_ranges; range++)
    work(context, n * range / n_ranges, n * (range + 1) / n_ranges);
}
