// From a kernel's text to its instructions.
#pragma once

#include "ptx/module.h"

// NULL if the module has no such kernel.
kernel_t *decode_kernel(module_t *module, const char *name);
