// The C entries of the templates of cs_array_cuda.h.
#include "base/gpu.h"
#include "cellstride/cs_array_cuda.h"
#include "cuda/check.cuh"

using namespace cs::array;

// Launches cost more the more arguments they carry.
constexpr int FEW_ARRAYS = 8, MANY_ARRAYS = 1024;

template <class T>
static cudaError_t fill_words(cudaStream_t queue, int64_t size, int stride, const void *values, int n_arrays,
                              void *const arrays[])
{
  const auto chosen = n_arrays > MAX_ARRAYS   ? fill<T, ANY_STRIDE, MANY_ARRAYS>
                      : n_arrays > FEW_ARRAYS ? fill<T, ANY_STRIDE, MAX_ARRAYS>
                      : stride == 1           ? fill<T, 1, FEW_ARRAYS>
                      : stride == 3           ? fill<T, 3, FEW_ARRAYS>
                      : stride == 6           ? fill<T, 6, FEW_ARRAYS>
                      : stride == 9           ? fill<T, 9, FEW_ARRAYS>
                                              : fill<T, ANY_STRIDE, FEW_ARRAYS>;
  return chosen(queue, size, stride, static_cast<const T *>(values), n_arrays, reinterpret_cast<T *const *>(arrays));
}

cs_status_t cs_gpu_fill(cs_stream_t *stream, size_t scalar_size, int64_t size, int stride, const void *values,
                        int n_arrays, void *const arrays[])
{
  const cs_on_gpu guard(stream->gpu);
  if (scalar_size >= sizeof(uint32_t)) {
    const auto chosen = scalar_size == sizeof(uint64_t) ? fill_words<uint64_t> : fill_words<uint32_t>;
    return cs_cuda_status(chosen(cs_queue(stream), size, stride, values, n_arrays, arrays));
  }
  return cs_cuda_status(fill<uint8_t, 1, 1>(cs_queue(stream), size * scalar_size, 1,
                                            static_cast<const uint8_t *>(values), n_arrays,
                                            reinterpret_cast<uint8_t *const *>(arrays)));
}

template <class T> static cudaError_t copy_words(cudaStream_t queue, int64_t size, const void *src, void *dest)
{
  return cs_array_copy(queue, size, static_cast<const T *>(src), static_cast<T *>(dest));
}

cs_status_t cs_gpu_copy_scalars(cs_stream_t *stream, size_t scalar_size, int64_t size, const void *src, void *dest)
{
  const cs_on_gpu guard(stream->gpu);
  const auto chosen = scalar_size == sizeof(uint64_t) ? copy_words<uint64_t> : copy_words<uint32_t>;
  return cs_cuda_status(chosen(cs_queue(stream), size, src, dest));
}
