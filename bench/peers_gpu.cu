// The CUDA toolkit's own calls.
#include <cub/device/device_reduce.cuh>
#include <cublas_v2.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/gather.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scatter.h>
#include <thrust/transform.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "peers.h"

namespace {

void require(int error)
{
  if (error == 0)
    return;
  fprintf(stderr, "cellstride-bench: a peer failed on the GPU, with code %d\n", error);
  exit(EXIT_FAILURE);
}

arrays_t &arrays(void *context)
{
  return *static_cast<arrays_t *>(context);
}

cudaStream_t queue()
{
  return static_cast<cudaStream_t>(cs_stream_cuda(bench_stream));
}

auto policy()
{
  return thrust::cuda::par_nosync.on(queue());
}

// Made once, outside the timings.
struct workspace_t {
  static constexpr size_t BYTES = 1 << 20;
  void *scratch;
  double *results, *results_on_host;

  workspace_t()
  {
    require(cudaMalloc(&scratch, BYTES));
    require(cudaMalloc(&results, sizeof(double[MOST_RESULTS])));
    require(cudaMallocHost(&results_on_host, sizeof(double[MOST_RESULTS])));
  }

  void bring_to_host(int n) const
  {
    require(cudaMemcpyAsync(results_on_host, results, n * sizeof(double), cudaMemcpyDeviceToHost, queue()));
    require(cudaStreamSynchronize(queue()));
  }
};

const workspace_t &workspace()
{
  static const workspace_t made;
  return made;
}

cublasHandle_t blas()
{
  static cublasHandle_t handle;
  if (!handle) {
    require(cublasCreate(&handle));
    require(cublasSetStream(handle, queue()));
  }
  return handle;
}

template <int STRIDE> struct element_t {
  double scalar[STRIDE];

  static element_t reference()
  {
    element_t element;
    std::copy_n(ARRAYS_REFERENCE, STRIDE, element.scalar);
    return element;
  }

  static element_t *of(double *array)
  {
    return reinterpret_cast<element_t *>(array);
  }

  // Weighs it.
  __device__ element_t operator()(double weight) const
  {
    element_t weighed;
    for (int k = 0; k < STRIDE; k++)
      weighed.scalar[k] = weight * scalar[k];
    return weighed;
  }
};

// Calls work with the reference element of this stride, which must be one of those listed.
template <int... STRIDES, class Work> void with_element(int stride, Work work)
{
  require(!((stride == STRIDES && (work(element_t<STRIDES>::reference()), true)) || ...));
}

__global__ void do_nothing()
{
}

// The figures of a vector field, as one value that CUB reduces in one pass.
struct statistics_t {
  double least[4], most[4], sum[4];
};

struct statistics_of_vector {
  __device__ statistics_t operator()(const element_t<3> &vector) const
  {
    const double *v = vector.scalar, norm = sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    return {{v[0], v[1], v[2], norm}, {v[0], v[1], v[2], norm}, {v[0], v[1], v[2], norm}};
  }
};

struct combine_statistics {
  __device__ statistics_t operator()(statistics_t a, const statistics_t &b) const
  {
    for (int k = 0; k < 4; k++) {
      a.least[k] = fmin(a.least[k], b.least[k]);
      a.most[k] = fmax(a.most[k], b.most[k]);
      a.sum[k] += b.sum[k];
    }
    return a;
  }
};

// Component k of a vector, or its norm for k = 3.
struct figure_of_vector {
  int k;

  __device__ double operator()(const element_t<3> &vector) const
  {
    const double *v = vector.scalar;
    return k == 0 ? v[0] : k == 1 ? v[1] : k == 2 ? v[2] : sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
  }
};

} // namespace

void gpu_empty_launch(void *)
{
  do_nothing<<<1, 32, 0, queue()>>>();
}

void gpu_look_up(void *context)
{
  cudaPointerAttributes attributes;
  require(cudaPointerGetAttributes(&attributes, *static_cast<void **>(context)));
}

void gpu_make_streams(void *context)
{
  const size_t n = *static_cast<size_t *>(context);
  cudaStream_t streams[MOST_STREAMS];
  for (size_t k = 0; k < n; k++)
    require(cudaStreamCreateWithFlags(&streams[k], cudaStreamNonBlocking));
  for (size_t k = 0; k < n; k++)
    require(cudaStreamDestroy(streams[k]));
}

