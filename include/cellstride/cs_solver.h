/** Distributed sparse matrices, and iterative solvers for them. */
#ifndef CS_SOLVER_H
#define CS_SOLVER_H

#include "cs_stream.h"

CS_BEGIN_DECLS

typedef struct cs_matrix cs_matrix_t;
typedef struct cs_solver cs_solver_t;

typedef enum {
  CS_METHOD_MULTIGRID, /**< conjugate gradients with algebraic multigrid: for pressure and other symmetric diffusion */
  CS_METHOD_CG,        /**< conjugate gradients with Jacobi: for any symmetric positive definite matrix */
  CS_METHOD_BICGSTAB   /**< BiCGStab with Jacobi: for unsymmetric matrices */
} cs_method_t;

/** A solve stops when the 2-norm of b - A x meets the loosest of the three bounds. */
typedef struct {
  double relative;    /**< times the norm of b */
  double reduction;   /**< times the norm of the initial residual */
  double absolute;    /**< in the units of b */
  int max_iterations; /**< 0 for the default: 200 with multigrid, else 10,000 */
} cs_tolerance_t;

/** Norms are 2-norms, over all ranks and components. */
typedef struct {
  int iterations;
  double rhs_norm, initial_residual, residual;
  double imbalance; /**< the norm of the part of b that a singular matrix cannot give; the residuals leave it out */
} cs_convergence_t;

CS_API void cs_matrix_destroy(cs_matrix_t *matrix);

/** A solver for stride interleaved right-hand sides. The matrix must outlive it; its values are not read yet. */
CS_API cs_status_t cs_solver_create(const cs_matrix_t *matrix, cs_method_t method, int stride, cs_solver_t **solver);
CS_API void cs_solver_destroy(cs_solver_t *solver);

/** Sets the solver up for the matrix's values, or refreshes it for new ones. Collective. */
CS_API cs_status_t cs_solver_update(cs_solver_t *solver);

CS_END_DECLS

#endif
