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
