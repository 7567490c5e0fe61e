#include "io/clock.h"

#include <float.h>
#include <math.h>

// Times that differ by less than this are the same.
static double slack(const cs_flow_progress_t *progress, double time)
{
  return (double)(progress->steps + 4) * DBL_EPSILON * time;
}

bool cs_clock_has_ended(const cs_case_time_t *time, const cs_flow_progress_t *progress)
{
  return progress->steps >= time->steps || progress->time + slack(progress, progress->time) >= time->end;
}

double cs_clock_next_step(const cs_case_time_t *time, const cs_flow_t *flow)
{
  const cs_flow_progress_t *progress = cs_flow_progress(flow);
  const double dt = time->cfl > 0 ? fmin(time->step, cs_flow_next_dt(flow, time->cfl)) : time->step;
  const double left = time->end - progress->time;
  // A step that lands by itself is kept to the bit, so that a restart to a later end repeats an unbroken run.
  if (fabs(left - dt) <= slack(progress, progress->time + dt) / 2 || left >= 1.5 * dt)
    return dt;
  return left <= dt ? left : left / 2; // a sliver of a step would jolt the pressure
}

double cs_clock_reading(const cs_case_time_t *time, const cs_flow_progress_t *progress)
{
  const double now = progress->time, error = slack(progress, now);
  if (fabs(now - time->end) <= error)
    return time->end;
  const double scale = now > 0 ? pow(10, floor(-log10(error)) - 1) : 1;
  const double rounded = round(now * scale) / scale;
  return fabs(rounded - now) <= error ? rounded : now;
}

double cs_clock_steps_left(const cs_case_t *c, const cs_flow_progress_t *progress, const cs_flow_progress_t *earlier)
{
  const double most = (double)(c->time.steps - progress->steps);
  if (!c->flow.steady)
    return fmin(most, fmax(c->time.end - progress->time, 0) / progress->dt);
  const double rate = log(earlier->residual / progress->residual) / (double)(progress->steps - earlier->steps);
  return rate > 0 ? fmin(most, fmax(log(progress->residual / progress->tolerance), 0) / rate) : NAN;
}

bool cs_clock_is_due(const cs_schedule_t *schedule, const cs_flow_progress_t *progress)
{
  const double now = progress->time + slack(progress, progress->time);
  return (schedule->steps > 0 && progress->steps % schedule->steps == 0) ||
         (schedule->interval > 0 && floor(now / schedule->interval) > floor((now - progress->dt) / schedule->interval));
}
