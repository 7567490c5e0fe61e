#include "io/plot.h"

#include <math.h>

enum { LEFT = 68, RIGHT = 24, TOP = 10, BOTTOM = 42 };

double cs_axis_place(const cs_axis_t *axis, double value)
{
  return (value - axis->min) / (axis->max - axis->min) * axis->length;
}

// 1, 2 or 5 times a power of ten.
static double round_step(double least)
{
  const double power = pow(10, floor(log10(least))), factor = least / power;
  return power * (factor > 5 ? 10 : factor > 2 ? 5 : factor > 1 ? 2 : 1);
}

static void print_label(FILE *file, const cs_axis_t *axis, double value, double step)
{
  const double largest = fmax(fabs(axis->min), fabs(axis->max));
  if (axis->logarithmic)
    fprintf(file, "10<tspan dy=\"-5\" font-size=\"9\">%.0f</tspan>", value);
  else if (value == 0 || (largest < 1e7 && (step > 9e-6 || largest > 0.01)))
    fprintf(file, "%.*f", value == 0 ? 0 : (int)fmax(0, -floor(log10(step) + 1e-9)), value + 0);
  else
    fprintf(file, "%.*g", (int)(log10(largest / step) + 2), value);
}

void cs_axis_print(FILE *file, const cs_axis_t *axis, bool upwards, int level, int reach)
{
  const double least = (axis->max - axis->min) * fmin(0.5, (upwards ? 30.0 : 56.0) / axis->length);
  const double step = round_step(axis->logarithmic ? fmax(least, 1) : least), first = ceil(axis->min / step - 1e-6);
  for (int i = 0; i < 100 && (first + i) * step <= axis->max + 1e-6 * step; i++) {
    const double value = (first + i) * step, place = cs_axis_place(axis, value);
    if (upwards)
      fprintf(file, "<path class=\"mark\" d=\"M%d %.1fh%d\"/><text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">", level - 4,
              axis->length - place, reach + 4, level - 8, axis->length - place + 4);
    else
      fprintf(file, "<path class=\"mark\" d=\"M%.1f %dv%d\"/><text x=\"%.1f\" y=\"%d\">", place, level + 4, -reach - 4,
              place, level + 18);
    print_label(file, axis, value, step);
    fputs("</text>\n", file);
  }
  if (axis->name)
    fprintf(file, "<text class=\"axis\" x=\"%d\" y=\"%d\">%s</text>\n", upwards ? level - LEFT + 10 : axis->length / 2,
            upwards ? axis->length / 2 + 4 : level + 35, axis->name);
}

void cs_plot_begin(FILE *file, const cs_axis_t *x, const cs_axis_t *y, int room_below)
{
  const int width = x->length > CS_PLOT_NARROW ? CS_PLOT_WIDE : CS_PLOT_NARROW;
  fprintf(file, "<svg viewBox=\"%d %d %d %d\">\n", -LEFT - (width - x->length) / 2, -TOP, LEFT + width + RIGHT,
          TOP + y->length + BOTTOM + room_below);
}
