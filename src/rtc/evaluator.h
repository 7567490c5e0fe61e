// Formulas evaluated at many points. An evaluator holds a batch of jobs, which cost one compilation in all, or none if
// every formula is constant, and run together however many they are.
#pragma once

#include "base/stream.h"
#include "cellstride/cs_formula.h"

enum { CS_JOB_MAX_STRIDE = 9 };

// What a field's name stands for at point i: values[i * stride + component].
typedef struct {
  const char *name;
  const cs_real_t *values;
  int stride, component;
} cs_job_field_t;

// Sets out[i * stride + k] to formula k at point i. The arrays live where the stream's kernels run.
typedef struct {
  cs_lnum_t n;
  int stride;
  const cs_formula_t *formulas[CS_JOB_MAX_STRIDE]; // NULL stands for 0
  const cs_real_t *points;                         // x, y, z of each
  int n_fields;
  const cs_job_field_t *fields; // at least those that the formulas name; none is the output of a job of the batch
  cs_real_t *out;
} cs_job_t;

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
