#pragma once

#include "base/kernel.h"

typedef struct {
  const cs_lnum_t *offsets;
  cs_lnum_t *ids;
} scan_args_t;

CS_KERNEL(scan_select, scan_args_t, a, i)
{
  if (a->offsets[i + 1] > a->offsets[i])
    a->ids[a->offsets[i]] = (cs_lnum_t)i;
}

CS_KERNEL(scan_number, scan_args_t, a, i)
{
  a->ids[i] = (cs_lnum_t)i;
}
