// Floating-point arithmetic. Where the GPU approximates, the result here is the accurate one.
#include <fenv.h>
#include <math.h>

#include "machine/operation.h"

// A NaN is passed over, and -0 lies below +0.
static inline bool first_is_extreme(double a, double b, bool least)
{
  return isnan(b) || (a == b ? !signbit(a) != least : least ? a < b : a > b);
}

// Defines an operation on x, y and z in both precisions.
#define REAL(name, in_single, in_double)                                                                \
  LANEWISE(name##_f32, ({                                                                               \
             __attribute__((unused)) const float x = as_float(a), y = as_float(b), z = as_float(c);     \
             of_float(in_single);                                                                       \
           }))                                                                                          \
  LANEWISE(name##_f64, ({                                                                               \
             __attribute__((unused)) const double x = as_double(a), y = as_double(b), z = as_double(c); \
             of_double(in_double);                                                                      \
           }))
#define ALIKE(name, expression) REAL(name, expression, expression)

ALIKE(add, x + y)
ALIKE(subtract, x - y)
ALIKE(multiply, (x * y))
ALIKE(divide, x / y)
ALIKE(negate, -x)
ALIKE(invert, 1 / x)
ALIKE(extreme, first_is_extreme(x, y, mode == MIN) ? x : y)
REAL(absolute, fabsf(x), fabs(x))
REAL(fuse, fmaf(x, y, z), fma(x, y, z))
REAL(root, sqrtf(x), sqrt(x))
REAL(inverse_root, (float)(1 / sqrt((double)x)), 1 / sqrt(x))
LANEWISE(copy_sign, (a & UINT64_C(1) << (bits - 1)) | as_unsigned(b, bits - 1))

enum { SINE, COSINE, POWER_OF_2, LOGARITHM, TANH };
static double (*const functions[])(double) = {sin, cos, exp2, log2, tanh};

LANEWISE(apply, of_float((float)functions[mode](as_float(a))))

static double saturated(double x)
{
  return x > 1 ? 1 : x > 0 ? x : 0;
}

void run_modified(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  instruction_t plain = *instruction;
  for (int k = 0; plain.flushes && plain.source_type.kind == 'f' && k < plain.n_in; k++) {
    plain.in[k] = SPARE_INPUTS + k;
    FOR_LANES(lane, lanes)
      warp->registers[plain.in[k]].lane[lane] = flushed(input(warp, instruction, k)[lane]);
  }
  fesetround(plain.rounding);
  plain.inner(warp, &plain, lanes);
  fesetround(FE_TONEAREST);

  uint64_t *const out = output(warp, &plain, 0);
  FOR_LANES(lane, lanes) {
    if (plain.flushes && plain.type.kind == 'f')
      out[lane] = flushed(out[lane]);
    if (plain.saturates && plain.type.kind == 'f')
      out[lane] = of_float((float)saturated(as_float(out[lane])));
    if (plain.saturates && plain.type.kind == 'd')
      out[lane] = of_double(saturated(as_double(out[lane])));
  }
}

#define BOTH(opcode, name, mode)   \
  {opcode, "f", name##_f32, mode}, \
  {                                \
    opcode, "d", name##_f64, mode  \
  }

const operation_t real_operations[] = {BOTH("add", add, 0),
                                       BOTH("sub", subtract, 0),
                                       BOTH("mul", multiply, 0),
                                       BOTH("fma", fuse, 0),
                                       BOTH("mad", fuse, 0),
                                       BOTH("div", divide, 0),
                                       BOTH("rcp", invert, 0),
                                       BOTH("neg", negate, 0),
                                       BOTH("abs", absolute, 0),
                                       BOTH("min", extreme, MIN),
                                       BOTH("max", extreme, MAX),
                                       BOTH("sqrt", root, 0),
                                       BOTH("rsqrt", inverse_root, 0),
                                       {"copysign", "fd", copy_sign},
                                       {"sin", "f", apply, SINE},
                                       {"cos", "f", apply, COSINE},
                                       {"ex2", "f", apply, POWER_OF_2},
                                       {"lg2", "f", apply, LOGARITHM},
                                       {"tanh", "f", apply, TANH},
                                       {0}};
