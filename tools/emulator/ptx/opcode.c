#include "ptx/opcode.h"

#include <fenv.h>

#include "ptx/declaration.h"

// Truth tables, with a bit for each of (false, false), (false, true), (true, false) and (true, true).
enum { BOTH = 8, EITHER = 14, ONE = 6 };

// Lists of words, each between blanks.
static const char accesses[] = " ld ldu st atom red membar fence prefetch ";
static const char windows[] = " shared shared::cta local param param::entry param::func ";
static const char polls[] = " volatile relaxed acquire cv cg atom membar fence nanosleep ";
static const char hints[] = " global const weak volatile relaxed acquire release acq_rel sc cta cluster gpu gl sys"
                            " nc ca cg cs lu cv wb wt L1 L2 L1::evict_normal L1::evict_first L1::evict_last"
                            " L1::evict_unchanged L1::no_allocate L2::64B L2::128B L2::256B ";
static const char without_effect[] = " rn approx full aligned cta ";

static bool is_among(token_t word, const char *list)
{
  const size_t length = (size_t)word.length;
  for (const char *at = list; (at = memmem(at + 1, strlen(at + 1), word.text, length));)
    if (at[-1] == ' ' && at[length] == ' ')
      return true;
  return false;
}

static bool take_in_type(token_t word, instruction_t *instruction)
{
  const type_t type = type_named(word);
  if (type.kind && !instruction->type.kind)
    instruction->type = type;
  if (type.kind)
    instruction->source_type = type;
  return type.kind;
}

// False for a word that belongs to the operation's name.
static bool take_in_modifier(token_t family, token_t word, instruction_t *instruction)
{
  if (is_among(family, accesses)) {
    instruction->windowed |= is_among(word, windows);
    instruction->polls |= is_among(word, polls);
    return is_among(word, windows) || is_among(word, hints) ||
           (is_among(word, " v2 v4 ") && is_among(family, " ld ldu st "));
  }
  if (token_is(family, "setp") && is_among(word, " and or xor "))
    instruction->combination = token_is(word, "and") ? BOTH : token_is(word, "or") ? EITHER : ONE;
  else if (is_among(word, " rz rm rp "))
    instruction->rounding = token_is(word, "rz") ? FE_TOWARDZERO : token_is(word, "rm") ? FE_DOWNWARD : FE_UPWARD;
  else if (token_is(word, "ftz"))
    instruction->flushes = true;
  else if (token_is(word, "sat"))
    instruction->saturates = true;
  else
    return is_among(word, without_effect);
  return true;
}

static bool has_kind(const char *kinds, char kind)
{
  const size_t length = strcspn(kinds, ":");
  return kind ? memchr(kinds, kind, length) != NULL : length == 0;
}

static const operation_t *find_operation(const char *name, const instruction_t *instruction)
{
  static const operation_t *const tables[] = {integer_operations, memory_operations,     real_operations,   comparisons,
                                              conversions,        collective_operations, control_operations};
  for (int k = 0; k < COUNT(tables); k++)
    for (const operation_t *row = tables[k]; row->name; row++)
      if (*row->name == *name && strcmp(row->name, name) == 0 && has_kind(row->kinds, instruction->type.kind) &&
          (!strchr(row->kinds, ':') || has_kind(strchr(row->kinds, ':') + 1, instruction->source_type.kind)))
        return row;
  return NULL;
}

const operation_t *decode_opcode(token_t opcode, instruction_t *instruction)
{
  char name[128] = "";
  if (opcode.length >= (int)sizeof name)
    return NULL;
  token_t family = {0};
  for (const char *text = opcode.text, *end = text + opcode.length; text < end;) {
    const char *dot = memchr(text, '.', (size_t)(end - text));
    const token_t word = {text, (int)((dot ? dot : end) - text)};
    if (!family.text) {
      family = word;
      strncat(name, text, (size_t)word.length);
      instruction->polls = is_among(word, polls);
    } else if (!take_in_type(word, instruction) && !take_in_modifier(family, word, instruction)) {
      strncat(name, text - 1, (size_t)word.length + 1);
    }
    text += word.length + 1;
  }

  const operation_t *operation = find_operation(name, instruction);
  if (!operation || (instruction->saturates && !token_is(family, "cvt") && instruction->type.kind != 'f'))
    return NULL;
  if (token_is(family, "setp"))
    instruction->type = (type_t){'p', 1};
  instruction->run = operation->run;
  instruction->mode = operation->mode;
  instruction->control = operation->control;
  return operation;
}
