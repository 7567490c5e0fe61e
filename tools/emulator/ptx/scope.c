#include "ptx/scope.h"

#include <stdlib.h>

#include "machine/operation.h"

operand_t constant(kernel_t *kernel, uint64_t value)
{
  for (int k = 0; k < kernel->constants.n; k++)
    if (kernel->constants.at[k].lane[0] == value)
      return ~k;
  row_t row;
  broadcast(row.lane, value, ALL_LANES);
  return ~APPEND(kernel->constants, row);
}

scope_t scope_open(const names_t *names)
{
  return (scope_t){names->symbols.n, names->labels.n, names->jumps.n, names->local_bytes};
}

void scope_close(names_t *names, scope_t scope)
{
  int n_left = scope.n_jumps;
  for (int j = scope.n_jumps; j < names->jumps.n; j++) {
    const label_t jump = names->jumps.at[j];
    int k = scope.n_labels;
    while (k < names->labels.n && !tokens_match(names->labels.at[k].name, jump.name))
      k++;
    if (k < names->labels.n)
      names->kernel->code.at[jump.pc].target = names->labels.at[k].pc;
    else
      names->jumps.at[n_left++] = jump;
  }
  names->jumps.n = n_left;
  names->labels.n = scope.n_labels;
  names->symbols.n = scope.n_symbols;
  names->local_bytes = scope.local_bytes;
}

static span_t place_after(size_t *used, const declaration_t *declaration)
{
  const span_t span = {round_up(*used, declaration->alignment), declaration->size};
  *used = span.offset + span.size;
  return span;
}

static symbol_t in_window(names_t *names, token_t name, int window, size_t offset)
{
  return (symbol_t){name, constant(names->kernel, ((uint64_t)window << WINDOW_BITS) + offset), .windowed = true};
}

static symbol_t shared_variable(names_t *names, const declaration_t *declaration)
{
  if (declaration->size == 0)
    return in_window(names, declaration->name, DYNAMIC_SHARED, 0);
  int k = 0;
  while (k < names->shared_at.n && names->shared_at.at[k] != declaration->name.text)
    k++;
  if (k == names->shared_at.n) {
    APPEND(names->shared_at, declaration->name.text);
    APPEND(names->kernel->shared, place_after(&names->kernel->shared_bytes, declaration));
  }
  return in_window(names, declaration->name, STATIC_SHARED + k, 0);
}

void declare(names_t *names, const declaration_t *declaration)
{
  kernel_t *kernel = names->kernel;
  if (token_is(declaration->space, ".reg")) {
    APPEND(names->symbols, {declaration->name, kernel->n_registers, declaration->n_registers});
    kernel->n_registers += declaration->n_registers ? declaration->n_registers : 1;
  } else if (token_is(declaration->space, ".shared")) {
    APPEND(names->symbols, shared_variable(names, declaration));
  } else {
    const span_t span = place_after(&names->local_bytes, declaration);
    APPEND(names->symbols, in_window(names, declaration->name, LOCALS, span.offset));
    if (names->local_bytes > kernel->local_bytes)
      kernel->local_bytes = names->local_bytes;
  }
}

void declare_kernel_parameter(names_t *names, const declaration_t *declaration)
{
  const span_t span = place_after(&names->kernel->parameter_bytes, declaration);
  APPEND(names->kernel->parameters, span);
  APPEND(names->symbols, in_window(names, declaration->name, PARAMETERS, span.offset));
}

// The name's place in the symbol's range, or -1.
static int index_in(const symbol_t *symbol, token_t name)
{
  if (!symbol->n_registers)
    return tokens_match(symbol->name, name) ? 0 : -1;
  if (name.length <= symbol->name.length || !tokens_match(symbol->name, (token_t){name.text, symbol->name.length}))
    return -1;
  char *end;
  const long index = strtol(name.text + symbol->name.length, &end, 10);
  return end == name.text + name.length && index < symbol->n_registers ? (int)index : -1;
}

static const struct {
  const char *name;
  operand_t operand;
} specials[] = {
#define AXES(name, first)                       \
  {name ".x", first}, {name ".y", (first) + 1}, \
  {                                             \
    name ".z", (first) + 2                      \
  }
    AXES("%tid", THREAD_ID),
    AXES("%ntid", BLOCK_SIZE),
    AXES("%ctaid", BLOCK_ID),
    AXES("%nctaid", GRID_SIZE),
    {"%laneid", LANE_ID},
    {"%warpid", WARP_ID},
    {"%lanemask_eq", LANES_EQUAL},
    {"%lanemask_lt", LANES_BELOW},
    {"%lanemask_le", LANES_UP_TO},
    {"%lanemask_gt", LANES_ABOVE},
    {"%lanemask_ge", LANES_FROM},
    {"%dynamic_smem_size", DYNAMIC_BYTES},
    {"%clock", CLOCK},
    {"%clock64", CLOCK},
    {"%globaltimer", CLOCK},
    {"_", SINK}};

bool look_up(names_t *names, token_t name, symbol_t *symbol)
{
  for (int k = names->symbols.n - 1; k >= 0; k--) {
    const int index = index_in(&names->symbols.at[k], name);
    if (index >= 0) {
      *symbol = (symbol_t){name, names->symbols.at[k].operand + index, .windowed = names->symbols.at[k].windowed};
      return true;
    }
  }
  *symbol = (symbol_t){.name = name};
  for (int k = 0; k < COUNT(specials); k++)
    if (token_is(name, specials[k].name)) {
      symbol->operand = specials[k].operand;
      return true;
    }
  variable_t *variable = module_variable(names->module, name);
  if (variable && token_is(variable->declaration.space, ".shared"))
    *symbol = shared_variable(names, &variable->declaration);
  else if (variable)
    symbol->operand = constant(names->kernel, variable_address(names->module, variable));
  else if (token_is(name, "WARP_SZ"))
    symbol->operand = constant(names->kernel, WARP);
  return symbol->operand != SINK;
}
