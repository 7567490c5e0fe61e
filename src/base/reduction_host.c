// The host reduces a batch at a time: its values are lined up in the first-level cache, and each figure is a vector
// loop.
#include <pthread.h>

#include "base/node.h"
#include "base/reduction.h"

// These loops are short of arithmetic rather than of memory, so they gain from the widest vectors.
#if defined(__x86_64__) && __GNUC__ >= 12 && !defined(__SANITIZE_ADDRESS__)
#define WIDEST __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define WIDEST
#endif

enum { BATCH = 512 };

typedef struct {
  int n;
  const double *x, *y, *z;
  const double *xx; // or NULL for x * x
} batch_t;

CS_INLINE double term_at(const batch_t *b, cs_figure_t figure, int i)
{
  return cs_term(figure, b->x[i], b->xx ? b->xx[i] : b->x[i] * b->x[i], CS_READS_Y >> figure & 1 ? b->y[i] : 0,
                 CS_READS_Z >> figure & 1 ? b->z[i] : 0);
}

// Adds the terms if they all fit the sum's level.
CS_INLINE bool try_to_add(cs_sum_t *sum, const batch_t *b, cs_figure_t figure)
{
  const double scale = cs_sum_scale(sum->level);
  uint64_t bins[CS_N_BINS] = {0}, seen = 0;
#pragma GCC unroll 2
  for (int i = 0; i < b->n; i++) {
    const double scaled = term_at(b, figure, i) * scale;
    uint64_t slices[CS_N_BINS];
    cs_sum_split(scaled, slices);
    seen |= cs_bits(scaled);
    for (int bin = 0; bin < CS_N_BINS; bin++)
      bins[bin] += slices[bin];
  }
  for (int bin = 0; bin < CS_N_BINS && cs_sum_fits(seen); bin++)
    sum->bins[bin] += (int64_t)(bins[bin] - (uint64_t)b->n * cs_bits(CS_ROUNDER(bin)));
  return cs_sum_fits(seen);
}

CS_INLINE void raise_for(cs_sum_t *sum, const batch_t *b, cs_figure_t figure)
{
  int exponent = 0;
  for (int i = 0; i < b->n; i++) {
    const int own = cs_exponent(term_at(b, figure, i));
    exponent = own > exponent ? own : exponent;
  }
  CS_SUM_RAISE(sum, cs_sum_level(exponent));
}

static void count_not_finite(cs_sum_t *sum, const batch_t *b, cs_figure_t figure)
{
  for (int i = 0; i < b->n; i++)
    for (int bin = 0; bin < CS_N_BINS; bin++)
      sum->bins[bin] += cs_sum_counts(bin, term_at(b, figure, i));
}

// The level seldom rises, and the first term is a fair guess at it.
CS_INLINE void add_terms(cs_sum_t *sum, const batch_t *b, cs_figure_t figure)
{
  if (sum->level == 0)
    CS_SUM_RAISE(sum, cs_sum_level(cs_exponent(term_at(b, figure, 0))));
  while (!try_to_add(sum, b, figure)) {
    raise_for(sum, b, figure);
    if (sum->level == CS_NOT_FINITE) {
      count_not_finite(sum, b, figure);
      return;
    }
  }
}

CS_INLINE void add_extremes(cs_total_t *total, const batch_t *b)
{
  enum { LANES = 16 };
  double least[LANES], most[LANES];
  for (int lane = 0; lane < LANES; lane++) {
    least[lane] = total->least;
    most[lane] = total->most;
  }
  for (int first = 0; first < b->n; first += LANES) {
    const int n = b->n - first < LANES ? b->n - first : LANES;
#pragma omp simd
    for (int lane = 0; lane < n; lane++) {
      least[lane] = cs_least(b->x[first + lane], least[lane]);
      most[lane] = cs_most(b->x[first + lane], most[lane]);
    }
  }
  for (int lane = 0; lane < LANES; lane++) {
    total->least = cs_least(least[lane], total->least);
    total->most = cs_most(most[lane], total->most);
  }
}

WIDEST static void add_figure(cs_total_t *total, const batch_t *batch, cs_figure_t figure)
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

static cs_total_t *add_figures(cs_total_t *totals, const batch_t *batch, unsigned figures)
{
  for (; figures; figures &= figures - 1)
    add_figure(totals++, batch, (cs_figure_t)__builtin_ctz(figures));
  return totals;
}

WIDEST static void add_batch(const cs_reduction_t *r, cs_index_t first, int n, cs_total_t *totals)
{
  _Alignas(64) double x[BATCH], y[BATCH], z[BATCH], xx[BATCH];
  batch_t batch = {n, .y = line_up(r->y, 1, r->y_ids, first, n, y), .z = line_up(r->z, 1, r->y_ids, first, n, z)};
  for (int k = 0; k < r->dim; k++) {
    batch.x =
        r->dim == 3 ? line_up(r->x + k, 3, r->x_ids, first, n, x) : line_up(r->x + k, r->dim, r->x_ids, first, n, x);
    totals = add_figures(totals, &batch, r->figures);
    for (int i = 0; r->with_norm && i < n; i++)
      xx[i] = (k > 0 ? xx[i] : 0) + x[i] * x[i];
  }
  if (r->with_norm) {
    for (int i = 0; i < n; i++)
      x[i] = sqrt(xx[i]);
    batch.xx = xx;
    add_figures(totals, &batch, r->figures);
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
  cs_total_t own[CS_MAX_DIM * CS_MAX_SLOTS];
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
