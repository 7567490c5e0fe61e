// The inside of a flow, and the steps that its files do for each other. All are collective, and leave
// the arrays that they write posted: see alge/grid.h.
#pragma once

#include "alge/equation.h"
#include "flow/jobs.h"
#include "flow/monitor.h"
#include "flow/state.h"

// A field that the flow carries: its velocity, a scalar, or one of a turbulence model's.
typedef struct {
  char *name;
  int stride;
  cs_real_t *values, *old;     // with ghosts. Only a field that steps by backward differences has old ones
  cs_real_t *gradient;         // where it is put when needed
  cs_real_t *source, *sink;    // either may be NULL
  cs_real_t *face_diffusivity; // by turbulence; NULL in a laminar flow
  cs_conditions_t conditions;
  cs_convection_t convection;
  cs_limits_t limits; // kept in a steady flow
  double diffusivity, expansion, reference;
  bool positive;      // it stays so, at the price of Euler's method in time
  bool spans_decades; // so its steady imbalance counts against each cell's own value
  double peak_range;  // of its values so far, in a steady flow
} cs_carried_t;

// A time step's formula: rate * (new - rest) is the time derivative. A steady flow has zeros.
typedef struct {
  double dt, rate;
  double rest_trend, guess_trend; // rest, and a guess at the new field, are now + trend * (now - old)
} cs_stepping_t;

typedef struct {
  const char *name;
  cs_field_t field;
  cs_real_t floor; // of its values between the cells' centres
} cs_named_field_t;

typedef struct cs_boundaries cs_boundaries_t;
typedef struct cs_turbulence cs_turbulence_t;

struct cs_flow {
  cs_grid_t *grid;
  cs_stream_t *stream;
  cs_arena_t arena, host, pinned;
  double density, tolerance_factor, relaxation;
  vec_t gravity, bulk_velocity;
  bool steady, buoyant, fed, closed; // fed: there is an inlet; closed: there is no outlet

  cs_carried_t velocity, *scalars;
  int n_scalars;
  cs_equation_t *momentum, *scalar_equation;
  cs_boundaries_t *boundaries;
  cs_turbulence_t *turbulence; // NULL in a laminar flow
  cs_stepping_t stepping;
  const unsigned char *boundary_types;       // a cs_boundary_type_t for each boundary face
  const cs_turbulence_level_t *inlet_levels; // for each too, if the model wants them
  cs_evaluator_t *formulas;                  // of boundaries and sources
  cs_real_t *asked_time, *formula_time;      // pinned, and its copy with the arrays
  cs_graph_t formula_graph;
  bool formulas_change, outlets_change; // with time

  cs_real_t *pressure, *pressure_gradient; // the second corrects for an irregular mesh; else it is NULL
  cs_real_t *source;                       // of momentum; or NULL
  cs_conditions_t pressure_conditions;
  cs_real_t *force, *lift; // the body force per mass, and the rise of pressure across each face that would balance it;
                           // NULL without one
  cs_real_t *acceleration; // by pressure and body force
  cs_real_t *stiffness;    // how fast convection and diffusion level a cell's velocity with its neighbours'
  cs_real_t *obliqueness;  // times a diffusivity, the rate of the diffusion that lags; NULL if regular or steady
  cs_real_t *pseudo_rate;  // of a steady flow: one over each cell's own time step

  // A face's flux is that of the interpolated velocity plus a defect, which ties neighbouring pressures together.
  cs_real_t *flux, *old_flux, *defect, *old_defect;

  // The projection.
  cs_matrix_t *laplacian;
  cs_solver_t *pressure_solver;
  cs_conditions_t potential_conditions;
  cs_real_t *potential, *shortfall;

  cs_real_t *work; // 3 a cell, with ghosts

  struct cs_stretch *stretches; // of boundaries, and their totals: pinned, once they are first measured
  cs_real_t *stretch_totals;

  cs_monitor_t *monitor, seen; // on the stream, and its copy on the host
  cs_flow_progress_t progress;
  double steps, peak_speed, possible_speed; // steps is that of progress, as a part of the state
  int n_parts, n_fields;
  cs_state_part_t *parts;
  cs_named_field_t *fields;
};

