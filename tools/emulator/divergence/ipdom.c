// Lanes that part at a branch meet at its immediate post-dominator, the first instruction that all must pass.
#include "divergence/mechanism.h"

static void branch(paths_t *paths, const instruction_t *last, mask_t taken)
{
  context_t *top = running(paths);
  if (taken == top->lanes)
    top->pc = last->target;
  if (taken == top->lanes || !taken)
    return;
  const context_t before = *top;
  if (before.rejoin == last->rejoin)
    paths->depth--; // a context below already waits there
  else
    top->pc = last->rejoin;
  if (before.pc != last->rejoin)
    stack_push(paths, (context_t){before.pc, before.lanes & ~taken, last->rejoin});
  if (last->target != last->rejoin)
    stack_push(paths, (context_t){last->target, taken, last->rejoin});
}

static void reconverge(paths_t *paths)
{
  while (paths->depth > 0 && running(paths)->pc == running(paths)->rejoin)
    paths->depth--;
}

const mechanism_t at_post_dominators = {"ipdom", stack_enter, stack_leave, branch, reconverge};
