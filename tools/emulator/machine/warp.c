// The interpreter's loop. As since Volta, and under any mechanism, a .sync instruction waits for the lanes that it
// names, and lanes that spin give way to the others.
#include "machine/warp.h"

// A turn of a loop costs 1, and an instruction that looks for another thread's work far more.
enum { PATIENCE = 1 << 16, COST_OF_POLL = 1 << 8 };

static void set_aside(warp_t *warp, mask_t *group, mask_t lanes, int pc)
{
  FOR_LANES(lane, lanes)
    warp->place[lane] = pc;
  *group |= lanes;
}

void warp_release(warp_t *warp, mask_t lanes)
{
  FOR_LANES(lane, lanes)
    warp->place[lane]++;
  warp->gathering &= ~lanes;
  warp->at_barrier &= ~lanes;
  warp->ready |= lanes;
}

// The living lanes that these wait for at a collective instruction.
VECTORISED static mask_t partners(const warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  const uint64_t *members = input(warp, instruction, instruction->n_in - 1);
  uint64_t all = 0, own = 0;
  for (uint64_t lane = 0; lane < WARP; lane++) {
    all |= members[lane] & among(lane, lanes);
    own |= (members[lane] >> lane & 1) << lane;
  }
  FOR_LANES(lane, lanes & ~(mask_t)own)
    fault(warp, instruction, lane, "the mask %#x leaves out the lane itself", (mask_t)members[lane]);
  return (mask_t)all & warp->alive;
}

// Runs a collective for lanes that may wait at different instructions of one kind, each with operands of its own.
static void run_gathered(warp_t *warp, mask_t lanes)
{
  instruction_t common = *awaited(warp, first_lane(lanes));
  for (int k = 0; k < common.n_in; k++) {
    common.in[k] = SPARE_INPUTS + k;
    FOR_LANES(lane, lanes)
      warp->registers[common.in[k]].lane[lane] = input(warp, awaited(warp, lane), k)[lane];
  }
  for (int k = 0; k < MAX_OUTPUTS; k++)
    common.out[k] = SPARE_OUTPUTS + k;
  common.run(warp, &common, lanes);
  FOR_LANES(lane, lanes)
    for (int k = 0; k < awaited(warp, lane)->n_out; k++)
      output(warp, awaited(warp, lane), k)[lane] = output(warp, &common, k)[lane];
  warp_release(warp, lanes);
}

static bool are_alike(const instruction_t *a, const instruction_t *b)
{
  return a->run == b->run && a->mode == b->mode && a->negates_input == b->negates_input;
}

static void complete_gatherings(warp_t *warp)
{
  FOR_LANES(lane, warp->gathering) {
    if (!(warp->gathering >> lane & 1))
      continue;
    const mask_t wanted = partners(warp, awaited(warp, lane), 1u << lane);
    mask_t come = 0;
    FOR_LANES(other, wanted & warp->gathering)
      if (are_alike(awaited(warp, lane), awaited(warp, other)) &&
          partners(warp, awaited(warp, other), 1u << other) == wanted)
        come |= 1u << other;
    if (come == wanted)
      run_gathered(warp, wanted);
  }
}

static void reconverge(warp_t *warp)
{
  if (warp->block->mechanism->reconverge)
    warp->block->mechanism->reconverge(&warp->paths);
}

static void enter_ready_lanes(warp_t *warp)
{
  while (warp->ready) {
    const int pc = warp->place[first_lane(warp->ready)];
    mask_t together = 0;
    FOR_LANES(lane, warp->ready)
      together |= (mask_t)(warp->place[lane] == pc) << lane;
    warp->block->mechanism->enter(&warp->paths, pc, together);
    warp->ready &= ~together;
  }
  reconverge(warp);
}

// Runs any instruction but a plain one, for the lanes that its guard lets through. Returns those that leave.
static mask_t steer(warp_t *warp, const instruction_t *instruction, int pc, mask_t lanes)
{
  switch (instruction->control) {
  case COLLECTIVE:
    if (partners(warp, instruction, lanes) & ~lanes) {
      set_aside(warp, &warp->gathering, lanes, pc);
      return lanes;
    }
    instruction->run(warp, instruction, lanes);
    return 0;
  case BARRIER:
    set_aside(warp, &warp->at_barrier, lanes, pc);
    return lanes;
  case BRANCH:
    if (instruction->target > pc || --warp->patience > 0)
      return 0;
    warp->patience = PATIENCE;
    set_aside(warp, &warp->ready, lanes, instruction->target);
    return lanes;
  default:
    warp->alive &= ~lanes;
    return lanes;
  }
}

// Runs the top context to the end of its basic block, or until lanes leave.
VECTORISED static void run_stretch(warp_t *warp, counts_t *counts)
{
  paths_t *const paths = &warp->paths;
  const context_t start = *running(paths);
  const instruction_t *instruction;
  mask_t lanes, leaving = 0;
  int pc = start.pc;
  do {
    instruction = &paths->code[pc];
    lanes = start.lanes;
    if (instruction->guard != SINK)
      lanes &= lanes_where(warp, instruction->guard, instruction->negates_guard);
    if (instruction->polls && warp->patience > 0)
      warp->patience -= COST_OF_POLL;
    if (lanes && instruction->control == PLAIN)
      instruction->run(warp, instruction, lanes);
    else if (lanes)
      leaving = steer(warp, instruction, pc, lanes);
    pc++;
  } while (!leaving && !instruction->ends_block);

  const mask_t taken = instruction->control == BRANCH ? lanes : 0;
  counts->instructions += (uint64_t)(pc - start.pc);
  counts->lane_instructions += (uint64_t)(pc - start.pc) * (uint64_t)__builtin_popcount(start.lanes);
  counts->branches += instruction->control == BRANCH;
  counts->divergent_branches += taken && taken != start.lanes;

  running(paths)->pc = pc;
  if (leaving)
    warp->block->mechanism->leave(paths, leaving);
  if (instruction->ends_block && (!leaving || leaving != start.lanes))
    warp->block->mechanism->branch(paths, instruction, taken & ~leaving);
  reconverge(warp);
}

void warp_run(warp_t *warp)
{
  counts_t *counts = &warp->block->kernel->counts;
  warp->patience = PATIENCE;
  enter_ready_lanes(warp);
  while (warp->paths.depth > 0) {
    if (warp->paths.depth > counts->depth)
      counts->depth = warp->paths.depth;
    run_stretch(warp, counts);
  }
  complete_gatherings(warp);
}
