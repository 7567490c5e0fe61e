// VTK's XML files of unstructured grids, with raw binary arrays. All ranks write their stretch of each array into one
// file, at places that are agreed once, so writing takes no message and may go on in the background.
#pragma once

#include "mesh/mesh.h"

typedef struct {
  const char *type, *name;
  int stride;
  size_t size;        // of an element, which is stride numbers
  cs_gnum_t first, n; // this rank's elements
  cs_gnum_t n_global;
  const void *elements;
} cs_vtu_array_t;

enum { CS_VTU_MAX_GRID_ARRAYS = 6 };

typedef struct {
  int n_arrays;
  cs_vtu_array_t arrays[CS_VTU_MAX_GRID_ARRAYS];
  const cs_lnum_t *ids; // of its cells among the values of a field, or NULL if they are in order
} cs_vtu_grid_t;

// The grids need the host arena and the mesh. Collective.
cs_status_t cs_vtu_grid_of_cells(cs_arena_t *arena, const cs_mesh_t *mesh, cs_vtu_grid_t *grid);
cs_status_t cs_vtu_grid_of_boundary(cs_arena_t *arena, const cs_mesh_t *mesh, int boundary, cs_vtu_grid_t *grid);

typedef struct {
  const char *name;
  int stride;
  cs_real_t *values; // on the host
} cs_vtu_field_t;

// The file is whole once every rank has made this call.
cs_status_t cs_vtu_write(const char *path, bool is_rank_0, const cs_vtu_grid_t *grid, int n_fields,
                         const cs_vtu_field_t fields[]);
