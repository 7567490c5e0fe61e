// Forces, flow rates and scalar fluxes by boundary.
#include "base/comm.h"
#include "flow/flow.h"
#include "flow/measure_kernels.h"

// Long boundaries are cut into about this many stretches in all: enough to fill a GPU, and few for the host to add up.
enum { N_CUTS = 2048 };

static measure_args_t arguments(const cs_flow_t *flow, const cs_carried_t *carried, cs_real_t result[])
{
  cs_field_t field = cs_carried_field(carried), pressure = cs_pressure_field(flow);
  field.gradient = flow->grid->geometry.regular ? NULL : carried->gradient;
  pressure.gradient = flow->pressure_gradient;
  return (measure_args_t){
      .geometry = flow->grid->geometry,
      .field = field,
      .pressure = pressure,
      .terms = {.flux = flow->flux, .diffusivity = carried->diffusivity, .face_diffusivity = carried->face_diffusivity},
      .lift = flow->lift,
      .type = flow->boundary_types,
      .density = flow->density,
      .result = result};
}

static int cut_into_stretches(cs_flow_t *flow, const bool wanted[])
{
  const cs_mesh_t *mesh = flow->grid->mesh;
  cs_index_t n_faces = 0;
  for (int b = 0; b < mesh->n_boundaries; b++)
    n_faces += !wanted || wanted[b] ? mesh->boundaries[b].n_faces : 0;
  const cs_lnum_t length = CS_WARP * (cs_lnum_t)(n_faces / CS_WARP / N_CUTS + 1);
  int n = 0;
  for (int b = 0; b < mesh->n_boundaries; b++) {
    const cs_lnum_t *faces = flow->grid->boundary_faces[b];
    for (cs_lnum_t left = !wanted || wanted[b] ? mesh->boundaries[b].n_faces : 0; left > 0; left -= length)
      flow->stretches[n++] =
          (cs_stretch_t){faces + mesh->boundaries[b].n_faces - left, left < length ? left : length, b};
  }
  return n;
}

// Adds the rank's part of a field's n_totals on boundary b to those at totals[b * stride].
static cs_status_t add_up(cs_flow_t *flow, int n_stretches, const cs_carried_t *carried, int n_totals,
                          cs_index_t stride, double totals[])
{
  measure_args_t args = arguments(flow, carried, flow->stretch_totals);
  args.stretches = flow->stretches;
  args.n_totals = n_totals;
  const int each = CS_TEAMS_FOR(n_totals), n_teams = each * n_stretches;
  CS_TRY(cs_launch_range(flow->stream, &measure_totals_kernel, (cs_range_t){.n = n_teams, .team = CS_WARP}, &args));
  CS_TRY(cs_stream_wait(flow->stream));
  for (int i = 0; i < n_teams; i++)
    for (int k = 0; k < n_totals; k++)
      totals[flow->stretches[i / each].boundary * stride + k] += flow->stretch_totals[i * n_totals + k];
  return CS_OK;
}

static cs_status_t measure(cs_flow_t *flow, const bool wanted[], cs_flow_load_t loads[], cs_flow_transfer_t transfers[])
{
  CS_REQUIRE(flow, "flow is NULL");
  const int n = flow->grid->mesh->n_boundaries;
  CS_REQUIRE(loads || n == 0, "loads is NULL");
  if (!flow->stretch_totals) {
    CS_NEW(&flow->pinned, flow->stretches, N_CUTS + n);
    CS_NEW(&flow->pinned, flow->stretch_totals, CS_TEAMS_FOR(CS_LOAD_TOTALS) * CS_LOAD_TOTALS * (N_CUTS + n));
  }
  const int n_stretches = cut_into_stretches(flow, wanted);

  CS_TRY(cs_zero_bytes(NULL, loads, (size_t)n * sizeof *loads));
  CS_TRY(add_up(flow, n_stretches, &flow->velocity, CS_LOAD_TOTALS, CS_LOAD_TOTALS, (double *)loads));
  CS_TRY(cs_allreduce(loads, n * CS_LOAD_TOTALS, MPI_DOUBLE, MPI_SUM));
  for (int b = 0; b < n; b++)
    loads[b].y_plus = loads[b].area > 0 ? loads[b].y_plus / loads[b].area : 0;
  if (!transfers || flow->n_scalars == 0)
    return CS_OK;

  const int stride = flow->n_scalars * CS_TRANSFER_TOTALS;
  CS_TRY(cs_zero_bytes(NULL, transfers, (size_t)n * (size_t)flow->n_scalars * sizeof *transfers));
  for (int s = 0; s < flow->n_scalars; s++)
    CS_TRY(add_up(flow, n_stretches, &flow->scalars[s], CS_TRANSFER_TOTALS, stride, (double *)&transfers[s]));
  return cs_allreduce(transfers, n * stride, MPI_DOUBLE, MPI_SUM);
}

cs_status_t cs_flow_measure(cs_flow_t *flow, const bool wanted[], cs_flow_load_t loads[],
                            cs_flow_transfer_t transfers[])
{
  return CS_COLLECTIVE(measure(flow, wanted, loads, transfers));
}

cs_status_t cs_flow_boundary_values(cs_flow_t *flow, int index, cs_real_t values[])
{
  const cs_field_t *field = &flow->fields[index].field;
  return CS_LAUNCH(flow->stream, measure_values, flow->grid->n_boundary_faces, .geometry = flow->grid->geometry,
                   .field = *field, .lift = index == CS_FLOW_PRESSURE ? flow->lift : NULL, .result = values,
                   .stride = field->stride, .floor = flow->fields[index].floor);
}

cs_status_t cs_flow_wall_values(cs_flow_t *flow, cs_real_t shear_stress[], cs_real_t y_plus[])
{
  measure_args_t args = arguments(flow, &flow->velocity, shear_stress);
  args.y_plus = y_plus;
  return cs_launch(flow->stream, &measure_walls_kernel, flow->grid->n_boundary_faces, &args, false);
}
