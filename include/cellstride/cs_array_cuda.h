/**
 * The fill and copy kernels, for CUDA C++17 callers. They need no library, take any type of 1, 2, 4, 8 or 16 bytes,
 * return at once with the launch's error, and can be captured in a graph. Unlike the C calls, they do not ask where
 * their arrays live.
 */
#ifndef CS_ARRAY_CUDA_H
#define CS_ARRAY_CUDA_H

#include <cuda_runtime.h>

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <type_traits>

#include "cs_defs.h"

namespace cs::array {

constexpr int BLOCK = 256;
constexpr int FILL_ROUNDS = 4; // stores of a thread
constexpr int LINE = 128;      // bytes
constexpr int ANY_STRIDE = 0;
constexpr int MAX_VALUES = 128; // that travel with a launch
constexpr int MAX_ARRAYS = 256; // of one launch

// From sm_90 on, a kernel can be set up while the one before it in the stream ends, which saves over a microsecond.
// Every compiled form of it must then wait for that one's results itself.
#if defined(__CUDA_ARCH_LIST__) && CUDART_VERSION >= 12030
constexpr bool STARTS_EARLY = std::min({__CUDA_ARCH_LIST__}) >= 900;
#else
constexpr bool STARTS_EARLY = false;
#endif

__device__ inline void await_earlier_work()
{
  if constexpr (STARTS_EARLY)
    asm volatile("griddepcontrol.wait;" ::: "memory");
}

// For kernels that begin with await_earlier_work.
template <class... Args>
cudaError_t launch(cudaStream_t stream, void (*kernel)(Args...), dim3 n_blocks, int block_size, const Args &...args)
{
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {n_blocks, dim3(unsigned(block_size)), 0, stream, &early, STARTS_EARLY};
  return cudaLaunchKernelEx(&config, kernel, args...);
}

// What a thread moves at once. Packs run straight across elements, and are counted from the cache line in which the
// array starts, so that a warp writes whole lines at any stride and alignment.
template <class T> struct alignas(16) pack {
  static_assert(16 % sizeof(T) == 0 && alignof(T) == sizeof(T), "scalars must tile 16 bytes");
  static constexpr int length = 16 / sizeof(T);
  T scalar[length];
};

// The scalars between the start of a cache line and the array.
template <class T> __host__ __device__ int lead(const T *array)
{
  return int(reinterpret_cast<uintptr_t>(array) % LINE / sizeof(T));
}

template <class T> int64_t most_packs(int64_t size)
{
  return (size + (LINE / sizeof(T) - 1) + (pack<T>::length - 1)) / pack<T>::length;
}

// Stores the part of a pack that lies inside the array.
template <class T> __device__ void store(const pack<T> &values, int64_t first, int64_t size, T *array)
{
  if (first >= 0 && first + values.length <= size) {
    uint4 whole;
    memcpy(&whole, &values, sizeof whole);
    // The compiler would split a plain store, to share its pieces with the stores below.
    __stwb(reinterpret_cast<uint4 *>(array + first), whole);
    return;
  }
#pragma unroll
  for (int k = 0; k < values.length; k++)
    if (first + k >= 0 && first + k < size)
      array[first + k] = values.scalar[k];
}

template <class T, int STRIDE, int N_ARRAYS> struct fill_args {
  int64_t size;
  int stride;
  T values[STRIDE == ANY_STRIDE ? MAX_VALUES : STRIDE]; // if there are more, they precede each array
  T *arrays[N_ARRAYS];
};

// A thread's stores are stride blocks apart, so that they all hold the same pack.
template <class T, int STRIDE, int N_ARRAYS>
__global__ __launch_bounds__(BLOCK) void fill_kernel(const __grid_constant__ fill_args<T, STRIDE, N_ARRAYS> args)
{
  await_earlier_work();
  using place_t = std::conditional_t<STRIDE == ANY_STRIDE, uint64_t, unsigned>;
  constexpr int length = pack<T>::length;
  const unsigned stride = STRIDE == ANY_STRIDE ? args.stride : STRIDE;
  T *array = args.arrays[blockIdx.y];
  const place_t place = (place_t{blockIdx.x % stride} * BLOCK + threadIdx.x) * length;

  // Lanes that read different arguments take turns, so the block reads each only once.
  __shared__ __align__(16) char room[MAX_VALUES * sizeof(T)];
  T *element = reinterpret_cast<T *>(room);
  if constexpr (STRIDE != 1) {
    if (threadIdx.x < stride && stride <= MAX_VALUES)
      element[threadIdx.x] = args.values[threadIdx.x];
    __syncthreads();
  }

  pack<T> values;
  unsigned component = unsigned((place + place_t{stride - 1} * lead(array)) % stride); // of place - lead
#pragma unroll
  for (int k = 0; k < length; k++, component = component + 1 == stride ? 0 : component + 1)
    values.scalar[k] = STRIDE == 1           ? args.values[0]
                       : stride > MAX_VALUES ? (array - stride)[component]
                                             : element[component];

  const int64_t step = int64_t{stride} * BLOCK * length;
  const int64_t first = blockIdx.x / stride * step * FILL_ROUNDS + int64_t(place) - lead(array);
#pragma unroll
  for (int round = 0; round < FILL_ROUNDS; round++)
    store(values, first + round * step, args.size, array);
}

// Fills size scalars of each array, from offset on.
template <class T, int STRIDE, int N_ARRAYS>
cudaError_t launch_fill(cudaStream_t stream, int64_t offset, int64_t size, int stride, const T values[], int n_arrays,
                        T *const arrays[])
{
  fill_args<T, STRIDE, N_ARRAYS> args{size, stride, {}, {}};
  std::copy_n(values, std::min<size_t>(stride, std::extent_v<decltype(args.values)>), args.values);
  const int64_t n_rows = (most_packs<T>(size) + BLOCK - 1) / BLOCK, per_group = int64_t{stride} * FILL_ROUNDS;
  const int64_t n_blocks = n_rows / per_group * stride + std::min<int64_t>(n_rows % per_group, stride);
  cudaError_t error = cudaSuccess;
  for (int done = 0; done < n_arrays && size > 0 && error == cudaSuccess; done += N_ARRAYS) {
    const int count = std::min(N_ARRAYS, n_arrays - done);
    for (int j = 0; j < count; j++)
      args.arrays[j] = arrays[done + j] + offset;
    error = launch(stream, fill_kernel<T, STRIDE, N_ARRAYS>, dim3(unsigned(n_blocks), unsigned(count)), BLOCK, args);
  }
  return error;
}

// Repeats stride values over size scalars of each array, N_ARRAYS arrays a launch.
template <class T, int STRIDE, int N_ARRAYS>
cudaError_t fill(cudaStream_t stream, int64_t size, int stride, const T values[], int n_arrays, T *const arrays[])
{
  constexpr auto repeat = launch_fill<T, STRIDE, N_ARRAYS>;
  if (size <= 0 || stride <= MAX_VALUES)
    return size < 0 ? cudaErrorInvalidValue : repeat(stream, 0, size, stride, values, n_arrays, arrays);

  // A long element is written once, piece by piece, and then copied.
  for (int64_t done = 0; done < stride; done += MAX_VALUES) {
    const int piece = int(std::min<int64_t>(MAX_VALUES, stride - done));
    if (const cudaError_t error = repeat(stream, done, piece, piece, values + done, n_arrays, arrays))
      return error;
  }
  return repeat(stream, stride, size - stride, stride, values, n_arrays, arrays);
}

template <class T> __global__ __launch_bounds__(BLOCK) void copy_kernel(int64_t size, const T *src, T *dest)
{
  await_earlier_work();
  constexpr int length = pack<T>::length;
  const int64_t first = (int64_t{blockIdx.x} * BLOCK + threadIdx.x) * length - lead(dest);
  pack<T> values{};
  if (first >= 0 && first + length <= size && lead(src + first) % length == 0) {
    values = *reinterpret_cast<const pack<T> *>(src + first);
  } else {
#pragma unroll
    for (int k = 0; k < length; k++)
      if (first + k >= 0 && first + k < size)
        values.scalar[k] = src[first + k];
  }
  store(values, first, size, dest);
}

} // namespace cs::array

