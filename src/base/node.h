// This rank's place on its node, as the launcher tells it, and its threads. No MPI call is made, so local calls may
// ask.
#pragma once

#include "cellstride/cs_parall.h"

CS_BEGIN_DECLS

int cs_node_rank(void);
int cs_node_n_ranks(void);

typedef void cs_range_work_t(void *context, int64_t begin, int64_t end);

// Deals n items out to this rank's threads, a range each, where they move enough bytes to be worth it.
void cs_share_out(int64_t n, size_t bytes_each, cs_range_work_t *work, void *context);

CS_END_DECLS
