// Compressed rows, as kernels read and write them during set-up.
#pragma once

#include "base/arena.h"
#include "base/kernel.h"

typedef struct {
  cs_lnum_t *start, *column;
  float *value;
} cs_rows_t;

// Beyond this many entries, a row must not meet work that grows as the square of its length.
enum { CS_LONG_ROW = 1024 };

#define CS_FOR_ENTRIES(rows, row, entry) \
  for (cs_lnum_t entry = (rows).start[row], entry##_end = (rows).start[(row) + 1]; entry < entry##_end; entry++)

// The entries that fall to a lane, when each row is dealt out to 1 << lane_bits lanes.
typedef struct {
  cs_index_t entry, end;
  int step;
} cs_share_t;

CS_INLINE cs_share_t cs_row_share(const cs_rows_t *rows, cs_lnum_t n_rows, int lane_bits, cs_index_t lane)
{
  const cs_index_t row = lane >> lane_bits;
  cs_share_t share = {0, 0, 1 << lane_bits};
  if (row < n_rows)
    share.entry = rows->start[row] + (lane & (share.step - 1)), share.end = rows->start[row + 1];
  return share;
}

// A kernel that makes rows runs twice: with no columns yet, to count the entries, and then to write them.
CS_INLINE cs_lnum_t cs_row_open(const cs_rows_t *rows, cs_index_t row)
{
  return rows->column ? rows->start[row] : 0;
}

// Returns the place of the next entry.
CS_INLINE cs_lnum_t cs_row_put(const cs_rows_t *rows, cs_lnum_t at, cs_lnum_t column, float value)
{
  if (rows->column) {
    rows->column[at] = column;
    rows->value[at] = value;
  }
  return at + 1;
}

// The same, if the entry is kept. The host could not predict that, so it writes all, for later ones to replace.
CS_INLINE cs_lnum_t cs_row_put_if(const cs_rows_t *rows, cs_index_t row, cs_lnum_t at, bool kept, cs_lnum_t column,
                                  float value)
{
  if (rows->column && (CS_ON_GPU ? kept : at < rows->start[row + 1]))
    cs_row_put(rows, at, column, value);
  return at + kept;
}

CS_INLINE void cs_row_close(const cs_rows_t *rows, cs_index_t row, cs_lnum_t at)
{
  if (!rows->column)
    rows->start[row] = at;
}

// A rank's numbering of the columns that it meets: those it owns, then ghosts by ascending global id.
typedef struct {
  cs_gnum_t first;
  cs_lnum_t n_owned, n_ghosts;
  const cs_gnum_t *ghost_ids;
} cs_columns_t;

CS_INLINE cs_gnum_t cs_column_id(const cs_columns_t *columns, cs_lnum_t column)
{
  return column < columns->n_owned ? columns->first + (cs_gnum_t)column : columns->ghost_ids[column - columns->n_owned];
}

// An id that is neither owned nor a ghost gets some other number.
CS_INLINE cs_lnum_t cs_column_of(const cs_columns_t *columns, cs_gnum_t id)
{
  if (id - columns->first < (cs_gnum_t)columns->n_owned)
    return (cs_lnum_t)(id - columns->first);
  cs_lnum_t low = 0, high = columns->n_ghosts;
  while (high - low > 1) {
    const cs_lnum_t middle = low + (high - low) / 2;
    if (columns->ghost_ids[middle] <= id)
      low = middle;
    else
      high = middle;
  }
  return columns->n_owned + low;
}
