// Whether the ranks have room for a mesh, asked as soon as its size is known.
#pragma once

#include "base/error.h"
#include "cellstride/cs_mesh.h"

typedef struct {
  int n_ranks;
  double host_bytes, gpu_bytes;          // of the rank that has least; no GPU's if the mesh is to be used on the host
  double bytes_per_cell, bytes_per_side; // that the caller will need too
} cs_room_t;

// Of a whole mesh, or less. Words are the entries of the cells' lists of vertices.
typedef struct {
  double n_vertices, n_cells, n_sides, n_words;
  double bytes_read; // that a reader holds at once
} cs_mesh_size_t;

// So many cells of one standard shape.
cs_mesh_size_t cs_size_of_cells(int shape, double n_cells, double n_vertices);

// Collective.
cs_status_t cs_room_measure(const cs_mesh_options_t *options, cs_room_t *room);

// Any one rank may ask. The second refuses the named mesh, saying how many ranks would do.
bool cs_room_holds(const cs_room_t *room, cs_mesh_size_t size);
cs_status_t cs_room_require(const cs_room_t *room, const char *name, cs_mesh_size_t size);
