// Integer arithmetic, logic and moves. One action serves every width.
#include "machine/operation.h"

#define U(x) as_unsigned(x, bits)
#define S(x) as_signed(x, bits)

typedef __int128 wide_t;

static inline wide_t widened(uint64_t x, type_t type)
{
  return type.kind == 's' ? (wide_t)as_signed(x, type.bits) : (wide_t)as_unsigned(x, type.bits);
}

static inline uint64_t high_product(uint64_t a, uint64_t b, type_t type)
{
  return (uint64_t)((unsigned __int128)widened(a, type) * (unsigned __int128)widened(b, type) >> type.bits);
}

static inline uint64_t product_24(uint64_t a, uint64_t b, type_t type, unsigned shift)
{
  type.bits = 24;
  return extended(a, type) * extended(b, type) >> shift;
}

static inline uint64_t distance(wide_t a, wide_t b)
{
  return (uint64_t)(a < b ? b - a : a - b);
}

static inline uint64_t low_ones(uint64_t count)
{
  return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline uint64_t at_most(uint64_t x, uint64_t most)
{
  return (uint32_t)x < most ? (uint32_t)x : most;
}

static uint64_t reversed(uint64_t x, unsigned bits)
{
  uint64_t result = 0;
  for (unsigned k = 0; k < bits; k++)
    result = result << 1 | (x >> k & 1);
  return result;
}

// The place of the highest bit that is no sign bit, or its distance from the top.
static uint64_t find_bit(uint64_t x, type_t type, bool from_top)
{
  x = type.kind == 's' && as_signed(x, type.bits) < 0 ? ~extended(x, type) : extended(x, type);
  if (!x)
    return UINT32_MAX;
  const int place = 63 - __builtin_clzll(x);
  return (uint64_t)(from_top ? type.bits - 1 - place : place);
}

static uint64_t extract_field(uint64_t x, uint8_t start, uint8_t length, type_t type)
{
  if (!length)
    return 0;
  const uint64_t field = (uint64_t)(widened(x, type) >> at_most(start, 64));
  return extended(field, (type_t){type.kind, (uint8_t)at_most(length, 64)});
}

static uint64_t insert_field(uint64_t field, uint64_t x, uint8_t start, uint8_t length)
{
  return start >= 64 ? x : (x & ~(low_ones(length) << start)) | (field & low_ones(length)) << start;
}

static uint64_t permute_bytes(uint64_t bytes, uint64_t selectors)
{
  uint64_t result = 0;
  for (int k = 0; k < 4; k++, selectors >>= 4) {
    const uint64_t byte = bytes >> 8 * (selectors & 7) & 0xff;
    result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << 8 * k;
  }
  return result;
}

static inline uint64_t look_up(uint64_t a, uint64_t b, uint64_t c, uint64_t table)
{
  uint64_t result = 0;
  for (int row = 0; row < 8; row++)
    result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) & -(table >> row & 1);
  return result;
}

enum { WRAP, CLAMP };

#define PAIR(high, low) ((high) << 32 | (uint32_t)(low))
#define AMOUNT(x) (mode == CLAMP ? at_most(x, 32) : (x) % 32)

