#include "alge/product_host.h"

#include <stdlib.h>

#include "base/scan.h"
#include "cellstride/cs_parall.h"

enum { ROWS_A_TURN = 256, FEW_ENTRIES = 20000, FEW_COLUMNS = 512 };

typedef struct {
  cs_lnum_t stamp; // one more than the last row that reached the column
  float sum;
} tally_t;

typedef struct {
  cs_rows_t made, left, right;
  cs_lnum_t n_rows, n_columns;
  bool sorted;
} factors_t;

// Returns how many columns a row of the product has, and with a list, puts them there and their sums in the tallies.
// Whether a column is new cannot be predicted, so nothing branches on it.
CS_INLINE cs_lnum_t gather(const factors_t *a, cs_lnum_t row, tally_t tallies[], cs_lnum_t list[])
{
  cs_lnum_t n = 0;
  CS_FOR_ENTRIES(a->left, row, e) {
    const float factor = a->left.value[e];
    CS_FOR_ENTRIES(a->right, a->left.column[e], f) {
      const cs_lnum_t column = a->right.column[f];
      if (list) {
        list[n] = column;
        tallies[column].sum += factor * a->right.value[f];
      }
      n += tallies[column].stamp != row + 1;
      tallies[column].stamp = row + 1;
    }
  }
  return n;
}

static int ascending(const void *a, const void *b)
{
  return *(const cs_lnum_t *)a - *(const cs_lnum_t *)b;
}

CS_INLINE void write_row(const factors_t *a, cs_lnum_t row, tally_t tallies[], cs_lnum_t list[])
{
  const cs_lnum_t n = gather(a, row, tallies, list), n_ranked = a->sorted && n <= FEW_COLUMNS ? n : 0;
  if (a->sorted && n > FEW_COLUMNS)
    qsort(list, (size_t)n, sizeof *list, ascending);
  for (cs_lnum_t k = 0; k < n; k++) {
    cs_lnum_t place = n_ranked > 0 ? 0 : k;
    for (cs_lnum_t other = 0; other < n_ranked; other++)
      place += list[other] < list[k];
    cs_row_put(&a->made, a->made.start[row] + place, list[k], tallies[list[k]].sum);
    tallies[list[k]].sum = 0;
  }
}

CS_VECTORIZED static void make_rows(factors_t a, cs_lnum_t first, tally_t tallies[], cs_lnum_t list[])
{
  for (cs_lnum_t row = first; row < a.n_rows && row - first < ROWS_A_TURN; row++)
    if (a.made.column)
      write_row(&a, row, tallies, list);
    else
      a.made.start[row] = gather(&a, row, tallies, NULL);
}

// Counts the entries or writes them, as rows.h says. Only the pages of the tallies that a thread reaches take memory.
static cs_status_t pass(const factors_t *a)
{
  const size_t n = (size_t)a->n_columns + 1;
  bool has_memory = true;
#pragma omp parallel num_threads(a->left.start[a->n_rows] < FEW_ENTRIES ? 1 : cs_n_threads()) reduction(& : has_memory)
  {
    tally_t *tallies = calloc(n, sizeof *tallies);
    cs_lnum_t *list = malloc(n * sizeof *list);
    has_memory = tallies && list;
#pragma omp for schedule(guided)
    for (cs_lnum_t first = 0; first < a->n_rows; first += ROWS_A_TURN)
      if (has_memory)
        make_rows(*a, first, tallies, list);
    free(tallies);
    free(list);
  }
  return has_memory ? CS_OK : cs_fail(CS_ERROR_MEMORY, "out of host memory");
}

static cs_status_t multiply(const cs_sparse_t *left, const cs_sparse_t *right, bool sorted, cs_sparse_t *product)
{
  const cs_lnum_t n = product->n_rows = left->n_rows;
  factors_t a = {product->rows, left->rows, right->rows, n, right->columns.n_owned + right->columns.n_ghosts, sorted};
  if (!a.made.start) {
    CS_NEW(&product->device, a.made.start, n + 1);
    CS_TRY(pass(&a));
    CS_TRY(cs_scan(NULL, n, a.made.start, &product->n_entries));
  }
  product->n_entries = a.made.start[n];
  CS_NEW(&product->device, a.made.column, product->n_entries);
  CS_NEW(&product->device, a.made.value, product->n_entries);
  product->rows = a.made;
  return pass(&a);
}

cs_status_t cs_product_on_host(const cs_sparse_t *left, const cs_sparse_t *right, bool sorted, cs_sparse_t *product)
{
  if (!left->device.stream->on_gpu)
    return multiply(left, right, sorted, product);
  CS_SPARSE(host_left, NULL);
  CS_SPARSE(host_right, NULL);
  CS_SPARSE(host_product, NULL);
  CS_TRY(cs_sparse_copy_rows(&host_left, left));
  CS_TRY(cs_sparse_copy_rows(&host_right, right));
  host_right.columns = right->host_columns;
  CS_TRY(multiply(&host_left, &host_right, sorted, &host_product));
  return cs_sparse_copy_rows(product, &host_product);
}
