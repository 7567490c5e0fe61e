// The names that a kernel's text declares, block by block, and the operands that they stand for.
#pragma once

#include "ptx/module.h"

typedef struct {
  token_t name;
  operand_t operand; // the first register, or the constant that holds an address
  int n_registers;   // of a range, else 0
  bool windowed;
} symbol_t;

// Where a label stands, or a branch to it.
typedef struct {
  token_t name;
  int pc;
} label_t;

typedef struct {
  module_t *module;
  kernel_t *kernel;
  LIST(symbol_t) symbols;
  LIST(label_t) labels, jumps;  // the jumps are those whose label has not been found yet
  LIST(const char *) shared_at; // where each of the kernel's shared variables is declared
  size_t local_bytes;
} names_t;

typedef struct {
  int n_symbols, n_labels, n_jumps;
  size_t local_bytes;
} scope_t;

// Closing resolves the branches to the scope's labels, and forgets its names.
scope_t scope_open(const names_t *names);
void scope_close(names_t *names, scope_t scope);

// A function's own .param variables lie in local memory.
void declare(names_t *names, const declaration_t *declaration);
void declare_kernel_parameter(names_t *names, const declaration_t *declaration);

// Also finds special registers and the module's variables. False if there is no such name.
bool look_up(names_t *names, token_t name, symbol_t *symbol);

operand_t constant(kernel_t *kernel, uint64_t value);
