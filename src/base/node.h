// This rank's place on its node, as the launcher tells it, and its threads. No MPI call is made, so local calls may
// ask.
#pragma once

#include "cellstride/cs_parall.h"

CS_BEGIN_DECLS

int cs_node_rank(void);

typedef void cs_range_work_t(void *context, int64_t begin, int64_t end);

enum { CS_LEAST_SHARE = 256 << 10 }; // bytes that pay for waking a thread

void cs_share_out_ranges(int64_t n, int64_t most_ranges, cs_range_work_t *work, void *context);

// Deals n items out to this rank's threads, a range each, where they move enough bytes to be worth it.
static inline void cs_share_out(int64_t n, size_t bytes_each, cs_range_work_t *work, void *context)
{
  const int64_t shares = n * (int64_t)bytes_each / CS_LEAST_SHARE;
  if (shares > 1)
    cs_share_out_ranges(n, shares, work, context);
  else
    work(context, 0, n);
}

CS_END_DECLS
