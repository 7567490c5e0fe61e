// What the frame prints and writes: the table of a run, its JSON, and the comparison of two.
#pragma once

#include <cellstride.h>

// Runs the benchmarks whose names match the filter, or only lists them. Returns the exit status.
int report_groups(int n_groups, void (*const groups[])(void), const char *filter, bool only_list);

// Adds the object "machine".
void report_machine(cs_json_t *json);

// Returns the exit status.
int compare_files(const char *before_path, const char *after_path);
