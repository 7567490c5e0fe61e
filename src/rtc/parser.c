// Reads a formula by recursive descent. From the loosest binding to the tightest:
//
//   conditional = binary ["?" conditional ":" conditional]
//   binary      = signed, joined by ||, then &&, then one comparison, then + and -, then * and /
//   signed      = ("-" | "+" | "!") signed | power
//   power       = primary [("^" | "**") signed]
//   primary     = number | name | name "(" conditional {"," conditional} ")" | "(" conditional ")"
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rtc/formula.h"
#include "rtc/text.h"

enum { MAX_MULTIPLIED_POWER = 8, MAX_QUOTED = 60 };

typedef struct {
  cs_formula_t *formula;
  const cs_formula_context_t *context;
  const char *at; // the next token; after a failure, the mistake
  int depth;
} parser_t;

typedef cs_status_t rule_t(parser_t *p, int *node);

static rule_t conditional, signed_term;

#define MISTAKE(...) cs_fail(CS_ERROR_INPUT, __VA_ARGS__)

static bool is_digit(char c)
{
  return c >= '0' && c <= '9';
}

static bool spells(const char *word, const char *text, size_t length)
{
  return !strncmp(word, text, length) && !word[length];
}

static int quoted_length(size_t length)
{
  return length < MAX_QUOTED ? (int)length : MAX_QUOTED;
}

static void advance(parser_t *p, size_t length)
{
  p->at += length;
  p->at += strspn(p->at, " \t\r\n");
}

static bool accept(parser_t *p, const char *token)
{
  const bool found = !strncmp(p->at, token, strlen(token));
  if (found)
    advance(p, strlen(token));
  return found;
}

// Says why the next token cannot stand where wanted should.
static cs_status_t unexpected(const parser_t *p, const char *wanted)
{
  const unsigned char c = (unsigned char)*p->at;
  if (!c)
    return MISTAKE("the formula ends where %s should follow", wanted);
  if (c > '~')
    return MISTAKE("this character is not ASCII; type it plainly, as -, *, ^2, pi or a space");
  if (c < ' ')
    return MISTAKE("a formula cannot hold the control character %d", c);
  if (c == ',' && p->at > p->formula->text && is_digit(p->at[-1]) && is_digit(p->at[1]))
    return MISTAKE("a number takes a decimal point, not a comma");
  if (c == '=')
    return MISTAKE("expected %s, not \"=\"; the comparisons are <, <=, >, >=, == and !=", wanted);
  const size_t length = cs_name_length(p->at);
  return MISTAKE("expected %s, not \"%.*s\"", wanted, length ? quoted_length(length) : 1, p->at);
}

// For a token that follows a complete value.
static cs_status_t expect(parser_t *p, const char *token, const char *wanted)
{
  if (*token ? accept(p, token) : !*p->at)
    return CS_OK;
  const bool value_follows = cs_name_length(p->at) || is_digit(*p->at) || *p->at == '(';
  return unexpected(p, value_follows ? "an operator such as *" : wanted);
}

static cs_status_t nested(parser_t *p, rule_t *rule, int *node)
{
  if (++p->depth > CS_FORMULA_MAX_DEPTH)
    return MISTAKE("a formula may nest at most %d levels deep", CS_FORMULA_MAX_DEPTH);
  CS_TRY(rule(p, node));
  p->depth--;
  return CS_OK;
}

static int add_number(parser_t *p, double value)
{
  return cs_formula_add(p->formula, (cs_node_t){.op = CS_OP_NUMBER, .number = value});
}

static int add_operation(parser_t *p, cs_op_t op, int a, int b)
{
  return cs_formula_add(p->formula, (cs_node_t){.op = op, .operands = {a, b}});
}

// A small whole power of a variable is a few products, which cost a fraction of pow.
static int add_power(parser_t *p, int base, int exponent)
{
  const cs_node_t *nodes = p->formula->nodes;
  const double n = nodes[exponent].op == CS_OP_NUMBER ? nodes[exponent].number : 0;
  if (nodes[base].op != CS_OP_NUMBER && n >= 1 && n <= MAX_MULTIPLIED_POWER && n == floor(n))
    return n == 1 ? base : add_operation(p, (cs_op_t)(CS_OP_POWER_2 + (int)n - 2), base, 0);
  return add_operation(p, CS_OP_POW, base, exponent);
}

