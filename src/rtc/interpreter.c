// Registers are given out as Sethi and Ullman do: the operand that needs the most goes first.
#include "rtc/interpreter.h"

#include "base/arena.h"
#include "rtc/formula.h"
#include "rtc/interpreter_kernels.h"

// To need two more registers a formula must have three times as many leaves, each with a sign after it.
_Static_assert(CS_N_REGISTERS >= 16 && CS_FORMULA_MAX_LENGTH / 2 < 6561, "a formula may need more registers");

typedef struct {
  int n_registers;
  int turns[3]; // of its operands
} plan_t;

static plan_t plan_node(const cs_node_t *node, const plan_t plans[])
{
  plan_t plan = {.n_registers = 1};
  for (int k = 0; k < cs_n_operands(node->op); k++) {
    const int own = plans[node->operands[k]].n_registers;
    for (int other = 0; other < cs_n_operands(node->op); other++)
      plan.turns[k] += plans[node->operands[other]].n_registers + (other < k) > own;
    if (plan.turns[k] + own > plan.n_registers)
      plan.n_registers = plan.turns[k] + own;
  }
  return plan;
}

typedef struct {
  const cs_job_t *job;
  int k;
  const plan_t *plans;
  cs_text_t *steps;
} writer_t;

// Leaves the registers below the node's own as they are.
static cs_status_t write_node(const writer_t *w, int i, uint8_t to)
{
  const cs_formula_t *formula = w->job->formulas[w->k];
  const cs_node_t *node = &formula->nodes[i];
  cs_step_t step = {.op = (uint8_t)node->op, .to = to, .is_last = i == formula->n_nodes - 1, .number = node->number};
  for (int turn = 0; turn < cs_n_operands(node->op); turn++) {
    int k = 0;
    while (w->plans[i].turns[k] != turn)
      k++;
    step.from[k] = (uint8_t)(to + turn);
    CS_TRY(write_node(w, node->operands[k], step.from[k]));
  }
  if (node->op >= CS_OP_X && node->op != CS_OP_T && node->op != CS_OP_NUMBER) {
    int64_t stride;
    CS_TRY(cs_job_find_values(w->job, w->k, i, &step.values, &stride));
    step.op = CS_OP_FIELD;
    step.stride = (uint16_t)stride;
  }
  cs_text_append(w->steps, &step, sizeof step);
  return CS_OK;
}

static cs_status_t write_formula(cs_text_t *steps, const cs_job_t *job, int k)
{
  CS_SCRATCH(scratch, NULL);
  const cs_formula_t *formula = job->formulas[k];
  plan_t *plans;
  CS_NEW(&scratch, plans, formula->n_nodes);
  for (int i = 0; i < formula->n_nodes; i++)
    plans[i] = plan_node(&formula->nodes[i], plans);
  return write_node(&(writer_t){job, k, plans, steps}, formula->n_nodes - 1, 0);
}

cs_status_t cs_interpreter_add(cs_text_t *steps, const cs_job_t *job)
{
  for (int k = 0; k < job->stride; k++)
    if (job->formulas[k])
      CS_TRY(write_formula(steps, job, k));
    else
      cs_text_append(steps, &(cs_step_t){.op = CS_OP_NUMBER, .is_last = true}, sizeof(cs_step_t));
  return cs_text_status(steps);
}

cs_status_t cs_interpret(cs_stream_t *stream, const cs_batch_t *batch, cs_index_t begin, cs_index_t end)
{
  return end > begin ? CS_LAUNCH(stream, interpret, end - begin, *batch, begin) : CS_OK;
}
