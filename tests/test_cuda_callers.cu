// devices: gpu
// What a caller with its own CUDA code sees: the templates, its own memory and streams, and graphs.
#include <cs_array_cuda.h>

#include <vector>

#include "harness.h"

#define CUDA(call) CU_ASSERT_FATAL((call) == cudaSuccess)

constexpr int N = 100003;

template <class T> struct device_array {
  T *data = nullptr;
  size_t size;

  explicit device_array(size_t n) : size(n)
  {
    CU_ASSERT(cudaMalloc(&data, n * sizeof(T)) == cudaSuccess && cudaMemset(data, 0, n * sizeof(T)) == cudaSuccess);
  }
  ~device_array()
  {
    cudaFree(data);
  }

  // From first on, it repeats the values up to its last scalar, which like those before first is still zero.
  bool repeats(size_t first, const std::vector<T> &values) const
  {
    std::vector<T> found(size);
    bool right = cudaMemcpy(found.data(), data, size * sizeof(T), cudaMemcpyDeviceToHost) == cudaSuccess;
    for (size_t i = 0; i < size; i++)
      right &= found[i] == (i < first || i == size - 1 ? T{} : values[(i - first) % values.size()]);
    return right;
  }
};

template <class T, size_t stride> static void check_templates()
{
  std::vector<T> values;
  for (size_t k = 0; k < stride; k++)
    values.push_back(T(k + 1));
  const device_array<T> a(N * stride + 1), b(N * stride + 2), c(N * stride + 4);
  CUDA((cs_arrays_set_value<T, stride>(nullptr, N, values.data(), a.data, b.data + 1)));
  CUDA(cs_array_copy<T>(nullptr, N * stride, a.data, c.data + 3));
  CU_ASSERT(a.repeats(0, values) && b.repeats(1, values) && c.repeats(3, values));
  CUDA((cs_arrays_set_value<T, stride>(nullptr, N, 7, a.data)));
  CU_ASSERT(a.repeats(0, {7}));
}

TEST(templates_take_any_type_and_stride)
{
  check_templates<double, 1>();
  check_templates<double, 3>();
  check_templates<float, 6>();
  check_templates<int, 40>();
  check_templates<char, 130>();
  check_templates<short, 5>();
  check_templates<char, 9>();

  const device_array<double> a(3 * N + 1);
  const cs_real_3_t vector = {1, 2, 3};
  CUDA((cs_arrays_set_value<cs_real_t, 3>(nullptr, N, vector, reinterpret_cast<cs_real_3_t *>(a.data))));
  CU_ASSERT(a.repeats(0, {1, 2, 3}));
}

static __global__ void write_late(double *x)
{
  for (const long long start = clock64(); clock64() - start < 5000000;)
    continue;
  *x = 5;
}

TEST(calls_are_ordered_with_the_default_stream)
{
  const device_array<double> x(N + 1), y(N + 1);
  write_late<<<1, 1>>>(x.data);
  CU_ASSERT(cs_sum(N, x.data) == 5);
  write_late<<<1, 1>>>(y.data);
  OK(cs_array_real_set_scalar(N, 2, y.data));
  CU_ASSERT(y.repeats(0, {2}));
}

// Kernels start before the one ahead of them has ended, and must still see all that it wrote.
TEST(each_queued_call_sees_the_one_before)
{
  constexpr int ROUNDS = 300;
  const device_array<double> x(N + 1), y(N + 1), sums(ROUNDS);
  for (int round = 0; round < ROUNDS; round++) {
    OK(cs_arrays_set_scalar(nullptr, N, 1, round, 1, &x.data));
    OK(cs_array_copy(nullptr, N, x.data, y.data));
    OK(cs_axpy(N, 2, y.data, x.data));
    OK(cs_sum_async(nullptr, N, x.data, sums.data + round));
  }
  double found[ROUNDS];
  OK(CS_DOWNLOAD(nullptr, found, sums.data, ROUNDS));
  for (int round = 0; round < ROUNDS; round++)
    CU_ASSERT(found[round] == 3.0 * round * N);
}

