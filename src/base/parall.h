// Reproducible totals over ranks.
#pragma once

#include "base/reduction.h"

enum { CS_MOST_MERGED = 255 };

// Merges each rank's n totals, in one message that also does the work of cs_agree(status).
cs_status_t cs_merge_over_ranks(cs_status_t status, int n, cs_total_t totals[]);
