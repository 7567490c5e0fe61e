// For kernels whose index i writes the n values from array[i * n] on, n being a constant:
//
//   cs_store(array, i, n, values);
//
// A GPU is 3 times slower at stride 3, and 5 at stride 6, if each thread writes its own. Here a warp trades them first.
#pragma once

#include "base/kernel.h"

CS_INLINE void cs_store_own(cs_real_t array[], cs_index_t i, int n, const cs_real_t values[])
{
  CS_UNROLL
  for (int k = 0; k < n; k++)
    array[i * n + k] = values[k];
}

#ifndef __CUDACC__ // cuda/store.cuh has the GPU's
#define cs_store cs_store_own
#endif
