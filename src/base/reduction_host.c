// The host reduces a batch at a time: its values are lined up in the first-level cache, and each figure is a vector
// loop.
#include <pthread.h>

#include "base/node.h"
#include "base/reduction.h"

enum {
  BATCH = 1024,
  LANES = 8,  // a cache line
  AHEAD = 256 // how far ahead values are fetched: the arithmetic keeps the processor from looking so far itself
};

typedef struct {
  int n;
  const double *x, *y, *z;
} batch_t;

CS_INLINE double term_at(const batch_t *b, cs_figure_t figure, int i)
{
  return cs_term(figure, b->x[i], b->x[i] * b->x[i], CS_READS_Y >> figure & 1 ? b->y[i] : 0,
                 CS_READS_Z >> figure & 1 ? b->z[i] : 0);
}

// The address need not be valid.
CS_INLINE void fetch_ahead(const double *array, int i)
{
  __builtin_prefetch(
      (const void *)((uintptr_t)(array + i) + AHEAD * sizeof *array)); // NOLINT(performance-no-int-to-ptr)
}

// Processors stall on a product that underflows, as that of a tiny term and the scale would. A fused addition of this
// prevents it, and fused or not it changes no slice.
#define NEGLIGIBLE 0x1p-900
#ifdef __clang__
#define MAY_FUSE
#else
#define MAY_FUSE __attribute__((optimize("fp-contract=fast")))
#endif

// Returns the bits of the scaled term.
CS_INLINE uint64_t add_slices(double term, double scale, uint64_t *top, uint64_t *middle, uint64_t *bottom)
{
  const double scaled = term * scale + NEGLIGIBLE;
  uint64_t slices[CS_N_BINS];
  cs_sum_split(scaled, slices);
  *top += slices[0];
  *middle += slices[1];
  *bottom += slices[2];
  return cs_bits(scaled);
}

// Adds the terms if they all fit the sum's level.
CS_INLINE bool try_to_add(cs_sum_t *sum, const batch_t *b, cs_figure_t figure)
{
  const double scale = cs_sum_scale(sum->level);
  uint64_t top[LANES] = {0}, middle[LANES] = {0}, bottom[LANES] = {0}, seen[LANES] = {0};
  int i = 0;
  for (; i + LANES <= b->n; i += LANES) {
    fetch_ahead(b->x, i);
    if (CS_READS_Y >> figure & 1)
      fetch_ahead(b->y, i);
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++)
      seen[lane] |= add_slices(term_at(b, figure, i + lane), scale, top + lane, middle + lane, bottom + lane);
  }
  uint64_t bins[CS_N_BINS] = {0}, all_seen = 0;
  for (int lane = 0; lane < LANES; lane++) {
    bins[0] += top[lane];
    bins[1] += middle[lane];
    bins[2] += bottom[lane];
    all_seen |= seen[lane];
  }
  for (; i < b->n; i++)
    all_seen |= add_slices(term_at(b, figure, i), scale, bins, bins + 1, bins + 2);
  for (int bin = 0; bin < CS_N_BINS && cs_sum_fits(all_seen); bin++)
    sum->bins[bin] += (int64_t)(bins[bin] - (uint64_t)b->n * cs_bits(CS_ROUNDER(bin)));
  return cs_sum_fits(all_seen);
}

// The level that the terms need, NaN apart.
CS_INLINE int level_of(const batch_t *b, cs_figure_t figure)
{
  double largest[LANES] = {0}, all = 0;
  int i = 0;
  for (; i + LANES <= b->n; i += LANES)
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++)
      largest[lane] = cs_most(fabs(term_at(b, figure, i + lane)), largest[lane]);
  for (; i < b->n; i++)
    all = cs_most(fabs(term_at(b, figure, i)), all);
  for (int lane = 0; lane < LANES; lane++)
    all = cs_most(largest[lane], all);
  return cs_sum_level(cs_exponent(all));
}

static void add_not_finite(cs_sum_t *sum, const batch_t *b, cs_figure_t figure)
{
  CS_SUM_RAISE(sum, CS_NOT_FINITE);
  for (int i = 0; i < b->n; i++)
    for (int bin = 0; bin < CS_N_BINS; bin++)
      sum->bins[bin] += cs_sum_counts(bin, term_at(b, figure, i));
}

// The level seldom rises, so it is only sought after a failure, or at the start of a short array.
CS_INLINE void add_terms(cs_sum_t *sum, const batch_t *b, cs_figure_t figure)
{
  for (int attempt = sum->level == 0 && b->n < BATCH; attempt < 2; attempt++) {
    const int level = attempt > 0 ? level_of(b, figure) : 0;
    if (level > sum->level)
      CS_SUM_RAISE(sum, level);
    if (try_to_add(sum, b, figure))
      return;
  }
  add_not_finite(sum, b, figure);
}

