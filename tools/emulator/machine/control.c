// Branches, barriers and fences. Kernels run one at a time and memory is never stale, so most need no action.
#include <time.h>

#include "machine/operation.h"

static void do_nothing(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
}

static void trap(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  fault(warp, instruction, first_lane(lanes), "the kernel aborts");
}

void run_missing(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  fault(warp, instruction, first_lane(lanes), "the emulator lacks %s", instruction->text);
}

// A cycle is a nanosecond.
void run_with_clock(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  broadcast(warp->registers[CLOCK].lane, (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec, lanes);
  instruction->inner(warp, instruction, lanes);
}

#define BARRIERS(name)                                                                             \
  {name ".sync", "", NULL, 0, BARRIER, true}, {name ".red.popc", "u", NULL, VOTE_BALLOT, BARRIER}, \
      {name ".red.and", "p", NULL, VOTE_ALL, BARRIER},                                             \
  {                                                                                                \
    name ".red.or", "p", NULL, VOTE_ANY, BARRIER                                                   \
  }

const operation_t control_operations[] = {{"bra", "", NULL, 0, BRANCH, true},
                                          {"bra.uni", "", NULL, 0, BRANCH, true},
                                          {"exit", "", NULL, 0, EXIT, true},
                                          {"trap", "", trap, .has_no_output = true},
                                          BARRIERS("bar"),
                                          BARRIERS("barrier"),
                                          {"bar.warp.sync", "", do_nothing, 0, COLLECTIVE, true},
                                          {"membar", "", do_nothing, .has_no_output = true},
                                          {"fence", "", do_nothing, .has_no_output = true},
                                          {"nanosleep", "u", do_nothing, .has_no_output = true},
                                          {"prefetch", "", do_nothing, .has_no_output = true},
                                          {"griddepcontrol.wait", "", do_nothing, .has_no_output = true},
                                          {"griddepcontrol.launch_dependents", "", do_nothing, .has_no_output = true},
                                          {0}};
