// The partition of the cells' graph, by PT-Scotch.
#pragma once

#include "mesh/piece.h"

// Chooses a rank for each cell. In a build without PT-Scotch each stays where it is. Collective.
cs_status_t cs_cut_graph(const cs_input_t *input, const cs_piece_t *piece, int ranks[]);
