// A time step, and how any step or iteration starts and ends.
#include "base/timeline.h"
#include "cellstride/cs_array.h"
#include "flow/carry_kernels.h"
#include "flow/flow.h"
#include "flow/turbulence.h"

static const double STEADY_RESIDUAL = 1e-6;  // where a steady flow has converged
static const double RUNAWAY = 1e6;           // times the possible speed, which leaves room for any nozzle
static const double MAX_GROWTH = 1.2;        // of a step that follows a CFL number
static const double MAX_CELL_REYNOLDS = 1e6; // that the first such step allows for, where nothing shows the speed yet
static const double MAX_STEP_RATIO = 4;      // beyond which the step before is no guide, and Euler's method is used

// Backward differences of second order, for steps of any length.
static cs_stepping_t backward_differences(double dt, double last_dt)
{
  const double ratio = dt <= MAX_STEP_RATIO * last_dt ? dt / last_dt : 0;
  return (cs_stepping_t){dt, (1 + 2 * ratio) / (1 + ratio) / dt, ratio * ratio / (1 + 2 * ratio), ratio};
}

static cs_status_t queue_formulas(void *context)
{
  cs_flow_t *flow = context;
  CS_TRY(cs_array_copy(flow->stream, 1, flow->asked_time, flow->formula_time));
  CS_TRY(cs_evaluator_update(flow->formulas, flow->formula_time));
  return cs_boundaries_apply(flow, flow->stepping.rate > 0 ? 1 / flow->stepping.rate : 0);
}

// Only an outlet's pressure depends on the step's length. Without one that changes, the launches replay as a graph.
static cs_status_t evaluate_formulas(cs_flow_t *flow, double time)
{
  *flow->asked_time = time;
  if (flow->outlets_change || flow->stepping.rate == 0)
    return queue_formulas(flow);
  return cs_graph_run(flow->stream, &flow->formula_graph, queue_formulas, flow);
}

static cs_status_t advance(cs_flow_t *flow, double dt)
{
  const cs_stepping_t stepping = flow->stepping = backward_differences(dt, flow->progress.dt);
  if (flow->formulas_change)
    CS_TRY(evaluate_formulas(flow, flow->progress.time + dt));
  CS_TRY(CS_LAUNCH(flow->stream, history_advance, flow->grid->n_faces, .values = flow->flux, .old = flow->old_flux,
                   .trend = stepping.guess_trend));
  CS_TRY(cs_carry_all(flow));
  CS_TRY(cs_project(flow));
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

static void report(cs_flow_t *flow)
{
  cs_flow_progress_t *progress = &flow->progress;
  progress->steps = (int64_t)flow->steps;
  progress->cfl = progress->dt * flow->seen.courant_rate;
  progress->max_speed = flow->seen.speed;
  progress->kinetic_energy = flow->seen.energy / flow->grid->volume;
  progress->driving = flow->seen.driving;
  progress->tolerance = STEADY_RESIDUAL * flow->tolerance_factor;
  progress->converged = flow->steady && progress->steps > 1 && progress->residual <= progress->tolerance;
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
    const char *mesh = flow->grid->geometry.regular ? "" : ", or a better mesh (see cellstride mesh)";
    if (flow->steady)
      return cs_fail_together(CS_ERROR_DIVERGED,
                              "the flow blew up at iteration %.0f: %s; try a lower relaxation, or a transient run%s",
                              flow->steps + 1, cs_last_error(), mesh);
    return cs_fail_together(
        CS_ERROR_DIVERGED,
        "the flow blew up at step %.0f, time %g, from a CFL number of %.3g: %s; try a shorter step%s", flow->steps + 1,
        flow->progress.time + dt, dt * flow->seen.courant_rate, cs_last_error(), mesh);
  }
  CS_TRY(status);
  if (flow->turbulence)
    CS_TRY(cs_turbulence_conclude(flow));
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
  return conclude(flow, cs_steady_iterate(flow), 0);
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
  const double unforeseen = flow->buoyant || flow->formulas_change ? MAX_CELL_REYNOLDS : 1;
  return cfl / fmax(fmax(rate, unforeseen * diffusivity / (size * size)),
                    fmax(seen->boundary_speed / size, sqrt(seen->acceleration / size)));
}

static cs_status_t exchange_state(cs_flow_t *flow)
{
  for (const cs_state_part_t *part = flow->parts; part < flow->parts + flow->n_parts; part++)
    if (part->support == CS_ON_CELLS)
      CS_TRY(cs_grid_post(flow->grid, part->stride, part->values));
  return cs_grid_deliver(flow->grid);
}

// Brings all that follows from the fields and the time into line with them.
static cs_status_t refresh(cs_flow_t *flow)
{
  CS_TRY(exchange_state(flow));
  CS_TRY(evaluate_formulas(flow, flow->progress.time));
  CS_TRY(cs_boundaries_settle(flow));
  CS_TRY(cs_flow_sum_body_force(flow));
  return cs_grid_deliver(flow->grid);
}

// Measuring on an irregular mesh needs the gradients, also before the first step.
static cs_status_t take_gradients(cs_flow_t *flow)
{
  cs_field_t field;
  for (int s = 0; s < flow->n_scalars; s++)
    CS_TRY(cs_carry_view(flow, &flow->scalars[s], false, &field));
  return cs_carry_view(flow, &flow->velocity, false, &field);
}

cs_status_t cs_flow_start(cs_flow_t *flow, const cs_flow_setup_t *setup)
{
  double imbalance = 0;
  CS_TRY(refresh(flow));
  CS_TRY(cs_fetch(flow->stream, &flow->seen, flow->monitor, sizeof flow->seen));
  CS_TRY(cs_boundaries_check_inflow(flow, false));
  if (flow->fed || !cs_values_are_zero(3, setup->initial_velocity))
    CS_TRY(cs_projection_start(flow, &imbalance));
  if (cs_values_are_zero(1, &setup->initial_pressure) && (flow->force || flow->seen.boundary_pressure > 0))
    CS_TRY(cs_projection_balance_pressure(flow));
  CS_TRY(cs_flow_update_forces(flow));
  if (!flow->grid->geometry.regular)
    CS_TRY(take_gradients(flow));
  CS_TRY(cs_flow_observe(flow));
  report(flow);
  flow->possible_speed = flow->seen.speed + sqrt(flow->seen.acceleration * flow->grid->length);
  return cs_boundaries_check_inflow(flow, imbalance > 1e-8 * flow->seen.flux_norm);
}

cs_status_t cs_flow_resume(cs_flow_t *flow)
{
  CS_TRY(cs_copy_bytes(flow->stream, flow->monitor, &flow->seen, sizeof flow->seen));
  CS_TRY(refresh(flow));

  // This brings the boundaries' speed up to date. It also waits: the next step writes the time that the formulas read.
  CS_TRY(cs_fetch(flow->stream, &flow->seen, flow->monitor, sizeof flow->seen));
  report(flow);
  return flow->steady && flow->steps > 0 ? cs_projection_assemble(flow, flow->pseudo_rate) : CS_OK;
}
