#include "alge/matrix.h"

#include "alge/matrix_kernels.h"
#include "base/comm.h"
#include "base/object.h"
#include "base/scan.h"

enum { MOST_ROWS = 2000000000 }; // on a rank, leaving room for ghosts

static cs_status_t allocate(cs_matrix_t *matrix)
{
  CS_NEW_ZERO(&matrix->arena, matrix->diagonal, matrix->pattern->n_rows);
  CS_NEW_ZERO(&matrix->arena, matrix->value, matrix->pattern->n_slots);
  return CS_OK;
}

cs_status_t cs_matrix_on_pattern(const cs_pattern_t *pattern, cs_matrix_t **matrix)
{
  CS_NEW_OBJECT(*matrix);
  **matrix = (cs_matrix_t){.pattern = pattern, .arena = {.stream = pattern->stream}};
  return allocate(*matrix);
}

void cs_matrix_destroy(cs_matrix_t *matrix)
{
  if (!matrix)
    return;
  cs_arena_clear(&matrix->arena);
  cs_pattern_destroy(matrix->own_pattern);
  free(matrix);
}

cs_matrix_view_t cs_matrix_view(const cs_matrix_t *matrix)
{
  const cs_pattern_t *pattern = matrix->pattern;
  return (cs_matrix_view_t){pattern->slices,  pattern->compact, pattern->offset,
                            matrix->diagonal, matrix->value,    matrix->shift};
}

// Gives kernels an array of the user's: itself if they reach it, else a copy.
static cs_status_t reach(cs_arena_t *scratch, cs_argument_t array, int64_t count, size_t size, void *reached)
{
  CS_REQUIRE(array.data || count == 0, "%s is NULL", array.name);
  const int device = count > 0 ? cs_memory_device(array.data) : scratch->stream->gpu;
  CS_REQUIRE(device == CS_HOST || scratch->stream->on_gpu, "%s is on a GPU, but stream is on the host", array.name);
  if (device != scratch->stream->gpu)
    return cs_arena_new_copy(scratch, count, size, reached, array.data);
  memcpy(reached, &array.data, sizeof array.data);
  return CS_OK;
}

// The first row that a kernel finds fault with, or -1.
static cs_status_t find_fault(cs_arena_t *scratch, const cs_kernel_t *kernel, import_args_t *a, cs_lnum_t *row)
{
  double found;
  CS_NEW(scratch, a->fault, 1);
  CS_TRY(cs_launch(scratch->stream, kernel, a->numbering.n_owned, a, false));
  CS_TRY(cs_fetch(scratch->stream, &found, a->fault, sizeof found));
  *row = isfinite(found) ? (cs_lnum_t)-found : -1;
  return CS_OK;
}

static cs_status_t read_starts(cs_arena_t *scratch, const cs_lnum_t row_start[], import_args_t *a, cs_lnum_t *n_entries)
{
  static const cs_lnum_t none = 0;
  const cs_lnum_t n_rows = a->numbering.n_owned;
  cs_lnum_t row;
  CS_TRY(reach(scratch, (cs_argument_t){"row_start", n_rows > 0 ? row_start : &none}, n_rows + 1, sizeof *row_start,
               &a->row_start));
  CS_TRY(find_fault(scratch, &import_check_starts_kernel, a, &row));
  CS_REQUIRE(row < 0, "row_start must rise from 0, and does not at row %d; if it overflowed 32 bits, use more ranks",
             row);
  return cs_fetch(scratch->stream, n_entries, a->row_start + n_rows, sizeof *n_entries);
}

