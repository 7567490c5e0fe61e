// The start of all that is compiled at run time. It makes the host's C and NVRTC's C++ alike.
#if CS_ON_GPU
typedef int int32_t;
typedef long int64_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long uint64_t;
#define restrict __restrict__
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define M_PI 3.14159265358979323846
#define NULL nullptr
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tgmath.h> // as in C++, a function of a float is a float
#undef I
#undef complex
#pragma GCC diagnostic error "-Wimplicit-function-declaration"
#pragma GCC diagnostic error "-Wimplicit-int"
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
#pragma GCC diagnostic error "-Wint-conversion"
#pragma GCC diagnostic error "-Wpointer-sign"
#ifndef __clang__
#pragma GCC diagnostic error "-Wdiscarded-qualifiers"
#pragma GCC diagnostic error "-Wdiscarded-array-qualifiers"
#endif
#endif

typedef int cs_lnum_t;
typedef uint64_t cs_gnum_t;
typedef double cs_real_t;
typedef int64_t cs_index_t;

// CS_ENTRY defines what a module launches. It calls range(args, begin, end) for indices that together are 0 to n - 1.
#if CS_ON_GPU
#define CS_INLINE static __forceinline__
#define CS_INDEPENDENT

CS_INLINE cs_index_t cs_thread_index()
{
  return (cs_index_t)blockIdx.x * blockDim.x + threadIdx.x;
}

CS_INLINE int cs_atomic_add(int *target, int value)
{
  return atomicAdd(target, value);
}

#define CS_ENTRY(symbol, args_t, range)                                                      \
  extern "C" __global__ void symbol(const __grid_constant__ args_t cs_args, cs_index_t cs_n) \
  {                                                                                          \
    const cs_index_t cs_i = cs_thread_index();                                               \
    if (cs_i < cs_n)                                                                         \
      range(&cs_args, cs_i, cs_i + 1);                                                       \
  }
#else
#define CS_INLINE static inline __attribute__((always_inline))
#define CS_INDEPENDENT _Pragma("GCC ivdep")

CS_INLINE int cs_atomic_add(int *target, int value)
{
  return __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
}

#define CS_ENTRY(symbol, args_t, range)                                                                              \
  __attribute__((visibility("default"))) void symbol(const void *cs_untyped, cs_index_t cs_begin, cs_index_t cs_end) \
  {                                                                                                                  \
    const args_t cs_args = *(const args_t *)cs_untyped;                                                              \
    range(&cs_args, cs_begin, cs_end);                                                                               \
  }
#endif
