// A Hilbert curve through a box: points that are close along it are close in space.
#pragma once

#include "cellstride/cs_defs.h"

typedef struct {
  int n_axes, axes[3]; // those along which the box is not flat
  int n_levels;
  cs_real_3_t origin;
  cs_real_t scale;
  struct {
    uint8_t digit, state;
  } steps[24][8]; // by state and octant
} cs_curve_t;

void cs_curve_init(cs_curve_t *curve, const cs_real_t min[3], const cs_real_t max[3]);

// How far along the curve a point is, below 2^63.
uint64_t cs_curve_key(const cs_curve_t *curve, const cs_real_t point[3]);
