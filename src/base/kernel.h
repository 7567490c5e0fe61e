// Kernels that are written once and run on either side.
//
// A kernel is a C function of an argument struct and an index, in a *_kernels.h that includes this file and keeps to
// what C and C++ share. Included by its caller, the header becomes OpenMP loops; the build also gives it to nvcc, where
// it becomes CUDA kernels behind extern "C" entries. Kernel names are unique in the library.
//
//   CS_KERNEL(scale, scale_args_t, a, i) { a->x[i] *= a->factor; }
//   CS_TRY(CS_LAUNCH(stream, scale, n, .x = x, .factor = 2));
//
// Indices run in any order and at once, so no index may read what another writes, atomics apart.
#pragma once

#include <math.h>

#include "base/stream.h"

// Wide, so that an index times a stride cannot overflow.
typedef int64_t cs_index_t;

#define CS_KERNEL(name, args_t, a, i)  \
  CS_DEFINE_(name, args_t, 0, 0, 0, 0) \
  CS_FINISH(name, a, total_)           \
  {                                    \
  }                                    \
  CS_BODY_(name, a, i, variant_, total_)

// Compiled once for each of up to eight values of the int a->variant, which the body sees as a constant of that name:
// a stride, a precision or an index width. CS_ANY, last in the list, takes all other values at run time.
#define CS_KERNEL_FOR(name, args_t, a, i, variant, ...)      \
  CS_DEFINE_(name, args_t, 0, 0, args->variant, __VA_ARGS__) \
  CS_FINISH(name, a, total_)                                 \
  {                                                          \
  }                                                          \
  CS_BODY_(name, a, i, variant, total_)

// A kernel that reduces as it goes: it adds to the first n_sums entries of total, and raises the n_maxima that follow.
// The order of the sums is fixed for a given n and device. A CS_FINISH must follow.
#define CS_REDUCTION(name, args_t, a, i, total, n_sums, n_maxima) \
  CS_DEFINE_(name, args_t, n_sums, n_maxima, 0, 0)                \
  CS_BODY_(name, a, i, variant_, total)

#define CS_REDUCTION_FOR(name, args_t, a, i, total, n_sums, n_maxima, variant, ...) \
  CS_DEFINE_(name, args_t, n_sums, n_maxima, args->variant, __VA_ARGS__)            \
  CS_BODY_(name, a, i, variant, total)

// Runs once with the totals, where the kernel ran and after all its indices, even if there were none.
#define CS_FINISH(name, a, total) \
  CS_INLINE void name##_finish(CS_UNUSED const name##_args_ *a, CS_UNUSED const double total[])

// Queues the kernel for indices 0 to n - 1. The remaining arguments initialise its struct.
#define CS_LAUNCH(stream, name, n, ...) cs_launch(stream, &name##_kernel, n, &(name##_args_){__VA_ARGS__}, false)

// Queues a reduction whose totals span all ranks. Collective.
#define CS_LAUNCH_GLOBAL(stream, name, n, ...) cs_launch(stream, &name##_kernel, n, &(name##_args_){__VA_ARGS__}, true)

enum { CS_ANY = -1 };

#define CS_UNUSED __attribute__((unused))

// The rest is the machinery.

typedef enum {
  CS_PHASE_ALL,    // the indices, then the finish
  CS_PHASE_TOTALS, // the indices, leaving the totals in stream->totals
  CS_PHASE_FINISH  // the finish, on stream->totals
} cs_phase_t;

#define CS_BODY_(name, a, i, variant, total)                                                             \
  CS_INLINE void name##_body(const name##_args_ *a, CS_UNUSED cs_index_t i, CS_UNUSED const int variant, \
                             CS_UNUSED double total[])

#define CS_DECLARE_(name, args_t)       \
  typedef args_t name##_args_;          \
  CS_BODY_(name, a, i, variant, total); \
  CS_FINISH(name, a, total);

#ifdef __CUDACC__
#include "cuda/kernel.cuh"
#else
#include "base/kernel_host.h"
#endif
