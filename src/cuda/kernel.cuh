// The GPU side of base/kernel.h: each kernel's body is a parameter of the templates here.
#pragma once

#include <algorithm>

#include "cuda/check.cuh"

#define CS_INLINE static __device__ __forceinline__ CS_UNUSED
#define CS_UNROLL _Pragma("unroll")

CS_INLINE int cs_atomic_add(int *target, int value)
{
  return atomicAdd(target, value);
}

CS_INLINE int cs_atomic_max(int *target, int value)
{
  return atomicMax(target, value);
}

namespace cs::kernel {

constexpr int BLOCK = 256, WARP = 32;

template <class K> __device__ double identity(int k)
{
  return k < K::n_sums ? 0 : -HUGE_VAL;
}

template <class K> __device__ double combine(int k, double a, double b)
{
  return k < K::n_sums ? a + b : fmax(a, b);
}

// Leaves the block's totals with its first thread.
template <class K> __device__ void reduce_block(double (&total)[K::n_totals])
{
  __shared__ double of_warp[K::n_totals][BLOCK / WARP];
#pragma unroll
  for (int k = 0; k < K::n_totals; k++) {
    for (int offset = WARP / 2; offset > 0; offset /= 2)
      total[k] = combine<K>(k, total[k], __shfl_down_sync(~0u, total[k], offset));
    if (threadIdx.x % WARP == 0)
      of_warp[k][threadIdx.x / WARP] = total[k];
  }
  __syncthreads();
  if (threadIdx.x == 0)
#pragma unroll
    for (int k = 0; k < K::n_totals; k++)
      for (int warp = 1; warp < BLOCK / WARP; warp++)
        total[k] = combine<K>(k, total[k], of_warp[k][warp]);
}

// Every block leaves its totals; the one that ends last gathers them, in block order, and is told so.
template <class K> __device__ bool reduce_grid(double (&total)[K::n_totals], double *partials, unsigned *blocks_done)
{
  __shared__ bool is_last;
  reduce_block<K>(total);
  if (threadIdx.x == 0) {
#pragma unroll
    for (int k = 0; k < K::n_totals; k++)
      partials[k * CS_MAX_PARTIALS + blockIdx.x] = total[k];
    __threadfence();
    is_last = atomicInc(blocks_done, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!is_last)
    return false;
#pragma unroll
  for (int k = 0; k < K::n_totals; k++) {
    total[k] = identity<K>(k);
    for (unsigned block = threadIdx.x; block < gridDim.x; block += BLOCK)
      total[k] = combine<K>(k, total[k], __ldcg(&partials[k * CS_MAX_PARTIALS + block]));
  }
  reduce_block<K>(total);
  return true;
}

template <class K, int VARIANT> __device__ void run_body(const typename K::args_t &args, cs_index_t i, double total[])
{
  K::body(&args, i, VARIANT == CS_ANY ? K::variant(&args) : VARIANT, total);
}

template <class K, int VARIANT>
__global__ __launch_bounds__(BLOCK) void map(const __grid_constant__ typename K::args_t args, cs_index_t n,
                                             const int *skip)
{
  const cs_index_t i = cs_index_t{blockIdx.x} * BLOCK + threadIdx.x;
  if (i < n && !(skip && *skip))
    run_body<K, VARIANT>(args, i, nullptr);
}

// With totals, the result goes there instead of to the finish.
template <class K, int VARIANT>
__global__ __launch_bounds__(BLOCK) void reduce(const __grid_constant__ typename K::args_t args, cs_index_t n,
                                                const int *skip, double *partials, unsigned *blocks_done,
                                                double *totals)
{
  if (skip && *skip)
    return;
  double total[K::n_totals];
#pragma unroll
  for (int k = 0; k < K::n_totals; k++)
    total[k] = identity<K>(k);
  for (cs_index_t i = cs_index_t{blockIdx.x} * BLOCK + threadIdx.x; i < n; i += cs_index_t{gridDim.x} * BLOCK)
    run_body<K, VARIANT>(args, i, total);
  if (!reduce_grid<K>(total, partials, blocks_done) || threadIdx.x > 0)
    return;
  if (!totals)
    return K::finish(&args, total);
#pragma unroll
  for (int k = 0; k < K::n_totals; k++)
    totals[k] = total[k];
}

template <class K>
__global__ void finish(const __grid_constant__ typename K::args_t args, const int *skip, const double *totals)
{
  if (!(skip && *skip))
    K::finish(&args, totals);
}

// As many blocks as the device runs at once.
template <class Kernel> cs_index_t resident_blocks(Kernel kernel, int gpu)
{
  int n_processors = 1, per_processor = 1;
  cudaDeviceGetAttribute(&n_processors, cudaDevAttrMultiProcessorCount, gpu);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_processor, kernel, BLOCK, 0);
  return std::clamp<int>(n_processors * per_processor, 1, CS_MAX_PARTIALS);
}

template <class K, int VARIANT, int... OTHERS>
cs_status_t launch(cs_stream_t *stream, cs_index_t n, const typename K::args_t &args, cs_phase_t phase)
{
  if (VARIANT != CS_ANY && VARIANT != K::variant(&args)) {
    if constexpr (sizeof...(OTHERS) > 0)
      return launch<K, OTHERS...>(stream, n, args, phase);
    else
      return cs_fail(CS_ERROR_ARGUMENT, "kernel %s has no such variant", K::label);
  }
  const cs_on_gpu guard(stream->gpu);
  const cs_index_t n_blocks = (n + BLOCK - 1) / BLOCK;
  if constexpr (K::n_totals == 0) {
    if (n_blocks > 0)
      map<K, VARIANT><<<unsigned(n_blocks), BLOCK, 0, cs_queue(stream)>>>(args, n, stream->skip);
  } else if (phase == CS_PHASE_FINISH) {
    finish<K><<<1, 1, 0, cs_queue(stream)>>>(args, stream->skip, stream->totals);
  } else {
    static const cs_index_t resident = resident_blocks(reduce<K, VARIANT>, stream->gpu);
    reduce<K, VARIANT><<<unsigned(std::clamp<cs_index_t>(n_blocks, 1, resident)), BLOCK, 0, cs_queue(stream)>>>(
        args, n, stream->skip, stream->partials, stream->blocks_done,
        phase == CS_PHASE_TOTALS ? stream->totals : nullptr);
  }
  return cs_cuda_status(cudaGetLastError());
}

} // namespace cs::kernel

