// A unit of PTX. It is indexed when first used, and a variable gets its memory when first named.
#pragma once

#include "ptx/declaration.h"

typedef struct {
  token_t name;
  token_t header; // what follows .entry or .func
} function_t;

typedef struct {
  declaration_t declaration;
  token_t rest; // its initial value, if any
  uint64_t address;
} variable_t;

typedef struct {
  const char *text; // NULL where there is no PTX to read
  const char *lack; // and then why
  bool is_indexed;
  int architecture;
  LIST(function_t) functions;
  LIST(variable_t) variables;
  LIST(char *) files; // by their numbers in .loc
} module_t;

// Of a fat binary or a PTX text, which must outlive the module.
module_t *module_create(const void *image);

// NULL if the module does not define it.
const function_t *module_function(module_t *module, token_t name);
variable_t *module_variable(module_t *module, token_t name);

// Of a variable in global or constant memory.
uint64_t variable_address(module_t *module, variable_t *variable);
