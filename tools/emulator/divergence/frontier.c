// Thread frontiers with a counter for each thread, as in Intel's Gen6. A lane runs while its counter equals the warp's.
// Such hardware cannot tell where lanes wait, so the warp skips no block where some might, and may run it with none.
#include "divergence/mechanism.h"

static void disable(paths_t *paths, int pc, mask_t lanes)
{
  FOR_LANES(lane, lanes)
    paths->counter[lane] = pc;
  paths->disabled |= lanes;
}

static void enter(paths_t *paths, int pc, mask_t lanes)
{
  disable(paths, pc, lanes);
  paths->stack[0] = (context_t){NOWHERE, 0, NOWHERE};
}

static void leave(paths_t *paths, mask_t lanes)
{
  paths->stack[0].lanes &= ~lanes;
  if (!paths->stack[0].lanes)
    paths->stack[0].pc = NOWHERE;
}

static void branch(paths_t *paths, const instruction_t *last, mask_t taken)
{
  disable(paths, paths->stack[0].pc, paths->stack[0].lanes & ~taken);
  disable(paths, last->target, taken);
  paths->stack[0] = (context_t){last->frontier, 0, NOWHERE};
}

static void reconverge(paths_t *paths)
{
  context_t *const warp = &paths->stack[0];
  paths->depth = warp->lanes || paths->disabled;
  if (warp->lanes)
    return;
  FOR_LANES(lane, paths->disabled) {
    const int pc = paths->counter[lane];
    if (pc != warp->pc && (warp->pc == NOWHERE || paths->code[pc].priority < paths->code[warp->pc].priority))
      *warp = (context_t){pc, 0, NOWHERE};
    warp->lanes |= (mask_t)(pc == warp->pc) << lane;
  }
  paths->disabled &= ~warp->lanes;
}

const mechanism_t with_counters = {"frontier", enter, leave, branch, reconverge};
