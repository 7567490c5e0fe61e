// Loads, stores and atomics, and the checks of each.
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/report.h"
#include "machine/operation.h"

enum { SECTOR = 32, NEARBY = 1 << 12 };

static bool is_mapped(uint64_t address)
{
  const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
  return msync(as_pointer(address / page * page), 1, MS_ASYNC) == 0;
}

static const char *name_of(const region_t *region)
{
  if (region->start < WINDOWED)
    return region->home == DEVICE ? "a device allocation" : "a pinned or managed allocation";
  const uint32_t number = (uint32_t)region->start >> WINDOW_BITS;
  return number == PARAMETERS ? "the parameters" : number == LOCALS ? "local memory" : "a shared array";
}

// The region that an address is in, or else the one that it has just left at either end; or NULL.
static const region_t *region_near(const warp_t *warp, uint64_t address)
{
  if (address >= WINDOWED) {
    const uint32_t number = (uint32_t)(address + NEARBY) >> WINDOW_BITS;
    return number >= PARAMETERS && number < (uint32_t)warp->block->n_windows ? &warp->block->windows[number] : NULL;
  }
  const bool on_device = memory_is_device_address(address);
  const region_t *region = memory_before(on_device ? address + NEARBY : address);
  return region && address < region->start + region->size + (on_device ? NEARBY : sizeof(uint64_t)) ? region : NULL;
}

__attribute__((noreturn)) static void refuse(const warp_t *warp, const instruction_t *instruction, mask_t lane,
                                             uint64_t address, size_t size)
{
  const region_t *region = region_near(warp, address);
  if (region && region_holds(region, address, size))
    fault(warp, instruction, lane, "misaligned access: %zu bytes at offset %" PRIu64 " of %s", size,
          address - region->start, name_of(region));
  if (region)
    fault(warp, instruction, lane,
          "access outside an allocation: %zu bytes at offset %" PRId64 " of %s of %" PRIu64 " bytes", size,
          (int64_t)(address - region->start), name_of(region), region->size);
  if (!memory_is_device_address(address) && is_mapped(address))
    fault(warp, instruction, lane, "a host pointer in a kernel: %p is neither device nor pinned memory",
          as_pointer(address));
  fault(warp, instruction, lane, "access outside an allocation: %zu bytes at %#" PRIx64 ", which %s", size, address,
        memory_is_device_address(address) ? "was freed or never allocated" : "is no valid address");
}

static const region_t *find_region(const warp_t *warp, const instruction_t *instruction, mask_t lane, uint64_t address,
                                   size_t size)
{
  const region_t *found = region_near(warp, address);
  if (!found || !region_holds(found, address, size) || address & (size - 1))
    refuse(warp, instruction, lane, address, size);
  return found;
}

#define INLINED static inline __attribute__((always_inline))

// A warp's access. Its lanes mostly stay in one region, which is then looked up once.
typedef struct {
  const warp_t *warp;
  const instruction_t *instruction;
  const uint64_t *base;
  uint64_t offset, high_bits;
  size_t size;
  region_t region;
  uint64_t n_places; // in the region, where the access may start
} access_t;

INLINED uint64_t address_of(const access_t *access, mask_t lane)
{
  return (access->base[lane] + access->offset) | access->high_bits;
}

// Of a whole warp whose addresses rise from lane to lane, as they mostly do; else 0.
INLINED int count_rising_sectors(const uint64_t base[], uint64_t offset)
{
  uint64_t n = 1, falls = base[WARP - 1] + offset >= WINDOWED;
  for (int lane = 1; lane < WARP; lane++) {
    const int64_t step = (int64_t)((base[lane] + offset) / SECTOR - (base[lane - 1] + offset) / SECTOR);
    n += step != 0;
    falls |= step < 0;
  }
  return falls ? 0 : (int)n;
}

static int count_any_sectors(const uint64_t base[], uint64_t offset, mask_t lanes)
{
  uint64_t sectors[WARP], seen = 0; // a bit for each remainder by 64, which spares most searches
  int n = 0;
  FOR_LANES(lane, lanes) {
    const uint64_t sector = (base[lane] + offset) / SECTOR;
    int k = seen >> sector % 64 & 1 ? n : 0;
    while (k > 0 && sectors[k - 1] != sector)
      k--;
    if (k == 0 && sector < WINDOWED / SECTOR)
      sectors[n++] = sector;
    seen |= UINT64_C(1) << sector % 64;
  }
  return n;
}

