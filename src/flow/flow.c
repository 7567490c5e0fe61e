// Making a flow, and looking into it.
#include "flow/flow.h"

#include <string.h>

#include "base/comm.h"
#include "base/object.h"
#include "flow/turbulence.h"

static const double DEFAULT_RELAXATION = 0.95;
static const double MAX_GROWTH = 1.3; // from a cell to the next, in a smooth mesh

static bool all_finite(int n, const double values[])
{
  for (int k = 0; k < n; k++)
    if (!isfinite(values[k]))
      return false;
  return true;
}

static cs_status_t check_setup(const cs_flow_setup_t *s)
{
  CS_REQUIRE(s, "setup is NULL");
  CS_REQUIRE(s->viscosity > 0 && isfinite(s->viscosity), "viscosity is %g, not a positive number", s->viscosity);
  CS_REQUIRE(s->density >= 0 && isfinite(s->density), "density is %g, not a positive number", s->density);
  CS_REQUIRE(s->tolerance_factor >= 0 && isfinite(s->tolerance_factor), "tolerance_factor is %g, not a positive number",
             s->tolerance_factor);
  CS_REQUIRE(s->relaxation >= 0 && s->relaxation < 1, "relaxation is %g, not between 0 and 1", s->relaxation);
  CS_REQUIRE(s->convection <= CS_CONVECTION_TVD && s->scalar_convection <= CS_CONVECTION_TVD,
             "a convection scheme is unknown");
  CS_REQUIRE(s->model <= CS_WALE, "model %d is unknown", (int)s->model);
  CS_REQUIRE(all_finite(3, s->gravity) && all_finite(3, s->bulk_velocity), "gravity or bulk_velocity is not finite");
  CS_REQUIRE(s->n_conditions == 0 || (s->n_conditions > 0 && s->conditions),
             "n_conditions is negative, or conditions NULL");
  CS_REQUIRE(s->n_scalars == 0 || (s->n_scalars > 0 && s->scalars), "n_scalars is negative, or scalars NULL");
  for (const cs_flow_scalar_t *scalar = s->scalars; scalar && scalar < s->scalars + s->n_scalars; scalar++) {
    CS_REQUIRE(scalar->name && *scalar->name, "a scalar has no name");
    CS_REQUIRE(scalar->diffusivity >= 0 &&
                   all_finite(3, (double[]){scalar->diffusivity, scalar->expansion, scalar->reference}),
               "%s has a negative diffusivity, or a property that is not finite", scalar->name);
  }
  return CS_OK;
}

// Centred convection is cheapest, and keeps kinetic energy on a regular mesh whose cells grow gently. Elsewhere it can
// make energy, and needs some damping.
static cs_status_t is_smooth(const cs_grid_t *grid, bool *smooth)
{
  const cs_mesh_t *mesh = grid->mesh;
  bool abrupt = !grid->geometry.regular;
#pragma omp parallel for num_threads(cs_n_threads()) reduction(|| : abrupt)
  for (cs_lnum_t face = 0; face < mesh->n_interior_faces; face++) {
    const double growth = mesh->cell_volumes[mesh->face_cells[face][0]] / mesh->cell_volumes[mesh->face_cells[face][1]];
    abrupt = abrupt || growth > MAX_GROWTH || growth * MAX_GROWTH < 1;
  }
  *smooth = !abrupt;
  return cs_allreduce(smooth, 1, MPI_C_BOOL, MPI_LAND);
}

