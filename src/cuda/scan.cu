// Scan and sort, by CUB.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "base/scan.h"
#include "cuda/check.cuh"

namespace {

struct saturating_sum {
  __device__ int operator()(int a, int b) const
  {
    return int(min(unsigned(a) + unsigned(b), unsigned(INT_MAX)));
  }
};

// CUB is called once for the size of its workspace, and once to work.
template <class Call> cs_status_t with_workspace(cs_arena_t *scratch, Call call)
{
  const cs_on_gpu guard(scratch->stream->gpu);
  size_t bytes = 0;
  char *workspace;
  CS_CUDA(call(nullptr, bytes));
  CS_NEW(scratch, workspace, bytes);
  return cs_cuda_status(call(workspace, bytes));
}

} // namespace

cs_status_t cs_gpu_scan(cs_stream_t *stream, cs_lnum_t n, cs_lnum_t counts[])
{
  __attribute__((cleanup(cs_arena_clear))) cs_arena_t scratch{stream, false, nullptr};
  return with_workspace(&scratch, [&](void *workspace, size_t &bytes) {
    return cub::DeviceScan::ExclusiveScan(workspace, bytes, counts, saturating_sum{}, 0, n + 1, cs_queue(stream));
  });
}

cs_status_t cs_gpu_order_by_key(cs_stream_t *stream, cs_lnum_t n, const cs_lnum_t keys[], cs_lnum_t n_keys,
                                const cs_lnum_t indices[], cs_lnum_t order[])
{
  __attribute__((cleanup(cs_arena_clear))) cs_arena_t scratch{stream, false, nullptr};
  unsigned *sorted;
  CS_NEW(&scratch, sorted, n);
  const int n_bits = 32 - __builtin_clz(unsigned(n_keys) | 1);
  return with_workspace(&scratch, [&](void *workspace, size_t &bytes) {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, reinterpret_cast<const unsigned *>(keys), sorted, indices,
                                           order, n, 0, n_bits, cs_queue(stream));
  });
}
