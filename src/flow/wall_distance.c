// The distance to the nearest wall, by waves that spread from the walls. Only a wave's front does work, so the cost is
// about linear in the cells.
#include "flow/turbulence.h"
#include "flow/wall_distance_kernels.h"

cs_status_t cs_wall_distance(cs_flow_t *flow, cs_real_t distance[], cs_lnum_t wall_face[])
{
  cs_grid_t *grid = flow->grid;
  CS_SCRATCH(scratch, flow->stream);
  wave_args_t a = {.geometry = grid->geometry,
                   .type = flow->boundary_types,
                   .n_cells = grid->n_cells,
                   .distance = distance,
                   .wall_face = wall_face,
                   .totals = grid->totals};
  CS_NEW(&scratch, a.to_wall, 3 * (cs_index_t)grid->n_with_ghosts);
  CS_NEW(&scratch, a.offer, 3 * (cs_index_t)grid->n_cells);
  CS_NEW_ZERO(&scratch, a.listed, grid->n_cells);
  CS_NEW(&scratch, a.front, grid->n_cells);
  CS_NEW(&scratch, a.next, grid->n_cells);
  CS_NEW_ZERO(&scratch, a.n_next, 1);
  CS_TRY(cs_agree(CS_OK));
  CS_TRY(cs_launch(flow->stream, &wave_start_kernel, grid->n_cells, &a, false));

  for (double n_nearer = 1; n_nearer > 0;) {
    int n_front;
    cs_lnum_t *const spent = a.front;
    a.front = a.next;
    a.next = spent;
    a.wave++;
    CS_TRY(cs_fetch(flow->stream, &n_front, a.n_next, sizeof n_front));
    CS_TRY(cs_zero_bytes(flow->stream, a.n_next, sizeof n_front));
    CS_TRY(cs_grid_exchange(grid, 3, a.to_wall));
    CS_TRY(cs_launch(flow->stream, &wave_listen_kernel, n_front, &a, false));
    CS_TRY(cs_launch(flow->stream, &wave_tell_kernel, n_front, &a, true));
    CS_TRY(cs_grid_take_totals(grid, 1, &n_nearer));
  }
  return cs_launch(flow->stream, &wave_end_kernel, grid->n_with_ghosts, &a, false);
}
