// Carrying the velocity and the scalars through a time step, or through an iteration of a steady flow.
#include "base/timeline.h"
#include "flow/carry_kernels.h"
#include "flow/turbulence.h"

static const double VELOCITY_TOLERANCE = 1e-3; // of the imbalance that the guess leaves
static const double SCALAR_TOLERANCE = 1e-4;   // the same; what it leaves is not conserved
static const double MODEL_TOLERANCE =
    1e-2; // the same, for k and omega, and for the velocity that their first order limits
static const double STEADY_TOLERANCE = 0.35; // of that of an iteration

// Half of what flows back through an outlet counts as fluid at rest: it then brings in no kinetic energy.
static const double BACKFLOW = 0.5;

static cs_equation_t *equation_of(const cs_flow_t *flow, const cs_carried_t *carried)
{
  return carried == &flow->velocity ? flow->momentum : flow->scalar_equation;
}

// A scalar that diffuses more slowly than momentum would creep along in the velocity's pseudo steps, so it takes its
// own.
static bool steps_alone(const cs_flow_t *flow, const cs_carried_t *carried)
{
  return flow->steady && carried->diffusivity < flow->velocity.diffusivity;
}

static cs_terms_t terms_of(const cs_flow_t *flow, const cs_carried_t *carried)
{
  return (cs_terms_t){.flux = flow->flux,
                      .convection = carried->convection,
                      .diffusivity = carried->diffusivity,
                      .face_diffusivity = carried->face_diffusivity,
                      .rate = flow->steady   ? 0
                              : carried->old ? flow->stepping.rate
                                             : 1 / flow->stepping.dt,
                      .cell_rate = steps_alone(flow, carried) ? flow->work : flow->pseudo_rate,
                      .rest = carried->old ? flow->work : carried->values,
                      .source = carried->source,
                      .sink = carried->sink,
                      .backflow = carried == &flow->velocity ? BACKFLOW : 0};
}

cs_status_t cs_carry_prepare(cs_flow_t *flow)
{
  cs_grid_t *grid = flow->grid;
  if (flow->steady || grid->geometry.regular)
    return CS_OK;
  CS_NEW(&flow->arena, flow->obliqueness, grid->n_with_ghosts);
  CS_TRY(CS_LAUNCH(flow->stream, measure_obliqueness, grid->n_cells, grid->geometry, flow->obliqueness));
  return cs_grid_post(grid, 1, flow->obliqueness);
}

// Extrapolates the field in time, or gives it its own pseudo steps.
static cs_status_t begin(cs_flow_t *flow, cs_carried_t *carried)
{
  if (steps_alone(flow, carried))
    return cs_flow_rates(flow, carried, NULL, flow->work);
  if (!carried->old)
    return CS_OK;
  return CS_LAUNCH(flow->stream, history_advance, (cs_index_t)flow->grid->n_with_ghosts * carried->stride,
                   carried->values, carried->old, flow->work, flow->stepping.guess_trend, flow->stepping.rest_trend,
                   flow->obliqueness, carried->diffusivity * flow->stepping.dt, carried->stride);
}

cs_status_t cs_carry_view(cs_flow_t *flow, const cs_carried_t *carried, bool wanted, cs_field_t *field)
{
  *field = cs_carried_field(carried);
  const bool needed = !flow->grid->geometry.regular || cs_scheme_needs_gradient(carried->convection);

  // TVD has a limiter to steady it, and the compact gradient is the more accurate, unless the cells are flat.
  const bool limited = carried->convection == CS_CONVECTION_TVD && !flow->grid->geometry.regular;
  const bool compact = limited && carried->stride == 1 && !flow->grid->flat;
  const cs_gradient_method_t method = compact ? CS_GRADIENT_LEAST_SQUARES : CS_GRADIENT_WIDE;
  if (needed || wanted)
    CS_TRY(cs_gradient(flow->grid, method, field->stride, field->values, &field->conditions, carried->gradient));
  if (!needed)
    return CS_OK;

  // TVD infers the value upwind of a cell from its gradient, which only on a regular mesh keeps that within bounds.
  const cs_terms_t terms = terms_of(flow, carried);
  if (limited)
    CS_TRY(cs_grid_limit(flow->grid, *field, &terms, carried->limits, carried->gradient));

  // Where an eddy viscosity jumps, the corrections for flat cells would make peaks, which feed it in turn.
  if (flow->grid->flat && carried->face_diffusivity && !carried->positive)
    CS_TRY(cs_grid_limit(flow->grid, *field, &(cs_terms_t){0}, (cs_limits_t){0}, carried->gradient));
  if (carried->positive)
    CS_TRY(CS_LAUNCH(flow->stream, keep_positive, flow->grid->n_cells, flow->grid->geometry, carried->values,
                     carried->gradient));
  field->gradient = carried->gradient;
  return cs_grid_post(flow->grid, 3 * field->stride, carried->gradient);
}

