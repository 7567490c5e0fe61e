// The GPU runs an update scalar by scalar, so that a warp's accesses are adjacent at any stride.
#include "cuda/kernel.cuh"

#include "base/update.h"
#include "cellstride/cs_array_cuda.h"

namespace {

using cs::array::BLOCK;
using cs::array::MAX_VALUES;

constexpr int ROUNDS = 4;     // scalars that a thread has in flight
constexpr int FEW_VALUES = 9; // launches cost more the more they carry

// A launch does the components from first on: all, unless they have values of their own.
template <int N_VALUES> struct components_t {
  int first;
  unsigned count;
  cs_real_t values[N_VALUES];
};

// A thread's scalars are count blocks apart, so that they are all the same component.
template <cs_update_kind_t KIND, int N_VALUES>
__global__ __launch_bounds__(BLOCK) void update_kernel(const __grid_constant__ cs_update_t u,
                                                       const __grid_constant__ components_t<N_VALUES> components,
                                                       int lead)
{
  cs::array::await_earlier_work();
  const uint64_t place = uint64_t{blockIdx.x % components.count} * BLOCK + threadIdx.x;
  const cs_index_t first = cs_index_t{blockIdx.x / components.count} * ROUNDS * BLOCK + place / components.count - lead;
  const int component = int(place % components.count), k = components.first + component;
  const cs_real_t value = KIND <= CS_UPDATE_WEIGH ? components.values[component] : 0;

  cs_index_t from[ROUNDS], to[ROUNDS];
  cs_real_t results[ROUNDS];
  bool inside[ROUNDS];
#pragma unroll
  for (int round = 0; round < ROUNDS; round++) {
    const cs_index_t i = first + round * BLOCK;
    inside[round] = i >= 0 && i < u.n_elts;
    to[round] = u.dest_ids && inside[round] ? u.dest_ids[i] : i;
    from[round] = u.src_ids && inside[round] ? u.src_ids[i] : i;
  }
#pragma unroll
  for (int round = 0; round < ROUNDS; round++)
    if (inside[round])
      results[round] = cs_update_result(&u, KIND, u.stride, from[round], to[round], k, value);
#pragma unroll
  for (int round = 0; round < ROUNDS; round++)
    if (inside[round])
      cs_update_store(&u, KIND, to[round] * u.stride + k, results[round]);
}

template <cs_update_kind_t KIND, int N_VALUES = FEW_VALUES> cs_status_t launch(cudaStream_t queue, const cs_update_t &u)
{
  if constexpr (KIND <= CS_UPDATE_WEIGH && KIND != CS_UPDATE_SET_INT && N_VALUES < MAX_VALUES)
    if (u.stride > N_VALUES)
      return launch<KIND, MAX_VALUES>(queue, u);
  // Plain scalars are counted from the cache line in which they start, so that a warp writes whole lines.
  const int lead = u.stride == 1 && !u.dest_ids ? cs::array::lead(static_cast<cs_real_t *>(u.dest)) : 0;
  const int64_t n_groups = (lead + u.n_elts) / (ROUNDS * BLOCK), rest = (lead + u.n_elts) % (ROUNDS * BLOCK);
  for (components_t<N_VALUES> components{}; components.first < u.stride; components.first += components.count) {
    components.count = u.values ? std::min(N_VALUES, u.stride - components.first) : u.stride;
    if (u.values)
      std::copy_n(u.values + components.first, components.count, components.values);
    const int64_t n_blocks =
        n_groups * components.count + (std::min<int64_t>(rest, BLOCK) * components.count + BLOCK - 1) / BLOCK;
    CS_CUDA(cs::array::launch(queue, update_kernel<KIND, N_VALUES>, unsigned(n_blocks), BLOCK, u, components, lead));
  }
  return CS_OK;
}

} // namespace

cs_status_t cs_gpu_update(cs_stream_t *stream, const cs_update_t *update)
{
  static constexpr decltype(&launch<CS_UPDATE_SET>) launches[] = {launch<CS_UPDATE_SET>,   launch<CS_UPDATE_SET_INT>,
                                                                  launch<CS_UPDATE_WEIGH>, launch<CS_UPDATE_COPY>,
                                                                  launch<CS_UPDATE_SCALE>, launch<CS_UPDATE_AXPY>};
  const cs_on_gpu guard(stream->gpu);
  return launches[update->kind](cs_queue(stream), *update);
}
