// Lanes that part at a branch stay apart until a barrier or a .sync instruction gathers them.
#include "divergence/mechanism.h"

static void branch(paths_t *paths, const instruction_t *last, mask_t taken)
{
  const context_t before = paths->stack[--paths->depth];
  stack_enter(paths, before.pc, before.lanes & ~taken);
  stack_enter(paths, last->target, taken);
}

const mechanism_t at_barriers = {"barrier", stack_enter, stack_leave, branch, NULL};
