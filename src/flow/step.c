// A time step, and an iteration of a steady flow, which is a step of its own length in each cell.
#include "base/timeline.h"
#include "cellstride/cs_array.h"
#include "flow/flow.h"
#include "flow/step_kernels.h"

static const double VELOCITY_TOLERANCE = 1e-3; // of the imbalance that the extrapolated field leaves
static const double SCALAR_TOLERANCE = 1e-4;   // the same; what it leaves is not conserved
static const double SWEEP_TOLERANCE = 0.2;     // of that of an iteration
static const double STEADY_RESIDUAL = 1e-6;    // where a steady flow has converged
static const double RUNAWAY = 1e6;             // times the possible speed, which leaves room for any nozzle
static const double MAX_GROWTH = 1.2;          // of a step that follows a CFL number
static const double MAX_STEP_RATIO = 4;        // beyond which the step before is no guide, and Euler's method is used

// Half of what flows back through an outlet counts as fluid at rest: it then brings in no kinetic energy.
static const double BACKFLOW = 0.5;

// A steady flow renews its pseudo steps, and with them the pressure's matrix, whenever its iterations have doubled, and
// at least this often.
enum { RENEWAL_PERIOD = 128 };

// A step's formula: rate * (new - rest) is the time derivative.
typedef struct {
  double rate;
  double rest_trend, guess_trend; // rest, and a guess at the new field, are now + trend * (now - old)
} stepping_t;

// Backward differences of second order, for steps of any length.
static stepping_t backward_differences(double dt, double last_dt)
{
  const double ratio = dt <= MAX_STEP_RATIO * last_dt ? dt / last_dt : 0;
  return (stepping_t){(1 + 2 * ratio) / (1 + ratio) / dt, ratio * ratio / (1 + 2 * ratio), ratio};
}

static cs_status_t evaluate_formulas(cs_flow_t *flow, double time, double dt)
{
  CS_TRY(cs_arrays_set_scalar(flow->stream, 1, 1, time, 1, &flow->formula_time));
  CS_TRY(cs_evaluator_update(flow->formulas, flow->formula_time));
  return cs_boundaries_apply(flow, dt);
}

// Improves a field once, on the terms that are not about time.
static cs_status_t sweep(cs_flow_t *flow, cs_carried_t *carried, cs_terms_t terms, double tolerance)
{
  const bool is_velocity = carried == &flow->velocity;
  cs_equation_t *equation = is_velocity ? flow->momentum : flow->scalar_equation;
  terms.flux = flow->flux;
  terms.convection = carried->convection;
  terms.diffusivity = carried->diffusivity;
  terms.source = carried->source;
  terms.backflow = is_velocity ? BACKFLOW : 0;
  cs_timeline_turn(is_velocity ? CS_TIME_MOMENTUM : CS_TIME_SCALARS);
  cs_field_t field;
  CS_TRY(cs_flow_view(flow, carried, &field));
  CS_TRY(cs_equation_assemble(equation, &field, &terms));
  CS_TRY(cs_equation_improve(equation, fmin(tolerance * flow->tolerance_factor, 0.5), carried->values));
  if (is_velocity)
    flow->progress.velocity_iterations = equation->convergence.iterations;
  cs_timeline_turn(CS_TIME_MOMENTUM);
  return CS_OK;
}

// Linear upwind and TVD are too far from their upwind matrix for one sweep from an extrapolated field to be stable.
static cs_status_t transport(cs_flow_t *flow, cs_carried_t *carried, stepping_t stepping)
{
  const bool far_from_matrix =
      carried->convection == CS_CONVECTION_LINEAR_UPWIND || carried->convection == CS_CONVECTION_TVD;
  CS_TRY(CS_LAUNCH(flow->stream, history_advance, (cs_index_t)flow->grid->n_with_ghosts * carried->stride,
                   carried->values, carried->old, flow->work, stepping.guess_trend, stepping.rest_trend));
  for (int k = 0; k < (far_from_matrix ? 2 : 1); k++)
    CS_TRY(sweep(flow, carried, (cs_terms_t){.rate = stepping.rate, .rest = flow->work},
                 carried == &flow->velocity ? VELOCITY_TOLERANCE : SCALAR_TOLERANCE));
  return CS_OK;
}

