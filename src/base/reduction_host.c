// The host reduces a batch at a time, and each figure is a vector loop over its scalars as they are interleaved. Eight
// elements make a row, so a lane that goes down a column of the rows stays with one component.
#include <pthread.h>

#include "base/node.h"
#include "base/reduction.h"

enum {
  BATCH = 2048, // scalars
  LANES = 8,    // a cache line
  WIDEST_ROW = LANES * CS_MAX_DIM,
  AHEAD = 256 // how far ahead values are fetched: the arithmetic keeps the processor from looking so far itself
};

// Each array has dim scalars an element. The totals of one figure are n_slots apart.
typedef struct {
  cs_index_t n_elts, dim, n_slots;
  const double *x, *y, *z;
} batch_t;

CS_INLINE double term_at(const batch_t *b, cs_figure_t figure, cs_index_t i)
{
  return cs_term(figure, b->x[i], b->x[i] * b->x[i], CS_READS_Y >> figure & 1 ? b->y[i] : 0,
                 CS_READS_Z >> figure & 1 ? b->z[i] : 0);
}

// The first column already crosses the whole batch. The address need not be valid.
CS_INLINE void fetch_ahead(const batch_t *b, const double *scalar)
{
  const uintptr_t address = (uintptr_t)scalar + (b->dim == 1 ? AHEAD : BATCH) * sizeof *scalar;
  __builtin_prefetch((const void *)address); // NOLINT(performance-no-int-to-ptr)
}

// Processors stall on a product that underflows, as that of a tiny term and the scale would. A fused addition of this
// prevents it, and fused or not it changes no slice.
#define NEGLIGIBLE 0x1p-900
#ifdef __clang__
#define MAY_FUSE
#else
#define MAY_FUSE __attribute__((optimize("fp-contract=fast")))
#endif

// For each place in a row: the sums of its terms' slices and rounders, and the bitwise or of its scaled terms.
typedef struct {
  uint64_t bins[CS_N_BINS][WIDEST_ROW], seen[WIDEST_ROW];
} slices_t;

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

// Runs the statement with the constant f as the figure.
#define WITH_FIGURE(figure, statement) \
  switch (figure) {                    \
    CASE(CS_ABS_X, statement);         \
    CASE(CS_XX, statement);            \
    CASE(CS_Y, statement);             \
    CASE(CS_YY, statement);            \
    CASE(CS_XY, statement);            \
    CASE(CS_XZ, statement);            \
    CASE(CS_YZ, statement);            \
    CASE(CS_XXY, statement);           \
    CASE(CS_XYZ, statement);           \
  default:                             \
    CASE(CS_X, statement);             \
  }
#define CASE(figure, statement)   \
  case figure: {                  \
    const cs_figure_t f = figure; \
    (statement);                  \
  } break

CS_INLINE void slice_column_of(batch_t b, cs_figure_t figure, int column, const double scale[], slices_t *s)
{
  uint64_t top[LANES] = {0}, middle[LANES] = {0}, bottom[LANES] = {0}, seen[LANES] = {0};
  for (cs_index_t i = column; i < b.n_elts * b.dim; i += LANES * b.dim) {
    fetch_ahead(&b, b.x + i);
    if (CS_READS_Y >> figure & 1)
      fetch_ahead(&b, b.y + i);
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a row has scales
      seen[lane] |= add_slices(term_at(&b, figure, i + lane), scale[lane], top + lane, middle + lane, bottom + lane);
  }
#pragma omp simd
  for (int lane = 0; lane < LANES; lane++) {
    s->bins[0][column + lane] = top[lane];
    s->bins[1][column + lane] = middle[lane];
    s->bins[2][column + lane] = bottom[lane];
    s->seen[column + lane] = seen[lane];
  }
}

CS_VECTORIZED_WIDE MAY_FUSE static void slice_column(const batch_t *b, cs_figure_t figure, int column,
                                                     const double scale[], slices_t *s){
    WITH_FIGURE(figure, slice_column_of(*b, f, column, scale, s))}

// Adds a batch of whole rows, but not the components whose terms do not all fit their levels: returns a bit for each.
CS_INLINE unsigned add_what_fits(cs_total_t totals[], const batch_t *b, cs_figure_t figure, unsigned components)
{
  double scale[WIDEST_ROW];
  for (int k = 0; k < b->dim; k++)
    for (int elt = 0; elt < LANES; elt++)
      scale[elt * b->dim + k] = cs_sum_scale(totals[k * b->n_slots].sum.level);
  slices_t slices;
  for (int column = 0; column < LANES * b->dim; column += LANES)
    slice_column(b, figure, column, scale + column, &slices);

  for (int k = 0; k < b->dim; k++) {
    uint64_t bins[CS_N_BINS] = {0}, seen = 0;
    for (int elt = 0; elt < LANES; elt++) {
      seen |= slices.seen[elt * b->dim + k];
      for (int bin = 0; bin < CS_N_BINS; bin++)
        bins[bin] += slices.bins[bin][elt * b->dim + k];
    }
    if (!(components >> k & 1) || !cs_sum_fits(seen))
      continue;
    for (int bin = 0; bin < CS_N_BINS; bin++)
      totals[k * b->n_slots].sum.bins[bin] += (int64_t)(bins[bin] - (uint64_t)b->n_elts * cs_bits(CS_ROUNDER(bin)));
    components &= ~(1U << k);
  }
  return components;
}

