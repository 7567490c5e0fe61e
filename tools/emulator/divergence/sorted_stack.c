// Thread frontiers with a sorted stack: the context that is furthest behind runs, and contexts at one place are one.
#include <string.h>

#include "divergence/mechanism.h"

static void insert(paths_t *paths, int pc, mask_t lanes)
{
  if (!lanes)
    return;
  context_t *const stack = paths->stack;
  int place = paths->depth;
  while (place > 0 && paths->code[stack[place - 1].pc].priority < paths->code[pc].priority)
    place--;
  if (place > 0 && stack[place - 1].pc == pc) {
    stack[place - 1].lanes |= lanes;
    return;
  }
  memmove(&stack[place + 1], &stack[place], (size_t)(paths->depth++ - place) * sizeof *stack);
  stack[place] = (context_t){pc, lanes, NOWHERE};
}

static void branch(paths_t *paths, const instruction_t *last, mask_t taken)
{
  const context_t before = paths->stack[--paths->depth];
  insert(paths, before.pc, before.lanes & ~taken);
  insert(paths, last->target, taken);
}

const mechanism_t with_sorted_stack = {"sorted-stack", insert, stack_leave, branch, NULL};
