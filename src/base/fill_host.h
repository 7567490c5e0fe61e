// Fills and copies on the host's threads.
#pragma once

#include "cellstride/cs_defs.h"

// Repeats the element of this many bytes n_elts times in each array. Below 4 bytes, all its bytes are alike.
void cs_host_fill(int64_t n_elts, size_t bytes, const void *element, int n_arrays, void *const arrays[]);
void cs_host_copy(size_t bytes, const void *src, void *dest);
