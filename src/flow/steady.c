// An iteration of a steady flow, which is a step of its own length in each cell, and the test of its convergence.
#include "flow/flow.h"
#include "flow/steady_kernels.h"

static const double NEARLY_STEADY = 1e-3; // below this residual, limiters are kept from dithering

// A steady flow renews its pseudo steps, and with them the pressure's matrix, whenever its iterations have doubled, and
// at least this often.
enum { RENEWAL_PERIOD = 128 };

// What a field's imbalances add up to, and the range of its values.
typedef struct {
  double imbalance, max, min;
} residual_t;

static cs_status_t measure_residual(cs_flow_t *flow, int stride, const cs_real_t imbalance[], const cs_real_t values[],
                                    bool relative, residual_t *residual)
{
  cs_grid_t *grid = flow->grid;
  CS_TRY(CS_LAUNCH_GLOBAL(flow->stream, steady_residual, (cs_index_t)grid->n_cells * stride, imbalance, values,
                          grid->totals, relative));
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

cs_status_t cs_steady_note_residual(cs_flow_t *flow, cs_carried_t *carried, const cs_real_t imbalance[])
{
  residual_t r;
  CS_TRY(measure_residual(flow, carried->stride, imbalance, carried->values, carried->spans_decades, &r));
  carried->peak_range = fmax(carried->peak_range, r.max - r.min);
  const double range = fmax(r.max - r.min, fmax(1e-2 * carried->peak_range, 1e-3 * fabs(r.max)));
  note_residual(flow, r.imbalance,
                carried == &flow->velocity ? reference_speed(flow)
                : carried->spans_decades   ? 1
                                           : range,
                carried->diffusivity);
  return CS_OK;
}

// The first pseudo steps must know how strong the buoyancy will be, which the initial fields need not show.
static cs_status_t foresee_buoyancy(cs_flow_t *flow)
{
  CS_TRY(cs_flow_rates(flow, &flow->velocity, NULL, flow->pseudo_rate));
  CS_TRY(cs_carry_scalars(flow));
  return cs_flow_observe(flow);
}

cs_status_t cs_steady_iterate(cs_flow_t *flow)
{
  const int64_t done = flow->progress.steps;
  const bool renew = (done & (done - 1)) == 0 || done % RENEWAL_PERIOD == 0;
  residual_t mass;
  flow->velocity.limits.only_tighten = done > 1 && flow->progress.residual < NEARLY_STEADY;
  for (int s = 0; s < flow->n_scalars; s++)
    flow->scalars[s].limits.only_tighten = flow->velocity.limits.only_tighten;
  if (done == 0 && flow->buoyant)
    CS_TRY(foresee_buoyancy(flow));
  flow->progress.residual = 0;
  CS_TRY(cs_flow_rates(flow, &flow->velocity, flow->stiffness, renew ? flow->pseudo_rate : NULL));
  if (renew)
    CS_TRY(cs_projection_assemble(flow, flow->pseudo_rate));
  CS_TRY(cs_carry_all(flow));
  CS_TRY(cs_project(flow));
  CS_TRY(cs_flow_observe(flow));
  CS_TRY(measure_residual(flow, 1, flow->shortfall, flow->shortfall, false, &mass));
  note_residual(flow, mass.imbalance, 1, 0);
  note_residual(flow, fabs(flow->seen.driving_change) * flow->grid->volume, reference_speed(flow),
                flow->velocity.diffusivity);
  return CS_OK;
}
