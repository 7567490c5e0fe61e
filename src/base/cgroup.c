#include "base/cgroup.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

// A container may see its own group as the root, so the folders below that need not exist.
static size_t lower_to_limits(size_t least, const char *root, const char *tree, char *group, const char *name)
{
  for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
    *end = '\0';
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s%s%s/%s", root, tree, group, name);
    FILE *file = fopen(path, "re");
    size_t limit;
    if (file && fscanf(file, "%zu", &limit) == 1 && limit < least)
      least = limit;
    if (file)
      fclose(file);
  }
  return least;
}

size_t cs_cgroup_memory(const char *list, const char *root)
{
  size_t least = SIZE_MAX;
  FILE *file = fopen(list, "re");
  for (char line[1024], group[sizeof line]; file && fgets(line, sizeof line, file);)
    if (sscanf(line, "0::%[^\n]", group) == 1)
      least = lower_to_limits(least, root, "", group, "memory.max");
    else if (sscanf(line, "%*d:memory:%[^\n]", group) == 1)
      least = lower_to_limits(least, root, "/memory", group, "memory.limit_in_bytes");
  if (file)
    fclose(file);
  return least;
}
