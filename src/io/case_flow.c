// The sections of a case that say what flows: fluid, scalars, gravity, boundaries, initial, source and turbulence.
#include <string.h>
#include <strings.h>

#include "io/case.h"

static const char *const MODELS[] = {"laminar", "k-omega-sst", "wale", NULL};

typedef struct {
  cs_reader_t *reader;
  cs_flow_setup_t *setup;
  cs_flow_scalar_t *scalars;
} flow_reader_t;

// A map whose keys are these and the scalars' names.
static cs_status_t read_map_with_scalars(const flow_reader_t *r, const cs_item_t *item, const char *const own_keys[])
{
  CS_SCRATCH(scratch, NULL);
  int n_own = 0;
  while (own_keys[n_own])
    n_own++;
  const char **keys;
  CS_NEW_ZERO(&scratch, keys, n_own + r->setup->n_scalars + 1);
  for (int i = 0; i < n_own + r->setup->n_scalars; i++)
    keys[i] = i < n_own ? own_keys[i] : r->scalars[i - n_own].name;
  return cs_read_map(item, keys);
}

static cs_status_t read_fluid(const flow_reader_t *r, const cs_item_t *root)
{
  const cs_item_t *section, *viscosity;
  CS_TRY(cs_read_required(root, "fluid", &section));
  CS_TRY(cs_read_map(section, CS_WORDS("viscosity", "density")));
  CS_TRY(cs_read_required(section, "viscosity", &viscosity));
  CS_TRY(cs_read_number(r->reader, viscosity, CS_POSITIVE, &r->setup->viscosity));
  return cs_read_number(r->reader, cs_item_find(section, "density"), CS_POSITIVE, &r->setup->density);
}

// Refuses a key that the case's model would pass over.
static cs_status_t read_for_model(const flow_reader_t *r, const cs_item_t *item, cs_turbulence_model_t model,
                                  double *value)
{
  if (item && r->setup->model != model)
    return cs_item_fail(item, "%s is for the turbulence model %s", item->key, MODELS[model]);
  return cs_read_number(r->reader, item, model == CS_WALE ? CS_NOT_NEGATIVE : CS_POSITIVE, value);
}

static cs_status_t read_level(const flow_reader_t *r, const cs_item_t *map, cs_turbulence_level_t *level)
{
  const cs_item_t *intensity = cs_item_find(map, "intensity");
  CS_TRY(read_for_model(r, intensity, CS_K_OMEGA_SST, &level->intensity));
  if (level->intensity >= 1)
    return cs_item_fail(intensity, "intensity is a share of the speed, below 1: write 0.05 for 5%%");
  return read_for_model(r, cs_item_find(map, "length_scale"), CS_K_OMEGA_SST, &level->length_scale);
}

static cs_status_t read_turbulence(const flow_reader_t *r, const cs_item_t *root)
{
  const cs_item_t *section = cs_item_find(root, "turbulence"), *time = cs_item_find(root, "time");
  CS_TRY(cs_read_map(section, CS_WORDS("model", "intensity", "length_scale", "average_from")));
  const cs_item_t *word = cs_item_find(section, "model");
  int model = CS_LAMINAR;
  CS_TRY(cs_read_word(word, MODELS, &model));
  r->setup->model = (cs_turbulence_model_t)model;
  const cs_mesh_t *mesh = r->reader->mesh;
  if (model == CS_WALE && mesh &&
      !(cs_mesh_uses_axis(mesh, 0) && cs_mesh_uses_axis(mesh, 1) && cs_mesh_uses_axis(mesh, 2)))
    return cs_item_fail(word, "wale resolves eddies, so it needs a 3-D mesh; k-omega-sst takes a 2-D one");
  if (model == CS_WALE && time && time->kind == CS_ITEM_TEXT)
    return cs_item_fail(word, "wale resolves eddies, so it needs time steps; k-omega-sst takes a steady flow");
  CS_TRY(read_level(r, section, &r->setup->turbulence));
  return read_for_model(r, cs_item_find(section, "average_from"), CS_WALE, &r->setup->average_from);
}

// A scalar's name is a key beside others, in capitals or not, and a name in formulas and results.
static cs_status_t check_scalar_name(const cs_item_t *section, const cs_item_t *entry, bool turbulent)
{
  const char *const symbols[] = {CS_FIELD_SYMBOLS, NULL};
  const int symbol = cs_find_word(symbols, entry->key);
  if (cs_find_word(CS_WORDS("type", "velocity", "pressure", "momentum", "bulk_velocity", "point", "intensity",
                            "length_scale", "wall_shear_stress", "y_plus"),
                   entry->key) >= 0 ||
      (turbulent && cs_find_word(CS_MODEL_FIELDS, entry->key) >= 0) ||
      (symbol >= 0 && !strcmp(symbols[symbol], entry->key)))
    return cs_item_fail(entry, "\"%s\" already has a meaning; choose another name for the scalar", entry->key);
  if (cs_item_find(section, entry->key) != entry)
    return cs_item_fail(entry, "\"%s\" differs from another scalar's name only in its capitals", entry->key);
  return CS_OK;
}

