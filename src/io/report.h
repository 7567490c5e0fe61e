// report.html: a run's facts, pictures and histories on one page, which needs no other file and no script.
#pragma once

#include "io/history.h"
#include "io/summary.h"

// The history is flushed. Collective.
cs_status_t cs_report_write(const cs_summary_t *summary, const cs_history_t *history);
