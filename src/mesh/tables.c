#include "mesh/tables.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/comm.h"

enum { DIGIT_BITS = 11, N_DIGITS = 1 << DIGIT_BITS, NEIGHBOURING_IDS = 8 };

static cs_status_t resize(void *array, size_t bytes)
{
  void *old, *grown;
  memcpy(&old, array, sizeof old);
  if (!(grown = realloc(old, bytes)))
    return cs_fail(CS_ERROR_MEMORY, "out of host memory, asking for %zu bytes", bytes);
  memcpy(array, &grown, sizeof grown);
  return CS_OK;
}

cs_status_t cs_buffer_append(cs_buffer_t *buffer, const void *items, size_t size)
{
  if (buffer->size + size > buffer->capacity) {
    const size_t capacity = buffer->size + buffer->size / 2 + size;
    CS_TRY(resize(&buffer->data, capacity));
    buffer->capacity = capacity;
  }
  if (items && size > 0)
    memcpy((char *)buffer->data + buffer->size, items, size);
  buffer->size += size;
  return CS_OK;
}

void cs_buffer_clear(cs_buffer_t *buffer)
{
  free(buffer->data);
  *buffer = (cs_buffer_t){0};
}

cs_status_t cs_buffer_broadcast(cs_buffer_t *buffer)
{
  size_t size = buffer->size;
  CS_TRY(cs_broadcast(&size, sizeof size, 0));
  buffer->size = 0;
  CS_TRY(cs_buffer_append(buffer, NULL, size));
  return cs_broadcast(buffer->data, size, 0);
}

// Where id is, or would go. Ids that are close tend to be asked for together, so they share a cache line.
static cs_lnum_t *slot_of(const cs_id_index_t *index, cs_gnum_t id)
{
  if (id < index->n_direct)
    return &index->direct[id];
  size_t at = cs_mix(id / NEIGHBOURING_IDS) * NEIGHBOURING_IDS + id % NEIGHBOURING_IDS;
  for (;; at += NEIGHBOURING_IDS + 1) {
    cs_lnum_t *slot = &index->slots[at & (index->n_slots - 1)];
    if (*slot < 0 || index->ids[*slot] == id)
      return slot;
  }
}

cs_status_t cs_id_index_expect(cs_id_index_t *index, int64_t n_times, cs_gnum_t largest)
{
  if (largest / 2 >= (cs_gnum_t)n_times)
    return CS_OK;
  CS_TRY(resize(&index->direct, (largest + 1) * sizeof *index->direct));
  index->n_direct = largest + 1;
  memset(index->direct, -1, index->n_direct * sizeof *index->direct);
  return CS_OK;
}

static cs_status_t grow(cs_id_index_t *index)
{
  const size_t n_slots = index->n_slots ? 2 * index->n_slots : 64;
  CS_TRY(cs_check_count((int64_t)n_slots / 2));
  CS_TRY(resize(&index->ids, n_slots / 2 * sizeof *index->ids));
  CS_TRY(resize(&index->slots, n_slots * sizeof *index->slots));
  index->n_slots = n_slots;
  memset(index->slots, -1, n_slots * sizeof *index->slots);
  for (cs_lnum_t i = 0; i < index->n; i++)
    *slot_of(index, index->ids[i]) = i;
  return CS_OK;
}

cs_status_t cs_id_index_add(cs_id_index_t *index, cs_gnum_t id, cs_lnum_t *number)
{
  if ((size_t)index->n == index->n_slots / 2)
    CS_TRY(grow(index));
  cs_lnum_t *slot = slot_of(index, id);
  if (*slot < 0) {
    index->ids[index->n] = id;
    *slot = index->n++;
  }
  *number = *slot;
  return CS_OK;
}

cs_lnum_t cs_id_index_find(const cs_id_index_t *index, cs_gnum_t id)
{
  return index->n > 0 ? *slot_of(index, id) : -1;
}

void cs_id_index_clear(cs_id_index_t *index)
{
  free(index->ids);
  free(index->slots);
  free(index->direct);
  *index = (cs_id_index_t){0};
}

typedef struct {
  uint64_t *keys;
  cs_lnum_t *items;
} pairs_t;

static cs_status_t sort_by_digit(cs_lnum_t n, int shift, pairs_t from, pairs_t to)
{
  cs_lnum_t next[N_DIGITS + 1] = {0};
  for (cs_lnum_t i = 0; i < n; i++)
    next[(from.keys[i] >> shift) % N_DIGITS]++;
  CS_TRY(cs_counts_to_starts(N_DIGITS, next));
  for (cs_lnum_t i = 0; i < n; i++) {
    const cs_lnum_t at = next[(from.keys[i] >> shift) % N_DIGITS]++;
    to.keys[at] = from.keys[i];
    if (from.items && to.items)
      to.items[at] = from.items[i];
  }
  return CS_OK;
}

cs_status_t cs_sort_by_key(cs_lnum_t n, uint64_t keys[], cs_lnum_t items[])
{
  CS_SCRATCH(scratch, NULL);
  pairs_t pairs[2] = {{keys, items}, {0}};
  CS_NEW(&scratch, pairs[1].keys, n);
  if (items)
    CS_NEW(&scratch, pairs[1].items, n);
  uint64_t varying = 0;
  for (cs_lnum_t i = 0; i < n; i++)
    varying |= keys[i] ^ keys[0];

  int at = 0;
  for (int shift = 0; shift < 64; shift += DIGIT_BITS)
    if ((varying >> shift) % N_DIGITS) {
      CS_TRY(sort_by_digit(n, shift, pairs[at], pairs[!at]));
      at = !at;
    }
  if (at == 1)
    memcpy(keys, pairs[1].keys, (size_t)n * sizeof *keys);
  if (at == 1 && items)
    memcpy(items, pairs[1].items, (size_t)n * sizeof *items);
  return CS_OK;
}

cs_status_t cs_sort_places(cs_arena_t *arena, cs_lnum_t n, uint64_t keys[], cs_lnum_t **order)
{
  CS_NEW(arena, *order, n);
  for (cs_lnum_t i = 0; i < n; i++)
    (*order)[i] = i;
  return cs_sort_by_key(n, keys, *order);
}

cs_status_t cs_counts_to_starts(cs_lnum_t n, cs_lnum_t counts[])
{
  int64_t sum = 0;
  for (cs_lnum_t i = 0; i < n; i++) {
    const cs_lnum_t count = counts[i];
    counts[i] = (cs_lnum_t)sum;
    sum += count;
  }
  counts[n] = (cs_lnum_t)sum;
  return cs_check_count(sum);
}

cs_status_t cs_check_count(int64_t count)
{
  if (count >= INT_MAX)
    return cs_fail(CS_ERROR_MEMORY,
                   "a rank's part of the mesh is too large to number in 32 bits; use %lld ranks or more",
                   (long long)(count / INT_MAX + 1) * cs_n_ranks());
  return CS_OK;
}
