// Running a launch: its blocks one after another, and a block's warps in turns.
#pragma once

#include "base/kernel.h"

typedef struct {
  kernel_t *kernel;
  unsigned n_blocks[3], n_threads[3];
  size_t dynamic_bytes;
  char parameters[];
} launch_t;

void grid_run(launch_t *launch);