static cs_status_t number(parser_t *p, int *node)
{
  if (p->at[0] == '0' && (p->at[1] == 'x' || p->at[1] == 'X')) { // not hexadecimal, but 0 with a name after it
    advance(p, 1);
    return expect(p, "", "");
  }
  char *end;
  const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
  const double value = strtod_l(p->at, &end, plain);
  freelocale(plain);
  if (isinf(value))
    return MISTAKE("this number is too large; the largest is 1.79e308");
  *node = add_number(p, value);
  advance(p, (size_t)(end - p->at));
  return CS_OK;
}

// CS_N_OPERATIONS if there is none of that name.
static cs_op_t find_function(const char *name, size_t length)
{
  cs_op_t op = CS_OP_IF;
  while (op < CS_N_OPERATIONS && !spells(cs_operations[op].spelling, name, length))
    op++;
  return op;
}

static cs_status_t unknown_function(const parser_t *p, size_t length)
{
  CS_TEXT(known);
  for (cs_op_t op = CS_OP_IF; op < CS_N_OPERATIONS; op++)
    cs_text_print(&known, "%s%s", known.size ? ", " : "", cs_operations[op].spelling);
  CS_TRY(cs_text_status(&known));
  return MISTAKE("unknown function \"%.*s\"; a product needs its *, and the functions are %s", quoted_length(length),
                 p->at, known.data);
}

static cs_status_t call(parser_t *p, size_t length, int *node)
{
  const char *name = p->at;
  cs_node_t result = {.op = find_function(name, length)};
  if (result.op == CS_N_OPERATIONS)
    return unknown_function(p, length);
  advance(p, length);
  accept(p, "(");
  int n_given = 0;
  do {
    CS_TRY(nested(p, conditional, &result.operands[n_given < 2 ? n_given : 2]));
    n_given++;
  } while (accept(p, ","));
  CS_TRY(expect(p, ")", "\")\""));

  const int n_taken = cs_n_operands(result.op);
  if (n_given != n_taken) {
    p->at = name;
    return MISTAKE("%.*s takes %d argument%s, not %d", (int)length, name, n_taken, n_taken > 1 ? "s" : "", n_given);
  }
  *node = result.op == CS_OP_POW ? add_power(p, result.operands[0], result.operands[1])
                                 : cs_formula_add(p->formula, result);
  return CS_OK;
}

static cs_status_t unknown_name(const parser_t *p, size_t length)
{
  if (find_function(p->at, length) != CS_N_OPERATIONS)
    return MISTAKE("%.*s is a function; put its argument in brackets", (int)length, p->at);
  CS_TEXT(known);
  cs_text_print(&known, "x, y, z, t, pi");
  for (int k = 0; k < p->context->n_constants; k++)
    cs_text_print(&known, ", %s", p->context->constants[k].name);
  for (int k = 0; k < p->context->n_fields; k++)
    cs_text_print(&known, ", %s", p->context->fields[k]);
  CS_TRY(cs_text_status(&known));
  return MISTAKE("unknown name \"%.*s\"; this formula may use %s", quoted_length(length), p->at, known.data);
}

cs_op_t cs_formula_builtin(const char *name, size_t length)
{
  static const char *const names[] = {"x", "y", "z", "t", "pi"};
  cs_op_t op = CS_OP_X;
  while (op < CS_OP_FIELD && !spells(names[op - CS_OP_X], name, length))
    op++;
  return op;
}

static cs_status_t variable(parser_t *p, size_t length, int *node)
{
  cs_node_t leaf = {.op = cs_formula_builtin(p->at, length),
                    .number = M_PI,
                    .name_start = (int)(p->at - p->formula->text),
                    .name_length = (int)length};
  int n_meanings = leaf.op != CS_OP_FIELD;
  for (int k = 0; k < p->context->n_fields; k++)
    n_meanings += spells(p->context->fields[k], p->at, length);
  for (int k = 0; k < p->context->n_constants; k++)
    if (spells(p->context->constants[k].name, p->at, length)) {
      leaf = (cs_node_t){.op = CS_OP_NUMBER, .number = p->context->constants[k].value};
      n_meanings++;
    }
  if (n_meanings == 0)
    return unknown_name(p, length);
  if (n_meanings > 1)
    return MISTAKE("\"%.*s\" has two meanings here; rename the constant or the field", quoted_length(length), p->at);
  *node = cs_formula_add(p->formula, leaf);
  advance(p, length);
  return CS_OK;
}

