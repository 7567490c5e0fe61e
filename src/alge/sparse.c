#include "alge/sparse.h"

#include <limits.h>
#include <stdlib.h>

#include "alge/product_host.h"
#include "alge/sparse_kernels.h"
#include "base/comm.h"
#include "base/route.h"
#include "base/scan.h"

// An entry on its way between ranks.
typedef struct {
  cs_gnum_t row, column;
  double value;
} entry_t;

typedef struct {
  cs_lnum_t n;
  entry_t *entries;
  int *rank; // where each goes
} parcel_t;

void cs_sparse_clear(cs_sparse_t *matrix)
{
  cs_arena_clear(&matrix->device);
  cs_arena_clear(&matrix->host);
  *matrix = (cs_sparse_t){.device = matrix->device};
}

static int compare_ids(const void *a, const void *b)
{
  return (*(const cs_gnum_t *)a > *(const cs_gnum_t *)b) - (*(const cs_gnum_t *)a < *(const cs_gnum_t *)b);
}

cs_status_t cs_sparse_set_columns(cs_sparse_t *matrix, cs_gnum_t first, cs_lnum_t n_owned, int64_t n_ids,
                                  const cs_gnum_t ids[])
{
  CS_SCRATCH(scratch, NULL);
  cs_gnum_t *ghosts;
  CS_NEW(&scratch, ghosts, n_ids);
  int64_t n_foreign = 0, n_ghosts = 0;
  for (int64_t k = 0; k < n_ids; k++)
    if (ids[k] - first >= (cs_gnum_t)n_owned)
      ghosts[n_foreign++] = ids[k];
  qsort(ghosts, (size_t)n_foreign, sizeof *ghosts, compare_ids);
  for (int64_t k = 0; k < n_foreign; k++)
    if (k == 0 || ghosts[k] != ghosts[n_ghosts - 1])
      ghosts[n_ghosts++] = ghosts[k];
  if (n_owned + n_ghosts >= INT_MAX)
    return cs_fail(CS_ERROR_MEMORY, "a rank has more columns than 32 bits can count; use more ranks");

  matrix->columns = matrix->host_columns = (cs_columns_t){first, n_owned, (cs_lnum_t)n_ghosts, NULL};
  if (n_ghosts > 0) {
    CS_NEW_COPY(&matrix->host, matrix->host_columns.ghost_ids, n_ghosts, ghosts);
    CS_NEW_COPY(&matrix->device, matrix->columns.ghost_ids, n_ghosts, ghosts);
  }
  return CS_OK;
}

cs_status_t cs_sparse_copy_columns(cs_sparse_t *matrix, const cs_sparse_t *model)
{
  const cs_columns_t *columns = &model->host_columns;
  return cs_sparse_set_columns(matrix, columns->first, columns->n_owned, columns->n_ghosts, columns->ghost_ids);
}

static cs_status_t allocate_entries(cs_sparse_t *matrix)
{
  CS_NEW(&matrix->device, matrix->rows.column, matrix->n_entries);
  CS_NEW(&matrix->device, matrix->rows.value, matrix->n_entries);
  return CS_OK;
}

cs_status_t cs_sparse_copy_rows(cs_sparse_t *matrix, const cs_sparse_t *model)
{
  cs_stream_t *stream = model->device.stream ? model->device.stream : matrix->device.stream;
  const size_t n = (size_t)(matrix->n_entries = model->n_entries), n_rows = (size_t)(matrix->n_rows = model->n_rows);
  CS_NEW(&matrix->device, matrix->rows.start, n_rows + 1);
  CS_TRY(allocate_entries(matrix));
  const cs_rows_t to = matrix->rows;
  CS_TRY(cs_fetch(stream, to.start, model->rows.start, (n_rows + 1) * sizeof *to.start));
  CS_TRY(cs_fetch(stream, to.column, model->rows.column, n * sizeof *to.column));
  return cs_fetch(stream, to.value, model->rows.value, n * sizeof *to.value);
}

