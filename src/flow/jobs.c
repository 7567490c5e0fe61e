#include "flow/jobs.h"

static cs_status_t make_room(cs_jobs_t *batch)
{
  if (batch->n < batch->capacity)
    return CS_OK;
  cs_job_t *larger;
  CS_NEW_ZERO(&batch->arena, larger, 2 * batch->n + 8);
  CS_TRY(cs_copy_bytes(NULL, larger, batch->jobs, (size_t)batch->n * sizeof *larger));
  batch->jobs = larger;
  batch->capacity = 2 * batch->n + 8;
  return CS_OK;
}

cs_status_t cs_jobs_add(cs_jobs_t *batch, int stride, const cs_value_t values[], cs_lnum_t n, const cs_real_t *points,
                        cs_real_t *out)
{
  CS_TRY(make_room(batch));
  cs_job_t *job = &batch->jobs[batch->n++];
  *job = (cs_job_t){.stride = stride, .n = n, .points = points, .out = out};
  for (int k = 0; k < stride; k++) {
    cs_formula_t *formula = values[k].formula ? cs_formula_share(values[k].formula) : NULL;
    if (!formula)
      CS_TRY(cs_formula_create_number(values[k].number, &formula));
    job->formulas[k] = formula;
    batch->depend_on_time |= cs_formula_depends_on_time(formula);
  }
  return CS_OK;
}

void cs_jobs_clear(cs_jobs_t *batch)
{
  for (int j = 0; j < batch->n; j++)
    for (int k = 0; k < batch->jobs[j].stride; k++)
      cs_formula_destroy((cs_formula_t *)batch->jobs[j].formulas[k]);
  cs_arena_clear(&batch->arena);
}

bool cs_values_are_zero(int n, const cs_value_t values[])
{
  for (int k = 0; k < n; k++)
    if ((values[k].formula ? cs_formula_value(values[k].formula) : values[k].number) != 0)
      return false;
  return true;
}
