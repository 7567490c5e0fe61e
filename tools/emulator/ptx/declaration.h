// The declaration of a variable, a parameter or registers.
#pragma once

#include "base/kernel.h"
#include "ptx/lexer.h"

typedef struct {
  token_t space, name;
  type_t type;
  size_t size, alignment; // the size is 0 for an array without a length
  int n_registers;        // of a range such as %r<8>, else 0
} declaration_t;

// From a name such as u32, without its dot. The kind is 0 for any other word, and for types that the emulator lacks.
type_t type_named(token_t name);

// Reads from the state space to the end of the first name; then a further name, after its comma.
declaration_t take_declaration(token_t *token);
void take_declarator(token_t *token, declaration_t *declaration);