static cs_status_t read_scalar(cs_reader_t *reader, const cs_item_t *entry, bool has_gravity, cs_flow_scalar_t *scalar)
{
  const cs_item_t *diffusivity, *expansion = cs_item_find(entry, "expansion");
  scalar->name = entry->key;
  CS_TRY(cs_read_map(entry, CS_WORDS("diffusivity", "expansion", "reference")));
  CS_TRY(cs_read_required(entry, "diffusivity", &diffusivity));
  CS_TRY(cs_read_number(reader, diffusivity, CS_NOT_NEGATIVE, &scalar->diffusivity));
  CS_TRY(cs_read_number(reader, expansion, CS_ANY_SIGN, &scalar->expansion));
  if (expansion && scalar->expansion != 0 && !has_gravity)
    return cs_item_fail(expansion, "expansion acts through gravity; add a line such as gravity: [0, -9.81, 0]");
  return cs_read_number(reader, cs_item_find(entry, "reference"), CS_ANY_SIGN, &scalar->reference);
}

static cs_status_t read_scalars(flow_reader_t *r, const cs_item_t *root)
{
  const cs_item_t *section = cs_item_find(root, "scalars"), *gravity = cs_item_find(root, "gravity");
  CS_TRY(cs_read_vector(r->reader, gravity, r->setup->gravity));
  CS_TRY(cs_case_read_names(section, &r->setup->n_scalars));
  CS_NEW_ZERO(&r->reader->arena, r->scalars, r->setup->n_scalars);
  r->setup->scalars = r->scalars;
  for (int s = 0; s < r->setup->n_scalars; s++) {
    CS_TRY(check_scalar_name(section, &section->items[s], r->setup->model != CS_LAMINAR));
    CS_TRY(read_scalar(r->reader, &section->items[s], gravity, &r->scalars[s]));
  }
  return CS_OK;
}

static cs_status_t read_scalar_condition(cs_reader_t *reader, const cs_item_t *item, cs_scalar_condition_t *condition)
{
  if (!item)
    return CS_OK;
  condition->type = CS_SCALAR_VALUE;
  if (item->kind != CS_ITEM_MAP)
    return cs_read_value(reader, item, &condition->value);
  CS_TRY(cs_read_map(item, CS_WORDS("value", "flux", "exchange", "ambient")));
  const cs_item_t *value = cs_item_find(item, "value"), *flux = cs_item_find(item, "flux");
  const cs_item_t *exchange = cs_item_find(item, "exchange"), *ambient = cs_item_find(item, "ambient");
  if (!((value || flux) && item->n == 1) && !(exchange && ambient && item->n == 2))
    return cs_item_fail(item, "%s takes {value: ...}, {flux: ...} or {exchange: ..., ambient: ...}", item->key);
  condition->type = value ? CS_SCALAR_VALUE : flux ? CS_SCALAR_FLUX : CS_SCALAR_EXCHANGE;
  CS_TRY(cs_read_value(reader, exchange, &condition->coefficient));
  if (exchange && condition->coefficient.number < 0)
    return cs_item_fail(exchange, "exchange must be zero or positive");
  return cs_read_value(reader, value ? value : flux ? flux : ambient, &condition->value);
}

// "name: wall" is short for "name: {type: wall}".
static cs_status_t read_type(const flow_reader_t *r, const cs_item_t *entry, cs_boundary_type_t *type)
{
  const char *const types[] = {"wall", "inlet", "outlet", "symmetry", NULL};
  const cs_item_t *word = entry;
  if (entry->kind != CS_ITEM_TEXT) {
    CS_TRY(read_map_with_scalars(r, entry, CS_WORDS("type", "velocity", "pressure", "intensity", "length_scale")));
    CS_TRY(cs_read_required(entry, "type", &word));
  }
  int index;
  CS_TRY(cs_read_word(word, types, &index));
  *type = (cs_boundary_type_t)index;
  const cs_item_t *velocity = cs_item_find(entry, "velocity"), *pressure = cs_item_find(entry, "pressure");
  if (velocity && *type != CS_WALL && *type != CS_INLET)
    return cs_item_fail(velocity, "the type %s takes no velocity; only inlet and wall do", types[index]);
  if (pressure && *type != CS_OUTLET)
    return cs_item_fail(pressure, "the type %s takes no pressure; only outlet does", types[index]);
  return *type == CS_INLET ? cs_read_required(entry, "velocity", &velocity) : CS_OK;
}

