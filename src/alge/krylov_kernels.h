// Conjugate gradients and BiCGStab. Their scalars and their test stay on the device, in a state that the finishing
// steps of the reductions keep.
#pragma once

#include "alge/matrix_view.h"
#include "alge/packed.h"
#include "cellstride/cs_solver.h"

typedef enum {
  STOP_NOT_YET,
  STOP_CONVERGED,
  STOP_ZERO_RHS,
  STOP_UNSURE,    // the iterations can tell no more, and the residual must be taken anew
  STOP_BREAKDOWN, // so must it here, for the method to start again
  STOP_NOT_FINITE
} krylov_stop_t;

typedef struct {
  int stop; // a krylov_stop_t, and the flag that skips the work queued after it
  int max_iterations, n_since_start;
  bool indefinite; // seen so; but a singular matrix with noise in its values often is, and is solved all the same
  cs_convergence_t report;
  double tolerance, target; // for the residual with the imbalance, and without
  double noise;             // what rounding x leaves in the residual
  double floor;             // below which the recurrence must not go on
  double *x;
  double scale;        // of the residual, into single precision
  double matrix_scale; // the preconditioner's
  double dots[2], rho, alpha, beta, omega;
} krylov_state_t;

typedef struct {
  cs_matrix_view_t matrix;
  int width;                      // the components that are solved together
  krylov_state_t *state, *mirror; // the host reads the mirror
  double *r, *q;

  // Conjugate gradients. The direction needs no more precision than the preconditioner has.
  float *direction, *u;
  const uint32_t *row;

  // BiCGStab works on the rows divided by their diagonal, so its r is too.
  double *p, *t, *shadow;

  // Only for the kernels that start.
  bool first, singular;
  double matrix_scale;
  cs_tolerance_t tolerance;
  const double *b, *guess; // x, or its copy with ghosts
  double *x;
} krylov_args_t;

enum { SUM_B, SUM_R, SUM_DX, SUM_RHO, MAX_B, MAX_R, N_START_SUMS = MAX_B };

// After this many iterations a true residual costs little, and is always taken.
enum { TRUSTED_ITERATIONS = 25 };

CS_INLINE double krylov_larger(double so_far, double value)
{
  return fabs(value) > so_far ? fabs(value) : so_far;
}

CS_INLINE double krylov_diagonal(const krylov_args_t *a, cs_index_t row)
{
  return a->matrix.diagonal[row] != 0 ? a->matrix.diagonal[row] : 1;
}

CS_INLINE void krylov_stop(const krylov_args_t *a, krylov_stop_t why)
{
  a->state->stop = (int)why;
  *a->mirror = *a->state;
}

CS_INLINE void krylov_take_norms(const krylov_args_t *a, const double total[])
{
  krylov_state_t *s = a->state;
  if (a->first) {
    s->x = a->x;
    s->indefinite = false;
    s->matrix_scale = a->matrix_scale;
    s->max_iterations = a->tolerance.max_iterations;
    s->report.iterations = 0;
    s->report.rhs_norm = krylov_larger(sqrt(total[SUM_B]), total[MAX_B] > 0 ? total[MAX_B] : 0);
  }
  s->report.imbalance = 0;
  s->report.residual = krylov_larger(sqrt(total[SUM_R]), total[MAX_R] > 0 ? total[MAX_R] : 0);
  s->noise = DBL_EPSILON * (sqrt(total[SUM_DX]) + s->report.rhs_norm);
  s->scale = 1 / fmax(s->report.residual, DBL_MIN);
  s->rho = total[SUM_RHO];
  s->n_since_start = 0;
}

// The test of a true residual.
CS_INLINE void krylov_test_start(const krylov_args_t *a)
{
  krylov_state_t *s = a->state;
  const cs_convergence_t *report = &s->report;
  if (a->first) {
    s->report.initial_residual = report->residual;
    s->tolerance = fmax(fmax(a->tolerance.relative * report->rhs_norm, a->tolerance.reduction * report->residual),
                        a->tolerance.absolute);
    const double taken = report->imbalance < s->tolerance ? report->imbalance / s->tolerance : 0;
    s->target = s->tolerance * fmax(sqrt(1 - taken * taken), 0.1);
  }
  krylov_stop(a, !isfinite(report->residual + report->rhs_norm) ? STOP_NOT_FINITE
                 : report->rhs_norm == 0                        ? STOP_ZERO_RHS
                 : report->residual <= s->target                ? STOP_CONVERGED
                                                                : STOP_NOT_YET);
}

// The test of a residual from the recurrence, which drifts from the true one by about the noise in each iteration.
CS_INLINE void krylov_test_step(const krylov_args_t *a, double residual, double size_of_dx)
{
  krylov_state_t *s = a->state;
  s->report.iterations++;
  s->n_since_start++;
  s->report.residual = residual;
  s->noise = fmax(s->noise, DBL_EPSILON * size_of_dx);
  if (!isfinite(residual))
    krylov_stop(a, STOP_NOT_FINITE);
  else if (residual + 8 * s->n_since_start * s->noise <= s->target && s->n_since_start <= TRUSTED_ITERATIONS)
    krylov_stop(a, STOP_CONVERGED);
  else if (residual <= fmax(s->target, fmax(s->floor, s->noise / 16)) || s->report.iterations >= s->max_iterations)
    krylov_stop(a, STOP_UNSURE);
}

