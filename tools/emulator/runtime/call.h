// What all calls of the runtime share: one lock, and the thread's last error.
#pragma once

#include <pthread.h>

// CUDA's declarations make their definitions here the library's only visible symbols.
#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#include "base/support.h"

#define EXPORTED __attribute__((visibility("default")))

// The emulated card has the limits of an H100, but few multiprocessors, so that small inputs fill it.
enum {
  N_PROCESSORS = 3,
  BLOCKS_PER_PROCESSOR = 2,
  MAX_BLOCK_THREADS = 1024,
  MAX_BLOCK_DEPTH = 64,
  MAX_GRID_HEIGHT = 65535,
  MAX_SHARED_BYTES = 227 << 10
};

extern pthread_mutex_t runtime_lock;

static inline void unlock_runtime(const int *unused)
{
  (void)unused;
  pthread_mutex_unlock(&runtime_lock);
}

// Holds the lock to the end of the scope.
#define LOCK __attribute__((cleanup(unlock_runtime), unused)) const int lock_ = pthread_mutex_lock(&runtime_lock)

// Makes it the thread's last error, and returns it.
cudaError_t fail(cudaError_t error);

#define REQUIRE(condition, error) \
  do {                            \
    if (!(condition))             \
      return fail(error);         \
  } while (0)
