// What lies beyond each side of a piece's cells.
#pragma once

#include "base/route.h"
#include "mesh/piece.h"

// A cell of the piece and which of its sides this is; or cell is -1, and side is the number of a rim.
typedef struct {
  cs_lnum_t cell, side;
} cs_link_t;

// A side that no cell of the piece touches. It is on the boundary, or is joined to another rim: of another rank, or
// across a periodic pair.
typedef struct {
  cs_lnum_t cell;
  int side;
  int patch; // one of those that it is in, or -1
  int rank;  // of the other rim, or -1
  cs_lnum_t other;
  bool periodic;
} cs_rim_t;

typedef struct {
  cs_lnum_t rim;
  int patch;
} cs_member_t;

typedef struct {
  cs_arena_t arena;
  cs_link_t *sides;
  int *n_folds; // by cell: the sides at which its neighbour lies on the same side of the face as itself
  cs_lnum_t n_rims;
  cs_rim_t *rims;
  cs_buffer_t members; // of cs_member_t, for rims on the input's boundary; some may be repeated
} cs_links_t;

#define CS_LINKS(name) __attribute__((cleanup(cs_links_clear))) cs_links_t name = {0}

// Joins the sides that have the same vertices, and finds the patches of the rest. Collective.
cs_status_t cs_links_create(const cs_input_t *input, const cs_piece_t *piece, cs_links_t *links);
void cs_links_clear(cs_links_t *links);

static inline cs_link_t *cs_links_of(const cs_links_t *links, const cs_piece_t *piece, cs_lnum_t cell)
{
  return links->sides + piece->side_start[cell];
}

static inline void cs_get_rim_side(const cs_piece_t *piece, const cs_rim_t *rim, cs_side_t *side)
{
  cs_get_side(piece->shapes[rim->cell], cs_piece_list(piece, rim->cell), rim->side, side);
}

// values has size bytes for each rim. Rims that are joined exchange theirs. Collective.
cs_status_t cs_links_swap(const cs_links_t *links, size_t size, void *values);
