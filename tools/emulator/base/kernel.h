// A kernel, decoded: one array of instructions, with the functions that it calls written out in place.
#pragma once

#include "base/support.h"

enum { WARP = 32, NOWHERE = -1 };

typedef uint32_t mask_t; // a bit for each lane
#define ALL_LANES UINT32_MAX

#define FOR_LANES(lane, mask)                                                                               \
  for (mask_t lane##_rest = (mask), lane; lane##_rest && (lane = (mask_t)__builtin_ctz(lane##_rest), true); \
       lane##_rest &= lane##_rest - 1)

// A register of a warp. A value lies in the low bits, and the others mean nothing. A predicate has one bit.
typedef struct {
  uint64_t lane[WARP];
} row_t;

// A register's number, or the complement of a constant's.
typedef int operand_t;

enum { MAX_INPUTS = 5, MAX_OUTPUTS = 4 };

// The registers that every kernel has.
enum {
  SINK, // stands for the operands that an instruction does not have
  CARRY,
  CLOCK,
  THREAD_ID,
  BLOCK_SIZE = THREAD_ID + 3,
  BLOCK_ID = BLOCK_SIZE + 3,
  GRID_SIZE = BLOCK_ID + 3,
  LANE_ID = GRID_SIZE + 3,
  WARP_ID,
  LANES_EQUAL,
  LANES_BELOW,
  LANES_UP_TO,
  LANES_ABOVE,
  LANES_FROM,
  DYNAMIC_BYTES,
  SPARE_INPUTS,
  SPARE_OUTPUTS = SPARE_INPUTS + MAX_INPUTS,
  N_FIXED_REGISTERS = SPARE_OUTPUTS + MAX_OUTPUTS
};

// Parameters, local memory and each shared variable have a window of their own, so that no overrun reaches a neighbour.
// An address there has 32 bits: the window's number and an offset. Its generic form has WINDOWED set.
enum { PARAMETERS = 1, LOCALS, DYNAMIC_SHARED, STATIC_SHARED, WINDOW_BITS = 20 };
#define WINDOWED UINT64_C(0xffffffff00000000)

typedef struct {
  char kind; // b, u, s as in PTX; f for f32, d for f64, p for a predicate; 0 for none
  uint8_t bits;
} type_t;

typedef enum {
  PLAIN,
  COLLECTIVE, // gathers the lanes that its last input names
  BARRIER,
  BRANCH,
  EXIT
} control_t;

typedef struct warp warp_t;
typedef struct instruction instruction_t;
typedef void action_t(warp_t *warp, const instruction_t *instruction, mask_t lanes);

struct instruction {
  action_t *run;
  action_t *inner; // where run adds a modifier to another action
  operand_t in[MAX_INPUTS], out[MAX_OUTPUTS], guard;
  int n_in, n_out;
  control_t control;
  type_t type, source_type;
  int mode;        // picks among the operations that share an action
  int rounding;    // as in fenv.h
  int combination; // the truth table by which a comparison takes in a predicate
  bool flushes;    // subnormal numbers to zero
  bool saturates;  // to [0, 1], or to an integer's range
  bool windowed;   // its address has 32 bits
  bool polls;      // a loop with it may be waiting for another thread
  bool negates_guard, negates_input;
  bool ends_block;
  int64_t offset; // from the address in the first input

  int target;   // of a branch
  int priority; // lower runs first; only a loop leads to a lower one
  int rejoin;   // at the end of a basic block: its immediate post-dominator
  int frontier; // and the first block of its thread frontier

  const char *text, *file; // the opcode as written, and the source file where known
  int line;
};

typedef struct {
  uint64_t launches, instructions, lane_instructions, branches, divergent_branches, requests, sectors;
  int depth;
} counts_t;

typedef struct {
  size_t offset, size;
} span_t;

typedef struct {
  char *name; // demangled
  LIST(instruction_t) code;
  LIST(row_t) constants;
  LIST(span_t) parameters;
  LIST(span_t) shared;
  size_t parameter_bytes, local_bytes, shared_bytes, max_dynamic_bytes;
  int n_registers, max_threads, architecture;
  counts_t counts;
} kernel_t;
