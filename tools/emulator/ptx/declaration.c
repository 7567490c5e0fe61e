#include "ptx/declaration.h"

type_t type_named(token_t name)
{
  static const struct {
    const char *name;
    type_t type;
  } types[] = {{"pred", {'p', 1}}, {"f32", {'f', 32}}, {"f64", {'d', 64}}, {"b8", {'b', 8}},   {"b16", {'b', 16}},
               {"b32", {'b', 32}}, {"b64", {'b', 64}}, {"u8", {'u', 8}},   {"u16", {'u', 16}}, {"u32", {'u', 32}},
               {"u64", {'u', 64}}, {"s8", {'s', 8}},   {"s16", {'s', 16}}, {"s32", {'s', 32}}, {"s64", {'s', 64}}};
  for (int k = 0; k < COUNT(types); k++)
    if (token_is(name, types[k].name))
      return types[k].type;
  return (type_t){0};
}

void take_declarator(token_t *token, declaration_t *declaration)
{
  declaration->name = take(token);
  declaration->n_registers = 0;
  declaration->size = declaration->type.bits / 8;
  if (accept(token, "<")) {
    declaration->n_registers = (int)take_number(token, 'u');
    expect(token, ">");
  }
  while (accept(token, "[")) {
    declaration->size *= token_is(*token, "]") ? 0 : take_number(token, 'u');
    expect(token, "]");
  }
}

declaration_t take_declaration(token_t *token)
{
  declaration_t declaration = {.space = take(token)};
  while (*token->text == '.') {
    const token_t word = take(token);
    const type_t type = type_named((token_t){word.text + 1, word.length - 1});
    if (type.kind)
      declaration.type = type;
    // After the type, an alignment is that of what a pointer points to.
    const size_t alignment = token_is(word, ".align") ? take_number(token, 'u') : type.bits / 8;
    if (!declaration.alignment)
      declaration.alignment = alignment;
    if (token_is(word, ".attribute"))
      skip_past(token, ")");
  }
  declaration.alignment += !declaration.alignment;
  take_declarator(token, &declaration);
  return declaration;
}
