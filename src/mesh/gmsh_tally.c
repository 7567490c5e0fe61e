#include "mesh/gmsh_tally.h"

#include "mesh/shape.h"

enum { N_SAMPLED = 64, MOST_CELLS_A_NODE = 7 };

// The directory holds each node three times over while it is filled.
static cs_mesh_size_t size_of(int shape, double n_cells, double n_nodes)
{
  cs_mesh_size_t size = cs_size_of_cells(shape, n_cells, n_nodes);
  size.bytes_read = 3 * n_nodes * sizeof(cs_vertex_t);
  return size;
}

// If the nodes alone are too many, the advice must do for any cells.
cs_status_t cs_tally_expect_nodes(cs_gmsh_tally_t *tally, int64_t n)
{
  const cs_input_t *input = tally->input;
  const double n_nodes = (double)tally->n_nodes + (double)n;
  if (cs_room_holds(&input->room, size_of(CS_TETRAHEDRON, 0, n_nodes)))
    return CS_OK;
  return cs_room_require(&input->room, input->name, size_of(CS_TETRAHEDRON, MOST_CELLS_A_NODE * n_nodes, n_nodes));
}

cs_status_t cs_tally_expect_elements(cs_gmsh_tally_t *tally, int64_t n)
{
  tally->n_elements_left = n;
  return CS_OK;
}

void cs_tally_node(cs_gmsh_tally_t *tally, const cs_real_t point[3])
{
  for (int a = 0; a < 3; a++) {
    tally->first_point[a] = tally->n_nodes == 0 ? point[a] : tally->first_point[a];
    tally->varies[a] |= point[a] != tally->first_point[a];
  }
  tally->n_nodes++;
}

// Gmsh lists the cells last, so the elements that are left are like the first few of those.
cs_status_t cs_tally_element(cs_gmsh_tally_t *tally, int shape, bool is_repeat)
{
  tally->n_elements_left--;
  const int dimension = tally->varies[0] && tally->varies[1] && tally->varies[2] ? 3 : 2;
  if (tally->n_cells == N_SAMPLED || cs_shapes[shape].dimension != dimension)
    return CS_OK;
  tally->n_repeats += is_repeat;
  tally->n_cells += !is_repeat;
  if (tally->n_cells < N_SAMPLED)
    return CS_OK;
  const double n_cells = N_SAMPLED * (1 + (double)tally->n_elements_left / (N_SAMPLED + (double)tally->n_repeats));
  return cs_room_require(&tally->input->room, tally->input->name, size_of(shape, n_cells, (double)tally->n_nodes));
}
