// What results need of a flow: all that it takes to go on exactly as it would have, and its values on the boundary.
#pragma once

#include "cellstride/cs_flow.h"

typedef enum {
  CS_ON_CELLS, // the rank's own cells; ghosts are not state
  CS_ON_FACES, // all the rank's faces, as the mesh orients them
  CS_ON_ALL    // one element, on the host, alike on all ranks
} cs_state_support_t;

// Doubles. Those on cells and faces live with the flow's stream. A name never changes its meaning.
typedef struct {
  const char *name;
  cs_state_support_t support;
  int stride;
  cs_real_t *values;
} cs_state_part_t;

// The list is good until the next step. Which parts there are depends on the scalars, and on steady or transient.
int cs_flow_state(cs_flow_t *flow, const cs_state_part_t **parts);

// To be called once every part has been overwritten. Collective.
cs_status_t cs_flow_resume(cs_flow_t *flow);

// Queues the field's values on each of the rank's boundary faces, into an array that the stream's kernels reach.
cs_status_t cs_flow_boundary_values(cs_flow_t *flow, int index, cs_real_t values[]);

// The same for the shear stress on walls, a vector, and y+. Both are zero on other faces.
cs_status_t cs_flow_wall_values(cs_flow_t *flow, cs_real_t shear_stress[], cs_real_t y_plus[]);
