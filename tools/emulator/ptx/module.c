#include "ptx/module.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

// A fat binary is a header and then entries, each a header and its payload.
typedef struct {
  uint32_t magic;
  uint16_t version, header_size;
  uint64_t size;
} fat_header_t;

typedef struct {
  uint16_t kind, version;
  uint32_t header_size;
  uint64_t size;
  uint32_t compressed_size, unused[2], architecture;
} fat_entry_t;

#define FAT_MAGIC "\x50\xed\x55\xba"
enum { KIND_PTX = 1, OWN_ARCHITECTURE = 90 };

// Takes the PTX that is nearest to the emulated card.
static void unpack(module_t *module, const char *image)
{
  fat_header_t header;
  fat_entry_t entry;
  memcpy(&header, image, sizeof header);
  module->lack = "the program has machine code for it, but no PTX; compile with -arch=sm_90 and without -rdc";
  int least_distance = INT32_MAX;
  const char *const first = image + header.header_size;
  for (const char *at = first; at < first + header.size; at += entry.header_size + entry.size) {
    memcpy(&entry, at, sizeof entry);
    const int distance = abs((int)entry.architecture - OWN_ARCHITECTURE);
    if (entry.kind == KIND_PTX && entry.compressed_size) {
      module->lack = "its PTX is compressed; compile with --no-compress";
    } else if (entry.kind == KIND_PTX && distance < least_distance) {
      module->text = at + entry.header_size;
      least_distance = distance;
    }
  }
}

module_t *module_create(const void *image)
{
  module_t *module;
  NEW(module, 1);
  if (strncmp(image, FAT_MAGIC, strlen(FAT_MAGIC)) == 0)
    unpack(module, image);
  else
    module->text = image;
  return module;
}

static void index_function(module_t *module, token_t *token)
{
  const token_t header = *token;
  if (accept(token, "("))
    skip_past(token, ")");
  const token_t name = take(token);
  if (skip_past(token, ";{") == ';')
    return;
  skip_block(token);
  APPEND(module->functions, {name, header});
}

static void index_file(module_t *module, token_t *token)
{
  const int number = (int)take_number(token, 'u');
  const token_t quoted = take(token);
  while (module->files.n <= number)
    APPEND(module->files, NULL);
  module->files.at[number] = formatted("%.*s", quoted.length - 2, quoted.text + 1);
}

static void index_module(module_t *module)
{
  for (token_t token = first_token(module->text); token.length;) {
    if (accept(&token, ".entry") || accept(&token, ".func")) {
      index_function(module, &token);
    } else if (token_is(token, ".global") || token_is(token, ".const") || token_is(token, ".shared")) {
      const declaration_t declaration = take_declaration(&token);
      APPEND(module->variables, {.declaration = declaration, .rest = token});
      skip_past(&token, ";");
    } else if (accept(&token, ".file")) {
      index_file(module, &token);
    } else if (accept(&token, ".target")) {
      module->architecture = (int)strtol(token.text + strcspn(token.text, "0123456789"), NULL, 10);
    } else if (accept(&token, "{")) {
      skip_block(&token);
    } else {
      take(&token);
    }
  }
}

static void need_index(module_t *module, token_t name)
{
  if (!module->text)
    stop("cannot load %.*s: %s", name.length, name.text, module->lack);
  if (!module->is_indexed)
    index_module(module);
  module->is_indexed = true;
}

const function_t *module_function(module_t *module, token_t name)
{
  need_index(module, name);
  for (int k = 0; k < module->functions.n; k++)
    if (tokens_match(module->functions.at[k].name, name))
      return &module->functions.at[k];
  return NULL;
}

variable_t *module_variable(module_t *module, token_t name)
{
  need_index(module, name);
  for (int k = 0; k < module->variables.n; k++)
    if (tokens_match(module->variables.at[k].declaration.name, name))
      return &module->variables.at[k];
  return NULL;
}

// A number, or the address of a variable, or one byte of that, as in 0xFF00(generic(table)+8).
static uint64_t take_initial_value(module_t *module, token_t *token, char kind)
{
  if (is_number(*token)) {
    const uint64_t number = take_number(token, kind);
    if (!accept(token, "("))
      return number;
    const uint64_t address = take_initial_value(module, token, kind);
    expect(token, ")");
    return (address & number) >> __builtin_ctzll(number);
  }
  const bool wrapped = accept(token, "generic") && accept(token, "(");
  const token_t name = take(token);
  variable_t *variable = module_variable(module, name);
  if (!variable)
    stop("the emulator lacks pointers to functions, such as %.*s", name.length, name.text);
  if (wrapped)
    expect(token, ")");
  return variable_address(module, variable) + (accept(token, "+") ? take_number(token, 's') : 0);
}

uint64_t variable_address(module_t *module, variable_t *variable)
{
  const declaration_t *declaration = &variable->declaration;
  if (variable->address)
    return variable->address;
  variable->address = declaration->size ? memory_allocate(DEVICE, declaration->size) : 0;
  if (!variable->address)
    stop("cannot allocate the variable %.*s", declaration->name.length, declaration->name.text);
  memory_set(variable->address, 0, declaration->size);
  token_t token = variable->rest;
  const size_t size = declaration->type.bits / 8;
  for (uint64_t address = variable->address; !token_is(token, ";");)
    if (!accept(&token, "=") && !accept(&token, "{") && !accept(&token, "}") && !accept(&token, ",")) {
      const uint64_t value = take_initial_value(module, &token, declaration->type.kind);
      memory_copy(address, (uint64_t)&value, size);
      address += size;
    }
  return variable->address;
}
