// The two compilers: NVRTC for a GPU, and the system's for the host.
#pragma once

#include "rtc/text.h"

CS_BEGIN_DECLS

// What code is compiled for.
typedef struct {
  int architecture; // 90 for sm_90; 0 for the host
  int warp_size, max_block_size, max_shared_bytes;
} cs_target_t;

typedef struct {
  cs_text_t machine_code; // a shared library, or a cubin; empty for a GPU that is newer than NVRTC
  cs_text_t ptx;
} cs_binary_t;

// The compiler's name and version, added to identity. CS_ERROR_SYSTEM, with the way out, if it is missing.
cs_status_t cs_cc_identify(cs_text_t *identity);
cs_status_t cs_gpu_compiler_identify(cs_text_t *identity);

// The options that each is given, separated by spaces.
const char *cs_cc_options(void);
#define CS_NVRTC_OPTIONS "--std=c++17 --fmad=false --device-as-default-execution-space --generate-line-info -w"

// Source that does not compile is CS_ERROR_INPUT, with the compiler's words.
cs_status_t cs_cc_compile(const cs_text_t *source, cs_binary_t *binary);
cs_status_t cs_gpu_compile(const cs_text_t *source, int architecture, cs_binary_t *binary);

CS_END_DECLS
