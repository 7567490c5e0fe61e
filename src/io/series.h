// ParaView's .pvd files, which list a file for each time. For rank 0.
#pragma once

#include "io/file.h"

// The file of a step, from the folder of results. ending is such as ".vtu".
cs_path_t cs_step_file(int64_t step, const char *ending);

// Makes the series if there is none.
cs_status_t cs_series_add(const char *path, double time, int64_t step, const char *ending);

// Drops the steps after *step, which becomes the last that is left, or -1.
cs_status_t cs_series_rewind(const char *path, int64_t *step);
