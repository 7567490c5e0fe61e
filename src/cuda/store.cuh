// The GPU side of base/store.h.
#pragma once

#include "cuda/kernel.cuh"

#include "base/store.h"

// The warp's 32 n values pass through shared memory, 96 at a time, and leave in whole lines.
CS_INLINE void cs_store(cs_real_t array[], cs_index_t i, int n, const cs_real_t values[])
{
  using namespace cs::kernel;
  constexpr int ROUND = 3 * WARP;
  __shared__ cs_real_t staging[BLOCK / WARP][ROUND];
  if (n % 3 != 0 || __activemask() != ~0u)
    return cs_store_own(array, i, n, values);

  const int lane = threadIdx.x % WARP;
  cs_real_t *line = staging[threadIdx.x / WARP], *out = array + (i - lane) * n + lane;
#pragma unroll
  for (int first = 0; first < WARP * n; first += ROUND) {
#pragma unroll
    for (int k = 0; k < n; k++)
      if (unsigned(lane * n + k - first) < ROUND)
        line[lane * n + k - first] = values[k];
    __syncwarp();
#pragma unroll
    for (int k = 0; k < ROUND; k += WARP)
      out[first + k] = line[lane + k];
    __syncwarp();
  }
}
