// What the lanes of a warp do together. They have been gathered; each names its partners in its last input.
#include "machine/operation.h"

static const uint64_t *members_of(const warp_t *warp, const instruction_t *instruction)
{
  return input(warp, instruction, instruction->n_in - 1);
}

enum { UP, DOWN, BUTTERFLY, INDEX };

// A lane that takes no part gives 0, where the GPU gives any value.
VECTORISED static void shuffle(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  const uint64_t *values = input(warp, instruction, 0), *members = members_of(warp, instruction);
  const uint64_t *steps = input(warp, instruction, 1), *limits = input(warp, instruction, 2);
  const int mode = instruction->mode;
  uint64_t sources[WARP], result[WARP], in_range[WARP];
  for (int64_t own = 0; own < WARP; own++) {
    const int64_t step = (int64_t)(steps[own] % WARP), segment = (int64_t)((limits[own] >> 8) % WARP);
    const int64_t limit = (own & segment) | ((int64_t)(limits[own] % WARP) & ~segment);
    const int64_t wanted = mode == UP          ? own - step
                           : mode == DOWN      ? own + step
                           : mode == BUTTERFLY ? own ^ step
                                               : (own & segment) | (step & ~segment);
    in_range[own] = mode == UP ? wanted >= limit : wanted <= limit;
    sources[own] = (uint64_t)(in_range[own] ? wanted : own);
  }
  for (int own = 0; own < WARP; own++)
    result[own] = values[sources[own]] & among(sources[own], (mask_t)members[own] & lanes);
  set_lanes(output(warp, instruction, 0), result, lanes);
  set_lanes(output(warp, instruction, 1), in_range, lanes);
}

static void vote(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  const mask_t in_favour = lanes_where(warp, instruction->in[0], instruction->negates_input);
  const uint64_t *members = members_of(warp, instruction);
  uint64_t *const result = output(warp, instruction, 0);
  const int mode = instruction->mode;
  FOR_LANES(lane, lanes) {
    const mask_t voters = (mask_t)members[lane] & lanes, ballot = in_favour & voters;
    result[lane] = mode == VOTE_BALLOT ? ballot
                   : mode == VOTE_ANY  ? ballot != 0
                                       : ballot == voters || (mode == VOTE_UNIFORM && !ballot);
  }
}

static void match(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  uint64_t values[WARP];
  FOR_LANES(lane, lanes)
    values[lane] = as_unsigned(input(warp, instruction, 0)[lane], instruction->type.bits);
  FOR_LANES(lane, lanes) {
    const mask_t partners = (mask_t)members_of(warp, instruction)[lane] & lanes;
    mask_t equal = 0;
    FOR_LANES(other, partners)
      equal |= (mask_t)(values[other] == values[lane]) << other;
    output(warp, instruction, 0)[lane] = instruction->mode == VOTE_ANY || equal == partners ? equal : 0;
    output(warp, instruction, 1)[lane] = equal == partners;
  }
}

static void reduce(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  const uint64_t *values = input(warp, instruction, 0);
  while (lanes) {
    const mask_t first = first_lane(lanes), partners = (mask_t)members_of(warp, instruction)[first] & lanes;
    uint64_t total = values[first];
    FOR_LANES(lane, partners & ~(1u << first))
      total = merge((merge_t)instruction->mode, instruction->type, total, values[lane], 0);
    broadcast(output(warp, instruction, 0), total, partners);
    lanes &= ~partners;
  }
}

static void active_mask(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  broadcast(output(warp, instruction, 0), lanes, lanes);
}

const operation_t collective_operations[] = {
    {"shfl.sync.up", "b", shuffle, UP, COLLECTIVE},
    {"shfl.sync.down", "b", shuffle, DOWN, COLLECTIVE},
    {"shfl.sync.bfly", "b", shuffle, BUTTERFLY, COLLECTIVE},
    {"shfl.sync.idx", "b", shuffle, INDEX, COLLECTIVE},
    {"vote.sync.all", "p", vote, VOTE_ALL, COLLECTIVE},
    {"vote.sync.any", "p", vote, VOTE_ANY, COLLECTIVE},
    {"vote.sync.uni", "p", vote, VOTE_UNIFORM, COLLECTIVE},
    {"vote.sync.ballot", "b", vote, VOTE_BALLOT, COLLECTIVE},
    {"vote.ballot.sync", "b", vote, VOTE_BALLOT, COLLECTIVE}, // as CUB spells it
    {"match.any.sync", "b", match, VOTE_ANY, COLLECTIVE},
    {"match.all.sync", "b", match, VOTE_ALL, COLLECTIVE},
    {"redux.sync.add", "us", reduce, ADD, COLLECTIVE},
    {"redux.sync.min", "us", reduce, MIN, COLLECTIVE},
    {"redux.sync.max", "us", reduce, MAX, COLLECTIVE},
    {"redux.sync.and", "b", reduce, AND, COLLECTIVE},
    {"redux.sync.or", "b", reduce, OR, COLLECTIVE},
    {"redux.sync.xor", "b", reduce, XOR, COLLECTIVE},
    {"activemask", "b", active_mask},
    {0}};