VECTORISED static void count_sectors(const warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  const uint64_t *base = input(warp, instruction, 0), offset = (uint64_t)instruction->offset;
  const int rising = lanes == ALL_LANES ? count_rising_sectors(base, offset) : 0;
  const int n = rising ? rising : count_any_sectors(base, offset, lanes);
  counts_t *counts = &warp->block->kernel->counts;
  counts->requests += n > 0;
  counts->sectors += (uint64_t)n;
}

INLINED access_t begin(const warp_t *warp, const instruction_t *instruction, mask_t lanes, size_t size)
{
  const access_t access = {.warp = warp,
                           .instruction = instruction,
                           .base = input(warp, instruction, 0),
                           .offset = (uint64_t)instruction->offset,
                           .high_bits = instruction->windowed ? WINDOWED : 0,
                           .size = size};
  if (reporting && !instruction->windowed)
    count_sectors(warp, instruction, lanes);
  return access;
}

// The offset of an address in the region, which becomes the one that holds it.
INLINED uint64_t locate(access_t *access, mask_t lane, uint64_t address)
{
  if (__builtin_expect(address - access->region.start >= access->n_places || address & (access->size - 1), false)) {
    access->region = *find_region(access->warp, access->instruction, lane, address, access->size);
    access->n_places = access->region.size - access->size + 1;
    if (access->region.lane_stride)
      access->region.data = access->warp->locals;
  }
  return address - access->region.start;
}

INLINED char *data_at(const access_t *access, mask_t lane, uint64_t offset)
{
  return access->region.data + lane * access->region.lane_stride + offset;
}

// A value of which some bytes were written passes, as a structure is copied with its padding.
INLINED uint64_t get(const access_t *access, mask_t lane, uint64_t offset, size_t size)
{
  uint64_t value = 0, written = 0;
  if (access->region.written) {
    memcpy(&written, access->region.written + offset, size);
    if (!written)
      fault(access->warp, access->instruction, lane,
            "a read of device memory never written: %zu bytes at offset %" PRIu64 " of an allocation of %" PRIu64
            " bytes",
            size, offset, access->region.size);
  }
  memcpy(&value, data_at(access, lane, offset), size);
  return value;
}

INLINED void put(const access_t *access, mask_t lane, uint64_t offset, size_t size, uint64_t value)
{
  memcpy(data_at(access, lane, offset), &value, size);
  if (access->region.written)
    memset(access->region.written + offset, true, size);
}

char *bytes_for(const warp_t *warp, const instruction_t *instruction, mask_t lane, uint64_t address, size_t size)
{
  access_t access = {.warp = warp, .instruction = instruction, .size = size};
  const uint64_t offset = locate(&access, lane, address);
  get(&access, lane, offset, size);
  return data_at(&access, lane, offset);
}

INLINED bool is_uniform(const uint64_t row[], mask_t lanes)
{
  const uint64_t first = row[first_lane(lanes)];
  uint64_t differences = 0;
  for (int lane = 0; lane < WARP; lane++)
    differences |= row[lane] ^ first;
  return !differences;
}

INLINED void load_values(warp_t *warp, const instruction_t *instruction, mask_t lanes, size_t size, int count)
{
  access_t access = begin(warp, instruction, lanes, size * (size_t)count);
  const type_t type = {instruction->type.kind, (uint8_t)(8 * size)};
  uint64_t *out[MAX_OUTPUTS];
  for (int k = 0; k < count; k++)
    out[k] = output(warp, instruction, k);

  const mask_t first = first_lane(lanes);
  locate(&access, first, address_of(&access, first));
  const bool once = !access.region.lane_stride && is_uniform(access.base, lanes);
  FOR_LANES(lane, once ? 1u << first : lanes) {
    const uint64_t offset = locate(&access, lane, address_of(&access, lane));
    for (int k = 0; k < count; k++)
      out[k][lane] = extended(get(&access, lane, offset + (size_t)k * size, size), type);
  }
  for (int k = 0; once && k < count; k++)
    broadcast(out[k], out[k][first], lanes);
}

