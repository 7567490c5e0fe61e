#pragma once

#include "alge/vec.h"

typedef struct {
  const cs_real_t *imbalance, *values;
  cs_real_t *result;
  bool relative; // each imbalance is taken over its value
} residual_args_t;

// The result is the sum of the imbalances' sizes, and the largest and the least value.
CS_REDUCTION(steady_residual, residual_args_t, a, i, total, 1, 2)
{
  total[0] += fabs(a->relative ? a->imbalance[i] / a->values[i] : a->imbalance[i]);
  total[1] = cs_max(total[1], a->values[i]);
  total[2] = cs_max(total[2], -a->values[i]);
}

CS_FINISH(steady_residual, a, total)
{
  vec_put(a->result, 0, vec(total[0], total[1], -total[2]));
}
