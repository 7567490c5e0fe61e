// The numbers that kernels gather about a flow. They live with its arrays, and the host fetches them once a step.
#pragma once

#include "cellstride/cs_defs.h"

typedef struct {
  cs_real_t energy;        // the integral of |u|^2 / 2
  cs_real_t mean_pressure; // before it is taken away
  cs_real_t flux_norm;     // over cells, of what passes through each
  cs_real_t force;         // the integral of the body force's size
  cs_real_t speed;         // this and the next five are the largest anywhere
  cs_real_t boundary_speed, boundary_pressure;
  cs_real_t acceleration; // after the first time step, only the projection's, and only on an irregular mesh
  cs_real_t courant_rate; // the CFL number over dt
  cs_real_t frequency;    // of buoyancy
  cs_real_t driving, driving_change;
  cs_real_t inflow_excess; // the inlets' net inflow as a share of all that crosses them, where there is no outlet
} cs_monitor_t;