static cs_status_t number_ghosts(cs_sparse_t *off_diagonal, import_args_t *a)
{
  cs_stream_t *stream = off_diagonal->device.stream;
  CS_SCRATCH(device, stream);
  CS_SCRATCH(host, NULL);
  cs_lnum_t n_foreign;
  cs_gnum_t *foreign;
  CS_TRY(cs_scan(stream, a->numbering.n_owned, a->foreign_start, &n_foreign));
  CS_NEW(&device, a->foreign, n_foreign);
  CS_NEW(&host, foreign, n_foreign);
  CS_TRY(cs_launch(stream, &import_foreign_kernel, n_foreign > 0 ? a->numbering.n_owned : 0, a, false));
  CS_TRY(cs_fetch(stream, foreign, a->foreign, (size_t)n_foreign * sizeof *foreign));
  CS_TRY(cs_sparse_set_columns(off_diagonal, a->numbering.first, a->numbering.n_owned, n_foreign, foreign));
  a->numbering = off_diagonal->columns;
  return CS_OK;
}

static cs_status_t import_pattern(cs_matrix_t *matrix, cs_lnum_t n_rows, const cs_lnum_t row_start[],
                                  const cs_gnum_t columns[])
{
  cs_stream_t *stream = matrix->arena.stream;
  CS_SCRATCH(scratch, stream);
  CS_SPARSE(off_diagonal, stream);
  cs_gnum_t *first;
  CS_NEW(&off_diagonal.host, first, cs_n_ranks() + 1);
  CS_TRY(cs_number_blocks((cs_gnum_t)n_rows, first));
  import_args_t a = {.numbering = {.first = first[cs_rank()], .n_owned = n_rows}, .n_columns = first[cs_n_ranks()]};
  CS_TRY(read_starts(&scratch, row_start, &a, &matrix->n_entries));
  CS_TRY(reach(&scratch, CS_ARGUMENT(columns), matrix->n_entries, sizeof *columns, &a.columns));
  CS_NEW_COPY(&matrix->arena, matrix->row_start, n_rows + 1, a.row_start);
  CS_NEW(&matrix->arena, matrix->on_diagonal, matrix->n_entries);
  CS_NEW(&scratch, a.foreign_start, n_rows + 1);
  CS_NEW(&scratch, a.made.start, n_rows + 1);
  a.on_diagonal = matrix->on_diagonal;

  cs_lnum_t row;
  CS_TRY(find_fault(&scratch, &import_count_kernel, &a, &row));
  CS_REQUIRE(row < 0, "row %llu names a column past the last, %llu; columns are global, and count from 0",
             (unsigned long long)a.numbering.first + (unsigned)row, (unsigned long long)a.n_columns - 1);
  CS_TRY(number_ghosts(&off_diagonal, &a));
  CS_TRY(cs_scan(stream, n_rows, a.made.start, &off_diagonal.n_entries));
  CS_NEW(&scratch, a.made.column, off_diagonal.n_entries);
  CS_TRY(cs_launch(stream, &import_columns_kernel, n_rows, &a, false));
  off_diagonal.n_rows = n_rows;
  off_diagonal.rows = a.made;
  CS_TRY(cs_pattern_of(&off_diagonal, 0, &matrix->own_pattern));
  matrix->pattern = matrix->own_pattern;
  return allocate(matrix);
}

static cs_status_t set_values(cs_matrix_t *matrix, const cs_real_t values[])
{
  CS_REQUIRE(matrix, "matrix is NULL");
  cs_stream_t *stream = matrix->pattern->stream;
  CS_SCRATCH(scratch, stream);
  const cs_real_t *reached;
  matrix->version++;
  CS_TRY(reach(&scratch, CS_ARGUMENT(values), matrix->n_entries, sizeof *values, &reached));
  CS_TRY(CS_LAUNCH(stream, import_values, matrix->pattern->n_rows, .row_start = matrix->row_start,
                   .on_diagonal = matrix->on_diagonal, .values = reached, .slices = matrix->pattern->slices,
                   .diagonal = matrix->diagonal, .value = matrix->value));
  return cs_stream_wait(stream);
}

cs_status_t cs_matrix_set_values(cs_matrix_t *matrix, const cs_real_t values[])
{
  return CS_COLLECTIVE(set_values(matrix, values));
}

