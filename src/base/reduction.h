// The one reduction behind all sums, dots and statistics of the array calls: a set of figures of up to three arrays.
#pragma once

#include "base/sum.h"

CS_BEGIN_DECLS

// The sums of these terms, and then the extremes of x.
typedef enum { CS_X, CS_ABS_X, CS_XX, CS_Y, CS_YY, CS_XY, CS_XZ, CS_YZ, CS_XXY, CS_XYZ, CS_MIN, CS_MAX } cs_figure_t;

enum {
  CS_MAX_DIM = 10,
  CS_MAX_SLOTS = 6, // of one reduction: each sum has one, in the order above, and the extremes share the last
  CS_MAX_ARRAY_TOTALS = CS_MAX_DIM * CS_MAX_SLOTS,
  CS_READS_Y = 1 << CS_Y | 1 << CS_YY | 1 << CS_XY | 1 << CS_YZ | 1 << CS_XXY | 1 << CS_XYZ,
  CS_READS_Z = 1 << CS_XZ | 1 << CS_YZ | 1 << CS_XYZ
};

// x has dim components, each with figures of its own; y has one scalar an element. With z, dim is 1 and there is no
// list.
typedef struct {
  cs_lnum_t n_elts;
  int dim;
  bool with_norm;   // dim is 3, and the Euclidean norm is a fourth component
  unsigned figures; // a bit for each, with CS_MIN's standing for both extremes
  int n_slots;
  const cs_real_t *x, *y, *z;
  const cs_lnum_t *x_ids, *y_ids; // NULL for 0, 1, 2... Where x has a list, y has the same
} cs_reduction_t;

// What a slot of a component holds, which is either.
typedef struct {
  cs_sum_t sum;
  double least, most;
} cs_total_t;

// Where the figures go, in their order: one value for each component.
typedef struct {
  double *figure[CS_MAX_SLOTS + 1];
} cs_outputs_t;

// xx is x * x, or for a norm the sum of which x is the root.
CS_INLINE double cs_term(cs_figure_t figure, double x, double xx, double y, double z)
{
  switch (figure) {
  case CS_ABS_X:
    return fabs(x);
  case CS_XX:
    return xx;
  case CS_Y:
    return y;
  case CS_YY:
    return y * y;
  case CS_XY:
    return x * y;
  case CS_XZ:
    return x * z;
  case CS_YZ:
    return y * z;
  case CS_XXY:
    return xx * y;
  case CS_XYZ:
    return x * z * y;
  default:
    return x;
  }
}

// These pass over a NaN value.
CS_INLINE double cs_least(double value, double least)
{
  return value < least ? value : least;
}

CS_INLINE double cs_most(double value, double most)
{
  return value > most ? value : most;
}

CS_INLINE cs_total_t cs_total_of_none(void)
{
  const cs_total_t none = {{0, {0, 0, 0}}, HUGE_VAL, -HUGE_VAL};
  return none;
}

CS_INLINE void cs_total_merge(cs_total_t *total, cs_total_t *other)
{
  CS_SUM_MERGE(&total->sum, &other->sum);
  total->least = cs_least(other->least, total->least);
  total->most = cs_most(other->most, total->most);
}

// A block of GPU threads hands a total on as a record: a level and its bins, or the bits of the extremes. No word is
// CS_NO_WORD, so whoever watches a record knows word by word what has arrived.
enum { CS_RECORD_WORDS = 4, CS_MAX_BLOCKS = 192, CS_LOW_BITS = 44 };
#define CS_NO_WORD INT64_MIN

// The merge of many blocks' records, whose bins may need more than 64 bits: a record, then one in units of
// 2^CS_LOW_BITS.
typedef struct cs_letter {
  int64_t word[2 * CS_RECORD_WORDS];
} cs_letter_t;

void cs_empty_letters(cs_letter_t letters[], int n);

CS_INLINE cs_total_t cs_total_of_letter(bool extremes, const cs_letter_t *letter)
{
  const int64_t *low = letter->word, *high = low + CS_RECORD_WORDS;
  cs_total_t total = cs_total_of_none();
  if (extremes) {
    total.least = cs_from_bits((uint64_t)low[0]);
    total.most = cs_from_bits((uint64_t)low[1]);
  } else {
    total.sum.level = (int)low[0];
    for (int bin = 0; bin < CS_N_BINS; bin++)
      total.sum.bins[bin] = (__int128)high[1 + bin] * ((int64_t)1 << CS_LOW_BITS) + low[1 + bin];
  }
  return total;
}

CS_INLINE bool cs_holds_extremes(unsigned figures, int n_slots, int slot)
{
  return figures >> CS_MIN && slot == n_slots - 1;
}

// Adding zero makes -0 into 0: which of the two is met first depends on the order.
CS_INLINE void cs_total_write(const cs_total_t *total, bool extremes, double *const outputs[], int component)
{
  outputs[0][component] = extremes ? total->least + 0.0 : cs_sum_round(&total->sum);
  if (extremes)
    outputs[1][component] = total->most + 0.0;
}

#define CS_N_TOTALS(reduction) (((reduction)->dim + (reduction)->with_norm) * (reduction)->n_slots)

// Both take totals of none, which go component by component and then slot by slot.
void cs_host_reduce(const cs_reduction_t *reduction, cs_total_t totals[]);
cs_status_t cs_watch_reduce(cs_stream_t *stream, const cs_reduction_t *reduction, cs_total_t totals[]);

// Queues one launch. Without outputs, it posts n_letters rows of letters in the stream's mailbox, with one for each
// total in a row.
cs_status_t cs_gpu_reduce(cs_stream_t *stream, const cs_reduction_t *reduction, const cs_outputs_t *outputs,
                          int *n_letters);

CS_END_DECLS
