// The output section of a case.
#include <string.h>

#include "io/case.h"

enum { DEFAULT_LINE_POINTS = 101, DEFAULT_CHECKPOINT_MINUTES = 10 };

static cs_status_t new_points(cs_arena_t *arena, int n, cs_points_t *points)
{
  points->n = n;
  CS_NEW(arena, points->points, n);
  CS_NEW(arena, points->places, n);
  return CS_OK;
}

static cs_status_t read_probes(cs_reader_t *reader, const cs_item_t *item, cs_points_t *probes)
{
  const cs_item_t list = cs_as_list(item);
  CS_TRY(new_points(&reader->arena, list.n, probes));
  for (int i = 0; i < list.n; i++) {
    if (list.items[i].kind != CS_ITEM_LIST)
      return cs_item_fail(&list.items[i], "probes takes a list of points, as [[0.1, 0.2], [0.3, 0.4]]");
    CS_TRY(cs_read_point(reader, &list.items[i], probes->points[i]));
    CS_TRY(cs_read_place(reader, &list.items[i], &probes->places[i]));
  }
  return CS_OK;
}

static cs_status_t read_line(cs_reader_t *reader, const cs_item_t *entry, cs_line_t *line)
{
  int64_t n_points = DEFAULT_LINE_POINTS;
  if (strchr("=+-@\t\r", *entry->key))
    return cs_item_fail(entry, "a spreadsheet would take \"%.60s\" for a formula; start it with a letter", entry->key);
  CS_TRY(cs_read_map(entry, CS_WORDS("from", "to", "points")));
  CS_TRY(cs_read_integer(reader, cs_item_find(entry, "points"), 2, CS_CASE_MAX_POINTS, &n_points));
  *line = (cs_line_t){entry->key, (int)n_points};
  return CS_OK;
}

static cs_status_t lay_line(cs_reader_t *reader, const cs_item_t *entry, int n, cs_real_3_t points[],
                            const char *places[])
{
  const cs_item_t *from, *to;
  CS_TRY(cs_read_required(entry, "from", &from));
  CS_TRY(cs_read_required(entry, "to", &to));
  CS_TRY(cs_read_point(reader, from, points[0]));
  CS_TRY(cs_read_point(reader, to, points[n - 1]));
  CS_TRY(cs_read_place(reader, entry, &places[0]));
  for (int i = 1; i < n; i++) {
    places[i] = places[0];
    for (int k = 0; i < n - 1 && k < 3; k++)
      points[i][k] = points[0][k] + (points[n - 1][k] - points[0][k]) * i / (n - 1);
  }
  return CS_OK;
}

static cs_status_t read_lines(cs_reader_t *reader, const cs_item_t *section, cs_case_output_t *output)
{
  CS_TRY(cs_read_map(section, NULL));
  if (!section)
    return CS_OK;
  int n = 0;
  output->n_lines = section->n;
  CS_NEW(&reader->arena, output->lines, section->n);
  for (int i = 0; i < section->n; i++) {
    CS_TRY(read_line(reader, &section->items[i], &output->lines[i]));
    n += output->lines[i].n_points;
    if (n > CS_CASE_MAX_POINTS)
      return cs_item_fail(&section->items[i], "the lines may have at most %d points in all", CS_CASE_MAX_POINTS);
  }
  cs_points_t *all = &output->line_points;
  CS_TRY(new_points(&reader->arena, n, all));
  for (int i = 0, first = 0; i < section->n; first += output->lines[i++].n_points)
    CS_TRY(lay_line(reader, &section->items[i], output->lines[i].n_points, all->points + first, all->places + first));
  return CS_OK;
}

static cs_status_t list_all_boundaries(cs_reader_t *reader, cs_boundary_list_t *result)
{
  const int n = reader->mesh ? cs_mesh_n_boundaries(reader->mesh) : 0;
  CS_NEW(&reader->arena, result->boundaries, n);
  for (int b = 0; b < n; b++)
    if (cs_mesh_boundary(reader->mesh, b)->n_global_faces > 0)
      result->boundaries[result->n++] = b;
  return CS_OK;
}

static cs_status_t read_boundary_list(cs_reader_t *reader, const cs_item_t *item, cs_boundary_list_t *result)
{
  const cs_item_t list = cs_as_list(item);
  if (list.n == 1 && !strcmp(list.items->text, "*"))
    return list_all_boundaries(reader, result);
  result->n = list.n;
  CS_NEW(&reader->arena, result->boundaries, list.n);
  for (int i = 0; i < list.n; i++) {
    const char *name;
    CS_TRY(cs_read_text(&list.items[i], &name));
    CS_TRY(cs_read_boundary(reader, &list.items[i], name, &result->boundaries[i]));
    for (int j = 0; reader->mesh && j < i; j++)
      if (result->boundaries[j] == result->boundaries[i])
        return cs_item_fail(&list.items[i], "\"%.60s\" is repeated; give each boundary once", name);
  }
  return CS_OK;
}