/** Sets every element of each array: to the stride values at ref_val, on the host, or all to a scalar. */
template <class T, size_t stride = 1, class Value, class... Arrays>
cudaError_t cs_arrays_set_value(cudaStream_t stream, int64_t n_elts, Value ref_val, Arrays *...arrays)
{
  using namespace cs::array;
  constexpr int n_arrays = sizeof...(Arrays);
  static_assert(stride > 0 && n_arrays > 0, "there must be something to set");
  static_assert((std::is_same_v<std::remove_all_extents_t<Arrays>, T> && ...), "arrays must hold T");
  T *const list[] = {reinterpret_cast<T *>(arrays)...};
  const int64_t size = n_elts * int64_t{stride};
  if constexpr (std::is_pointer_v<Value>) {
    static_assert(std::is_same_v<const std::remove_all_extents_t<std::remove_pointer_t<Value>>, const T>,
                  "ref_val must hold T");
    constexpr int compiled = stride <= MAX_VALUES ? int(stride) : ANY_STRIDE;
    return fill<T, compiled, n_arrays>(stream, size, int(stride), reinterpret_cast<const T *>(ref_val), n_arrays, list);
  } else {
    const T value = T(ref_val);
    return fill<T, 1, n_arrays>(stream, size, 1, &value, n_arrays, list);
  }
}

/** src and dest may not overlap. */
template <class T> cudaError_t cs_array_copy(cudaStream_t stream, int64_t size, const T *src, T *dest)
{
  using namespace cs::array;
  if (size <= 0)
    return size < 0 ? cudaErrorInvalidValue : cudaSuccess;
  return launch(stream, copy_kernel<T>, unsigned((most_packs<T>(size) + BLOCK - 1) / BLOCK), BLOCK, size, src, dest);
}

#endif
