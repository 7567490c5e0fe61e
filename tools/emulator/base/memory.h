// The memory that kernels may use. Device addresses are not mapped in the process, so host code that follows one
// crashes, as it would with a card.
#pragma once

#include "base/support.h"

#define DEVICE_BYTES ((size_t)4 << 30)

typedef enum { DEVICE, PINNED, REGISTERED, MANAGED } home_t;

typedef struct {
  uint64_t start, size;
  char *data;
  char *written;      // for each byte of device memory, whether it ever was; else NULL
  size_t lane_stride; // between the lanes' own copies, in local memory
  home_t home;
} region_t;

// 0 where memory has run out.
uint64_t memory_allocate(home_t home, size_t size);
void memory_register(void *data, size_t size);
void memory_release(const region_t *region);
size_t memory_unused(void);

// The allocation that holds the address, and the last that starts at or before it; or NULL. They last until the next
// allocation or release.
const region_t *memory_find(uint64_t address);
const region_t *memory_before(uint64_t address);

bool memory_is_device_address(uint64_t address);

// The bytes start in the host's ordinary memory, or lie in one allocation.
bool memory_is_valid(uint64_t address, size_t size);

// Of valid bytes. A copy within the device carries over what was never written.
void memory_copy(uint64_t to, uint64_t from, size_t size);
void memory_set(uint64_t to, int value, size_t size);

static inline bool region_holds(const region_t *region, uint64_t address, size_t size)
{
  return address - region->start < region->size && size <= region->size - (address - region->start);
}

static inline void *as_pointer(uint64_t address)
{
  return (void *)address; // NOLINT(performance-no-int-to-ptr): kernels compute addresses as integers
}
