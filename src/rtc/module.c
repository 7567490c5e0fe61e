#include "rtc/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/comm.h"
#include "base/gpu.h"
#include "base/kernel.h"
#include "rtc/cache.h"

static const char prelude[] = {
#include "rtc/embedded/prelude.h.bytes"
};

static atomic_int n_compilations;

int cs_module_n_compilations(void)
{
  return n_compilations;
}

// All that the compiler is given. Equal units make equal code, so a unit is its own key.
static cs_status_t write_unit(const cs_target_t *target, const cs_text_t *source, cs_text_t *unit)
{
  CS_TRY(cs_text_status(source));
  cs_text_print(unit, "// %s\n", target->architecture ? CS_NVRTC_OPTIONS : cs_cc_options());
  cs_text_print(unit, "#define CS_ON_GPU %d\n#define CS_ARCH %d\n", target->architecture > 0, target->architecture);
  cs_text_print(unit, "#define CS_WARP_SIZE %d\n#define CS_MAX_BLOCK_SIZE %d\n#define CS_MAX_SHARED_BYTES %d\n",
                target->warp_size, target->max_block_size, target->max_shared_bytes);
  cs_text_print(unit, "#line 1 \"<cellstride>\"\n%s%s", prelude, source->data);
  return cs_text_status(unit);
}

// Caches and ranks hold a binary as one piece: the size of its machine code, that code, and its PTX.
static cs_status_t compile(const cs_target_t *target, const cs_text_t *unit, cs_text_t *piece)
{
  __attribute__((cleanup(cs_binary_clear))) cs_binary_t binary = {0};
  n_compilations++;
  CS_TRY(target->architecture ? CS_GPU(cs_gpu_compile(unit, target->architecture, &binary))
                              : cs_cc_compile(unit, &binary));
  cs_text_append(piece, &binary.machine_code.size, sizeof(size_t));
  cs_text_append(piece, binary.machine_code.data, binary.machine_code.size);
  cs_text_append(piece, binary.ptx.data, binary.ptx.size);
  return cs_text_status(piece);
}

static cs_status_t split(const cs_text_t *piece, cs_binary_t *binary)
{
  CS_TRY(cs_text_status(piece));
  size_t size;
  memcpy(&size, piece->data, sizeof size);
  cs_text_append(&binary->machine_code, piece->data + sizeof size, size);
  cs_text_append(&binary->ptx, piece->data + sizeof size + size, piece->size - sizeof size - size);
  CS_TRY(cs_text_status(&binary->machine_code));
  return cs_text_status(&binary->ptx);
}

void cs_binary_clear(cs_binary_t *binary)
{
  cs_text_clear(&binary->machine_code);
  cs_text_clear(&binary->ptx);
}

static cs_status_t find_or_compile(const cs_target_t *target, const cs_text_t *unit, cs_text_t *piece)
{
  CS_TEXT(key);
  CS_TRY(target->architecture ? CS_GPU(cs_gpu_compiler_identify(&key)) : cs_cc_identify(&key));
  cs_text_append(&key, unit->data, unit->size);
  CS_TRY(cs_text_status(&key));
  if (cs_cache_find_on_disk(&key, piece))
    return cs_text_status(piece);
  CS_TRY(compile(target, unit, piece));
  cs_cache_keep_on_disk(&key, piece);
  return CS_OK;
}

// Adds the root's text to copy, on every rank.
static cs_status_t broadcast(const cs_text_t *text, int root, cs_text_t *copy)
{
  size_t size = text->size;
  CS_TRY(cs_broadcast(&size, sizeof size, root));
  if (cs_rank() == root)
    cs_text_append(copy, text->data, size);
  else
    cs_text_extend(copy, size);
  CS_TRY(cs_text_status(copy));
  return cs_broadcast(copy->data, size, root);
}

// The lowest rank that lacks its code gets it for all with the same unit. One round serves unless devices differ.
static cs_status_t serve_round(const cs_target_t *target, const cs_text_t *unit, cs_text_t *piece, bool *all_served)
{
  int root = piece->size ? cs_n_ranks() : cs_rank();
  CS_TRY(cs_allreduce(&root, 1, MPI_INT, MPI_MIN));
  *all_served = root == cs_n_ranks();
  if (*all_served)
    return CS_OK;
  CS_TEXT(found);
  if (cs_rank() == root)
    CS_TRY(find_or_compile(target, unit, &found));
  CS_TEXT(its_unit);
  CS_TEXT(its_piece);
  CS_TRY(broadcast(unit, root, &its_unit));
  CS_TRY(broadcast(&found, root, &its_piece));
  if (!piece->size && !strcmp(its_unit.data, unit->data)) {
    cs_cache_keep_in_memory(unit, &its_piece);
    cs_text_append(piece, its_piece.data, its_piece.size);
  }
  return cs_text_status(piece);
}

