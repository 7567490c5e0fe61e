// A warp, and the block that it belongs to.
#pragma once

#include "base/memory.h"
#include "divergence/mechanism.h"

// A whole warp's loop becomes vector instructions, in a second version for processors that have wide ones.
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

typedef struct {
  kernel_t *kernel;
  const mechanism_t *mechanism;
  region_t *windows; // by number; local memory is that of the first warp
  int n_windows;
} block_t;

struct warp {
  const block_t *block;
  row_t *registers;
  const row_t *constants;
  char *locals;
  paths_t paths;
  mask_t alive;
  mask_t ready, gathering, at_barrier; // the living lanes that the mechanism does not hold
  int place[WARP];                     // the instruction that each of those is at
  int patience;                        // with the running lanes' loops, before they give way
};

static inline const uint64_t *values_of(const warp_t *warp, operand_t operand)
{
  return (operand < 0 ? warp->constants + ~operand : warp->registers + operand)->lane;
}

static inline const uint64_t *input(const warp_t *warp, const instruction_t *instruction, int k)
{
  return values_of(warp, instruction->in[k]);
}

static inline uint64_t *output(const warp_t *warp, const instruction_t *instruction, int k)
{
  return warp->registers[instruction->out[k]].lane;
}

static inline const instruction_t *awaited(const warp_t *warp, mask_t lane)
{
  return &warp->paths.code[warp->place[lane]];
}

static inline mask_t first_lane(mask_t lanes)
{
  return (mask_t)__builtin_ctz(lanes);
}

// All ones if the lane is among these, else 0: loops over a whole warp choose by it, and need no branch.
static inline uint64_t among(uint64_t lane, mask_t lanes)
{
  return -((uint64_t)lanes >> lane & 1);
}

// The lanes where a predicate holds.
static inline mask_t lanes_where(const warp_t *warp, operand_t predicate, bool negated)
{
  const uint64_t *holds = values_of(warp, predicate);
  uint64_t lanes = 0;
  for (uint64_t lane = 0; lane < WARP; lane++)
    lanes |= (holds[lane] & 1) << lane;
  return (mask_t)(negated ? ~lanes : lanes);
}

// Runs the ready lanes until each has exited, waits, or has given way.
void warp_run(warp_t *warp);

// Makes waiting lanes ready for the instruction after theirs.
void warp_release(warp_t *warp, mask_t lanes);

// Stops the program, naming the kernel, the thread and the source line.
__attribute__((noreturn, format(printf, 4, 5))) void fault(const warp_t *warp, const instruction_t *instruction,
                                                           mask_t lane, const char *format, ...);
