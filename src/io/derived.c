#include "io/derived.h"

#include <string.h>

static const char *const symbols[] = {CS_FIELD_SYMBOLS};

static bool uses_gradient(const cs_case_output_t *output)
{
  for (int i = 0; i < output->n_derived; i++)
    for (int k = 0; k < output->derived[i].stride; k++)
      for (int s = CS_SYMBOL_GRADIENT; s < CS_N_SYMBOLS; s++)
        if (strstr(cs_formula_text(output->derived[i].formulas[k]), symbols[s]))
          return true;
  return false;
}

// Makes the arrays that the formulas read, and lists them by name.
static cs_status_t prepare_inputs(cs_derived_t *derived, const cs_case_t *c, cs_job_field_t fields[], int *n_fields)
{
  const int64_t n_cells = cs_mesh_n_cells(c->reader.mesh);
  cs_job_field_t *field = fields;
  derived->n_fields = CS_FLOW_FIRST_SCALAR + c->flow.n_scalars;
  CS_NEW(&derived->arena, derived->inputs, (CS_SYMBOL_GRADIENT + c->flow.n_scalars) * n_cells);
  for (int k = 0; k < 3; k++)
    *field++ = (cs_job_field_t){symbols[k], derived->inputs, 3, k};
  for (int s = -1; s < c->flow.n_scalars; s++)
    *field++ = (cs_job_field_t){s < 0 ? symbols[CS_SYMBOL_PRESSURE] : c->flow.scalars[s].name,
                                derived->inputs + (CS_SYMBOL_GRADIENT + s) * n_cells, 1, 0};
  if (uses_gradient(&c->output)) {
    CS_NEW(&derived->arena, derived->gradient, 9 * (int64_t)cs_mesh_n_cells_with_ghosts(c->reader.mesh));
    for (int k = 0; k < 9; k++)
      *field++ = (cs_job_field_t){symbols[CS_SYMBOL_GRADIENT + k], derived->gradient, 9, k};
  }
  *n_fields = (int)(field - fields);
  return CS_OK;
}

cs_status_t cs_derived_prepare(cs_derived_t *derived, const cs_case_t *c, cs_flow_t *flow, cs_stream_t *stream)
{
  const cs_case_output_t *output = &c->output;
  if (output->n_derived == 0)
    return CS_OK;
  derived->flow = flow;
  derived->arena.stream = stream;
  CS_SCRATCH(scratch, NULL);
  cs_job_field_t *fields;
  cs_job_t *jobs, job = {.n = cs_mesh_n_cells(c->reader.mesh)};
  CS_NEW(&scratch, fields, CS_N_SYMBOLS + c->flow.n_scalars);
  CS_NEW(&scratch, jobs, output->n_derived);
  CS_TRY(prepare_inputs(derived, c, fields, &job.n_fields));
  job.fields = fields;

  int64_t n_values = 0;
  for (int i = 0; i < output->n_derived; i++)
    n_values += (int64_t)output->derived[i].stride * job.n;
  CS_NEW(&derived->arena, derived->values, n_values);
  CS_NEW(&derived->arena, derived->time, 1);
  CS_NEW_COPY(&derived->arena, job.points, 3 * (int64_t)job.n, cs_mesh_cell_centres(c->reader.mesh));
  job.out = derived->values;
  for (int i = 0; i < output->n_derived; i++) {
    job.stride = output->derived[i].stride;
    memcpy(job.formulas, output->derived[i].formulas, sizeof output->derived[i].formulas);
    jobs[i] = job;
    job.out += (int64_t)job.stride * job.n;
  }
  CS_TRY(cs_agree(CS_OK));
  return cs_evaluator_create(stream, output->n_derived, jobs, &derived->evaluator);
}

cs_status_t cs_derived_evaluate(cs_derived_t *derived, cs_lnum_t n_cells)
{
  if (!derived->evaluator)
    return CS_OK;
  cs_flow_t *flow = derived->flow;
  cs_stream_t *stream = derived->arena.stream;
  if (derived->gradient)
    CS_TRY(cs_gradient(cs_flow_grid(flow), CS_GRADIENT_LEAST_SQUARES, 3, cs_flow_field(flow, CS_FLOW_VELOCITY).values,
                       NULL, derived->gradient));
  cs_real_t *input = derived->inputs;
  for (int i = 0; i < derived->n_fields; i++) {
    const cs_flow_field_t field = cs_flow_field(flow, i);
    const size_t n = (size_t)field.stride * (size_t)n_cells;
    CS_TRY(cs_copy_bytes(stream, input, field.values, n * sizeof *input));
    input += n;
  }
  CS_TRY(cs_copy_bytes(stream, derived->time, &cs_flow_progress(flow)->time, sizeof *derived->time));
  CS_TRY(cs_evaluator_run(derived->evaluator, derived->time));
  CS_TRY(cs_stream_wait(stream));
  return cs_evaluator_check(derived->evaluator);
}

void cs_derived_clear(cs_derived_t *derived)
{
  cs_evaluator_destroy(derived->evaluator);
  cs_arena_clear(&derived->arena);
}
