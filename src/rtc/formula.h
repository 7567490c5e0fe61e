// The parsed form of a formula: a list of nodes, each computed from earlier ones. The last is the result.
#pragma once

#include <stdatomic.h>

#include "cellstride/cs_formula.h"

// Every operation: its name, how a formula spells it, its number of operands, and its value in C. The parser folds
// constants with the same expression that the compilers are given. The operators of one precedence stand together, the
// functions start at IF, and those of many instructions at MOD.
#define CS_OPERATIONS(X)                         \
  X(NEGATE, "-", 1, -a)                          \
  X(NOT, "!", 1, a == 0)                         \
  X(ADD, "+", 2, a + b)                          \
  X(SUBTRACT, "-", 2, a - b)                     \
  X(MULTIPLY, "*", 2, (a) * (b))                 \
  X(DIVIDE, "/", 2, a / b)                       \
  X(AT_MOST, "<=", 2, a <= b)                    \
  X(AT_LEAST, ">=", 2, a >= b)                   \
  X(LESS, "<", 2, a < b)                         \
  X(GREATER, ">", 2, a > b)                      \
  X(EQUAL, "==", 2, a == b)                      \
  X(UNEQUAL, "!=", 2, a != b)                    \
  X(AND, "&&", 2, a != 0 && b != 0)              \
  X(OR, "||", 2, a != 0 || b != 0)               \
  X(IF, "if", 3, a != 0 ? b : c)                 \
  X(ABS, "abs", 1, fabs(a))                      \
  X(SIGN, "sign", 1, a > 0 ? 1 : a < 0 ? -1 : a) \
  X(MIN, "min", 2, a < b || a != a ? a : b)      \
  X(MAX, "max", 2, a > b || a != a ? a : b)      \
  X(FLOOR, "floor", 1, floor(a))                 \
  X(CEIL, "ceil", 1, ceil(a))                    \
  X(ROUND, "round", 1, round(a))                 \
  X(MOD, "mod", 2, a - b * floor(a / b))         \
  X(SQRT, "sqrt", 1, sqrt(a))                    \
  X(CBRT, "cbrt", 1, cbrt(a))                    \
  X(HYPOT, "hypot", 2, hypot(a, b))              \
  X(POW, "pow", 2, pow(a, b))                    \
  X(EXP, "exp", 1, exp(a))                       \
  X(LOG, "log", 1, log(a))                       \
  X(LN, "ln", 1, log(a))                         \
  X(LOG2, "log2", 1, log2(a))                    \
  X(LOG10, "log10", 1, log10(a))                 \
  X(SIN, "sin", 1, sin(a))                       \
  X(COS, "cos", 1, cos(a))                       \
  X(TAN, "tan", 1, tan(a))                       \
  X(ASIN, "asin", 1, asin(a))                    \
  X(ACOS, "acos", 1, acos(a))                    \
  X(ATAN, "atan", 1, atan(a))                    \
  X(ATAN2, "atan2", 2, atan2(a, b))              \
  X(SINH, "sinh", 1, sinh(a))                    \
  X(COSH, "cosh", 1, cosh(a))                    \
  X(TANH, "tanh", 1, tanh(a))                    \
  X(ASINH, "asinh", 1, asinh(a))                 \
  X(ACOSH, "acosh", 1, acosh(a))                 \
  X(ATANH, "atanh", 1, atanh(a))                 \
  X(ERF, "erf", 1, erf(a))                       \
  X(ERFC, "erfc", 1, erfc(a))

#define CS_OP_NAME_(name, ...) CS_OP_##name,

typedef enum {
  CS_OPERATIONS(CS_OP_NAME_) CS_N_OPERATIONS,
  CS_OP_X = CS_N_OPERATIONS, // the leaves
  CS_OP_Y,
  CS_OP_Z,
  CS_OP_T,
  CS_OP_NUMBER,
  CS_OP_FIELD
} cs_op_t;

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

// Adds a node, or the number that it comes to, and returns its index. The formula must have room for it.
int cs_formula_add(cs_formula_t *formula, cs_node_t node);

// Parses formula->text into its nodes, and gives the index of the result. A mistake is recorded without its place,
// which is left in *offset.
cs_status_t cs_formula_parse(cs_formula_t *formula, const cs_formula_context_t *context, int *result, int *offset);

// No byte of text makes more nodes than this.
enum { CS_NODES_PER_BYTE = 3 };

// CS_OP_X, CS_OP_Y, CS_OP_Z, CS_OP_T, CS_OP_NUMBER for pi, or CS_OP_FIELD for any other name.
cs_op_t cs_formula_builtin(const char *name, size_t length);

bool cs_formula_uses(const cs_formula_t *formula, cs_op_t op);
