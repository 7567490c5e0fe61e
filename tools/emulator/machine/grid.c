#include "machine/grid.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include "base/report.h"
#include "base/settings.h"
#include "machine/operation.h"

enum { POISON = 0xff }; // fresh shared memory reads as NaN or -1

typedef struct {
  const launch_t *launch;
  block_t block;
  warp_t *warps;
  unsigned n_threads, n_warps;
  char *shared;
} grid_t;

static const mechanism_t *chosen_mechanism(void)
{
  const char *name = getenv(RECONVERGE_VARIABLE);
  const mechanism_t *mechanism = name ? mechanism_named(name) : NULL;
  return mechanism ? mechanism : mechanisms[0];
}

// Launches share these, as clearing them would take longer than a small kernel runs.
static row_t *registers_for(size_t count)
{
  static row_t *rows;
  static size_t room;
  if (!rows || count > room) {
    free(rows);
    NEW(rows, room = count);
  }
  return rows;
}

static void open_window(block_t *block, int number, char *data, size_t size)
{
  block->windows[number] = (region_t){.start = WINDOWED | (uint64_t)number << WINDOW_BITS, .size = size, .data = data};
}

static void open_windows(grid_t *grid, launch_t *launch)
{
  const kernel_t *kernel = launch->kernel;
  block_t *block = &grid->block;
  block->n_windows = STATIC_SHARED + kernel->shared.n;
  NEW(block->windows, block->n_windows);
  NEW(grid->shared, kernel->shared_bytes + launch->dynamic_bytes);
  open_window(block, PARAMETERS, launch->parameters, kernel->parameter_bytes);
  open_window(block, LOCALS, allocate((size_t)grid->n_warps * WARP * kernel->local_bytes, 1), kernel->local_bytes);
  block->windows[LOCALS].lane_stride = kernel->local_bytes;
  open_window(block, DYNAMIC_SHARED, grid->shared + kernel->shared_bytes, launch->dynamic_bytes);
  for (int k = 0; k < kernel->shared.n; k++)
    open_window(block, STATIC_SHARED + k, grid->shared + kernel->shared.at[k].offset, kernel->shared.at[k].size);
}

static void set_fixed_registers(const launch_t *launch, row_t registers[], unsigned warp_id)
{
  const unsigned *size = launch->n_threads;
  for (int axis = 0; axis < 3; axis++) {
    broadcast(registers[BLOCK_SIZE + axis].lane, size[axis], ALL_LANES);
    broadcast(registers[GRID_SIZE + axis].lane, launch->n_blocks[axis], ALL_LANES);
  }
  broadcast(registers[WARP_ID].lane, warp_id, ALL_LANES);
  broadcast(registers[DYNAMIC_BYTES].lane, launch->dynamic_bytes, ALL_LANES);
  for (unsigned lane = 0; lane < WARP; lane++) {
    const unsigned thread = warp_id * WARP + lane, own = 1u << lane, below = own - 1;
    registers[THREAD_ID].lane[lane] = thread % size[0];
    registers[THREAD_ID + 1].lane[lane] = thread / size[0] % size[1];
    registers[THREAD_ID + 2].lane[lane] = thread / size[0] / size[1];
    registers[LANE_ID].lane[lane] = lane;
    registers[LANES_EQUAL].lane[lane] = own;
    registers[LANES_BELOW].lane[lane] = below;
    registers[LANES_UP_TO].lane[lane] = below | own;
    registers[LANES_ABOVE].lane[lane] = ~(below | own);
    registers[LANES_FROM].lane[lane] = ~below;
  }
}

static void make_warps(grid_t *grid)
{
  const kernel_t *kernel = grid->block.kernel;
  const size_t n_registers = (size_t)kernel->n_registers;
  row_t *registers = registers_for(grid->n_warps * n_registers);
  NEW(grid->warps, grid->n_warps);
  for (unsigned w = 0; w < grid->n_warps; w++) {
    warp_t *warp = &grid->warps[w];
    warp->block = &grid->block;
    warp->registers = registers + w * n_registers;
    warp->constants = kernel->constants.at;
    warp->locals = grid->block.windows[LOCALS].data + (size_t)w * WARP * kernel->local_bytes;
    warp->paths.code = kernel->code.at;
    set_fixed_registers(grid->launch, warp->registers, w);
  }
}

static mask_t lanes_of_warp(const grid_t *grid, unsigned w)
{
  const unsigned n_lanes = grid->n_threads - w * WARP;
  return n_lanes < WARP ? (1u << n_lanes) - 1 : ALL_LANES;
}

