// How the lanes of a warp part at a branch and meet again. A mechanism knows only the lanes that can run: those that
// wait at a barrier or a .sync instruction, or give way in a spin, leave it and enter again later.
#pragma once

#include "base/kernel.h"

// Lanes that are together.
typedef struct {
  int pc;
  mask_t lanes;
  int rejoin; // where they stop to wait for others
} context_t;

typedef struct {
  const instruction_t *code;
  context_t stack[2 * WARP]; // the top one runs
  int depth;
  int counter[WARP]; // where each disabled lane waits, for a mechanism that keeps such counters
  mask_t disabled;
} paths_t;

typedef struct {
  const char *name;

  // Lanes start, or come from a barrier. None is running.
  void (*enter)(paths_t *paths, int pc, mask_t lanes);

  // Running lanes exit, or go to a barrier.
  void (*leave)(paths_t *paths, mask_t lanes);

  // The running lanes end a basic block. Those that are not taken to the instruction's target go on at their pc.
  void (*branch)(paths_t *paths, const instruction_t *last, mask_t taken);

  // Follows the calls above, and settles who runs next. NULL if they leave nothing to settle.
  void (*reconverge)(paths_t *paths);
} mechanism_t;

extern const mechanism_t at_post_dominators, at_barriers, with_counters, with_sorted_stack;

// The first is the default, and the last NULL.
extern const mechanism_t *const mechanisms[];

// NULL if there is none.
const mechanism_t *mechanism_named(const char *name);

// The next instruction and its lanes.
static inline context_t *running(paths_t *paths)
{
  return &paths->stack[paths->depth - 1];
}

// What the mechanisms with a stack share. A context without lanes is dropped.
void stack_push(paths_t *paths, context_t context);
void stack_enter(paths_t *paths, int pc, mask_t lanes);
void stack_leave(paths_t *paths, mask_t lanes);
