// The frame of cellstride-bench. A group of benchmarks, or a subcommand, is one file that registers itself:
//
//   BENCH_GROUP(scale)
//   {
//     if (bench_begin("scale/n=%d", n))
//       bench_run(&(bench_t){.bytes = 16.0 * n, .context = &data, .call = scale, .reset = reset, .check = is_scaled,
//                            .peers = {ON_GPU("cuBLAS", cublas_scale), ON_HOST("OpenMP", loop_scale)}});
//   }
//
// A call of the library that fails ends the program through the default handler.
#pragma once

#include <cellstride.h>

CS_BEGIN_DECLS

enum { BENCH_MAX_PEERS = 6, BENCH_MAX_OPTIONS = 8, EXIT_BAD_INPUT = 2 };

// On the device that --device chose. It is also the current stream.
extern cs_stream_t *bench_stream;

// The open top object of the file that --json named, or NULL.
extern cs_json_t *bench_json;

// Queues or does the work once.
typedef void bench_call_t(void *context);

typedef struct {
  const char *name;
  cs_device_type_t device; // where it takes part
  bench_call_t *call;
} bench_peer_t;

// clang-format off
#define ON_HOST(name, call) {name, CS_DEVICE_CPU, call}
#if CS_HAVE_CUDA
#define ON_GPU(name, call) {name, CS_DEVICE_GPU, call}
#else
#define ON_GPU(name, call) {name, CS_DEVICE_GPU, NULL}
#endif
// clang-format on

// The best that the device does, as measured in this run on large arrays with its vendor's own calls.
typedef enum { BENCH_COPY, BENCH_FILL, BENCH_READ, BENCH_N_CEILINGS } bench_ceiling_t;

typedef struct {
  double bytes; // the fewest that a call must read and write
  bench_ceiling_t ceiling;
  void *context;
  bench_call_t *call;
  bench_call_t *reset;          // spoils the outputs and restores the inputs; may be NULL
  bool (*check)(void *context); // after the timing, a reset and one more call: is the result right?
  bench_peer_t peers[BENCH_MAX_PEERS];
} bench_t;

// Names the next benchmark, and says whether to set it up and run it.
__attribute__((format(printf, 1, 2))) bool bench_begin(const char *format, ...);

// Times the call beside its peers, checks it, and reports. A wrong result makes the program's exit status 1.
void bench_run(const bench_t *bench);

// The median wall-clock seconds of one call of each, queued back to back. They take turns, so that all see the same
// state of the machine.
void bench_time(int n, bench_call_t *const calls[], void *context, double seconds[]);

// Sorts the values.
double bench_median(int n, double values[]);

// Bytes a second.
double bench_ceiling(bench_ceiling_t ceiling);

typedef struct {
  const char *name;
  const char *usage;                      // its options and what it does, for --help
  const char *options[BENCH_MAX_OPTIONS]; // beside --device and --json; each takes a value, and is named without --
  int (*run)(const char *const values[]); // returns the exit status; values[i] is NULL unless options[i] was given
} bench_command_t;

// Prints the cause and where to find help. Returns EXIT_BAD_INPUT.
__attribute__((format(printf, 1, 2))) int bench_refuse(const char *format, ...);

void bench_add_group(void (*run)(void));
void bench_add_command(const bench_command_t *command);

CS_END_DECLS

#define BENCH_GROUP(name)                                   \
  static void group_##name(void);                           \
  __attribute__((constructor)) static void add_##name(void) \
  {                                                         \
    bench_add_group(group_##name);                          \
  }                                                         \
  static void group_##name(void)

// command is a bench_command_t.
#define BENCH_COMMAND(command)                                 \
  __attribute__((constructor)) static void add_##command(void) \
  {                                                            \
    bench_add_command(&(command));                             \
  }
