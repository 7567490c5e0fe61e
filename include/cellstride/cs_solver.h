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

/**
 * Makes a square matrix from compressed rows, which are numbered rank after rank; a rank may have none. Columns are
 * global and from 0, in any order; repeated ones add up. The arrays are copied, from the host or from the stream's GPU.
 * The stream must outlive the matrix, and does all its work and that of its solvers. Collective.
 */
CS_API cs_status_t cs_matrix_create(cs_stream_t *stream, cs_lnum_t n_rows, const cs_lnum_t row_start[],
                                    const cs_gnum_t columns[], const cs_real_t values[], cs_matrix_t **matrix);
CS_API void cs_matrix_destroy(cs_matrix_t *matrix);

/** New values, in the order of those that made the matrix. Its solvers follow at their next solve. Collective. */
CS_API cs_status_t cs_matrix_set_values(cs_matrix_t *matrix, const cs_real_t values[]);

/**
 * y = A x for stride interleaved vectors, queued on the stream. They hold this rank's rows, live where the stream
 * works, and must not overlap. An x that is not finite spoils more of y than its own columns reach. Collective.
 */
CS_API cs_status_t cs_matrix_multiply(cs_matrix_t *matrix, int stride, const cs_real_t x[], cs_real_t y[]);

/**
 * A solver for stride interleaved right-hand sides. BiCGStab solves three together, under one norm; in all other cases
 * each meets the tolerance by itself. The matrix must outlive the solver; its values are not read yet. Collective.
 */
CS_API cs_status_t cs_solver_create(const cs_matrix_t *matrix, cs_method_t method, int stride, cs_solver_t **solver);
CS_API void cs_solver_destroy(cs_solver_t *solver);

/** Sets the solver up for the matrix's values, or refreshes it for new ones, now rather than in a solve. Collective. */
CS_API cs_status_t cs_solver_update(cs_solver_t *solver);

/**
 * Improves the guess x until it meets the tolerance, and waits for that. The vectors are as in cs_matrix_multiply.
 * convergence may be NULL; it is also filled in after CS_ERROR_DIVERGED and CS_ERROR_NOT_CONVERGED. Collective.
 *
 * Conjugate gradients find the connected regions whose rows all sum to zero, and give x a zero mean in each. If b does
 * not sum to zero there, within the tolerance, x is the least-squares solution and the status CS_ERROR_NOT_CONVERGED.
 */
CS_API cs_status_t cs_solver_solve(cs_solver_t *solver, cs_tolerance_t tolerance, const cs_real_t b[], cs_real_t x[],
                                   cs_convergence_t *convergence);

CS_END_DECLS

#endif
