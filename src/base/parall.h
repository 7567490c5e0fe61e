// Reproducible totals over ranks.
#pragma once

#include "base/reduction.h"

enum { CS_N_MERGED = 2 };

// Merges each rank's totals, in one message that also does the work of cs_agree(status).
cs_status_t cs_merge_over_ranks(cs_status_t status, cs_total_t totals[CS_N_MERGED]);
