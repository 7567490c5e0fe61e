// devices: cpu
// Writing rows of numbers, and reading them back as traces.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "harness.h"
#include "io/file.h"
#include "io/table.h"
#include "io/traces.h"

enum { BLANK = 2 }; // a column

static double cell_at(int row, int column)
{
  return column == 0 ? row : (double)((row + 3LL) * (row + column) * 7919 % 1000003) / 8 - 60000;
}

static cs_path_t write_table(int n_rows, int n_columns)
{
  CS_SCRATCH(host, NULL);
  cs_path_t path = cs_path("/tmp/cellstride-table-XXXXXX");
  const int file = mkstemp(path.text);
  CU_ASSERT(write(file, "a,header\n", 9) == 9 && !close(file));
  double *row;
  const double **sources;
  cs_table_t *table;
  OK(cs_arena_new(&host, n_columns, sizeof *row, &row));
  OK(cs_arena_new(&host, n_columns, sizeof *sources, &sources));
  for (int k = 0; k < n_columns; k++)
    sources[k] = k == BLANK ? NULL : &row[k];
  OK(cs_table_create(path.text, n_columns, sources, &table));
  for (int i = 0; i < n_rows; i++) {
    for (int k = 0; k < n_columns; k++)
      row[k] = cell_at(i, k);
    OK(cs_table_add_row(table));
    if (i == n_rows / 2)
      OK(cs_table_flush(table, false));
  }
  cs_table_destroy(table);
  return path;
}

static void check_text(const char *path, int n_rows, int n_columns)
{
  FILE *file = fopen(path, "r");
  char *line = NULL;
  size_t size;
  int n_wrong = 0, row = 0;
  CU_ASSERT_FATAL(file && getline(&line, &size, file) == 9);
  for (; getline(&line, &size, file) > 0; row++) {
    char *at = line;
    for (int k = 0; k < n_columns && *at; k++) {
      n_wrong += k != BLANK && strtod(at, &at) != cell_at(row, k);
      n_wrong += *at++ != (k + 1 < n_columns ? ',' : '\n');
    }
  }
  CU_ASSERT(n_wrong == 0 && row == n_rows);
  free(line);
  fclose(file);
}

static void check_traces(const char *path, int n_rows, int n_columns)
{
  enum { N = 3 };
  static cs_trace_t traces[N], expected[N];
  const int64_t columns[N] = {n_columns - 1, BLANK, 1};
  memset(traces, 0, sizeof traces);
  memset(expected, 0, sizeof expected);
  for (int i = 0; i < n_rows; i++)
    cs_traces_add(N, expected, n_rows, i, (double[N]){cell_at(i, n_columns - 1), NAN, cell_at(i, 1)});
  OK(cs_traces_read(&(cs_trace_source_t){path, n_columns, 0, n_rows, N, columns}, traces));
  for (int k = 0; k < N; k++) {
    NEAR(traces[k].last, expected[k].last, 1e-9);
    for (int i = 0; i < CS_TRACE_SPANS; i++) {
      const cs_trace_span_t a = traces[k].spans[i], b = expected[k].spans[i];
      CU_ASSERT(a.used == b.used && a.low.x == b.low.x && a.high.x == b.high.x);
      NEAR(fabs(a.low.y - b.low.y) + fabs(a.high.y - b.high.y), 0, 1e-9);
    }
  }
}

TEST(rows_of_any_width_are_written_in_order_and_traced)
{
  const int shapes[][2] = {{0, 4}, {1, 4}, {200000, 5}, {400, 1500}, {7, 70000}};
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
    const cs_path_t path = write_table(shapes[i][0], shapes[i][1]);
    check_text(path.text, shapes[i][0], shapes[i][1]);
    check_traces(path.text, shapes[i][0], shapes[i][1]);
    unlink(path.text);
  }
}

TEST(what_cannot_be_read_is_left_out_of_traces)
{
  const cs_path_t path = write_table(300, 4);
  FILE *file = fopen(path.text, "a");
  CU_ASSERT_FATAL(file != NULL);
  fprintf(file, "\n,\nwords,1,1,1\n7\r\n7,nan,,inf\n%300000s\n299,1,1,1", "");
  fclose(file);
  check_traces(path.text, 300, 4);
  unlink(path.text);
  check_traces(path.text, 0, 4);
}

TEST(a_write_that_fails_in_the_background_is_reported)
{
  const double value = 1;
  cs_table_t *table;
  cs_status_t status = CS_OK;
  OK(cs_table_create("/dev/full", 1, (const double *const[]){&value}, &table));
  for (int i = 0; i < 1000000 && status == CS_OK; i++)
    status = cs_table_add_row(table);
  FAILS(status, CS_ERROR_SYSTEM, "No space left");
  FAILS(cs_table_flush(table, false), CS_ERROR_SYSTEM, "No space left");
  cs_table_destroy(table);
}
