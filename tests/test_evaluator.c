// ranks: 1 3
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "harness.h"
#include "random_formula.h"
#include "rtc/evaluator.h"
#include "rtc/formula.h"
#include "rtc/generator.h"
#include "rtc/module.h"
#include "rtc/text.h"

enum { N = 4500 };

static const double T = 0.75;

// Points, a vector field u, v, w, and the time, on the host and on the device; and room for results.
typedef struct {
  cs_arena_t arena;
  double points[N][3], velocity[N][3], out[3 * N];
  double *device_points, *device_out, *time;
  cs_job_field_t fields[2];
} bed_t;

static bed_t bed;

static void set_up(void)
{
  bed.arena = (cs_arena_t){.stream = test_stream};
  for (int i = 0; i < N; i++)
    for (int k = 0; k < 3; k++) {
      bed.points[i][k] = test_uniform(-2, 2);
      bed.velocity[i][k] = test_uniform(-1, 1);
    }
  double *velocity;
  OK(cs_arena_new_copy(&bed.arena, N, sizeof *bed.points, &bed.device_points, bed.points));
  OK(cs_arena_new_copy(&bed.arena, N, sizeof *bed.velocity, &velocity, bed.velocity));
  OK(cs_arena_new_copy(&bed.arena, 1, sizeof T, &bed.time, &T));
  OK(cs_arena_new_zero(&bed.arena, 1, sizeof bed.out, &bed.device_out));
  bed.fields[0] = (cs_job_field_t){"u", velocity, 3, 0};
  bed.fields[1] = (cs_job_field_t){"w", velocity, 3, 2};
}

static void fetch(void)
{
  OK(cs_fetch(test_stream, bed.out, bed.device_out, sizeof bed.out));
}

// A job at the first n points, whose results start at out[first].
static cs_job_t job_of(int n, int first, int stride, const char *const texts[])
{
  cs_job_t job = {n, stride, {NULL}, bed.device_points, 2, bed.fields, bed.device_out + first};
  const cs_formula_context_t context = {
      .n_fields = 3, .fields = (const char *const[]){"u", "w", "p"}, .file = "case.yaml", .line = 3, .column = 9};
  for (int k = 0; k < stride; k++)
    if (texts[k])
      OK(cs_formula_create(texts[k], &context, (cs_formula_t **)&job.formulas[k]));
  return job;
}

// The evaluator alone keeps the formulas.
static cs_status_t create(int n_jobs, const cs_job_t jobs[], cs_evaluator_t **evaluator)
{
  const cs_status_t status = cs_agree(cs_evaluator_create(test_stream, n_jobs, jobs, evaluator));
  for (int j = 0; j < n_jobs; j++)
    for (int k = 0; k < jobs[j].stride; k++)
      cs_formula_destroy((cs_formula_t *)jobs[j].formulas[k]);
  return status;
}

static void tear_down(cs_evaluator_t *evaluator)
{
  cs_evaluator_destroy(evaluator);
  cs_arena_clear(&bed.arena);
}

static cs_status_t update(void *evaluator)
{
  return cs_evaluator_update(evaluator, bed.time);
}

TEST(jobs_of_all_kinds_run_together_and_only_some_update)
{
  set_up();
  const int n = cs_rank() == 1 ? 0 : 2500;
  const cs_job_t jobs[] = {job_of(5, 0, 2, (const char *[]){"1/2", NULL}), job_of(257, 10, 1, (const char *[]){"-x^2"}),
                           job_of(0, 0, 1, (const char *[]){"t"}),
                           job_of(n, 300, 3, (const char *[]){"y*t", "3", "u - 2*w"})};
  cs_evaluator_t *evaluator;
  OK(create(4, jobs, &evaluator));
  OK(cs_evaluator_run(evaluator, NULL));
  fetch();
  for (int i = 0; i < 300; i++)
    NEAR(bed.out[i], i < 10 ? 0.5 * (i % 2 == 0) : i < 267 ? -bed.points[i - 10][0] * bed.points[i - 10][0] : 0, 0);
  NEAR(bed.out[300], 0, 0);

  OK(cs_zero_bytes(test_stream, bed.device_out, sizeof bed.out));
  cs_graph_t graph = {0};
  for (int step = 1; step <= 3; step++) {
    OK(cs_fetch(test_stream, bed.time, &(double){step}, sizeof(double)));
    OK(cs_graph_run(test_stream, &graph, update, evaluator));
  }
  fetch();
  cs_graph_clear(&graph);
  for (int i = 0; i < n; i++) {
    const double *out = &bed.out[300 + 3 * i];
    CU_ASSERT(out[0] == bed.points[i][1] * 3 && out[1] == 3 && out[2] == bed.velocity[i][0] - 2 * bed.velocity[i][2]);
  }
  CU_ASSERT(bed.out[0] == 0 && bed.out[10] == 0 && bed.out[300 + 3 * n + 1] == 0);
  OK(cs_evaluator_check(evaluator));
  tear_down(evaluator);
}

