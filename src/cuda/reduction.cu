// The reduction kernel. Each warp sums chunks of one component, or of a vector's norm; a block merges its warps into
// one record for each total, and the last block merges those. Merging is exact, so no order has to be kept.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "cuda/kernel.cuh"

#include "base/reduction.h"

namespace {

namespace cg = cooperative_groups;

constexpr int WARP = 32, NORM = 3; // the component after a vector's

__host__ __device__ constexpr int count_bits(unsigned bits)
{
  return bits ? 1 + count_bits(bits & (bits - 1)) : 0;
}

// The shape of a kernel: a block fills a multiprocessor, with as many threads as its totals leave registers for.
template <unsigned FIGURES, bool WITH_NORM> struct shape {
  static constexpr unsigned figures = FIGURES;
  static constexpr bool with_norm = WITH_NORM, reads_y = FIGURES & CS_READS_Y, reads_z = FIGURES & CS_READS_Z;
  static constexpr bool has_extremes = FIGURES >> CS_MIN;
  static constexpr int n_slots = count_bits(FIGURES), n_sums = n_slots - has_extremes;
  static constexpr int block = n_slots <= 2 && !reads_z && !WITH_NORM ? 1024 : 512;
  static constexpr bool ahead = block == 512; // it has the registers to load the next elements while it adds these
  static constexpr bool is_heavy = n_slots > 3;
  // Elements that a thread takes at once.
  static constexpr int rounds = !reads_y ? 8 : ahead && !is_heavy && !reads_z ? 6 - WITH_NORM : 4;
  // Norms are slower than components, and must not lag so far that the cache has lost what those loaded.
  static constexpr bool in_step = WITH_NORM && is_heavy;
};

struct launch_t {
  cs_reduction_t reduction;
  volatile int64_t *records; // total by total, then word by word, then block by block
  cs_letter_t *mailbox;      // or NULL, for the outputs
  cs_outputs_t outputs;
  int n_letters;                // of each total
  unsigned n_teams, reciprocal; // see teams_t
};

// Over each group of LANES lanes. The whole warp takes part.
template <int LANES, class T, class Operation> __device__ T over_lanes(T value, Operation operation)
{
  if constexpr (LANES == WARP) {
    return cg::reduce(cg::tiled_partition<WARP>(cg::this_thread_block()), value, operation);
  } else {
#pragma unroll
    for (int step = 1; step < LANES; step *= 2)
      value = operation(value, __shfl_xor_sync(~0u, value, step));
    return value;
  }
}

// A level and its bins, or the bits of the extremes.
struct record_t {
  int64_t word[CS_RECORD_WORDS];

  // -0 would be CS_NO_WORD.
  static __device__ record_t of(double least, double most)
  {
    return {{int64_t(cs_bits(least + 0.0)), int64_t(cs_bits(most + 0.0))}};
  }

  static __device__ record_t of_none(bool extremes)
  {
    return extremes ? of(HUGE_VAL, -HUGE_VAL) : record_t{};
  }

