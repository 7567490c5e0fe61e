// Matching the conditions of a flow's setup with its mesh's boundaries.
#pragma once

#include "cellstride/cs_flow.h"

// What rules a boundary face that no condition does.
enum { CS_BY_SYMMETRY_PATCH = -1, CS_BY_WEDGE_PATCH = -2 };

// Gives each boundary face the index of its condition, or one of the above. Collective.
cs_status_t cs_assign_conditions(const cs_mesh_t *mesh, const cs_flow_setup_t *setup, int condition_of_face[]);

// A place for messages, where the caller may have given none.
static inline const char *cs_place_or(const char *place, const char *otherwise)
{
  return place ? place : otherwise;
}
