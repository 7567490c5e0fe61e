#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// No address is given out twice, so a pointer to freed memory never becomes valid again.
#define ADDRESS_SPACE ((uint64_t)1 << 42)
#define USUAL_START ((uint64_t)0x200000000000)
enum { ALIGNMENT = 512, GAP = 1 << 16 };

static LIST(region_t) regions; // by address; a freed one of the device stays for a while, with no bytes
static int n_freed;
static uint64_t space_start, space_used, device_used;

static int count_up_to(uint64_t address)
{
  int low = 0;
  for (int n = regions.n; n > 0; n /= 2)
    low += regions.at[low + n / 2].start <= address ? n - n / 2 : 0;
  return low;
}

const region_t *memory_before(uint64_t address)
{
  const int count = count_up_to(address);
  return count && regions.at[count - 1].size ? &regions.at[count - 1] : NULL;
}

const region_t *memory_find(uint64_t address)
{
  const region_t *region = memory_before(address);
  return region && region_holds(region, address, 1) ? region : NULL;
}

static uint64_t insert(region_t region)
{
  const int place = count_up_to(region.start), last = APPEND(regions, region);
  memmove(&regions.at[place + 1], &regions.at[place], (size_t)(last - place) * sizeof region);
  regions.at[place] = region;
  return region.start;
}

static void reserve_addresses(void)
{
  void *space =
      mmap(as_pointer(USUAL_START), ADDRESS_SPACE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (space == MAP_FAILED)
    stop("cannot reserve addresses for the device (%m); lift the limit on virtual memory, ulimit -v");
  space_start = (uint64_t)space;
  space_used = GAP;
}

static uint64_t allocate_on_device(size_t size)
{
  if (!space_start)
    reserve_addresses();
  const size_t extent = round_up(size, ALIGNMENT) + GAP;
  char *data = size <= memory_unused() && extent <= ADDRESS_SPACE - space_used ? calloc(2, size) : NULL;
  if (!data)
    return 0;
  const uint64_t start = space_start + space_used;
  space_used += extent;
  device_used += size;
  return insert((region_t){.start = start, .size = size, .data = data, .written = data + size, .home = DEVICE});
}

uint64_t memory_allocate(home_t home, size_t size)
{
  if (home == DEVICE)
    return allocate_on_device(size);
  void *data;
  if (posix_memalign(&data, ALIGNMENT, size) != 0)
    return 0;
  return insert((region_t){.start = (uint64_t)data, .size = size, .data = data, .home = home});
}

void memory_register(void *data, size_t size)
{
  insert((region_t){.start = (uint64_t)data, .size = size, .data = data, .home = REGISTERED});
}

void memory_release(const region_t *region)
{
  if (region->home == DEVICE)
    device_used -= region->size;
  if (region->home != REGISTERED)
    free(region->data);
  regions.at[region - regions.at].size = 0;
  if (region->home == DEVICE && 2 * ++n_freed < regions.n)
    return;
  int n_kept = n_freed = 0;
  for (int k = 0; k < regions.n; k++)
    if (regions.at[k].size)
      regions.at[n_kept++] = regions.at[k];
  regions.n = n_kept;
}

size_t memory_unused(void)
{
  return DEVICE_BYTES - device_used;
}

bool memory_is_device_address(uint64_t address)
{
  return space_start && address - space_start < ADDRESS_SPACE;
}

bool memory_is_valid(uint64_t address, size_t size)
{
  const region_t *region = memory_find(address);
  return region ? region_holds(region, address, size) : address && !memory_is_device_address(address);
}

typedef struct {
  char *data, *written;
} bytes_t;

static bytes_t bytes_at(uint64_t address, size_t size)
{
  if (!memory_is_device_address(address))
    return (bytes_t){as_pointer(address), NULL};
  if (!memory_is_valid(address, size))
    stop("device memory at %p was freed before a copy or a fill that uses it had run", as_pointer(address));
  const region_t *region = memory_find(address);
  return (bytes_t){region->data + (address - region->start), region->written + (address - region->start)};
}

void memory_copy(uint64_t to, uint64_t from, size_t size)
{
  const bytes_t target = bytes_at(to, size), source = bytes_at(from, size);
  memmove(target.data, source.data, size);
  if (target.written && source.written)
    memmove(target.written, source.written, size);
  else if (target.written)
    memset(target.written, true, size);
}

void memory_set(uint64_t to, int value, size_t size)
{
  const bytes_t target = bytes_at(to, size);
  memset(target.data, value, size);
  if (target.written)
    memset(target.written, true, size);
}
