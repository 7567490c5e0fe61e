// Gathering a flow's values, numbers and formulas alike, into one batch for an evaluator.
#pragma once

#include "base/arena.h"
#include "cellstride/cs_flow.h"
#include "rtc/evaluator.h"

typedef struct {
  cs_arena_t arena;
  int n, capacity;
  cs_job_t *jobs;
  bool depend_on_time;
} cs_jobs_t;

// Declares an empty batch that is freed when it goes out of scope.
#define CS_JOBS(name) __attribute__((cleanup(cs_jobs_clear))) cs_jobs_t name = {0}

// Asks for stride values at each of n points.
cs_status_t cs_jobs_add(cs_jobs_t *batch, int stride, const cs_value_t values[], cs_lnum_t n, const cs_real_t *points,
                        cs_real_t *out);
void cs_jobs_clear(cs_jobs_t *batch);

bool cs_values_are_zero(int n, const cs_value_t values[]);
