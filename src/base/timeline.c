#include "base/timeline.h"

#include <time.h>

#include "base/gpu.h"

static double launched_at;

static _Thread_local struct {
  cs_time_t phase;
  double since, seconds[CS_N_TIMES];
} thread;

double cs_timeline_now(void)
{
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec - launched_at;
}

__attribute__((constructor)) static void note_launch(void)
{
  launched_at = cs_timeline_now();
}

const char *cs_timeline_name(cs_time_t phase)
{
  static const char *const names[CS_N_TIMES] = {"other",    "mesh",     "setup",      "scalars",
                                                "momentum", "pressure", "correction", "output"};
  return names[phase];
}

double cs_timeline_seconds(cs_time_t phase)
{
  return thread.seconds[phase] + (phase == thread.phase ? cs_timeline_now() - thread.since : 0);
}

void cs_timeline_begin(cs_time_t phase)
{
  const double now = cs_timeline_now();
  thread.seconds[thread.phase] += now - thread.since;
  thread.since = now;
  thread.phase = phase;
#if CS_HAVE_CUDA
  cs_gpu_show_range(phase == CS_TIME_OTHER ? NULL : cs_timeline_name(phase));
#endif
}

void cs_timeline_turn(cs_time_t phase)
{
  if (thread.phase > CS_TIME_SETUP && thread.phase != phase)
    cs_timeline_begin(phase);
}

cs_status_t cs_timeline_end(cs_status_t status)
{
  cs_timeline_begin(CS_TIME_OTHER);
  return status;
}
