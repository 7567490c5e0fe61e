#include "rtc/evaluator.h"

#include "base/arena.h"
#include "base/comm.h"
#include "base/object.h"
#include "rtc/formula.h"
#include "rtc/generator.h"
#include "rtc/interpreter.h"
#include "rtc/module.h"

// Jobs take their indices kind by kind, so that those of one launch are one range.
typedef enum { COMPILED_CHANGING, COMPILED_STEADY, INTERPRETED_CHANGING, INTERPRETED_STEADY, N_KINDS } kind_t;

// All jobs are compiled if that is quick. If not, only those that are slow to interpret are: the long ones, and those
// with a large share of the points.
static const double SECONDS_FOR_ALL = 1, SECONDS_FOR_SLOW = 5, LARGE_SHARE = 1.0 / 16;
enum { LONG_JOB_NODES = 256 };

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

static kind_t kind_of(const cs_job_t *job, int shape)
{
  bool changes = false;
  for (int k = 0; k < job->stride; k++)
    changes |= cs_formula_uses(job->formulas[k], CS_OP_T) || cs_formula_uses(job->formulas[k], CS_OP_FIELD);
  if (shape == CS_NO_SHAPE)
    return changes ? INTERPRETED_CHANGING : INTERPRETED_STEADY;
  return changes ? COMPILED_CHANGING : COMPILED_STEADY;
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

// What a job has on the device, as offsets among those of all jobs.
typedef struct {
  int shape;
  size_t numbers, fields, steps;
} layout_t;

// Generates the code of the wanted jobs. *all_fit says whether each of them got a shape.
static cs_status_t generate(int n_jobs, const cs_job_t jobs[], const bool wanted[], cs_generator_t *generator,
                            layout_t layouts[], bool *all_fit)
{
  *all_fit = true;
  for (int j = 0; j < n_jobs; j++) {
    layouts[j] = (layout_t){CS_NO_SHAPE, .numbers = generator->numbers.size, .fields = generator->fields.size};
    if (wanted[j])
      CS_TRY(cs_generator_add(generator, &jobs[j], &layouts[j].shape));
    *all_fit &= !wanted[j] || layouts[j].shape != CS_NO_SHAPE;
  }
  return CS_OK;
}

// Leaves only the jobs that are slow to interpret as wanted.
static cs_status_t keep_slow(int n_jobs, const cs_job_t jobs[], bool wanted[])
{
  CS_SCRATCH(scratch, NULL);
  double *sizes, total = 0;
  CS_NEW(&scratch, sizes, n_jobs);
  for (int j = 0; j < n_jobs; j++)
    sizes[j] = wanted[j] ? jobs[j].n : 0;
  CS_TRY(cs_allreduce(sizes, n_jobs, MPI_DOUBLE, MPI_SUM));
  for (int j = 0; j < n_jobs; j++)
    total += sizes[j];
  for (int j = 0; j < n_jobs; j++) {
    int n_nodes = 0;
    for (int k = 0; k < jobs[j].stride; k++)
      n_nodes += jobs[j].formulas[k] ? jobs[j].formulas[k]->n_nodes : 0;
    wanted[j] = sizes[j] > (n_nodes > LONG_JOB_NODES ? 0 : LARGE_SHARE * total);
  }
  return CS_OK;
}

// The ranks choose alike, as they compile together.
static cs_status_t choose_compiled(const cs_evaluator_t *e, const cs_job_t jobs[], cs_generator_t *generator,
                                   layout_t layouts[])
{
  CS_SCRATCH(scratch, NULL);
  bool *wanted, all_fit, on_gpu = e->stream->on_gpu;
  CS_NEW(&scratch, wanted, e->n_jobs);
  for (int j = 0; j < e->n_jobs; j++)
    wanted[j] = !cs_job_is_constant(&jobs[j]);
  CS_TRY(cs_allreduce(&on_gpu, 1, MPI_C_BOOL, MPI_LOR));
  *generator = (cs_generator_t){.on_gpu = on_gpu, .max_seconds = SECONDS_FOR_ALL};
  CS_TRY(generate(e->n_jobs, jobs, wanted, generator, layouts, &all_fit));
  if (all_fit)
    return CS_OK;
  CS_TRY(keep_slow(e->n_jobs, jobs, wanted));
  cs_generator_clear(generator);
  *generator = (cs_generator_t){.on_gpu = on_gpu, .max_seconds = SECONDS_FOR_SLOW};
  return generate(e->n_jobs, jobs, wanted, generator, layouts, &all_fit);
}

// Fills in the table but for the indices, and puts the numbers, fields and steps on the device.
static cs_status_t describe_jobs(cs_evaluator_t *e, const cs_job_t jobs[], cs_generator_t *generator,
                                 cs_batch_job_t table[])
{
  CS_SCRATCH(scratch, NULL);
  CS_TEXT(all_steps);
  layout_t *layouts;
  CS_NEW(&scratch, layouts, e->n_jobs);
  CS_TRY(choose_compiled(e, jobs, generator, layouts));
  for (int j = 0; j < e->n_jobs; j++) {
    layouts[j].steps = all_steps.size;
    if (layouts[j].shape == CS_NO_SHAPE)
      CS_TRY(cs_interpreter_add(&all_steps, &jobs[j]));
  }
  char *numbers, *fields, *steps;
  CS_NEW_COPY(&e->device, numbers, generator->numbers.size, generator->numbers.data);
  CS_NEW_COPY(&e->device, fields, generator->fields.size, generator->fields.data);
  CS_NEW_COPY(&e->device, steps, all_steps.size, all_steps.data);
  for (int j = 0; j < e->n_jobs; j++)
    table[j] = (cs_batch_job_t){.shape = layouts[j].shape,
                                .stride = jobs[j].stride,
                                .n = jobs[j].n,
                                .points = jobs[j].points,
                                .numbers = (const void *)(numbers + layouts[j].numbers),
                                .fields = (const void *)(fields + layouts[j].fields),
                                .steps = steps + layouts[j].steps,
                                .out = jobs[j].out};
  return CS_OK;
}

static cs_status_t deal_slices(cs_evaluator_t *e, const cs_job_t jobs[], cs_batch_job_t table[])
{
  CS_TEXT(job_of_slice);
  cs_index_t end = 0;
  for (kind_t kind = 0; kind < N_KINDS; kind++) {
    for (int j = 0; j < e->n_jobs; j++) {
      if (kind_of(&jobs[j], table[j].shape) != kind)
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

static cs_status_t build(cs_stream_t *stream, int n_jobs, const cs_job_t jobs[], cs_evaluator_t **evaluator)
{
  CS_NEW_OBJECT(*evaluator);
  cs_evaluator_t *e = *evaluator;
  *e = (cs_evaluator_t){.stream = stream, .device = {.stream = stream}, .pinned = {.stream = stream, .pinned = true}};
  CS_TRY(keep_formulas(e, n_jobs, jobs));
  __attribute__((cleanup(cs_generator_clear))) cs_generator_t generator = {0};
  CS_SCRATCH(scratch, NULL);
  cs_batch_job_t *table;
  CS_NEW(&scratch, table, n_jobs);
  CS_TRY(describe_jobs(e, jobs, &generator, table));
  CS_TRY(deal_slices(e, jobs, table));
  CS_NEW_COPY(&e->device, e->batch.jobs, n_jobs, table);
  CS_NEW_ZERO(&e->device, e->batch.fault_claims, 1);
  CS_NEW_ZERO(&e->pinned, e->batch.fault, 1);
  return generator.n_shapes > 0 ? compile(e, &generator) : CS_OK;
}

cs_status_t cs_evaluator_create(cs_stream_t *stream, int n_jobs, const cs_job_t jobs[], cs_evaluator_t **evaluator)
{
  CS_CREATE(evaluator, cs_evaluator_destroy, build(stream, n_jobs, jobs, evaluator));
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

static cs_status_t run_through(cs_evaluator_t *e, kind_t last_compiled, kind_t last_interpreted, const double *time)
{
  e->batch.time = time;
  CS_TRY(cs_module_launch(&e->module, &e->entry, e->end_of[last_compiled], &e->batch));
  return cs_interpret(e->stream, &e->batch, e->end_of[COMPILED_STEADY], e->end_of[last_interpreted]);
}

cs_status_t cs_evaluator_run(cs_evaluator_t *evaluator, const double *time)
{
  return run_through(evaluator, COMPILED_STEADY, INTERPRETED_STEADY, time);
}

cs_status_t cs_evaluator_update(cs_evaluator_t *evaluator, const double *time)
{
  return run_through(evaluator, COMPILED_CHANGING, INTERPRETED_CHANGING, time);
}

cs_status_t cs_evaluator_check(cs_evaluator_t *evaluator)
{
  const cs_batch_fault_t *fault = evaluator->batch.fault;
  if (!fault->found)
    return CS_OK;
  CS_TRY(cs_stream_wait(evaluator->stream)); // a run that is still under way may have written only part of it
  const cs_formula_t *formula = evaluator->formulas[fault->job][fault->component];
  return cs_fail(CS_ERROR_DIVERGED, "%s: the formula \"%.200s\" gives %s at x = %g, y = %g, z = %g, t = %g",
                 formula->place, formula->text, isnan(fault->value) ? "NaN" : "infinity", fault->point[0],
                 fault->point[1], fault->point[2], fault->time);
}