LANEWISE(copy, a)
LANEWISE(add, a + b)
LANEWISE(subtract, a - b)
LANEWISE(negate, -a)
LANEWISE(absolute, S(a) < 0 ? -a : a)
LANEWISE(multiply, (a * b))
LANEWISE(multiply_add, (a * b) + c)
LANEWISE(multiply_high, high_product(a, b, type) + (mode ? c : 0))
LANEWISE(multiply_wide_signed, (uint64_t)(S(a) * S(b)) + (mode ? c : 0))
LANEWISE(multiply_wide_unsigned, U(a) * U(b) + (mode ? c : 0))
LANEWISE(multiply_24, product_24(a, b, type, mode))
LANEWISE(multiply_add_24, product_24(a, b, type, mode) + c)
LANEWISE(add_distance, distance(widened(a, type), widened(b, type)) + c)
LANEWISE(divide_signed, S(b) == 0 ? UINT64_MAX : S(b) == -1 ? -a : (uint64_t)(S(a) / S(b)))
LANEWISE(divide_unsigned, U(b) ? U(a) / U(b) : UINT64_MAX)
LANEWISE(remainder_signed, S(b) == 0 ? -1 : S(b) == -1 ? 0 : S(a) % S(b))
LANEWISE(remainder_unsigned, U(b) ? U(a) % U(b) : UINT64_MAX)
LANEWISE(extreme_signed, (S(a) < S(b)) == (mode == MIN) ? a : b)
LANEWISE(extreme_unsigned, (U(a) < U(b)) == (mode == MIN) ? a : b)
LANEWISE(bitwise_and, (a & b))
LANEWISE(bitwise_or, a | b)
LANEWISE(bitwise_xor, a ^ b)
LANEWISE(bitwise_not, ~a)
LANEWISE(logical_not, U(a) == 0)
LANEWISE(any_logic, look_up(a, b, c, d))
LANEWISE(choose, c & 1 ? a : b)
LANEWISE(shift_left, (uint32_t)b < 64 ? a << b % 64 : 0)
LANEWISE(shift_right_unsigned, (uint32_t)b < 64 ? U(a) >> b % 64 : 0)
LANEWISE(shift_right_signed, S(a) >> at_most(b, 63))
LANEWISE(funnel_left, PAIR(b, a) << AMOUNT(c) >> 32)
LANEWISE(funnel_right, PAIR(b, a) >> AMOUNT(c))
LANEWISE(make_mask, low_ones(AMOUNT(b)) << AMOUNT(a))
LANEWISE(count_ones, __builtin_popcountll(U(a)))
LANEWISE(count_leading_zeros, U(a) ? (unsigned)__builtin_clzll(U(a)) - (64 - bits) : bits)
LANEWISE(reverse, reversed(a, bits))
LANEWISE(find, find_bit(a, type, mode))
LANEWISE(extract, extract_field(a, (uint8_t)b, (uint8_t)c, type))
LANEWISE(insert, insert_field(a, b, (uint8_t)c, (uint8_t)d))
LANEWISE(permute, permute_bytes(PAIR(b, a), c))

// Packs several inputs into one output, or the reverse.
VECTORISED static void move_parts(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  const unsigned in_bits = instruction->type.bits / (unsigned)instruction->n_in;
  const unsigned out_bits = instruction->type.bits / (unsigned)instruction->n_out;
  uint64_t whole[WARP];
  memcpy(whole, input(warp, instruction, instruction->n_in - 1), sizeof whole);
  for (int k = instruction->n_in - 2; k >= 0; k--) {
    const uint64_t *part = input(warp, instruction, k);
    for (int lane = 0; lane < WARP; lane++)
      whole[lane] = whole[lane] << in_bits | as_unsigned(part[lane], in_bits);
  }
  for (int k = 0; k < instruction->n_out; k++) {
    set_lanes(output(warp, instruction, k), whole, lanes);
    for (int lane = 0; lane < WARP; lane++)
      whole[lane] >>= out_bits % 64;
  }
}

static void move(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  (instruction->n_in == 1 && instruction->n_out == 1 ? copy : move_parts)(warp, instruction, lanes);
}

enum { CARRY_IN = 1, CARRY_OUT = 2, MINUS = 4, LOW_PRODUCT = 8, HIGH_PRODUCT = 16 };

static void add_with_carry(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  const int mode = instruction->mode;
  const unsigned bits = instruction->type.bits;
  uint64_t *const carry = warp->registers[CARRY].lane;
  FOR_LANES(lane, lanes) {
    const uint64_t a = input(warp, instruction, 0)[lane], b = input(warp, instruction, 1)[lane];
    const wide_t first = U(mode & LOW_PRODUCT    ? a * b
                           : mode & HIGH_PRODUCT ? high_product(a, b, instruction->type)
                                                 : a);
    const wide_t second =
        (wide_t)U(input(warp, instruction, instruction->n_in - 1)[lane]) + (mode & CARRY_IN ? carry[lane] : 0);
    const wide_t sum = mode & MINUS ? first - second : first + second;
    output(warp, instruction, 0)[lane] = (uint64_t)sum;
    if (mode & CARRY_OUT)
      carry[lane] = (uint64_t)(sum >> bits) & 1;
  }
}

