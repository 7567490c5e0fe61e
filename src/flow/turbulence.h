// Turbulence: what the models share, and the interface of each. All calls are collective.
#pragma once

#include "flow/flow.h"
#include "flow/wall_law.h"

// A model gives each cell an eddy viscosity. What it keeps is in its own struct, in the flow's arenas.
typedef struct {
  cs_status_t (*create)(cs_flow_t *flow, const cs_flow_setup_t *setup, void **model);

  // From the velocity's guess and its gradient, before the momentum equation. It leaves that posted.
  cs_status_t (*update)(cs_flow_t *flow, void *model);

  // After a step, before the flow counts it. May be NULL.
  cs_status_t (*conclude)(cs_flow_t *flow, void *model);
} cs_model_t;

extern const cs_model_t cs_sst, cs_wale;

struct cs_turbulence {
  const cs_model_t *calls;
  void *model;
  cs_real_t *eddy_viscosity;
  cs_wall_law_t *laws; // by boundary face; set on walls
  cs_real_t *no_slope; // a weight of 1 for each boundary face
};

// On a flow that has started.
cs_status_t cs_turbulence_create(cs_flow_t *flow, const cs_flow_setup_t *setup);

// Updates the model, and with it the velocity's source and the diffusivities of the velocity and the scalars.
cs_status_t cs_turbulence_update(cs_flow_t *flow);
cs_status_t cs_turbulence_conclude(cs_flow_t *flow);

// wall_distance.c. Sets each cell's distance from the nearest wall, also across periodic boundaries, and the boundary
// face of the wall that it touches, or -1. With no wall at all the distance is huge.
cs_status_t cs_wall_distance(cs_flow_t *flow, cs_real_t distance[], cs_lnum_t wall_face[]);
