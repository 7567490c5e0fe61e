// The kernel of examples/own_kernel.c, built ahead of time as a peer.
#pragma once

#include <math.h>

#include "bench.h"

CS_BEGIN_DECLS

typedef struct {
  cs_lnum_t n_cells;
  double (*u)[3], *T, *T_next, dt;
  cs_program_kernel_t *kernel;
} heat_t;

#ifdef __CUDACC__
#define HEAT_SIDE __device__
#else
#define HEAT_SIDE
#endif

#define FRICTION 0.01
#define KERNEL_TEXT(...) __VA_ARGS__
#define CS_KERNEL(name, set, i)                                                                                        \
  static inline HEAT_SIDE void name##_at(int64_t i, cs_lnum_t n_##set, double(*u)[3], const double *T, double *T_next, \
                                         double dt)
#include "../examples/heat_kernel.h"
#undef KERNEL_TEXT

// The context is a heat_t.
bench_call_t nvcc_heat;

CS_END_DECLS