static cs_status_t read_derived_field(cs_case_t *c, const cs_item_t *entry, cs_derived_field_t *field)
{
  bool taken = !strcmp(entry->key, "velocity") || !strcmp(entry->key, "pressure") ||
               (c->flow.model != CS_LAMINAR && cs_find_word(CS_MODEL_FIELDS, entry->key) >= 0);
  for (int s = 0; s < c->flow.n_scalars; s++)
    taken |= !strcmp(entry->key, c->flow.scalars[s].name);
  if (taken || !*entry->key)
    return cs_item_fail(entry, "\"%s\" cannot name a derived field; choose another name", entry->key);
  *field = (cs_derived_field_t){.name = entry->key, .stride = entry->kind == CS_ITEM_LIST ? 3 : 1};
  if (field->stride == 1)
    return cs_read_formula(&c->reader, entry, &field->formulas[0]);
  CS_TRY(cs_read_components(entry, entry->n != 3));
  for (int k = 0; k < entry->n; k++)
    CS_TRY(cs_read_formula(&c->reader, &entry->items[k], &field->formulas[k]));
  return CS_OK;
}

static cs_status_t read_derived(cs_case_t *c, const cs_item_t *section)
{
  cs_reader_t *reader = &c->reader;
  CS_TRY(cs_read_map(section, NULL));
  if (!section)
    return CS_OK;
  if (section->n > CS_CASE_MAX_NAMES)
    return cs_item_fail(section, "derived may have at most %d entries", CS_CASE_MAX_NAMES);
  const char *const symbols[] = {CS_FIELD_SYMBOLS};
  const char **names;
  reader->names.n_fields = CS_N_SYMBOLS + c->flow.n_scalars;
  CS_NEW(&reader->arena, names, reader->names.n_fields);
  for (int i = 0; i < reader->names.n_fields; i++)
    names[i] = i < CS_N_SYMBOLS ? symbols[i] : c->flow.scalars[i - CS_N_SYMBOLS].name;
  reader->names.fields = names;

  c->output.n_derived = section->n;
  CS_NEW(&reader->arena, c->output.derived, section->n);
  for (int i = 0; i < section->n; i++)
    CS_TRY(read_derived_field(c, &section->items[i], &c->output.derived[i]));
  reader->names.n_fields = 0;
  return CS_OK;
}

static cs_status_t read_schedule(cs_case_t *c, const cs_item_t *item, cs_schedule_t *schedule)
{
  cs_reader_t *reader = &c->reader;
  schedule->wanted = true;
  if (!item || item->kind != CS_ITEM_MAP) {
    if (item && cs_read_bool(item, &schedule->wanted) != CS_OK)
      return cs_item_fail(item, "%s takes true, false, {steps: ...}, {interval: ...} or {minutes: ...}", item->key);
    return CS_OK;
  }
  CS_TRY(cs_read_map(item, CS_WORDS("steps", "interval", "minutes")));
  const cs_item_t *interval = cs_item_find(item, "interval");
  if (interval && c->flow.steady)
    return cs_item_fail(interval, "a steady flow has no time for an interval; give steps");
  CS_TRY(cs_read_number(reader, interval, CS_POSITIVE, &schedule->interval));
  CS_TRY(cs_read_number(reader, cs_item_find(item, "minutes"), CS_POSITIVE, &schedule->minutes));
  return cs_read_integer(reader, cs_item_find(item, "steps"), 1, CS_CASE_MAX_STEPS, &schedule->steps);
}

cs_status_t cs_case_read_output(cs_case_t *c, const cs_item_t *root)
{
  cs_reader_t *reader = &c->reader;
  cs_case_output_t *output = &c->output;
  const cs_item_t *section = cs_item_find(root, "output"), *fluxes = cs_item_find(section, "fluxes");
  *output = (cs_case_output_t){.checkpoint.minutes = DEFAULT_CHECKPOINT_MINUTES, .report = true};
  CS_TRY(cs_read_map(section, CS_WORDS("probes", "probe_history", "lines", "forces", "flow_rates", "fluxes", "fields",
                                       "derived", "checkpoint", "report")));
  CS_TRY(read_probes(reader, cs_item_find(section, "probes"), &output->probes));
  CS_TRY(cs_read_bool(cs_item_find(section, "probe_history"), &output->probe_history));
  CS_TRY(read_lines(reader, cs_item_find(section, "lines"), output));
  CS_TRY(read_boundary_list(reader, cs_item_find(section, "forces"), &output->forces));
  CS_TRY(read_boundary_list(reader, cs_item_find(section, "flow_rates"), &output->flow_rates));
  CS_TRY(read_boundary_list(reader, fluxes, &output->fluxes));
  if (fluxes && output->fluxes.n > 0 && c->flow.n_scalars == 0)
    return cs_item_fail(fluxes, "fluxes are of scalars, and the case has none; flow_rates gives the fluid's");
  CS_TRY(read_schedule(c, cs_item_find(section, "fields"), &output->fields));
  CS_TRY(read_schedule(c, cs_item_find(section, "checkpoint"), &output->checkpoint));
  CS_TRY(cs_read_bool(cs_item_find(section, "report"), &output->report));
  return read_derived(c, cs_item_find(section, "derived"));
}