static cs_status_t advance(cs_flow_t *flow, double dt)
{
  const stepping_t stepping = backward_differences(dt, flow->progress.dt);
  if (flow->formulas_change)
    CS_TRY(evaluate_formulas(flow, flow->progress.time + dt, 1 / stepping.rate));
  CS_TRY(CS_LAUNCH(flow->stream, history_advance, flow->grid->n_faces, .values = flow->flux, .old = flow->old_flux,
                   .trend = stepping.guess_trend));
  for (int s = 0; s < flow->n_scalars; s++)
    CS_TRY(transport(flow, &flow->scalars[s], stepping));
  CS_TRY(cs_flow_update_forces(flow));
  CS_TRY(cs_flow_update_rates(flow, false));
  CS_TRY(transport(flow, &flow->velocity, stepping));
  CS_TRY(cs_flow_hold_bulk_velocity(flow, stepping.rate));
  CS_TRY(cs_project(flow, stepping.rate, stepping.rest_trend));
  if (flow->outlets_change)
    CS_TRY(cs_boundaries_settle(flow));
  return cs_flow_observe(flow);
}

static cs_status_t take_back(cs_flow_t *flow, const cs_carried_t *carried)
{
  return cs_array_copy(flow->stream, (cs_index_t)flow->grid->n_with_ghosts * carried->stride, carried->old,
                       carried->values);
}

// The first step is rehearsed, to find the pressure that belongs to the initial fields.
static cs_status_t advance_from_start(cs_flow_t *flow, double dt)
{
  CS_TRY(advance(flow, dt));
  CS_TRY(take_back(flow, &flow->velocity));
  for (int s = 0; s < flow->n_scalars; s++)
    CS_TRY(take_back(flow, &flow->scalars[s]));
  CS_TRY(cs_array_copy(flow->stream, flow->grid->n_faces, flow->old_flux, flow->flux));
  CS_TRY(cs_array_copy(flow->stream, flow->grid->n_faces, flow->old_defect, flow->defect));
  return advance(flow, dt);
}

// What a field's imbalances add up to, and the range of its values.
typedef struct {
  double imbalance, max, min;
} residual_t;

static cs_status_t measure_residual(cs_flow_t *flow, int stride, const cs_real_t imbalance[], const cs_real_t values[],
                                    residual_t *residual)
{
  cs_grid_t *grid = flow->grid;
  CS_TRY(CS_LAUNCH_GLOBAL(flow->stream, steady_residual, (cs_index_t)grid->n_cells * stride, imbalance, values,
                          grid->totals));
  return cs_grid_take_totals(grid, 3, residual);
}

// A speed to measure against, that does not vanish with the flow: a fluid may come to rest, or be held there by a
// force.
static double reference_speed(const cs_flow_t *flow)
{
  const double length = flow->grid->length, force = flow->seen.force / flow->grid->volume;
  const double forced = fmin(sqrt(force * length), force * length * length / flow->velocity.diffusivity);
  return fmax(fmax(flow->seen.speed, flow->seen.boundary_speed), 1e-2 * fmax(flow->peak_speed, forced));
}

// Keeps the worst residual: an imbalance over what the flow and diffusion would carry of such an amount, in all.
static void note_residual(cs_flow_t *flow, double imbalance, double amount, double diffusivity)
{
  const double length = flow->grid->length;
  const double carried = flow->grid->volume * amount * (reference_speed(flow) + diffusivity / length) / length;
  if (imbalance != 0)
    flow->progress.residual = fmax(flow->progress.residual, carried > imbalance ? imbalance / carried : 1);
}

static cs_status_t relax(cs_flow_t *flow, cs_carried_t *carried)
{
  const bool is_velocity = carried == &flow->velocity;
  residual_t r;
  CS_TRY(sweep(flow, carried, (cs_terms_t){.cell_rate = flow->pseudo_rate, .rest = carried->values}, SWEEP_TOLERANCE));
  CS_TRY(measure_residual(flow, carried->stride, (is_velocity ? flow->momentum : flow->scalar_equation)->imbalance,
                          carried->values, &r));
  carried->peak_range = fmax(carried->peak_range, r.max - r.min);
  const double range = fmax(r.max - r.min, fmax(1e-2 * carried->peak_range, 1e-3 * fabs(r.max)));
  note_residual(flow, r.imbalance, is_velocity ? reference_speed(flow) : range, carried->diffusivity);
  return CS_OK;
}

