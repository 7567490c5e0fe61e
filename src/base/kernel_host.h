// The host side of kernel.h: each kernel becomes a loop over a range of indices, which cs_launch deals out to threads.
#pragma once

// For the functions that kernels call.
#define CS_INLINE static inline __attribute__((always_inline, unused))

// Compiles a function for AVX2 with FMA as well; the processor chooses when the library loads. The wide form adds
// AVX-512, for loops that are short of arithmetic rather than of memory.
#if defined(__x86_64__) && __GNUC__ >= 12 && !defined(__SANITIZE_ADDRESS__)
#define CS_VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#define CS_VECTORIZED_WIDE __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
// A lane's variables are too short to be worth the string instructions that GCC makes of loops over them.
#define CS_PLAIN_LOOPS_ __attribute__((optimize("no-tree-loop-distribute-patterns")))
#else
#define CS_VECTORIZED
#define CS_VECTORIZED_WIDE
#define CS_PLAIN_LOOPS_
#endif

// Before a loop whose count is a small constant, so that the arrays it indexes can be registers.
#define CS_UNROLL _Pragma("GCC unroll 32")

#ifdef __clang__
#define CS_INDEPENDENT_
#else
#define CS_INDEPENDENT_ _Pragma("GCC ivdep")
#endif

// Integer atomics. Each returns the value before.
CS_INLINE int cs_atomic_add(int *target, int value)
{
  return __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
}

