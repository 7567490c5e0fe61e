// The reduction kernel. Each warp sums chunks of one component, or of a vector and its norm; a block merges its warps
// into one record for each total, and the last block merges those. Merging is exact, so no order has to be kept.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "base/reduction.h"
#include "cellstride/cs_array_cuda.h"

namespace {

namespace cg = cooperative_groups;

constexpr int WARP = 32;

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
  static constexpr int n_loaded = WITH_NORM ? 3 : 1, width = WITH_NORM ? 4 : 1; // components of a thread
  static constexpr int n_records = width * n_slots;
  static constexpr int block = n_records <= 2 && !reads_z ? 1024 : n_records <= 8 ? 512 : n_records <= 12 ? 384 : 256;
  static constexpr int rounds = n_loaded + reads_y + reads_z == 1 ? 8 : 4; // elements that a thread takes at once
  static constexpr bool ahead = block == 512; // it has the registers to load the next while it adds these
};

struct launch_t {
  cs_reduction_t reduction;
  volatile int64_t *records; // total by total, then block by block
  cs_letter_t *mailbox;      // or NULL, for the outputs
  cs_outputs_t outputs;
};

template <class T, class Operation> __device__ T over_warp(T value, Operation operation)
{
  return cg::reduce(cg::tiled_partition<WARP>(cg::this_thread_block()), value, operation);
}

