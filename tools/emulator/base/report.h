// What --report prints when the program ends.
#pragma once

#include "base/kernel.h"

extern bool reporting;

void report_launch(kernel_t *kernel);

// Adds bytes that the device hands to the host to the checksum. Their place tells them from others of one transfer or
// allocation; the order of the calls does not matter.
void report_result(const void *bytes, size_t size, uint64_t place);
