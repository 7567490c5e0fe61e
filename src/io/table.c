#include "io/table.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/node.h"
#include "base/object.h"
#include "io/digits.h"
#include "io/file.h"

enum {
  BLOCK_CELLS = 1 << 16, // pay for starting a thread
  PIECE_CELLS = 256,     // of a block, which threads may share
  WRITTEN_BYTES = 1 << 18
};

typedef struct {
  size_t size;
  char text[PIECE_CELLS * sizeof(cs_digits_t)];
} piece_t;

// Whole rows.
typedef struct {
  cs_table_t *table;
  int64_t n_cells;
  double *cells;
  piece_t *pieces;
  bool spelt;
} block_t;

struct cs_table {
  const char *path;
  int64_t n_columns;
  const double *const *sources;
  cs_arena_t arena;
  block_t blocks[2], *filling;

  pthread_t thread; // which has the other block, and all below, until it is joined
  bool joinable;
  atomic_bool busy;
  FILE *file;
  int error; // the errno of a write that failed
};

static int64_t count_pieces(int64_t n_cells)
{
  return (n_cells + PIECE_CELLS - 1) / PIECE_CELLS;
}

cs_status_t cs_table_create(const char *path, int64_t n_columns, const double *const sources[], cs_table_t **table)
{
  CS_NEW_OBJECT(*table);
  cs_table_t *t = *table;
  *t = (cs_table_t){path, n_columns, sources, .filling = t->blocks};
  for (block_t *block = t->blocks; block < t->blocks + 2; block++) {
    block->table = t;
    CS_NEW(&t->arena, block->cells, BLOCK_CELLS + n_columns);
    CS_NEW(&t->arena, block->pieces, count_pieces(BLOCK_CELLS + n_columns));
  }
  char *buffer;
  CS_NEW(&t->arena, buffer, WRITTEN_BYTES);
  t->file = fopen(path, "ae");
  if (!t->file)
    return cs_cannot_write(path);
  setvbuf(t->file, buffer, _IOFBF, WRITTEN_BYTES);
  return CS_OK;
}

static void spell_pieces(void *context, int64_t begin, int64_t end)
{
  const block_t *block = context;
  const int64_t n_columns = block->table->n_columns;
  int64_t cell = begin * PIECE_CELLS, column = cell % n_columns;
  for (piece_t *piece = block->pieces + begin; piece < block->pieces + end; piece++) {
    char *text = piece->text;
    for (int k = 0; k < PIECE_CELLS && cell < block->n_cells; k++, cell++) {
      if (block->table->sources[column])
        text = cs_digits_write(text, block->cells[cell]);
      column = column + 1 < n_columns ? column + 1 : 0;
      *text++ = column > 0 ? ',' : '\n';
    }
    piece->size = (size_t)(text - piece->text);
  }
}

static void spell_on_all_threads(block_t *block)
{
  const size_t cost = 8 * sizeof(piece_t); // the bytes that could be copied in the time of a piece
  cs_share_out(count_pieces(block->n_cells), cost, spell_pieces, block);
  block->spelt = true;
}

static void *write_block(void *context)
{
  block_t *block = context;
  cs_table_t *table = block->table;
  if (!block->spelt)
    spell_pieces(block, 0, count_pieces(block->n_cells));
  for (const piece_t *piece = block->pieces; piece < block->pieces + count_pieces(block->n_cells); piece++)
    if (!table->error && fwrite(piece->text, 1, piece->size, table->file) < piece->size)
      table->error = errno;
  if (!table->error && fflush(table->file))
    table->error = errno;
  block->n_cells = 0;
  block->spelt = false;
  table->busy = false;
  return NULL;
}

static void join(cs_table_t *table)
{
  if (table->joinable)
    pthread_join(table->thread, NULL);
  table->joinable = false;
}

static cs_status_t status_of(const cs_table_t *table)
{
  errno = table->error;
  return table->error ? cs_cannot_write(table->path) : CS_OK;
}

// A thread that does not keep up is spared the spelling.
static cs_status_t hand_over(cs_table_t *table)
{
  block_t *full = table->filling;
  if (table->busy)
    spell_on_all_threads(full);
  join(table);
  const cs_status_t status = status_of(table);
  table->filling = &table->blocks[full == table->blocks];
  table->busy = true;
  table->joinable = !pthread_create(&table->thread, NULL, write_block, full);
  if (!table->joinable)
    write_block(full);
  return status;
}

cs_status_t cs_table_add_row(cs_table_t *table)
{
  double *row = table->filling->cells + table->filling->n_cells;
  for (int64_t i = 0; i < table->n_columns; i++)
    row[i] = table->sources[i] ? *table->sources[i] : 0;
  table->filling->n_cells += table->n_columns;
  return table->filling->n_cells < BLOCK_CELLS ? CS_OK : hand_over(table);
}

static void write_all(cs_table_t *table)
{
  spell_on_all_threads(table->filling);
  join(table);
  write_block(table->filling);
}

cs_status_t cs_table_flush(cs_table_t *table, bool durable)
{
  write_all(table);
  if (durable && !table->error && fsync(fileno(table->file)))
    table->error = errno;
  return status_of(table);
}

void cs_table_destroy(cs_table_t *table)
{
  if (!table)
    return;
  if (table->file) {
    write_all(table);
    fclose(table->file);
  }
  cs_arena_clear(&table->arena);
  free(table);
}