TEST(registered_memory_counts_as_pinned)
{
  static double own[N];
  const device_array<double> x(N + 1);
  std::fill_n(own, N, 3);
  FAILS(cs_array_real_copy(N, own, x.data), CS_ERROR_ARGUMENT, "src is on the host, but dest is on a GPU");
  CUDA(cudaHostRegister(own, sizeof own, cudaHostRegisterMapped));
  OK(cs_array_real_copy(N, own, x.data));
  CU_ASSERT(x.repeats(0, {3}));
  write_late<<<1, 1>>>(x.data);
  OK(cs_array_copy(nullptr, N, x.data, own));
  CU_ASSERT(cs_sum(N, own) == 3 * N + 2);
  CUDA(cudaHostUnregister(own));
}

TEST(a_callers_graph_captures_the_stream_calls)
{
  const device_array<double> x(3 * N), y(3 * N), result(2);
  cudaStream_t queue;
  cs_stream_t *stream;
  CUDA(cudaStreamCreate(&queue));
  OK(cs_stream_wrap(queue, &stream));
  CU_ASSERT(cs_stream_cuda(stream) == queue);

  cudaGraph_t graph;
  cudaGraphExec_t replay;
  double values[] = {1, 2, 3};
  CUDA(cudaStreamBeginCapture(queue, cudaStreamCaptureModeGlobal));
  CUDA(cudaMemsetAsync(x.data, 1, sizeof(double[N]), queue));
  OK(cs_arrays_set_value(stream, N, 3, values, 1, &x.data));
  cs_set_stream(stream);
  OK(cs_axpy(3 * N, 1, x.data, y.data));
  OK(cs_array_copy(nullptr, 3 * N, y.data, x.data));
  OK(cs_sum_async(stream, 3 * N, x.data, result.data));
  CUDA(cudaStreamEndCapture(queue, &graph));
  CUDA(cudaGraphInstantiate(&replay, graph));
  values[0] = 0; // it was read at the call
  for (int round = 1; round <= 3; round++) {
    CUDA(cudaGraphLaunch(replay, queue));
    CU_ASSERT(result.repeats(0, {6.0 * N * round}));
  }
  CUDA(cudaGraphExecDestroy(replay));
  CUDA(cudaGraphDestroy(graph));
  cs_stream_destroy(stream);
  CUDA(cudaStreamDestroy(queue));
}

TEST(the_default_stream_is_known_by_its_other_name)
{
  cs_stream_t *stream;
  OK(cs_stream_wrap(cudaStreamLegacy, &stream));
  CU_ASSERT(cs_stream_cuda(stream) == nullptr);
  cs_stream_destroy(stream);
}

static size_t unused_bytes()
{
  size_t unused = 0, total;
  CU_ASSERT(cudaMemGetInfo(&unused, &total) == cudaSuccess);
  return unused;
}

TEST(the_pool_does_not_starve_the_caller)
{
  char *scratch, *own;
  const size_t unused = unused_bytes();
  OK(CS_ALLOC(test_stream, CS_MEMORY_SCRATCH, scratch, int64_t(unused / 10)));
  OK(cs_free(test_stream, scratch));
  OK(cs_stream_wait(test_stream));
  CUDA(cudaMalloc(&own, unused / 20 * 19));
  FAILS(CS_ALLOC(test_stream, CS_MEMORY_SCRATCH, scratch, int64_t(unused / 10)), CS_ERROR_MEMORY, "out of GPU memory");
  CUDA(cudaFree(own));

  OK(CS_ALLOC(test_stream, CS_MEMORY_SCRATCH, scratch, int64_t(unused / 10)));
  OK(cs_free(test_stream, scratch));
  cs_finalize();
  CU_ASSERT(unused_bytes() > unused / 20 * 19);
}
