// The parsed form of a formula: a tree, listed with each node after its operands. The last is the result.
#pragma once

#include <stdatomic.h>

#include "cellstride/cs_formula.h"
#include "rtc/operations.h"

typedef struct {
  const char *spelling;
  int n_operands;
  const char *code; // of a, b and c
} cs_operation_t;

extern const cs_operation_t cs_operations[CS_N_OPERATIONS];

typedef struct {
  cs_op_t op;
  int operands[3];
  double number;
  int name_start, name_length; // of a field, in the text
} cs_node_t;

struct cs_formula {
  atomic_int n_owners;
  char *text;
  char *place; // "file:line:column"
  int n_nodes;
  cs_node_t *nodes;
};

static inline int cs_n_operands(cs_op_t op)
{
  return op < CS_N_OPERATIONS ? cs_operations[op].n_operands : 0;
}

// Adds a node, or the number that it comes to, and returns its index. There is room for one for each byte of text.
int cs_formula_add(cs_formula_t *formula, cs_node_t node);

// Parses formula->text into its nodes, and gives the index of the result. A mistake is recorded without its place,
// which is left in *offset.
cs_status_t cs_formula_parse(cs_formula_t *formula, const cs_formula_context_t *context, int *result, int *offset);

// CS_OP_X, CS_OP_Y, CS_OP_Z, CS_OP_T, CS_OP_NUMBER for pi, or CS_OP_FIELD for any other name.
cs_op_t cs_formula_builtin(const char *name, size_t length);

bool cs_formula_uses(const cs_formula_t *formula, cs_op_t op);
