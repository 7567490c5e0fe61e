// Where a thread's time goes: phases that follow each other, timed by the host's clock and shown as NVTX ranges.
// Nothing here waits for a GPU, so a phase should end where the host has just waited for it anyway.
#pragma once

#include "base/error.h"

typedef enum {
  CS_TIME_OTHER, // outside any CS_TIMED
  CS_TIME_MESH,
  CS_TIME_SETUP,
  CS_TIME_SCALARS,
  CS_TIME_MOMENTUM,
  CS_TIME_PRESSURE,
  CS_TIME_CORRECTION,
  CS_TIME_OUTPUT,
  CS_N_TIMES
} cs_time_t;

// Has the value of work, a status, and spends its time in this phase. These do not nest.
#define CS_TIMED(phase, work) (cs_timeline_begin(phase), cs_timeline_end(work))

// Moves the rest of a step's CS_TIMED to another phase. It does nothing in the set-up, which shares the step's code.
void cs_timeline_turn(cs_time_t phase);

const char *cs_timeline_name(cs_time_t phase);

// Since the program's launch: in all, and in one phase.
double cs_timeline_now(void);
double cs_timeline_seconds(cs_time_t phase);

void cs_timeline_begin(cs_time_t phase);
cs_status_t cs_timeline_end(cs_status_t status);
