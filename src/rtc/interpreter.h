// Formulas without a compiler, for those that are constant or would take too long to compile.
#pragma once

#include "base/kernel.h"
#include "rtc/embedded/batch.h"
#include "rtc/job.h"
#include "rtc/text.h"

// Adds the cs_step_t that evaluate a job's formulas, one after the other.
cs_status_t cs_interpreter_add(cs_text_t *steps, const cs_job_t *job);

// Queues these indices of a batch.
cs_status_t cs_interpret(cs_stream_t *stream, const cs_batch_t *batch, cs_index_t begin, cs_index_t end);