  // Lane w of the warp takes word w, so that the warp writes in one transaction.
  __device__ int64_t word_of_lane() const
  {
    const int w = threadIdx.x % CS_RECORD_WORDS;
    return w == 0 ? word[0] : w == 1 ? word[1] : w == 2 ? word[2] : word[3];
  }
};

// The merge of the records of a group of lanes, in the form of a cs_letter_t.
template <int LANES> struct merged_t {
  record_t low, high;

  // The sums all have one level. A bin goes in three pieces, as the hardware adds 32-bit values over a warp in one
  // step.
  template <int N> __device__ explicit merged_t(const cs_short_sum_t (&sums)[N]) : low{{sums[0].level}}, high{}
  {
    constexpr int PIECE = CS_LOW_BITS / 2, MASK = (1 << PIECE) - 1;
#pragma unroll
    for (int bin = 0; bin < CS_N_BINS; bin++) {
      int bottom = 0, middle = 0, top = 0;
#pragma unroll
      for (const cs_short_sum_t &sum : sums) {
        bottom += int(sum.bins[bin] & MASK);
        middle += int(sum.bins[bin] >> PIECE & MASK);
        top += int(sum.bins[bin] >> CS_LOW_BITS);
      }
      low.word[1 + bin] =
          over_lanes<LANES>(bottom, cg::plus<int>()) + (int64_t{over_lanes<LANES>(middle, cg::plus<int>())} << PIECE);
      high.word[1 + bin] = over_lanes<LANES>(top, cg::plus<int>());
    }
  }

  __device__ merged_t(double least, double most)
      : low(record_t::of(over_lanes<LANES>(least, cg::less<double>()), over_lanes<LANES>(most, cg::greater<double>()))),
        high{}
  {
  }

  template <int N> static __device__ merged_t of(const record_t (&own)[N], bool extremes)
  {
    __syncwarp();
    if (extremes) {
      double least = HUGE_VAL, most = -HUGE_VAL;
#pragma unroll
      for (const record_t &record : own) {
        least = cs_least(cs_from_bits(record.word[0]), least);
        most = cs_most(cs_from_bits(record.word[1]), most);
      }
      return merged_t(least, most);
    }
    cs_short_sum_t sums[N];
    int level = 0;
#pragma unroll
    for (int k = 0; k < N; k++) {
      sums[k] = {int(own[k].word[0]), {own[k].word[1], own[k].word[2], own[k].word[3]}};
      level = max(level, sums[k].level);
    }
    level = over_lanes<LANES>(level, cg::greater<int>());
#pragma unroll
    for (cs_short_sum_t &sum : sums)
      CS_SUM_RAISE(&sum, level);
    return merged_t(sums);
  }

  // Within a block, bins fit 64 bits.
  __device__ void write_record(volatile int64_t *words, int step = 1) const
  {
    if (threadIdx.x % LANES < CS_RECORD_WORDS)
      words[threadIdx.x % LANES * step] = high.word_of_lane() * (int64_t{1} << CS_LOW_BITS) + low.word_of_lane();
  }

  __device__ void write_letter(volatile cs_letter_t *letter) const
  {
    const int lane = threadIdx.x % LANES;
    if (lane < 2 * CS_RECORD_WORDS)
      letter->word[lane] = lane < CS_RECORD_WORDS ? low.word_of_lane() : high.word_of_lane();
  }
};

// A thread's running sum. The lanes of a warp rise together, and so seldom.
struct running_sum {
  cs_short_sum_t sum{};
  double scale = cs_sum_scale(0);

  template <int N> __device__ __forceinline__ void add(const double (&terms)[N])
  {
    double scaled[N];
    uint64_t seen = 0;
#pragma unroll
    for (int i = 0; i < N; i++)
      seen |= cs_bits(scaled[i] = terms[i] * scale);
    if (!__all_sync(~0u, cs_sum_fits(seen)))
      raise_for(terms, scaled);
#pragma unroll
    for (int i = 0; i < N; i++) {
      uint64_t slices[CS_N_BINS];
      cs_sum_split(scaled[i], slices);
#pragma unroll
      for (int bin = 0; bin < CS_N_BINS; bin++)
        sum.bins[bin] += int64_t(slices[bin] - cs_bits(CS_ROUNDER(bin)));
    }
  }

