// The inside of a flow, and the steps that its files do for each other. All are collective, and leave
// the arrays that they write posted: see alge/grid.h.
#pragma once

#include "alge/equation.h"
#include "flow/jobs.h"
#include "flow/monitor.h"
#include "flow/state.h"

// A field that the flow carries: its velocity, or a scalar.
typedef struct {
  char *name;
  int stride;
  cs_real_t *values, *old; // with ghosts; a steady flow keeps no old ones
  cs_real_t *source;       // or NULL; the velocity's is the acceleration
  cs_conditions_t conditions;
  cs_convection_t convection;
  double diffusivity, expansion, reference;
  double peak_range; // of its values so far, in a steady flow
} cs_carried_t;

typedef struct cs_boundaries cs_boundaries_t;

struct cs_flow {
  cs_grid_t *grid;
  cs_stream_t *stream;
  cs_arena_t arena, host;
  double density, tolerance_factor, relaxation;
  vec_t gravity, bulk_velocity;
  bool steady, buoyant, closed; // closed: there is no outlet

  cs_carried_t velocity, *scalars;
  int n_scalars;
  cs_equation_t *momentum, *scalar_equation;
  cs_boundaries_t *boundaries;
  const unsigned char *boundary_types; // a cs_boundary_type_t for each boundary face
  cs_evaluator_t *formulas;            // of boundaries and sources
  cs_real_t *formula_time;
  bool formulas_change, outlets_change; // with time

  cs_real_t *pressure;
  cs_real_t *source; // of momentum; or NULL
  cs_conditions_t pressure_conditions;
  cs_real_t *force, *lift; // the body force per mass, and the rise of pressure across each face that would balance it;
                           // NULL without one
  cs_real_t *acceleration; // by pressure and body force
  cs_real_t *stiffness;    // how fast convection and diffusion level a cell's velocity with its neighbours'
  cs_real_t *pseudo_rate;  // of a steady flow: one over each cell's own time step

  // A face's flux is that of the interpolated velocity plus a defect, which ties neighbouring pressures together.
  cs_real_t *flux, *old_flux, *defect, *old_defect;

  // The projection.
  cs_matrix_t *laplacian;
  cs_solver_t *pressure_solver;
  cs_conditions_t potential_conditions;
  cs_real_t *potential, *shortfall;

  cs_real_t *work, *gradient; // 3 and 9 a cell, with ghosts; the second is NULL where nothing needs it

  cs_monitor_t *monitor, seen; // on the stream, and its copy on the host
  cs_flow_progress_t progress;
  double steps, peak_speed, possible_speed; // steps is that of progress, as a part of the state
  int n_parts;
  cs_state_part_t *parts;
};

// boundaries.c. Making them adds jobs for their formulas.
cs_status_t cs_boundaries_create(cs_flow_t *flow, const cs_flow_setup_t *setup, cs_jobs_t *jobs);

// Turns the formulas' values into conditions. The outlets' pressure lags: the projection of a step of this length
// brings in its change, after which it is settled.
cs_status_t cs_boundaries_apply(cs_flow_t *flow, double dt);
cs_status_t cs_boundaries_settle(cs_flow_t *flow);

// trapped: the projection found a region whose inflow and outflow differ.
cs_status_t cs_boundaries_check_inflow(const cs_flow_t *flow, bool trapped);

// momentum.c
cs_status_t cs_flow_update_forces(cs_flow_t *flow);
cs_status_t cs_flow_update_rates(cs_flow_t *flow, bool pseudo_too);
cs_status_t cs_flow_hold_bulk_velocity(cs_flow_t *flow, double rate);

// Brings the monitor to the host, and takes the mean from a closed domain's pressure.
cs_status_t cs_flow_observe(cs_flow_t *flow);

// Gives the field a gradient, in flow->gradient, if the mesh or its convection scheme needs one.
cs_status_t cs_flow_view(cs_flow_t *flow, const cs_carried_t *carried, cs_field_t *field);

// projection.c. rate and rest_trend are those of a time step; a steady flow has its pseudo rates instead.
cs_status_t cs_projection_assemble(cs_flow_t *flow, const cs_real_t *pseudo_rate);
cs_status_t cs_projection_start(cs_flow_t *flow, double *imbalance);
cs_status_t cs_projection_balance_pressure(cs_flow_t *flow);
cs_status_t cs_project(cs_flow_t *flow, double rate, double rest_trend);

// step.c
cs_status_t cs_flow_start(cs_flow_t *flow, bool balance_pressure);

static inline cs_field_t cs_carried_field(const cs_carried_t *carried)
{
  return (cs_field_t){.stride = carried->stride, .values = carried->values, .conditions = carried->conditions};
}

static inline cs_field_t cs_pressure_field(const cs_flow_t *flow)
{
  return (cs_field_t){.stride = 1, .values = flow->pressure, .conditions = flow->pressure_conditions};
}

// Any field but the pressure.
static inline const cs_carried_t *cs_flow_carried(const cs_flow_t *flow, int index)
{
  return index == CS_FLOW_VELOCITY ? &flow->velocity : &flow->scalars[index - CS_FLOW_FIRST_SCALAR];
}
