#include "mesh/graph.h"

#include "base/comm.h"
#include "mesh/links.h"

#if CS_HAVE_SCOTCH

#include <stdio.h>

#include <ptscotch.h>

static const double IMBALANCE = 0.02;

typedef struct {
  SCOTCH_Num *start, *neighbours;
} graph_t;

// Scotch takes neither loops nor repeated edges.
static void add_edge(graph_t *graph, cs_lnum_t cell, SCOTCH_Num from, SCOTCH_Num to)
{
  for (SCOTCH_Num at = graph->start[cell]; at < graph->start[cell + 1]; at++)
    if (graph->neighbours[at] == to)
      return;
  if (to != from)
    graph->neighbours[graph->start[cell + 1]++] = to;
}

static cs_status_t make_graph(cs_arena_t *arena, const cs_input_t *input, const cs_piece_t *piece, SCOTCH_Num first,
                              graph_t *graph)
{
  CS_LINKS(links);
  SCOTCH_Num *beyond;
  CS_TRY(cs_links_create(input, piece, &links));
  CS_NEW(&links.arena, beyond, links.n_rims);
  for (cs_lnum_t r = 0; r < links.n_rims; r++)
    beyond[r] = first + links.rims[r].cell;
  CS_TRY(cs_links_swap(&links, sizeof *beyond, beyond));

  CS_NEW_ZERO(arena, graph->start, piece->n_cells + 1);
  CS_NEW(arena, graph->neighbours, piece->side_start[piece->n_cells]);
  for (cs_lnum_t c = 0; c < piece->n_cells; c++) {
    const cs_link_t *sides = cs_links_of(&links, piece, c);
    graph->start[c + 1] = graph->start[c];
    for (int k = 0; k < cs_piece_n_sides(piece, c); k++)
      add_edge(graph, c, first + c, sides[k].cell < 0 ? beyond[sides[k].side] : first + sides[k].cell);
  }
  return CS_OK;
}

// On one thread and with a fixed seed, so that a restart finds the same partition.
static bool run_scotch(cs_lnum_t n, const graph_t *graph, SCOTCH_Num parts[])
{
  const SCOTCH_Num n_ranks = cs_n_ranks(), n_edges = graph->start[n];
  SCOTCH_Context context;
  SCOTCH_Dgraph plain, bound;
  SCOTCH_Strat strategy;
  SCOTCH_randomReset();
  SCOTCH_contextInit(&context);
  SCOTCH_dgraphInit(&plain, cs_comm());
  SCOTCH_dgraphInit(&bound, cs_comm());
  SCOTCH_stratInit(&strategy);
  const bool failed = SCOTCH_contextOptionSetNum(&context, SCOTCH_OPTIONNUMDETERMINISTIC, 1) ||
                      SCOTCH_contextThreadSpawn(&context, 1, NULL) ||
                      SCOTCH_dgraphBuild(&plain, 0, n, n, graph->start, NULL, NULL, NULL, n_edges, n_edges,
                                         graph->neighbours, NULL, NULL) ||
                      SCOTCH_contextBindDgraph(&context, &plain, &bound) ||
                      SCOTCH_stratDgraphMapBuild(&strategy, SCOTCH_STRATDEFAULT, n_ranks, n_ranks, IMBALANCE) ||
                      SCOTCH_dgraphPart(&bound, n_ranks, &strategy, parts);
  SCOTCH_stratExit(&strategy);
  SCOTCH_dgraphExit(&bound);
  SCOTCH_dgraphExit(&plain);
  SCOTCH_contextExit(&context);
  return !failed;
}

cs_status_t cs_cut_graph(const cs_input_t *input, const cs_piece_t *piece, int ranks[])
{
  CS_SCRATCH(scratch, NULL);
  cs_gnum_t *first, n_sides = (cs_gnum_t)piece->side_start[piece->n_cells];
  CS_NEW(&scratch, first, cs_n_ranks() + 1);
  CS_TRY(cs_number_blocks((cs_gnum_t)piece->n_cells, first));
  CS_TRY(cs_allreduce(&n_sides, 1, MPI_UINT64_T, MPI_SUM));
  CS_REQUIRE(n_sides <= SCOTCH_NUMMAX, "the mesh is too large for this PT-Scotch's integers; use the curve partition");

  graph_t graph;
  SCOTCH_Num *parts;
  CS_TRY(make_graph(&scratch, input, piece, (SCOTCH_Num)first[cs_rank()], &graph));
  CS_NEW(&scratch, parts, piece->n_cells);
  CS_TRY(cs_agree(CS_OK));
  if (!run_scotch(piece->n_cells, &graph, parts))
    return cs_fail(CS_ERROR_SYSTEM, "PT-Scotch could not partition the mesh; use the curve partition");
  for (cs_lnum_t c = 0; c < piece->n_cells; c++)
    ranks[c] = (int)parts[c];
  return CS_OK;
}

#else

cs_status_t cs_cut_graph(const cs_input_t *input, const cs_piece_t *piece, int ranks[])
{
  (void)input;
  for (cs_lnum_t c = 0; c < piece->n_cells; c++)
    ranks[c] = cs_rank();
  return CS_OK;
}

#endif
