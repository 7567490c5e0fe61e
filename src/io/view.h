// Where to look at a flow.
#pragma once

#include "io/case.h"
#include "io/cut.h"

enum { CS_MAX_VIEWS = 2 };

// The first is of the whole mesh. A second is a close-up of a body that is small in it, by choice one of forces.
// Collective.
cs_status_t cs_views_choose(const cs_channels_t *fields, const cs_boundary_list_t *forces, cs_view_t views[], int *n);
