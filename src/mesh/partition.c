// Chooses the rank of each cell.
#include "base/comm.h"
#include "mesh/build.h"
#include "mesh/curve.h"
#include "mesh/graph.h"

static cs_status_t find_keys(const cs_piece_t *piece, uint64_t keys[])
{
  cs_real_3_t min, max;
  CS_TRY(cs_find_bounds(piece->n_vertices, piece->space.points, min, max));
  cs_curve_t curve;
  cs_curve_init(&curve, min, max);
  CS_PARALLEL(piece->n_cells)
  for (cs_lnum_t c = 0; c < piece->n_cells; c++) {
    cs_real_3_t mean = {0};
    int n = 0;
    for (cs_lnum_t at = piece->list_start[c]; at < piece->list_start[c + 1]; at++) {
      const cs_lnum_t v = piece->lists[at];
      for (int i = 0; i < 3 && v >= 0; i++)
        mean[i] += piece->space.points[v][i];
      n += v >= 0;
    }
    keys[c] = cs_curve_key(&curve, (cs_real_3_t){mean[0] / n, mean[1] / n, mean[2] / n});
  }
  return CS_OK;
}

static cs_gnum_t count_below(cs_lnum_t n, const uint64_t sorted[], uint64_t key)
{
  return n > 0 && sorted[0] < key ? (cs_gnum_t)cs_block_owner(sorted, n, key - 1) + 1 : 0;
}

// Finds, bit by bit, the key at which each rank's equal share starts.
static cs_status_t find_cuts(cs_lnum_t n, const uint64_t keys[], uint64_t cuts[])
{
  CS_SCRATCH(scratch, NULL);
  const int n_ranks = cs_n_ranks();
  uint64_t *sorted;
  cs_gnum_t *below, total = (cs_gnum_t)n;
  CS_NEW_COPY(&scratch, sorted, n, keys);
  CS_NEW(&scratch, below, n_ranks);
  CS_TRY(cs_sort_by_key(n, sorted, NULL));
  CS_TRY(cs_allreduce(&total, 1, MPI_UINT64_T, MPI_SUM));
  for (uint64_t bit = UINT64_C(1) << 62; bit > 0; bit /= 2) {
    for (int r = 0; r < n_ranks; r++)
      below[r] = count_below(n, sorted, cuts[r] | bit);
    CS_TRY(cs_allreduce(below, n_ranks, MPI_UINT64_T, MPI_SUM));
    for (int r = 0; r < n_ranks; r++)
      if (below[r] <= total * (cs_gnum_t)r / (cs_gnum_t)n_ranks)
        cuts[r] |= bit;
  }
  return CS_OK;
}

static cs_status_t cut_curve(const cs_piece_t *piece, int ranks[])
{
  CS_SCRATCH(scratch, NULL);
  const int n_ranks = cs_n_ranks();
  uint64_t *keys, *cuts;
  CS_NEW(&scratch, keys, piece->n_cells);
  CS_NEW_ZERO(&scratch, cuts, n_ranks);
  CS_TRY(find_keys(piece, keys));
  CS_TRY(find_cuts(piece->n_cells, keys, cuts));
  for (cs_lnum_t c = 0; c < piece->n_cells; c++)
    ranks[c] = cs_block_owner(cuts, n_ranks, keys[c]);
  return CS_OK;
}

cs_status_t cs_partition(const cs_input_t *input, cs_partition_t method, cs_piece_t *piece)
{
  CS_REQUIRE(
      method != CS_PARTITION_GRAPH || CS_HAVE_SCOTCH,
      "the graph partition needs PT-Scotch, which this build lacks; install it and build again, or use the curve");
  if (cs_n_ranks() == 1)
    return CS_OK;
  CS_SCRATCH(scratch, NULL);
  int *ranks;
  CS_NEW(&scratch, ranks, piece->n_cells);
  CS_TRY(cut_curve(piece, ranks));
  CS_TRY(cs_piece_move(piece, ranks));
  if (method != CS_PARTITION_GRAPH)
    return CS_OK;

  // The curve's pieces are compact, so the graph is cheap to find from them.
  cs_arena_clear(&scratch);
  CS_NEW(&scratch, ranks, piece->n_cells);
  CS_TRY(cs_cut_graph(input, piece, ranks));
  return cs_piece_move(piece, ranks);
}