// Sets an element of r, given those of the guess and of its product. BiCGStab's other vectors start from it too.
CS_INLINE void krylov_start_element(const krylov_args_t *a, cs_index_t k, double diagonal, double x, double product,
                                    bool bicgstab, double total[])
{
  const double b = a->b[k], r = b - product, scaled = r * (1 / diagonal);
  total[SUM_B] += b * b;
  total[SUM_R] += r * r;
  total[SUM_DX] += diagonal * x * (diagonal * x);
  total[MAX_B] = krylov_larger(total[MAX_B], b);
  total[MAX_R] = krylov_larger(total[MAX_R], r);
  if (bicgstab) {
    a->r[k] = a->p[k] = a->shadow[k] = scaled;
    total[SUM_RHO] += scaled * scaled;
  } else {
    a->r[k] = r;
  }
}

CS_INLINE void krylov_start_slice(const krylov_args_t *a, cs_index_t i, int width, bool bicgstab, double total[])
{
  const cs_slice_t slice = cs_matrix_slice(&a->matrix, i);
  const cs_operand_t x = {a->guess, false, width, width, 0};
  double product[CS_MAX_WIDTH][CS_OWN_LANES];
  cs_matrix_product(&a->matrix, slice, x, false, product);
  CS_FOR_LANES(lane, slice.n_lanes) {
    const cs_index_t row = cs_slice_row(slice, lane);
    const double diagonal = krylov_diagonal(a, row);
    CS_UNROLL
    for (int c = 0; c < width; c++)
      krylov_start_element(a, row * width + c, diagonal, a->guess[row * width + c], product[c][CS_OWN(lane)], bicgstab,
                           total);
  }
}

// Conjugate gradients begin with a start and a seed. An iteration is the preconditioner, turn, apply and step.

CS_REDUCTION(cg_start, krylov_args_t, a, i, total, N_START_SUMS, 2)
{
  krylov_start_slice(a, i, 1, false, total);
}

CS_FINISH(cg_start, a, total)
{
  krylov_take_norms(a, total);
}

CS_REDUCTION(cg_start_at_zero, krylov_args_t, a, i, total, N_START_SUMS, 2)
{
  krylov_start_element(a, i, 1, 0, 0, false, total);
  a->x[i] = 0;
}

CS_FINISH(cg_start_at_zero, a, total)
{
  krylov_take_norms(a, total);
}

CS_REDUCTION(cg_seed, krylov_args_t, a, i, total, 1, 0)
{
  const double r = a->r[i] * a->state->scale;
  a->u[i] = (float)r * cs_row_weight(a->row[i]);
  a->direction[i] = 0;
  total[0] += r * r;
}

// Rounding leaves a trace of the null space in the residual, which no iteration lessens. It is in proportion to what
// the residual was before its mean was last taken out.
CS_FINISH(cg_seed, a, total)
{
  krylov_state_t *s = a->state;
  const double residual = sqrt(total[0]) / s->scale;
  s->floor = a->singular ? 1e-10 * (a->first ? s->report.residual : residual) : 0;
  s->report.residual = residual;
  s->dots[0] = INFINITY;
  krylov_test_start(a);
}

CS_KERNEL(cg_turn, krylov_args_t, a, i)
{
  a->direction[i] = fmaf((float)a->state->dots[1], a->direction[i], a->u[i]);
}

CS_REDUCTION(cg_apply, krylov_args_t, a, i, total, 1, 0)
{
  const cs_slice_t slice = cs_matrix_slice(&a->matrix, i);
  const cs_operand_t p = {a->direction, true, 1, 1, 0};
  double q[1][CS_OWN_LANES];
  cs_matrix_product(&a->matrix, slice, p, true, q);
  CS_READ_ROWS(float, direction, a->direction, slice);
  CS_FOR_LANES(lane, slice.n_lanes)
    a->q[cs_slice_row(slice, lane)] = q[0][CS_OWN(lane)];
  CS_FOR_LANES(lane, CS_SLICE)
    q[0][CS_OWN(lane)] *= direction[CS_OWN(lane)];
  total[0] += cs_own_sum(q[0]);
}

CS_FINISH(cg_apply, a, total)
{
  krylov_state_t *s = a->state;
  s->alpha = s->dots[0] / total[0] / s->scale;
  s->indefinite |= total[0] * s->matrix_scale <= 0;
  if (!isfinite(s->alpha) || s->alpha == 0)
    krylov_stop(a, STOP_BREAKDOWN);
}

// The weights are about one over the scaled diagonal, and stand in for it.
CS_REDUCTION(cg_step, krylov_args_t, a, i, total, 2, 0)
{
  const krylov_state_t *s = a->state;
  const double alpha = s->alpha, scale = s->scale, q = a->q[i], old_r = a->r[i];
  const float weight = cs_row_weight(a->row[i]);
  const double x = fma(alpha, (double)a->direction[i], s->x[i]), r = fma(-alpha, q, old_r);
  s->x[i] = x;
  a->r[i] = r;
  a->u[i] = (float)(r * scale) * weight;
  const double dx = weight > 0 ? x * (1 / weight) * scale : 0;
  total[0] += r * scale * (r * scale);
  total[1] += dx * dx;
}