CS_INLINE void add_extremes(cs_total_t *total, const batch_t *b)
{
  double least[LANES], most[LANES];
  for (int lane = 0; lane < LANES; lane++) {
    least[lane] = total->least;
    most[lane] = total->most;
  }
  int i = 0;
  for (; i + LANES <= b->n; i += LANES) {
    fetch_ahead(b->x, i);
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      least[lane] = cs_least(b->x[i + lane], least[lane]);
      most[lane] = cs_most(b->x[i + lane], most[lane]);
    }
  }
  for (int lane = 0; lane < LANES; lane++) {
    const double rest = i + lane < b->n ? b->x[i + lane] : NAN;
    total->least = cs_least(cs_least(rest, least[lane]), total->least);
    total->most = cs_most(cs_most(rest, most[lane]), total->most);
  }
}

CS_VECTORIZED_WIDE MAY_FUSE static void add_figure(cs_total_t *total, const batch_t *batch, cs_figure_t figure)
{
  const batch_t b = *batch;
  switch (figure) {
#define CASE(figure)                    \
  case figure:                          \
    add_terms(&total->sum, &b, figure); \
    break
    CASE(CS_X);
    CASE(CS_ABS_X);
    CASE(CS_XX);
    CASE(CS_Y);
    CASE(CS_YY);
    CASE(CS_XY);
    CASE(CS_XZ);
    CASE(CS_YZ);
    CASE(CS_XXY);
    CASE(CS_XYZ);
#undef CASE
  default:
    add_extremes(total, &b);
  }
}

void cs_sum_add(cs_sum_t *sum, double value)
{
  add_terms(sum, &(batch_t){.n = 1, .x = &value}, CS_X);
}

// One scalar of each of n elements from first on, side by side: where they are, or else in the buffer.
CS_INLINE const double *line_up(const cs_real_t *array, int stride, const cs_lnum_t *ids, cs_index_t first, int n,
                                double *restrict buffer)
{
  if (!array)
    return NULL;
  if (!ids && stride == 1)
    return array + first;
  for (int i = 0; i < n; i++)
    buffer[i] = array[(ids ? ids[first + i] : first + i) * stride];
  return buffer;
}

// The squares of norms are known better than by squaring them.
static cs_total_t *add_figures(cs_total_t *totals, const batch_t *batch, const double *squares, unsigned figures)
{
  for (; figures; figures &= figures - 1) {
    const cs_figure_t figure = (cs_figure_t)__builtin_ctz(figures);
    if (squares && (figure == CS_XX || figure == CS_XXY))
      add_figure(totals++, &(batch_t){batch->n, squares, batch->y, NULL}, figure == CS_XX ? CS_X : CS_XY);
    else
      add_figure(totals++, batch, figure);
  }
  return totals;
}

CS_VECTORIZED static void add_batch(const cs_reduction_t *r, cs_index_t first, int n, cs_total_t *totals)
{
  _Alignas(64) double x[BATCH], y[BATCH], z[BATCH], squares[BATCH];
  batch_t batch = {n, .y = line_up(r->y, 1, r->y_ids, first, n, y), .z = line_up(r->z, 1, r->y_ids, first, n, z)};
  const bool with_norm = r->with_norm;
  for (int i = 0; with_norm && i < n; i++)
    squares[i] = 0;
  for (int k = 0; k < r->dim; k++) {
    batch.x =
        r->dim == 3 ? line_up(r->x + k, 3, r->x_ids, first, n, x) : line_up(r->x + k, r->dim, r->x_ids, first, n, x);
    totals = add_figures(totals, &batch, NULL, r->figures);
    for (int i = 0; with_norm && i < n; i++)
      squares[i] += batch.x[i] * batch.x[i];
  }
  if (with_norm) {
    for (int i = 0; i < n; i++)
      x[i] = sqrt(squares[i]);
    add_figures(totals, &batch, squares, r->figures);
  }
}

typedef struct {
  const cs_reduction_t *reduction;
  cs_total_t *totals;
  pthread_mutex_t lock;
} job_t;

static void add_range(const cs_reduction_t *reduction, int64_t begin, int64_t end, cs_total_t totals[])
{
  for (int64_t first = begin; first < end; first += BATCH)
    add_batch(reduction, first, end - first < BATCH ? (int)(end - first) : BATCH, totals);
}

static void add_share(void *context, int64_t begin, int64_t end)
{
  job_t *job = context;
  const int n_totals = CS_N_TOTALS(job->reduction);
  cs_total_t own[CS_MAX_ARRAY_TOTALS];
  for (int k = 0; k < n_totals; k++)
    own[k] = cs_total_of_none();
  add_range(job->reduction, begin, end, own);
  pthread_mutex_lock(&job->lock);
  for (int k = 0; k < n_totals; k++)
    cs_total_merge(&job->totals[k], &own[k]);
  pthread_mutex_unlock(&job->lock);
}

void cs_host_reduce(const cs_reduction_t *reduction, cs_total_t totals[])
{
  if (reduction->n_elts <= BATCH)
    add_range(reduction, 0, reduction->n_elts, totals);
  else // a term costs as much as moving 16 bytes
    cs_share_out(reduction->n_elts, 16 * (size_t)CS_N_TOTALS(reduction), add_share,
                 &(job_t){reduction, totals, PTHREAD_MUTEX_INITIALIZER});
}