// Runs 400 jobs of 11 points, job j being j followed by the tail, and gives the number of compilations.
static int run_many(const char *tail)
{
  static cs_job_t jobs[400];
  for (int j = 0; j < 400; j++) {
    CS_TEXT(text);
    cs_text_print(&text, "%d%s", j, tail);
    jobs[j] = job_of(11, 11 * j, 1, (const char *[]){text.data});
  }
  const int before = cs_module_n_compilations();
  cs_evaluator_t *evaluator;
  OK(create(400, jobs, &evaluator));
  OK(cs_evaluator_run(evaluator, bed.time));
  fetch();
  cs_evaluator_destroy(evaluator);
  return cs_module_n_compilations() - before;
}

TEST(constants_need_no_compiler_and_new_numbers_no_new_code)
{
  set_up();
  CU_ASSERT(run_many("/2") == 0);
  NEAR(bed.out[4399], 199.5, 0);
  CU_ASSERT(run_many("*t + 1") <= (cs_rank() == 0));
  CU_ASSERT(run_many("*t + 2") == 0);
  for (int i = 0; i < 4400; i++)
    NEAR(bed.out[i], floor(i / 11.0) * T + 2, 0);
  tear_down(NULL);
}

TEST(a_value_that_is_not_finite_names_its_formula_and_point)
{
  set_up();
  const double point[] = {3, 4, 5};
  OK(cs_fetch(test_stream, bed.device_points + (size_t)3 * 4100, point, sizeof point));
  const char *const cases[][2] = {
      {"sqrt(2.5 - x)", "case.yaml:3:9: the formula \"sqrt(2.5 - x)\" gives NaN at x = 3, y = 4, z = 5, t = 0.75"},
      {"1/(y - 4)", "gives infinity at x = 3"},
      {"x < 2.5 ? sqrt(2.5 - x) : 0", NULL}};
  for (int k = 0; k < 3; k++) {
    const cs_job_t jobs[] = {job_of(9, 0, 1, (const char *[]){"x"}),
                             job_of(N, 9, 2, (const char *[]){"y", cases[k][0]})};
    cs_evaluator_t *evaluator;
    OK(create(2, jobs, &evaluator));
    OK(cs_evaluator_run(evaluator, bed.time));
    OK(cs_stream_wait(test_stream));
    if (cases[k][1])
      FAILS(cs_evaluator_check(evaluator), CS_ERROR_DIVERGED, cases[k][1]);
    else
      OK(cs_evaluator_check(evaluator));
    cs_evaluator_destroy(evaluator);
  }
  cs_evaluator_t *evaluator;
  const cs_job_t unbound = job_of(1, 0, 1, (const char *[]){"p"});
  FAILS(create(1, &unbound, &evaluator), CS_ERROR_ARGUMENT, "uses p, which has no values");
  tear_down(evaluator);
}

// Runs the jobs at time T, and fetches their results.
static cs_status_t evaluate(int n_jobs, const cs_job_t jobs[])
{
  cs_evaluator_t *evaluator;
  OK(create(n_jobs, jobs, &evaluator));
  OK(cs_zero_bytes(test_stream, bed.device_out, sizeof bed.out));
  OK(cs_evaluator_run(evaluator, bed.time));
  fetch();
  const cs_status_t status = cs_evaluator_check(evaluator);
  cs_evaluator_destroy(evaluator);
  return status;
}

static bool all_are_compiled(int n_jobs, const cs_job_t jobs[])
{
  cs_generator_t generator = {.on_gpu = test_stream->on_gpu, .max_seconds = 1};
  int shape = 0;
  for (int j = 0; j < n_jobs && shape != CS_NO_SHAPE; j++)
    OK(cs_generator_add(&generator, &jobs[j], &shape));
  cs_generator_clear(&generator);
  return shape != CS_NO_SHAPE;
}

// A job of three formulas and six endless ones, which is too long to compile. Beside it, small jobs are interpreted.
static cs_job_t endless_job(int n, const char *const texts[3])
{
  CS_TEXT(text);
  for (cs_text_print(&text, "x"); text.size + 2 <= CS_FORMULA_MAX_LENGTH;)
    cs_text_print(&text, "+y");
  const char *const sum = text.data;
  return job_of(n, 0, 9, (const char *[]){texts[0], texts[1], texts[2], sum, sum, sum, sum, sum, sum});
}

