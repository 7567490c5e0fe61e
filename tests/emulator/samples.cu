// Plain CUDA programs, chosen by name: some sound, and some with a planted fault on the line that names them.
#undef NDEBUG
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int N = 64;

static __global__ void write_each(int *x)
{
  x[threadIdx.x] = 1; // past_the_end, before_the_start, after_free, host_pointer, null_pointer
}

static __global__ void overrun_shared(int *x, int n)
{
  __shared__ int first[N], second[N];
  first[threadIdx.x] = second[threadIdx.x] = 0;
  __syncthreads();
  x[threadIdx.x] = first[threadIdx.x + n] + second[N - 1 - threadIdx.x]; // shared_overrun
}

static __global__ void write_pairs(int *x)
{
  reinterpret_cast<long long *>(x)[threadIdx.x] = 1; // misaligned
}

static __global__ void double_each(int *x)
{
  x[threadIdx.x] *= 2; // never_written, copy_of_never_written
}

static __global__ void skip_barrier(int *x)
{
  if (threadIdx.x < 40)
    __syncthreads(); // skipped_barrier
  x[threadIdx.x] = 1;
}

static __global__ void skip_shuffle(int *x)
{
  if (threadIdx.x % 2)
    x[threadIdx.x] = __shfl_xor_sync(~0u, 1, 1); // skipped_shuffle
  __syncthreads();
}

static __global__ void check_each()
{
  assert(threadIdx.x != 5); // assertion
}

static __global__ void use_half(int *x)
{
  asm("cvt.rn.f16x2.f32 %0, %1, %1;" : "=r"(*x) : "f"(float(threadIdx.x))); // missing_instruction
}

static __global__ void add_pair(int *x)
{
  atomicAdd(reinterpret_cast<float2 *>(x), make_float2(1, 2)); // missing_vector_form
}

static __global__ void add_subnormal(int *x)
{
  __shared__ float sum;
  sum = 0;
  atomicAdd(&sum, __int_as_float(5));
  atomicAdd(reinterpret_cast<float *>(x), __int_as_float(5));
  x[1] = __float_as_int(sum);
}

// All threads of a block take turns at one lock.
static __global__ void count_in_turns(int *x)
{
  while (atomicCAS(x + 1, 0, 1) != 0)
    continue;
  *static_cast<volatile int *>(x) += 1;
  __threadfence();
  atomicExch(x + 1, 0);
}

// Each thread waits for the one after it.
static __global__ void pass_down(volatile int *x)
{
  while (threadIdx.x < N - 1 && !x[threadIdx.x + 1])
    continue;
  x[threadIdx.x] = threadIdx.x < N - 1 ? x[threadIdx.x + 1] + 1 : 1;
}

static __device__ __noinline__ int swap_with_odd(int value)
{
  return __shfl_xor_sync(~0u, value + 100, 1);
}

static __global__ void swap_across_branches(int *x)
{
  x[threadIdx.x] = threadIdx.x % 2 ? __shfl_xor_sync(~0u, 7, 1) : swap_with_odd(threadIdx.x);
}

// Takes the lanes to have met again after the loop.
static __global__ void assume_lockstep(volatile int *x)
{
#pragma unroll 1
  for (unsigned k = 0; k < threadIdx.x % 4; k++)
    x[threadIdx.x] = k;
  x[threadIdx.x] = __popc(__activemask());
}

static __global__ void jump_by_table(int *x)
{
  asm("{ table: .branchtargets first, second, third; brx.idx %1, table;"
      "first: add.s32 %0, %0, 100; second: add.s32 %0, %0, 10; third: add.s32 %0, %0, 1; }"
      : "+r"(x[threadIdx.x])
      : "r"(threadIdx.x % 3));
}

static __global__ void gather(const int *from, int *to, int stride)
{
  to[threadIdx.x] = from[threadIdx.x * stride];
}

__constant__ double weights[2];
__device__ int table[3] = {5, 6, 7};
__device__ int *middle = table + 1;

static __global__ void speak(int *x, const char *word)
{
  extern __shared__ int cells[];
  const int own = threadIdx.x + 2 * threadIdx.y;
  cells[own] = own * blockIdx.z;
  __syncthreads();
  int local[8];
  for (int k = 0; k < 8; k++)
    local[k] = cells[k % 4] + *middle;
  if (own == 3 && blockIdx.z == 1)
    printf("%s %d %5.2f %lld%% %.6f\n", word ? word : "says", local[*x + 7], weights[1], 1LL << 40, sin(weights[0]));
}

// Two conditions that cut each other's paths short. The blocks A to F have 6, 2, 3, 4, 5 and 5 instructions.
static const char unstructured[] = R"(
.version 8.0
.target sm_90
.address_size 64
.visible .entry paths(.param .u64 sums, .param .u32 first)
{
  .reg .b32 id, sum; .reg .b64 at, offset; .reg .pred p;
A: ld.param.u32 id, [first]; mov.u32 sum, %tid.x; add.u32 id, id, sum; mov.u32 sum, 0; setp.eq.u32 p, id, 0; @p bra C;
B: setp.eq.u32 p, id, 1; @p bra F;
C: add.u32 sum, sum, 1; setp.eq.u32 p, id, 2; @p bra E;
D: add.u32 sum, sum, 4; add.u32 sum, sum, 6; setp.eq.u32 p, id, 3; @p bra F;
E: add.u32 sum, sum, 20; add.u32 sum, sum, 20; add.u32 sum, sum, 20; add.u32 sum, sum, 20; add.u32 sum, sum, 20;
F: ld.param.u64 at, [sums]; mul.wide.u32 offset, id, 4; add.u64 at, at, offset; st.global.u32 [at], sum; ret;
})";