#define CS_DEFINE_(name, arguments_t, sums, maxima, variant_of_args, ...)                                              \
  CS_DECLARE_(name, arguments_t)                                                                                       \
  struct name##_kernel {                                                                                               \
    using args_t = name##_args_;                                                                                       \
    static constexpr const char *label = #name;                                                                        \
    static constexpr int n_sums = sums, n_totals = (sums) + (maxima);                                                  \
    static __host__ __device__ int variant(CS_UNUSED const args_t *args)                                               \
    {                                                                                                                  \
      return int(variant_of_args);                                                                                     \
    }                                                                                                                  \
    static __device__ __forceinline__ void body(const args_t *args, cs_index_t i, int chosen, double total[])          \
    {                                                                                                                  \
      name##_body(args, i, chosen, total);                                                                             \
    }                                                                                                                  \
    static __device__ __forceinline__ void finish(const args_t *args, const double total[])                            \
    {                                                                                                                  \
      name##_finish(args, total);                                                                                      \
    }                                                                                                                  \
  };                                                                                                                   \
  extern "C" cs_status_t cs_gpu_entry_##name(cs_stream_t *stream, cs_index_t n, const void *args, cs_phase_t phase)    \
  {                                                                                                                    \
    return cs::kernel::launch<name##_kernel, __VA_ARGS__>(stream, n, *static_cast<const name##_args_ *>(args), phase); \
  }
