#pragma once

#include "base/kernel.h"

// Elements of any type move as words.
typedef uint32_t __attribute__((may_alias)) halo_word_t;

typedef struct {
  int n_words; // in an element
  const cs_lnum_t *elt_ids;
  const halo_word_t *array;
  halo_word_t *packed;
} halo_pack_args_t;

CS_KERNEL_FOR(halo_pack, halo_pack_args_t, a, i, n_words, 1, 2, 6, CS_ANY)
{
  a->packed[i] = a->array[(cs_index_t)a->elt_ids[i / n_words] * n_words + i % n_words];
}
