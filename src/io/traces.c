#include "io/traces.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/node.h"
#include "io/digits.h"
#include "rtc/text.h"

enum { READ_BYTES = 1 << 16, LEAST_PART = 1 << 20 };

typedef struct {
  int64_t column;
  int trace; // or n_traces, for x
} wanted_t;

// A part has the rows that follow the line ends in one stretch of the file.
typedef struct {
  char *buffer;
  double *values; // of a row, by trace and then x
  cs_trace_t *traces;
} part_t;

typedef struct {
  const cs_trace_source_t *source;
  wanted_t *wanted; // from left to right
  int file;
  int64_t size, n_parts;
  size_t buffer_size;
  part_t *parts;
} reading_t;

// Returns the row's line end, which is no later than the last.
static const char *read_row(const reading_t *r, const part_t *part, const char *cell, const char *last)
{
  const int n = r->source->n_traces;
  const char *end = memchr(cell, '\n', (size_t)(last + 1 - cell));
  int64_t column = 0;
  for (const wanted_t *wanted = r->wanted; wanted <= r->wanted + n; wanted++) {
    for (; cell < end && column < wanted->column; column++) {
      const char *comma = *cell == ',' ? cell : memchr(cell, ',', (size_t)(end - cell));
      cell = comma ? comma + 1 : end;
    }
    part->values[wanted->trace] = cs_digits_read(&cell);
  }
  cs_traces_add(n, part->traces, r->source->end, part->values[n], part->values);
  return end;
}

static void read_part(const reading_t *r, const part_t *part, int64_t at, int64_t end)
{
  memset(part->traces, 0, (size_t)r->source->n_traces * sizeof *part->traces);
  for (ssize_t n; at < end && (n = pread(r->file, part->buffer, r->buffer_size, at)) > 0;) {
    const char *first = part->buffer, *last = memrchr(first, '\n', (size_t)n);
    for (const char *row = memchr(first, '\n', (size_t)n); row != last && row - first < end - at;)
      row = read_row(r, part, row + 1, last);
    at += last && last != first ? last - first : n;
  }
}

static void read_parts(void *context, int64_t begin, int64_t end)
{
  const reading_t *r = context;
  for (int64_t i = begin; i < end; i++)
    read_part(r, &r->parts[i], r->size * i / r->n_parts, r->size * (i + 1) / r->n_parts);
}

static int leftmost_first(const void *a, const void *b)
{
  const int64_t first = ((const wanted_t *)a)->column, second = ((const wanted_t *)b)->column;
  return (first > second) - (first < second);
}

static cs_status_t read_file(const cs_trace_source_t *source, int file, cs_trace_t traces[])
{
  CS_SCRATCH(scratch, NULL);
  const int n = source->n_traces;
  reading_t r = {source, .file = file, .size = lseek(file, 0, SEEK_END),
                 .buffer_size = READ_BYTES + 4 * (size_t)source->n_columns * sizeof(cs_digits_t)};
  CS_NEW(&scratch, r.wanted, n + 1);
  for (int i = 0; i <= n; i++)
    r.wanted[i] = (wanted_t){i < n ? source->y_columns[i] : source->x_column, i};
  qsort(r.wanted, (size_t)n + 1, sizeof *r.wanted, leftmost_first);

  r.n_parts = r.size / LEAST_PART < cs_n_threads() ? r.size / LEAST_PART + 1 : cs_n_threads();
  CS_NEW(&scratch, r.parts, r.n_parts);
  for (part_t *part = r.parts; part < r.parts + r.n_parts; part++) {
    CS_NEW_ZERO(&scratch, part->buffer, r.buffer_size + CS_DIGITS_AHEAD);
    CS_NEW(&scratch, part->values, n + 1);
    CS_NEW(&scratch, part->traces, n);
  }
  cs_share_out(r.n_parts, LEAST_PART, read_parts, &r);
  for (const part_t *part = r.parts; part < r.parts + r.n_parts; part++)
    for (int i = 0; i < n; i++)
      cs_trace_append(&traces[i], &part->traces[i]);
  return CS_OK;
}

cs_status_t cs_traces_read(const cs_trace_source_t *source, cs_trace_t traces[])
{
  int file = open(source->path, O_RDONLY | O_CLOEXEC);
  const cs_status_t status = file < 0 ? CS_OK : read_file(source, file, traces);
  cs_file_close(&file);
  return status;
}
