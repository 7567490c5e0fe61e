// Source text turned into code that a stream can run. embedded/prelude.h says what the text may rely on.
#pragma once

#include "base/stream.h"
#include "rtc/compiler.h"

CS_BEGIN_DECLS

// Zeros make an empty module.
typedef struct {
  cs_stream_t *stream;
  cs_target_t target;
  cs_text_t ptx;
  void *library; // from dlopen, or a cudaLibrary_t
  int file;      // that a host library is mapped from
} cs_module_t;

// A CS_ENTRY of a module.
typedef struct {
  void *code;
  int block_size; // on a GPU; 0 for the default
  size_t shared_bytes;
} cs_entry_t;

// Takes the code from a cache, or compiles it on one of the ranks that need it. Collective. A module that fails is
// still to be cleared, which waits for the stream.
cs_status_t cs_module_load(cs_module_t *module, cs_stream_t *stream, const cs_text_t *source);
void cs_module_clear(cs_module_t *module);

// Sets entry->code, to NULL if there is no such symbol. Fails if the code cannot run in the entry's blocks.
cs_status_t cs_module_find(const cs_module_t *module, const char *symbol, cs_entry_t *entry);

// Queues the entry for indices 0 to n - 1. args is free again on return.
cs_status_t cs_module_launch(const cs_module_t *module, const cs_entry_t *entry, int64_t n, const void *args);

// The step of cs_module_load that needs no device: cached or compiled code for any target. Collective.
cs_status_t cs_module_build(const cs_target_t *target, const cs_text_t *source, cs_binary_t *binary);
void cs_binary_clear(cs_binary_t *binary);

// How often this process has run a compiler.
int cs_module_n_compilations(void);

// The GPU side, in src/cuda.
cs_status_t cs_gpu_target(const cs_stream_t *stream, cs_target_t *target);
cs_status_t cs_gpu_module_load(cs_module_t *module, const cs_binary_t *binary);
cs_status_t cs_gpu_module_unload(cs_module_t *module);
cs_status_t cs_gpu_module_find(const cs_module_t *module, const char *symbol, cs_entry_t *entry);
cs_status_t cs_gpu_module_launch(const cs_module_t *module, const cs_entry_t *entry, int64_t n, const void *args);

CS_END_DECLS
