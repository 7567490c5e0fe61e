// Where the off-diagonal entries of a distributed matrix are. Several matrices may share one pattern.
#pragma once

#include "alge/product.h"
#include "alge/sparse.h"
#include "mesh/halo.h"

typedef struct {
  cs_stream_t *stream;
  cs_arena_t host, device;
  cs_lnum_t n_rows, n_ghosts, n_slices, n_slots, n_pieces;
  cs_slices_t slices;
  cs_compact_t compact;
  const uint16_t *offset; // by slot, for compact
  cs_lnum_t *host_start;  // slices.start, on the host

  cs_halo_t *halo;
  cs_columns_t host_columns;
  cs_lnum_t *order, n_interior; // of the slices, those with no ghost or tail first; NULL without ghosts
} cs_pattern_t;

// From compressed rows on the host, whose order is kept. Columns are local: owned rows, then the ghosts, which are as
// in halo.h. A row may repeat a column, and may name itself. Collective.
cs_status_t cs_pattern_create(cs_stream_t *stream, cs_lnum_t n_rows, const cs_lnum_t row_start[],
                              const cs_lnum_t column[], cs_lnum_t n_ghosts, const cs_gnum_t ghost_ids[],
                              cs_pattern_t **pattern);

// From the entries of any matrix, square or not, with 1 << lane_bits lanes to a row. Collective.
cs_status_t cs_pattern_of(const cs_sparse_t *matrix, int lane_bits, cs_pattern_t **pattern);

// Also after either has failed.
void cs_pattern_destroy(cs_pattern_t *pattern);

// The slot of a row's entry k, for laying out arrays by slot on the host.
static inline cs_lnum_t cs_pattern_slot(const cs_pattern_t *pattern, cs_lnum_t row, int k)
{
  return pattern->host_start[row / CS_SLICE] + CS_SLICE * k + row % CS_SLICE;
}

// The range of a kernel over the rows, to launch after cs_halo_start on the pattern's halo. The launch does the rows
// that need no ghost, finishes the exchange, and does the rest.
cs_range_t cs_pattern_rows(const cs_pattern_t *pattern, bool global);

// Runs the kernel of a product over the slices, a team to each, around the exchange of x and the sums of the tails. Its
// totals span the ranks. The pattern has room for the sums of CS_MAX_WIDTH components.
cs_status_t cs_pattern_multiply(const cs_pattern_t *pattern, const cs_product_t *product, const cs_kernel_t *kernel,
                                const void *args);
