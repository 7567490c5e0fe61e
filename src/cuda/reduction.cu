// The reduction kernel. Each warp sums chunks of one component, or of a vector's norm; a block merges its warps into
// one record for each total, and the last block merges those. Merging is exact, so no order has to be kept.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "cuda/kernel.cuh"

#include "base/reduction.h"
#include "cellstride/cs_array_cuda.h"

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
};

template <class T, class Operation> __device__ T over_warp(T value, Operation operation)
{
  return cg::reduce(cg::tiled_partition<WARP>(cg::this_thread_block()), value, operation);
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

// The merge of a warp's records, in the form of a cs_letter_t.
struct merged_t {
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
      low.word[1 + bin] = over_warp(bottom, cg::plus<int>()) + (int64_t{over_warp(middle, cg::plus<int>())} << PIECE);
      high.word[1 + bin] = over_warp(top, cg::plus<int>());
    }
  }

  __device__ merged_t(double least, double most)
      : low(record_t::of(over_warp(least, cg::less<double>()), over_warp(most, cg::greater<double>()))), high{}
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
    level = over_warp(level, cg::greater<int>());
#pragma unroll
    for (cs_short_sum_t &sum : sums)
      CS_SUM_RAISE(&sum, level);
    return merged_t(sums);
  }

  // Within a block, bins fit 64 bits.
  __device__ void write_record(volatile int64_t *words, int step = 1) const
  {
    if (threadIdx.x % WARP < CS_RECORD_WORDS)
      words[threadIdx.x % WARP * step] = high.word_of_lane() * (int64_t{1} << CS_LOW_BITS) + low.word_of_lane();
  }

  __device__ void write_letter(volatile cs_letter_t *letter) const
  {
    const int lane = threadIdx.x % WARP;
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
    CS_SUM_RAISE(&sum, cs_sum_level(over_warp(exponent, cg::greater<int>())));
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
      merged_t(own).write_record(records[slot].word);
    }
    if (S::has_extremes)
      merged_t(least, most).write_record(records[S::n_sums].word);
  }
};

