// The arrays that cs_alloc has given out, by address. Any thread may call.
#pragma once

#include "cellstride/cs_memory.h"

// False if memory runs out. An address is known already if the caller gave it to free or cudaFree.
bool cs_ledger_add(void *data, size_t bytes, cs_memory_t memory, int device);

// Says what the array is, and forgets it. False if it is not known.
bool cs_ledger_remove(const void *data, cs_memory_t *memory, int *device);

// Lists them on stderr, and returns their number. No other thread may be in a call.
int cs_ledger_finalize(void);
