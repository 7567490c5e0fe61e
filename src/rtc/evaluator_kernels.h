// The jobs of a batch that need no compiler.
#pragma once

#include "base/kernel.h"
#include "rtc/embedded/batch.h"

typedef struct {
  cs_batch_t batch;
  cs_index_t first; // the first index of the constant jobs
} constant_jobs_args_t;

CS_KERNEL(constant_jobs, constant_jobs_args_t, a, index)
{
  const cs_batch_job_t *job = &a->batch.jobs[a->batch.job_of_slice[(a->first + index) / CS_BATCH_SLICE]];
  const cs_index_t i = a->first + index - job->first;
  for (int k = 0; i < job->n && k < job->stride; k++)
    job->out[i * job->stride + k] = job->numbers[k];
}
