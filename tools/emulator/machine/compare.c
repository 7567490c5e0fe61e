// Comparisons. The mode is the set of outcomes for which one holds.
#include <math.h>

#include "machine/operation.h"

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

static inline uint64_t holds(uint64_t outcomes, uint64_t less, uint64_t equal, uint64_t greater)
{
  return (less & outcomes / LESS) | (equal & outcomes / EQUAL) | (greater & outcomes / GREATER) |
         (~(less | equal | greater) & outcomes / UNORDERED);
}

#define HOLDS(x, y) holds(mode, (x) < (y), (x) == (y), (x) > (y))

LANEWISE(compare_signed, HOLDS((int64_t)(a << (64 - source.bits)), (int64_t)(b << (64 - source.bits))))
LANEWISE(compare_unsigned, HOLDS(a << (64 - source.bits), b << (64 - source.bits)))
LANEWISE(compare_f32, HOLDS(as_float(a), as_float(b)))
LANEWISE(compare_f64, HOLDS(as_double(a), as_double(b)))

#define CLASS(name) (1 << FP_##name)

LANEWISE(classify, mode >> (bits == 32 ? fpclassify(as_float(a)) : fpclassify(as_double(a))) & 1)

void run_combined(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  const mask_t further = lanes_where(warp, instruction->in[2], instruction->negates_input);
  instruction->inner(warp, instruction, lanes);
  FOR_LANES(lane, lanes) {
    const uint64_t row = 2 * (output(warp, instruction, 0)[lane] & 1) + (further >> lane & 1);
    output(warp, instruction, 0)[lane] = (uint64_t)instruction->combination >> row;
    output(warp, instruction, 1)[lane] = (uint64_t)instruction->combination >> (row ^ 2);
  }
}

#define OF_REALS(name, outcomes)              \
  {"setp." name, "f", compare_f32, outcomes}, \
  {                                           \
    "setp." name, "d", compare_f64, outcomes  \
  }
#define OF_ALL(name, outcomes)                                                                     \
  {"setp." name, "s", compare_signed, outcomes}, {"setp." name, "bu", compare_unsigned, outcomes}, \
      OF_REALS(name, outcomes), OF_REALS(name "u", (outcomes) | UNORDERED)

const operation_t comparisons[] = {OF_ALL("eq", EQUAL),
                                   OF_ALL("ne", LESS | GREATER),
                                   OF_ALL("lt", LESS),
                                   OF_ALL("le", LESS | EQUAL),
                                   OF_ALL("gt", GREATER),
                                   OF_ALL("ge", GREATER | EQUAL),
                                   OF_REALS("num", LESS | EQUAL | GREATER),
                                   OF_REALS("nan", UNORDERED),
                                   {"setp.lo", "u", compare_unsigned, LESS},
                                   {"setp.ls", "u", compare_unsigned, LESS | EQUAL},
                                   {"setp.hi", "u", compare_unsigned, GREATER},
                                   {"setp.hs", "u", compare_unsigned, GREATER | EQUAL},
                                   {"testp.finite", "fd", classify, CLASS(ZERO) | CLASS(SUBNORMAL) | CLASS(NORMAL)},
                                   {"testp.infinite", "fd", classify, CLASS(INFINITE)},
                                   {"testp.number", "fd", classify, ~CLASS(NAN)},
                                   {"testp.notanumber", "fd", classify, CLASS(NAN)},
                                   {"testp.normal", "fd", classify, CLASS(ZERO) | CLASS(NORMAL)},
                                   {"testp.subnormal", "fd", classify, CLASS(SUBNORMAL)},
                                   {0}};
