// The kernels and variables that the program has registered or loaded.
#pragma once

#include "base/kernel.h"
#include "runtime/call.h"

// By its function on the host, or by its handle; decoded when first asked for. NULL if there is none.
kernel_t *find_kernel(const void *key);
