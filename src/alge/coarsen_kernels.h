#pragma once

#include "alge/rows.h"

// A point is fine, coarse, or has a weight between the two while it is undecided.
enum { POINT_FINE = 0, POINT_COARSE = INT32_MAX };

enum { MAX_WEIGHTS = 4, WEIGHT_UNITS = 256 };

typedef struct {
  cs_rows_t made, rows;
  cs_columns_t columns, coarse;
  const float *row_sum, *threshold;
  bool may_repeat;
  int *state, *next;
  double *n_undecided;
  cs_gnum_t first_id, *coarse_id;
  float *to_coarse; // the sum of a row's strong couplings to coarse points
  cs_rows_t weights;
} coarsen_args_t;

CS_INLINE uint32_t coarsen_hash(uint64_t key)
{
  key = (key + 1) * 0x9e3779b97f4a7c15U;
  key = (key ^ key >> 29) * 0xbf58476d1ce4e5b9U;
  return (uint32_t)((key ^ key >> 32) * 0x94d049bb133111ebU >> 32);
}

// Whether the point at one end of an entry depends strongly on the other. The matrix is symmetric, so either end may
// ask.
CS_INLINE bool coarsen_depends(const coarsen_args_t *a, cs_index_t point, cs_lnum_t entry)
{
  return -a->rows.value[entry] >= a->threshold[point];
}

// The coarse points are a parallel modified independent set (De Sterck, Yang and Heys, 2006).
CS_KERNEL(coarsen_weigh, coarsen_args_t, a, i)
{
  int n_dependants = 0;
  CS_FOR_ENTRIES(a->rows, i, e)
    n_dependants += coarsen_depends(a, a->rows.column[e], e);
  const int luck = (int)(coarsen_hash(a->columns.first + (cs_gnum_t)i) >> 8);
  a->state[i] = n_dependants == 0 || a->threshold[i] == INFINITY
                    ? POINT_FINE
                    : (n_dependants < 126 ? n_dependants : 126) << 24 | luck;
  if (a->may_repeat && a->rows.start[i + 1] - a->rows.start[i] > CS_LONG_ROW) // too long for coarsen_merged
    a->state[i] = POINT_COARSE;
}

CS_KERNEL(coarsen_elect, coarsen_args_t, a, i)
{
  const int weight = a->state[i];
  bool wins = weight != POINT_FINE && weight != POINT_COARSE;
  for (cs_lnum_t e = a->rows.start[i]; wins && e < a->rows.start[i + 1]; e++) {
    const cs_lnum_t j = a->rows.column[e];
    if (a->state[j] > weight && a->state[j] != POINT_COARSE)
      wins = !coarsen_depends(a, i, e) && !coarsen_depends(a, j, e);
  }
  a->next[i] = wins ? POINT_COARSE : weight;
}

CS_REDUCTION(coarsen_yield, coarsen_args_t, a, i, total, 1, 0)
{
  int state = a->next[i];
  if (state != POINT_FINE && state != POINT_COARSE)
    for (cs_lnum_t e = a->rows.start[i]; state != POINT_FINE && e < a->rows.start[i + 1]; e++)
      if (coarsen_depends(a, i, e) & (a->next[a->rows.column[e]] == POINT_COARSE))
        state = POINT_FINE;
  a->state[i] = state;
  total[0] += state != POINT_FINE && state != POINT_COARSE;
}

CS_FINISH(coarsen_yield, a, total)
{
  *a->n_undecided = total[0];
}

CS_KERNEL(coarsen_flag, coarsen_args_t, a, i)
{
  a->next[i] = a->state[i] == POINT_COARSE;
}

#define NO_COARSE_ID UINT64_MAX

CS_KERNEL(coarsen_number, coarsen_args_t, a, i)
{
  a->coarse_id[i] = a->state[i] == POINT_COARSE ? a->first_id + (cs_gnum_t)a->next[i] : NO_COARSE_ID;
}

// The strong coupling of a row to an entry's column, which the row may name more than once: zero after the first.
CS_INLINE float coarsen_merged(const coarsen_args_t *a, cs_index_t i, cs_lnum_t entry)
{
  if (!a->may_repeat)
    return -a->rows.value[entry];
  float sum = 0;
  CS_FOR_ENTRIES(a->rows, i, e)
    if (a->rows.column[e] == a->rows.column[entry] && coarsen_depends(a, i, e)) {
      if (e < entry)
        return 0;
      sum -= a->rows.value[e];
    }
  return sum;
}

// Direct interpolation: a fine point is the mean of the coarse points that it depends on, weighted by its entries.
CS_KERNEL(coarsen_direct, coarsen_args_t, a, i)
{
  cs_lnum_t at = cs_row_open(&a->made, i);
  float sum = 0;
  if (a->coarse_id[i] != NO_COARSE_ID)
    at = cs_row_put(&a->made, at, cs_column_of(&a->coarse, a->coarse_id[i]), 1);
  else
    CS_FOR_ENTRIES(a->rows, i, e) {
      const cs_gnum_t id = coarsen_depends(a, i, e) ? a->coarse_id[a->rows.column[e]] : NO_COARSE_ID;
      const float coupling = id != NO_COARSE_ID ? coarsen_merged(a, i, e) : 0;
      if (coupling > 0)
        at = cs_row_put(&a->made, at, cs_column_of(&a->coarse, id), a->made.column ? coupling / a->to_coarse[i] : 0);
      sum += coupling;
    }
  if (!a->made.column)
    a->to_coarse[i] = sum;
  cs_row_close(&a->made, i, at);
}