INLINED void store_values(warp_t *warp, const instruction_t *instruction, mask_t lanes, size_t size, int count)
{
  access_t access = begin(warp, instruction, lanes, size * (size_t)count);
  const uint64_t *in[MAX_INPUTS];
  for (int k = 0; k < count; k++)
    in[k] = input(warp, instruction, k + 1);
  FOR_LANES(lane, lanes) {
    const uint64_t offset = locate(&access, lane, address_of(&access, lane));
    for (int k = 0; k < count; k++)
      put(&access, lane, offset + (size_t)k * size, size, in[k][lane]);
    if (access.region.home != DEVICE)
      report_result(data_at(&access, lane, offset), access.size, offset);
  }
}

// The common shapes get loops of their own.
#define BY_SHAPE(function, count)                        \
  if (instruction->type.bits == 64 && (count) == 1)      \
    function(warp, instruction, lanes, 8, 1);            \
  else if (instruction->type.bits == 32 && (count) == 1) \
    function(warp, instruction, lanes, 4, 1);            \
  else if (instruction->type.bits == 64)                 \
    function(warp, instruction, lanes, 8, count);        \
  else if (instruction->type.bits == 32)                 \
    function(warp, instruction, lanes, 4, count);        \
  else if (instruction->type.bits == 16)                 \
    function(warp, instruction, lanes, 2, count);        \
  else                                                   \
    function(warp, instruction, lanes, 1, count)

VECTORISED static void load(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  BY_SHAPE(load_values, instruction->n_out);
}

static void store(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  BY_SHAPE(store_values, instruction->n_in - 1);
}

uint64_t merge(merge_t how, type_t type, uint64_t old, uint64_t value, uint64_t replacement)
{
  old = extended(old, type);
  value = extended(value, type);
  const bool less = type.kind == 's' ? (int64_t)old < (int64_t)value : old < value;
  switch (how) {
  case ADD:
    return type.kind == 'f'   ? of_float(as_float(old) + as_float(value))
           : type.kind == 'd' ? of_double(as_double(old) + as_double(value))
                              : old + value;
  case MIN:
    return less ? old : value;
  case MAX:
    return less ? value : old;
  case AND:
    return old & value;
  case OR:
    return old | value;
  case XOR:
    return old ^ value;
  case INCREMENT:
    return less ? old + 1 : 0;
  case DECREMENT:
    return old == 0 || old > value ? value : old - 1;
  case EXCHANGE:
    return value;
  default:
    return old == value ? replacement : old;
  }
}

static void atomic(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  access_t access = begin(warp, instruction, lanes, instruction->type.bits / 8);
  const uint64_t *value = input(warp, instruction, 1), *replacement = input(warp, instruction, 2);
  FOR_LANES(lane, lanes) {
    const uint64_t offset = locate(&access, lane, address_of(&access, lane));
    const uint64_t old = get(&access, lane, offset, access.size);
    const merge_t how = (merge_t)instruction->mode;
    const bool flushes = instruction->type.kind == 'f' && access.region.start < WINDOWED; // in global memory alone
    put(&access, lane, offset, access.size,
        flushes ? flushed(merge(how, instruction->type, flushed(old), flushed(value[lane]), 0))
                : merge(how, instruction->type, old, value[lane], replacement[lane]));
    output(warp, instruction, 0)[lane] = old;
  }
}

#define ATOMIC(name, kinds, how)                 \
  {"atom." name, kinds, atomic, how},            \
  {                                              \
    "red." name, kinds, atomic, how, PLAIN, true \
  }

const operation_t memory_operations[] = {{"ld", "busfd", load},
                                         {"ldu", "busfd", load},
                                         {"st", "busfd", store, .has_no_output = true},
                                         ATOMIC("add", "usfd", ADD),
                                         ATOMIC("min", "us", MIN),
                                         ATOMIC("max", "us", MAX),
                                         ATOMIC("and", "b", AND),
                                         ATOMIC("or", "b", OR),
                                         ATOMIC("xor", "b", XOR),
                                         ATOMIC("inc", "u", INCREMENT),
                                         ATOMIC("dec", "u", DECREMENT),
                                         {"atom.exch", "b", atomic, EXCHANGE},
                                         {"atom.cas", "b", atomic, COMPARE_AND_SWAP},
                                         {0}};
