// The reduction kernel. Each warp sums chunks of one component, or of a vector and its norm; a block merges its warps
// into one record for each total. Merging is exact, so no order has to be kept anywhere.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "base/reduction.h"

namespace {

namespace cg = cooperative_groups;

constexpr int WARP = 32;

__host__ __device__ constexpr int count_bits(unsigned bits)
{
  return bits ? 1 + count_bits(bits & (bits - 1)) : 0;
}

// The shape of a kernel: a block fills a multiprocessor, with as many threads as its totals leave registers for.
template <unsigned FIGURES, bool WITH_NORM, int TUNE = 0> struct shape {
  static constexpr unsigned figures = FIGURES;
  static constexpr bool with_norm = WITH_NORM, reads_y = FIGURES & CS_READS_Y, reads_z = FIGURES & CS_READS_Z;
  static constexpr bool has_extremes = FIGURES >> CS_MIN;
  static constexpr int n_slots = count_bits(FIGURES), n_sums = n_slots - has_extremes;
  static constexpr int n_loaded = WITH_NORM ? 3 : 1, width = WITH_NORM ? 4 : 1; // components of a thread
  static constexpr int n_records = width * n_slots;
  static constexpr int block = TUNE ? TUNE / 100 : n_records <= 2 ? 1024 : n_records <= 8 ? 512 : 256;
  static constexpr int rounds = TUNE                                ? TUNE / 10 % 10
                                : n_loaded + reads_y + reads_z == 1 ? 8
                                                                    : 4; // elements that a thread takes at once
  static constexpr bool ahead = TUNE ? TUNE % 10 : block < 1024;
};

struct launch_t {
  cs_reduction_t reduction;
  int64_t *records;
  unsigned *blocks_done; // NULL if the host merges the records
  cs_outputs_t outputs;
};

template <class T, class Operation> __device__ T over_warp(T value, Operation operation)
{
  return cg::reduce(cg::tiled_partition<WARP>(cg::this_thread_block()), value, operation);
}

// In three pieces, as the hardware adds 32-bit values over a warp in one step.
__device__ int64_t sum_over_warp(int64_t value)
{
  constexpr int PIECE = 22, MASK = (1 << PIECE) - 1;
  const int64_t low = over_warp(int(value & MASK), cg::plus<int>());
  const int64_t middle = over_warp(int(value >> PIECE & MASK), cg::plus<int>());
  const int64_t high = over_warp(int(value >> 2 * PIECE), cg::plus<int>());
  return (high * (1 << PIECE) + middle) * (1 << PIECE) + low;
}

// Each of these gives lane w of the warp word w of its record.
__device__ int64_t record_of_sums(cs_short_sum_t sum, int lane)
{
  CS_SUM_RAISE(&sum, over_warp(sum.level, cg::greater<int>()));
  int64_t word = sum.level;
#pragma unroll
  for (int bin = 0; bin < CS_N_BINS; bin++) {
    const int64_t total = sum_over_warp(sum.bins[bin]);
    word = lane == bin + 1 ? total : word;
  }
  return word;
}

__device__ int64_t record_of_extremes(double least, double most, int lane)
{
  least = over_warp(least, cg::less<double>());
  most = over_warp(most, cg::greater<double>());
  return cs_bits((lane == 0 ? least : most) + 0.0); // -0 would be CS_NO_WORD
}

// A thread's running sum.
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
    if (!cs_sum_fits(seen))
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
    CS_SUM_RAISE(&sum, cs_sum_level(exponent));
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

  // Merges over the warp.
  __device__ __forceinline__ void write(int lane, int64_t (*records)[CS_RECORD_WORDS]) const
  {
#pragma unroll
    for (int slot = 0; slot < S::n_slots; slot++) {
      const int64_t word =
          slot < S::n_sums ? record_of_sums(sums[slot].sum, lane) : record_of_extremes(least, most, lane);
      if (lane < CS_RECORD_WORDS)
        records[slot][lane] = word;
    }
  }
};

// Merges the records that the lanes hold, or NULL, as record_of_sums does.
__device__ int64_t record_of_records(const int64_t *words, bool extremes, int lane)
{
  if (extremes)
    return record_of_extremes(words ? cs_from_bits(words[0]) : HUGE_VAL, words ? cs_from_bits(words[1]) : -HUGE_VAL,
                              lane);
  return record_of_sums(words ? cs_short_sum_t{int(words[0]), {words[1], words[2], words[3]}} : cs_short_sum_t{}, lane);
}

// A warp merges all blocks' records of one total, and writes its figures.
__device__ __noinline__ void finish_total(const int64_t *records, bool extremes, double *const outputs[], int component)
{
  constexpr int AT_ONCE = 3; // records that a lane has in flight
  const int lane = threadIdx.x % WARP;
  cs_total_t total = cs_total_of_none();
  for (unsigned first = lane; first < gridDim.x; first += AT_ONCE * WARP) {
    longlong2 halves[AT_ONCE][2];
#pragma unroll
    for (int k = 0; k < 2 * AT_ONCE; k++)
      halves[k / 2][k % 2] =
          __ldcg(reinterpret_cast<const longlong2 *>(records) + 2 * min(first + k / 2 * WARP, gridDim.x - 1) + k % 2);
#pragma unroll
    for (int k = 0; k < AT_ONCE; k++) {
      const int64_t words[] = {halves[k][0].x, halves[k][0].y, halves[k][1].x, halves[k][1].y};
      if (first + k * WARP < gridDim.x)
        cs_total_add_record(&total, extremes, words);
    }
  }

  if (extremes) {
    total.least = over_warp(total.least, cg::less<double>());
    total.most = over_warp(total.most, cg::greater<double>());
  } else {
    CS_SUM_RAISE(&total.sum, over_warp(total.sum.level, cg::greater<int>()));
    for (__int128 &bin : total.sum.bins)
      bin = __int128{sum_over_warp(int64_t(bin >> 32))} * (int64_t{1} << 32) + sum_over_warp(uint32_t(bin));
  }
  if (lane == 0)
    cs_total_write(&total, extremes, outputs, component);
}