cs_status_t cs_sparse_make(cs_sparse_t *matrix, const cs_kernel_t *kernel, cs_lnum_t n_rows, int team, void *args)
{
  cs_stream_t *stream = matrix->device.stream;
  cs_rows_t *made = args;
  const int per_warp = team > 1 ? CS_WARP / team : 1;
  const cs_range_t rows = {.n = (cs_index_t)(n_rows + per_warp - 1) / per_warp * per_warp, .team = team};
  matrix->n_rows = n_rows;
  if (matrix->rows.start) {
    CS_TRY(cs_fetch(stream, &matrix->n_entries, matrix->rows.start + n_rows, sizeof matrix->n_entries));
  } else {
    CS_NEW(&matrix->device, matrix->rows.start, n_rows + 1);
    *made = matrix->rows;
    CS_TRY(cs_launch_range(stream, kernel, rows, args));
    CS_TRY(cs_scan(stream, matrix->n_rows, matrix->rows.start, &matrix->n_entries));
  }
  CS_TRY(allocate_entries(matrix));
  *made = matrix->rows;
  return cs_launch_range(stream, kernel, rows, args);
}

// Copies the columns of a matrix, which were numbered as from, into a result that owns the same but has other ghosts.
static cs_status_t renumber(const cs_sparse_t *matrix, cs_columns_t from, const cs_sparse_t *result)
{
  CS_SCRATCH(scratch, matrix->device.stream);
  sparse_args_t args = {.made = result->rows, .rows = matrix->rows, .from = from, .to = result->columns};
  CS_NEW(&scratch, args.marks, from.n_ghosts);
  CS_TRY(cs_launch(scratch.stream, &sparse_map_ghosts_kernel, from.n_ghosts, &args, false));
  return cs_launch(scratch.stream, &sparse_renumber_kernel, matrix->n_entries, &args, false);
}

cs_status_t cs_sparse_prune(cs_sparse_t *matrix)
{
  cs_stream_t *stream = matrix->device.stream;
  const cs_columns_t before = matrix->columns;
  if (before.n_ghosts == 0)
    return CS_OK;
  CS_SCRATCH(device, stream);
  CS_SCRATCH(host, NULL);
  cs_lnum_t *marks, *named, n_named = 0;
  cs_gnum_t *ids;
  CS_NEW_ZERO(&device, marks, before.n_ghosts);
  CS_NEW(&host, named, before.n_ghosts);
  CS_NEW(&host, ids, before.n_ghosts);
  CS_TRY(
      CS_LAUNCH(stream, sparse_mark_ghosts, matrix->n_entries, .rows = matrix->rows, .from = before, .marks = marks));
  CS_TRY(cs_fetch(stream, named, marks, (size_t)before.n_ghosts * sizeof *named));
  for (cs_lnum_t k = 0; k < before.n_ghosts; k++)
    if (named[k])
      ids[n_named++] = matrix->host_columns.ghost_ids[k];
  CS_TRY(cs_sparse_set_columns(matrix, before.first, before.n_owned, n_named, ids));
  return renumber(matrix, before, matrix);
}

// Brings the entries of some rows to the host, with their global columns. An entry's row is its place in the list.
static cs_status_t download(const cs_sparse_t *matrix, cs_lnum_t n, const cs_lnum_t ids[], cs_arena_t *host,
                            parcel_t *parcel)
{
  cs_stream_t *stream = matrix->device.stream;
  CS_SPARSE(picked, stream);
  CS_TRY(CS_SPARSE_MAKE(&picked, sparse_pick, n, .rows = matrix->rows, .ids = ids));
  CS_SPARSE(fetched, NULL);
  CS_TRY(cs_sparse_copy_rows(&fetched, &picked));
  const cs_rows_t rows = fetched.rows;
  parcel->n = picked.n_entries;
  CS_NEW(host, parcel->entries, parcel->n);
  CS_NEW(host, parcel->rank, parcel->n);
  for (cs_lnum_t i = 0; i < n; i++)
    CS_FOR_ENTRIES(rows, i, e)
      parcel->entries[e] = (entry_t){(cs_gnum_t)i, cs_column_id(&matrix->host_columns, rows.column[e]), rows.value[e]};
  return CS_OK;
}

