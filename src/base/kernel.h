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
//
// A launch may give each index to a team of lanes (see cs_range_t): threads of one warp on a GPU, and one thread that
// does the work of them all on the host. Such a body deals its work out with these:
//
//   CS_FOR_SHARE(k, begin, end, team)  the lanes take the values of k in turn
//   CS_FOR_LANES(lane, n)              the first n lanes of a team of 32, as a vector loop on the host. A variable that
//                                      each lane has is declared as v[CS_OWN_LANES] and used as v[CS_OWN(lane)]
//   CS_TEAM_ARRAY(type, name, n, team) an array of n elements a lane, which the team shares
//   cs_team_leads, cs_team_sum, cs_team_add, cs_team_claim, cs_warp_sync and cs_warp_any: see kernel_host.h
#pragma once

#include <math.h>
#include <string.h>

#include "base/stream.h"

// Wide, so that an index times a stride cannot overflow.
typedef int64_t cs_index_t;

#define CS_KERNEL(name, args_t, a, i)  \
  CS_DEFINE_(name, args_t, 0, 0, 0, 0) \
  CS_FINISH(name, a, total_)           \
  {                                    \
  }                                    \
  CS_BODY_(name, a, i, variant_, total_)

// Compiled once for each of up to nine values of the int a->variant, which the body sees as a constant of that name:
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

// The long form of a launch.
typedef struct {
  cs_index_t n;
  int team;    // lanes to an index: a power of two up to CS_WARP, or 0 for one
  bool global; // as in CS_LAUNCH_GLOBAL

  // For work that overlaps an exchange. Taking the lanes of all indices in runs of CS_WARP, order lists each run once;
  // between is called when the first n_early of them are queued. Without an order it is called first.
  const cs_lnum_t *order;
  cs_lnum_t n_early;
  cs_work_t *between;
  void *context;
} cs_range_t;

#define CS_LAUNCH_RANGE(stream, name, range, ...) \
  cs_launch_range(stream, &name##_kernel, range, &(name##_args_){__VA_ARGS__})

#define CS_LAUNCH_TEAMS(stream, name, count, lanes, ...) \
  CS_LAUNCH_RANGE(stream, name, ((cs_range_t){.n = (count), .team = (lanes)}), __VA_ARGS__)

enum { CS_ANY = -1, CS_WARP = 32 };

#define CS_UNUSED __attribute__((unused))

// The rest is the machinery.

typedef enum {
  CS_PHASE_ALL,    // the indices, then the finish
  CS_PHASE_TOTALS, // the indices, leaving the totals in stream->totals
  CS_PHASE_MORE,   // more indices, whose totals join those
  CS_PHASE_FINISH  // the finish, on stream->totals
} cs_phase_t;

// The lanes that one launch runs: lane t works on index t >> team_bits, and all lanes are below end.
typedef struct {
  cs_index_t count, end;
  const cs_lnum_t *runs; // of CS_WARP lanes; NULL for the first count lanes
  int team_bits;
} cs_lanes_t;

#define CS_BODY_(name, a, i, variant, total)                                                             \
  CS_INLINE void name##_body(const name##_args_ *a, CS_UNUSED cs_index_t i, CS_UNUSED const int variant, \
                             CS_UNUSED double total[])

#define CS_DECLARE_(name, args_t)       \
  typedef args_t name##_args_;          \
  CS_BODY_(name, a, i, variant, total); \
  CS_FINISH(name, a, total);

// For nvcc, cuda/kernel.cuh comes first and has the counterpart of this.
#ifndef __CUDACC__
#include "base/kernel_host.h"
#endif
