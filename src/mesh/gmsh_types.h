// Gmsh's element types.
#pragma once

#include "cellstride/cs_defs.h"

// The shape of a type, 0 for a point, and its number of nodes, of which the corners come first. False if it is unknown.
bool cs_gmsh_type(int64_t type, int *shape, int *n_nodes);
