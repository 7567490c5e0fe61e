#include "io/picture.h"

#include <float.h>
#include <stdlib.h>

#include "io/format.h"
#include "io/plot.h"
#include "io/png.h"
#include "io/streamlines.h"

enum { SPEED = 2, PRESSURE }; // the first stands for the three channels of the velocity
enum { OUTSIDE, FIRST_SHADE, LAST_SHADE = 254, NOT_FINITE };
enum { N_STOPS = 7, N_SAMPLES = 1000, BAR_HEIGHT = 10, BAR_ROOM = 36 };

// For the speed, the pressure and the rest.
static const cs_colour_t stops[3][N_STOPS] = {
    {{18, 24, 72}, {30, 70, 146}, {22, 124, 170}, {36, 170, 158}, {120, 204, 112}, {222, 220, 84}, {255, 246, 176}},
    {{28, 56, 128}, {62, 122, 190}, {156, 196, 226}, {248, 244, 236}, {246, 184, 138}, {216, 100, 70}, {140, 24, 40}},
    {{20, 14, 52}, {74, 28, 116}, {142, 42, 126}, {206, 70, 98}, {244, 128, 66}, {252, 194, 92}, {254, 246, 196}}};

// Width over height.
static double aspect_of(const cs_view_t *view)
{
  return (view->max[0] - view->min[0]) / (view->max[1] - view->min[1]);
}

void cs_picture_size(const cs_view_t *view, int *width, int *height)
{
  const double real = aspect_of(view), aspect = real > 12 ? 6 : real < 0.25 ? 0.5 : real;
  *width = aspect > 2.5 ? CS_PLOT_WIDE : (int)(CS_PLOT_NARROW * fmin(aspect, 1));
  *height = (int)round(*width / aspect);
}

static double shown_at(const cs_cut_t *cut, int channel, int column, int row)
{
  const float *pixel = cs_pixel(cut, column, row);
  return channel == SPEED && pixel[0] != -INFINITY ? vec_norm(vec(pixel[0], pixel[1], pixel[2])) : pixel[channel];
}