// No thread can run. Returns a warp with threads at the barrier, or NULL if all have exited.
static const warp_t *find_waiting(const grid_t *grid)
{
  const warp_t *waiting = NULL;
  for (const warp_t *warp = grid->warps; warp < grid->warps + grid->n_warps; warp++) {
    FOR_LANES(lane, warp->gathering)
      fault(warp, awaited(warp, lane), lane, "not all lanes of the mask %#x reach this instruction with that mask",
            (mask_t)input(warp, awaited(warp, lane), awaited(warp, lane)->n_in - 1)[lane]);
    if (!waiting && warp->at_barrier)
      waiting = warp;
  }
  return waiting;
}

// Returns how many threads bring a true predicate.
static unsigned check_barrier(const grid_t *grid, const warp_t *waiting)
{
  const mask_t witness = first_lane(waiting->at_barrier);
  const instruction_t *barrier = awaited(waiting, witness);
  unsigned n_true = 0;
  for (unsigned w = 0; w < grid->n_warps; w++) {
    const warp_t *warp = &grid->warps[w];
    FOR_LANES(lane, lanes_of_warp(grid, w)) {
      const bool alive = warp->alive >> lane & 1;
      if (!alive || awaited(warp, lane) != barrier)
        fault(waiting, barrier, witness, "a barrier that not all threads reach: thread %u of the block %s",
              w * WARP + lane, alive ? "waits at another" : "has exited");
    }
    if (barrier->n_out)
      n_true += (unsigned)__builtin_popcount(lanes_where(warp, barrier->in[1], barrier->negates_input) & warp->alive);
  }
  return n_true;
}

static void pass_barrier(grid_t *grid, const warp_t *waiting)
{
  const instruction_t *barrier = awaited(waiting, first_lane(waiting->at_barrier));
  const unsigned n_true = check_barrier(grid, waiting);
  const uint64_t result = barrier->mode == VOTE_ALL   ? n_true == grid->n_threads
                          : barrier->mode == VOTE_ANY ? n_true > 0
                                                      : n_true;
  for (warp_t *warp = grid->warps; warp < grid->warps + grid->n_warps; warp++) {
    broadcast(output(warp, barrier, 0), result, warp->alive);
    warp_release(warp, warp->alive);
  }
}

static void run_until_all_wait(grid_t *grid)
{
  for (bool any_ready = true; any_ready;) {
    any_ready = false;
    for (warp_t *warp = grid->warps; warp < grid->warps + grid->n_warps; warp++) {
      if (warp->ready)
        warp_run(warp);
      any_ready |= warp->ready != 0;
    }
  }
}

static void run_block(grid_t *grid, const unsigned id[3])
{
  memset(grid->shared, POISON, grid->block.kernel->shared_bytes + grid->launch->dynamic_bytes);
  for (unsigned w = 0; w < grid->n_warps; w++) {
    warp_t *warp = &grid->warps[w];
    for (int axis = 0; axis < 3; axis++)
      broadcast(warp->registers[BLOCK_ID + axis].lane, id[axis], ALL_LANES);
    warp->alive = warp->ready = lanes_of_warp(grid, w);
    memset(warp->place, 0, sizeof warp->place);
  }
  run_until_all_wait(grid);
  for (const warp_t *waiting; (waiting = find_waiting(grid)); run_until_all_wait(grid))
    pass_barrier(grid, waiting);
}

void grid_run(launch_t *launch)
{
  grid_t grid = {.launch = launch, .block = {.kernel = launch->kernel, .mechanism = chosen_mechanism()}};
  grid.n_threads = launch->n_threads[0] * launch->n_threads[1] * launch->n_threads[2];
  grid.n_warps = (grid.n_threads + WARP - 1) / WARP;
  open_windows(&grid, launch);
  make_warps(&grid);
  report_launch(launch->kernel);

  fenv_t of_program; // its rounding and its traps are not the GPU's
  fegetenv(&of_program);
  fesetenv(FE_DFL_ENV);
  for (unsigned z = 0; z < launch->n_blocks[2]; z++)
    for (unsigned y = 0; y < launch->n_blocks[1]; y++)
      for (unsigned x = 0; x < launch->n_blocks[0]; x++)
        run_block(&grid, (unsigned[]){x, y, z});
  fesetenv(&of_program);

  free(grid.block.windows[LOCALS].data);
  free(grid.block.windows);
  free(grid.shared);
  free(grid.warps);
}
