#include "rtc.h"

static __global__ void heat(const heat_t h)
{
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < h.n_cells)
    heat_at(i, h.n_cells, h.u, h.T, h.T_next, h.dt);
}

void nvcc_heat(void *context)
{
  const heat_t &h = *static_cast<heat_t *>(context);
  heat<<<(h.n_cells + 255) / 256, 256, 0, static_cast<cudaStream_t>(cs_stream_cuda(bench_stream))>>>(h);
}
