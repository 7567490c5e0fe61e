#pragma once

#include "base/kernel.h"
#include "mesh/halo.h"

// Elements of any type move as words. In a message, each element has those of all the arrays in turn.
typedef uint32_t __attribute__((may_alias)) halo_word_t;

typedef struct {
  int n_words; // in an element of a message
  cs_halo_array_t arrays[CS_HALO_MAX_ARRAYS];
  const cs_lnum_t *sent_ids;
  cs_lnum_t n_owned;
  halo_word_t *message;
} halo_args_t;

CS_INLINE halo_word_t *halo_word(const halo_args_t *a, cs_index_t element, int word)
{
  const cs_halo_array_t *array = a->arrays;
  size_t byte = (size_t)word * sizeof(halo_word_t);
  for (; byte >= array->size; array++)
    byte -= array->size;
  return (halo_word_t *)((char *)array->values + (size_t)element * array->size + byte);
}

CS_KERNEL_FOR(halo_pack, halo_args_t, a, i, n_words, 1, 2, 6, CS_ANY)
{
  a->message[i] = *halo_word(a, a->sent_ids[i / n_words], (int)(i % n_words));
}

CS_KERNEL_FOR(halo_unpack, halo_args_t, a, i, n_words, 1, 2, 6, CS_ANY)
{
  *halo_word(a, a->n_owned + i / n_words, (int)(i % n_words)) = a->message[i];
}
