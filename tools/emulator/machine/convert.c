// Conversions between types, and between the forms of an address.
#include <math.h>

#include "machine/operation.h"

enum { AS_IT_IS, NEAREST, TO_ZERO, DOWN, UP };

static inline double real_of(uint64_t x, type_t type, unsigned rounding)
{
  const double value = type.kind == 'f' ? as_float(x) : as_double(x);
  switch (rounding) {
  case NEAREST:
    return nearbyint(value);
  case TO_ZERO:
    return trunc(value);
  case DOWN:
    return floor(value);
  case UP:
    return ceil(value);
  default:
    return value;
  }
}

// A long double holds every 64-bit integer.
static uint64_t clamped(long double x, type_t type)
{
  const uint64_t most = UINT64_MAX >> (64 - type.bits + (type.kind == 's'));
  const int64_t least = type.kind == 's' ? (int64_t)~most : 0;
  return x >= most ? most : x <= least ? (uint64_t)least : x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x;
}

// NaN gives 0 from single precision to 32 bits or fewer, and else the top bit.
static uint64_t integer_of(double x, type_t type, type_t source)
{
  if (isnan(x))
    return source.kind == 'f' && type.bits < 64 ? 0 : extended(UINT64_C(1) << (type.bits - 1), type);
  return clamped(x, type);
}

#define INTEGER(real) (source.kind == 's' ? (real)as_signed(a, source.bits) : (real)as_unsigned(a, source.bits))

LANEWISE(from_signed, extended((uint64_t)as_signed(a, source.bits), type))
LANEWISE(from_unsigned, extended(as_unsigned(a, source.bits), type))
LANEWISE(saturate, clamped(INTEGER(long double), type))
LANEWISE(integer_to_f32, of_float(INTEGER(float)))
LANEWISE(integer_to_f64, of_double(INTEGER(double)))
LANEWISE(real_to_integer, integer_of(real_of(a, source, mode), type, source))
LANEWISE(real_to_f32, (source.kind == 'd' ? bits_of_float : of_float)((float)real_of(a, source, mode)))
LANEWISE(real_to_f64, of_double(real_of(a, source, mode)))

static void between_integers(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  (instruction->saturates                 ? saturate
   : instruction->source_type.kind == 's' ? from_signed
                                          : from_unsigned)(warp, instruction, lanes);
}

static inline uint64_t window_of(uint64_t address)
{
  return (address & WINDOWED) == WINDOWED ? (uint32_t)address >> WINDOW_BITS : 0;
}

LANEWISE(same_address, a)
LANEWISE(to_generic, a | WINDOWED)
LANEWISE(from_generic, (uint32_t)a)
LANEWISE(is_in_window, (window_of(a) < DYNAMIC_SHARED ? window_of(a) : DYNAMIC_SHARED) == mode)

#define ROUNDED(name, mode)                                                  \
  {name, "us:fd", real_to_integer, mode}, {name, "f:fd", real_to_f32, mode}, \
  {                                                                          \
    name, "d:fd", real_to_f64, mode                                          \
  }

const operation_t conversions[] = {{"cvt", "us:us", between_integers},
                                   {"cvt", "f:us", integer_to_f32},
                                   {"cvt", "d:us", integer_to_f64},
                                   ROUNDED("cvt", AS_IT_IS),
                                   ROUNDED("cvt.rni", NEAREST),
                                   ROUNDED("cvt.rzi", TO_ZERO),
                                   ROUNDED("cvt.rmi", DOWN),
                                   ROUNDED("cvt.rpi", UP),
                                   {"cvta.global", "u", same_address},
                                   {"cvta.const", "u", same_address},
                                   {"cvta.shared", "u", to_generic},
                                   {"cvta.local", "u", to_generic},
                                   {"cvta.param", "u", to_generic},
                                   {"cvta.to.global", "u", same_address},
                                   {"cvta.to.const", "u", same_address},
                                   {"cvta.to.shared", "u", from_generic},
                                   {"cvta.to.local", "u", from_generic},
                                   {"cvta.to.param", "u", from_generic},
                                   {"isspacep.global", "", is_in_window, 0},
                                   {"isspacep.param", "", is_in_window, PARAMETERS},
                                   {"isspacep.local", "", is_in_window, LOCALS},
                                   {"isspacep.shared", "", is_in_window, DYNAMIC_SHARED},
                                   {0}};
