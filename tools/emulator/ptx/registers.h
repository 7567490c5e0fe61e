// PTX names thousands of registers, most for one value. Sharing them keeps a block's warps in the host's cache.
#pragma once

#include "base/kernel.h"

// Renumbers the registers, once the basic blocks are known.
void allocate_registers(kernel_t *kernel);
