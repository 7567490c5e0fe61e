#pragma once

#include "base/kernel.h"

typedef struct {
  const cs_real_t *a, *b;
  cs_real_t *result;
} gcr_dot_args_t;

CS_REDUCTION(gcr_dot, gcr_dot_args_t, a, i, total, 1, 0)
{
  total[0] += a->a[i] * a->b[i];
}

CS_FINISH(gcr_dot, a, total)
{
  *a->result = total[0];
}

// A vector, its image under the operator, and that image's dot with itself.
typedef struct {
  cs_real_t *vector, *image, *square;
} gcr_pair_t;

typedef struct {
  gcr_pair_t pair, direction;
  const cs_real_t *overlap; // the dot of their images
} gcr_args_t;

// Takes from a pair as much of a direction as leaves its image least.
CS_KERNEL(gcr_remove, gcr_args_t, a, i)
{
  const cs_real_t amount = *a->direction.square > 0 ? *a->overlap / *a->direction.square : 0;
  a->pair.vector[i] -= amount * a->direction.vector[i];
  a->pair.image[i] -= amount * a->direction.image[i];
}
