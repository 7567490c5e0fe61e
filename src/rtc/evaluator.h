// Formulas evaluated at many points. An evaluator holds a batch of jobs, which cost at most one short compilation in
// all, and run together however many they are.
#pragma once

#include "base/stream.h"
#include "rtc/job.h"

typedef struct cs_evaluator cs_evaluator_t;

// Collective: the ranks give the same jobs, but for n, which may be 0, and the arrays. Only the stream and the arrays
// must outlive the call.
cs_status_t cs_evaluator_create(cs_stream_t *stream, int n_jobs, const cs_job_t jobs[], cs_evaluator_t **evaluator);
void cs_evaluator_destroy(cs_evaluator_t *evaluator);

// Queues all the jobs, for the t that *time holds when their turn comes. time lives with the arrays; NULL stands for 0.
// It neither waits nor allocates, so a graph can record it.
cs_status_t cs_evaluator_run(cs_evaluator_t *evaluator, const double *time);

// The same for the jobs that depend on t or on fields. If there are none it queues nothing.
cs_status_t cs_evaluator_update(cs_evaluator_t *evaluator, const double *time);

// CS_ERROR_DIVERGED, naming the formula, its place and a point, if a run that has been waited for gave NaN or infinity.
// It reads one word of host memory unless it fails. Not collective: the caller agrees on the status.
cs_status_t cs_evaluator_check(cs_evaluator_t *evaluator);
