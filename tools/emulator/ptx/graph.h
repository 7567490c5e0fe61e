// What the mechanisms need to know of a kernel's control flow.
#pragma once

#include "base/kernel.h"

// Sets each instruction's ends_block, priority, rejoin and frontier.
void analyse_graph(kernel_t *kernel);
