#include "random_formula.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "harness.h"

enum { CHOICE, EITHER, BOTH, COMPARISON, SUM, PRODUCT, SIGNED, POWER, ATOM };

typedef struct {
  const char *pattern; // an operand stands at each #
  char sign;           // for an operator; a function has one of the next two
  double (*unary)(double), (*binary)(double, double);
  int binding, operands[3]; // how tightly it binds, and its operands must
} form_t;

static double sign(double a)
{
  return (a > 0) - (a < 0);
}

static double modulo(double a, double b)
{
  return fmod(fmod(a, b) + b, b);
}

#define INFIX(pattern, sign, binding, ...) \
  {                                        \
    pattern, sign, NULL, NULL, binding,    \
    {                                      \
      __VA_ARGS__                          \
    }                                      \
  }
#define UNARY(name, function)            \
  {                                      \
    name "(#)", 0, function, NULL, ATOM, \
    {                                    \
      CHOICE                             \
    }                                    \
  }
#define BINARY(name, function)              \
  {                                         \
    name "(#, #)", 0, NULL, function, ATOM, \
    {                                       \
      CHOICE                                \
    }                                       \
  }

enum { N_OPERATORS = 19 };

// clang-format off
static const form_t forms[] = {
  INFIX("# + #", '+', SUM, SUM, PRODUCT),          INFIX("#-#", '-', SUM, SUM, PRODUCT),
  INFIX("#*#", '*', PRODUCT, PRODUCT, SIGNED),     INFIX("#/#", '/', PRODUCT, PRODUCT, SIGNED),
  INFIX("#^2", '2', POWER, ATOM),                  INFIX("#**7", '7', POWER, ATOM),
  INFIX("-#", '~', SIGNED, SIGNED),                INFIX("!#", '!', SIGNED, SIGNED),
  INFIX("#<#", '<', COMPARISON, SUM, SUM),         INFIX("#<=#", '[', COMPARISON, SUM, SUM),
  INFIX("# > #", '>', COMPARISON, SUM, SUM),       INFIX("#>=#", ']', COMPARISON, SUM, SUM),
  INFIX("#==#", '=', COMPARISON, SUM, SUM),        INFIX("#!=#", '#', COMPARISON, SUM, SUM),
  INFIX("#&&#", '&', BOTH, BOTH, COMPARISON),      INFIX("#||#", '|', EITHER, EITHER, BOTH),
  INFIX("# ? # : #", '?', CHOICE, EITHER),         INFIX("if(#,#,#)", '?', ATOM, CHOICE),
  {"#^#", 0, NULL, pow, POWER, {ATOM, SIGNED}},
  BINARY("min", fmin), BINARY("max", fmax), BINARY("pow", pow), BINARY("atan2", atan2), BINARY("hypot", hypot),
  BINARY("mod", modulo), UNARY("sign", sign), UNARY("abs", fabs), UNARY("floor", floor), UNARY("ceil", ceil),
  UNARY("round", round), UNARY("sqrt", sqrt), UNARY("cbrt", cbrt), UNARY("exp", exp), UNARY("ln", log),
  UNARY("log", log), UNARY("log2", log2), UNARY("log10", log10), UNARY("sin", sin), UNARY("cos", cos),
  UNARY("tan", tan), UNARY("asin", asin), UNARY("acos", acos), UNARY("atan", atan), UNARY("sinh", sinh),
  UNARY("cosh", cosh), UNARY("tanh", tanh), UNARY("asinh", asinh), UNARY("acosh", acosh), UNARY("atanh", atanh),
  UNARY("erf", erf), UNARY("erfc", erfc)};

static double apply(const form_t *form, double a, double b, double c)
{
  switch (form->sign) {
  case '+': return a + b;
  case '-': return a - b;
  case '*': return a * b;
  case '/': return a / b;
  case '2': return pow(a, 2);
  case '7': return pow(a, 7);
  case '~': return -a;
  case '!': return a == 0;
  case '<': return a < b;
  case '[': return a <= b;
  case '>': return a > b;
  case ']': return a >= b;
  case '=': return a == b;
  case '#': return a != b;
  case '&': return a != 0 && b != 0;
  case '|': return a != 0 || b != 0;
  case '?': return a == 0 ? c : b;
  default: return form->unary ? form->unary(a) : form->binary(a, b);
  }
}
// clang-format on

static void draw_leaf(double leaves[N_SAMPLES][N_LEAVES], random_formula_t *formula)
{
  const uint64_t leaf = test_random() % (N_LEAVES + 2);
  const int hundredths = (int)(test_random() % 300);
  if (leaf < N_LEAVES)
    snprintf(formula->text, sizeof formula->text, "%c", "xyztuw"[leaf]);
  else
    snprintf(formula->text, sizeof formula->text, "%d.%02d", hundredths / 100, hundredths % 100);
  for (int i = 0; i < N_SAMPLES; i++)
    formula->values[i] = leaf < N_LEAVES ? leaves[i][leaf] : hundredths / 100.0;
  formula->binding = ATOM;
}

// False if the value is large, or round-off in an operand could show in it.
static bool evaluate(const form_t *form, const random_formula_t operands[3], int i, double *value)
{
  const double a = operands[0].values[i], b = operands[1].values[i], c = operands[2].values[i];
  *value = apply(form, a, b, c);
  const double above = apply(form, a * (1 + 1e-13), b, c), below = apply(form, a * (1 - 1e-13), b, c);
  return fabs(*value) < 100 && fabs(above - *value) + fabs(below - *value) < 1e-10;
}

static bool draw_operation(double leaves[N_SAMPLES][N_LEAVES], int depth, random_formula_t *formula)
{
  const form_t *form = &forms[test_random() % (test_random() % 2 ? N_OPERATORS : sizeof forms / sizeof *forms)];
  random_formula_t operands[3] = {0}, *operand = operands;
  char *end = formula->text;
  for (const char *c = form->pattern; *c; c++) {
    if (*c != '#') {
      *end++ = *c;
      continue;
    }
    random_formula(leaves, depth - 1, operand);
    const bool bracket = operand->binding < form->operands[operand - operands];
    end = stpcpy(stpcpy(stpcpy(end, bracket ? "(" : ""), operand->text), bracket ? ")" : "");
    operand++;
  }
  *end = '\0';
  formula->binding = form->binding;
  bool good = true;
  for (int i = 0; i < N_SAMPLES; i++)
    good &= evaluate(form, operands, i, &formula->values[i]);
  return good;
}

void random_formula(double leaves[N_SAMPLES][N_LEAVES], int depth, random_formula_t *formula)
{
  if (depth == 0)
    draw_leaf(leaves, formula);
  else
    while (!draw_operation(leaves, depth, formula))
      continue;
}