static cs_status_t import(cs_stream_t *stream, cs_lnum_t n_rows, const cs_lnum_t row_start[], const cs_gnum_t columns[],
                          const cs_real_t values[], cs_matrix_t **matrix)
{
  CS_REQUIRE(n_rows >= 0 && n_rows <= MOST_ROWS, "n_rows is %d, and must be from 0 to %d", n_rows, MOST_ROWS);
  CS_TRY(cs_stream_resolve(&stream));
  CS_NEW_OBJECT(*matrix);
  (*matrix)->arena.stream = stream;
  CS_TRY(import_pattern(*matrix, n_rows, row_start, columns));
  return set_values(*matrix, values);
}

cs_status_t cs_matrix_create(cs_stream_t *stream, cs_lnum_t n_rows, const cs_lnum_t row_start[],
                             const cs_gnum_t columns[], const cs_real_t values[], cs_matrix_t **matrix)
{
  CS_CREATE(matrix, cs_matrix_destroy, import(stream, n_rows, row_start, columns, values, matrix));
}

cs_status_t cs_matrix_check_vectors(const cs_matrix_t *matrix, int stride, cs_argument_t input, cs_argument_t output)
{
  if (matrix->pattern->n_rows == 0)
    return CS_OK;
  cs_place_t place = {0};
  cs_stream_t *stream = matrix->pattern->stream;
  CS_TRY(cs_place_add(&place, input, sizeof(cs_real_t)));
  CS_TRY(cs_place_add(&place, output, sizeof(cs_real_t)));
  const uintptr_t in = (uintptr_t)input.data, out = (uintptr_t)output.data;
  CS_REQUIRE((in > out ? in - out : out - in) >= (size_t)matrix->pattern->n_rows * (size_t)stride * sizeof(cs_real_t),
             "%s and %s overlap", input.name, output.name);
  return cs_place_choose(&place, &stream);
}

static cs_status_t make_room_for_ghosts(cs_matrix_t *matrix, int stride)
{
  if (cs_n_ranks() == 1 || stride <= matrix->ghosted_stride)
    return CS_OK;
  cs_arena_free(&matrix->arena, matrix->ghosted);
  matrix->ghosted = NULL;
  matrix->ghosted_stride = 0;
  CS_NEW(&matrix->arena, matrix->ghosted, (int64_t)(matrix->pattern->n_rows + matrix->pattern->n_ghosts) * stride);
  matrix->ghosted_stride = stride;
  return CS_OK;
}

static cs_status_t multiply(cs_matrix_t *matrix, int stride, const cs_real_t x[], cs_real_t y[])
{
  CS_REQUIRE(matrix, "matrix is NULL");
  CS_TRY(cs_require_at_least(1, CS_COUNT(stride)));
  CS_TRY(cs_matrix_check_vectors(matrix, stride, CS_ARGUMENT(x), CS_ARGUMENT(y)));
  CS_TRY(make_room_for_ghosts(matrix, stride));
  const cs_pattern_t *pattern = matrix->pattern;
  CS_SCRATCH(scratch, pattern->stream);
  multiply_args_t args = {cs_matrix_view(matrix), stride, matrix->ghosted ? matrix->ghosted : x, y};
  if (stride > CS_MAX_WIDTH && pattern->n_pieces > 0)
    CS_NEW(&scratch, args.matrix.compact.tails.sums, (int64_t)pattern->n_pieces * stride);
  CS_TRY(cs_agree(CS_OK));
  if (matrix->ghosted)
    CS_TRY(cs_copy_bytes(pattern->stream, matrix->ghosted, x, (size_t)pattern->n_rows * (size_t)stride * sizeof *x));
  const cs_product_t product = {args.matrix, .x = {args.x, .stride = stride}};
  return cs_pattern_multiply(pattern, &product, &matrix_multiply_kernel, &args);
}

cs_status_t cs_matrix_multiply(cs_matrix_t *matrix, int stride, const cs_real_t x[], cs_real_t y[])
{
  return CS_COLLECTIVE(multiply(matrix, stride, x, y));
}
