// The preconditioner of conjugate gradients: a V-cycle of algebraic multigrid in single precision, or Jacobi alone.
#pragma once

#include "alge/matrix.h"
#include "alge/packed.h"
#include "alge/sparse.h"

enum { CS_MAX_LEVELS = 32 };

typedef struct {
  const cs_pattern_t *pattern;
  cs_pattern_t *owned; // the same, unless it is the fine matrix's
  cs_packed_t packed;
} cs_level_matrix_t;

typedef struct {
  cs_lnum_t n_rows;

  // What a refresh keeps: the transfers to the next level, and the row starts of the two products that make that.
  cs_arena_t kept;
  cs_sparse_t p, r;
  cs_level_matrix_t prolongation, restriction;
  cs_lnum_t *product_start[2];

  // What it makes again.
  cs_arena_t fresh;
  cs_level_matrix_t smoother;
  uint32_t *row; // as in packed.h
  float *u, *t;
  double *inverse; // of the coarsest level
} cs_level_t;

// Zeros, with the matrix and the choice of Jacobi, make one that is not set up.
typedef struct {
  const cs_matrix_t *matrix;
  bool jacobi;
  double scale;  // it approximates the inverse of the matrix times this, which is then positive and of order one
  double spread; // how far the values may have moved since they chose the coarse points
  int n_levels;
  cs_level_t levels[CS_MAX_LEVELS];
} cs_multigrid_t;

typedef enum {
  CS_MULTIGRID_KEPT,      // the values are close to a multiple of those before
  CS_MULTIGRID_REFRESHED, // the coarse matrices are new, and so are the addresses of the vectors
  CS_MULTIGRID_BUILT      // all is new: the values have moved far, or a coupling has come or gone
} cs_multigrid_change_t;

// Follows the values of the matrix, at the least cost. Collective.
cs_status_t cs_multigrid_update(cs_multigrid_t *multigrid, cs_multigrid_change_t *change);
void cs_multigrid_clear(cs_multigrid_t *multigrid);

// Takes in the first level's u a vector f, times the weights of its rows, and leaves there the preconditioned z. On the
// device, dots[0] becomes f . z and dots[1] its ratio to the dots[0] before. It may be recorded. Collective.
cs_status_t cs_multigrid_apply(const cs_multigrid_t *multigrid, double dots[2]);
