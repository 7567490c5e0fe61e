// Turns parsed formulas into C. The code is made of the operations' own expressions and of indices: neither a
// formula's text nor its numbers reach a compiler, so a case that changes only its numbers finds its code cached.
#pragma once

#include "rtc/job.h"
#include "rtc/text.h"

// Zeros, but for the side and the time allowed, make an empty one.
typedef struct {
  cs_text_t shapes; // pieces of code, each ending with a NUL
  int n_shapes;
  bool on_gpu;
  double seconds, max_seconds; // that they take to compile for that side
  cs_text_t numbers, fields;   // arrays of double and of cs_batch_field_t, job after job
} cs_generator_t;

void cs_generator_clear(cs_generator_t *generator);

enum { CS_NO_SHAPE = -1 };

// Adds a job's numbers and fields, and gives its shape: none if the module would then take too long to compile.
cs_status_t cs_generator_add(cs_generator_t *generator, const cs_job_t *job, int *shape);

// Writes a module whose entry cs_formulas takes a cs_batch_t.
cs_status_t cs_generator_write(const cs_generator_t *generator, cs_text_t *source);