static cs_status_t iterate(cs_flow_t *flow)
{
  const int64_t done = flow->progress.steps;
  const bool renew = (done & (done - 1)) == 0 || done % RENEWAL_PERIOD == 0;
  residual_t mass;
  flow->progress.residual = 0;
  CS_TRY(cs_flow_update_rates(flow, renew));
  if (renew)
    CS_TRY(cs_projection_assemble(flow, flow->pseudo_rate));
  cs_timeline_turn(CS_TIME_MOMENTUM);
  for (int s = 0; s < flow->n_scalars; s++)
    CS_TRY(relax(flow, &flow->scalars[s]));
  CS_TRY(cs_flow_update_forces(flow));
  CS_TRY(relax(flow, &flow->velocity));
  CS_TRY(cs_flow_hold_bulk_velocity(flow, 0));
  CS_TRY(cs_project(flow, 0, 0));
  CS_TRY(cs_flow_observe(flow));
  CS_TRY(measure_residual(flow, 1, flow->shortfall, flow->shortfall, &mass));
  note_residual(flow, mass.imbalance, 1, 0);
  note_residual(flow, fabs(flow->seen.driving_change) * flow->grid->volume, reference_speed(flow),
                flow->velocity.diffusivity);
  return CS_OK;
}

static void report(cs_flow_t *flow)
{
  cs_flow_progress_t *progress = &flow->progress;
  progress->steps = (int64_t)flow->steps;
  progress->cfl = progress->dt * flow->seen.courant_rate;
  progress->max_speed = flow->seen.speed;
  progress->kinetic_energy = flow->seen.energy / flow->grid->volume;
  progress->driving = flow->seen.driving;
  progress->converged =
      flow->steady && progress->steps > 1 && progress->residual <= STEADY_RESIDUAL * flow->tolerance_factor;
  flow->peak_speed = fmax(flow->peak_speed, flow->seen.speed);
}

// The scale of the speeds that the start, the boundaries and the forces so far could have brought about.
static double possible_speed(cs_flow_t *flow, double dt)
{
  const cs_monitor_t *seen = &flow->seen;
  const double length = flow->grid->length,
               time = flow->steady ? length * length / flow->velocity.diffusivity : flow->progress.time + dt;
  const double pushed = (seen->force / flow->grid->volume + seen->boundary_pressure / flow->density / length) * time;
  return flow->possible_speed =
             fmax(fmax(flow->possible_speed, seen->boundary_speed), fmax(pushed, vec_norm(flow->bulk_velocity)));
}

// Counts a step that ended with this status, or says why it failed.
static cs_status_t conclude(cs_flow_t *flow, cs_status_t status, double dt)
{
  if (status == CS_OK && !isfinite(flow->seen.energy + flow->seen.mean_pressure))
    status = cs_fail_together(CS_ERROR_DIVERGED, "its fields are no longer finite");
  if (status == CS_OK && flow->seen.speed > RUNAWAY * possible_speed(flow, dt))
    status = cs_fail_together(CS_ERROR_DIVERGED, "its speed has reached %.3g, which nothing in it could drive",
                              flow->seen.speed);
  if (status == CS_ERROR_DIVERGED || status == CS_ERROR_NOT_CONVERGED) {
    CS_TRY(cs_agree(cs_evaluator_check(flow->formulas)));
    if (flow->steady)
      return cs_fail_together(CS_ERROR_DIVERGED,
                              "the flow blew up at iteration %.0f: %s; try a lower relaxation, or a transient run",
                              flow->steps + 1, cs_last_error());
    return cs_fail_together(CS_ERROR_DIVERGED,
                            "the flow blew up at step %.0f, time %g, from a CFL number of %.3g: %s; try a shorter step",
                            flow->steps + 1, flow->progress.time + dt, dt * flow->seen.courant_rate, cs_last_error());
  }
  CS_TRY(status);
  flow->steps++;
  flow->progress.time += dt;
  flow->progress.dt = dt;
  report(flow);
  return cs_boundaries_check_inflow(flow, false);
}

