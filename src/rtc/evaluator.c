#include "rtc/evaluator.h"

#include <stdlib.h>

#include "base/arena.h"
#include "rtc/evaluator_kernels.h"
#include "rtc/formula.h"
#include "rtc/generator.h"
#include "rtc/module.h"

// Jobs take their indices kind by kind, so that the kinds that are to run are one range.
typedef enum { CHANGING, STEADY, CONSTANT, N_KINDS } kind_t;

struct cs_evaluator {
  cs_stream_t *stream;
  cs_arena_t host, device, pinned;
  int n_jobs;
  cs_formula_t *(*formulas)[CS_JOB_MAX_STRIDE]; // of each job, for messages
  cs_index_t end_of[N_KINDS];
  cs_batch_t batch;
  cs_module_t module;
  cs_entry_t entry;
};

static kind_t kind_of(const cs_job_t *job)
{
  for (int k = 0; k < job->stride; k++)
    if (cs_formula_uses(job->formulas[k], CS_OP_T) || cs_formula_uses(job->formulas[k], CS_OP_FIELD))
      return CHANGING;
  return cs_job_is_constant(job) ? CONSTANT : STEADY;
}

static cs_status_t keep_formulas(cs_evaluator_t *e, int n_jobs, const cs_job_t jobs[])
{
  CS_NEW_ZERO(&e->host, e->formulas, n_jobs);
  e->n_jobs = n_jobs;
  for (int j = 0; j < n_jobs; j++) {
    CS_REQUIRE(jobs[j].stride >= 1 && jobs[j].stride <= CS_JOB_MAX_STRIDE, "a job has %d formulas", jobs[j].stride);
    CS_REQUIRE(jobs[j].n >= 0, "a job has %d points", jobs[j].n);
    for (int k = 0; k < jobs[j].stride; k++)
      e->formulas[j][k] = cs_formula_share(jobs[j].formulas[k]);
  }
  return CS_OK;
}

// Fills in the table but for the indices, and puts the numbers and fields on the device.
static cs_status_t describe_jobs(cs_evaluator_t *e, const cs_job_t jobs[], cs_generator_t *generator,
                                 cs_batch_job_t table[])
{
  CS_SCRATCH(scratch, NULL);
  size_t *first_number, *first_field;
  CS_NEW(&scratch, first_number, e->n_jobs);
  CS_NEW(&scratch, first_field, e->n_jobs);
  for (int j = 0; j < e->n_jobs; j++) {
    first_number[j] = generator->numbers.size / sizeof(double);
    first_field[j] = generator->fields.size / sizeof(cs_batch_field_t);
    table[j] = (cs_batch_job_t){.stride = jobs[j].stride, .n = jobs[j].n, .points = jobs[j].points, .out = jobs[j].out};
    CS_TRY(cs_generator_add(generator, &jobs[j], &table[j].shape));
  }
  double *numbers;
  cs_batch_field_t *fields;
  CS_NEW_COPY(&e->device, numbers, generator->numbers.size / sizeof *numbers, generator->numbers.data);
  CS_NEW_COPY(&e->device, fields, generator->fields.size / sizeof *fields, generator->fields.data);
  for (int j = 0; j < e->n_jobs; j++) {
    table[j].numbers = numbers + first_number[j];
    table[j].fields = fields + first_field[j];
  }
  return CS_OK;
}

static cs_status_t deal_slices(cs_evaluator_t *e, const cs_job_t jobs[], cs_batch_job_t table[])
{
  CS_TEXT(job_of_slice);
  cs_index_t end = 0;
  for (kind_t kind = CHANGING; kind < N_KINDS; kind++) {
    for (int j = 0; j < e->n_jobs; j++) {
      if (kind_of(&jobs[j]) != kind)
        continue;
      for (table[j].first = end; end < table[j].first + table[j].n; end += CS_BATCH_SLICE)
        cs_text_append(&job_of_slice, &j, sizeof j);
    }
    e->end_of[kind] = end;
  }
  CS_TRY(cs_text_status(&job_of_slice));
  CS_NEW_COPY(&e->device, e->batch.job_of_slice, end / CS_BATCH_SLICE, job_of_slice.data);
  return CS_OK;
}

