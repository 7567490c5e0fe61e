// Checkpoints: a flow's state in one file, in the order of the mesh's ids, which any number of ranks can read.
// docs/results.md gives the format. Both calls are collective.
#pragma once

#include "io/case.h"

// Replaces the file, or leaves it as it was. With flow NULL it holds no state, and stands for the case's start.
cs_status_t cs_checkpoint_save(const char *path, const cs_case_t *c, cs_flow_t *flow, cs_stream_t *stream);

// The flow is new. One that fails to load can only be destroyed.
cs_status_t cs_checkpoint_load(const char *path, const cs_case_t *c, cs_flow_t *flow, cs_stream_t *stream);