static int ascending(const void *a, const void *b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Finds the least and the most that is shown, and fits the bar to them. A pressure's peaks in a corner would leave the
// rest one colour, so its bar may leave out the highest and the lowest hundredth.
static void fit_bar(const cs_cut_t *cut, int channel, double range[2], cs_axis_t *bar)
{
  double samples[N_SAMPLES];
  int n = 0;
  range[0] = HUGE_VAL;
  range[1] = -HUGE_VAL;
  for (int i = 0, n_pixels = cut->width * cut->height; i < n_pixels; i++) {
    const double value = shown_at(cut, channel, i, 0);
    if (!isfinite(value))
      continue;
    range[0] = cs_min(range[0], value);
    range[1] = cs_max(range[1], value);
    if (n < N_SAMPLES && (int)((uint32_t)i * 0x9e3779b9U >> 8) < 0x1p24 * N_SAMPLES / n_pixels)
      samples[n++] = value;
  }
  qsort(samples, (size_t)n, sizeof *samples, ascending);
  const double low = n > 0 ? samples[n / 100] : 0, high = n > 0 ? samples[n - 1 - n / 100] : 0;
  const bool clipped = n == 0 || (channel == PRESSURE && high > low && range[1] - range[0] > 3 * (high - low));
  bar->min = channel == SPEED ? 0 : clipped ? low : range[0];
  bar->max = clipped ? high : range[1];
}

// Round-off gets no colours: that of a uniform value, or of a pressure beside the square of the speed.
static void widen_bar(const cs_channels_t *fields, int channel, cs_axis_t *bar)
{
  double least = 1e-4 * fabs(bar->min);
  for (int k = 0; channel == PRESSURE && k < 3; k++)
    least = fmax(least, 1e-8 * pow(fmin(fmax(fields->reach[k][0], fields->reach[k][1]), FLT_MAX), 2));
  const double lack = fmax(least - (bar->max - bar->min), 0);
  bar->min -= lack / 2;
  bar->max += lack / 2;
  bar->max += bar->max == bar->min;
}

static cs_status_t print_image(FILE *file, int channel, int width, int height, const uint8_t pixels[])
{
  const cs_colour_t *own = stops[channel > PRESSURE ? 2 : channel - SPEED];
  cs_colour_t palette[256] = {[NOT_FINITE] = {255, 0, 255}};
  for (int shade = FIRST_SHADE; shade <= LAST_SHADE; shade++) {
    const double place = (N_STOPS - 1) * (shade - 0.5) / LAST_SHADE;
    for (int k = 0, i = (int)place; k < 3; k++)
      palette[shade][k] = (uint8_t)lround(own[i][k] + (place - i) * (own[i + 1][k] - own[i][k]));
  }
  fputs(" preserveAspectRatio=\"none\" href=\"", file);
  CS_TRY(cs_put_png(file, width, height, pixels, (const cs_colour_t *)palette));
  fputs("\"/>\n", file);
  return CS_OK;
}

static cs_status_t print_field(FILE *file, const cs_cut_t *cut, int channel, const cs_axis_t *bar)
{
  CS_SCRATCH(scratch, NULL);
  uint8_t *pixels;
  CS_NEW(&scratch, pixels, cut->width * cut->height);
  for (int row = cut->height - 1, i = 0; row >= 0; row--)
    for (int column = 0; column < cut->width; column++) {
      const double value = shown_at(cut, channel, column, row);
      const double shade = FIRST_SHADE + LAST_SHADE * (value - bar->min) / (bar->max - bar->min);
      pixels[i++] = isfinite(value) ? (uint8_t)cs_min(cs_max(shade, FIRST_SHADE), LAST_SHADE)
                    : value < 0     ? OUTSIDE
                                    : NOT_FINITE;
    }
  return print_image(file, channel, cut->width, cut->height, pixels);
}

static cs_status_t print_bar(FILE *file, int channel, const cs_axis_t *bar, int left, int top)
{
  uint8_t shades[LAST_SHADE];
  for (int i = 0; i < LAST_SHADE; i++)
    shades[i] = (uint8_t)(FIRST_SHADE + i);
  fprintf(file, "<g transform=\"translate(%d %d)\"><image width=\"%d\" height=\"%d\"", left, top, bar->length,
          BAR_HEIGHT);
  CS_TRY(print_image(file, channel, LAST_SHADE, 1, shades));
  cs_axis_print(file, bar, false, BAR_HEIGHT, 0);
  fputs("</g>\n", file);
  return CS_OK;
}

static const char *name_of(int axis)
{
  return (const char *[]){"x", "y", "z"}[axis];
}

static void print_caption(FILE *file, const cs_channels_t *fields, const cs_view_t *view, int channel,
                          const double range[2], double stretch)
{
  fputs("<figcaption>", file);
  cs_put_xml(file, channel == SPEED ? "Speed" : channel == PRESSURE ? "Pressure" : fields->channels[channel].name);
  if (view->body) {
    fputs(" near ", file);
    cs_put_xml(file, view->body);
  }
  if (range[0] <= range[1])
    fprintf(file, " <small>%.4g to %.4g", range[0], range[1]);
  else
    fputs(" <small>not finite", file);
  if (!fields->mesh->unused_axis[view->across])
    fprintf(file, ", at %s = %.4g", name_of(view->across), view->at);
  if (fabs(log(stretch)) > 0.1)
    fprintf(file, ", %s stretched %.1f times", name_of(view->axes[stretch > 1]), fmax(stretch, 1 / stretch));
  fputs("</small></figcaption>\n", file);
}

static cs_status_t print_picture(FILE *file, const cs_channels_t *fields, const cs_cut_t *cut, int channel)
{
  const cs_view_t *view = &cut->view;
  cs_axis_t x = {name_of(view->axes[0]), view->min[0], .max = view->max[0]};
  cs_axis_t y = {name_of(view->axes[1]), view->min[1], .max = view->max[1]}, bar = {.length = CS_PLOT_NARROW};
  double range[2];
  cs_picture_size(view, &x.length, &y.length);
  fit_bar(cut, channel, range, &bar);
  widen_bar(fields, channel, &bar);

  fprintf(file, "<figure%s>", x.length > CS_PLOT_NARROW ? " class=\"wide\"" : "");
  print_caption(file, fields, view, channel, range, aspect_of(view) * y.length / x.length);
  cs_plot_begin(file, &x, &y, BAR_ROOM);
  fprintf(file, "<rect class=\"solid\" width=\"%d\" height=\"%d\"/><image width=\"%d\" height=\"%d\"", x.length,
          y.length, x.length, y.length);
  CS_TRY(print_field(file, cut, channel, &bar));
  if (channel == SPEED)
    CS_TRY(cs_streamlines_print(file, cut, x.length, y.length));
  cs_axis_print(file, &x, false, y.length, 0);
  cs_axis_print(file, &y, true, 0, 0);
  CS_TRY(print_bar(file, channel, &bar, (x.length - bar.length) / 2, y.length + BAR_ROOM + BAR_HEIGHT));
  fputs("</svg></figure>\n", file);
  return CS_OK;
}

cs_status_t cs_pictures_print(FILE *file, const cs_channels_t *fields, const cs_cut_t *cut)
{
  for (int channel = SPEED; channel < cut->n_channels; channel++)
    CS_TRY(print_picture(file, fields, cut, channel));
  return CS_OK;
}