// state.c. A part is what a checkpoint holds, and a field what results show. New arrays are zeros.
cs_status_t cs_flow_make_state(cs_flow_t *flow);
cs_status_t cs_flow_add_part(cs_flow_t *flow, const char *prefix, const char *name, cs_state_support_t support,
                             int stride, cs_real_t *values);
cs_status_t cs_flow_new_part(cs_flow_t *flow, const char *prefix, const char *name, cs_state_support_t support,
                             int stride, cs_real_t **values);
cs_status_t cs_flow_new_field(cs_flow_t *flow, const char *name, int stride, cs_conditions_t conditions, bool positive,
                              cs_real_t **values);
cs_status_t cs_flow_new_carried(cs_flow_t *flow, cs_carried_t *carried);

// boundaries.c. Making them adds jobs for their formulas.
cs_status_t cs_boundaries_create(cs_flow_t *flow, const cs_flow_setup_t *setup, cs_jobs_t *jobs);

// Turns the formulas' values into conditions. The outlets' pressure lags: the projection of a step of this length
// brings in its change, after which it is settled.
cs_status_t cs_boundaries_apply(cs_flow_t *flow, double dt);
cs_status_t cs_boundaries_apply_scalars(cs_flow_t *flow); // alone, when their diffusivity has changed
cs_status_t cs_boundaries_settle(cs_flow_t *flow);

// trapped: the projection found a region whose inflow and outflow differ.
cs_status_t cs_boundaries_check_inflow(const cs_flow_t *flow, bool trapped);

// momentum.c
cs_status_t cs_flow_sum_body_force(cs_flow_t *flow);
cs_status_t cs_flow_update_forces(cs_flow_t *flow); // that, and the acceleration
cs_status_t cs_flow_hold_bulk_velocity(cs_flow_t *flow);

// A field's rates, as the flow's struct describes those of its velocity. Either array may be NULL.
cs_status_t cs_flow_rates(cs_flow_t *flow, const cs_carried_t *carried, cs_real_t stiffness[], cs_real_t pseudo_rate[]);

// Brings the monitor to the host, and takes the mean from a closed domain's pressure.
cs_status_t cs_flow_observe(cs_flow_t *flow);

// carry.c. A field's step or iteration is: view, assemble and solve.

cs_status_t cs_carry_prepare(cs_flow_t *flow);

// Takes the gradient if it is wanted, or if the mesh or the convection scheme needs it.
cs_status_t cs_carry_view(cs_flow_t *flow, const cs_carried_t *carried, bool wanted, cs_field_t *field);
cs_status_t cs_carry_assemble(cs_flow_t *flow, const cs_carried_t *carried, const cs_field_t *field);
cs_status_t cs_carry_solve(cs_flow_t *flow, cs_carried_t *carried);

// All of that for the scalars, then the forces that follow from them; and the same with the velocity too.
cs_status_t cs_carry_scalars(cs_flow_t *flow);
cs_status_t cs_carry_all(cs_flow_t *flow);

// steady.c
cs_status_t cs_steady_iterate(cs_flow_t *flow);
cs_status_t cs_steady_note_residual(cs_flow_t *flow, cs_carried_t *carried, const cs_real_t imbalance[]);

// projection.c
cs_status_t cs_projection_assemble(cs_flow_t *flow, const cs_real_t *pseudo_rate);
cs_status_t cs_projection_start(cs_flow_t *flow, double *imbalance);
cs_status_t cs_projection_balance_pressure(cs_flow_t *flow);
cs_status_t cs_project(cs_flow_t *flow);

// step.c
cs_status_t cs_flow_start(cs_flow_t *flow, const cs_flow_setup_t *setup);

static inline cs_field_t cs_carried_field(const cs_carried_t *carried)
{
  return (cs_field_t){.stride = carried->stride, .values = carried->values, .conditions = carried->conditions};
}

static inline cs_field_t cs_pressure_field(const cs_flow_t *flow)
{
  return (cs_field_t){.stride = 1, .values = flow->pressure, .conditions = flow->pressure_conditions};
}