static cs_status_t adopt_setup(cs_flow_t *flow, const cs_flow_setup_t *setup)
{
  flow->steady = setup->steady;
  flow->density = setup->density > 0 ? setup->density : 1;
  flow->tolerance_factor = setup->tolerance_factor > 0 ? setup->tolerance_factor : 1;
  flow->relaxation = setup->relaxation > 0 ? setup->relaxation : DEFAULT_RELAXATION;
  flow->gravity = vec_load(setup->gravity, 0);
  flow->bulk_velocity = vec_load(setup->bulk_velocity, 0);
  bool smooth;
  CS_TRY(is_smooth(flow->grid, &smooth));
  const cs_convection_t usual =
      smooth && !flow->steady && setup->model != CS_K_OMEGA_SST ? CS_CONVECTION_CENTRED : CS_CONVECTION_BLENDED;
  flow->velocity = (cs_carried_t){.name = "velocity",
                                  .stride = 3,
                                  .diffusivity = setup->viscosity,
                                  .convection = setup->convection ? setup->convection : usual};

  CS_NEW_ZERO(&flow->host, flow->scalars, setup->n_scalars);
  flow->n_scalars = setup->n_scalars;
  for (int s = 0; s < flow->n_scalars; s++) {
    const cs_flow_scalar_t *given = &setup->scalars[s];
    flow->scalars[s] =
        (cs_carried_t){.stride = 1,
                       .diffusivity = given->diffusivity,
                       .expansion = given->expansion,
                       .reference = given->reference,
                       .convection = setup->scalar_convection ? setup->scalar_convection : CS_CONVECTION_TVD};
    CS_NEW_COPY(&flow->host, flow->scalars[s].name, strlen(given->name) + 1, given->name);
    flow->buoyant |= given->expansion != 0 && vec_norm(flow->gravity) > 0;
  }
  for (int s = 0; s < flow->n_scalars && !flow->buoyant; s++)
    flow->scalars[s].expansion = 0;
  return CS_OK;
}

// On a regular mesh a gradient is needed only for a moment, if at all.
static cs_status_t share_gradient(cs_flow_t *flow, const cs_flow_setup_t *setup)
{
  const bool for_velocity = setup->model != CS_LAMINAR || cs_scheme_needs_gradient(flow->velocity.convection);
  if (for_velocity || flow->n_scalars > 0)
    CS_NEW(&flow->arena, flow->velocity.gradient, (for_velocity ? 9 : 3) * (cs_index_t)flow->grid->n_with_ghosts);
  for (int s = 0; s < flow->n_scalars; s++)
    flow->scalars[s].gradient = flow->velocity.gradient;
  return CS_OK;
}

static cs_status_t allocate_work(cs_flow_t *flow, const cs_flow_setup_t *setup)
{
  cs_grid_t *grid = flow->grid;
  cs_arena_t *arena = &flow->arena;
  const cs_index_t n = grid->n_with_ghosts;
  flow->pinned = (cs_arena_t){.stream = flow->stream, .pinned = true};
  CS_NEW(&flow->pinned, flow->asked_time, 1);
  CS_NEW(arena, flow->formula_time, 1);
  CS_NEW(arena, flow->acceleration, 3 * n);
  CS_NEW(arena, flow->stiffness, n);
  CS_NEW(arena, flow->shortfall, n);
  CS_NEW(arena, flow->work, 3 * n);
  flow->velocity.source = flow->acceleration;
  if (grid->geometry.regular)
    CS_TRY(share_gradient(flow, setup));
  if (flow->buoyant || vec_norm(flow->bulk_velocity) > 0 || !cs_values_are_zero(3, setup->source)) {
    CS_NEW(arena, flow->force, 3 * n);
    CS_NEW(arena, flow->lift, grid->n_faces);
  }
  CS_TRY(cs_equation_create(grid, 3, &flow->momentum));
  return flow->n_scalars > 0 || setup->model == CS_K_OMEGA_SST ? cs_equation_create(grid, 1, &flow->scalar_equation)
                                                               : CS_OK;
}

// Asks for values at the cells' centres, unless they are zero; *out is made if there is none.
static cs_status_t ask_at_cells(cs_flow_t *flow, cs_jobs_t *jobs, int stride, const cs_value_t values[],
                                cs_real_t **out)
{
  if (cs_values_are_zero(stride, values))
    return CS_OK;
  if (!*out)
    CS_NEW(&flow->arena, *out, (cs_index_t)flow->grid->n_cells * stride);
  return cs_jobs_add(jobs, stride, values, flow->grid->n_cells, flow->grid->geometry.centre, *out);
}

static cs_status_t evaluate_at_start(cs_flow_t *flow, const cs_jobs_t *jobs, cs_evaluator_t **evaluator)
{
  CS_TRY(cs_evaluator_create(flow->stream, jobs->n, jobs->jobs, evaluator));
  CS_TRY(cs_evaluator_run(*evaluator, NULL));
  CS_TRY(cs_stream_wait(flow->stream));
  return cs_agree(cs_evaluator_check(*evaluator));
}

