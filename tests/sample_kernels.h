// One kernel of each kind, for test_kernel.c. sample_kernels.cu is their GPU side.
#pragma once

#include "base/kernel.h"

typedef struct {
  int stride;
  double *x, *result;
  int *counters;
} sample_args_t;

CS_KERNEL_FOR(sample_number, sample_args_t, a, i, stride, 1, 3, CS_ANY)
{
  for (int k = 0; k < stride; k++)
    a->x[i * stride + k] = (double)(i * stride + k);
}

CS_KERNEL_FOR(sample_only_3, sample_args_t, a, i, stride, 3)
{
  a->x[i] = stride;
}

CS_KERNEL(sample_count, sample_args_t, a, i)
{
  cs_atomic_add(&a->counters[0], 2);
  cs_atomic_max(&a->counters[1], (int)i);
}

// x[i] becomes the sum of the numbers below i.
CS_KERNEL(sample_team, sample_args_t, a, i)
{
  double share = 0;
  CS_FOR_SHARE(k, 0, (cs_lnum_t)i, a->stride)
    share += k;
  share = cs_team_sum(share, a->stride);
  if (cs_team_leads(a->stride))
    a->x[i] = share;
}

CS_REDUCTION(sample_mean, sample_args_t, a, i, total, 2, 1)
{
  total[0] += a->x[i];
  total[1] += 1;
  total[2] = fmax(total[2], a->x[i]);
}

CS_FINISH(sample_mean, a, total)
{
  a->result[0] = total[1] > 0 ? total[0] / total[1] : -1;
  a->result[1] = total[2];
}