static cs_status_t step(cs_flow_t *flow, double dt)
{
  CS_REQUIRE(flow, "flow is NULL");
  CS_REQUIRE(!flow->steady, "the flow is steady: call cs_flow_iterate");
  CS_REQUIRE(dt > 0 && isfinite(dt), "dt is %g, not a positive number", dt);
  return conclude(flow, flow->steps > 0 ? advance(flow, dt) : advance_from_start(flow, dt), dt);
}

cs_status_t cs_flow_step(cs_flow_t *flow, double dt)
{
  return CS_PUBLIC(CS_TIMED(CS_TIME_MOMENTUM, step(flow, dt)));
}

static cs_status_t step_steady(cs_flow_t *flow)
{
  CS_REQUIRE(flow, "flow is NULL");
  CS_REQUIRE(flow->steady, "the flow is transient: call cs_flow_step");
  return conclude(flow, iterate(flow), 0);
}

cs_status_t cs_flow_iterate(cs_flow_t *flow)
{
  return CS_PUBLIC(CS_TIMED(CS_TIME_MOMENTUM, step_steady(flow)));
}

double cs_flow_next_dt(const cs_flow_t *flow, double cfl)
{
  const cs_monitor_t *seen = &flow->seen;
  const double length = flow->grid->length, size = flow->grid->least_size;
  double diffusivity = flow->velocity.diffusivity;
  for (int s = 0; s < flow->n_scalars; s++)
    diffusivity = fmax(diffusivity, flow->scalars[s].diffusivity);

  // A slow flow takes a hundred steps to diffuse across; one that starts has yet to show how fast it will be.
  const double rate = fmax(fmax(seen->courant_rate, seen->frequency), 100 * diffusivity / (length * length));
  if (flow->progress.steps > 0)
    return fmin(cfl / rate, MAX_GROWTH * flow->progress.dt);
  return cfl / fmax(fmax(rate, diffusivity / (size * size)),
                    fmax(seen->boundary_speed / size, sqrt(seen->acceleration / size)));
}

static cs_status_t exchange_fields(cs_flow_t *flow)
{
  for (int index = 0; index < cs_flow_n_fields(flow); index++) {
    const cs_flow_field_t field = cs_flow_field(flow, index);
    CS_TRY(cs_grid_exchange(flow->grid, field.stride, (cs_real_t *)field.values));
  }
  return CS_OK;
}

// Brings all that follows from the fields and the time into line with them.
static cs_status_t refresh(cs_flow_t *flow)
{
  CS_TRY(exchange_fields(flow));
  CS_TRY(evaluate_formulas(flow, flow->progress.time, 0));
  CS_TRY(cs_boundaries_settle(flow));
  CS_TRY(cs_flow_update_forces(flow));
  return cs_grid_deliver(flow->grid);
}

cs_status_t cs_flow_start(cs_flow_t *flow, bool balance_pressure)
{
  double imbalance;
  CS_TRY(refresh(flow));
  CS_TRY(cs_fetch(flow->stream, &flow->seen, flow->monitor, sizeof flow->seen));
  CS_TRY(cs_boundaries_check_inflow(flow, false));
  CS_TRY(cs_projection_start(flow, &imbalance));
  if (balance_pressure) {
    CS_TRY(cs_projection_balance_pressure(flow));
    CS_TRY(cs_flow_update_forces(flow));
  }
  CS_TRY(cs_flow_observe(flow));
  report(flow);
  flow->possible_speed = flow->seen.speed + sqrt(flow->seen.acceleration * flow->grid->length);
  return cs_boundaries_check_inflow(flow, imbalance > 1e-8 * flow->seen.flux_norm);
}

cs_status_t cs_flow_resume(cs_flow_t *flow)
{
  CS_TRY(cs_copy_bytes(flow->stream, flow->monitor, &flow->seen, sizeof flow->seen));
  CS_TRY(refresh(flow));
  report(flow);
  if (flow->steady) {
    CS_TRY(cs_grid_exchange(flow->grid, 1, flow->pseudo_rate));
    return flow->steps > 0 ? cs_projection_assemble(flow, flow->pseudo_rate) : CS_OK;
  }
  for (int s = 0; s < flow->n_scalars; s++)
    CS_TRY(cs_grid_exchange(flow->grid, 1, flow->scalars[s].old));
  return cs_grid_exchange(flow->grid, 3, flow->velocity.old);
}