__device__ bool is_last_block(unsigned *blocks_done)
{
  __syncthreads();
  bool last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    last = atomicInc(blocks_done, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  return __syncthreads_or(last);
}

// The warps of a block form teams, which share a chunk: a warp for each component, or one for a vector.
template <class S> __global__ __launch_bounds__(S::block, 1) void reduce_kernel(const __grid_constant__ launch_t launch)
{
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
  for (; first < unsigned(r.n_elts); first += step) {
    if (!S::ahead)
      next.load(r, component, first);
    const chunk_t<S> chunk = next;
    if (S::ahead)
      next.load(r, component, first + step);
#pragma unroll
    for (int k = 0; k < S::width; k++)
      totals[k].add(chunk, k);
  }

  __shared__ int64_t of_warp[S::block / WARP * S::n_records][CS_RECORD_WORDS];
#pragma unroll
  for (int k = 0; k < S::width; k++)
    totals[k].write(lane, of_warp + warp * S::n_records + k * S::n_slots);
  __syncthreads();

  const int n_totals = team_size * S::n_records;
  for (int total = warp; total < n_totals; total += n_warps) {
    const bool extremes = cs_holds_extremes(S::figures, S::n_slots, total % S::n_slots);
    const int64_t word = record_of_records(lane < n_teams ? of_warp[lane * n_totals + total] : nullptr, extremes, lane);
    if (lane < CS_RECORD_WORDS)
      static_cast<volatile int64_t *>(launch.records)[(total * gridDim.x + blockIdx.x) * CS_RECORD_WORDS + lane] = word;
  }

  if (launch.blocks_done && is_last_block(launch.blocks_done))
    for (int total = warp; total < n_totals; total += n_warps)
      finish_total(launch.records + total * gridDim.x * CS_RECORD_WORDS,
                   cs_holds_extremes(S::figures, S::n_slots, total % S::n_slots),
                   launch.outputs.figure + total % S::n_slots, total / S::n_slots);
}

template <class S> cs_status_t launch_shape(cs_stream_t *stream, const launch_t &launch, int *n_blocks)
{
  static_assert(S::with_norm || S::block >= CS_MAX_DIM * WARP, "a block must hold a team");
  const int64_t n = launch.reduction.n_elts;
  const int team = (S::with_norm ? 1 : launch.reduction.dim) * WARP, n_teams = S::block / team;
  const int chunk = S::rounds * WARP;
  const int64_t n_chunks = (n + chunk - 1) / chunk;

  // Few elements go to a few small blocks, as merging has its cost too.
  constexpr int LEAST_TEAMS = 4;
  const int64_t wanted = std::min<int64_t>((n_chunks + LEAST_TEAMS - 1) / LEAST_TEAMS, stream->n_processors);
  *n_blocks = int(std::min<int64_t>(std::max(wanted, n / CS_MOST_TERMS + 1), CS_MAX_BLOCKS));
  const int used_teams = int(std::clamp<int64_t>((n_chunks + *n_blocks - 1) / *n_blocks, 1, n_teams));
  reduce_kernel<S><<<*n_blocks, used_teams * team, 0, cs_queue(stream)>>>(launch);
  return cs_cuda_status(cudaGetLastError());
}

template <cs_figure_t... FIGURES> constexpr unsigned set = ((1u << FIGURES) | ...);

template <bool WITH_NORM, unsigned SET, unsigned... OTHERS>
cs_status_t launch_set(cs_stream_t *stream, const launch_t &launch, int *n_blocks)
{
  if (launch.reduction.figures == SET)
    return launch_shape<shape<SET, WITH_NORM>>(stream, launch, n_blocks);
  if constexpr (sizeof...(OTHERS) > 0)
    return launch_set<WITH_NORM, OTHERS...>(stream, launch, n_blocks);
  else
    return cs_fail(CS_ERROR_ARGUMENT, "no kernel has the figures %#x", launch.reduction.figures);
}

constexpr unsigned EXTREMES = set<CS_MIN>, STATS = EXTREMES | set<CS_X>, WEIGHTED_STATS = STATS | set<CS_XY>;
constexpr unsigned NORMS = WEIGHTED_STATS | set<CS_ABS_X, CS_XX, CS_XXY>;

} // namespace

cs_status_t cs_gpu_reduce(cs_stream_t *stream, const cs_reduction_t *reduction, const cs_outputs_t *outputs,
                          int *n_blocks)
{
  const cs_on_gpu guard(stream->gpu);
  const launch_t launch = outputs ? launch_t{*reduction, stream->records, stream->blocks_done, *outputs}
                                  : launch_t{*reduction, stream->mailbox, nullptr, {}};
  if (reduction->with_norm)
    return launch_set<true, EXTREMES, STATS, WEIGHTED_STATS, NORMS>(stream, launch, n_blocks);
  return launch_set<false, EXTREMES, STATS, WEIGHTED_STATS, NORMS, set<CS_X>, set<CS_XX>, set<CS_XY>, set<CS_XXY>,
                    set<CS_Y, CS_XY>, set<CS_Y, CS_XYZ>, set<CS_XX, CS_XY>, set<CS_XY, CS_YZ>, set<CS_XX, CS_XY, CS_YZ>,
                    set<CS_XX, CS_YY, CS_XY, CS_XZ, CS_YZ>>(stream, launch, n_blocks);
}
