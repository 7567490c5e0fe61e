#include "rtc/generator.h"

#include <string.h>

#include "base/kernel.h"
#include "rtc/embedded/batch.h"
#include "rtc/formula.h"

static const double LONG_SECONDS = 0.15; // of compiling a module
enum { MAX_HELD_NUMBERS = 256 };         // through a loop; finding registers for thousands takes a compiler long

static const char batch_types[] = {
#include "rtc/embedded/batch.h.bytes"
};

static const char batch_driver[] = {
#include "rtc/embedded/evaluate.h.bytes"
};

// The code of one job as it is written. Node i of component k is the variable vk_i.
typedef struct {
  cs_generator_t *generator;
  const cs_job_t *job;
  int n_numbers, n_fields;
  cs_text_t before, loop; // what is the same at all points, and the rest
} writer_t;

static void writer_clear(writer_t *writer)
{
  cs_text_clear(&writer->before);
  cs_text_clear(&writer->loop);
}

void cs_generator_clear(cs_generator_t *generator)
{
  cs_text_clear(&generator->shapes);
  cs_text_clear(&generator->numbers);
  cs_text_clear(&generator->fields);
}

static void write_number(writer_t *w, int k, int i, double number)
{
  cs_text_append(&w->generator->numbers, &number, sizeof number);
  cs_text_t *code = w->n_numbers < MAX_HELD_NUMBERS ? &w->before : &w->loop;
  cs_text_print(code, "const double v%d_%d = READ(job->numbers + %d);\n", k, i, w->n_numbers++);
}

static cs_status_t write_field(writer_t *w, int k, int i)
{
  cs_batch_field_t bound;
  CS_TRY(cs_job_find_values(w->job, k, i, &bound.values, &bound.stride));
  cs_text_append(&w->generator->fields, &bound, sizeof bound);
  const int f = w->n_fields++;
  cs_text_print(&w->before, "const cs_batch_field_t f%d = job->fields[%d];\n", f, f);
  cs_text_print(&w->loop, "const double v%d_%d = READ(f%d.values + i * f%d.stride);\n", k, i, f, f);
  return CS_OK;
}

static void write_operation(writer_t *w, int k, int i, const cs_node_t *node)
{
  cs_text_print(&w->loop, "const double v%d_%d = operation_%d(", k, i, (int)node->op);
  for (int j = 0; j < cs_n_operands(node->op); j++)
    cs_text_print(&w->loop, "%sv%d_%d", j ? ", " : "", k, node->operands[j]);
  cs_text_print(&w->loop, ");\n");
}

static cs_status_t write_component(writer_t *w, int k)
{
  const cs_formula_t *formula = w->job->formulas[k];
  if (!formula)
    write_number(w, k, 0, 0);
  for (int i = 0; formula && i < formula->n_nodes; i++) {
    const cs_node_t *node = &formula->nodes[i];
    if (node->op < CS_N_OPERATIONS)
      write_operation(w, k, i, node);
    else if (node->op == CS_OP_NUMBER)
      write_number(w, k, i, node->number);
    else if (node->op == CS_OP_FIELD)
      CS_TRY(write_field(w, k, i));
    else if (node->op == CS_OP_T)
      cs_text_print(&w->before, "const double v%d_%d = t;\n", k, i);
    else
      cs_text_print(&w->loop, "const double v%d_%d = point[%d];\n", k, i, (int)(node->op - CS_OP_X));
  }
  return CS_OK;
}

static cs_status_t write_job(writer_t *w, cs_text_t *code)
{
  const cs_job_t *job = w->job;
  cs_text_print(&w->loop, "const double *at = job->points + 3 * i, point[] = {at[0], at[1], at[2]};\n");
  for (int k = 0; k < job->stride; k++)
    CS_TRY(write_component(w, k));
  for (int k = 0; k < job->stride; k++) {
    const int result = job->formulas[k] ? job->formulas[k]->n_nodes - 1 : 0;
    cs_text_print(&w->loop, "job->out[%d * i + %d] = v%d_%d;\n", job->stride, k, k, result);
    cs_text_print(&w->loop, "finite &= is_finite(v%d_%d);\n", k, result);
  }
  CS_TRY(cs_text_status(&w->before));
  CS_TRY(cs_text_status(&w->loop));
  cs_text_print(code, "%sCS_INDEPENDENT\nfor (cs_index_t i = begin; i < end; i++) {\n%s}\n",
                w->before.data ? w->before.data : "", w->loop.data);
  return cs_text_status(code);
}

