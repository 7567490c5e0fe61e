// A few formulas, and the points at which they are wanted.
#pragma once

#include "cellstride/cs_formula.h"

enum { CS_JOB_MAX_STRIDE = 9 };

// What a field's name stands for at point i: values[i * stride + component].
typedef struct {
  const char *name;
  const cs_real_t *values;
  int stride, component; // a stride of 16 bits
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

bool cs_job_is_constant(const cs_job_t *job);

// Where the values of a node of formula k are, which is a field or a coordinate: at values[i * stride].
cs_status_t cs_job_find_values(const cs_job_t *job, int k, int node, const cs_real_t **values, int64_t *stride);
