#pragma once

#include "alge/field.h"
#include "flow/monitor.h"

typedef struct {
  cs_real_t *force;
  const cs_real_t *source, *scalar;
  vec_t direction; // of the driving; or the acceleration of a unit of the scalar
  cs_real_t reference;
  const cs_monitor_t *monitor;
} force_args_t;

CS_KERNEL(force_start, force_args_t, a, cell)
{
  vec_store(a->force, cell,
            vec_add(a->source ? vec_load(a->source, cell) : vec(0, 0, 0), a->monitor->driving, a->direction));
}

CS_KERNEL(force_add_buoyancy, force_args_t, a, cell)
{
  vec_store(a->force, cell, vec_add(vec_load(a->force, cell), a->scalar[cell] - a->reference, a->direction));
}

typedef struct {
  cs_geometry_t geometry;
  const cs_real_t *force;
  cs_real_t density;
  cs_real_t *lift;
} lift_args_t;

// The force acts through faces, as the pressure does, so that the two can cancel exactly. The trapezoidal rule makes
// that so on any mesh for a linear stratification.
CS_KERNEL(force_lift, lift_args_t, a, face)
{
  const cs_face_t f = cs_face_at(&a->geometry, face);
  a->lift[face] = a->density * vec_dot(vec_mix(vec_load(a->force, f.cell), vec_load(a->force, f.other), 0.5),
                                       cs_to_other(&a->geometry, f));
}

// The rates at which each process acts on a cell.
typedef struct {
  cs_real_t convection, diffusion;
  cs_real_t buoyancy; // its frequency
} cell_rates_t;

// What passes between the sides of a wedge, or between planes of symmetry, comes back: those faces do not count.
CS_INLINE cell_rates_t cell_rates(const cs_geometry_t *g, cs_index_t cell, const cs_real_t *flux,
                                  const cs_real_t *force, const cs_conditions_t *conditions, cs_real_t viscosity,
                                  const cs_real_t *eddy_viscosity)
{
  cs_real_t crossing = 0, conductance = 0, stratification = 0;
  CS_FOR_FACES(g, cell, f) {
    if (f.boundary >= 0 && cs_rim_kind(conditions, f) != CS_FACE_GIVEN)
      continue;
    crossing += fabs(flux[f.id]);
    if (viscosity > 0 || eddy_viscosity)
      conductance += (viscosity + (eddy_viscosity ? eddy_viscosity[f.id] : 0)) * g->conductance[f.id];
    if (force)
      stratification += fabs(vec_dot(vec_sub(vec_load(force, f.other), vec_load(force, cell)), cs_face_area(g, f)));
  }
  const cs_real_t per_volume = 1 / g->volume[cell];
  const cell_rates_t rates = {crossing / 2 * per_volume, conductance * per_volume,
                              force ? sqrt(stratification / 2 * per_volume) : 0};
  return rates;
}

typedef struct {
  cs_geometry_t geometry;
  cs_conditions_t conditions;                     // of the velocity
  const cs_real_t *flux, *force, *eddy_viscosity; // the last is on faces
  cs_real_t viscosity;
  cs_real_t *stiffness, *pseudo_rate; // either may be NULL
  cs_real_t caution, least_rate;
} rates_args_t;

// Diffusion hardly limits a pseudo step, for the rotational form answers to it. Buoyancy, which lags, does.
CS_KERNEL(momentum_rates, rates_args_t, a, cell)
{
  const cell_rates_t rates = cell_rates(&a->geometry, cell, a->flux, a->pseudo_rate ? a->force : NULL, &a->conditions,
                                        a->viscosity, a->eddy_viscosity);
  if (a->stiffness)
    a->stiffness[cell] = rates.convection + rates.diffusion;
  if (a->pseudo_rate)
    a->pseudo_rate[cell] = a->caution * (rates.convection + rates.diffusion / 5) + rates.buoyancy / 2 + a->least_rate;
}

typedef struct {
  cs_geometry_t geometry;
  cs_conditions_t conditions;
  const cs_real_t *velocity, *flux, *force, *buoyancy, *acceleration; // the last three may be NULL
  cs_real_t *pressure;
  cs_real_t volume, acceleration_scale;
  cs_monitor_t *monitor;
} monitor_args_t;

CS_REDUCTION(monitor_gather, monitor_args_t, a, cell, total, 4, 4)
{
  const cs_real_t volume = a->geometry.volume[cell],
                  squared = vec_dot(vec_load(a->velocity, cell), vec_load(a->velocity, cell));
  const cell_rates_t rates = cell_rates(&a->geometry, cell, a->flux, a->buoyancy, &a->conditions, 0, NULL);
  total[0] += volume * squared / 2;
  total[1] += volume * a->pressure[cell];
  total[2] += volume * rates.convection * volume * rates.convection;
  total[3] += a->force ? volume * vec_norm(vec_load(a->force, cell)) : 0;
  total[4] = cs_max(total[4], squared);
  total[5] = cs_max(total[5], rates.convection);
  total[6] = cs_max(total[6], rates.buoyancy);
  total[7] = cs_max(total[7], a->acceleration ? vec_norm(vec_load(a->acceleration, cell)) : 0);
}

CS_FINISH(monitor_gather, a, total)
{
  cs_monitor_t *m = a->monitor;
  m->energy = total[0];
  m->mean_pressure = total[1] / a->volume;
  m->flux_norm = sqrt(total[2]);
  m->force = total[3];
  m->speed = sqrt(total[4]);
  m->courant_rate = total[5];
  m->frequency = total[6];
  m->acceleration = a->acceleration_scale * total[7];
}

CS_KERNEL(monitor_centre_pressure, monitor_args_t, a, cell)
{
  a->pressure[cell] -= a->monitor->mean_pressure;
}

// A change of the driving moves a cell's velocity by that change over the cell's rate.
typedef struct {
  const cs_real_t *volume, *pseudo_rate;
  cs_real_t rate, speed;
  vec_t direction;
  cs_real_t *velocity;
  cs_monitor_t *monitor;
} bulk_args_t;

CS_INLINE cs_real_t bulk_response(const bulk_args_t *a, cs_index_t cell)
{
  return 1 / (a->pseudo_rate ? a->pseudo_rate[cell] : a->rate);
}

CS_REDUCTION(bulk_measure, bulk_args_t, a, cell, total, 2, 0)
{
  total[0] += a->volume[cell] * (a->speed - vec_dot(vec_load(a->velocity, cell), a->direction));
  total[1] += a->volume[cell] * bulk_response(a, cell);
}

CS_FINISH(bulk_measure, a, total)
{
  a->monitor->driving_change = total[0] / total[1];
  a->monitor->driving += a->monitor->driving_change;
}

CS_KERNEL(bulk_correct, bulk_args_t, a, cell)
{
  vec_store(a->velocity, cell,
            vec_add(vec_load(a->velocity, cell), a->monitor->driving_change * bulk_response(a, cell), a->direction));
}