// Waits for the records of every 32nd block, and empties their places for the next launch. A word shows by itself that
// it has come, so the blocks need no fence and no counter.
template <int N> __device__ merged_t collect(volatile int64_t *words, bool extremes)
{
  record_t own[N];
  const auto each_word = [&](auto use) {
#pragma unroll
    for (int k = 0; k < N; k++)
      if (const unsigned block = k * WARP + threadIdx.x % WARP; block < gridDim.x)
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
  return merged_t::of(own, extremes);
}

// The compiler is to know that all lanes have the same.
__device__ int own_warp()
{
  return __shfl_sync(~0u, threadIdx.x / WARP, 0);
}

// The last block makes a letter of each total's records. It is started last, so its wait keeps no other from running.
template <class S> __device__ __forceinline__ void finish(const launch_t &launch, int n_totals)
{
  __shared__ cs_letter_t kept[S::n_slots * CS_MAX_DIM];
  for (int total = own_warp(); total < n_totals; total += blockDim.x / WARP) {
    volatile int64_t *words = launch.records + total * CS_RECORD_WORDS * CS_MAX_BLOCKS;
    const bool extremes = cs_holds_extremes(S::figures, S::n_slots, total % S::n_slots);
    (gridDim.x <= WARP ? collect<1>(words, extremes) : collect<CS_MAX_BLOCKS / WARP>(words, extremes))
        .write_letter((launch.mailbox ? launch.mailbox : kept) + total);
  }
  if (launch.mailbox)
    return;
  __syncthreads();
  for (int total = threadIdx.x; total < n_totals; total += blockDim.x) {
    const bool extremes = cs_holds_extremes(S::figures, S::n_slots, total % S::n_slots);
    const cs_total_t merged = cs_total_of_letter(extremes, kept + total);
    cs_total_write(&merged, extremes, launch.outputs.figure + total % S::n_slots, total / S::n_slots);
  }
}

// The warps of the grid form teams, which share a chunk: a warp for each component.
template <class S> struct teams_t {
  unsigned size, count;

  __device__ explicit teams_t(const cs_reduction_t &r)
      : size(S::with_norm ? NORM + 1 : r.dim), count(gridDim.x * (blockDim.x / WARP) / size)
  {
  }

  __device__ unsigned team(int warp) const
  {
    return (blockIdx.x * (blockDim.x / WARP) + warp) / size;
  }

  // The norms take longest, so each of a multiprocessor's four schedulers gets its share of them.
  __device__ int component(int warp) const
  {
    return (blockIdx.x * (blockDim.x / WARP) + warp + (S::with_norm ? team(warp) : 0)) % size;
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

template <class S> __global__ __launch_bounds__(S::block, 1) void reduce_kernel(const __grid_constant__ launch_t launch)
{
  cs::array::await_earlier_work();
  const teams_t<S> teams(launch.reduction);
  __shared__ record_t of_warp[S::block / WARP][S::n_slots];
  add_chunks(launch.reduction, teams, of_warp[own_warp()]);
  __syncthreads();

  const int lane = threadIdx.x % WARP, n_warps = blockDim.x / WARP, n_totals = teams.size * S::n_slots;
  const int component = lane < n_warps ? teams.component(lane) : -1;
  for (int total = own_warp(); total < n_totals; total += n_warps) {
    const bool extremes = cs_holds_extremes(S::figures, S::n_slots, total % S::n_slots);
    const record_t own[] = {total / S::n_slots == component ? of_warp[lane][total % S::n_slots]
                                                            : record_t::of_none(extremes)};
    merged_t::of(own, extremes)
        .write_record(launch.records + total * CS_RECORD_WORDS * CS_MAX_BLOCKS + blockIdx.x, CS_MAX_BLOCKS);
  }
  if (blockIdx.x == gridDim.x - 1)
    finish<S>(launch, n_totals);
}

template <class S> cs_status_t launch_shape(cs_stream_t *stream, const launch_t &launch)
{
  static_assert(S::block >= CS_MAX_DIM * WARP, "a block must hold a team");
  const int64_t n = launch.reduction.n_elts, team = launch.reduction.dim + S::with_norm;
  const int64_t n_chunks = (n + S::rounds * WARP - 1) / (S::rounds * WARP);

  // Few elements go to a few small blocks, as merging has its cost too. Each total should have a warp for that.
  constexpr int LEAST_TEAMS = 4;
  const int64_t wanted = std::min<int64_t>((n_chunks + LEAST_TEAMS - 1) / LEAST_TEAMS, stream->n_processors);
  const int n_blocks = int(std::min<int64_t>(std::max(wanted, n / CS_MOST_TERMS + 1), CS_MAX_BLOCKS));
  const int64_t n_teams = std::max<int64_t>((n_chunks + n_blocks - 1) / n_blocks, S::n_slots);
  const int block = int(std::min<int64_t>(n_teams * team * WARP, S::block));
  const cs_on_gpu guard(stream->gpu);
  return cs_cuda_status(cs::array::launch(cs_queue(stream), reduce_kernel<S>, n_blocks, block, launch));
}

template <cs_figure_t... FIGURES> constexpr unsigned set = ((1u << FIGURES) | ...);

template <bool WITH_NORM, unsigned SET, unsigned... OTHERS>
cs_status_t launch_set(cs_stream_t *stream, const launch_t &launch)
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

cs_status_t cs_gpu_reduce(cs_stream_t *stream, const cs_reduction_t *reduction, const cs_outputs_t *outputs)
{
  const launch_t launch = {*reduction, stream->records, outputs ? nullptr : stream->mailbox,
                           outputs ? *outputs : cs_outputs_t{}};
  if (reduction->with_norm)
    return launch_set<true, EXTREMES, STATS, WEIGHTED_STATS, NORMS>(stream, launch);
  return launch_set<false, EXTREMES, STATS, WEIGHTED_STATS, NORMS, set<CS_X>, set<CS_XX>, set<CS_XY>, set<CS_XXY>,
                    set<CS_Y, CS_XY>, set<CS_Y, CS_XYZ>, set<CS_XX, CS_XY>, set<CS_XY, CS_YZ>, set<CS_XX, CS_XY, CS_YZ>,
                    set<CS_XX, CS_YY, CS_XY, CS_XZ, CS_YZ>>(stream, launch);
}