cs_status_t cs_carry_assemble(cs_flow_t *flow, const cs_carried_t *carried, const cs_field_t *field)
{
  const cs_terms_t terms = terms_of(flow, carried);
  return cs_equation_assemble(equation_of(flow, carried), field, &terms);
}

static double tolerance_of(const cs_flow_t *flow, const cs_carried_t *carried)
{
  if (flow->steady)
    return STEADY_TOLERANCE;
  if (carried != &flow->velocity)
    return carried->old ? SCALAR_TOLERANCE : MODEL_TOLERANCE;
  return flow->turbulence && flow->turbulence->calls == &cs_sst ? MODEL_TOLERANCE : VELOCITY_TOLERANCE;
}

cs_status_t cs_carry_solve(cs_flow_t *flow, cs_carried_t *carried)
{
  cs_equation_t *equation = equation_of(flow, carried);
  const double tolerance = tolerance_of(flow, carried);
  CS_TRY(
      cs_equation_improve(equation, fmin(tolerance * flow->tolerance_factor, 0.5), carried->positive, carried->values));
  return flow->steady ? cs_steady_note_residual(flow, carried, equation->imbalance) : CS_OK;
}

// Linear upwind and TVD are too far from their upwind matrix for one sweep from an extrapolated field to be stable, and
// so is diffusion through flat cells.
static int n_sweeps_for(const cs_flow_t *flow, const cs_carried_t *carried)
{
  if (flow->steady)
    return 1;
  if (flow->grid->flat)
    return 4;
  return carried->convection == CS_CONVECTION_LINEAR_UPWIND || carried->convection == CS_CONVECTION_TVD ? 2 : 1;
}

static cs_status_t sweep(cs_flow_t *flow, cs_carried_t *carried, cs_field_t field)
{
  for (int n_left = n_sweeps_for(flow, carried) - 1; n_left >= 0; n_left--) {
    CS_TRY(cs_carry_assemble(flow, carried, &field));
    CS_TRY(cs_carry_solve(flow, carried));
    if (n_left > 0)
      CS_TRY(cs_carry_view(flow, carried, false, &field));
  }
  return CS_OK;
}

cs_status_t cs_carry_scalars(cs_flow_t *flow)
{
  for (cs_carried_t *scalar = flow->scalars; scalar < flow->scalars + flow->n_scalars; scalar++) {
    cs_field_t field;
    cs_timeline_turn(CS_TIME_SCALARS);
    CS_TRY(begin(flow, scalar));
    CS_TRY(cs_carry_view(flow, scalar, false, &field));
    CS_TRY(sweep(flow, scalar, field));
  }
  cs_timeline_turn(CS_TIME_MOMENTUM);
  return cs_flow_update_forces(flow);
}

cs_status_t cs_carry_all(cs_flow_t *flow)
{
  cs_field_t field;
  CS_TRY(cs_carry_scalars(flow));
  CS_TRY(begin(flow, &flow->velocity));
  CS_TRY(cs_carry_view(flow, &flow->velocity, flow->turbulence, &field));
  if (flow->turbulence)
    CS_TRY(cs_turbulence_update(flow));
  if (!flow->steady)
    CS_TRY(cs_flow_rates(flow, &flow->velocity, flow->stiffness, NULL));
  CS_TRY(sweep(flow, &flow->velocity, field));
  flow->progress.velocity_iterations = flow->momentum->convergence.iterations;
  return cs_flow_hold_bulk_velocity(flow);
}
