// The limit that a batch system or a container has put on memory.
#pragma once

#include <stddef.h>

// The least limit on the control groups of a list like /proc/self/cgroup, and on those above them, in either version's
// folders under root. SIZE_MAX if there is none.
size_t cs_cgroup_memory(const char *list, const char *root);
