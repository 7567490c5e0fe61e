// The curve is a state machine. A state is the corner at which the curve enters a cube and the axis along which it
// leaves, as in Hamilton's "Compact Hilbert Indices".
#include "mesh/curve.h"

#include <math.h>

static const cs_real_t FLAT = 1e-9;

static int rotate_left(int bits, int by, int width)
{
  by %= width;
  return (bits << by | bits >> (width - by)) & ((1 << width) - 1);
}

static int gray(int digit)
{
  return digit ^ digit >> 1;
}

static void make_steps(cs_curve_t *curve)
{
  const int n = curve->n_axes;
  for (int state = 0; state < n << n; state++)
    for (int digit = 0; digit < 1 << n; digit++) {
      const int entry = state / n, axis = state % n;
      const int octant = rotate_left(gray(digit), axis + 1, n) ^ entry;
      const int child_entry = digit == 0 ? 0 : gray((digit - 1) & ~1);
      const int child_axis = digit == 0 ? 0 : __builtin_ctz(~(unsigned)((digit - 1) | 1));
      curve->steps[state][octant].digit = (uint8_t)digit;
      curve->steps[state][octant].state =
          (uint8_t)((entry ^ rotate_left(child_entry, axis + 1, n)) * n + (axis + child_axis + 1) % n);
    }
}

void cs_curve_init(cs_curve_t *curve, const cs_real_t min[3], const cs_real_t max[3])
{
  *curve = (cs_curve_t){.origin = {min[0], min[1], min[2]}};
  const cs_real_t size = fmax(max[0] - min[0], fmax(max[1] - min[1], max[2] - min[2]));
  for (int a = 2; a >= 0; a--) // so that the first cuts are across z, and leave rows along x whole
    if (max[a] - min[a] > FLAT * size)
      curve->axes[curve->n_axes++] = a;
  if (curve->n_axes == 0)
    return;
  curve->n_levels = curve->n_axes == 3 ? 21 : 31;
  curve->scale = ldexp(1, curve->n_levels) / size;
  make_steps(curve);
}

uint64_t cs_curve_key(const cs_curve_t *curve, const cs_real_t point[3])
{
  const cs_real_t last = (cs_real_t)((1U << curve->n_levels) - 1);
  uint32_t at[3] = {0};
  for (int i = 0; i < curve->n_axes; i++) {
    const cs_real_t x = (point[curve->axes[i]] - curve->origin[curve->axes[i]]) * curve->scale;
    at[i] = (uint32_t)(x > last ? last : x > 0 ? x : 0);
  }
  uint64_t key = 0;
  for (int level = curve->n_levels - 1, state = 0; level >= 0; level--) {
    const uint32_t octant = (at[0] >> level & 1) | (at[1] >> level & 1) << 1 | (at[2] >> level & 1) << 2;
    key = key << curve->n_axes | curve->steps[state][octant].digit;
    state = curve->steps[state][octant].state;
  }
  return key;
}
