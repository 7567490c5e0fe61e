#include "divergence/mechanism.h"

#include <string.h>

const mechanism_t *const mechanisms[] = {&at_post_dominators, &at_barriers, &with_counters, &with_sorted_stack, NULL};

const mechanism_t *mechanism_named(const char *name)
{
  const mechanism_t *const *mechanism = mechanisms;
  while (*mechanism && strcmp((*mechanism)->name, name) != 0)
    mechanism++;
  return *mechanism;
}

void stack_push(paths_t *paths, context_t context)
{
  if (context.lanes)
    paths->stack[paths->depth++] = context;
}

void stack_enter(paths_t *paths, int pc, mask_t lanes)
{
  stack_push(paths, (context_t){pc, lanes, NOWHERE});
}

void stack_leave(paths_t *paths, mask_t lanes)
{
  const int depth = paths->depth;
  paths->depth = 0;
  for (int k = 0; k < depth; k++) {
    paths->stack[k].lanes &= ~lanes;
    stack_push(paths, paths->stack[k]);
  }
}
