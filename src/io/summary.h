// What a run leaves at its end: summary.json and lines.csv. For rank 0.
#pragma once

#include "base/comm.h"
#include "io/samples.h"

typedef struct {
  const cs_run_progress_t *run;
  const cs_samples_t *samples; // all taken, unless the run failed
  const char *error;           // if it did
  double time;
  cs_stream_t *stream;
  uint64_t device_bytes;
  cs_traffic_t traffic; // of a step
} cs_summary_t;

// Of a run that has ended.
const char *cs_state_name(cs_run_state_t state);

cs_status_t cs_summary_write(const cs_summary_t *summary);
