// Users' programs and their kernels.
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/object.h"
#include "rtc/module.h"
#include "rtc/source.h"

// A member of the struct that a program was compiled with.
typedef struct {
  cs_declaration_t declared;
  size_t offset;
  bool used;
  const cs_variable_t *variable; // that is now registered in this form, if any
} slot_t;

// What a replacement replaces.
typedef struct {
  cs_arena_t arena;
  cs_module_t module;
  int n_slots;
  slot_t *slots;
  char *args;        // the struct
  uint64_t bound_at; // the n_changes for which the slots' variables hold
} build_t;

struct cs_program {
  cs_program_t *next;
  cs_rtc_t *rtc;
  build_t build;
  cs_program_kernel_t *kernels;
  char name[];
};

struct cs_program_kernel {
  cs_program_kernel_t *next;
  cs_program_t *program;
  cs_entry_t entry;
  const slot_t *set; // NULL until the kernel is found in the present build
  char name[];
};

static void clear_build(build_t *build)
{
  cs_module_clear(&build->module);
  cs_arena_clear(&build->arena);
}

static cs_status_t create(cs_stream_t *stream, cs_rtc_t **rtc)
{
  CS_REQUIRE(rtc, "rtc is NULL");
  *rtc = NULL;
  CS_TRY(cs_stream_resolve(&stream));
  CS_NEW_OBJECT(*rtc);
  (*rtc)->stream = stream;
  return CS_OK;
}

cs_status_t cs_rtc_create(cs_stream_t *stream, cs_rtc_t **rtc)
{
  return CS_PUBLIC(create(stream, rtc));
}

static void destroy_program(cs_program_t *program)
{
  for (cs_program_kernel_t *kernel = program->kernels, *next; kernel; kernel = next) {
    next = kernel->next;
    free(kernel);
  }
  clear_build(&program->build);
  free(program);
}

void cs_rtc_destroy(cs_rtc_t *rtc)
{
  if (!rtc)
    return;
  for (cs_program_t *program = rtc->programs, *next; program; program = next) {
    next = program->next;
    destroy_program(program);
  }
  cs_variables_clear(rtc);
  free(rtc);
}

static cs_program_t *find_program(const cs_rtc_t *rtc, const char *name)
{
  cs_program_t *program = rtc && name ? rtc->programs : NULL;
  while (program && strcmp(program->name, name) != 0)
    program = program->next;
  return program;
}

static cs_status_t lay_out(build_t *build, const cs_rtc_t *rtc, const char *code)
{
  for (const cs_variable_t *v = rtc->variables; v; v = v->next)
    build->n_slots++;
  CS_NEW(&build->arena, build->slots, build->n_slots);
  slot_t *slot = build->slots;
  size_t size = 0;
  for (const cs_variable_t *v = rtc->variables; v; v = v->next)
    *slot++ =
        (slot_t){v->declared, cs_variable_place(&v->declared, &size), cs_source_mentions(code, v->declared.symbol), v};
  CS_NEW_ZERO(&build->arena, build->args, size + sizeof(double)); // with room for padding at its end
  build->bound_at = rtc->n_changes;
  return CS_OK;
}

// Swaps the build with that of the program of this name, which is made if there is none.
static cs_status_t install(cs_rtc_t *rtc, const char *name, build_t *build)
{
  cs_program_t *program = find_program(rtc, name);
  if (!program) {
    program = calloc(1, sizeof *program + strlen(name) + 1);
    if (!program)
      return cs_fail(CS_ERROR_MEMORY, "out of host memory");
    memcpy(program->name, name, strlen(name));
    program->rtc = rtc;
    program->next = rtc->programs;
    rtc->programs = program;
  }
  const build_t old = program->build;
  program->build = *build;
  *build = old;
  for (cs_program_kernel_t *kernel = program->kernels; kernel; kernel = kernel->next)
    kernel->set = NULL;
  return CS_OK;
}

static cs_status_t compile(cs_rtc_t *rtc, const char *name, int n_sources, const cs_source_t sources[],
                           const char *const defines[])
{
  CS_REQUIRE(rtc && name, "%s is NULL", rtc ? "name" : "rtc");
  CS_TEXT(text);
  size_t own;
  CS_TRY(cs_source_write(rtc, n_sources, sources, defines, &text, &own));
  __attribute__((cleanup(clear_build))) build_t build = {0};
  CS_TRY(lay_out(&build, rtc, text.data + own));
  CS_TRY(cs_agree(cs_module_load(&build.module, rtc->stream, &text)));
  return install(rtc, name, &build);
}

cs_status_t cs_rtc_compile_sources(cs_rtc_t *rtc, const char *name, int n_sources, const cs_source_t sources[],
                                   const char *const defines[])
{
  return CS_COLLECTIVE(compile(rtc, name, n_sources, sources, defines));
}

cs_status_t cs_rtc_compile(cs_rtc_t *rtc, const char *name, const char *text, const char *const defines[])
{
  return CS_COLLECTIVE(compile(rtc, name, text != NULL, &(cs_source_t){name, text}, defines));
}

cs_status_t cs_rtc_compile_file(cs_rtc_t *rtc, const char *name, const char *path, const char *const defines[])
{
  return CS_COLLECTIVE(compile(rtc, name, 1, &(cs_source_t){path, NULL}, defines));
}

