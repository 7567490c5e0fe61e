// The times of a run's steps. A flow's time is a sum of steps, so it meets an end or an interval only to round-off.
#pragma once

#include "io/case.h"

bool cs_clock_has_ended(const cs_case_time_t *time, const cs_flow_progress_t *progress);

// The next step of a transient flow. The last ones are shortened to land on the end.
double cs_clock_next_step(const cs_case_time_t *time, const cs_flow_t *flow);

// The flow's time without its round-off, for results.
double cs_clock_reading(const cs_case_time_t *time, const cs_flow_progress_t *progress);

// An estimate, or NaN. A steady flow's residual is taken to go on falling as it has since an earlier iteration.
double cs_clock_steps_left(const cs_case_t *c, const cs_flow_progress_t *progress, const cs_flow_progress_t *earlier);

// Whether the last step is one of the schedule's by its steps or its interval.
bool cs_clock_is_due(const cs_schedule_t *schedule, const cs_flow_progress_t *progress);
