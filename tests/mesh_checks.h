// What must hold of any mesh.
#pragma once

#include "mesh/mesh.h"

// Asserts all that mesh.h promises, and that the geometry is that of closed cells. Collective.
void check_mesh(const cs_mesh_t *mesh);

// A sum over all ranks that changes with any bit of what must not depend on them. Collective.
uint64_t mesh_fingerprint(const cs_mesh_t *mesh);
