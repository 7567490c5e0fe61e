// Which device a thread works on, and where an address lives.
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "cellstride/cs_device.h"

// Finds the thread's device of this type, and makes a GPU CUDA's current.
cs_status_t cs_device_enter(cs_device_type_t type, int *device);

// Has cs_device_wait_all include this GPU. Waiting for one that is not in use would start it.
void cs_device_note_use(int gpu);

// Without CUDA's driver a process has no GPU memory and no GPU work. Asking does not load it.
bool cs_driver_is_loaded(void);

typedef enum { CS_HOME_HOST, CS_HOME_PINNED, CS_HOME_MANAGED, CS_HOME_GPU } cs_home_t;

// The program's static data and its heap, as far as they were last seen to reach.
extern struct cs_heap {
  atomic_uintptr_t start, size;
} cs_heap __attribute__((visibility("hidden")));

bool cs_is_on_stack_or_heap(uintptr_t address);

// A quick answer for most small host arrays, about which the driver takes longest. Such an array may yet be pinned, but
// then no GPU work of the library has used it.
static inline bool cs_is_plainly_host(const void *address)
{
  const uintptr_t size = cs_heap.size;
  return (uintptr_t)address - cs_heap.start < size || cs_is_on_stack_or_heap((uintptr_t)address);
}

// Sets gpu unless the address is plain host memory. The driver must be loaded.
cs_home_t cs_home_of(const void *address, int *gpu);