static cs_status_t set_initial_fields(cs_flow_t *flow, const cs_flow_setup_t *setup)
{
  CS_JOBS(jobs);
  CS_TRY(ask_at_cells(flow, &jobs, 3, setup->initial_velocity, &flow->velocity.values));
  CS_TRY(ask_at_cells(flow, &jobs, 1, &setup->initial_pressure, &flow->pressure));
  for (int s = 0; s < flow->n_scalars; s++)
    CS_TRY(ask_at_cells(flow, &jobs, 1, &setup->scalars[s].initial, &flow->scalars[s].values));
  cs_evaluator_t *evaluator = NULL;
  const cs_status_t status = evaluate_at_start(flow, &jobs, &evaluator);
  cs_evaluator_destroy(evaluator);
  return status;
}

static cs_status_t set_boundaries_and_sources(cs_flow_t *flow, const cs_flow_setup_t *setup)
{
  CS_JOBS(jobs);
  CS_TRY(cs_boundaries_create(flow, setup, &jobs));
  CS_TRY(ask_at_cells(flow, &jobs, 3, setup->source, &flow->source));
  for (int s = 0; s < flow->n_scalars; s++)
    CS_TRY(ask_at_cells(flow, &jobs, 1, &setup->scalars[s].source, &flow->scalars[s].source));
  flow->formulas_change = jobs.depend_on_time;
  return evaluate_at_start(flow, &jobs, &flow->formulas);
}

static cs_status_t create(const cs_mesh_t *mesh, cs_stream_t *stream, const cs_flow_setup_t *setup, cs_flow_t **result)
{
  CS_TRY(check_setup(setup));
  CS_NEW_OBJECT(*result);
  cs_flow_t *flow = *result;
  CS_TRY(cs_grid_create(mesh, stream, &flow->grid));
  flow->stream = flow->arena.stream = flow->grid->stream;
  CS_TRY(adopt_setup(flow, setup));
  CS_NEW_ZERO(&flow->arena, flow->monitor, 1);
  CS_TRY(set_boundaries_and_sources(flow, setup));

  // Multigrid is set up before the fields are made, so that its scratch does not add to the peak of memory.
  CS_TRY(cs_matrix_on_pattern(flow->grid->pattern, &flow->laplacian));
  CS_TRY(cs_projection_assemble(flow, NULL));
  CS_TRY(cs_flow_make_state(flow));
  CS_TRY(allocate_work(flow, setup));
  CS_TRY(cs_carry_prepare(flow));
  CS_TRY(set_initial_fields(flow, setup));
  CS_TRY(cs_flow_start(flow, setup));
  return setup->model == CS_LAMINAR ? CS_OK : cs_turbulence_create(flow, setup);
}

cs_status_t cs_flow_create(const cs_mesh_t *mesh, cs_stream_t *stream, const cs_flow_setup_t *setup, cs_flow_t **flow)
{
  CS_CREATE(flow, cs_flow_destroy, create(mesh, stream, setup, flow));
}

void cs_flow_destroy(cs_flow_t *flow)
{
  if (!flow)
    return;
  cs_graph_clear(&flow->formula_graph);
  cs_evaluator_destroy(flow->formulas);
  cs_solver_destroy(flow->pressure_solver);
  cs_matrix_destroy(flow->laplacian);
  cs_equation_destroy(flow->momentum);
  cs_equation_destroy(flow->scalar_equation);
  cs_arena_clear(&flow->arena);
  cs_arena_clear(&flow->host);
  cs_arena_clear(&flow->pinned);
  cs_grid_destroy(flow->grid);
  free(flow);
}

const cs_flow_progress_t *cs_flow_progress(const cs_flow_t *flow)
{
  return &flow->progress;
}

cs_grid_t *cs_flow_grid(const cs_flow_t *flow)
{
  return flow->grid;
}

const cs_real_t *cs_flow_flux(const cs_flow_t *flow)
{
  return flow->flux;
}
