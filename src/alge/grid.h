// The inside of a grid.
#pragma once

#include "alge/field.h"
#include "alge/pattern.h"
#include "mesh/mesh.h"

struct cs_grid {
  const cs_mesh_t *mesh;
  cs_stream_t *stream;
  cs_arena_t arena, host, pinned;
  cs_pattern_t *pattern; // of matrices on it
  cs_geometry_t geometry;
  cs_lnum_t n_cells, n_with_ghosts, n_faces, n_boundary_faces;
  cs_real_t volume;                 // of all ranks' cells
  cs_real_t least_size;             // of a cell: its volume over its largest face
  cs_real_t length;                 // the hydraulic diameter, or the diagonal if that is less
  const cs_lnum_t **boundary_faces; // the mesh's lists
  unsigned char *all_free;          // a kind for each boundary face
  cs_real_t *totals;                // CS_MAX_TOTALS, pinned, for reductions on their way to the host
  cs_real_t *first_gradient;        // of two passes; grows to the largest stride asked
  int first_gradient_stride;
};

// Waits for a reduction, and takes the first n of its totals.
cs_status_t cs_grid_take_totals(const cs_grid_t *grid, int n, void *totals);

// The checks that the public calls on a grid share.
cs_status_t cs_grid_check(const cs_grid_t *grid, int stride, const void *input, const void *output);
cs_status_t cs_grid_check_field(const cs_grid_t *grid, const cs_field_t *field, const void *output);
cs_status_t cs_grid_check_boundary(const cs_grid_t *grid, int boundary);

// The variant of a kernel that reads the field's gradient only to correct for the mesh or to extrapolate.
int cs_grid_form(const cs_grid_t *grid, const cs_field_t *field);

// The gradient of a field, times scale, and without the lift of field.h. Collective.
cs_status_t cs_grid_green_gauss(cs_grid_t *grid, cs_field_t field, const cs_real_t *lift, cs_real_t scale,
                                cs_real_t gradient[]);
