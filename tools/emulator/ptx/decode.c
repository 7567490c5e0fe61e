// A call is replaced by the callee's statements, so a warp needs no call stack and the mechanisms see one graph.
#include "ptx/decode.h"

#include <fenv.h>
#include <stdlib.h>

#include "ptx/graph.h"
#include "ptx/opcode.h"
#include "ptx/operands.h"
#include "ptx/registers.h"

enum { MAX_THREADS = 1024, USUAL_SHARED_BYTES = 48 << 10 };

// The C++ library's, under its own name.
char *demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

// A function that is being read.
typedef struct reader {
  names_t *names;
  const function_t *function;
  const struct reader *caller;
  token_t token;
  const char *file;
  int line;
} reader_t;

typedef LIST(symbol_t) arguments_t;

static const token_t end_of_function = {"}", 1}; // a label that no text can have

static void read_block(reader_t *reader);

static int next_pc(const reader_t *reader)
{
  return reader->names->kernel->code.n;
}

static int emit(reader_t *reader, instruction_t instruction)
{
  instruction.file = reader->file;
  instruction.line = reader->line;
  return APPEND(reader->names->kernel->code, instruction);
}

static void emit_jump(reader_t *reader, instruction_t instruction, token_t label)
{
  instruction.control = BRANCH;
  APPEND(reader->names->jumps, {label, emit(reader, instruction)});
}

static symbol_t take_symbol(reader_t *reader)
{
  symbol_t symbol;
  if (!look_up(reader->names, reader->token, &symbol))
    unreadable(reader->token);
  take(&reader->token);
  return symbol;
}

static const char *take_place(reader_t *reader, int *line)
{
  const module_t *module = reader->names->module;
  const uint64_t number = take_number(&reader->token, 'u');
  *line = (int)take_number(&reader->token, 'u');
  take(&reader->token);
  return number < (uint64_t)module->files.n ? module->files.at[number] : NULL;
}

static bool is_of_toolkit(const char *file)
{
  return strstr(file, "/targets/") || strstr(file, "/include/cccl/");
}

// Code from the toolkit's headers counts as the line that called it.
static void read_location(reader_t *reader)
{
  int line;
  const char *file = take_place(reader, &line);
  bool is_inlined = false;
  while (accept(&reader->token, ",")) {
    is_inlined = true;
    if (accept(&reader->token, "inlined_at")) {
      int outer_line;
      const char *outer_file = take_place(reader, &outer_line);
      if (!file || is_of_toolkit(file))
        file = outer_file, line = outer_line;
    } else {
      expect(&reader->token, "function_name");
      take(&reader->token);
      if (accept(&reader->token, "+"))
        take(&reader->token);
    }
  }
  if (file && line && !(is_inlined && is_of_toolkit(file)))
    reader->file = file, reader->line = line;
}

static void take_arguments(reader_t *reader, arguments_t *arguments)
{
  if (accept(&reader->token, "("))
    for (; !accept(&reader->token, ")"); accept(&reader->token, ","))
      APPEND(*arguments, take_symbol(reader));
  accept(&reader->token, ",");
}

static void bind_parameters(reader_t *callee, const arguments_t *arguments)
{
  if (!accept(&callee->token, "("))
    return;
  for (int k = 0; !accept(&callee->token, ")"); k++, accept(&callee->token, ",")) {
    if (k == arguments->n)
      unreadable(callee->token);
    symbol_t alias = arguments->at[k];
    alias.name = take_declaration(&callee->token).name;
    APPEND(callee->names->symbols, alias);
  }
}

static void write_out(reader_t *reader, const function_t *function, const arguments_t *results,
                      const arguments_t *arguments)
{
  names_t *names = reader->names;
  reader_t callee = {names, function, reader, function->header, reader->file, reader->line};
  const scope_t scope = scope_open(names);
  bind_parameters(&callee, results);
  take(&callee.token);
  bind_parameters(&callee, arguments);
  skip_past(&callee.token, "{");
  read_block(&callee);
  APPEND(names->labels, {end_of_function, next_pc(reader)});
  scope_close(names, scope);
}

