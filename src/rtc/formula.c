#include "rtc/formula.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/object.h"
#include "rtc/text.h"

#define DESCRIBE(name, spelling, n_operands, value) {spelling, n_operands, #value},
const cs_operation_t cs_operations[] = {CS_OPERATIONS(DESCRIBE)};

#define DEFINE(name, spelling, n_operands, value)             \
  static double value_of_##name(double a, double b, double c) \
  {                                                           \
    (void)b, (void)c;                                         \
    return value;                                             \
  }
CS_OPERATIONS(DEFINE)

#define LIST(name, ...) value_of_##name,
static double (*const value_of[])(double, double, double) = {CS_OPERATIONS(LIST)};

int cs_formula_add(cs_formula_t *formula, cs_node_t node)
{
  const cs_node_t *nodes = formula->nodes;
  if (node.op == CS_OP_IF && nodes[node.operands[0]].op == CS_OP_NUMBER)
    return node.operands[nodes[node.operands[0]].number != 0 ? 1 : 2];

  double values[3] = {0};
  bool known = node.op < CS_N_OPERATIONS;
  for (int k = 0; k < cs_n_operands(node.op); k++) {
    known &= nodes[node.operands[k]].op == CS_OP_NUMBER;
    values[k] = nodes[node.operands[k]].number;
  }
  if (known)
    node = (cs_node_t){.op = CS_OP_NUMBER, .number = value_of[node.op](values[0], values[1], values[2])};
  formula->nodes[formula->n_nodes] = node;
  return formula->n_nodes++;
}

// Keeps only what the result is computed from.
static cs_status_t prune(cs_formula_t *formula, int result)
{
  CS_SCRATCH(scratch, NULL);
  bool *needed;
  int *new_index;
  CS_NEW_ZERO(&scratch, needed, result + 1);
  CS_NEW(&scratch, new_index, result + 1);
  cs_node_t *nodes = formula->nodes;
  needed[result] = true;
  for (int i = result; i >= 0; i--)
    for (int k = 0; needed[i] && k < cs_n_operands(nodes[i].op); k++)
      needed[nodes[i].operands[k]] = true;

  formula->n_nodes = 0;
  for (int i = 0; i <= result; i++) {
    if (!needed[i])
      continue;
    for (int k = 0; k < cs_n_operands(nodes[i].op); k++)
      nodes[i].operands[k] = new_index[nodes[i].operands[k]];
    new_index[i] = formula->n_nodes;
    nodes[formula->n_nodes++] = nodes[i];
  }
  return CS_OK;
}

// Writes where the byte at offset of the text stands.
static void print_place(cs_text_t *place, const cs_formula_context_t *context, const char *text, int offset)
{
  long line = context->line > 0 ? context->line : 1, column = context->column > 0 ? context->column : 1;
  for (int i = 0; i < offset; i++) {
    line += text[i] == '\n';
    column = text[i] == '\n' ? 1 : column + 1;
  }
  cs_text_print(place, "%s:%ld:%ld", context->file ? context->file : "formula", line, column);
}

static cs_status_t parse(cs_formula_t *formula, const char *text, const cs_formula_context_t *context, int *offset)
{
  const size_t length = strnlen(text, CS_FORMULA_MAX_LENGTH + 1);
  if (length > CS_FORMULA_MAX_LENGTH)
    return cs_fail(CS_ERROR_INPUT, "a formula may be at most %d characters long", CS_FORMULA_MAX_LENGTH);
  CS_TEXT(place);
  print_place(&place, context, text, 0);
  CS_TRY(cs_text_status(&place));
  formula->place = strdup(place.data);
  formula->text = strdup(text);
  formula->nodes = malloc((length + 1) * sizeof *formula->nodes);
  if (!formula->place || !formula->text || !formula->nodes)
    return cs_fail(CS_ERROR_MEMORY, "out of host memory");

  int result;
  CS_TRY(cs_formula_parse(formula, context, &result, offset));
  CS_TRY(prune(formula, result));
  *offset = 0;
  if (cs_formula_is_constant(formula) && !isfinite(cs_formula_value(formula)))
    return cs_fail(CS_ERROR_INPUT, "the formula \"%.200s\" gives %s", text,
                   isnan(cs_formula_value(formula)) ? "NaN" : "infinity");
  return CS_OK;
}

