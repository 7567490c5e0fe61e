// The fields that a case derives from the flow's by formulas.
#pragma once

#include "io/case.h"
#include "rtc/evaluator.h"

// Zeros make one with no fields. The arrays live with the stream.
typedef struct {
  cs_flow_t *flow;
  int n_fields; // of the flow's, that formulas may use
  cs_arena_t arena;
  cs_evaluator_t *evaluator;
  cs_real_t *inputs;   // the flow's fields one after another, as a flow's own arrays change places
  cs_real_t *gradient; // of the velocity, if a formula uses it
  double *time;
  cs_real_t *values; // the derived fields one after another
} cs_derived_t;

// Both are collective. The second waits for the values.
cs_status_t cs_derived_prepare(cs_derived_t *derived, const cs_case_t *c, cs_flow_t *flow, cs_stream_t *stream);
cs_status_t cs_derived_evaluate(cs_derived_t *derived, cs_lnum_t n_cells);

void cs_derived_clear(cs_derived_t *derived);
