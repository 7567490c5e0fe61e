// The containers and loops that meshes are built with. All on the host.
#pragma once

#include "base/arena.h"
#include "cellstride/cs_parall.h"

// Shares the loop that follows, of about n steps, among the threads. OpenMP clauses may follow n.
#define CS_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define CS_PARALLEL(n, ...) CS_PRAGMA(omp parallel for num_threads((n) < 8192 ? 1 : cs_n_threads()) __VA_ARGS__)

// Scatters the bits of an id.
static inline uint64_t cs_mix(uint64_t id)
{
  id = (id + 1) * 0x9e3779b97f4a7c15U;
  id = (id ^ id >> 32) * 0xd6e8feb86659fd93U;
  return id ^ id >> 29;
}

// The rank that looks after an id while a mesh is built. Ids may be sparse.
static inline int cs_home_rank(cs_gnum_t id, int n_ranks)
{
  return n_ranks == 1 ? 0 : (int)((cs_mix(id / 64) >> 32) * (uint64_t)n_ranks >> 32);
}

// Bytes that grow at the end. Zeros make an empty buffer.
typedef struct {
  void *data;
  size_t size, capacity;
} cs_buffer_t;

#define CS_BUFFER(name) __attribute__((cleanup(cs_buffer_clear))) cs_buffer_t name = {0}
#define CS_COUNT(buffer, type) ((cs_lnum_t)((buffer).size / sizeof(type)))
#define CS_APPEND(buffer, item) CS_TRY(cs_buffer_append(buffer, &(item), sizeof(item)))

// With items NULL, the new bytes are unset.
cs_status_t cs_buffer_append(cs_buffer_t *buffer, const void *items, size_t size);
void cs_buffer_clear(cs_buffer_t *buffer);

// Gives every rank the first rank's bytes. Collective.
cs_status_t cs_buffer_broadcast(cs_buffer_t *buffer);

// Numbers ids from 0, in the order in which they first come. Zeros make an empty index.
typedef struct {
  cs_lnum_t n;
  cs_gnum_t *ids;
  cs_lnum_t *slots;
  size_t n_slots;
  cs_lnum_t *direct; // the slots of the ids below n_direct, which need no search
  size_t n_direct;
} cs_id_index_t;

#define CS_ID_INDEX(name) __attribute__((cleanup(cs_id_index_clear))) cs_id_index_t name = {0}

// Makes an empty index quicker, if the ids that it will be given so many times, none above the largest, are dense.
cs_status_t cs_id_index_expect(cs_id_index_t *index, int64_t n_times, cs_gnum_t largest);

cs_status_t cs_id_index_add(cs_id_index_t *index, cs_gnum_t id, cs_lnum_t *number);
cs_lnum_t cs_id_index_find(const cs_id_index_t *index, cs_gnum_t id); // -1 if it is absent
void cs_id_index_clear(cs_id_index_t *index);

// Sorts keys, and items with them unless that is NULL. Equal keys keep their order.
cs_status_t cs_sort_by_key(cs_lnum_t n, uint64_t keys[], cs_lnum_t items[]);

// Sorts keys, and sets *order to a new list of where each was.
cs_status_t cs_sort_places(cs_arena_t *arena, cs_lnum_t n, uint64_t keys[], cs_lnum_t **order);

// Turns n counts into n + 1 starts.
cs_status_t cs_counts_to_starts(cs_lnum_t n, cs_lnum_t counts[]);

// Refuses a count that a rank cannot number.
cs_status_t cs_check_count(int64_t count);
