// Distributed sparse matrices in compressed rows and single precision: the algebra of the multigrid set-up. The rows
// stay where the stream's arrays live; only those that cross between ranks pass through the host.
#pragma once

#include "alge/rows.h"

typedef struct {
  cs_arena_t device, host;
  cs_lnum_t n_rows, n_entries;
  cs_rows_t rows;
  cs_columns_t columns, host_columns; // the same numbering, for kernels and for the host
} cs_sparse_t;

// Declares an empty matrix that is freed when it goes out of scope.
#define CS_SPARSE(name, on_stream) \
  __attribute__((cleanup(cs_sparse_clear))) cs_sparse_t name = {.device = {.stream = (on_stream)}}

// Leaves it empty, on the same stream.
void cs_sparse_clear(cs_sparse_t *matrix);

// Numbers the columns. The ghosts are those of the ids, on the host, that are not owned; they may repeat.
cs_status_t cs_sparse_set_columns(cs_sparse_t *matrix, cs_gnum_t first, cs_lnum_t n_owned, int64_t n_ids,
                                  const cs_gnum_t ids[]);
cs_status_t cs_sparse_copy_columns(cs_sparse_t *matrix, const cs_sparse_t *model);

// One of the two may have no stream, and is then on the host.
cs_status_t cs_sparse_copy_rows(cs_sparse_t *matrix, const cs_sparse_t *model);

// Makes the rows by a kernel that writes them, as rows.h says, to the cs_rows_t that its arguments start with. If the
// matrix has its starts already, the entries are not counted again. Teams of several lanes are launched in whole warps.
cs_status_t cs_sparse_make(cs_sparse_t *matrix, const cs_kernel_t *kernel, cs_lnum_t n_rows, int team, void *args);

#define CS_SPARSE_MAKE(matrix, name, n_rows, ...) \
  cs_sparse_make(matrix, &name##_kernel, n_rows, 1, &(name##_args_){__VA_ARGS__})

// Forgets the ghosts that no entry names.
cs_status_t cs_sparse_prune(cs_sparse_t *matrix);

// No row of the right matrix may repeat a column. The product's values repeat bit for bit; the order within its rows
// does so only if it is to be sorted. Its starts may be given, from an earlier product of the same patterns.
// Collective.
cs_status_t cs_sparse_multiply(const cs_sparse_t *left, const cs_sparse_t *right, bool sorted, cs_sparse_t *product);

// Collective.
cs_status_t cs_sparse_transpose(const cs_sparse_t *matrix, cs_sparse_t *transpose);
