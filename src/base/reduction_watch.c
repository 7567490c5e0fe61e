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

cs_status_t cs_watch_reduce(cs_stream_t *stream, const cs_reduction_t *reduction, cs_total_t totals[])
{
  CS_TRY(CS_GPU(cs_gpu_reduce(stream, reduction, NULL)));
  const int n_slots = reduction->n_slots, n_totals = CS_N_TOTALS(reduction);
  int64_t *words = stream->mailbox;
  for (int w = 0; w < 2 * CS_RECORD_WORDS * n_totals; w++)
    CS_TRY(await(stream, words + w));
  for (int k = 0; k < n_totals; k++) {
    totals[k] = cs_total_of_records(cs_holds_extremes(reduction->figures, n_slots, k % n_slots), words,
                                    words + CS_RECORD_WORDS);
    for (int w = 0; w < 2 * CS_RECORD_WORDS; w++)
      *words++ = CS_NO_WORD;
  }
  return CS_OK;
}
