#include "ptx/operands.h"

#include <fenv.h>

#include "machine/operation.h"

void mark_missing(instruction_t *instruction, const char *what)
{
  *instruction = (instruction_t){.run = run_missing,
                                 .guard = instruction->guard,
                                 .negates_guard = instruction->negates_guard,
                                 .text = what,
                                 .file = instruction->file,
                                 .line = instruction->line};
}

// A number, or a name with perhaps an offset. False if the name is unknown.
static bool take_value(names_t *names, token_t *token, bool is_address, instruction_t *instruction, operand_t *operand)
{
  if (is_number(*token)) {
    const type_t type = is_address ? (type_t){'u', 64} : instruction->source_type;
    *operand = constant(names->kernel, take_number(token, type.kind));
    return true;
  }
  symbol_t symbol;
  if (!look_up(names, *token, &symbol))
    return false;
  take(token);
  const uint64_t offset = accept(token, "+") || token_is(*token, "-") ? take_number(token, 's') : 0;
  *operand = symbol.operand;
  if (is_address) {
    instruction->offset = (int64_t)offset;
    instruction->windowed |= symbol.windowed;
  } else if (offset && symbol.operand < 0) {
    *operand = constant(names->kernel, names->kernel->constants.at[~symbol.operand].lane[0] + offset);
  }
  return true;
}

// One operand of PTX: a value, an address in brackets, a vector in braces, or two outputs with a bar between.
static bool take_operand(names_t *names, token_t *token, bool is_output, instruction_t *instruction)
{
  operand_t *const list = is_output ? instruction->out : instruction->in;
  int *const n = is_output ? &instruction->n_out : &instruction->n_in;
  const bool is_address = accept(token, "["), is_vector = accept(token, "{");
  instruction->negates_input |= accept(token, "!");
  do {
    if (*n == (is_output ? MAX_OUTPUTS : MAX_INPUTS) || !take_value(names, token, is_address, instruction, &list[*n]) ||
        (is_output && list[*n] < 0))
      return false;
    ++*n;
  } while (accept(token, is_vector ? "," : "|"));
  return is_address ? accept(token, "]") : !is_vector || accept(token, "}");
}

static void wrap(instruction_t *instruction, action_t *outer)
{
  if (instruction->inner) {
    mark_missing(instruction, instruction->text);
    return;
  }
  instruction->inner = instruction->run;
  instruction->run = outer;
}

static void add_modifiers(instruction_t *instruction)
{
  enum { FIRST_ALONE = 12 }; // the truth table that leaves out the predicate
  if (strncmp(instruction->text, "setp", 4) == 0 && instruction->n_out == 2 && !instruction->combination)
    instruction->combination = FIRST_ALONE;
  if (instruction->combination)
    wrap(instruction, run_combined);
  if (instruction->flushes || instruction->saturates || instruction->rounding != FE_TONEAREST)
    wrap(instruction, run_modified);
  if (instruction->in[0] == CLOCK) {
    wrap(instruction, run_with_clock);
    instruction->polls = true;
  }
  if (instruction->control == BARRIER && instruction->n_in > 1 + instruction->n_out)
    mark_missing(instruction, formatted("%s for a part of the block", instruction->text));
}

void take_operands(names_t *names, token_t *token, bool has_output, instruction_t *instruction)
{
  for (bool is_output = has_output; !accept(token, ";"); is_output = false) {
    if (!take_operand(names, token, is_output, instruction)) {
      mark_missing(instruction, formatted("%s with %.*s", instruction->text, token->length, token->text));
      skip_past(token, ";");
      return;
    }
    accept(token, ",");
  }
  add_modifiers(instruction);
}
