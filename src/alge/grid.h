// The inside of a grid.
#pragma once

#include "alge/pattern.h"
#include "alge/transport.h"
#include "base/place.h"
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
  cs_real_t flatness;               // how much too stiff oblique faces make a matrix, on the whole: 1 or more
  bool flat;                        // so much that it is a poor guide
  int n_widenings;                  // of the wide gradient: two where faces would magnify its noise
  const cs_lnum_t **boundary_faces; // the mesh's lists
  unsigned char *all_free;          // a kind for each boundary face
  cs_real_t *totals;                // CS_MAX_TOTALS, pinned, for reductions on their way to the host
  cs_real_t *first_gradients;       // that later passes build on
  int n_first_derivatives;          // a cell; grows to the most asked

  int n_posted;
  cs_halo_array_t posted[CS_HALO_MAX_ARRAYS];
  cs_lnum_t *face_order, n_early_faces; // of the runs of faces, those that touch no ghost first; NULL without ghosts
};

// Exchanges that stay out of the way. A posted array's ghosts are stale until the next kernel on cells or faces, which
// sends all posted arrays in one message, and works on the interior while that travels. Collective, as are its totals.
// Nothing may be left posted when a public call returns.
cs_status_t cs_grid_post(cs_grid_t *grid, int stride, cs_real_t array[]);
cs_status_t cs_grid_on_cells(cs_grid_t *grid, const cs_kernel_t *kernel, const void *args);
cs_status_t cs_grid_on_parts(cs_grid_t *grid, const cs_kernel_t *kernel, int form, const void *args); // CS_LOCAL_PART
cs_status_t cs_grid_on_faces(cs_grid_t *grid, const cs_kernel_t *kernel, const void *args);
cs_status_t cs_grid_deliver(cs_grid_t *grid); // with no kernel

// Waits for a reduction, and takes the first n of its totals.
cs_status_t cs_grid_take_totals(const cs_grid_t *grid, int n, void *totals);

// The checks that the public calls on a grid share.
cs_status_t cs_grid_check_stride(const cs_grid_t *grid, int stride);
cs_status_t cs_grid_check_field(const cs_grid_t *grid, const cs_field_t *field, const void *output);
cs_status_t cs_grid_check_boundary(const cs_grid_t *grid, int boundary);

// Refuses arrays that are not where the grid works, and an output that is an input. Any may be NULL.
cs_status_t cs_grid_check_arrays(const cs_grid_t *grid, const void *output, const cs_argument_t inputs[]);
#define CS_GRID_CHECK_ARRAYS(grid, output, ...) cs_grid_check_arrays(grid, output, (cs_argument_t[]){__VA_ARGS__, {0}})

// The form of a kernel that reads the field's gradient to correct for the mesh, to extrapolate, or to follow its slope.
int cs_grid_form(const cs_grid_t *grid, const cs_field_t *field, bool follows_slope);

// The Green-Gauss gradient of a field, times scale, and without the lift of field.h. It is corrected with the wide
// gradient, which keeps a projection stable; on an irregular mesh that is left in wide, unless it is NULL. Collective.
cs_status_t cs_grid_green_gauss(cs_grid_t *grid, cs_field_t field, const cs_real_t *lift, cs_real_t scale,
                                cs_real_t wide[], cs_real_t gradient[]);

// cs_limit_gradient; if the terms have a flux, only as far as convection outweighs their diffusion.
cs_status_t cs_grid_limit(cs_grid_t *grid, cs_field_t field, const cs_terms_t *terms, cs_limits_t limits,
                          cs_real_t gradient[]);
