// The frame of a figure in SVG: its place in the page, and its axes.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// The widths of what is plotted in a figure, of which the page has one or two to a row.
enum { CS_PLOT_WIDE = 1000, CS_PLOT_NARROW = 440 };

typedef struct {
  const char *name; // or NULL
  double min, max;
  int length;
  bool logarithmic; // min and max, like all values on it, are then exponents of ten
} cs_axis_t;

// How far along the axis a value is.
double cs_axis_place(const cs_axis_t *axis, double value);

// Marks round values, along y = level to the right or along x = level upwards from y = length. The marks reach this far
// into the plot, and the labels stand on their other side.
void cs_axis_print(FILE *file, const cs_axis_t *axis, bool upwards, int level, int reach);

// Opens an <svg> whose origin is the plot's top left corner, with this much more room below.
void cs_plot_begin(FILE *file, const cs_axis_t *x, const cs_axis_t *y, int room_below);
