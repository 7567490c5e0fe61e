#include "io/chart.h"

#include <math.h>

#include "io/format.h"
#include "io/plot.h"

enum { HEIGHT = 190, START_SPANS = CS_TRACE_SPANS / 20 };

static void widen(cs_trace_span_t *span, cs_trace_point_t point)
{
  if (!span->used || point.y < span->low.y)
    span->low = point;
  if (!span->used || point.y > span->high.y)
    span->high = point;
  span->used = true;
}

void cs_traces_add(int n, cs_trace_t traces[], double end, double x, const double y[])
{
  if (!(x >= 0))
    return;
  const int span = x < end ? (int)(x / end * (CS_TRACE_SPANS - 1e-6)) : CS_TRACE_SPANS - 1;
  for (int i = 0; i < n; i++)
    if (isfinite(y[i])) {
      widen(&traces[i].spans[span], (cs_trace_point_t){x, y[i]});
      traces[i].last = y[i];
    }
}

void cs_trace_append(cs_trace_t *trace, const cs_trace_t *later)
{
  for (int i = 0; i < CS_TRACE_SPANS; i++)
    if (later->spans[i].used) {
      widen(&trace->spans[i], later->spans[i].low);
      widen(&trace->spans[i], later->spans[i].high);
      trace->last = later->last;
    }
}

static double height_of(const cs_chart_t *chart, double y)
{
  return chart->logarithmic ? log10(fmax(y, 1e-20)) : y;
}

// The heights that the traces reach from one span on.
static cs_axis_t extent_from(const cs_chart_t *chart, int first)
{
  cs_axis_t axis = {.min = HUGE_VAL, .max = -HUGE_VAL, .length = HEIGHT, .logarithmic = chart->logarithmic};
  for (const cs_trace_t *trace = chart->traces; trace < chart->traces + chart->n_traces; trace++)
    for (int i = first; i < CS_TRACE_SPANS; i++)
      if (trace->spans[i].used) {
        axis.min = fmin(axis.min, height_of(chart, trace->spans[i].low.y));
        axis.max = fmax(axis.max, height_of(chart, trace->spans[i].high.y));
      }
  return axis;
}

static cs_axis_t with_margins(cs_axis_t axis)
{
  if (axis.logarithmic)
    return (cs_axis_t){NULL, ceil(axis.min) - 1, floor(axis.max) + 1, axis.length, true};
  const double margin = fmax(0.06 * (axis.max - axis.min), 1e-3 * fabs(axis.max));
  axis.min -= margin > 0 ? margin : 1;
  axis.max += margin > 0 ? margin : 1;
  return axis;
}

static void print_trace(FILE *file, const cs_chart_t *chart, int index, const cs_axis_t *x, const cs_axis_t *y)
{
  const cs_trace_t *trace = &chart->traces[index];
  char command = 'M';
  fprintf(file, "<path class=\"trace c%d\" transform=\"scale(.1)\" d=\"", index);
  for (int i = 0; i < CS_TRACE_SPANS; i++) {
    const cs_trace_point_t low = trace->spans[i].low, high = trace->spans[i].high;
    for (int k = low.x == high.x; trace->spans[i].used && k < 2; k++, command = ' ') {
      const cs_trace_point_t point = (low.x < high.x) == (k == 0) ? low : high;
      const double up = fmin(fmax(cs_axis_place(y, height_of(chart, point.y)), -100 * HEIGHT), 100 * HEIGHT);
      fprintf(file, "%c%ld %ld", command, lround(10 * cs_axis_place(x, point.x)), lround(10 * (HEIGHT - up)));
    }
  }
  fputs(command == 'M' ? "\"/>\n" : "h1\"/>\n", file); // a lone point shows too
}

static void print_legend(FILE *file, const cs_chart_t *chart)
{
  fputs("<ul>", file);
  for (int i = 0; i < chart->n_traces && chart->traces[i].name; i++) {
    fprintf(file, "<li><i class=\"c%d\"></i>", i);
    cs_put_xml(file, chart->traces[i].name);
    fputs("</li>", file);
  }
  fputs("</ul>", file);
}

// The jolt of a sudden start would flatten all the rest, so it may run off the chart, and the caption says how far.
void cs_chart_print(FILE *file, const cs_chart_t *chart)
{
  const cs_axis_t whole = extent_from(chart, 0), later = extent_from(chart, START_SPANS);
  if (whole.min > whole.max)
    return;
  const double later_size = fmax(later.max - later.min, fmax(fabs(later.min), fabs(later.max)) / 4);
  const bool jolted = !chart->logarithmic && whole.max - whole.min > 5 * later_size;
  const cs_axis_t x = {chart->x_name, 0, chart->end, .length = CS_PLOT_NARROW},
                  y = with_margins(jolted ? later : whole);

  fprintf(file, "<figure><figcaption>%s <small>", chart->title);
  if (chart->n_traces == 1)
    fprintf(file, "ends at %.5g%s", chart->traces->last, jolted ? "; " : "");
  if (jolted)
    fprintf(file, "the start reaches %.3g", later.min - whole.min > whole.max - later.max ? whole.min : whole.max);
  fputs("</small></figcaption>\n", file);
  cs_plot_begin(file, &x, &y, 0);
  cs_axis_print(file, &x, false, y.length, y.length);
  cs_axis_print(file, &y, true, 0, x.length);
  fprintf(file, "<svg width=\"%d\" height=\"%d\">", x.length + 2, y.length);
  for (int i = 0; i < chart->n_traces; i++)
    print_trace(file, chart, i, &x, &y);
  fputs("</svg></svg>", file);
  print_legend(file, chart);
  fputs("</figure>\n", file);
}