void gpu_memset(void *context)
{
  const arrays_t &a = arrays(context);
  for (int j = 0; j < a.n_arrays; j++)
    require(cudaMemsetAsync(a.y[j], 1, a.size * sizeof(double), queue()));
}

void gpu_memcpy(void *context)
{
  const arrays_t &a = arrays(context);
  require(cudaMemcpyAsync(a.y[0], a.x, a.size * sizeof(double), cudaMemcpyDeviceToDevice, queue()));
}

void thrust_fill(void *context)
{
  const arrays_t &a = arrays(context);
  with_element<1, 3, 5, 6, 9>(a.stride, [&](auto value) {
    for (int j = 0; j < a.n_arrays; j++)
      thrust::fill_n(policy(), value.of(a.y[j]), a.n, value);
  });
}

void thrust_weigh(void *context)
{
  const arrays_t &a = arrays(context);
  with_element<1, 3>(a.stride,
                     [&](auto value) { thrust::transform(policy(), a.x, a.x + a.n, value.of(a.y[0]), value); });
}

void thrust_gather(void *context)
{
  const arrays_t &a = arrays(context);
  with_element<1, 3>(a.stride,
                     [&](auto type) { thrust::gather(policy(), a.ids, a.ids + a.n, type.of(a.x), type.of(a.y[0])); });
}

void thrust_scatter(void *context)
{
  const arrays_t &a = arrays(context);
  with_element<1, 3>(a.stride, [&](auto type) {
    thrust::scatter(policy(), type.of(a.x), type.of(a.x) + a.n, a.ids, type.of(a.y[0]));
  });
}

void cublas_scale(void *context)
{
  const arrays_t &a = arrays(context);
  const double factor = ARRAYS_FACTOR;
  require(cublasDscal(blas(), int(a.size), &factor, a.y[0], 1));
}

void cublas_axpy(void *context)
{
  const arrays_t &a = arrays(context);
  const double factor = ARRAYS_FACTOR;
  require(cublasDaxpy(blas(), int(a.size), &factor, a.x, 1, a.y[0], 1));
}

void cublas_dot(void *context)
{
  const arrays_t &a = arrays(context);
  require(cublasDdot(blas(), a.n, a.x, 1, a.y[0], 1, workspace().results_on_host));
}

void cub_sum(void *context)
{
  const arrays_t &a = arrays(context);
  size_t bytes = workspace_t::BYTES;
  require(cub::DeviceReduce::Sum(workspace().scratch, bytes, a.x, workspace().results, a.n, queue()));
}

void cub_sum_to_host(void *context)
{
  cub_sum(context);
  workspace().bring_to_host(1);
}

void cub_extremes(void *context)
{
  const arrays_t &a = arrays(context);
  const workspace_t &w = workspace();
  size_t bytes = w.BYTES;
  require(cub::DeviceReduce::Min(w.scratch, bytes, a.x, w.results, a.n, queue()));
  require(cub::DeviceReduce::Max(w.scratch, bytes, a.x, w.results + 1, a.n, queue()));
  w.bring_to_host(2);
}

void cub_statistics(void *context)
{
  const arrays_t &a = arrays(context);
  const workspace_t &w = workspace();
  size_t bytes = w.BYTES;
  for (int k = 0; k < 4; k++) {
    const auto figure = thrust::make_transform_iterator(element_t<3>::of(a.x), figure_of_vector{k});
    require(cub::DeviceReduce::Min(w.scratch, bytes, figure, w.results + k, a.n, queue()));
    require(cub::DeviceReduce::Max(w.scratch, bytes, figure, w.results + 4 + k, a.n, queue()));
    require(cub::DeviceReduce::Sum(w.scratch, bytes, figure, w.results + 8 + k, a.n, queue()));
  }
  w.bring_to_host(12);
}

void cub_fused_statistics(void *context)
{
  const arrays_t &a = arrays(context);
  const workspace_t &w = workspace();
  size_t bytes = w.BYTES;
  statistics_t none{};
  std::fill_n(none.least, 4, HUGE_VAL);
  std::fill_n(none.most, 4, -HUGE_VAL);
  require(cub::DeviceReduce::TransformReduce(w.scratch, bytes, element_t<3>::of(a.x),
                                             reinterpret_cast<statistics_t *>(w.results), a.n, combine_statistics{},
                                             statistics_of_vector{}, none, queue()));
  w.bring_to_host(12);
}
