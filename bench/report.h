// The table and the JSON list of a run of the groups.
#pragma once

#include <stdbool.h>

// Runs the benchmarks whose names match the filter, or only lists them. Returns the exit status.
int report_groups(int n_groups, void (*const groups[])(void), const char *filter, bool only_list);
