// Gmsh's physical groups of curves and surfaces, one or the other of which become the patches.
#pragma once

#include "mesh/scan.h"

enum { CS_NO_GROUP = -1 };

// Zeros make an empty set.
typedef struct {
  cs_id_index_t index;
  cs_buffer_t names; // a cs_patch_t for each
} cs_groups_t;

// Tags are unique only within a dimension.
static inline cs_gnum_t cs_gmsh_key(int64_t dimension, int64_t tag)
{
  return (cs_gnum_t)dimension << 32 | (uint32_t)tag;
}

// Numbers a group when the scan first meets it. Tag 0 and the other dimensions give CS_NO_GROUP.
cs_status_t cs_groups_find(cs_groups_t *groups, cs_scan_t *scan, int64_t dimension, int64_t tag, int16_t *group);

// Reads the inside of $PhysicalNames.
cs_status_t cs_groups_read_names(cs_groups_t *groups, cs_scan_t *scan);

// Adds the groups of the input's faces to its patches, in the order of their tags; those of one name make one. Lists
// the patch of each group, as an int16_t.
cs_status_t cs_groups_make_patches(const cs_groups_t *groups, cs_input_t *input, cs_buffer_t *patches);

void cs_groups_clear(cs_groups_t *groups);