// The parcel becomes what this rank receives.
static cs_status_t post(cs_arena_t *host, parcel_t *parcel)
{
  cs_route_t route;
  const entry_t *sent = parcel->entries;
  CS_TRY(cs_route_plan(host, parcel->n, parcel->rank, &route));
  parcel->n = route.n_received;
  CS_NEW(host, parcel->entries, parcel->n);
  return cs_route_send(&route, sizeof *sent, sent, parcel->entries);
}

// Copies a matrix, and puts after its rows one for each ghost of rows, from a parcel that has them in order.
static cs_status_t append(const cs_sparse_t *matrix, const cs_columns_t *rows, const parcel_t *parcel,
                          cs_sparse_t *longer)
{
  cs_stream_t *stream = matrix->device.stream;
  const cs_columns_t *columns = &matrix->host_columns;
  if (matrix->n_entries > INT_MAX - CS_WARP - parcel->n)
    return cs_fail(CS_ERROR_MEMORY, "a rank has more entries than 32 bits can count; use more ranks");
  CS_SCRATCH(host, NULL);
  cs_gnum_t *ids;
  CS_NEW(&host, ids, (int64_t)parcel->n + columns->n_ghosts);
  for (int64_t k = 0; k < (int64_t)parcel->n + columns->n_ghosts; k++)
    ids[k] = k < parcel->n ? parcel->entries[k].column : columns->ghost_ids[k - parcel->n];
  CS_TRY(cs_sparse_set_columns(longer, columns->first, columns->n_owned, (int64_t)parcel->n + columns->n_ghosts, ids));

  cs_rows_t tail;
  CS_NEW(&host, tail.start, rows->n_ghosts + 1);
  CS_NEW(&host, tail.column, parcel->n);
  CS_NEW(&host, tail.value, parcel->n);
  for (cs_lnum_t k = 0, e = 0; k <= rows->n_ghosts; k++) {
    tail.start[k] = matrix->n_entries + e;
    for (; k < rows->n_ghosts && e < parcel->n && parcel->entries[e].row == rows->ghost_ids[k]; e++)
      cs_row_put(&tail, e, cs_column_of(&longer->host_columns, parcel->entries[e].column),
                 (float)parcel->entries[e].value);
  }

  longer->n_rows = matrix->n_rows + rows->n_ghosts;
  longer->n_entries = matrix->n_entries + parcel->n;
  CS_NEW(&longer->device, longer->rows.start, longer->n_rows + 1);
  CS_TRY(allocate_entries(longer));
  const cs_rows_t to = longer->rows;
  CS_TRY(cs_copy_bytes(stream, to.start, matrix->rows.start, (size_t)matrix->n_rows * sizeof *to.start));
  CS_TRY(cs_copy_bytes(stream, to.value, matrix->rows.value, (size_t)matrix->n_entries * sizeof *to.value));
  CS_TRY(renumber(matrix, matrix->columns, longer));
  CS_TRY(cs_fetch(stream, to.start + matrix->n_rows, tail.start, (size_t)(rows->n_ghosts + 1) * sizeof *to.start));
  CS_TRY(cs_fetch(stream, to.column + matrix->n_entries, tail.column, (size_t)parcel->n * sizeof *to.column));
  return cs_fetch(stream, to.value + matrix->n_entries, tail.value, (size_t)parcel->n * sizeof *to.value);
}