TEST(each_operation_has_the_same_bits_compiled_and_interpreted)
{
  enum { N_POINTS = 40 };
  set_up();
  static double results[2][CS_N_OPERATIONS * N_POINTS];
  static const char *const operands[] = {"", "abs(x)/3", "x^2, u", "x < 0, t, w"};
  for (int interpreted = 0; interpreted < 2; interpreted++) {
    cs_job_t jobs[CS_N_OPERATIONS + 1];
    for (cs_op_t op = 0; op < CS_N_OPERATIONS; op++) {
      CS_TEXT(text);
      const cs_operation_t *operation = &cs_operations[op];
      if (op >= CS_OP_IF)
        cs_text_print(&text, "%s(%s%s)", operation->spelling, op == CS_OP_ACOSH ? "1 + " : "",
                      operands[operation->n_operands]);
      else if (op >= CS_OP_POWER_2)
        cs_text_print(&text, "y^%d", 2 + op - CS_OP_POWER_2);
      else
        cs_text_print(&text, "%s%sz", operation->n_operands > 1 ? "y" : "", operation->spelling);
      jobs[op] = job_of(N_POINTS, N_POINTS * (int)op, 1, (const char *[]){text.data});
    }
    if (interpreted)
      jobs[CS_N_OPERATIONS] = endless_job(0, (const char *[3]){NULL});
    CU_ASSERT(all_are_compiled(CS_N_OPERATIONS + interpreted, jobs) == !interpreted);
    const int before = cs_module_n_compilations();
    OK(evaluate(CS_N_OPERATIONS + interpreted, jobs));
    CU_ASSERT(!interpreted || cs_module_n_compilations() == before);
    memcpy(results[interpreted], bed.out, sizeof *results);
  }
  for (int i = 0; i < CS_N_OPERATIONS * N_POINTS; i++)
    NEAR(results[1][i], results[0][i], 0);
  tear_down(NULL);
}

// Choices within choices hold the most values at once: 15, at this depth.
static void write_choices(int depth, cs_text_t *text)
{
  cs_text_print(text, depth == 0 ? "x" : "(");
  for (int k = 0; k < 3 && depth > 0; k++) {
    write_choices(depth - 1, text);
    cs_text_print(text, "%c", "?:)"[k]);
  }
}

TEST(a_batch_that_is_long_to_compile_is_partly_interpreted)
{
  set_up();
  CS_TEXT(choices);
  CS_TEXT(series);
  write_choices(7, &choices);
  for (int k = 0; k < 32; k++)
    cs_text_print(&series, "t + %s", k < 31 ? "y*(" : "u)))))))))))))))))))))))))))))))");
  const int n = cs_rank() == 1 ? 0 : 4000;
  const cs_job_t jobs[] = {endless_job(7, (const char *[]){choices.data, NULL, series.data}),
                           job_of(n, 80, 1, (const char *[]){"x*t"}), job_of(9, 70, 1, (const char *[]){"2*z"})};
  OK(evaluate(3, jobs));
  for (int i = 0; i < 7; i++) {
    double sum = T + bed.velocity[i][0];
    for (int k = 0; k < 31; k++)
      sum = T + bed.points[i][1] * sum;
    const double *out = &bed.out[9L * i];
    CU_ASSERT(out[0] == bed.points[i][0] && out[1] == 0 && out[2] == sum && bed.out[70 + i] == 2 * bed.points[i][2]);
  }
  for (int i = 0; i < n; i++)
    NEAR(bed.out[80 + i], bed.points[i][0] * T, 0);

  const cs_job_t faulty[] = {endless_job(0, (const char *[3]){NULL}), job_of(99, 0, 1, (const char *[]){"x*t"}),
                             job_of(1, 99, 2, (const char *[]){"y", "1/(t - 0.75)"})};
  FAILS(evaluate(3, faulty), CS_ERROR_DIVERGED, "\"1/(t - 0.75)\" gives infinity");
  tear_down(NULL);
}

TEST(random_formulas_agree_with_an_independent_evaluator)
{
  enum { N_FORMULAS = 200, N_COMPILED = 30 };
  set_up();
  static random_formula_t drawn[N_FORMULAS];
  static cs_job_t jobs[N_FORMULAS];
  double leaves[N_SAMPLES][N_LEAVES];
  for (int i = 0; i < N_SAMPLES; i++) {
    const double *point = bed.points[i], *velocity = bed.velocity[i];
    memcpy(leaves[i], (double[]){point[0], point[1], point[2], T, velocity[0], velocity[2]}, sizeof leaves[i]);
  }
  for (int j = 0; j < N_FORMULAS; j++)
    random_formula(leaves, 1 + j % 4, &drawn[j]);
  for (const int *n = (const int[]){N_COMPILED, N_FORMULAS, 0}; *n; n++) {
    for (int j = 0; j < *n; j++)
      jobs[j] = job_of(N_SAMPLES, N_SAMPLES * j, 1, (const char *[]){drawn[j].text});
    CU_ASSERT(all_are_compiled(*n, jobs) == (*n == N_COMPILED));
    OK(evaluate(*n, jobs));
    for (int j = 0; j < *n; j++)
      for (int i = 0; i < N_SAMPLES; i++)
        NEAR(bed.out[N_SAMPLES * j + i], drawn[j].values[i], 1e-10 * (1 + fabs(drawn[j].values[i])));
  }
  tear_down(NULL);
}
