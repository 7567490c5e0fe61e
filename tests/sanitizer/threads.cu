// Shows, without Cellstride, that initcheck (2025.3.1) reports false reads where threads allocate and free at once.
// Each takes an array, writes all of it, waits, and reads it back. A wrong value would trap, and no two are alike.
//
//   nvcc threads.cu -o threads && compute-sanitizer --tool initcheck ./threads
//
// Most runs get reports. The arrays are from CUDA's pool, or with any argument from cudaMalloc.
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

constexpr int N_THREADS = 6, N_ROUNDS = 50, N_BLOCKS = 20, BLOCK = 256;

static __global__ void write_all(double *x, double value)
{
  x[blockIdx.x * BLOCK + threadIdx.x] = value;
}

static __global__ void read_all(const double *x, double value)
{
  if (x[blockIdx.x * BLOCK + threadIdx.x] != value)
    __trap();
}

static void require(cudaError_t error)
{
  if (error == cudaSuccess)
    return;
  fprintf(stderr, "%s\n", cudaGetErrorString(error));
  _Exit(EXIT_FAILURE);
}

static void work(int id, bool pooled)
{
  constexpr size_t BYTES = sizeof(double[N_BLOCKS][BLOCK]);
  cudaStream_t stream;
  require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  for (int round = 1; round <= N_ROUNDS; round++) {
    double *x;
    require(pooled ? cudaMallocAsync(&x, BYTES, stream) : cudaMalloc(&x, BYTES));
    write_all<<<N_BLOCKS, BLOCK, 0, stream>>>(x, round * N_THREADS + id);
    require(cudaStreamSynchronize(stream));
    read_all<<<N_BLOCKS, BLOCK, 0, stream>>>(x, round * N_THREADS + id);
    require(cudaStreamSynchronize(stream));
    require(pooled ? cudaFreeAsync(x, stream) : cudaFree(x));
  }
  require(cudaGetLastError());
}

int main(int argc, char **)
{
  std::vector<std::thread> threads;
  for (int id = 0; id < N_THREADS; id++)
    threads.emplace_back(work, id, argc == 1);
  for (std::thread &thread : threads)
    thread.join();
  puts("every value was right");
}
