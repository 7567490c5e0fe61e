#include "mesh/gmsh_groups.h"

#include <inttypes.h>
#include <stdio.h>

static char *name_of(const cs_groups_t *groups, cs_lnum_t group)
{
  return ((cs_patch_t *)groups->names.data)[group].name;
}

cs_status_t cs_groups_find(cs_groups_t *groups, cs_scan_t *scan, int64_t dimension, int64_t tag, int16_t *group)
{
  *group = CS_NO_GROUP;
  if (tag == 0 || (dimension != 1 && dimension != 2))
    return CS_OK;
  const uint32_t unsigned_tag = tag < 0 ? -(uint32_t)tag : (uint32_t)tag; // a sign gives an orientation
  cs_lnum_t number;
  CS_TRY(cs_id_index_add(&groups->index, cs_gmsh_key(dimension, unsigned_tag), &number));
  if (number >= CS_MAX_PATCHES)
    return cs_scan_fail(scan, "there are more than %d physical groups of curves and surfaces", CS_MAX_PATCHES);
  *group = (int16_t)number;
  if (number < CS_COUNT(groups->names, cs_patch_t))
    return CS_OK;
  cs_patch_t patch = {0};
  snprintf(patch.name, sizeof patch.name, "#%" PRIu32, unsigned_tag);
  return cs_buffer_append(&groups->names, &patch, sizeof patch);
}

cs_status_t cs_groups_read_names(cs_groups_t *groups, cs_scan_t *scan)
{
  for (int64_t n = cs_scan_count(scan, 0, 4); n > 0 && !scan->status; n--) {
    const int64_t first = cs_scan_integer(scan, 0);
    const bool has_dimension = cs_scan_peek(scan) != '"'; // format 2.0 has none
    const int64_t tag = has_dimension ? cs_scan_integer(scan, 0) : first;
    char name[CS_MAX_NAME];
    cs_scan_word(scan, name);
    for (int dimension = 1; dimension <= 2; dimension++) {
      int16_t group;
      CS_TRY(cs_groups_find(groups, scan, dimension, !has_dimension || dimension == first ? tag : 0, &group));
      if (group != CS_NO_GROUP && name[0])
        snprintf(name_of(groups, group), CS_MAX_NAME, "%s", name);
    }
  }
  return CS_OK;
}

cs_status_t cs_groups_make_patches(const cs_groups_t *groups, cs_input_t *input, cs_buffer_t *patches)
{
  CS_SCRATCH(scratch, NULL);
  const cs_lnum_t n = groups->index.n;
  cs_gnum_t *keys;
  cs_lnum_t *order;
  CS_NEW_COPY(&scratch, keys, n, groups->index.ids);
  CS_TRY(cs_sort_places(&scratch, n, keys, &order));
  CS_TRY(cs_buffer_append(patches, NULL, (size_t)n * sizeof(int16_t)));
  for (cs_lnum_t i = 0; i < n; i++) {
    const char *name = name_of(groups, order[i]);
    const bool of_faces = (int)(keys[i] >> 32) == input->dimension - 1;
    if (of_faces && cs_input_find_patch(input, name) < 0)
      CS_TRY(cs_input_add_patch(input, name));
    ((int16_t *)patches->data)[order[i]] = (int16_t)(of_faces ? cs_input_find_patch(input, name) : -1);
  }
  return CS_OK;
}

void cs_groups_clear(cs_groups_t *groups)
{
  cs_id_index_clear(&groups->index);
  cs_buffer_clear(&groups->names);
}
