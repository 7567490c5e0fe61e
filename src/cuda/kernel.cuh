// The GPU side of base/kernel.h: each kernel's body is a parameter of the templates here. It must come before any
// header that has kernels or CS_INLINE functions.
#pragma once

#include <algorithm>

#include "base/kernel.h"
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

CS_INLINE int cs_atomic_swap_if(int *target, int expected, int value)
{
  return atomicCAS(target, expected, value);
}

CS_INLINE int64_t cs_atomic_add_64(int64_t *target, int64_t value)
{
  return int64_t(atomicAdd(reinterpret_cast<unsigned long long *>(target), value));
}

CS_INLINE int cs_atomic_load(const int *source)
{
  return *static_cast<const volatile int *>(source);
}

CS_INLINE void cs_atomic_store(int *target, int value)
{
  *static_cast<volatile int *>(target) = value;
}

#define CS_READ_ONCE(address) __ldcs(address)

enum { CS_ON_GPU = 1, CS_OWN_LANES = 1 };

#define CS_FOR_SHARE(k, begin, end, team) \
  for (cs_lnum_t k = (begin) + cs::kernel::lane_in(team), k##_end = (end); k < k##_end; k += (team))
#define CS_FOR_LANES(lane, n) if (const int lane = cs::kernel::lane_in(CS_WARP); lane < (n))
#define CS_OWN(lane) 0
#define CS_TEAM_ARRAY(type, name, n, team)                  \
  __shared__ type name##_of_block[cs::kernel::BLOCK * (n)]; \
  type *const name = name##_of_block + (threadIdx.x - cs::kernel::lane_in(team)) * (n)

namespace cs::kernel {

constexpr int BLOCK = 256, WARP = CS_WARP;

CS_INLINE int lane_in(int team)
{
  return int(threadIdx.x) & (team - 1);
}

} // namespace cs::kernel

CS_INLINE bool cs_team_leads(int team)
{
  return cs::kernel::lane_in(team) == 0;
}

CS_INLINE void cs_warp_sync()
{
  __syncwarp();
}

CS_INLINE bool cs_warp_any(bool condition)
{
  return __any_sync(~0u, condition);
}

template <class T> CS_INLINE T cs_team_sum(T share, int team)
{
  for (int offset = team / 2; offset > 0; offset /= 2)
    share += __shfl_xor_sync(~0u, share, offset);
  return share;
}

#define cs_team_add cs_atomic_add
#define cs_team_claim cs_atomic_swap_if

namespace cs::kernel {

// A kernel is launched while the one before it still runs, and starts by waiting for it. False: it is to be skipped.
CS_INLINE bool take_turn(const int *skip)
{
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  return !(skip && *skip);
}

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

template <class K, int VARIANT>
__device__ void run_lane(const typename K::args_t &args, const cs_lanes_t &lanes, cs_index_t t, double total[])
{
  if (lanes.runs)
    t = cs_index_t{lanes.runs[t / WARP]} * WARP + lane_in(WARP);
  if (t < lanes.end)
    K::body(&args, t >> lanes.team_bits, VARIANT == CS_ANY ? K::variant(&args) : VARIANT, total);
}

template <class K, int VARIANT>
__global__ __launch_bounds__(BLOCK) void map(const __grid_constant__ typename K::args_t args, cs_lanes_t lanes,
                                             const int *skip)
{
  const cs_index_t t = cs_index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (take_turn(skip) && t < lanes.count)
    run_lane<K, VARIANT>(args, lanes, t, nullptr);
}

template <class K, int VARIANT>
__global__ __launch_bounds__(BLOCK) void reduce(const __grid_constant__ typename K::args_t args, cs_lanes_t lanes,
                                                const int *skip, double *partials, unsigned *blocks_done,
                                                cs_phase_t phase, double *totals)
{
  if (!take_turn(skip))
    return;
  double total[K::n_totals];
#pragma unroll
  for (int k = 0; k < K::n_totals; k++)
    total[k] = identity<K>(k);
  for (cs_index_t t = cs_index_t{blockIdx.x} * BLOCK + threadIdx.x; t < lanes.count; t += gridDim.x * BLOCK)
    run_lane<K, VARIANT>(args, lanes, t, total);
  if (!reduce_grid<K>(total, partials, blocks_done) || threadIdx.x > 0)
    return;
  if (phase == CS_PHASE_ALL)
    return K::finish(&args, total);
#pragma unroll
  for (int k = 0; k < K::n_totals; k++)
    totals[k] = phase == CS_PHASE_MORE ? combine<K>(k, totals[k], total[k]) : total[k];
}

template <class K>
__global__ void finish(const __grid_constant__ typename K::args_t args, const int *skip, const double *totals)
{
  if (take_turn(skip))
    K::finish(&args, totals);
}

template <auto KERNEL> const cudaFuncAttributes &attributes_of()
{
  static const cudaFuncAttributes attributes = [] {
    cudaFuncAttributes compiled{};
    cudaFuncGetAttributes(&compiled, KERNEL);
    return compiled;
  }();
  return attributes;
}

// Queues a kernel that starts with take_turn. One that was compiled for a card without that wait must not start early.
template <auto KERNEL, class... Args>
cs_status_t enqueue(cs_stream_t *stream, cs_index_t n_blocks, int n_threads, const Args &...args)
{
  const bool waits = attributes_of<KERNEL>().ptxVersion >= 90;
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{unsigned(n_blocks), unsigned(n_threads), 0, cs_queue(stream), &early, waits};
  return cs_cuda_status(cudaLaunchKernelEx(&config, KERNEL, args...));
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
cs_status_t launch(cs_stream_t *stream, cs_lanes_t lanes, const typename K::args_t &args, cs_phase_t phase)
{
  if (VARIANT != CS_ANY && VARIANT != K::variant(&args)) {
    if constexpr (sizeof...(OTHERS) > 0)
      return launch<K, OTHERS...>(stream, lanes, args, phase);
    else
      return cs_fail(CS_ERROR_ARGUMENT, "kernel %s has no such variant", K::label);
  }
  const cs_on_gpu guard(stream->gpu);
  if constexpr (K::n_totals == 0) {
    // Where few blocks fit in a multiprocessor's registers, smaller ones leave less of it idle.
    const int block = attributes_of<map<K, VARIANT>>().numRegs > 64 ? BLOCK / 2 : BLOCK;
    const cs_index_t n_blocks = (lanes.count + block - 1) / block;
    return n_blocks > 0 ? enqueue<map<K, VARIANT>>(stream, n_blocks, block, args, lanes, stream->skip) : CS_OK;
  } else if (phase == CS_PHASE_FINISH) {
    return enqueue<finish<K>>(stream, 1, 1, args, stream->skip, stream->totals);
  } else {
    const cs_index_t n_blocks = (lanes.count + BLOCK - 1) / BLOCK;
    static const cs_index_t resident = resident_blocks(reduce<K, VARIANT>, stream->gpu);
    return enqueue<reduce<K, VARIANT>>(stream, std::clamp<cs_index_t>(n_blocks, 1, resident), BLOCK, args, lanes,
                                       stream->skip, stream->partials, stream->blocks_done, phase, stream->totals);
  }
}

} // namespace cs::kernel

#define CS_DEFINE_(name, arguments_t, sums, maxima, variant_of_args, ...)                                          \
  CS_DECLARE_(name, arguments_t)                                                                                   \
  struct name##_kernel {                                                                                           \
    using args_t = name##_args_;                                                                                   \
    static constexpr const char *label = #name;                                                                    \
    static constexpr int n_sums = sums, n_totals = (sums) + (maxima);                                              \
    static __host__ __device__ int variant(CS_UNUSED const args_t *args)                                           \
    {                                                                                                              \
      return int(variant_of_args);                                                                                 \
    }                                                                                                              \
    static __device__ __forceinline__ void body(const args_t *args, cs_index_t i, int chosen, double total[])      \
    {                                                                                                              \
      name##_body(args, i, chosen, total);                                                                         \
    }                                                                                                              \
    static __device__ __forceinline__ void finish(const args_t *args, const double total[])                        \
    {                                                                                                              \
      name##_finish(args, total);                                                                                  \
    }                                                                                                              \
  };                                                                                                               \
  extern "C" cs_status_t cs_gpu_entry_##name(cs_stream_t *stream, cs_lanes_t lanes, const void *args,              \
                                             cs_phase_t phase)                                                     \
  {                                                                                                                \
    return cs::kernel::launch<name##_kernel, __VA_ARGS__>(stream, lanes, *static_cast<const name##_args_ *>(args), \
                                                          phase);                                                  \
  }