static cs_status_t check_context(const cs_formula_context_t *context)
{
  CS_REQUIRE(context->n_constants <= 0 || context->constants, "constants is NULL");
  CS_REQUIRE(context->n_fields <= 0 || context->fields, "fields is NULL");
  for (int k = 0; k < context->n_constants; k++)
    CS_REQUIRE(context->constants[k].name, "constant %d has no name", k);
  for (int k = 0; k < context->n_fields; k++)
    CS_REQUIRE(context->fields[k], "field %d has no name", k);
  return CS_OK;
}

static void discard(cs_formula_t *formula)
{
  free(formula->text);
  free(formula->place);
  free(formula->nodes);
  free(formula);
}

static cs_status_t create(const char *text, const cs_formula_context_t *context, cs_formula_t **result)
{
  CS_REQUIRE(result, "formula is NULL");
  *result = NULL;
  CS_REQUIRE(text, "text is NULL");
  CS_TRY(check_context(context));
  cs_formula_t *formula;
  CS_NEW_OBJECT(formula);
  formula->n_owners = 1;

  int offset = 0;
  const cs_status_t status = parse(formula, text, context, &offset);
  if (status == CS_OK) {
    *result = formula;
    return CS_OK;
  }
  discard(formula);
  CS_TEXT(place);
  print_place(&place, context, text, offset);
  CS_TRY(cs_text_status(&place));
  return cs_fail(status, "%s: %s", place.data, cs_last_error());
}

cs_status_t cs_formula_create(const char *text, const cs_formula_context_t *context, cs_formula_t **formula)
{
  return CS_PUBLIC(create(text, context ? context : &(cs_formula_context_t){0}, formula));
}

static cs_status_t create_number(double value, cs_formula_t **formula)
{
  CS_REQUIRE(isfinite(value), "value is %g", value);
  char text[32];
  const locale_t before = uselocale(newlocale(LC_ALL_MASK, "C", NULL));
  snprintf(text, sizeof text, "%.17g", value);
  freelocale(uselocale(before));
  return cs_formula_create(text, NULL, formula);
}

cs_status_t cs_formula_create_number(double value, cs_formula_t **formula)
{
  return CS_PUBLIC(create_number(value, formula));
}

cs_formula_t *cs_formula_share(const cs_formula_t *formula)
{
  cs_formula_t *shared = (cs_formula_t *)formula;
  if (shared)
    shared->n_owners++;
  return shared;
}

void cs_formula_destroy(cs_formula_t *formula)
{
  if (formula && --formula->n_owners == 0)
    discard(formula);
}

static cs_status_t check_name(const char *name)
{
  CS_REQUIRE(name, "name is NULL");
  const size_t length = cs_name_length(name);
  if (length == 0 || name[length])
    return cs_fail(CS_ERROR_INPUT,
                   "\"%s\" cannot stand in a formula: a name is ASCII letters, digits and _, and starts with no digit",
                   name);
  if (cs_formula_builtin(name, length) != CS_OP_FIELD)
    return cs_fail(CS_ERROR_INPUT, "\"%s\" already has a meaning in formulas; choose another name", name);
  return CS_OK;
}

cs_status_t cs_formula_check_name(const char *name)
{
  return CS_PUBLIC(check_name(name));
}

bool cs_formula_uses(const cs_formula_t *formula, cs_op_t op)
{
  for (int i = 0; formula && i < formula->n_nodes; i++)
    if (formula->nodes[i].op == op)
      return true;
  return false;
}

bool cs_formula_is_constant(const cs_formula_t *formula)
{
  return !formula || formula->nodes[formula->n_nodes - 1].op == CS_OP_NUMBER;
}

double cs_formula_value(const cs_formula_t *formula)
{
  if (!formula)
    return 0;
  return cs_formula_is_constant(formula) ? formula->nodes[0].number : NAN;
}

bool cs_formula_depends_on_time(const cs_formula_t *formula)
{
  return cs_formula_uses(formula, CS_OP_T);
}

const char *cs_formula_text(const cs_formula_t *formula)
{
  return formula ? formula->text : "0";
}
