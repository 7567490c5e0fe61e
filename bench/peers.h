// The data of the array benchmarks, and what other libraries do with it.
#pragma once

#include "bench.h"

CS_BEGIN_DECLS

enum { MOST_ARRAYS = 4, MOST_STRIDE = 9, MOST_RESULTS = 7 * MOST_STRIDE, MOST_STREAMS = 32 };

typedef enum { NO_LIST, SORTED, SHUFFLED } list_t;

// A list names every second element or so, of arrays that are twice as long.
typedef struct {
  cs_lnum_t n;
  int stride, n_arrays;
  int64_t size;                 // of x and of each y
  cs_real_t *x;                 // the input: arrays_value(0), arrays_value(1)...
  cs_real_t *y[MOST_ARRAYS];    // outputs, or a second input: at first arrays_value(size), arrays_value(size + 1)...
  cs_lnum_t *ids, *ids_on_host; // NULL without a list
  double results[MOST_RESULTS];
} arrays_t;

extern const cs_real_t ARRAYS_REFERENCE[MOST_STRIDE];
#define ARRAYS_FACTOR (-1.0) // of scale and axpy, under which repeated calls neither overflow nor vanish

// Numbers of either sign that span 60 powers of two.
double arrays_value(int64_t i);

// The scalars of an array that is large for this device.
cs_lnum_t arrays_large(void);

arrays_t arrays_create(cs_lnum_t n, int stride, int n_arrays, list_t list);
void arrays_destroy(arrays_t *arrays);

// Runs a benchmark at each size that suits the device. Its bytes are those of one element, its context will be an
// arrays_t, and by default its reset gives each y its first values again.
void arrays_run_sizes(const char *name, int stride, int n_arrays, list_t list, bench_t bench);

// The context of each is an arrays_t. The host's use all its threads on large arrays.
bench_call_t host_memset, host_memcpy, host_fill, host_weigh, host_scale, host_axpy, host_gather, host_scatter;
bench_call_t host_sum, host_dot, host_statistics;

bench_call_t gpu_empty_launch, gpu_memset, gpu_memcpy, thrust_fill, thrust_weigh, thrust_gather, thrust_scatter,
    cublas_scale, cublas_axpy;

// Its context starts with the address to ask about.
bench_call_t gpu_look_up;

// Creates streams, and then destroys them. Its context starts with their number, a size_t.
bench_call_t gpu_make_streams;

// This leaves its result on the GPU...
bench_call_t cub_sum;

// ...and these bring theirs to the host.
bench_call_t cub_sum_to_host, cub_statistics, cub_fused_statistics, cub_extremes, cublas_dot;

CS_END_DECLS
