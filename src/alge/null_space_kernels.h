#pragma once

#include "alge/matrix_view.h"

// Finding regions. A rank's rows are joined into parts by union-find, each under its lowest row. A part has a label,
// and the parts of a region agree on the highest.

enum { LABEL_NONE = -1, LABEL_ANCHORED = INT32_MAX }; // anchored: a row's sum is not zero

typedef struct {
  cs_matrix_view_t matrix;
  cs_lnum_t n_rows, first;
  cs_lnum_t *root, *number, *label, *row_label; // number and label are those of roots
  double *n_raised;
} region_args_t;

CS_KERNEL(region_start, region_args_t, a, i)
{
  cs_lnum_t lowest = (cs_lnum_t)i;
  CS_FOR_SLOTS(a->matrix.slices, i, slot)
    if (a->matrix.slices.column[slot] < lowest && a->matrix.value[slot] != 0)
      lowest = a->matrix.slices.column[slot];
  a->root[i] = lowest;
}

// Halves the path as it goes.
CS_INLINE cs_lnum_t region_find(cs_lnum_t root[], cs_lnum_t i)
{
  for (;;) {
    const cs_lnum_t parent = cs_atomic_load(&root[i]), grandparent = cs_atomic_load(&root[parent]);
    if (parent == grandparent)
      return parent;
    cs_atomic_store(&root[i], grandparent);
    i = grandparent;
  }
}

CS_KERNEL(region_join, region_args_t, a, i)
{
  cs_lnum_t own = region_find(a->root, (cs_lnum_t)i);
  CS_FOR_SLOTS(a->matrix.slices, i, slot) {
    const cs_lnum_t j = a->matrix.slices.column[slot];
    if (j >= a->n_rows || a->matrix.value[slot] == 0 || cs_atomic_load(&a->root[j]) == own)
      continue;
    for (cs_lnum_t other = region_find(a->root, j); other != own;) {
      const cs_lnum_t high = own > other ? own : other;
      own = own > other ? other : own;
      other = cs_atomic_swap_if(&a->root[high], high, own) == high ? own : region_find(a->root, high);
    }
  }
}

CS_KERNEL(region_settle, region_args_t, a, i)
{
  a->row_label[i] = region_find(a->root, (cs_lnum_t)i);
  a->number[i] = a->row_label[i] == i;
}

// Each counted root is labelled with its number over all ranks.
CS_KERNEL(region_label, region_args_t, a, i)
{
  a->label[i] = a->number[i + 1] > a->number[i] ? a->first + a->number[i] : LABEL_NONE;
}

CS_KERNEL(region_anchor, region_args_t, a, i)
{
  if (cs_matrix_row_sum(&a->matrix, i) != 0)
    cs_atomic_store(&a->label[a->root[i]], LABEL_ANCHORED);
}

CS_KERNEL(region_publish, region_args_t, a, i)
{
  a->row_label[i] = a->label[a->root[i]];
}

CS_REDUCTION(region_raise, region_args_t, a, i, total, 1, 0)
{
  CS_FOR_SLOTS(a->matrix.slices, i, slot) {
    const cs_lnum_t j = a->matrix.slices.column[slot];
    if (j >= a->n_rows && a->matrix.value[slot] != 0 && a->row_label[j] > a->row_label[i]) {
      cs_atomic_max(&a->label[a->root[i]], a->row_label[j]);
      total[0]++;
    }
  }
}

CS_FINISH(region_raise, a, total)
{
  *a->n_raised = total[0];
}

// A singular region has one part that kept its own label.
CS_KERNEL(region_elect, region_args_t, a, i)
{
  a->row_label[i] = a->root[i] == i && a->label[i] == a->first + a->number[i];
}

// Taking out means. Sums by region are in fixed point, so that they can be atomic and still repeat.

typedef struct {
  cs_lnum_t n_rows;
  const cs_lnum_t *region;
  int64_t *sums;
  const int64_t *sizes;
  double *v, *scalar, *removed; // the scalar is the mean of everything, or the unit of the sums
} mean_args_t;

CS_REDUCTION(mean_survey, mean_args_t, a, i, total, 3, 0)
{
  total[0] += a->v[i];
  total[1] += 1;
  total[2] += a->region && a->region[i] >= 0 ? fabs(a->v[i]) : 0;
}

CS_FINISH(mean_survey, a, total)
{
  *a->scalar = a->region ? fmax(total[2] * 0x1p-62, DBL_MIN) : total[0] / total[1];
  if (a->removed && !a->region)
    *a->removed = fabs(*a->scalar) * sqrt(total[1]);
}

enum { MEAN_RUN = 32 };

// An index takes one lane of MEAN_RUN slices, and adds once for each run of rows of the same region. Without v it
// counts them.
CS_KERNEL(mean_sum, mean_args_t, a, i)
{
  const cs_index_t first = i / CS_SLICE * CS_SLICE * MEAN_RUN + i % CS_SLICE;
  double sum = 0;
  for (int k = 0; k < MEAN_RUN && first + (cs_index_t)k * CS_SLICE < a->n_rows; k++) {
    const cs_index_t row = first + (cs_index_t)k * CS_SLICE, next = row + CS_SLICE;
    const cs_lnum_t region = a->region[row];
    if (region < 0)
      continue;
    sum += a->v ? a->v[row] : 1;
    if (k + 1 < MEAN_RUN && next < a->n_rows && a->region[next] == region)
      continue;
    const double units = a->v ? rint(sum / *a->scalar) : sum;
    cs_atomic_add_64(&a->sums[region], isfinite(units) ? (int64_t)units : 0);
    sum = 0;
  }
}

CS_KERNEL(mean_subtract_one, mean_args_t, a, i)
{
  a->v[i] -= *a->scalar;
}

CS_REDUCTION(mean_subtract, mean_args_t, a, i, total, 1, 0)
{
  const cs_lnum_t region = a->region[i];
  const double mean = region < 0 ? 0 : (double)a->sums[region] * *a->scalar / (double)a->sizes[region];
  a->v[i] -= mean;
  total[0] += mean * mean;
}

CS_FINISH(mean_subtract, a, total)
{
  if (a->removed)
    *a->removed = sqrt(total[0]);
}