static bool is_being_read(const reader_t *reader, const function_t *function)
{
  return reader && (reader->function == function || is_being_read(reader->caller, function));
}

static void call_driver(reader_t *reader, token_t name, const arguments_t *results, const arguments_t *arguments)
{
  instruction_t call = {.text = formatted("a call of %.*s", name.length, name.text), .run = run_missing};
  for (const operation_t *function = device_functions; function->name; function++)
    if (token_is(name, function->name))
      call.run = function->run;
  for (int k = 0; k < arguments->n + results->n && k < MAX_INPUTS; k++)
    call.in[call.n_in++] = (k < arguments->n ? arguments->at[k] : results->at[k - arguments->n]).operand;
  emit(reader, call);
}

static void read_call(reader_t *reader, instruction_t guarded)
{
  arguments_t results = {0}, arguments = {0};
  take_arguments(reader, &results);
  const token_t name = take(&reader->token);
  accept(&reader->token, ",");
  take_arguments(reader, &arguments);
  skip_past(&reader->token, ";");

  guarded.control = BRANCH;
  guarded.negates_guard = !guarded.negates_guard;
  const int bypass = guarded.guard == SINK ? NOWHERE : emit(reader, guarded);
  const function_t *function = module_function(reader->names->module, name);
  if (*name.text == '%' || is_being_read(reader, function))
    emit(reader, (instruction_t){.run = run_missing, .text = function ? "recursion" : "calls through a pointer"});
  else if (function)
    write_out(reader, function, &results, &arguments);
  else
    call_driver(reader, name, &results, &arguments);
  if (bypass != NOWHERE)
    reader->names->kernel->code.at[bypass].target = next_pc(reader);
  free(results.at);
  free(arguments.at);
}

// A jump through a table becomes a comparison and a branch for each entry.
static void read_switch(reader_t *reader, token_t labels)
{
  kernel_t *kernel = reader->names->kernel;
  skip_past(&reader->token, ";");
  if (!accept(&reader->token, "brx.idx"))
    unreadable(reader->token);
  instruction_t compare = {.text = "brx.idx", .in = {take_symbol(reader).operand}, .n_in = 2, .n_out = 1};
  skip_past(&reader->token, ";");
  decode_opcode(first_token("setp.eq.u32"), &compare);
  for (uint64_t k = 0; !token_is(labels, ";"); k++, accept(&labels, ",")) {
    compare.in[1] = constant(kernel, k);
    compare.out[0] = kernel->n_registers++;
    emit(reader, compare);
    const token_t label = take(&labels);
    emit_jump(reader, (instruction_t){.text = compare.text, .guard = token_is(labels, ";") ? SINK : compare.out[0]},
              label);
  }
}

static void read_instruction(reader_t *reader)
{
  token_t *token = &reader->token;
  instruction_t instruction = {.rounding = FE_TONEAREST};
  if (accept(token, "@")) {
    instruction.negates_guard = accept(token, "!");
    instruction.guard = take_symbol(reader).operand;
  }
  token_t opcode = take(token);
  instruction.text = formatted("%.*s", opcode.length, opcode.text);
  if (token_is(opcode, "call") || token_is(opcode, "call.uni")) {
    read_call(reader, instruction);
    return;
  }
  const bool returns = token_is(opcode, "ret") || token_is(opcode, "ret.uni");
  if (returns)
    opcode = first_token(reader->caller ? "bra" : "exit");

  const operation_t *operation = decode_opcode(opcode, &instruction);
  if (!operation) {
    mark_missing(&instruction, instruction.text);
    skip_past(token, ";");
  } else if (operation->control == BRANCH) {
    emit_jump(reader, instruction, returns ? end_of_function : take(token));
    expect(token, ";");
    return;
  } else {
    take_operands(reader->names, token, !operation->has_no_output, &instruction);
  }
  emit(reader, instruction);
}