static cs_status_t read_condition(const flow_reader_t *r, const cs_item_t *entry, cs_flow_condition_t *condition)
{
  cs_reader_t *reader = r->reader;
  CS_TRY(cs_read_place(reader, entry, &condition->place));
  CS_TRY(read_type(r, entry, &condition->type));
  CS_TRY(cs_read_values(reader, cs_item_find(entry, "velocity"), condition->velocity));
  CS_TRY(cs_read_value(reader, cs_item_find(entry, "pressure"), &condition->pressure));
  CS_TRY(read_level(r, entry, &condition->turbulence));
  if (condition->type != CS_INLET && condition->turbulence.intensity + condition->turbulence.length_scale > 0)
    return cs_item_fail(entry, "only an inlet takes intensity and length_scale");
  cs_scalar_condition_t *scalars;
  CS_NEW_ZERO(&reader->arena, scalars, r->setup->n_scalars);
  condition->scalars = scalars;
  for (int s = 0; s < r->setup->n_scalars; s++)
    CS_TRY(read_scalar_condition(reader, cs_item_find(entry, r->scalars[s].name), &scalars[s]));
  return CS_OK;
}

// Gives each condition its boundary's name as the mesh spells it.
static cs_status_t name_boundaries(const cs_reader_t *reader, const cs_item_t *section,
                                   cs_flow_condition_t conditions[])
{
  CS_SCRATCH(scratch, NULL);
  int *line; // by boundary
  CS_NEW_ZERO(&scratch, line, cs_mesh_n_boundaries(reader->mesh));
  for (int i = 0; i < section->n; i++) {
    const cs_item_t *entry = &section->items[i];
    conditions[i].boundary = entry->key;
    if (!strcmp(entry->key, "*"))
      continue;
    int b;
    CS_TRY(cs_read_boundary(reader, entry, entry->key, &b));
    if (line[b])
      return cs_item_fail(entry, "\"%.60s\" is repeated from line %d; give each boundary once", entry->key, line[b]);
    line[b] = entry->line;
    conditions[i].boundary = cs_mesh_boundary(reader->mesh, b)->name;
  }
  return CS_OK;
}

static cs_status_t read_boundaries(const flow_reader_t *r, const cs_item_t *root)
{
  const cs_item_t *section = cs_item_find(root, "boundaries");
  CS_TRY(cs_read_map(section, NULL));
  CS_TRY(cs_read_place(r->reader, section ? section : root, &r->setup->place));
  if (!section)
    return CS_OK;
  if ((int64_t)section->n * r->setup->n_scalars > CS_DOCUMENT_MAX_ITEMS)
    return cs_item_fail(section, "boundaries times scalars may be at most %d", CS_DOCUMENT_MAX_ITEMS);
  cs_flow_condition_t *conditions;
  CS_NEW_ZERO(&r->reader->arena, conditions, section->n);
  r->setup->n_conditions = section->n;
  r->setup->conditions = conditions;
  for (int i = 0; i < section->n; i++)
    CS_TRY(read_condition(r, &section->items[i], &conditions[i]));
  return r->reader->mesh ? name_boundaries(r->reader, section, conditions) : CS_OK;
}

static cs_status_t read_initial(const flow_reader_t *r, const cs_item_t *section)
{
  CS_TRY(read_map_with_scalars(r, section, CS_WORDS("velocity", "pressure")));
  for (int s = 0; s < r->setup->n_scalars; s++)
    CS_TRY(cs_read_value(r->reader, cs_item_find(section, r->scalars[s].name), &r->scalars[s].initial));
  CS_TRY(cs_read_values(r->reader, cs_item_find(section, "velocity"), r->setup->initial_velocity));
  return cs_read_value(r->reader, cs_item_find(section, "pressure"), &r->setup->initial_pressure);
}

static cs_status_t read_source(const flow_reader_t *r, const cs_item_t *section)
{
  CS_TRY(read_map_with_scalars(r, section, CS_WORDS("momentum", "bulk_velocity")));
  for (int s = 0; s < r->setup->n_scalars; s++)
    CS_TRY(cs_read_value(r->reader, cs_item_find(section, r->scalars[s].name), &r->scalars[s].source));
  CS_TRY(cs_read_values(r->reader, cs_item_find(section, "momentum"), r->setup->source));
  return cs_read_vector(r->reader, cs_item_find(section, "bulk_velocity"), r->setup->bulk_velocity);
}

cs_status_t cs_case_read_flow(cs_case_t *c, const cs_item_t *root)
{
  flow_reader_t r = {.reader = &c->reader, .setup = &c->flow};
  CS_TRY(read_fluid(&r, root));
  CS_TRY(read_turbulence(&r, root));
  CS_TRY(read_scalars(&r, root));
  CS_TRY(read_boundaries(&r, root));
  CS_TRY(read_initial(&r, cs_item_find(root, "initial")));
  return read_source(&r, cs_item_find(root, "source"));
}
