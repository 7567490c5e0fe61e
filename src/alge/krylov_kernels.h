#pragma once

#include "alge/slices.h"
#include "cellstride/cs_solver.h"

typedef struct {
  int stop;
  cs_convergence_t report;
  double target, rho, alpha, beta, omega, mean;
} krylov_state_t;

typedef struct {
  int stride;
  cs_slices_t slices;
  const double *diagonal, *value, *b;
  double *x, *r, *p, *q, *t, *shadow;
  cs_tolerance_t tolerance;
  krylov_state_t *s;
} krylov_args_t;

CS_INLINE double krylov_row(const krylov_args_t *a, const double *x, cs_index_t i)
{
  const cs_index_t row = i / a->stride, k = i % a->stride;
  double sum = a->diagonal[row] * x[i];
  CS_FOR_SLOTS(a->slices, row, slot)
    sum += a->value[slot] * x[(cs_index_t)a->slices.column[slot] * a->stride + k];
  return sum;
}

CS_INLINE double krylov_jacobi(const krylov_args_t *a, double r, cs_index_t i)
{
  return a->diagonal[i / a->stride] != 0 ? r / a->diagonal[i / a->stride] : 0;
}

CS_INLINE void krylov_test(krylov_state_t *s, double squares)
{
  s->report.residual = sqrt(squares);
  s->stop = !(s->report.residual > s->target);
}

CS_REDUCTION(krylov_residual, krylov_args_t, a, i, total, 3, 1)
{
  a->r[i] = a->b[i] - krylov_row(a, a->p, i);
  double sum = a->diagonal[i / a->stride];
  CS_FOR_SLOTS(a->slices, i / a->stride, slot)
    sum += a->value[slot];
  total[0] += a->b[i] * a->b[i];
  total[1] += a->r[i];
  total[2] += 1;
  total[3] = fmax(total[3], fabs(sum) - 1e-13 * fabs(a->diagonal[i / a->stride]));
}

CS_FINISH(krylov_residual, a, total)
{
  a->s->report.rhs_norm = sqrt(total[0]);
  a->s->mean = total[3] > 0 ? 0 : total[1] / total[2];
  a->s->report.imbalance = fabs(a->s->mean) * sqrt(total[2]);
}

CS_REDUCTION(krylov_start, krylov_args_t, a, i, total, 3, 0)
{
  const double r = a->r[i] -= a->s->mean, z = a->p[i] = krylov_jacobi(a, r, i);
  total[0] += r * r;
  total[1] += r * z;
  total[2] += z * z;
  if (a->shadow)
    a->shadow[i] = a->r[i] = z;
}

CS_FINISH(krylov_start, a, total)
{
  krylov_state_t *s = a->s;
  s->report.iterations = 0;
  s->report.initial_residual = sqrt(total[0]);
  s->target = fmax(fmax(a->tolerance.relative * s->report.rhs_norm, a->tolerance.reduction * sqrt(total[0])),
                   a->tolerance.absolute);
  s->rho = total[a->shadow ? 2 : 1];
  krylov_test(s, total[0]);
}

CS_REDUCTION(krylov_apply, krylov_args_t, a, i, total, 1, 0)
{
  const double q = krylov_row(a, a->p, i);
  a->q[i] = a->shadow ? krylov_jacobi(a, q, i) : q;
  total[0] += (a->shadow ? a->shadow : a->p)[i] * a->q[i];
}

CS_FINISH(krylov_apply, a, total)
{
  a->s->alpha = a->s->rho / total[0];
}

CS_REDUCTION(cg_step, krylov_args_t, a, i, total, 2, 0)
{
  a->x[i] += a->s->alpha * a->p[i];
  const double r = a->r[i] -= a->s->alpha * a->q[i];
  total[0] += r * r;
  total[1] += r * krylov_jacobi(a, r, i);
}

CS_FINISH(cg_step, a, total)
{
  a->s->beta = total[1] / a->s->rho;
  a->s->rho = total[1];
  a->s->report.iterations++;
  krylov_test(a->s, total[0]);
}

CS_KERNEL(cg_turn, krylov_args_t, a, i)
{
  a->p[i] = krylov_jacobi(a, a->r[i], i) + a->s->beta * a->p[i];
}

CS_KERNEL(bicgstab_half, krylov_args_t, a, i)
{
  a->r[i] -= a->s->alpha * a->q[i];
}

CS_REDUCTION(bicgstab_smooth, krylov_args_t, a, i, total, 4, 0)
{
  const double t = a->t[i] = krylov_jacobi(a, krylov_row(a, a->r, i), i);
  total[0] += t * a->r[i];
  total[1] += t * t;
  total[2] += a->shadow[i] * a->r[i];
  total[3] += a->shadow[i] * t;
}

CS_FINISH(bicgstab_smooth, a, total)
{
  krylov_state_t *s = a->s;
  s->omega = total[1] > 0 ? total[0] / total[1] : 1;
  const double rho = total[2] - s->omega * total[3];
  s->beta = rho / s->rho * s->alpha / s->omega;
  s->rho = rho;
}

CS_REDUCTION(bicgstab_step, krylov_args_t, a, i, total, 1, 0)
{
  a->x[i] += a->s->alpha * a->p[i] + a->s->omega * a->r[i];
  const double r = a->r[i] -= a->s->omega * a->t[i], d = a->diagonal[i / a->stride];
  a->p[i] = r + a->s->beta * (a->p[i] - a->s->omega * a->q[i]);
  total[0] += d * r * d * r;
}

CS_FINISH(bicgstab_step, a, total)
{
  a->s->report.iterations++;
  krylov_test(a->s, total[0]);
}