static void read_directive(reader_t *reader)
{
  token_t *token = &reader->token;
  if (accept(token, ".loc")) {
    read_location(reader);
  } else if (accept(token, ".branchtargets")) {
    read_switch(reader, *token);
  } else if (accept(token, ".pragma") || accept(token, ".callprototype")) {
    skip_past(token, ";");
  } else {
    declaration_t declaration = take_declaration(token);
    for (declare(reader->names, &declaration); accept(token, ","); declare(reader->names, &declaration))
      take_declarator(token, &declaration);
    expect(token, ";");
  }
}

// From after an opening brace to after the closing one.
static void read_block(reader_t *reader)
{
  token_t *token = &reader->token;
  const scope_t scope = scope_open(reader->names);
  while (!accept(token, "}")) {
    token_t second = *token;
    const token_t first = take(&second);
    if (accept(token, "{")) {
      read_block(reader);
    } else if (*first.text == '.') {
      read_directive(reader);
    } else if (accept(&second, ":")) {
      APPEND(reader->names->labels, {first, next_pc(reader)});
      *token = second;
    } else if (!accept(token, ";")) {
      read_instruction(reader);
    }
  }
  scope_close(reader->names, scope);
}

static void read_kernel_header(reader_t *reader)
{
  token_t *token = &reader->token;
  kernel_t *kernel = reader->names->kernel;
  take(token);
  if (accept(token, "("))
    for (; !accept(token, ")"); accept(token, ",")) {
      const declaration_t declaration = take_declaration(token);
      declare_kernel_parameter(reader->names, &declaration);
    }
  while (!accept(token, "{"))
    if (accept(token, ".maxntid") || accept(token, ".reqntid"))
      for (kernel->max_threads = 1; is_number(*token); accept(token, ","))
        kernel->max_threads *= (int)take_number(token, 'u');
    else
      take(token);
}

// Without the type of its result and its parameters.
static char *plain_name(const char *symbol)
{
  int status;
  char *full = strncmp(symbol, "_Z", 2) == 0 ? demangle(symbol, NULL, NULL, &status) : NULL;
  if (!full)
    return formatted("%s", symbol);
  const char *start = full + (strncmp(full, "void ", 5) == 0 ? 5 : 0), *end = strchr(full, 0);
  for (int depth = 0; end > start && (depth > 0 || !*end);) {
    end--;
    depth += (*end == ')') - (*end == '(');
  }
  char *name = formatted("%.*s", (int)(end - start), start);
  free(full);
  return name;
}

kernel_t *decode_kernel(module_t *module, const char *name)
{
  const function_t *function = module_function(module, (token_t){name, (int)strlen(name)});
  if (!function)
    return NULL;
  kernel_t *kernel;
  NEW(kernel, 1);
  *kernel = (kernel_t){.name = plain_name(name),
                       .n_registers = N_FIXED_REGISTERS,
                       .max_threads = MAX_THREADS,
                       .architecture = module->architecture};
  names_t names = {.module = module, .kernel = kernel};
  reader_t reader = {.names = &names, .function = function, .token = function->header};
  read_kernel_header(&reader);
  read_block(&reader);
  emit(&reader, (instruction_t){.control = EXIT, .text = "exit"});
  if (names.jumps.n > 0)
    unreadable(names.jumps.at[0].name);
  free(names.symbols.at);
  free(names.labels.at);
  free(names.jumps.at);
  free(names.shared_at.at);

  kernel->max_dynamic_bytes = kernel->shared_bytes < USUAL_SHARED_BYTES ? USUAL_SHARED_BYTES - kernel->shared_bytes : 0;
  analyse_graph(kernel);
  allocate_registers(kernel);
  return kernel;
}
