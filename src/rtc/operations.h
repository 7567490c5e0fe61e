// What formulas are made of.
#pragma once

// Every operation: its name, how a formula spells it, its number of operands, and its value in C. The parser, the
// interpreter and the compilers all take it from here. The operators of one precedence stand together, the
// functions start at IF, and those of many instructions at MOD.
#define CS_OPERATIONS(X)                                       \
  X(NEGATE, "-", 1, -a)                                        \
  X(NOT, "!", 1, a == 0)                                       \
  X(ADD, "+", 2, a + b)                                        \
  X(SUBTRACT, "-", 2, a - b)                                   \
  X(MULTIPLY, "*", 2, (a) * (b))                               \
  X(DIVIDE, "/", 2, a / b)                                     \
  X(AT_MOST, "<=", 2, a <= b)                                  \
  X(AT_LEAST, ">=", 2, a >= b)                                 \
  X(LESS, "<", 2, a < b)                                       \
  X(GREATER, ">", 2, a > b)                                    \
  X(EQUAL, "==", 2, a == b)                                    \
  X(UNEQUAL, "!=", 2, a != b)                                  \
  X(AND, "&&", 2, a != 0 && b != 0)                            \
  X(OR, "||", 2, a != 0 || b != 0)                             \
  X(POWER_2, "", 1, (a) * (a))                                 \
  X(POWER_3, "", 1, (a) * (a) * (a))                           \
  X(POWER_4, "", 1, (a * a) * (a * a))                         \
  X(POWER_5, "", 1, (a * a) * (a * a) * a)                     \
  X(POWER_6, "", 1, (a * a * a) * (a * a * a))                 \
  X(POWER_7, "", 1, (a * a * a) * (a * a * a) * a)             \
  X(POWER_8, "", 1, ((a * a) * (a * a)) * ((a * a) * (a * a))) \
  X(IF, "if", 3, a != 0 ? b : c)                               \
  X(ABS, "abs", 1, fabs(a))                                    \
  X(SIGN, "sign", 1, a > 0 ? 1 : a < 0 ? -1 : a)               \
  X(MIN, "min", 2, a < b || a != a ? a : b)                    \
  X(MAX, "max", 2, a > b || a != a ? a : b)                    \
  X(FLOOR, "floor", 1, floor(a))                               \
  X(CEIL, "ceil", 1, ceil(a))                                  \
  X(ROUND, "round", 1, round(a))                               \
  X(MOD, "mod", 2, a - b * floor(a / b))                       \
  X(SQRT, "sqrt", 1, sqrt(a))                                  \
  X(CBRT, "cbrt", 1, cbrt(a))                                  \
  X(HYPOT, "hypot", 2, hypot(a, b))                            \
  X(POW, "pow", 2, pow(a, b))                                  \
  X(EXP, "exp", 1, exp(a))                                     \
  X(LOG, "log", 1, log(a))                                     \
  X(LN, "ln", 1, log(a))                                       \
  X(LOG2, "log2", 1, log2(a))                                  \
  X(LOG10, "log10", 1, log10(a))                               \
  X(SIN, "sin", 1, sin(a))                                     \
  X(COS, "cos", 1, cos(a))                                     \
  X(TAN, "tan", 1, tan(a))                                     \
  X(ASIN, "asin", 1, asin(a))                                  \
  X(ACOS, "acos", 1, acos(a))                                  \
  X(ATAN, "atan", 1, atan(a))                                  \
  X(ATAN2, "atan2", 2, atan2(a, b))                            \
  X(SINH, "sinh", 1, sinh(a))                                  \
  X(COSH, "cosh", 1, cosh(a))                                  \
  X(TANH, "tanh", 1, tanh(a))                                  \
  X(ASINH, "asinh", 1, asinh(a))                               \
  X(ACOSH, "acosh", 1, acosh(a))                               \
  X(ATANH, "atanh", 1, atanh(a))                               \
  X(ERF, "erf", 1, erf(a))                                     \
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
