// A hash table with linear probing, at most half full.
#include "base/ledger.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  void *data; // NULL in an empty slot
  size_t bytes;
  cs_memory_t memory;
  int device;
} slot_t;

static slot_t *slots;
static size_t n_slots, n_used; // the first is zero or a power of two

// It is held for nanoseconds, and a mutex would cost as much as malloc does.
static atomic_flag busy = ATOMIC_FLAG_INIT;

static void lock(void)
{
  while (atomic_flag_test_and_set_explicit(&busy, memory_order_acquire))
    sched_yield();
}

static void unlock(void)
{
  atomic_flag_clear_explicit(&busy, memory_order_release);
}

static size_t wrap(size_t index)
{
  return index & (n_slots - 1);
}

static size_t home_of(const void *data)
{
  return wrap((uintptr_t)data * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

// The slot that has this address, or else the empty one that would.
static slot_t *find(const void *data)
{
  size_t at = home_of(data);
  while (slots[at].data && slots[at].data != data)
    at = wrap(at + 1);
  return slots + at;
}

static bool grow(void)
{
  const size_t n_old = n_slots, n_new = n_old ? 2 * n_old : 64;
  slot_t *old = slots, *grown = calloc(n_new, sizeof *grown);
  if (!grown)
    return false;
  slots = grown;
  n_slots = n_new;
  for (size_t k = 0; k < n_old; k++)
    if (old[k].data)
      *find(old[k].data) = old[k];
  free(old);
  return true;
}

// Later slots move up where the gap would hide them.
static void vacate(size_t gap)
{
  for (size_t at = wrap(gap + 1); slots[at].data; at = wrap(at + 1))
    if (wrap(at - home_of(slots[at].data)) >= wrap(at - gap)) {
      slots[gap] = slots[at];
      gap = at;
    }
  slots[gap].data = NULL;
  n_used--;
}

bool cs_ledger_add(void *data, size_t bytes, cs_memory_t memory, int device)
{
  lock();
  const bool has_room = 2 * n_used < n_slots || grow();
  if (has_room) {
    slot_t *slot = find(data);
    n_used += !slot->data;
    *slot = (slot_t){data, bytes, memory, device};
  }
  unlock();
  return has_room;
}

bool cs_ledger_remove(const void *data, cs_memory_t *memory, int *device)
{
  lock();
  const slot_t *slot = slots ? find(data) : NULL;
  const bool known = slot && slot->data;
  if (known) {
    *memory = slot->memory;
    *device = slot->device;
    vacate((size_t)(slot - slots));
  }
  unlock();
  return known;
}

int cs_ledger_finalize(void)
{
  static const char *const kinds[] = {"host", "device", "pinned", "scratch"};
  for (size_t k = 0; k < n_slots; k++)
    if (slots[k].data)
      fprintf(stderr, "cs_finalize: %zu bytes of %s memory at %p were not freed\n", slots[k].bytes,
              kinds[slots[k].memory], slots[k].data);
  if (n_used == 0) {
    free(slots);
    slots = NULL;
    n_slots = 0;
  }
  return (int)n_used;
}
