// What a case asks to have measured: totals over boundaries, and values at points. All ranks get them.
#pragma once

#include "io/case.h"

typedef struct {
  char name[CS_CASE_MAX_NAME_LENGTH + 1];
  int stride, index; // of its field, and in it
} cs_component_t;

typedef struct {
  const cs_points_t *points;
  const cs_component_t *components;
  cs_probes_t *probes;
  double *values; // one field's after another's
} cs_point_samples_t;

typedef struct {
  const cs_case_t *c;
  cs_flow_t *flow;
  cs_arena_t arena;
  bool *wanted; // by boundary, as are the next two
  cs_flow_load_t *loads;
  cs_flow_transfer_t *transfers; // n_scalars each
  int n_components;
  cs_component_t *components;
  cs_point_samples_t probes, lines;
} cs_samples_t;

// samples starts as zeros. Collective, as is the next.
cs_status_t cs_samples_prepare(cs_samples_t *samples, const cs_case_t *c, cs_flow_t *flow);

// Those of a row of the history, or else all.
cs_status_t cs_samples_take(cs_samples_t *samples, bool all);

void cs_samples_clear(cs_samples_t *samples);

// A point's components are u, v, w, p, the scalars, and those of the model's fields.
int cs_samples_n_components(const cs_samples_t *samples);
const char *cs_samples_component_name(const cs_samples_t *samples, int component);
const double *cs_sample(const cs_point_samples_t *set, int point, int component);