bool cs_rtc_has_program(const cs_rtc_t *rtc, const char *name)
{
  return find_program(rtc, name);
}

static cs_status_t get_program(cs_rtc_t *rtc, const char *name, cs_program_t **program)
{
  CS_REQUIRE(rtc && name && program, "%s is NULL", !rtc ? "rtc" : !name ? "name" : "program");
  *program = find_program(rtc, name);
  CS_REQUIRE(*program, "there is no program \"%s\"", name);
  return CS_OK;
}

cs_status_t cs_rtc_get_program(cs_rtc_t *rtc, const char *name, cs_program_t **program)
{
  return CS_PUBLIC(get_program(rtc, name, program));
}

// A kernel's symbol tells which set it runs over.
static cs_status_t find_code(cs_program_kernel_t *kernel)
{
  const build_t *build = &kernel->program->build;
  for (const slot_t *slot = build->slots; slot < build->slots + build->n_slots; slot++) {
    if (slot->declared.kind != CS_SET)
      continue;
    CS_TEXT(symbol);
    cs_text_print(&symbol, "%s__on__%s", kernel->name, slot->declared.name);
    CS_TRY(cs_text_status(&symbol));
    CS_TRY(cs_module_find(&build->module, symbol.data, &kernel->entry));
    if (kernel->entry.code) {
      kernel->set = slot;
      return CS_OK;
    }
  }
  return cs_fail(CS_ERROR_ARGUMENT, "the program \"%s\" has no kernel \"%s\"", kernel->program->name, kernel->name);
}

static cs_status_t get_kernel(cs_program_t *program, const char *name, cs_program_kernel_t **result)
{
  CS_REQUIRE(program && name && result, "%s is NULL", !program ? "program" : !name ? "name" : "kernel");
  *result = NULL;
  cs_program_kernel_t **link = &program->kernels;
  while (*link && strcmp((*link)->name, name) != 0)
    link = &(*link)->next;
  if (!*link) {
    *link = calloc(1, sizeof **link + strlen(name) + 1);
    if (!*link)
      return cs_fail(CS_ERROR_MEMORY, "out of host memory");
    memcpy((*link)->name, name, strlen(name));
    (*link)->program = program;
  }
  if (!(*link)->set)
    CS_TRY(find_code(*link));
  *result = *link;
  return CS_OK;
}

cs_status_t cs_program_get_kernel(cs_program_t *program, const char *name, cs_program_kernel_t **kernel)
{
  return CS_PUBLIC(get_kernel(program, name, kernel));
}

static cs_status_t set_block(cs_program_kernel_t *kernel, int block_size, size_t shared_bytes)
{
  CS_REQUIRE(kernel, "kernel is NULL");
  CS_REQUIRE(kernel->program->rtc->stream->on_gpu, "the kernel \"%s\" is on the host, which has no blocks",
             kernel->name);
  CS_REQUIRE(block_size > 0, "block_size is %d, and must be at least 1", block_size);
  cs_entry_t *entry = &kernel->entry;
  const cs_entry_t before = *entry;
  entry->block_size = block_size;
  entry->shared_bytes = shared_bytes;
  const cs_status_t status = find_code(kernel);
  if (status != CS_OK)
    *entry = before;
  return status;
}

cs_status_t cs_program_kernel_set_block(cs_program_kernel_t *kernel, int block_size, size_t shared_bytes)
{
  return CS_PUBLIC(set_block(kernel, block_size, shared_bytes));
}

static void bind(build_t *build, const cs_rtc_t *rtc)
{
  for (slot_t *slot = build->slots; slot < build->slots + build->n_slots; slot++) {
    const cs_variable_t *variable = cs_variable_find(rtc, slot->declared.name);
    slot->variable = variable && !strcmp(variable->declared.code, slot->declared.code) ? variable : NULL;
  }
  build->bound_at = rtc->n_changes;
}

static cs_status_t pack(const cs_program_t *program, const slot_t *slot)
{
  const cs_variable_t *v = slot->variable;
  CS_REQUIRE(v, "the program \"%s\" uses \"%s\", which has been removed or redeclared; compile it again", program->name,
             slot->declared.name);
  const bool has_elements = v->declared.kind == CS_TABLE || (v->set && v->set->value.size > 0);
  CS_REQUIRE(!has_elements || v->value.array, "the program \"%s\" uses \"%s\", which is NULL", program->name,
             slot->declared.name);
  memcpy(program->build.args + slot->offset, &v->value, slot->declared.size);
  return CS_OK;
}

static cs_status_t launch(cs_program_kernel_t *kernel)
{
  CS_REQUIRE(kernel, "kernel is NULL");
  cs_program_t *program = kernel->program;
  build_t *build = &program->build;
  if (!kernel->set)
    CS_TRY(find_code(kernel));
  if (build->bound_at != program->rtc->n_changes)
    bind(build, program->rtc);

  for (const slot_t *slot = build->slots; slot < build->slots + build->n_slots; slot++)
    if (slot->used || slot == kernel->set)
      CS_TRY(pack(program, slot));
  cs_lnum_t n;
  memcpy(&n, build->args + kernel->set->offset, sizeof n);
  return cs_module_launch(&build->module, &kernel->entry, n, build->args);
}

cs_status_t cs_program_kernel_launch(cs_program_kernel_t *kernel)
{
  return CS_PUBLIC(launch(kernel));
}
