// ranks: 1 3
#include <math.h>

#include "alge/sparse.h"
#include "harness.h"

enum { N = 900 };

// Small whole numbers, so that products are exact. Row 5 and column 7 are full: too long for a product's table.
static float entry(int row, int column)
{
  return row == 5 || column == 7 || (row * 31 + column * 17) % 293 == 0 ? (float)(1 + (row + 2 * column) % 5) : 0;
}

static int first_row(int rank)
{
  return N * rank / cs_n_ranks();
}

static void make(cs_sparse_t *matrix)
{
  const int first = first_row(cs_rank()), n = matrix->n_rows = first_row(cs_rank() + 1) - first;
  cs_gnum_t all[N];
  cs_lnum_t start[N + 1] = {0}, column[8 * N];
  float value[8 * N];
  for (int j = 0; j < N; j++)
    all[j] = (cs_gnum_t)j;
  OK(cs_sparse_set_columns(matrix, (cs_gnum_t)first, n, N, all));
  for (int i = 0, at = 0; i < n; start[++i] = matrix->n_entries = at)
    for (int j = 0; j < N; j++)
      if (entry(first + i, j) != 0)
        column[at] = cs_column_of(&matrix->host_columns, all[j]), value[at++] = entry(first + i, j);
  OK(cs_arena_new_copy(&matrix->device, n + 1, sizeof *start, &matrix->rows.start, start));
  OK(cs_arena_new_copy(&matrix->device, matrix->n_entries, sizeof *column, &matrix->rows.column, column));
  OK(cs_arena_new_copy(&matrix->device, matrix->n_entries, sizeof *value, &matrix->rows.value, value));
}

static void *download(cs_sparse_t *matrix, const void *array, cs_lnum_t count)
{
  void *copy;
  OK(cs_arena_new(&matrix->host, count, 4, &copy));
  OK(cs_fetch(test_stream, copy, array, 4 * (size_t)count));
  return copy;
}

TEST(a_transpose_times_its_matrix_equals_a_plain_loop)
{
  CS_SPARSE(matrix, test_stream);
  CS_SPARSE(transpose, test_stream);
  CS_SPARSE(product, test_stream);
  make(&matrix);
  OK(cs_sparse_transpose(&matrix, &transpose));
  OK(cs_sparse_multiply(&transpose, &matrix, true, &product));
  const cs_rows_t rows = {download(&product, product.rows.start, product.n_rows + 1),
                          download(&product, product.rows.column, product.n_entries),
                          download(&product, product.rows.value, product.n_entries)};
  CU_ASSERT(product.n_rows == matrix.n_rows && product.n_entries == N * product.n_rows);
  for (int i = 0; i < product.n_rows; i++) {
    float expected[N] = {0}, error = 0;
    for (int k = 0; k < N; k++)
      for (int j = 0; entry(k, first_row(cs_rank()) + i) != 0 && j < N; j++)
        expected[j] += entry(k, first_row(cs_rank()) + i) * entry(k, j);
    CS_FOR_ENTRIES(rows, i, e)
      error += fabsf(expected[cs_column_id(&product.host_columns, rows.column[e])] - rows.value[e]);
    NEAR(error, 0, 0);
  }
}
