// The tables of operations, and what their actions share.
#pragma once

#include <string.h>

#include "machine/warp.h"

typedef struct {
  const char *name;  // the opcode without its types, and without the modifiers that many operations take
  const char *kinds; // of its first type; "" where it has none. A conversion's source follows a colon.
  action_t *run;
  int mode;
  control_t control;
  bool has_no_output;
} operation_t;

// Each ends with an empty row.
extern const operation_t integer_operations[], real_operations[], comparisons[], conversions[], memory_operations[],
    collective_operations[], control_operations[], device_functions[];

enum { VOTE_BALLOT, VOTE_ALL, VOTE_ANY, VOTE_UNIFORM };

// What atomics and reductions over a warp do with two values.
typedef enum { ADD, MIN, MAX, AND, OR, XOR, INCREMENT, DECREMENT, EXCHANGE, COMPARE_AND_SWAP } merge_t;
uint64_t merge(merge_t how, type_t type, uint64_t old, uint64_t value, uint64_t replacement);

// These run an instruction's inner action: with its rounding, flushing and saturation; with a comparison's further
// operands; and with the clock set.
action_t run_modified, run_combined, run_with_clock;

action_t run_missing;

// The bytes at a generic address, checked as for a load.
char *bytes_for(const warp_t *warp, const instruction_t *instruction, mask_t lane, uint64_t address, size_t size);

static inline void broadcast(uint64_t row[], uint64_t value, mask_t lanes)
{
  if (lanes == ALL_LANES)
    for (int lane = 0; lane < WARP; lane++)
      row[lane] = value;
  else
    FOR_LANES(lane, lanes)
      row[lane] = value;
}

static inline void set_lanes(uint64_t *restrict row, const uint64_t *restrict values, mask_t lanes)
{
  for (uint64_t lane = 0; lane < WARP; lane++)
    row[lane] = (values[lane] & among(lane, lanes)) | (row[lane] & ~among(lane, lanes));
}

static inline uint64_t as_unsigned(uint64_t x, unsigned bits)
{
  return x << (64 - bits) >> (64 - bits);
}

static inline int64_t as_signed(uint64_t x, unsigned bits)
{
  return (int64_t)(x << (64 - bits)) >> (64 - bits);
}

static inline uint64_t extended(uint64_t x, type_t type)
{
  return type.kind == 's' ? (uint64_t)as_signed(x, type.bits) : as_unsigned(x, type.bits);
}

// clang-format off
#define BIT_CAST(from, to, x) (union { from before; to after; }){x}.after
// clang-format on

static inline float as_float(uint64_t x)
{
  return BIT_CAST(uint32_t, float, (uint32_t)x);
}

static inline double as_double(uint64_t x)
{
  return BIT_CAST(uint64_t, double, x);
}

static inline uint64_t bits_of_float(float x)
{
  return BIT_CAST(float, uint32_t, x);
}

// The GPU's arithmetic gives one NaN in single precision.
static inline uint64_t of_float(float x)
{
  return x == x ? bits_of_float(x) : INT32_MAX;
}

static inline uint64_t of_double(double x)
{
  return BIT_CAST(double, uint64_t, x);
}

// Of a float: a subnormal one becomes a zero of its sign.
static inline uint64_t flushed(uint64_t x)
{
  return x & 0x7f800000 ? x : x & 0x80000000;
}

enum { FEW_LANES = 6 }; // more are cheaper to compute all at once, the idle ones too

// Defines an action by a lane's result: an expression of its inputs a, b, c and d, and of the instruction's type, bits,
// source type and mode.
#define LANEWISE(name, ...)                                                                           \
  VECTORISED static void name(warp_t *warp, const instruction_t *instruction, mask_t lanes)           \
  {                                                                                                   \
    const uint64_t *const in[] = {input(warp, instruction, 0), input(warp, instruction, 1),           \
                                  input(warp, instruction, 2), input(warp, instruction, 3)};          \
    uint64_t *const out = output(warp, instruction, 0);                                               \
    __attribute__((unused)) const type_t type = instruction->type, source = instruction->source_type; \
    __attribute__((unused)) const unsigned bits = type.bits, mode = (unsigned)instruction->mode;      \
    if (__builtin_popcount(lanes) <= FEW_LANES) {                                                     \
      FOR_LANES(lane, lanes)                                                                          \
        out[lane] = RESULT_OF_LANE_(__VA_ARGS__);                                                     \
      return;                                                                                         \
    }                                                                                                 \
    _Pragma("omp simd") for (uint64_t lane = 0; lane < WARP; lane++)                                  \
    {                                                                                                 \
      const uint64_t changes = among(lane, lanes);                                                    \
      out[lane] = (RESULT_OF_LANE_(__VA_ARGS__) & changes) | (out[lane] & ~changes);                  \
    }                                                                                                 \
  }

#define RESULT_OF_LANE_(...)                                                                                   \
  ({                                                                                                           \
    __attribute__((unused)) const uint64_t a = in[0][lane], b = in[1][lane], c = in[2][lane], d = in[3][lane]; \
    (uint64_t)(__VA_ARGS__);                                                                                   \
  })