CS_INLINE int cs_atomic_max(int *target, int value)
{
  int seen = __atomic_load_n(target, __ATOMIC_RELAXED);
  while (seen < value && !__atomic_compare_exchange_n(target, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    continue;
  return seen;
}

CS_INLINE int cs_atomic_swap_if(int *target, int expected, int value)
{
  __atomic_compare_exchange_n(target, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

CS_INLINE int64_t cs_atomic_add_64(int64_t *target, int64_t value)
{
  return __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
}

CS_INLINE int cs_atomic_load(const int *source)
{
  return __atomic_load_n(source, __ATOMIC_RELAXED);
}

CS_INLINE void cs_atomic_store(int *target, int value)
{
  __atomic_store_n(target, value, __ATOMIC_RELAXED);
}

// Reads what is used once, and should not push other data out of the cache.
#define CS_READ_ONCE(address) (*(address))

// Teams, as kernel.h describes them.
enum { CS_ON_GPU = 0, CS_OWN_LANES = CS_WARP };

#define CS_FOR_SHARE(k, begin, end, team) for (cs_lnum_t k = (begin), k##_end = (end); k < k##_end; k++)
#define CS_FOR_LANES(lane, n) CS_INDEPENDENT_ for (int lane = 0; lane < (n); lane++)
#define CS_OWN(lane) (lane)
#define CS_TEAM_ARRAY(type, name, n, team) type name[CS_WARP * (n)]

// True in one lane.
CS_INLINE bool cs_team_leads(CS_UNUSED int team)
{
  return true;
}

// The next three need all the lanes of a warp, whatever their teams; a launch of whole warps has them.

// Each lane sees what the others wrote before.
CS_INLINE void cs_warp_sync(void)
{
}

// Keeps the teams of a warp in step through a loop whose length differs between them.
CS_INLINE bool cs_warp_any(bool condition)
{
  return condition;
}

// Gives every lane the sum of its team's shares.
#define cs_team_sum(share, team) (share)

// As cs_atomic_add and cs_atomic_swap_if, in a CS_TEAM_ARRAY.
CS_INLINE int cs_team_add(int *target, int value)
{
  return (*target += value) - value;
}

CS_INLINE int cs_team_claim(int *target, int expected, int value)
{
  const int seen = *target;
  if (seen == expected)
    *target = value;
  return seen;
}

typedef cs_status_t cs_gpu_entry_t(cs_stream_t *stream, cs_lanes_t lanes, const void *args, cs_phase_t phase);

typedef struct {
  const char *name;
  int n_sums, n_maxima;
  bool (*range)(const void *args, cs_index_t begin, cs_index_t end, double totals[]); // false: no such variant
  void (*finish)(const void *args, const double totals[]);
  cs_gpu_entry_t *gpu_entry;
} cs_kernel_t;

// A NULL stream is the host.
cs_status_t cs_launch(cs_stream_t *stream, const cs_kernel_t *kernel, cs_index_t n, const void *args, bool global);
cs_status_t cs_launch_range(cs_stream_t *stream, const cs_kernel_t *kernel, cs_range_t range, const void *args);

#if CS_HAVE_CUDA
#define CS_GPU_ENTRY_(name) cs_gpu_entry_##name
#else
#define CS_GPU_ENTRY_(name) NULL
#endif

#define CS_UNLISTED_ (-2)

#define CS_VARIANT_(name, value)                                            \
  if ((value) != CS_UNLISTED_ && ((value) == CS_ANY || (value) == variant)) \
  return name##_loop(args, begin, end, (value) == CS_ANY ? variant : (value), totals)

#define CS_VARIANTS_(name, v0, v1, v2, v3, v4, v5, v6, v7, v8, ...) \
  CS_VARIANT_(name, v0);                                            \
  CS_VARIANT_(name, v1);                                            \
  CS_VARIANT_(name, v2);                                            \
  CS_VARIANT_(name, v3);                                            \
  CS_VARIANT_(name, v4);                                            \
  CS_VARIANT_(name, v5);                                            \
  CS_VARIANT_(name, v6);                                            \
  CS_VARIANT_(name, v7);                                            \
  CS_VARIANT_(name, v8)

// The loop works on copies of the arguments and the totals, which no store through an array can be taken to change.
#define CS_DEFINE_(name, args_t, n_sums, n_maxima, variant_of_args, ...)                                               \
  CS_DECLARE_(name, args_t)                                                                                            \
  _Static_assert((n_sums) + (n_maxima) <= CS_MAX_TOTALS, "too many totals");                                           \
  CS_INLINE bool name##_loop(const name##_args_ *args, cs_index_t begin, cs_index_t end, int variant, double totals[]) \
  {                                                                                                                    \
    const name##_args_ copy = *args;                                                                                   \
    double total[(n_sums) + (n_maxima) + 1];                                                                           \
    for (int k = 0; k < (n_sums) + (n_maxima); k++)                                                                    \
      total[k] = totals[k];                                                                                            \
    CS_INDEPENDENT_                                                                                                    \
    for (cs_index_t i = begin; i < end; i++)                                                                           \
      name##_body(&copy, i, variant, total);                                                                           \
    for (int k = 0; k < (n_sums) + (n_maxima); k++)                                                                    \
      totals[k] = total[k];                                                                                            \
    return true;                                                                                                       \
  }                                                                                                                    \
  CS_VECTORIZED CS_PLAIN_LOOPS_ static bool name##_range(const void *untyped, cs_index_t begin, cs_index_t end,        \
                                                         double totals[])                                              \
  {                                                                                                                    \
    const name##_args_ *args = untyped;                                                                                \
    const int variant = (int)(variant_of_args);                                                                        \
    CS_VARIANTS_(name, __VA_ARGS__, CS_UNLISTED_, CS_UNLISTED_, CS_UNLISTED_, CS_UNLISTED_, CS_UNLISTED_,              \
                 CS_UNLISTED_, CS_UNLISTED_, CS_UNLISTED_, CS_UNLISTED_);                                              \
    return false;                                                                                                      \
  }                                                                                                                    \
  static void name##_host_finish(const void *args, const double totals[])                                              \
  {                                                                                                                    \
    name##_finish(args, totals);                                                                                       \
  }                                                                                                                    \
  cs_gpu_entry_t cs_gpu_entry_##name;                                                                                  \
  CS_UNUSED static const cs_kernel_t name##_kernel = {                                                                 \
      #name, n_sums, n_maxima, name##_range, name##_host_finish, CS_GPU_ENTRY_(name)};
