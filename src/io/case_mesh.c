// The mesh section of a case.
#include <limits.h>

#include "io/case.h"
#include "io/format.h"

static cs_status_t read_by_axis(cs_reader_t *reader, const cs_item_t *item, int dimension, cs_sign_t sign,
                                double values[3])
{
  if (!item)
    return CS_OK;
  CS_TRY(cs_read_components(item, dimension == 2));
  for (int k = 0; k < item->n; k++)
    CS_TRY(cs_read_number(reader, &item->items[k], sign, &values[k]));
  return CS_OK;
}

// A box is 2-D if it has two counts of cells, or a third that is 0, or one layer without depth.
static cs_status_t read_extent(cs_reader_t *reader, const cs_item_t *section, cs_box_t *box)
{
  const cs_item_t *cells, *max;
  CS_TRY(cs_read_required(section, "cells", &cells));
  CS_TRY(cs_read_required(section, "max", &max));
  CS_TRY(cs_read_components(cells, cells->n != 3));
  for (int k = 0; k < cells->n; k++) {
    int64_t n;
    CS_TRY(cs_read_integer(reader, &cells->items[k], k < 2, INT_MAX, &n));
    box->cells[k] = (cs_lnum_t)n;
  }
  const int least_dimension = box->cells[2] > 1 ? 3 : 2;
  CS_TRY(read_by_axis(reader, cs_item_find(section, "min"), least_dimension, CS_ANY_SIGN, box->min));
  CS_TRY(read_by_axis(reader, max, least_dimension, CS_ANY_SIGN, box->max));
  const bool deep = box->max[2] != box->min[2];
  box->dimension = deep ? 3 : least_dimension;
  if (deep && box->cells[2] == 0)
    return cs_item_fail(cells, "the box has a depth in z, so cells needs a third count");
  for (int k = 0; k < box->dimension; k++)
    if (box->max[k] <= box->min[k])
      return cs_item_fail(max, "the box's max must be greater than its min, but is not in %c", "xyz"[k]);
  return CS_OK;
}

static cs_status_t read_box(cs_reader_t *reader, const cs_item_t *section, cs_box_t *box)
{
  CS_TRY(cs_read_map(section, CS_WORDS("min", "max", "cells", "periodic", "stretch", "simplices")));
  CS_TRY(read_extent(reader, section, box));
  const cs_item_t periodic = cs_as_list(cs_item_find(section, "periodic"));
  for (int i = 0; i < periodic.n; i++) {
    int axis;
    CS_TRY(cs_read_word(&periodic.items[i], box->dimension == 2 ? CS_WORDS("x", "y") : CS_WORDS("x", "y", "z"), &axis));
    box->periodic[axis] = true;
  }
  CS_TRY(read_by_axis(reader, cs_item_find(section, "stretch"), box->dimension, CS_NOT_NEGATIVE, box->stretch));
  return cs_read_bool(cs_item_find(section, "simplices"), &box->simplices);
}

static cs_status_t read_pairs(cs_reader_t *reader, const cs_item_t *item, cs_mesh_options_t *options)
{
  const cs_item_t list = cs_as_list(item);
  const bool lone_pair = list.n > 0 && list.items[0].kind == CS_ITEM_TEXT;
  const char **names;
  options->n_periodic = lone_pair ? 1 : list.n;
  CS_NEW(&reader->arena, names, 2 * options->n_periodic);
  options->periodic = names;
  for (int i = 0; i < options->n_periodic; i++) {
    const cs_item_t *pair = lone_pair ? item : &list.items[i];
    if (pair->kind != CS_ITEM_LIST || pair->n != 2)
      return cs_item_fail(pair, "periodic takes pairs of boundaries here, as [[left, right]], and axes inside box");
    CS_TRY(cs_read_text(&pair->items[0], names++));
    CS_TRY(cs_read_text(&pair->items[1], names++));
  }
  return CS_OK;
}

static cs_status_t read_options(cs_reader_t *reader, const cs_item_t *section, cs_mesh_options_t *options)
{
  int partition = CS_PARTITION_DEFAULT;
  CS_TRY(cs_read_word(cs_item_find(section, "partition"), CS_WORDS("default", "curve", "graph"), &partition));
  options->partition = (cs_partition_t)partition;
  CS_TRY(cs_read_bool(cs_item_find(section, "ignore_file_periodicity"), &options->ignore_file_periodicity));
  return read_pairs(reader, cs_item_find(section, "periodic"), options);
}

// A little less than the least that such a flow takes, which is on orthogonal cells.
static void foresee_flow(const cs_flow_setup_t *flow, cs_mesh_options_t *options)
{
  static const size_t of_model[] = {[CS_LAMINAR] = 0, [CS_K_OMEGA_SST] = 200, [CS_WALE] = 100};
  const size_t of_scalars = (flow->steady ? 1 : 2) * sizeof(cs_real_t) * (size_t)flow->n_scalars;
  options->bytes_per_cell = 450 + of_model[flow->model] + of_scalars + (flow->steady ? 100 : 0);
  options->bytes_per_side = 52;
}

// Puts the line of the case before what the mesh's maker found wrong.
static cs_status_t blame(const cs_item_t *item, cs_status_t status)
{
  if (status != CS_ERROR_INPUT && status != CS_ERROR_ARGUMENT)
    return status;
  return cs_fail_together(CS_ERROR_INPUT, "%s:%d: %s", item->file, item->line, cs_last_error());
}

cs_status_t cs_case_read_mesh(cs_case_t *c, const cs_item_t *root)
{
  cs_reader_t *reader = &c->reader;
  const cs_item_t *section;
  cs_mesh_options_t options = {0};
  CS_TRY(cs_read_required(root, "mesh", &section));
  CS_TRY(cs_read_map(section, CS_WORDS("file", "box", "periodic", "ignore_file_periodicity", "partition")));
  CS_TRY(read_options(reader, section, &options));
  foresee_flow(&c->flow, &options);
  const cs_item_t *file = cs_item_find(section, "file"), *box_section = cs_item_find(section, "box");
  if (!file == !box_section)
    return cs_item_fail(section, "mesh needs either a \"file\" or a \"box\"");

  if (box_section) {
    cs_box_t box = {0};
    CS_TRY(cs_agree(read_box(reader, box_section, &box)));
    return blame(box_section, cs_mesh_create_box(&box, &options, &reader->mesh));
  }
  const char *path;
  CS_TRY(cs_read_text(file, &path));
  CS_TRY(cs_agree(cs_print(&reader->arena, &path, "%s%s", *path == '/' ? "" : c->folder, path)));
  return blame(file, cs_mesh_read(path, &options, &reader->mesh));
}