// The matrix with the rows of other ranks that are the ghosts of wanted.
static cs_status_t extend(const cs_sparse_t *matrix, const cs_columns_t *wanted, cs_sparse_t *extended)
{
  CS_SCRATCH(host, NULL);
  CS_SCRATCH(device, matrix->device.stream);
  const int n_ranks = cs_n_ranks();
  cs_gnum_t *first;
  cs_lnum_t *asked, *ids, *device_ids;
  int *owner;
  CS_NEW(&host, first, n_ranks + 1);
  CS_NEW(&host, owner, wanted->n_ghosts);
  CS_NEW(&host, asked, wanted->n_ghosts);
  CS_TRY(cs_number_blocks((cs_gnum_t)matrix->n_rows, first));
  for (cs_lnum_t k = 0; k < wanted->n_ghosts; k++) {
    owner[k] = cs_block_owner(first, n_ranks, wanted->ghost_ids[k]);
    asked[k] = (cs_lnum_t)(wanted->ghost_ids[k] - first[owner[k]]);
  }
  cs_route_t asking;
  CS_TRY(cs_route_plan(&host, wanted->n_ghosts, owner, &asking));
  CS_NEW(&host, ids, asking.n_received);
  CS_TRY(cs_route_send(&asking, sizeof *ids, asked, ids));
  CS_NEW_COPY(&device, device_ids, asking.n_received, ids);

  parcel_t parcel;
  CS_TRY(download(matrix, asking.n_received, device_ids, &host, &parcel));
  for (cs_lnum_t e = 0, rank = 0; e < parcel.n; e++) {
    const cs_lnum_t request = (cs_lnum_t)parcel.entries[e].row;
    while (request >= asking.received_start[rank] + asking.received[rank])
      rank++;
    parcel.rank[e] = rank;
    parcel.entries[e].row = wanted->first + (cs_gnum_t)ids[request];
  }
  CS_TRY(post(&host, &parcel));
  return append(matrix, wanted, &parcel, extended);
}

// Enough lanes for a row of the right matrix, and enough table for most rows of the product.
static int product_team(const cs_sparse_t *left, const cs_sparse_t *right, double longest)
{
  int team = 4;
  while (team < CS_WARP && (16 * team < longest || (int64_t)right->n_rows * team < right->n_entries ||
                            (int64_t)left->n_rows * team * 6 < left->n_entries))
    team *= 2;
  return team;
}

// A GPU's time for a row grows as the square of its length, so it leaves the host a product with a long one.
static cs_status_t multiply_rows(const cs_sparse_t *left, const cs_sparse_t *right, bool sorted, cs_sparse_t *product)
{
  cs_stream_t *stream = left->device.stream;
  if (!stream->on_gpu)
    return cs_product_on_host(left, right, sorted, product);
  CS_SCRATCH(scratch, stream);
  product_args_t args = {.left = left->rows,
                         .right = right->rows,
                         .n_rows = left->n_rows,
                         .n_right_rows = right->n_rows,

                         .sorted = sorted};
  double longest = 0;
  if (left->n_entries > CS_LONG_ROW || right->n_entries > CS_LONG_ROW) {
    CS_NEW(&scratch, args.longest, 1);
    CS_TRY(cs_launch(stream, &sparse_longest_kernel, left->n_rows > right->n_rows ? left->n_rows : right->n_rows, &args,
                     false));
    CS_TRY(cs_fetch(stream, &longest, args.longest, sizeof longest));
  }
  args.team = product_team(left, right, longest);
  return longest > CS_LONG_ROW ? cs_product_on_host(left, right, sorted, product)
                               : cs_sparse_make(product, &sparse_product_kernel, left->n_rows, args.team, &args);
}

cs_status_t cs_sparse_multiply(const cs_sparse_t *left, const cs_sparse_t *right, bool sorted, cs_sparse_t *product)
{
  CS_SPARSE(extended, left->device.stream);
  if (cs_n_ranks() > 1) {
    CS_TRY(extend(right, &left->host_columns, &extended));
    right = &extended;
  }
  CS_TRY(multiply_rows(left, right, sorted, product));
  CS_TRY(cs_sparse_copy_columns(product, right));
  return cs_sparse_prune(product);
}