// Of each component of x, NaN apart.
CS_INLINE void find_extremes(const batch_t *b, double least[WIDEST_ROW], double most[WIDEST_ROW])
{
  const cs_index_t row = LANES * b->dim, in_rows = b->n_elts / LANES * row;
  for (int column = 0; column < row; column += LANES) {
    double low[LANES], high[LANES];
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      low[lane] = HUGE_VAL;
      high[lane] = -HUGE_VAL;
    }
    for (cs_index_t i = column; i < in_rows; i += row) {
      fetch_ahead(b, b->x + i);
#pragma omp simd
      for (int lane = 0; lane < LANES; lane++) {
        low[lane] = cs_least(b->x[i + lane], low[lane]);
        high[lane] = cs_most(b->x[i + lane], high[lane]);
      }
    }
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      least[column + lane] = low[lane];
      most[column + lane] = high[lane];
    }
  }
  for (int k = 0; k < b->dim; k++) {
    double low = least[k], high = most[k]; // NOLINT(clang-analyzer-core.uninitialized.Assign): k is in the row
    for (int elt = 1; elt < LANES; elt++) {
      low = cs_least(least[elt * b->dim + k], low);
      high = cs_most(most[elt * b->dim + k], high);
    }
    for (cs_index_t i = in_rows + k; i < b->n_elts * b->dim; i += b->dim) {
      low = cs_least(b->x[i], low);
      high = cs_most(b->x[i], high);
    }
    least[k] = low;
    most[k] = high;
  }
}

CS_INLINE void add_extremes(cs_total_t totals[], const batch_t *b)
{
  double least[WIDEST_ROW], most[WIDEST_ROW];
  find_extremes(b, least, most);
  for (int k = 0; k < b->dim; k++, totals += b->n_slots) {
    totals->least = cs_least(least[k], totals->least);
    totals->most = cs_most(most[k], totals->most);
  }
}

CS_INLINE void raise_levels(cs_total_t totals[], const batch_t *terms)
{
  double least[WIDEST_ROW], most[WIDEST_ROW];
  find_extremes(terms, least, most);
  for (int k = 0; k < terms->dim; k++, totals += terms->n_slots) {
    const int level = cs_sum_level(cs_exponent(cs_most(-least[k], cs_most(most[k], 0))));
    if (level > totals->sum.level)
      CS_SUM_RAISE(&totals->sum, level);
  }
}

static void add_not_finite(cs_sum_t *sum, const batch_t *terms, int component)
{
  CS_SUM_RAISE(sum, CS_NOT_FINITE);
  for (cs_index_t i = component; i < terms->n_elts * terms->dim; i += terms->dim)
    for (int bin = 0; bin < CS_N_BINS; bin++)
      sum->bins[bin] += cs_sum_counts(bin, terms->x[i]);
}

CS_INLINE void write_terms_of(batch_t b, cs_figure_t figure, double *restrict terms)
{
  for (cs_index_t i = 0; i < b.n_elts * b.dim; i++)
    terms[i] = term_at(&b, figure, i);
}

CS_VECTORIZED static void write_terms(const batch_t *b, cs_figure_t figure,
                                      double *restrict terms){WITH_FIGURE(figure, write_terms_of(*b, f, terms))}

// Levels seldom rise, so they are only sought after a failure. Then, and for a broken row, the terms are written out.
CS_INLINE void add_terms(cs_total_t totals[], const batch_t *b, cs_figure_t figure)
{
  unsigned left = (1U << b->dim) - 1;
  if (b->n_elts % LANES == 0 && (totals->sum.level > 0 || b->n_elts * b->dim > BATCH / 2))
    left = add_what_fits(totals, b, figure, left);
  if (!left)
    return;
  _Alignas(64) double values[BATCH];
  const batch_t terms = {(b->n_elts + LANES - 1) / LANES * LANES, b->dim, b->n_slots, .x = values};
  memset(values + (terms.n_elts - LANES) * b->dim, 0, sizeof(double[LANES]) * (size_t)b->dim);
  write_terms(b, figure, values);
  raise_levels(totals, &terms);
  for (left = add_what_fits(totals, &terms, CS_X, left); left; left &= left - 1)
    add_not_finite(&totals[__builtin_ctz(left) * b->n_slots].sum, &terms, __builtin_ctz(left));
}