CS_FINISH(cg_step, a, total)
{
  krylov_test_step(a, sqrt(total[0]) / a->state->scale,
                   sqrt(total[1]) / fabs(a->state->matrix_scale) / a->state->scale);
}

// An iteration of BiCGStab is apply, half, smooth and step.

CS_REDUCTION_FOR(bicgstab_start, krylov_args_t, a, i, total, N_START_SUMS, 2, width, 1, 3)
{
  krylov_start_slice(a, i, width, true, total);
}

CS_FINISH(bicgstab_start, a, total)
{
  krylov_take_norms(a, total);
  krylov_test_start(a);
}

CS_REDUCTION_FOR(bicgstab_start_at_zero, krylov_args_t, a, i, total, N_START_SUMS, 2, width, 1, 3)
{
  krylov_start_element(a, i, krylov_diagonal(a, i / width), 0, 0, true, total);
  a->x[i] = 0;
}

CS_FINISH(bicgstab_start_at_zero, a, total)
{
  bicgstab_start_finish(a, total);
}

// Sets y to the scaled matrix times x, and adds up shadow . y and, if all are wanted, shadow . x, x . y and y . y.
CS_INLINE void bicgstab_product(const krylov_args_t *a, cs_index_t i, int width, const double x[], double y[], bool all,
                                double total[])
{
  const cs_slice_t slice = cs_matrix_slice(&a->matrix, i);
  const cs_operand_t operand = {x, false, width, width, 0};
  double product[CS_MAX_WIDTH][CS_OWN_LANES];
  cs_matrix_product(&a->matrix, slice, operand, false, product);
  CS_FOR_LANES(lane, slice.n_lanes) {
    const cs_index_t row = cs_slice_row(slice, lane);
    const double inverse = 1 / krylov_diagonal(a, row);
    double shadow[CS_MAX_WIDTH], own[CS_MAX_WIDTH];
    CS_UNROLL
    for (int c = 0; c < width; c++)
      shadow[c] = a->shadow[row * width + c], own[c] = x[row * width + c];
    CS_UNROLL
    for (int c = 0; c < width; c++) {
      const double result = y[row * width + c] = product[c][CS_OWN(lane)] * inverse;
      total[0] += shadow[c] * result;
      if (all)
        total[1] += shadow[c] * own[c], total[2] += own[c] * result, total[3] += result * result;
    }
  }
}

CS_REDUCTION_FOR(bicgstab_apply, krylov_args_t, a, i, total, 1, 0, width, 1, 3)
{
  bicgstab_product(a, i, width, a->p, a->q, false, total);
}

CS_FINISH(bicgstab_apply, a, total)
{
  a->state->alpha = a->state->rho / total[0];
  if (!isfinite(a->state->alpha) || a->state->alpha == 0)
    krylov_stop(a, STOP_BREAKDOWN);
}

CS_KERNEL(bicgstab_half, krylov_args_t, a, i)
{
  a->r[i] = fma(-a->state->alpha, a->q[i], a->r[i]);
}

CS_REDUCTION_FOR(bicgstab_smooth, krylov_args_t, a, i, total, 4, 0, width, 1, 3)
{
  bicgstab_product(a, i, width, a->r, a->t, true, total);
}

// The next rho follows from the sums at hand, so that the step can turn p as well.
CS_FINISH(bicgstab_smooth, a, total)
{
  krylov_state_t *s = a->state;
  s->omega = total[3] > 0 && total[2] != 0 ? total[2] / total[3] : 1;
  const double rho = total[1] - s->omega * total[0];
  s->beta = rho / s->rho * (s->alpha / s->omega);
  s->rho = rho;
}

CS_REDUCTION_FOR(bicgstab_step, krylov_args_t, a, i, total, 2, 0, width, 1, 3)
{
  const krylov_state_t *s = a->state;
  const double alpha = s->alpha, beta = s->beta, omega = s->omega;
  const double p = a->p[i], q = a->q[i], half = a->r[i], diagonal = krylov_diagonal(a, i / width);
  const double x = s->x[i] + fma(alpha, p, omega * half), r = fma(-omega, a->t[i], half);
  s->x[i] = x;
  a->r[i] = r;
  a->p[i] = fma(beta, fma(-omega, q, p), r);
  total[0] += diagonal * r * (diagonal * r);
  total[1] += diagonal * x * (diagonal * x);
}

CS_FINISH(bicgstab_step, a, total)
{
  krylov_test_step(a, sqrt(total[0]), sqrt(total[1]));
}

typedef struct {
  const double *from;
  double *to;
  int from_stride, to_stride;
} component_args_t;

CS_KERNEL(krylov_component, component_args_t, a, i)
{
  a->to[i * a->to_stride] = a->from[i * a->from_stride];
}
