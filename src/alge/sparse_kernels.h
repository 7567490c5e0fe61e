#pragma once

#include "alge/rows.h"

typedef struct {
  cs_rows_t made, rows;
  cs_columns_t from, to;
  const cs_lnum_t *ids;
  cs_lnum_t *marks;
} sparse_args_t;

CS_KERNEL(sparse_pick, sparse_args_t, a, i)
{
  cs_lnum_t at = cs_row_open(&a->made, i);
  CS_FOR_ENTRIES(a->rows, a->ids[i], e)
    at = cs_row_put(&a->made, at, a->rows.column[e], a->rows.value[e]);
  cs_row_close(&a->made, i, at);
}

CS_KERNEL(sparse_map_ghosts, sparse_args_t, a, ghost)
{
  a->marks[ghost] = cs_column_of(&a->to, a->from.ghost_ids[ghost]);
}

CS_KERNEL(sparse_renumber, sparse_args_t, a, e)
{
  const cs_lnum_t column = a->rows.column[e];
  a->made.column[e] = column < a->from.n_owned ? column : a->marks[column - a->from.n_owned];
}

CS_KERNEL(sparse_mark_ghosts, sparse_args_t, a, e)
{
  if (a->rows.column[e] >= a->from.n_owned)
    cs_atomic_store(&a->marks[a->rows.column[e] - a->from.n_owned], 1);
}

CS_KERNEL(sparse_mark_border, sparse_args_t, a, i)
{
  bool border = false;
  CS_FOR_ENTRIES(a->rows, i, e)
    border |= a->rows.column[e] >= a->from.n_owned;
  a->marks[i] = border;
}

typedef struct {
  cs_rows_t rows, transpose;
  cs_lnum_t n_owned;
  cs_lnum_t *row_of, *order; // by entry
} transpose_args_t;

CS_KERNEL(transpose_count, transpose_args_t, a, i)
{
  CS_FOR_ENTRIES(a->rows, i, e) {
    a->row_of[e] = (cs_lnum_t)i;
    if (a->rows.column[e] < a->n_owned)
      cs_atomic_add(&a->transpose.start[a->rows.column[e]], 1);
  }
}

CS_KERNEL(transpose_fill, transpose_args_t, a, e)
{
  a->transpose.column[e] = a->row_of[a->order[e]];
  a->transpose.value[e] = a->rows.value[a->order[e]];
}

// On a GPU a team gathers a row of a product in a hash table. Its lanes share out one row of the right matrix at a
// time, whose columns differ, so each sum is taken in the order of the left row.
enum { TABLE_SLOTS = 16, TABLE_ENTRIES = 12, TABLE_FREE = -1 }; // a lane

typedef struct {
  cs_rows_t made, left, right;
  cs_lnum_t n_rows; // the launch has more, to fill its last warp
  cs_lnum_t n_right_rows;
  int team;
  bool sorted;
  double *longest; // row of either
} product_args_t;

CS_REDUCTION(sparse_longest, product_args_t, a, i, total, 0, 1)
{
  if (i < a->n_rows)
    total[0] = fmax(total[0], (double)(a->left.start[i + 1] - a->left.start[i]));
  if (i < a->n_right_rows)
    total[0] = fmax(total[0], (double)(a->right.start[i + 1] - a->right.start[i]));
}

CS_FINISH(sparse_longest, a, total)
{
  *a->longest = total[0];
}

typedef struct {
  int *keys, *list, *count;
  float *sums;
  int n_slots, capacity;
} table_t;

CS_INLINE int table_home(const table_t *table, int key)
{
  return (int)((uint64_t)((uint32_t)key * 2654435761U) * (uint32_t)table->n_slots >> 32);
}

// False once the table is too full.
CS_INLINE bool table_add(const table_t *table, int key, float term)
{
  for (int slot = table_home(table, key);; slot = (slot + 1) & (table->n_slots - 1)) {
    const int seen = cs_team_claim(&table->keys[slot], TABLE_FREE, key);
    if (seen == key) {
      table->sums[slot] += term;
      return true;
    }
    if (seen == TABLE_FREE) {
      table->sums[slot] = term;
      const int place = cs_team_add(table->count, 1);
      if (place < table->capacity)
        table->list[place] = key;
      return place < table->capacity;
    }
  }
}

CS_INLINE float table_sum(const table_t *table, int key)
{
  int slot = table_home(table, key);
  while (table->keys[slot] != key)
    slot = (slot + 1) & (table->n_slots - 1);
  return table->sums[slot];
}

// Gathers the columns that some entries of the left matrix reach and that fall in one of n_parts. Returns how many
// there are: more than the capacity if it failed.
CS_INLINE int product_gather(const product_args_t *a, cs_lnum_t begin, cs_lnum_t end, uint32_t part, uint32_t n_parts,
                             const table_t *table)
{
  cs_warp_sync();
  CS_FOR_SHARE(slot, 0, table->n_slots, a->team)
    table->keys[slot] = TABLE_FREE;
  if (cs_team_leads(a->team))
    *table->count = 0;
  cs_warp_sync();
  bool has_room = true;
  for (cs_index_t e = begin; cs_warp_any(e < end); e++) {
    if (e < end) {
      const cs_lnum_t middle = a->left.column[e];
      const float factor = a->left.value[e];
      CS_FOR_SHARE(f, a->right.start[middle], a->right.start[middle + 1], a->team) {
        const cs_lnum_t column = a->right.column[f];
        const float term = factor * a->right.value[f];
        if (has_room && (n_parts == 1 || (uint64_t)((uint32_t)column * 2246822519U) * n_parts >> 32 == part))
          has_room = table_add(table, column, term);
      }
    }
    cs_warp_sync();
  }
  return *table->count;
}

CS_INLINE void product_write(const product_args_t *a, cs_lnum_t at, int count, const table_t *table)
{
  CS_FOR_SHARE(k, 0, count, a->team) {
    const int key = table->list[k];
    int place = a->sorted ? 0 : k;
    for (int other = 0; other < (a->sorted ? count : 0); other++)
      place += table->list[other] < key;
    cs_row_put(&a->made, at + place, key, table_sum(table, key));
  }
}

// A row that is too long for the table is made in parts.
CS_KERNEL(sparse_product, product_args_t, a, i)
{
  CS_TEAM_ARRAY(int, keys, TABLE_SLOTS, a->team);
  CS_TEAM_ARRAY(float, sums, TABLE_SLOTS, a->team);
  CS_TEAM_ARRAY(int, list, TABLE_ENTRIES, a->team);
  CS_TEAM_ARRAY(int, count, 1, a->team);
  const table_t table = {keys, list, count, sums, TABLE_SLOTS * a->team, TABLE_ENTRIES * a->team};
  const bool exists = i < a->n_rows;
  const cs_lnum_t first = exists ? cs_row_open(&a->made, i) : 0;
  cs_lnum_t at = first;
  for (uint32_t part = 0, n_parts = exists; cs_warp_any(part < n_parts);) {
    const bool busy = part < n_parts;
    const int n =
        product_gather(a, busy ? a->left.start[i] : 0, busy ? a->left.start[i + 1] : 0, part, n_parts, &table);
    if (n > table.capacity) {
      part = 0, n_parts *= 2, at = first;
    } else {
      if (a->made.column)
        product_write(a, at, n, &table);
      part++, at += n;
    }
  }
  if (exists && cs_team_leads(a->team))
    cs_row_close(&a->made, i, at);
}