static cs_status_t compile(cs_evaluator_t *e, const cs_generator_t *generator)
{
  CS_TEXT(source);
  CS_TRY(cs_generator_write(generator, &source));
  const cs_status_t status = cs_agree(cs_module_load(&e->module, e->stream, &source));
  if (status == CS_ERROR_INPUT) // no formula that parses is at fault
    return cs_fail_together(CS_ERROR_SYSTEM, "the compiler cannot build the formulas: %s", cs_last_error());
  CS_TRY(status);
  return cs_module_find(&e->module, "cs_formulas", &e->entry);
}

static cs_status_t build(cs_evaluator_t *e, int n_jobs, const cs_job_t jobs[])
{
  CS_TRY(keep_formulas(e, n_jobs, jobs));
  __attribute__((cleanup(cs_generator_clear))) cs_generator_t generator = {0};
  CS_SCRATCH(scratch, NULL);
  cs_batch_job_t *table;
  CS_NEW(&scratch, table, n_jobs);
  CS_TRY(describe_jobs(e, jobs, &generator, table));
  CS_TRY(deal_slices(e, jobs, table));
  CS_NEW_COPY(&e->device, e->batch.jobs, n_jobs, table);
  if (generator.n_shapes == 0)
    return CS_OK;
  CS_NEW_ZERO(&e->device, e->batch.fault_claims, 1);
  CS_NEW_ZERO(&e->pinned, e->batch.fault, 1);
  return compile(e, &generator);
}

cs_status_t cs_evaluator_create(cs_stream_t *stream, int n_jobs, const cs_job_t jobs[], cs_evaluator_t **evaluator)
{
  cs_evaluator_t *e = *evaluator = malloc(sizeof *e);
  if (!e)
    return cs_fail(CS_ERROR_MEMORY, "out of host memory");
  *e = (cs_evaluator_t){.stream = stream, .device = {.stream = stream}, .pinned = {.stream = stream, .pinned = true}};
  const cs_status_t status = build(e, n_jobs, jobs);
  if (status != CS_OK) {
    cs_evaluator_destroy(e);
    *evaluator = NULL;
  }
  return status;
}

void cs_evaluator_destroy(cs_evaluator_t *evaluator)
{
  if (!evaluator)
    return;
  cs_module_clear(&evaluator->module);
  for (int j = 0; j < evaluator->n_jobs; j++)
    for (int k = 0; k < CS_JOB_MAX_STRIDE; k++)
      cs_formula_destroy(evaluator->formulas[j][k]);
  cs_arena_clear(&evaluator->host);
  cs_arena_clear(&evaluator->device);
  cs_arena_clear(&evaluator->pinned);
  free(evaluator);
}

static cs_status_t run_through(cs_evaluator_t *e, kind_t last, const double *time)
{
  e->batch.time = time;
  return cs_module_launch(&e->module, &e->entry, e->end_of[last], &e->batch);
}

cs_status_t cs_evaluator_run(cs_evaluator_t *evaluator, const double *time)
{
  CS_TRY(run_through(evaluator, STEADY, time));
  const cs_index_t first = evaluator->end_of[STEADY];
  return CS_LAUNCH(evaluator->stream, constant_jobs, evaluator->end_of[CONSTANT] - first, evaluator->batch, first);
}

cs_status_t cs_evaluator_update(cs_evaluator_t *evaluator, const double *time)
{
  return run_through(evaluator, CHANGING, time);
}

cs_status_t cs_evaluator_check(cs_evaluator_t *evaluator)
{
  const cs_batch_fault_t *fault = evaluator->batch.fault;
  if (!fault || !fault->found)
    return CS_OK;
  CS_TRY(cs_stream_wait(evaluator->stream)); // a run that is still under way may have written only part of it
  const cs_formula_t *formula = evaluator->formulas[fault->job][fault->component];
  return cs_fail(CS_ERROR_DIVERGED, "%s: the formula \"%.200s\" gives %s at x = %g, y = %g, z = %g, t = %g",
                 formula->place, formula->text, isnan(fault->value) ? "NaN" : "infinity", fault->point[0],
                 fault->point[1], fault->point[2], fault->time);
}
