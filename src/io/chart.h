// Columns of the history as charts of a page. However long the run, each keeps its peaks in a fixed number of points.
#pragma once

#include <stdio.h>

#include "base/error.h"

enum { CS_TRACE_SPANS = 440, CS_CHART_MAX_TRACES = 6 };

typedef struct {
  double x, y;
} cs_trace_point_t;

typedef struct {
  bool used;
  cs_trace_point_t low, high;
} cs_trace_span_t;

// The lowest and the highest point in each of equal spans of x.
typedef struct {
  const char *name;
  cs_trace_span_t spans[CS_TRACE_SPANS];
  double last;
} cs_trace_t;

// Adds a point to each of n traces. x runs from 0 to end. A value that is not finite is left out.
void cs_traces_add(int n, cs_trace_t traces[], double end, double x, const double y[]);

// Adds the points of another trace, as if they came later.
void cs_trace_append(cs_trace_t *trace, const cs_trace_t *later);

typedef struct {
  const char *title, *x_name;
  double end;
  bool logarithmic;
  int n_traces;
  const cs_trace_t *traces; // a legend lists those that have names
} cs_chart_t;

// Prints nothing if there are no points.
void cs_chart_print(FILE *file, const cs_chart_t *chart);