// Sends each entry of a ghost column to the column's owner. The rows that arrive extend the matrix, and become the
// ghost columns of its transpose.
static cs_status_t share_border(const cs_sparse_t *matrix, cs_sparse_t *extended, cs_sparse_t *transpose)
{
  cs_stream_t *stream = matrix->device.stream;
  CS_SCRATCH(host, NULL);
  CS_SCRATCH(device, stream);
  const int n_ranks = cs_n_ranks(), rank = cs_rank();
  cs_gnum_t *first_row, *first_column, *row_ids;
  cs_lnum_t *marks, *border, *host_border, n_border;
  CS_NEW(&host, first_row, n_ranks + 1);
  CS_NEW(&host, first_column, n_ranks + 1);
  CS_TRY(cs_number_blocks((cs_gnum_t)matrix->n_rows, first_row));
  CS_TRY(cs_number_blocks((cs_gnum_t)matrix->columns.n_owned, first_column));
  CS_NEW(&device, marks, matrix->n_rows + 1);
  CS_TRY(CS_LAUNCH(stream, sparse_mark_border, matrix->n_rows, .rows = matrix->rows, .from = matrix->columns,
                   .marks = marks));
  CS_TRY(cs_select(&device, matrix->n_rows, marks, &border, &n_border));
  CS_NEW(&host, host_border, n_border);
  CS_TRY(cs_fetch(stream, host_border, border, (size_t)n_border * sizeof *border));

  parcel_t parcel;
  CS_TRY(download(matrix, n_border, border, &host, &parcel));
  cs_lnum_t n_sent = 0;
  for (cs_lnum_t e = 0; e < parcel.n; e++) {
    entry_t entry = parcel.entries[e];
    entry.row = first_row[rank] + (cs_gnum_t)host_border[entry.row];
    parcel.rank[n_sent] = cs_block_owner(first_column, n_ranks, entry.column);
    if (parcel.rank[n_sent] != rank)
      parcel.entries[n_sent++] = entry;
  }
  parcel.n = n_sent;
  CS_TRY(post(&host, &parcel));

  CS_NEW(&host, row_ids, parcel.n);
  for (cs_lnum_t e = 0; e < parcel.n; e++)
    row_ids[e] = parcel.entries[e].row;
  CS_TRY(cs_sparse_set_columns(transpose, first_row[rank], matrix->n_rows, parcel.n, row_ids));
  return append(matrix, &transpose->host_columns, &parcel, extended);
}

cs_status_t cs_sparse_transpose(const cs_sparse_t *matrix, cs_sparse_t *transpose)
{
  cs_stream_t *stream = matrix->device.stream;
  CS_SPARSE(extended, stream);
  CS_TRY(cs_sparse_set_columns(transpose, 0, matrix->n_rows, 0, NULL));
  if (cs_n_ranks() > 1) {
    CS_TRY(share_border(matrix, &extended, transpose));
    matrix = &extended;
  }
  CS_SCRATCH(scratch, stream);
  transpose_args_t args = {.rows = matrix->rows, .n_owned = transpose->n_rows = matrix->columns.n_owned};
  CS_NEW(&scratch, args.row_of, matrix->n_entries);
  CS_NEW(&scratch, args.order, matrix->n_entries);
  CS_NEW_ZERO(&transpose->device, transpose->rows.start, transpose->n_rows + 1);
  args.transpose = transpose->rows;
  CS_TRY(cs_launch(stream, &transpose_count_kernel, matrix->n_rows, &args, false));
  CS_TRY(cs_scan(stream, transpose->n_rows, transpose->rows.start, &transpose->n_entries));
  CS_TRY(cs_order_by_key(stream, matrix->n_entries, matrix->rows.column, args.n_owned + matrix->columns.n_ghosts,
                         args.order));
  CS_TRY(allocate_entries(transpose));
  args.transpose = transpose->rows;
  return cs_launch(stream, &transpose_fill_kernel, transpose->n_entries, &args, false);
}