CS_INLINE void add_figure_of(cs_total_t totals[], batch_t b, cs_figure_t figure)
{
  if (figure == CS_MIN)
    add_extremes(totals, &b);
  else
    add_terms(totals, &b, figure);
}

CS_VECTORIZED_WIDE static void add_figure(cs_total_t totals[], const batch_t *b, cs_figure_t figure)
{
  if (b->dim <= 1)
    add_figure_of(totals, (batch_t){b->n_elts, 1, 0, b->x, b->y, b->z}, figure);
  else
    add_figure_of(totals, *b, figure);
}

// Moves each element as two pieces of a constant width, which may overlap.
CS_INLINE void gather(int n, const cs_lnum_t ids[], int dim, int width, const double *array, double *restrict buffer)
{
  for (int i = 0; i < n; i++, buffer += dim) {
    const double *element = array + (cs_index_t)ids[i] * dim;
    memcpy(buffer, element, (size_t)width * sizeof *buffer);
    memcpy(buffer + dim - width, element + dim - width, (size_t)width * sizeof *buffer);
  }
}

// The n elements from first on, side by side: where they are, or else in the buffer.
CS_INLINE const double *line_up(const cs_real_t *array, int dim, const cs_lnum_t *ids, cs_index_t first, int n,
                                double *restrict buffer)
{
  if (!array || !ids)
    return array ? array + first * dim : NULL;
  if (dim == 1)
    gather(n, ids + first, 1, 1, array, buffer);
  else if (dim <= 4)
    gather(n, ids + first, dim, 2, array, buffer);
  else if (dim <= 8)
    gather(n, ids + first, dim, 4, array, buffer);
  else
    gather(n, ids + first, dim, 8, array, buffer);
  return buffer;
}

enum { QUAD = 4 };

// Gives each component its element's weight. It writes whole quads, so the buffer needs room for one more.
CS_INLINE const double *spread(const double *weights, int dim, int n, double *restrict buffer)
{
  if (!weights || dim == 1)
    return weights;
  for (cs_index_t i = 0; i < n; i++) {
    const double quad[QUAD] = {weights[i], weights[i], weights[i], weights[i]};
    for (int k = 0; k < CS_MAX_DIM; k += QUAD)
      if (k < dim)
        memcpy(buffer + i * dim + k, quad, sizeof quad);
  }
  return buffer;
}

// The squares of norms are known better than by squaring them.
static void add_figures(cs_total_t *totals, const batch_t *batch, const double *squares, unsigned figures)
{
  for (; figures; figures &= figures - 1) {
    const cs_figure_t figure = (cs_figure_t)__builtin_ctz(figures);
    if (squares && (figure == CS_XX || figure == CS_XXY))
      add_figure(totals++, &(batch_t){batch->n_elts, 1, 0, squares, batch->y, NULL}, figure == CS_XX ? CS_X : CS_XY);
    else
      add_figure(totals++, batch, figure);
  }
}

CS_VECTORIZED static void add_batch(const cs_reduction_t *r, cs_index_t first, int n, cs_total_t *totals)
{
  _Alignas(64) double listed[BATCH], weights[BATCH], spread_weights[BATCH + QUAD], squares[BATCH / 3], norms[BATCH / 3];
  const double *x = line_up(r->x, r->dim, r->x_ids, first, n, listed),
               *y = line_up(r->y, 1, r->y_ids, first, n, weights);
  const batch_t batch = {n, r->dim, r->n_slots, x, spread(y, r->dim, n, spread_weights), r->z ? r->z + first : NULL};
  add_figures(totals, &batch, NULL, r->figures);
  if (!r->with_norm)
    return;
  for (int i = 0; i < n; i++, x += 3) {
    squares[i] = x[0] * x[0] + x[1] * x[1] + x[2] * x[2];
    norms[i] = sqrt(squares[i]);
  }
  add_figures(totals + batch.dim * batch.n_slots, &(batch_t){n, 1, 0, norms, y, NULL}, squares, r->figures);
}

typedef struct {
  const cs_reduction_t *reduction;
  cs_total_t *totals;
  pthread_mutex_t lock;
} job_t;

static void add_range(const cs_reduction_t *reduction, int64_t begin, int64_t end, cs_total_t totals[])
{
  const int most = BATCH / LANES / reduction->dim * LANES;
  for (int64_t first = begin; first < end; first += most)
    add_batch(reduction, first, end - first < most ? (int)(end - first) : most, totals);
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
  if (reduction->n_elts <= BATCH / 2)
    add_range(reduction, 0, reduction->n_elts, totals);
  else // a term costs as much as moving 16 bytes
    cs_share_out(reduction->n_elts, 16 * (size_t)CS_N_TOTALS(reduction), add_share,
                 &(job_t){reduction, totals, PTHREAD_MUTEX_INITIALIZER});
}
