// history.csv: a row a step. For rank 0.
#pragma once

#include "io/chart.h"
#include "io/file.h"
#include "io/samples.h"
#include "io/table.h"

// Zeros make one that is closed.
typedef struct {
  cs_path_t path;
  cs_table_t *table;
  cs_arena_t arena;
  cs_text_t columns; // after the step
  double step, time, velocity_iterations, pressure_iterations;
  cs_flow_progress_t progress;
} cs_history_t;

// Keeps the rows that the file has, up to this step, and all its columns. The samples must outlive the history.
cs_status_t cs_history_open(cs_history_t *history, const char *folder, const cs_samples_t *samples, int64_t step);
void cs_history_close(cs_history_t *history);

// Adds the samples as they are now. The row may stay in memory until a flush, and off the disk until a durable one.
cs_status_t cs_history_add(cs_history_t *history, const cs_flow_progress_t *progress, double time);
cs_status_t cs_history_flush(cs_history_t *history, bool durable);

// Reads back, from the whole file, the columns that hold these n values: against the step or the time, up to end.
cs_status_t cs_history_trace(const cs_history_t *history, bool by_step, double end, int n, const double *const values[],
                             cs_trace_t traces[]);
