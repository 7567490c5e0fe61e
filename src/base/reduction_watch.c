// A GPU's reduction for the host. The blocks post their records in pinned memory and the host merges them as they come,
// which spares a second pass on the GPU, a copy and a synchronisation.
#include <sched.h>

#include "base/gpu.h"
#include "base/reduction.h"

enum { LOOKS_BETWEEN_POLLS = 1 << 17 }; // a poll takes microseconds, and only serves to notice a failure

static cs_status_t await(cs_stream_t *stream, const volatile int64_t *word)
{
  for (bool idle = false;; sched_yield()) {
    for (int look = 0; look < LOOKS_BETWEEN_POLLS; look++)
      if (*word != CS_NO_WORD)
        return CS_OK;
    if (idle)
      return cs_fail(CS_ERROR_DEVICE, "the GPU ended its work without a result");
    CS_TRY(CS_GPU(cs_gpu_stream_poll(stream, &idle)));
  }
}

cs_status_t cs_watch_reduce(cs_stream_t *stream, const cs_reduction_t *reduction, cs_total_t totals[])
{
  int n_blocks = 0;
  CS_TRY(CS_GPU(cs_gpu_reduce(stream, reduction, NULL, &n_blocks)));
  const int n_slots = CS_N_SLOTS(reduction);
  volatile int64_t *word = stream->mailbox;
  for (int k = 0; k < CS_N_TOTALS(reduction); k++) {
    const bool extremes = cs_holds_extremes(reduction->figures, n_slots, k % n_slots);
    for (int block = 0; block < n_blocks; block++) {
      int64_t record[CS_RECORD_WORDS];
      for (int w = 0; w < CS_RECORD_WORDS; w++, word++) {
        if (*word == CS_NO_WORD)
          CS_TRY(await(stream, word));
        record[w] = *word;
      }
      cs_total_add_record(&totals[k], extremes, record);
    }
  }
  // Only now, so that the host does not take a line from a GPU that is still writing to it.
  for (int64_t *used = stream->mailbox; used < word; used++)
    *used = CS_NO_WORD;
  return CS_OK;
}
