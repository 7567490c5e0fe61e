// A GPU's reduction for the host, which watches pinned memory for the totals: that spares a copy and a synchronisation.
#include <sched.h>

#include "base/gpu.h"
#include "base/reduction.h"

enum { LOOKS_BETWEEN_POLLS = 1 << 17 }; // a poll takes microseconds, and only serves to notice a failure

static cs_status_t await(cs_stream_t *stream, const int64_t *word)
{
  for (bool idle = false;; sched_yield()) {
    for (int look = 0; look < LOOKS_BETWEEN_POLLS; look++)
      if (__atomic_load_n(word, __ATOMIC_ACQUIRE) != CS_NO_WORD)
        return CS_OK;
    if (idle)
      return cs_fail(CS_ERROR_DEVICE, "the GPU ended its work without a result");
    CS_TRY(CS_GPU(cs_gpu_stream_poll(stream, &idle)));
  }
}

void cs_empty_letters(cs_letter_t letters[], int n)
{
  for (int k = 0; k < n; k++)
    for (int w = 0; w < 2 * CS_RECORD_WORDS; w++)
      letters[k].word[w] = CS_NO_WORD;
}

cs_status_t cs_watch_reduce(cs_stream_t *stream, const cs_reduction_t *reduction, cs_total_t totals[])
{
  int n_letters = 0;
  CS_TRY(CS_GPU(cs_gpu_reduce(stream, reduction, NULL, &n_letters)));
  const cs_letter_t *letter = stream->mailbox;
  for (int row = 0; row < n_letters; row++)
    for (int k = 0; k < CS_N_TOTALS(reduction); k++, letter++) {
      for (int w = 0; w < 2 * CS_RECORD_WORDS; w++)
        CS_TRY(await(stream, &letter->word[w]));
      cs_total_t part =
          cs_total_of_letter(cs_holds_extremes(reduction->figures, reduction->n_slots, k % reduction->n_slots), letter);
      cs_total_merge(&totals[k], &part);
    }
  cs_empty_letters(stream->mailbox, n_letters * CS_N_TOTALS(reduction));
  return CS_OK;
}
