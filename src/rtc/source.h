// The text of a user's program, as a module takes it.
#pragma once

#include "rtc/variables.h"

// Writes the variables' header, the kernel macros, the defines and the sources. *own is where the last two start.
cs_status_t cs_source_write(const cs_rtc_t *rtc, int n_sources, const cs_source_t sources[],
                            const char *const defines[], cs_text_t *text, size_t *own);

// Whether code may use this symbol. It errs towards yes.
bool cs_source_mentions(const char *code, const char *symbol);