  template <int N> __device__ __forceinline__ void raise_for(const double (&terms)[N], double (&scaled)[N])
  {
    int exponent = 0;
#pragma unroll
    for (int i = 0; i < N; i++)
      exponent = max(exponent, cs_exponent(terms[i]));
    CS_SUM_RAISE(&sum, cs_sum_level(over_lanes<WARP>(exponent, cg::greater<int>())));
    scale = cs_sum_scale(sum.level);
#pragma unroll
    for (int i = 0; i < N; i++)
      scaled[i] = terms[i] * scale;
    if (sum.level < CS_NOT_FINITE)
      return;
#pragma unroll
    for (int i = 0; i < N; i++) {
      scaled[i] = 0;
#pragma unroll
      for (int bin = 0; bin < CS_N_BINS; bin++)
        sum.bins[bin] |= cs_sum_counts(bin, terms[i]);
    }
  }
};

// A thread's elements of one chunk. Those past the end are zeros, which change no sum.
template <class S> struct chunk_t {
  double x[S::rounds], y[S::rounds], z[S::rounds];
  double others[S::rounds][NORM - 1]; // for a norm, the components after the first
  unsigned ids[S::rounds];
  int left; // elements from the thread's first to the end

  __device__ __forceinline__ void load_round(const cs_reduction_t &r, int component, int round, size_t x_at,
                                             size_t y_at)
  {
    const bool is_norm = S::with_norm && component == NORM;
    const double *element = r.x + (is_norm ? 0 : component) + x_at;
    x[round] = __ldg(element);
    if (is_norm) {
      others[round][0] = __ldg(element + 1);
      others[round][1] = __ldg(element + 2);
    }
    y[round] = S::reads_y ? __ldg(r.y + y_at) : 0;
    z[round] = S::reads_z ? __ldg(r.z + y_at) : 0;
  }

  __device__ __forceinline__ void load_ids(const cs_reduction_t &r, unsigned first)
  {
#pragma unroll
    for (int round = 0; round < S::rounds; round++)
      if (r.y_ids && first + round * WARP < unsigned(r.n_elts))
        ids[round] = __ldg(r.y_ids + first + round * WARP);
  }

  // A kernel that loads ahead has loaded the ids before, and now loads those that are a step on.
  __device__ __forceinline__ void load(const cs_reduction_t &r, int component, unsigned first, unsigned step)
  {
    const unsigned dim = S::with_norm ? NORM : r.dim;
    left = int(r.n_elts - first);
    if (!r.y_ids && left > (S::rounds - 1) * WARP) {
#pragma unroll
      for (int round = 0; round < S::rounds; round++)
        load_round(r, component, round, size_t{first} * dim + round * WARP * dim, size_t{first} + round * WARP);
      return;
    }
    if (!S::ahead)
      load_ids(r, first);
#pragma unroll
    for (int round = 0; round < S::rounds; round++) {
      x[round] = y[round] = z[round] = others[round][0] = others[round][1] = 0;
      if (round * WARP < left)
        load_round(r, component, round, size_t{r.x_ids ? ids[round] : first + round * WARP} * dim,
                   r.y_ids ? ids[round] : first + round * WARP);
    }
    if (S::ahead)
      load_ids(r, first + step);
  }

  __device__ __forceinline__ void square_norms()
  {
#pragma unroll
    for (int round = 0; round < S::rounds; round++)
      x[round] = x[round] * x[round] + others[round][0] * others[round][0] + others[round][1] * others[round][1];
  }
};

// A thread's totals.
template <class S> struct running_totals {
  running_sum sums[S::n_sums + (S::n_sums == 0)];
  double least = HUGE_VAL, most = -HUGE_VAL;

  __device__ __forceinline__ void add(const chunk_t<S> &chunk, bool has_squares)
  {
    double x[S::rounds], xx[S::rounds];
#pragma unroll
    for (int round = 0; round < S::rounds; round++) {
      x[round] = chunk.x[round];
      xx[round] = has_squares ? x[round] : x[round] * x[round];
    }
    if (has_squares)
#pragma unroll
      for (double &value : x)
        value = sqrt(value);
#pragma unroll
    for (int round = 0; round < S::rounds; round++)
      if (S::has_extremes && round * WARP < chunk.left) {
        least = cs_least(x[round], least);
        most = cs_most(x[round], most);
      }
    int slot = 0;
#pragma unroll
    for (int figure = 0; figure < CS_MIN; figure++)
      if (S::figures >> figure & 1) {
        double terms[S::rounds];
#pragma unroll
        for (int round = 0; round < S::rounds; round++)
          terms[round] = cs_term(cs_figure_t(figure), x[round], xx[round], chunk.y[round], chunk.z[round]);
        sums[slot++].add(terms);
      }
  }

  __device__ __forceinline__ void write_merged(record_t records[]) const
  {
#pragma unroll
    for (int slot = 0; slot < S::n_sums; slot++) {
      const cs_short_sum_t own[] = {sums[slot].sum};
      merged_t<WARP>(own).write_record(records[slot].word);
    }
    if (S::has_extremes)
      merged_t<WARP>(least, most).write_record(records[S::n_sums].word);
  }
};

// Waits for the records of N blocks a lane, from the first on, and empties their places for the next launch. A word
// shows by itself that it has come, so the blocks need no fence and no counter.
template <int LANES, int N> __device__ merged_t<LANES> collect(volatile int64_t *words, unsigned first, bool extremes)
{
  record_t own[N];
  const auto each_word = [&](auto use) {
#pragma unroll
    for (int k = 0; k < N; k++)
      if (const unsigned block = first + k * LANES + threadIdx.x % LANES; block < gridDim.x)
#pragma unroll
        for (int w = 0; w < CS_RECORD_WORDS; w++)
          use(own[k].word[w], words[w * CS_MAX_BLOCKS + block]);
  };
#pragma unroll
  for (record_t &record : own)
    record = record_t::of_none(extremes);
  for (bool missing = true; __any_sync(~0u, missing);) {
    missing = false;
    each_word([](int64_t &word, volatile int64_t &place) { word = place; });
    each_word([&](int64_t &word, volatile int64_t &) { missing |= word == CS_NO_WORD; });
  }
  each_word([](int64_t &, volatile int64_t &place) { place = CS_NO_WORD; });
  return merged_t<LANES>::of(own, extremes);
}

// The compiler is to know that all lanes have the same.
__device__ int own_warp()
{
  return __shfl_sync(~0u, threadIdx.x / WARP, 0);
}

// The warps of the grid form teams, which share a chunk: a warp for each component. The host divides for them, as 32
// warps take long over it.
constexpr int RECIPROCAL_BITS = 18;

template <class S> struct teams_t {
  unsigned size, count, reciprocal;

  __device__ explicit teams_t(const launch_t &launch)
      : size(S::with_norm ? NORM + 1 : launch.reduction.dim), count(launch.n_teams), reciprocal(launch.reciprocal)
  {
  }

  __device__ unsigned team(int warp) const
  {
    const unsigned in_grid = blockIdx.x * (blockDim.x / WARP) + warp;
    return S::with_norm ? in_grid / size : in_grid * reciprocal >> RECIPROCAL_BITS;
  }

  // The norms take longest, so each of a multiprocessor's four schedulers gets its share of them.
  __device__ int component(int warp) const
  {
    const unsigned in_grid = blockIdx.x * (blockDim.x / WARP) + warp;
    return S::with_norm ? (in_grid + team(warp)) % size : in_grid - team(warp) * size;
  }
};

template <class S>
__device__ __forceinline__ void add_chunks(const cs_reduction_t &r, const teams_t<S> &teams, record_t records[])
{
  constexpr int CHUNK = S::rounds * WARP, TURNS_IN_STEP = 4;
  const unsigned team = teams.team(own_warp()), n = r.n_elts;
  const int component = teams.component(own_warp());
  const bool is_norm = S::with_norm && component == NORM;
  const unsigned step = teams.count * CHUNK; // counts are below 2^31, so these cannot wrap
  unsigned start = team < teams.count ? (S::in_step ? teams.team(0) : team) * CHUNK : n;
  unsigned first = team * CHUNK + threadIdx.x % WARP;

  running_totals<S> totals;
  chunk_t<S> next{};
  if (S::ahead) {
    next.load_ids(r, first);
    next.load(r, component, first, step);
  }
  for (int turn = 1; start < n; start += step, first += step, turn++) {
    if (!S::ahead)
      next.load(r, component, first, step);
    if (is_norm)
      next.square_norms();
    const chunk_t<S> chunk = next;
    if (S::ahead)
      next.load(r, component, first + step, step);
    totals.add(chunk, is_norm);
    if (S::in_step && turn % TURNS_IN_STEP == 0)
      __syncthreads();
  }
  totals.write_merged(records);
}

// A total that a group of lanes is to merge. A group that is left over has one that is not real.
struct total_t {
  int component, slot, index;
  bool extremes, is_real;
};

// Deals the totals out to the block's groups, so that a warp has sums alone or extremes alone.
template <class S, int LANES, class Work> __device__ __forceinline__ void for_each_total(int n_components, Work work)
{
  constexpr int GROUPS = WARP / LANES, N_SUMS = S::n_sums + (S::n_sums == 0);
  const int of_sums = (n_components * S::n_sums + GROUPS - 1) / GROUPS;
  const int n_turns = of_sums + S::has_extremes * (n_components + GROUPS - 1) / GROUPS;
  for (int turn = own_warp(); turn < n_turns; turn += blockDim.x / WARP) {
    const bool extremes = S::has_extremes && turn >= of_sums;
    const int k = (turn - (extremes ? of_sums : 0)) * GROUPS + threadIdx.x % WARP / LANES;
    const int component = extremes ? k : k / N_SUMS, slot = extremes ? S::n_sums : k % N_SUMS;
    work(total_t{component, slot, component * S::n_slots + slot, extremes, GROUPS == 1 || component < n_components});
  }
}

__device__ volatile int64_t *records_of(const launch_t &launch, int total)
{
  return launch.records + total * CS_RECORD_WORDS * CS_MAX_BLOCKS;
}

// A block that is alone writes the letters at once.
template <class S, int LANES>
__device__ __forceinline__ void merge_warps(const launch_t &launch, const record_t of_warp[][S::n_slots],
                                            cs_letter_t letters[])
{
  const teams_t<S> teams(launch);
  for_each_total<S, LANES>(teams.size, [&](total_t total) {
    record_t own[(S::block / WARP + LANES - 1) / LANES];
    unsigned warp = threadIdx.x % LANES;
#pragma unroll
    for (record_t &record : own) {
      const bool has_it = warp < blockDim.x / WARP && teams.component(warp) == total.component;
      record = has_it ? of_warp[warp][total.slot] : record_t::of_none(total.extremes);
      warp += LANES;
    }
    const auto merged = merged_t<LANES>::of(own, total.extremes);
    if (total.is_real && gridDim.x == 1)
      merged.write_letter(letters + total.index);
    else if (total.is_real)
      merged.write_record(records_of(launch, total.index) + blockIdx.x, CS_MAX_BLOCKS);
  });
}

template <class S, int LANES, int MOST_BLOCKS>
__device__ __forceinline__ void merge_blocks(const launch_t &launch, cs_letter_t letters[])
{
  for_each_total<S, LANES>(teams_t<S>(launch).size, [&](total_t total) {
    const unsigned first = total.is_real ? 0 : gridDim.x;
    const auto merged = collect<LANES, MOST_BLOCKS / LANES>(records_of(launch, total.index), first, total.extremes);
    if (total.is_real)
      merged.write_letter(letters + total.index);
  });
}

// Where there are warps enough, each makes a letter of 32 blocks' records: the host merges those sooner than a warp
// does.
template <class S> __device__ __forceinline__ void merge_blocks_in_part(const launch_t &launch, int n_totals)
{
  const int letter = own_warp(), total = letter % n_totals;
  const bool extremes = cs_holds_extremes(S::figures, S::n_slots, total % S::n_slots);
  if (letter < n_totals * launch.n_letters)
    collect<WARP, 1>(records_of(launch, total), letter / n_totals * WARP, extremes)
        .write_letter(launch.mailbox + letter);
}

template <class S>
__device__ __forceinline__ void write_outputs(const launch_t &launch, int n_totals, const cs_letter_t letters[])
{
  for (int total = threadIdx.x; total < n_totals; total += blockDim.x) {
    const bool extremes = cs_holds_extremes(S::figures, S::n_slots, total % S::n_slots);
    const cs_total_t merged = cs_total_of_letter(extremes, letters + total);
    cs_total_write(&merged, extremes, launch.outputs.figure + total % S::n_slots, total / S::n_slots);
  }
}

template <class S> __global__ __launch_bounds__(S::block, 1) void reduce_kernel(const __grid_constant__ launch_t launch)
{
  cs::kernel::take_turn(nullptr);
  const teams_t<S> teams(launch);
  __shared__ record_t of_warp[S::block / WARP][S::n_slots];
  add_chunks(launch.reduction, teams, of_warp[own_warp()]);
  __syncthreads();

  // Totals that outnumber the warps go four to a warp.
  constexpr int QUARTER = WARP / 4;
  const int n_totals = teams.size * S::n_slots;
  const bool crowded = S::is_heavy && n_totals > S::block / WARP;
  __shared__ cs_letter_t kept[S::n_slots * CS_MAX_DIM];
  cs_letter_t *const letters = launch.mailbox ? launch.mailbox : kept;
  if (crowded)
    merge_warps<S, QUARTER>(launch, of_warp, letters);
  else
    merge_warps<S, WARP>(launch, of_warp, letters);

  // The last block is started last, so its wait keeps no other from running.
  if (blockIdx.x != gridDim.x - 1)
    return;
  if (launch.n_letters > 1)
    merge_blocks_in_part<S>(launch, n_totals);
  else if (gridDim.x > WARP)
    merge_blocks<S, WARP, CS_MAX_BLOCKS>(launch, letters);
  else if (gridDim.x > 1 && crowded)
    merge_blocks<S, QUARTER, WARP>(launch, letters);
  else if (gridDim.x > 1)
    merge_blocks<S, WARP, WARP>(launch, letters);
  if (launch.mailbox)
    return;
  __syncthreads();
  write_outputs<S>(launch, n_totals, kept);
}

constexpr int64_t parts(int64_t n, int64_t size)
{
  return (n + size - 1) / size;
}

template <class S> cs_status_t launch_shape(cs_stream_t *stream, launch_t &launch)
{
  constexpr int MOST_WARPS = S::block / WARP;
  static_assert(MOST_WARPS >= CS_MAX_DIM, "a block must hold a team");
  static_assert(MOST_WARPS <= CS_MAX_ARRAY_TOTALS, "the mailbox must hold a letter of each warp");
  static_assert(CS_MAX_BLOCKS * MOST_WARPS * CS_MAX_DIM < 1 << RECIPROCAL_BITS, "quotients must be exact");
  const int64_t n = launch.reduction.n_elts, team = launch.reduction.dim + S::with_norm;
  const int64_t n_chunks = parts(n, S::rounds * WARP), n_totals = team * S::n_slots;

  // Few elements go to a few small blocks, as merging has its cost too; it is least up to 32 blocks.
  constexpr int LEAST_TEAMS = 4;
  const int64_t wanted =
      std::max(parts(n_chunks, LEAST_TEAMS), std::min<int64_t>(parts(n_chunks * team, MOST_WARPS), WARP));
  const int64_t n_blocks = std::min<int64_t>(
      std::max(std::min<int64_t>(wanted, stream->n_processors), n / CS_MOST_TERMS + 1), CS_MAX_BLOCKS);
  const int64_t n_letters = parts(n_blocks, WARP);
  launch.n_letters = launch.mailbox && n_totals * n_letters <= MOST_WARPS ? int(n_letters) : 1;

  // Warps that work alone get turns alike, and each letter should have a warp.
  const int64_t shares = parts(n_chunks, n_blocks) * team;
  const int64_t at_work = team == 1 && shares > MOST_WARPS ? parts(shares, parts(shares, MOST_WARPS)) : shares;
  const int n_warps = int(std::min<int64_t>(std::max(at_work, n_totals * launch.n_letters), MOST_WARPS));
  launch.n_teams = unsigned(n_blocks * n_warps / team);
  launch.reciprocal = unsigned(parts(1 << RECIPROCAL_BITS, team));
  return cs::kernel::enqueue<reduce_kernel<S>>(stream, n_blocks, n_warps * WARP, launch);
}

template <cs_figure_t... FIGURES> constexpr unsigned set = ((1u << FIGURES) | ...);

template <bool WITH_NORM, unsigned SET, unsigned... OTHERS>
cs_status_t launch_set(cs_stream_t *stream, launch_t &launch)
{
  if (launch.reduction.figures == SET)
    return launch_shape<shape<SET, WITH_NORM>>(stream, launch);
  if constexpr (sizeof...(OTHERS) > 0)
    return launch_set<WITH_NORM, OTHERS...>(stream, launch);
  else
    return cs_fail(CS_ERROR_ARGUMENT, "no kernel has the figures %#x", launch.reduction.figures);
}

constexpr unsigned EXTREMES = set<CS_MIN>, STATS = EXTREMES | set<CS_X>, WEIGHTED_STATS = STATS | set<CS_XY>;
constexpr unsigned NORMS = WEIGHTED_STATS | set<CS_ABS_X, CS_XX, CS_XXY>;

} // namespace

cs_status_t cs_gpu_reduce(cs_stream_t *stream, const cs_reduction_t *reduction, const cs_outputs_t *outputs,
                          int *n_letters)
{
  launch_t launch = {
      *reduction, stream->records, outputs ? nullptr : stream->mailbox, outputs ? *outputs : cs_outputs_t{}, 0, 0, 0};
  const cs_on_gpu guard(stream->gpu);
  const auto chosen =
      reduction->with_norm
          ? launch_set<true, EXTREMES, STATS, WEIGHTED_STATS, NORMS>
          : launch_set<false, EXTREMES, STATS, WEIGHTED_STATS, NORMS, set<CS_X>, set<CS_XX>, set<CS_XY>, set<CS_XXY>,
                       set<CS_Y, CS_XY>, set<CS_Y, CS_XYZ>, set<CS_XX, CS_XY>, set<CS_XY, CS_YZ>,
                       set<CS_XX, CS_XY, CS_YZ>, set<CS_XX, CS_YY, CS_XY, CS_XZ, CS_YZ>>;
  CS_TRY(chosen(stream, launch));
  *n_letters = launch.n_letters;
  return CS_OK;
}