// What extends the direct interpolation: a fine point takes from all that it depends on. A fine neighbour counts for
// less, by the part of it that leans back on this point ("extended+i": De Sterck, Falgout, Nolting and Yang, 2008).
CS_KERNEL(coarsen_reach, coarsen_args_t, a, i)
{
  cs_lnum_t at = cs_row_open(&a->made, i);
  if (a->coarse_id[i] != NO_COARSE_ID)
    at = cs_row_put(&a->made, at, (cs_lnum_t)i, 1);
  else
    CS_FOR_ENTRIES(a->rows, i, e) {
      const cs_lnum_t j = a->rows.column[e];
      const float coupling = -a->rows.value[e], onward = a->to_coarse[j];
      const float counted = onward > 0 ? onward : 1, lost = onward > 0 ? coupling : 0;
      at = cs_row_put_if(&a->made, i, at, coarsen_depends(a, i, e), j, coupling * (counted / (counted + lost)));
    }
  cs_row_close(&a->made, i, at);
}

// What a row's weights must add up to: one, less what leaks to a boundary or to points that have no coarse part.
CS_INLINE float coarsen_total(const coarsen_args_t *a, cs_index_t i)
{
  if (a->coarse_id[i] != NO_COARSE_ID)
    return 1;
  float kept = 0, lost = a->row_sum[i] > 0 ? a->row_sum[i] : 0;
  CS_FOR_ENTRIES(a->rows, i, e)
    if (coarsen_depends(a, i, e))
      *(a->threshold[a->rows.column[e]] == INFINITY ? &lost : &kept) -= a->rows.value[e];
  return kept > 0 ? kept / (kept + lost) : 0;
}

typedef struct {
  uint64_t rank; // the weight's bits, then a hash that breaks ties without a bias
  cs_lnum_t column;
  float weight;
} candidate_t;

CS_INLINE void coarsen_choose(const coarsen_args_t *a, cs_index_t i, candidate_t best[MAX_WEIGHTS])
{
  CS_FOR_ENTRIES(a->weights, i, e) {
    candidate_t candidate = {0, a->weights.column[e], a->weights.value[e]};
    uint32_t bits;
    memcpy(&bits, &candidate.weight, sizeof bits);
    const cs_gnum_t pair = (a->columns.first + (cs_gnum_t)i) << 32 ^ cs_column_id(&a->coarse, candidate.column);
    candidate.rank = (uint64_t)((bits + 128) >> 8) << 32 | coarsen_hash(pair);
    CS_UNROLL
    for (int k = 0; k < MAX_WEIGHTS; k++)
      if (candidate.rank > best[k].rank) {
        const candidate_t displaced = best[k];
        best[k] = candidate;
        candidate = displaced;
      }
  }
}

// Keeps the largest weights, in whole units that add up to the total: so constants are interpolated exactly.
// They take the first places of their row. Returns how many there are.
CS_INLINE cs_lnum_t coarsen_cut(const coarsen_args_t *a, cs_index_t i)
{
  candidate_t best[MAX_WEIGHTS] = {{0, 0, 0}};
  coarsen_choose(a, i, best);
  float sum = 0;
  CS_UNROLL
  for (int k = 0; k < MAX_WEIGHTS; k++)
    sum += best[k].weight;
  const float all = sum > 0 ? rintf(coarsen_total(a, i) * WEIGHT_UNITS) : 0;
  float left = all;
  CS_UNROLL
  for (int k = MAX_WEIGHTS - 1; k >= 0; k--)
    left -= best[k].weight = k == 0 || left == 0 ? left : rintf(all * (best[k].weight / sum));

  cs_lnum_t n = 0;
  CS_UNROLL
  for (int k = 0; k < MAX_WEIGHTS; k++) {
    int place = 0;
    CS_UNROLL
    for (int other = 0; other < MAX_WEIGHTS; other++)
      place += best[other].weight > 0 && best[other].column < best[k].column;
    if (best[k].weight > 0)
      cs_row_put(&a->weights, a->weights.start[i] + place, best[k].column, best[k].weight / WEIGHT_UNITS), n++;
  }
  return n;
}

CS_KERNEL(coarsen_truncate, coarsen_args_t, a, i)
{
  if (!a->made.column) {
    cs_row_close(&a->made, i, coarsen_cut(a, i));
    return;
  }
  cs_lnum_t from = a->weights.start[i];
  CS_FOR_ENTRIES(a->made, i, e)
    cs_row_put(&a->made, e, a->weights.column[from], a->weights.value[from]), from++;
}
