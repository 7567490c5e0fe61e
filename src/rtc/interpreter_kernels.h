// Runs the jobs of a batch that are not compiled.
#pragma once

#include "base/kernel.h"
#include "rtc/embedded/batch.h"
#include "rtc/operations.h"

enum { CS_N_REGISTERS = 16 };

// Sets a register to a number, to t, to a field's value, or to an operation on other registers. A GPU reads it in one
// load.
typedef struct __attribute__((aligned(16))) {
  uint8_t op, to, from[3];
  bool is_last; // of a formula
  uint16_t stride;
  union {
    double number;
    const double *values;
  };
} cs_step_t;

#define CS_OP_CASE_(name, spelling, n_operands, value)                                                      \
  case CS_OP_##name: {                                                                                      \
    CS_UNUSED const double a = registers[step->from[0]], b = n_operands > 1 ? registers[step->from[1]] : 0, \
                           c = n_operands > 2 ? registers[step->from[2]] : 0;                               \
    return value;                                                                                           \
  }

CS_INLINE double take_step(const cs_step_t *step, const double registers[], cs_index_t i, double t)
{
  switch (step->op) {
    CS_OPERATIONS(CS_OP_CASE_)
  case CS_OP_T:
    return t;
  case CS_OP_FIELD:
    return step->values[i * step->stride];
  default:
    return step->number;
  }
}

typedef struct {
  cs_batch_t batch;
  cs_index_t first; // of the indices to run
} interpret_args_t;

CS_KERNEL(interpret, interpret_args_t, a, index)
{
  const int id = a->batch.job_of_slice[(a->first + index) / CS_BATCH_SLICE];
  const cs_batch_job_t *job = &a->batch.jobs[id];
  const cs_index_t i = a->first + index - job->first;
  const double t = a->batch.time ? *a->batch.time : 0;
  const cs_step_t *next = (const cs_step_t *)job->steps;
  double registers[CS_N_REGISTERS];
  for (int k = 0; i < job->n && k < job->stride; k++) {
    cs_step_t step;
    do {
      step = *next++;
      registers[step.to] = take_step(&step, registers, i, t);
    } while (!step.is_last);
    job->out[i * job->stride + k] = registers[step.to];
    if (!is_finite(registers[step.to]))
      note_fault(&a->batch, id, i, t);
  }
}
