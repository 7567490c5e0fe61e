// The GPU runs an update scalar by scalar, so that a warp's accesses are adjacent at any stride.
#include "base/update.h"
#include "cellstride/cs_array_cuda.h"

namespace {

using cs::array::BLOCK;
using cs::array::MAX_VALUES;

constexpr int ROUNDS = 4; // scalars that a thread has in flight

// A launch does the components from first on: all, unless they have values of their own.
struct components_t {
  int first;
  unsigned count;
  cs_real_t values[MAX_VALUES];
};

// A thread's scalars are count blocks apart, so that they are all the same component.
template <cs_update_kind_t KIND>
__global__ __launch_bounds__(BLOCK) void update_kernel(const __grid_constant__ cs_update_t u,
                                                       const __grid_constant__ components_t components)
{
  cs::array::await_earlier_work();
  const uint64_t place = uint64_t{blockIdx.x % components.count} * BLOCK + threadIdx.x;
  const cs_index_t first = cs_index_t{blockIdx.x / components.count} * ROUNDS * BLOCK + place / components.count;
  const int component = int(place % components.count), k = components.first + component;
  const cs_real_t value = KIND <= CS_UPDATE_WEIGH ? components.values[component] : 0;

  cs_index_t from[ROUNDS], to[ROUNDS];
  cs_real_t results[ROUNDS];
#pragma unroll
  for (int round = 0; round < ROUNDS; round++) {
    const cs_index_t i = first + round * BLOCK;
    to[round] = u.dest_ids && i < u.n_elts ? u.dest_ids[i] : i;
    from[round] = u.src_ids && i < u.n_elts ? u.src_ids[i] : i;
  }
#pragma unroll
  for (int round = 0; round < ROUNDS; round++)
    if (first + round * BLOCK < u.n_elts)
      results[round] = cs_update_result(&u, KIND, u.stride, from[round], to[round], k, value);
#pragma unroll
  for (int round = 0; round < ROUNDS; round++)
    if (first + round * BLOCK < u.n_elts)
      cs_update_store(&u, KIND, to[round] * u.stride + k, results[round]);
}

} // namespace

cs_status_t cs_gpu_update(cs_stream_t *stream, const cs_update_t *update)
{
  static constexpr decltype(&update_kernel<CS_UPDATE_SET>) kernels[] = {
      update_kernel<CS_UPDATE_SET>,  update_kernel<CS_UPDATE_SET_INT>, update_kernel<CS_UPDATE_WEIGH>,
      update_kernel<CS_UPDATE_COPY>, update_kernel<CS_UPDATE_SCALE>,   update_kernel<CS_UPDATE_AXPY>};
  const cs_on_gpu guard(stream->gpu);
  const int64_t n_groups = update->n_elts / (ROUNDS * BLOCK), rest = update->n_elts % (ROUNDS * BLOCK);
  for (components_t components{}; components.first < update->stride; components.first += components.count) {
    components.count = update->values ? std::min(MAX_VALUES, update->stride - components.first) : update->stride;
    if (update->values)
      std::copy_n(update->values + components.first, components.count, components.values);
    const int64_t n_blocks =
        n_groups * components.count + (std::min<int64_t>(rest, BLOCK) * components.count + BLOCK - 1) / BLOCK;
    CS_CUDA(cs::array::launch(cs_queue(stream), kernels[update->kind], unsigned(n_blocks), BLOCK, *update, components));
  }
  return CS_OK;
}
