// Fields for ParaView, on the cells and on each boundary. A thread writes one step's while the next steps run.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "io/derived.h"
#include "io/vtu.h"

// Starts as zeros.
typedef struct {
  const cs_case_t *c;
  cs_flow_t *flow;
  cs_stream_t *stream;
  const char *folder;
  bool is_rank_0;
  cs_derived_t derived;

  // Made when first needed.
  cs_arena_t arena, copies;
  cs_vtu_grid_t cells, *boundaries;
  cs_vtu_field_t *on_cells, *on_boundaries;

  int64_t step; // the last that was written or begun, or -1
  double time;
  bool pending;     // the thread has yet to be joined; alike on all ranks
  atomic_bool busy; // it is still writing
  pthread_t thread;
  bool joinable;
  cs_status_t status; // and what it found
  cs_text_t message;
} cs_fields_t;

// All but the last are collective.
cs_status_t cs_fields_prepare(cs_fields_t *fields, const cs_case_t *c, cs_flow_t *flow, cs_stream_t *stream,
                              const char *folder);

// Drops the steps after this one from the series.
cs_status_t cs_fields_rewind(cs_fields_t *fields, int64_t step);

// Copies the fields and starts to write them, unless this step has them already.
cs_status_t cs_fields_begin(cs_fields_t *fields, double time);

// Waits for what was begun, if anything, and adds it to the series.
cs_status_t cs_fields_finish(cs_fields_t *fields);

void cs_fields_clear(cs_fields_t *fields);