static cs_status_t primary(parser_t *p, int *node)
{
  if (is_digit(p->at[0]) || (p->at[0] == '.' && is_digit(p->at[1])))
    return number(p, node);
  if (accept(p, "(")) {
    CS_TRY(nested(p, conditional, node));
    return expect(p, ")", "\")\"");
  }
  const size_t length = cs_name_length(p->at);
  if (length == 0)
    return unexpected(p, "a number, a name or \"(\"");
  parser_t ahead = *p;
  advance(&ahead, length);
  return *ahead.at == '(' ? call(p, length, node) : variable(p, length, node);
}

static cs_status_t power(parser_t *p, int *node)
{
  CS_TRY(primary(p, node));
  if (accept(p, "^") || accept(p, "**")) {
    int exponent;
    CS_TRY(nested(p, signed_term, &exponent));
    *node = add_power(p, *node, exponent);
  }
  return CS_OK;
}

static cs_status_t signed_term(parser_t *p, int *node)
{
  const char sign = *p->at;
  if (sign != '-' && sign != '+' && sign != '!')
    return power(p, node);
  advance(p, 1);
  CS_TRY(nested(p, signed_term, node));
  if (sign != '+')
    *node = add_operation(p, sign == '-' ? CS_OP_NEGATE : CS_OP_NOT, *node, 0);
  return CS_OK;
}

typedef enum { EITHER, BOTH, COMPARISON, SUM, PRODUCT } level_t;

static bool accept_operator(parser_t *p, level_t level, cs_op_t *op)
{
  static const cs_op_t ranges[][2] = {[EITHER] = {CS_OP_OR, CS_OP_OR},
                                      [BOTH] = {CS_OP_AND, CS_OP_AND},
                                      [COMPARISON] = {CS_OP_AT_MOST, CS_OP_UNEQUAL},
                                      [SUM] = {CS_OP_ADD, CS_OP_SUBTRACT},
                                      [PRODUCT] = {CS_OP_MULTIPLY, CS_OP_DIVIDE}};
  for (*op = ranges[level][0]; *op <= ranges[level][1]; ++*op)
    if (accept(p, cs_operations[*op].spelling))
      return true;
  return false;
}

static cs_status_t binary(parser_t *p, level_t level, int *node)
{
  if (level > PRODUCT)
    return signed_term(p, node);
  CS_TRY(binary(p, level + 1, node));
  for (bool first = true;; first = false) {
    const char *start = p->at;
    cs_op_t op;
    if (!accept_operator(p, level, &op))
      return CS_OK;
    if (level == COMPARISON && !first) {
      p->at = start;
      return MISTAKE("comparisons do not chain; write a < b && b < c");
    }
    int right;
    CS_TRY(binary(p, level + 1, &right));
    *node = add_operation(p, op, *node, right);
  }
}

static cs_status_t conditional(parser_t *p, int *node)
{
  CS_TRY(binary(p, EITHER, node));
  if (!accept(p, "?"))
    return CS_OK;
  cs_node_t choice = {.op = CS_OP_IF, .operands = {*node}};
  CS_TRY(nested(p, conditional, &choice.operands[1]));
  CS_TRY(expect(p, ":", "the \":\" of the conditional"));
  CS_TRY(nested(p, conditional, &choice.operands[2]));
  *node = cs_formula_add(p->formula, choice);
  return CS_OK;
}

static cs_status_t whole(parser_t *p, int *node)
{
  advance(p, 0);
  if (!*p->at)
    return MISTAKE("the formula is empty");
  CS_TRY(conditional(p, node));
  return *p->at == ')' ? MISTAKE("this \")\" closes nothing") : expect(p, "", "an operator");
}

cs_status_t cs_formula_parse(cs_formula_t *formula, const cs_formula_context_t *context, int *result, int *offset)
{
  parser_t parser = {.formula = formula, .context = context, .at = formula->text};
  const cs_status_t status = whole(&parser, result);
  *offset = (int)(parser.at - formula->text);
  return status;
}
