#pragma once

#include "alge/vec.h"

typedef struct {
  cs_real_t *values, *old, *rest; // rest may be NULL
  cs_real_t trend, rest_trend;
} history_args_t;

// The present becomes the past, and the values an extrapolation from the two.
CS_KERNEL(history_advance, history_args_t, a, i)
{
  const cs_real_t now = a->values[i], change = now - a->old[i];
  a->old[i] = now;
  a->values[i] = fma(a->trend, change, now);
  if (a->rest)
    a->rest[i] = fma(a->rest_trend, change, now);
}

typedef struct {
  const cs_real_t *imbalance, *values;
  cs_real_t *result;
} residual_args_t;

// The result is the sum of the imbalances' sizes, and the largest and the least value.
CS_REDUCTION(steady_residual, residual_args_t, a, i, total, 1, 2)
{
  total[0] += fabs(a->imbalance[i]);
  total[1] = cs_max(total[1], a->values[i]);
  total[2] = cs_max(total[2], -a->values[i]);
}

CS_FINISH(steady_residual, a, total)
{
  vec_put(a->result, 0, vec(total[0], total[1], -total[2]));
}