const operation_t integer_operations[] = {{"mov", "pbusfd", move},
                                          {"selp", "busfd", choose},
                                          {"add", "us", add},
                                          {"sub", "us", subtract},
                                          {"neg", "s", negate},
                                          {"abs", "s", absolute},
                                          {"mul.lo", "us", multiply},
                                          {"mad.lo", "us", multiply_add},
                                          {"mul.hi", "us", multiply_high, false},
                                          {"mad.hi", "us", multiply_high, true},
                                          {"mul.wide", "s", multiply_wide_signed, false},
                                          {"mad.wide", "s", multiply_wide_signed, true},
                                          {"mul.wide", "u", multiply_wide_unsigned, false},
                                          {"mad.wide", "u", multiply_wide_unsigned, true},
                                          {"mul24.lo", "us", multiply_24, 0},
                                          {"mul24.hi", "us", multiply_24, 16},
                                          {"mad24.lo", "us", multiply_add_24, 0},
                                          {"mad24.hi", "us", multiply_add_24, 16},
                                          {"sad", "us", add_distance},
                                          {"div", "s", divide_signed},
                                          {"div", "u", divide_unsigned},
                                          {"rem", "s", remainder_signed},
                                          {"rem", "u", remainder_unsigned},
                                          {"min", "s", extreme_signed, MIN},
                                          {"max", "s", extreme_signed, MAX},
                                          {"min", "u", extreme_unsigned, MIN},
                                          {"max", "u", extreme_unsigned, MAX},
                                          {"add.cc", "us", add_with_carry, CARRY_OUT},
                                          {"addc", "us", add_with_carry, CARRY_IN},
                                          {"addc.cc", "us", add_with_carry, CARRY_IN | CARRY_OUT},
                                          {"sub.cc", "us", add_with_carry, MINUS | CARRY_OUT},
                                          {"subc", "us", add_with_carry, MINUS | CARRY_IN},
                                          {"subc.cc", "us", add_with_carry, MINUS | CARRY_IN | CARRY_OUT},
                                          {"mad.lo.cc", "us", add_with_carry, LOW_PRODUCT | CARRY_OUT},
                                          {"madc.lo", "us", add_with_carry, LOW_PRODUCT | CARRY_IN},
                                          {"madc.lo.cc", "us", add_with_carry, LOW_PRODUCT | CARRY_IN | CARRY_OUT},
                                          {"mad.hi.cc", "us", add_with_carry, HIGH_PRODUCT | CARRY_OUT},
                                          {"madc.hi", "us", add_with_carry, HIGH_PRODUCT | CARRY_IN},
                                          {"madc.hi.cc", "us", add_with_carry, HIGH_PRODUCT | CARRY_IN | CARRY_OUT},
                                          {"and", "pb", bitwise_and},
                                          {"or", "pb", bitwise_or},
                                          {"xor", "pb", bitwise_xor},
                                          {"not", "pb", bitwise_not},
                                          {"cnot", "b", logical_not},
                                          {"lop3", "b", any_logic},
                                          {"shl", "b", shift_left},
                                          {"shr", "bu", shift_right_unsigned},
                                          {"shr", "s", shift_right_signed},
                                          {"shf.l.wrap", "b", funnel_left, WRAP},
                                          {"shf.l.clamp", "b", funnel_left, CLAMP},
                                          {"shf.r.wrap", "b", funnel_right, WRAP},
                                          {"shf.r.clamp", "b", funnel_right, CLAMP},
                                          {"bmsk.wrap", "b", make_mask, WRAP},
                                          {"bmsk.clamp", "b", make_mask, CLAMP},
                                          {"popc", "b", count_ones},
                                          {"clz", "b", count_leading_zeros},
                                          {"brev", "b", reverse},
                                          {"bfind", "us", find, false},
                                          {"bfind.shiftamt", "us", find, true},
                                          {"bfe", "us", extract},
                                          {"bfi", "b", insert},
                                          {"prmt", "b", permute},
                                          {0}};
