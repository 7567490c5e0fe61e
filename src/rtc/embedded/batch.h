// A batch of formula jobs, as both the library and the code that it generates see it. Each job takes whole slices of
// one range of indices, so that one launch runs all that are compiled, and another the rest.

#ifndef CS_BATCH_H
#define CS_BATCH_H

enum { CS_BATCH_SLICE = 256 };

typedef struct {
  const double *values;
  cs_index_t stride;
} cs_batch_field_t;

typedef struct {
  int shape; // which piece of generated code evaluates it; jobs that differ only in their numbers have the same
  int stride;
  cs_index_t first, n; // indices
  const double *points;
  const double *numbers;
  const cs_batch_field_t *fields;
  const void *steps; // instead of the last two and the shape, if it is interpreted
  double *out;
} cs_batch_job_t;

// The first value that was not finite.
typedef struct {
  int found, job, component;
  double value, point[3], time;
} cs_batch_fault_t;

typedef struct {
  const cs_batch_job_t *jobs;
  const int *job_of_slice;
  const double *time;
  int *fault_claims;
  cs_batch_fault_t *fault; // on the host
} cs_batch_t;

CS_INLINE int is_finite(double value)
{
  return fabs(value) < (double)INFINITY;
}

// Reports the first value of a job, from point begin on, that is not finite, unless there is a report already.
CS_INLINE void note_fault(const cs_batch_t *batch, int id, cs_index_t begin, double t)
{
  if (*(volatile int *)batch->fault_claims || cs_atomic_add(batch->fault_claims, 1))
    return;
  const cs_batch_job_t *job = &batch->jobs[id];
  cs_index_t at = begin * job->stride;
  while (is_finite(job->out[at]))
    at++;
  const double *point = job->points + at / job->stride * 3;
  const cs_batch_fault_t fault = {1, id, (int)(at % job->stride), job->out[at], {point[0], point[1], point[2]}, t};
  *batch->fault = fault;
}

#endif
