// Reading the traces of charts from a file of numbers with commas, on all of a rank's threads.
#pragma once

#include "io/chart.h"

typedef struct {
  const char *path;
  int64_t n_columns, x_column;
  double end; // of x
  int n_traces;
  const int64_t *y_columns; // by trace
} cs_trace_source_t;

// Adds the rows after the header to the traces. It leaves out what it cannot read, be that a cell or the whole file.
cs_status_t cs_traces_read(const cs_trace_source_t *source, cs_trace_t traces[]);
