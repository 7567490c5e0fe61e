// Telling host from GPU addresses. The question goes straight to the driver that the process has loaded, if any: CUDA's
// runtime would load and start one, and take a GPU, to answer it.
#include "base/device.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

// cuPointerGetAttributes, and the values that it takes and gives.
typedef int query_t(unsigned n, const int attributes[], void *answers[], uintptr_t address);
enum { MEMORY_TYPE = 2, IS_MANAGED = 8, DEVICE_ORDINAL = 9 };
enum { TYPE_UNKNOWN, TYPE_HOST };

static query_t *_Atomic query;
static atomic_ullong n_searched; // of the libraries that were ever loaded

struct cs_heap cs_heap;
static atomic_bool has_pinned_own; // the caller has registered stack or heap with CUDA

static int count_loads(struct dl_phdr_info *library, size_t size, void *n_loads)
{
  (void)size;
  *(unsigned long long *)n_loads = library->dlpi_adds;
  return 1;
}

bool cs_driver_is_loaded(void)
{
  if (!CS_HAVE_CUDA || query)
    return CS_HAVE_CUDA;
  unsigned long long n_loads = 0;
  dl_iterate_phdr(count_loads, &n_loads);
  if (n_loads != n_searched) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (driver)
      query = (query_t *)dlsym(driver, "cuPointerGetAttributes");
    n_searched = n_loads;
  }
  return query;
}

typedef struct {
  uintptr_t bottom, top;
} stretch_t;

// Empty, but not at zero, if the C library cannot tell.
__attribute__((cold, noinline)) static stretch_t find_stack(void)
{
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return (stretch_t){1, 1};
  void *bottom = NULL;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  return (stretch_t){(uintptr_t)bottom, (uintptr_t)bottom + size};
}

// The frames of this thread's callers.
static bool is_on_stack(uintptr_t address)
{
  static _Thread_local stretch_t known;
  stretch_t stack = known;
  if (!stack.top)
    known = stack = find_stack();
  const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  return stack.bottom <= frame && frame < address && address < stack.top;
}

// The heap does not count if it lies so far from the static data that CUDA could be between.
bool cs_is_on_stack_or_heap(uintptr_t address)
{
  if (has_pinned_own)
    return false;
  if (is_on_stack(address))
    return true;
  if (!cs_heap.start)
    cs_heap.start = getauxval(AT_PHDR);
  const uintptr_t size = (uintptr_t)sbrk(0) - cs_heap.start;
  if (address - cs_heap.start >= size || size > UINT32_MAX)
    return false;
  cs_heap.size = size;
  if (has_pinned_own) // by another thread, meanwhile
    cs_heap.size = 0;
  return true;
}

cs_home_t cs_home_of(const void *address, int *gpu)
{
  static const int attributes[] = {MEMORY_TYPE, IS_MANAGED, DEVICE_ORDINAL};
  int type = TYPE_UNKNOWN, managed = 0;
  if (query(3, attributes, (void *[]){&type, &managed, gpu}, (uintptr_t)address) != 0 || type == TYPE_UNKNOWN)
    return CS_HOME_HOST;
  if (type == TYPE_HOST && cs_is_plainly_host(address)) {
    has_pinned_own = true;
    cs_heap.size = 0;
  }
  return managed ? CS_HOME_MANAGED : type == TYPE_HOST ? CS_HOME_PINNED : CS_HOME_GPU;
}
