// Where the off-diagonal entries of a distributed square matrix are. Several matrices may share one pattern.
#pragma once

#include "alge/slices.h"
#include "mesh/halo.h"

typedef struct {
  cs_stream_t *stream;
  cs_arena_t host, device;
  cs_lnum_t n_rows, n_ghosts, n_slots;
  cs_slices_t slices;
  cs_halo_t *halo;
  cs_lnum_t *host_start; // slices.start, on the host
  cs_gnum_t *ghost_ids;  // on the host
} cs_pattern_t;

// From compressed rows on the host, whose order is kept. Columns are local: owned rows, then the ghosts, which are as
// in halo.h. A row may repeat a column, and may name itself. Collective.
cs_status_t cs_pattern_create(cs_stream_t *stream, cs_lnum_t n_rows, const cs_lnum_t row_start[],
                              const cs_lnum_t column[], cs_lnum_t n_ghosts, const cs_gnum_t ghost_ids[],
                              cs_pattern_t **pattern);
void cs_pattern_destroy(cs_pattern_t *pattern);

// The slot of a row's entry k, for laying out arrays by slot on the host.
static inline cs_lnum_t cs_pattern_slot(const cs_pattern_t *pattern, cs_lnum_t row, int k)
{
  return pattern->host_start[row / CS_SLICE] + CS_SLICE * k + row % CS_SLICE;
}
