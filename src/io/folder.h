// The folder of results: which files are a run's, and that one run at a time has them. For rank 0.
#pragma once

#include "cellstride/cs_case.h"
#include "io/file.h"

#define CS_CHECKPOINT_FILE "checkpoint.bin"
#define CS_SUMMARY_FILE "summary.json"
#define CS_REPORT_FILE "report.html"
#define CS_HISTORY_FILE "history.csv"
#define CS_LINES_FILE "lines.csv"
#define CS_FIELDS_FILE "fields.pvd"
#define CS_BOUNDARIES_FILE "boundaries.pvd"

// The files of a step's fields are in this folder, and start with the prefix and the step.
#define CS_STEPS_FOLDER "fields"
#define CS_STEP_PREFIX "step_"

// Checks that the run may have the folder and, if it exists, locks it until *lock, which starts as -1, is closed.
cs_status_t cs_folder_claim(const char *folder, cs_run_start_t start, int *lock);

// With its parents.
cs_status_t cs_folder_make(const char *folder);

// Removes the fields of this step and later ones.
cs_status_t cs_folder_remove_steps(const char *folder, int64_t first);

// Removes what a run wrote at its end, and the fields of later steps than this. Before step 0 there is nothing at all.
cs_status_t cs_folder_rewind(const char *folder, int64_t step);
