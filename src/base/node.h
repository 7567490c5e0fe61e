// This rank's place on its node, as the launcher tells it. No MPI call is made, so local calls may ask.
#pragma once

#include "cellstride/cs_parall.h"

CS_BEGIN_DECLS

int cs_node_rank(void);
int cs_node_n_ranks(void);

CS_END_DECLS
