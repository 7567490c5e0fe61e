#include "ptx/registers.h"

#include <stdlib.h>

// A register is brief if one basic block holds all its uses, and begins them by setting it.
typedef struct {
  bool is_used, is_brief;
  int block, last_use;
  operand_t number; // SINK until it has one
} life_t;

enum { MAX_OPERANDS = 1 + MAX_INPUTS + MAX_OUTPUTS };

// The operands that are the kernel's own registers, inputs first. Returns how many.
static int list_registers(instruction_t *instruction, operand_t *list[MAX_OPERANDS], int *n_read)
{
  int n = 0;
  if (instruction->guard >= N_FIXED_REGISTERS)
    list[n++] = &instruction->guard;
  for (int k = 0; k < instruction->n_in; k++)
    if (instruction->in[k] >= N_FIXED_REGISTERS)
      list[n++] = &instruction->in[k];
  *n_read = n;
  for (int k = 0; k < instruction->n_out; k++)
    if (instruction->out[k] >= N_FIXED_REGISTERS)
      list[n++] = &instruction->out[k];
  return n;
}

static void find_lives(kernel_t *kernel, life_t lives[])
{
  for (int pc = 0, block = 0; pc < kernel->code.n; block += kernel->code.at[pc++].ends_block) {
    instruction_t *instruction = &kernel->code.at[pc];
    operand_t *list[MAX_OPERANDS];
    for (int k = 0, n_read, n = list_registers(instruction, list, &n_read); k < n; k++) {
      life_t *life = &lives[*list[k]];
      if (!life->is_used)
        *life = (life_t){.is_used = true, .is_brief = k >= n_read && instruction->guard == SINK, .block = block};
      life->is_brief &= life->block == block;
      life->last_use = pc;
    }
  }
}

void allocate_registers(kernel_t *kernel)
{
  life_t *lives;
  operand_t *unused;
  NEW(lives, kernel->n_registers);
  NEW(unused, kernel->n_registers);
  find_lives(kernel, lives);
  kernel->n_registers = N_FIXED_REGISTERS;
  for (int pc = 0, n_unused = 0; pc < kernel->code.n; pc++) {
    operand_t *list[MAX_OPERANDS], ending[MAX_OPERANDS];
    int n_ending = 0;
    for (int k = 0, n_read, n = list_registers(&kernel->code.at[pc], list, &n_read); k < n; k++) {
      life_t *life = &lives[*list[k]];
      if (life->number == SINK)
        life->number = life->is_brief && n_unused > 0 ? unused[--n_unused] : kernel->n_registers++;
      *list[k] = life->number;
      if (life->is_brief && life->last_use == pc) {
        ending[n_ending++] = life->number;
        life->is_brief = false;
      }
    }
    while (n_ending > 0)
      unused[n_unused++] = ending[--n_ending];
  }
  free(lives);
  free(unused);
}