static bool has_many_instructions(cs_op_t op)
{
  return op == CS_OP_DIVIDE || (op >= CS_OP_MOD && op < CS_N_OPERATIONS);
}

// Roughly, as measured with gcc 12 and NVRTC 13.
static double seconds_to_compile(const cs_job_t *job, bool on_gpu)
{
  double n_nodes = 0, n_calls = 0;
  for (int k = 0; k < job->stride; k++)
    for (int i = 0; job->formulas[k] && i < job->formulas[k]->n_nodes; i++) {
      n_nodes++;
      n_calls += has_many_instructions(job->formulas[k]->nodes[i].op);
    }
  return on_gpu ? 3e-3 + 2.5e-4 * n_nodes + (1e-3 + 4e-6 * n_calls) * n_calls : 12e-3 + 1e-4 * n_nodes;
}

static int find_or_add_shape(cs_generator_t *generator, const cs_text_t *code, double seconds)
{
  const char *known = generator->shapes.data;
  for (int shape = 0; shape < generator->n_shapes; shape++, known += strlen(known) + 1)
    if (!strcmp(known, code->data))
      return shape;
  if (generator->seconds + seconds > generator->max_seconds)
    return CS_NO_SHAPE;
  generator->seconds += seconds;
  cs_text_append(&generator->shapes, code->data, code->size + 1);
  return generator->n_shapes++;
}

cs_status_t cs_generator_add(cs_generator_t *generator, const cs_job_t *job, int *shape)
{
  __attribute__((cleanup(writer_clear))) writer_t writer = {.generator = generator, .job = job};
  CS_TEXT(code);
  CS_TRY(write_job(&writer, &code));
  *shape = find_or_add_shape(generator, &code, seconds_to_compile(job, generator->on_gpu));
  CS_TRY(cs_text_status(&generator->shapes));
  CS_TRY(cs_text_status(&generator->numbers));
  return cs_text_status(&generator->fields);
}

// Inlining a thousand powers would keep NVRTC busy for a minute, so long code calls them.
static void write_operations(bool code_is_long, cs_text_t *source)
{
  static const char *const operands[] = {"", "double a", "double a, double b", "double a, double b, double c"};
  for (cs_op_t op = 0; op < CS_N_OPERATIONS; op++)
    cs_text_print(source, "%s double operation_%d(%s) { return %s; }\n",
                  code_is_long && has_many_instructions(op) ? "CALLED_ON_GPU" : "CS_INLINE", (int)op,
                  operands[cs_operations[op].n_operands], cs_operations[op].code);
}

cs_status_t cs_generator_write(const cs_generator_t *generator, cs_text_t *source)
{
  cs_text_print(source, "%s%s", batch_types, batch_driver);
  write_operations(generator->seconds > LONG_SECONDS, source);
  const char *code = generator->shapes.data;
  for (int shape = 0; shape < generator->n_shapes; shape++, code += strlen(code) + 1)
    cs_text_print(source, "SHAPE(shape_%d)\n{\nint finite = 1;\n%sreturn finite;\n}\n", shape, code);
  cs_text_print(source, "SHAPE(evaluate_shape)\n{\nswitch (job->shape) {\n");
  for (int shape = 0; shape < generator->n_shapes; shape++)
    cs_text_print(source, "case %d: return shape_%d(job, begin, end, t);\n", shape, shape);
  cs_text_print(source, "}\n__builtin_unreachable();\n}\n");
  return cs_text_status(source);
}