cs_status_t cs_module_build(const cs_target_t *target, const cs_text_t *source, cs_binary_t *binary)
{
  CS_TEXT(unit);
  CS_TEXT(piece);
  CS_TRY(write_unit(target, source, &unit));
  cs_cache_find_in_memory(&unit, &piece);
  for (bool all_served = false; !all_served;)
    CS_TRY(serve_round(target, &unit, &piece, &all_served));
  return split(&piece, binary);
}

static void *open_library(int file, int mode)
{
  char path[64];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  return dlopen(path, RTLD_NOW | RTLD_LOCAL | mode);
}

static cs_status_t load_on_host(cs_module_t *module, const cs_text_t *code)
{
  module->file = memfd_create("cellstride", MFD_CLOEXEC);
  if (module->file < 0 || !cs_text_write(code, module->file))
    return cs_fail(CS_ERROR_SYSTEM, "cannot hold compiled code: %s", strerror(errno));
  module->library = open_library(module->file, 0);
  return module->library ? CS_OK : cs_fail(CS_ERROR_SYSTEM, "cannot load compiled code: %s", dlerror());
}

// The loader knows a library by its path, so the file's number must stay taken for as long as the library is loaded.
// That may be for ever: dlclose need not unload.
static void unload_on_host(cs_module_t *module)
{
  if (module->library)
    dlclose(module->library);
  if (!module->library || !open_library(module->file, RTLD_NOLOAD))
    cs_file_close(&module->file);
}

cs_status_t cs_module_load(cs_module_t *module, cs_stream_t *stream, const cs_text_t *source)
{
  *module = (cs_module_t){.stream = stream, .target = {.warp_size = 1, .max_block_size = 1}, .file = -1};
  if (stream->on_gpu)
    CS_TRY(CS_GPU(cs_gpu_target(stream, &module->target)));
  __attribute__((cleanup(cs_binary_clear))) cs_binary_t binary = {0};
  CS_TRY(cs_module_build(&module->target, source, &binary));
  CS_TRY(stream->on_gpu ? CS_GPU(cs_gpu_module_load(module, &binary)) : load_on_host(module, &binary.machine_code));
  module->ptx = binary.ptx;
  binary.ptx = (cs_text_t){0};
  return CS_OK;
}

void cs_module_clear(cs_module_t *module)
{
  if (module->stream && !module->stream->on_gpu)
    unload_on_host(module);
  else if (module->library)
    (void)CS_GPU(cs_gpu_module_unload(module));
  cs_text_clear(&module->ptx);
  *module = (cs_module_t){0};
}

cs_status_t cs_module_find(const cs_module_t *module, const char *symbol, cs_entry_t *entry)
{
  entry->code = NULL;
  if (!module->stream->on_gpu) {
    entry->code = dlsym(module->library, symbol);
    return CS_OK;
  }
  // Asking CUDA for a kernel that is not there would be an error in the eyes of its tools.
  CS_TEXT(declaration);
  cs_text_print(&declaration, ".entry %s(", symbol);
  CS_TRY(cs_text_status(&declaration));
  return strstr(module->ptx.data, declaration.data) ? CS_GPU(cs_gpu_module_find(module, symbol, entry)) : CS_OK;
}

typedef struct {
  void (*range)(const void *args, cs_index_t begin, cs_index_t end);
  const void *args;
} host_call_t;

static bool run_range(const void *untyped, cs_index_t begin, cs_index_t end, CS_UNUSED double totals[])
{
  const host_call_t *call = untyped;
  call->range(call->args, begin, end);
  return true;
}

static void finish_nothing(CS_UNUSED const void *args, CS_UNUSED const double totals[])
{
}

cs_status_t cs_module_launch(const cs_module_t *module, const cs_entry_t *entry, int64_t n, const void *args)
{
  if (n == 0)
    return CS_OK;
  if (module->stream->on_gpu)
    return CS_GPU(cs_gpu_module_launch(module, entry, n, args));
  static const cs_kernel_t kernel = {.name = "run-time", .range = run_range, .finish = finish_nothing};
  return cs_launch(module->stream, &kernel, n, &(host_call_t){entry->code, args}, false);
}
