// Checkpoints: a flow's state in one file, in the order of the mesh's ids, which any number of ranks can read.
// docs/results.md gives the format. Both calls are collective.
#pragma once

#include "io/case.h"
#include "io/file.h"
#include "io/layout.h"

// What tells one mesh from another. Another build may round the geometry otherwise, so that is not hashed.
typedef struct {
  uint64_t n_cells, n_faces;
  uint64_t topology;
  double moments[4]; // means, with weights that the ids choose, of the centres and of the cells' sizes
} cs_mesh_mark_t;

// Set the first four and leave the rest zero. Clearing the arena frees it.
typedef struct {
  cs_path_t path;
  const cs_case_t *c;
  cs_flow_t *flow;
  cs_stream_t *stream;

  bool planned; // the rest is made when first needed, and kept
  cs_arena_t arena;
  cs_mesh_mark_t mark;
  cs_layout_t layouts[CS_ON_ALL + 1];
} cs_checkpoint_t;

// Replaces the file, or leaves it as it was. One without the state stands for the case's start.
cs_status_t cs_checkpoint_save(cs_checkpoint_t *checkpoint, bool with_state);

// The flow is new. One that fails to load can only be destroyed.
cs_status_t cs_checkpoint_load(cs_checkpoint_t *checkpoint);