// Sums in three pieces, as the hardware adds 32-bit values over a warp in one step. The top one is kept apart.
__device__ void sum_over_warp(int64_t value, int64_t &low, int64_t &high)
{
  constexpr int PIECE = CS_LOW_BITS / 2, MASK = (1 << PIECE) - 1;
  low = over_warp(int(value & MASK), cg::plus<int>());
  low += int64_t{over_warp(int(value >> PIECE & MASK), cg::plus<int>())} << PIECE;
  high = over_warp(int(value >> CS_LOW_BITS), cg::plus<int>());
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

  // The lanes' sums have one level.
  __device__ explicit merged_t(const cs_short_sum_t &sum) : low{{sum.level}}, high{}
  {
#pragma unroll
    for (int bin = 0; bin < CS_N_BINS; bin++)
      sum_over_warp(sum.bins[bin], low.word[1 + bin], high.word[1 + bin]);
  }

  __device__ merged_t(double least, double most)
      : low(record_t::of(over_warp(least, cg::less<double>()), over_warp(most, cg::greater<double>()))), high{}
  {
  }

  static __device__ merged_t of(const record_t &own, bool extremes)
  {
    if (extremes)
      return merged_t(cs_from_bits(own.word[0]), cs_from_bits(own.word[1]));
    cs_short_sum_t sum = {int(own.word[0]), {own.word[1], own.word[2], own.word[3]}};
    CS_SUM_RAISE(&sum, over_warp(sum.level, cg::greater<int>()));
    return merged_t(sum);
  }

  // Within a block, bins fit 64 bits.
  __device__ void write_record(volatile int64_t *words) const
  {
    if (threadIdx.x % WARP < CS_RECORD_WORDS)
      words[threadIdx.x % WARP] = high.word_of_lane() * (int64_t{1} << CS_LOW_BITS) + low.word_of_lane();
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
  double x[S::rounds][S::n_loaded], y[S::rounds], z[S::rounds];
  int left; // elements from the thread's first to the end

  // DENSE arrays have no lists and no other components, so the addresses differ by constants.
  template <bool DENSE> __device__ __forceinline__ void load(const cs_reduction_t &r, int component, unsigned first)
  {
    left = int(r.n_elts - first);
#pragma unroll
    for (int round = 0; round < S::rounds; round++) {
      const bool inside = round * WARP < left;
      const auto id = [&](const cs_lnum_t *ids) {
        return ids && inside ? __ldg(ids + first + round * WARP) : first + round * WARP;
      };
      const size_t i = size_t{first} + round * WARP, y_id = DENSE || !S::reads_y ? i : id(r.y_ids);
      const double *element = r.x + (DENSE ? i * S::n_loaded : size_t{id(r.x_ids)} * unsigned(r.dim) + component);
#pragma unroll
      for (int k = 0; k < S::n_loaded; k++)
        x[round][k] = inside ? __ldg(element + k) : 0;
      y[round] = inside && S::reads_y ? __ldg(r.y + y_id) : 0;
      z[round] = inside && S::reads_z ? __ldg(r.z + y_id) : 0;
    }
  }

  __device__ __forceinline__ void load(const cs_reduction_t &r, int component, unsigned first)
  {
    if (r.x_ids || r.y_ids || r.dim != S::n_loaded)
      load<false>(r, component, first);
    else
      load<true>(r, component, first);
  }

  // Of a loaded component, or else of the norm.
  __device__ __forceinline__ double square(int round, int k) const
  {
    const double *v = x[round];
    if constexpr (S::with_norm)
      if (k == S::n_loaded)
        return v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
    return v[k] * v[k];
  }
};

// A thread's totals of one component.
template <class S> struct running_totals {
  running_sum sums[S::n_sums + (S::n_sums == 0)];
  double least = HUGE_VAL, most = -HUGE_VAL;

  __device__ __forceinline__ void add(const chunk_t<S> &chunk, int k)
  {
    double x[S::rounds];
#pragma unroll
    for (int round = 0; round < S::rounds; round++) {
      x[round] = k < S::n_loaded ? chunk.x[round][k] : sqrt(chunk.square(round, k));
      if (S::has_extremes && round * WARP < chunk.left) {
        least = cs_least(x[round], least);
        most = cs_most(x[round], most);
      }
    }
    int slot = 0;
#pragma unroll
    for (int figure = 0; figure < CS_MIN; figure++)
      if (S::figures >> figure & 1) {
        double terms[S::rounds];
#pragma unroll
        for (int round = 0; round < S::rounds; round++)
          terms[round] = cs_term(cs_figure_t(figure), x[round], chunk.square(round, k), chunk.y[round], chunk.z[round]);
        sums[slot++].add(terms);
      }
  }

  __device__ __forceinline__ void write_merged(record_t records[]) const
  {
#pragma unroll
    for (int slot = 0; slot < S::n_slots; slot++)
      (slot < S::n_sums ? merged_t(sums[slot].sum) : merged_t(least, most)).write_record(records[slot].word);
  }
};

// Waits for a block's record, and empties its place for the next launch. A word shows by itself that it has come, so
// the blocks need no fence and no counter.
__device__ record_t collect(volatile int64_t *words)
{
  record_t record;
  for (bool missing = true; missing;) {
    missing = false;
#pragma unroll
    for (int w = 0; w < CS_RECORD_WORDS; w++)
      missing |= (record.word[w] = words[w]) == CS_NO_WORD;
  }
#pragma unroll
  for (int w = 0; w < CS_RECORD_WORDS; w++)
    words[w] = CS_NO_WORD;
  return record;
}

// The last block makes letters of all blocks' records. It is started last, so its wait keeps no other from running.
template <class S> __device__ __forceinline__ void finish(const launch_t &launch, int n_totals)
{
  constexpr int MOST_TOTALS = S::n_records * (S::with_norm ? 1 : CS_MAX_DIM);
  __shared__ cs_letter_t kept[MOST_TOTALS * CS_MAX_LETTERS];
  const int n_letters = (gridDim.x + WARP - 1) / WARP;
  for (int letter = threadIdx.x / WARP; letter < n_totals * n_letters; letter += blockDim.x / WARP) {
    const unsigned total = letter / n_letters, block = letter % n_letters * WARP + threadIdx.x % WARP;
    const bool extremes = cs_holds_extremes(S::figures, S::n_slots, total % S::n_slots);
    const record_t own = block < gridDim.x ? collect(launch.records + (total * CS_MAX_BLOCKS + block) * CS_RECORD_WORDS)
                                           : record_t::of_none(extremes);
    merged_t::of(own, extremes).write_letter((launch.mailbox ? launch.mailbox : kept) + letter);
  }
  if (launch.mailbox)
    return;
  __syncthreads();
  for (int total = threadIdx.x; total < n_totals; total += blockDim.x) {
    const bool extremes = cs_holds_extremes(S::figures, S::n_slots, total % S::n_slots);
    const cs_total_t merged = cs_total_of_letters(extremes, n_letters, kept + total * n_letters);
    cs_total_write(&merged, extremes, launch.outputs.figure + total % S::n_slots, total / S::n_slots);
  }
}

// The warps of a block form teams, which share a chunk: a warp for each component, or one for a vector.
template <class S> __global__ __launch_bounds__(S::block, 1) void reduce_kernel(const __grid_constant__ launch_t launch)
{
  cs::array::await_earlier_work();
  const cs_reduction_t &r = launch.reduction;
  const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP, n_warps = blockDim.x / WARP;
  const int team_size = S::with_norm ? 1 : r.dim, n_teams = n_warps / team_size;
  const int component = warp % team_size;

  constexpr int CHUNK = S::rounds * WARP;
  const unsigned step = gridDim.x * n_teams * CHUNK; // counts are below 2^31, so these cannot wrap
  unsigned first = (warp / team_size * gridDim.x + blockIdx.x) * CHUNK + lane;
  running_totals<S> totals[S::width];
  chunk_t<S> next;
  if (S::ahead)
    next.load(r, component, first);
  for (; first - lane < unsigned(r.n_elts); first += step) {
    if (!S::ahead)
      next.load(r, component, first);
    const chunk_t<S> chunk = next;
    if (S::ahead)
      next.load(r, component, first + step);
#pragma unroll
    for (int k = 0; k < S::width; k++)
      totals[k].add(chunk, k);
  }

  __shared__ record_t of_warp[S::block / WARP * S::n_records];
#pragma unroll
  for (int k = 0; k < S::width; k++)
    totals[k].write_merged(of_warp + warp * S::n_records + k * S::n_slots);
  __syncthreads();

  const int n_totals = team_size * S::n_records;
  for (int total = warp; total < n_totals; total += n_warps) {
    const bool extremes = cs_holds_extremes(S::figures, S::n_slots, total % S::n_slots);
    merged_t::of(lane < n_teams ? of_warp[lane * n_totals + total] : record_t::of_none(extremes), extremes)
        .write_record(launch.records + (total * CS_MAX_BLOCKS + blockIdx.x) * CS_RECORD_WORDS);
  }
  if (blockIdx.x == gridDim.x - 1)
    finish<S>(launch, n_totals);
}

template <class S> cs_status_t launch_shape(cs_stream_t *stream, const launch_t &launch, int *n_letters)
{
  static_assert(S::with_norm || S::block >= CS_MAX_DIM * WARP, "a block must hold a team");
  const int64_t n = launch.reduction.n_elts;
  const int team = (S::with_norm ? 1 : launch.reduction.dim) * WARP, n_teams = S::block / team;
  const int chunk = S::rounds * WARP;
  const int64_t n_chunks = (n + chunk - 1) / chunk;

  // Few elements go to a few small blocks, as merging has its cost too.
  constexpr int LEAST_TEAMS = 4;
  const int64_t wanted = std::min<int64_t>((n_chunks + LEAST_TEAMS - 1) / LEAST_TEAMS, stream->n_processors);
  const int n_blocks = int(std::min<int64_t>(std::max(wanted, n / CS_MOST_TERMS + 1), CS_MAX_BLOCKS));
  *n_letters = (n_blocks + WARP - 1) / WARP;
  const int64_t used_teams = std::max<int64_t>((n_chunks + n_blocks - 1) / n_blocks, S::n_records * *n_letters);
  const int block = int(std::min<int64_t>(used_teams, n_teams)) * team;
  const cs_on_gpu guard(stream->gpu);
  return cs_cuda_status(cs::array::launch(cs_queue(stream), reduce_kernel<S>, n_blocks, block, launch));
}

template <cs_figure_t... FIGURES> constexpr unsigned set = ((1u << FIGURES) | ...);

template <bool WITH_NORM, unsigned SET, unsigned... OTHERS>
cs_status_t launch_set(cs_stream_t *stream, const launch_t &launch, int *n_letters)
{
  if (launch.reduction.figures == SET)
    return launch_shape<shape<SET, WITH_NORM>>(stream, launch, n_letters);
  if constexpr (sizeof...(OTHERS) > 0)
    return launch_set<WITH_NORM, OTHERS...>(stream, launch, n_letters);
  else
    return cs_fail(CS_ERROR_ARGUMENT, "no kernel has the figures %#x", launch.reduction.figures);
}

constexpr unsigned EXTREMES = set<CS_MIN>, STATS = EXTREMES | set<CS_X>, WEIGHTED_STATS = STATS | set<CS_XY>;
constexpr unsigned NORMS = WEIGHTED_STATS | set<CS_ABS_X, CS_XX, CS_XXY>;

} // namespace

cs_status_t cs_gpu_reduce(cs_stream_t *stream, const cs_reduction_t *reduction, const cs_outputs_t *outputs,
                          int *n_letters)
{
  const launch_t launch = {*reduction, stream->records, outputs ? nullptr : stream->mailbox,
                           outputs ? *outputs : cs_outputs_t{}};
  if (reduction->with_norm)
    return launch_set<true, EXTREMES, STATS, WEIGHTED_STATS, NORMS>(stream, launch, n_letters);
  return launch_set<false, EXTREMES, STATS, WEIGHTED_STATS, NORMS, set<CS_X>, set<CS_XX>, set<CS_XY>, set<CS_XXY>,
                    set<CS_Y, CS_XY>, set<CS_Y, CS_XYZ>, set<CS_XX, CS_XY>, set<CS_XY, CS_YZ>, set<CS_XX, CS_XY, CS_YZ>,
                    set<CS_XX, CS_YY, CS_XY, CS_XZ, CS_YZ>>(stream, launch, n_letters);
}