static void run_unstructured(int *x, int first, int n_threads)
{
  cudaLibrary_t library;
  cudaKernel_t kernel;
  void *arguments[] = {&x, &first};
  cudaLibraryLoadData(&library, unstructured, nullptr, nullptr, 0, nullptr, nullptr, 0);
  cudaLibraryGetKernel(&kernel, library, "paths");
  cudaLaunchKernel(kernel, 1, n_threads, arguments);
}

static int *fresh(int n)
{
  int *x;
  cudaMalloc(&x, n * sizeof *x);
  return x;
}

static int *zeros(int n)
{
  int *x = fresh(n);
  cudaMemset(x, 0, n * sizeof *x);
  return x;
}

enum mistake { NONE, UNJOINED, EARLIER_EVENT, WAIT_FOR_CAPTURED };

// A second stream joins the capture, and the graph runs three times.
template <mistake planted> static void replay(int *x)
{
  cudaStream_t first, second;
  cudaEvent_t event;
  cudaGraph_t graph;
  cudaGraphExec_t steps;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaEventCreate(&event);
  write_each<<<1, 2, 0, first>>>(x);
  cudaEventRecord(event, first);
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  if (planted == EARLIER_EVENT)
    cudaStreamWaitEvent(first, event);
  cudaEventRecord(event, first);
  if (planted == WAIT_FOR_CAPTURED)
    cudaEventSynchronize(event);
  cudaStreamWaitEvent(second, event);
  double_each<<<1, 1, 0, second>>>(x);
  cudaEventRecord(event, second);
  if (planted != UNJOINED)
    cudaStreamWaitEvent(first, event);
  if (cudaStreamEndCapture(first, &graph) != cudaSuccess)
    return;
  cudaGraphInstantiate(&steps, graph);
  for (int round = 0; round < 3; round++)
    cudaGraphLaunch(steps, first);
}

// clang-format off
static const struct {
  const char *name;
  void (*run)(int *x); // on N zeros
} samples[] = {
    {"past_the_end", [](int *x) { write_each<<<1, N + 1>>>(x); }},
    {"before_the_start", [](int *x) { write_each<<<1, N>>>(x - 1); }},
    {"after_free", [](int *x) { cudaFree(x); write_each<<<1, N>>>(x); }},
    {"host_pointer", [](int *) { write_each<<<1, N>>>(new int[N]); }},
    {"null_pointer", [](int *) { write_each<<<1, N>>>(nullptr); }},
    {"shared_overrun", [](int *x) { overrun_shared<<<1, N>>>(x, 1); }},
    {"misaligned", [](int *x) { write_pairs<<<1, 4>>>(x + 1); }},
    {"never_written", [](int *) { int *y = fresh(N); write_each<<<1, 9>>>(y); double_each<<<1, N>>>(y); }},
    {"copy_of_never_written", [](int *x) { cudaMemcpy(x + 3, fresh(1), 4, cudaMemcpyDefault); double_each<<<1, N>>>(x); }},
    {"skipped_barrier", [](int *x) { skip_barrier<<<1, N>>>(x); }},
    {"skipped_shuffle", [](int *x) { skip_shuffle<<<1, N>>>(x); }},
    {"assertion", [](int *) { check_each<<<1, N>>>(); }},
    {"missing_instruction", [](int *x) { use_half<<<1, 1>>>(x); }},
    {"missing_vector_form", [](int *x) { add_pair<<<1, 1>>>(x); }},
    {"missing_call", [](int *) { cudaDestroyTextureObject(0); }},
    {"host_reads_device", [](int *x) { printf("%d\n", *x); }},
    {"too_many_threads", [](int *x) { write_each<<<1, 1025>>>(x); }},
    {"lock", [](int *x) { count_in_turns<<<2, N>>>(x); }},
    {"chain", [](int *x) { pass_down<<<1, N>>>(x); }},
    {"swap", [](int *x) { swap_across_branches<<<1, N>>>(x); }},
    {"lockstep", [](int *x) { assume_lockstep<<<1, N>>>(x); }},
    {"switch", [](int *x) { jump_by_table<<<1, N>>>(x); }},
    {"graph", replay<NONE>},
    {"unjoined", replay<UNJOINED>},
    {"earlier_event", replay<EARLIER_EVENT>},
    {"wait_for_captured", replay<WAIT_FOR_CAPTURED>},
    {"copy_past_pinned", [](int *x) { int *y; cudaMallocHost(&y, 4); cudaMemcpy(y, x, 8, cudaMemcpyDefault); }},
    {"subnormal", [](int *x) { add_subnormal<<<1, 1>>>(x); }},
    {"dense", [](int *x) { gather<<<1, N>>>(zeros(N), x, 1); }},
    {"strided", [](int *x) { gather<<<1, N>>>(zeros(8 * N), x, 8); }},
    {"four_paths", [](int *x) { run_unstructured(x, 0, 4); }},
    {"one_path", [](int *x) { run_unstructured(x, 1, 1); }},
    {"speak", [](int *x) {
       const double values[] = {1e22, 2.5};
       cudaMemcpyToSymbol(weights, values, sizeof values);
       speak<<<dim3(1, 1, 2), dim3(2, 2), 4 * sizeof(int)>>>(x, nullptr);
     }}};
// clang-format on

// Prints the first four numbers that the sample leaves.
int main(int, char **argv)
{
  int *x = zeros(N), found[4];
  for (const auto &sample : samples)
    if (argv[1] && !strcmp(argv[1], sample.name))
      sample.run(x);
  cudaMemcpy(found, x, sizeof found, cudaMemcpyDeviceToHost);
  if (const cudaError_t error = cudaGetLastError())
    return puts(cudaGetErrorName(error)), EXIT_FAILURE;
  printf("%d %d %d %d\n", found[0], found[1], found[2], found[3]);
}
