// Makes cells out of their sides.
#pragma once

#include "mesh/input.h"

// Each element of sides is one of the cell with its id, anticlockwise from outside, and a rank has all of a cell's.
// Fills the input's cells and side patches, knowing the standard shapes among them. Ids must run from 0 with no gap.
// Collective.
cs_status_t cs_gather_polyhedra(const cs_buffer_t *sides, cs_input_t *input);
