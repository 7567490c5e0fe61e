// Foresees the size of a Gmsh mesh, whose headers count nodes and elements, but not cells. The calls that return a
// status refuse a mesh for which there is no room.
#pragma once

#include "mesh/input.h"

// Zeros, but for the input, make an empty tally.
typedef struct {
  const cs_input_t *input;
  int64_t n_nodes, n_elements_left;
  cs_real_3_t first_point;
  bool varies[3];             // each coordinate
  int64_t n_cells, n_repeats; // so far, until there are enough to judge by
} cs_gmsh_tally_t;

// Each takes the count of a header.
cs_status_t cs_tally_expect_nodes(cs_gmsh_tally_t *tally, int64_t n);
cs_status_t cs_tally_expect_elements(cs_gmsh_tally_t *tally, int64_t n);

void cs_tally_node(cs_gmsh_tally_t *tally, const cs_real_t point[3]);
cs_status_t cs_tally_element(cs_gmsh_tally_t *tally, int shape, bool is_repeat);
