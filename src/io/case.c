// Reading a case: the order of the work, the constants, the time and the solver's settings.
#include "io/case.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/object.h"
#include "base/timeline.h"
#include "io/format.h"

enum { DEFAULT_MAX_ITERATIONS = 20000 };

cs_status_t cs_case_read_names(const cs_item_t *section, int *n)
{
  CS_TRY(cs_read_map(section, NULL));
  *n = section ? section->n : 0;
  if (*n > CS_CASE_MAX_NAMES)
    return cs_item_fail(section, "%s may have at most %d entries", section->key, CS_CASE_MAX_NAMES);
  for (int i = 0; i < *n; i++) {
    const cs_item_t *entry = &section->items[i];
    if (strlen(entry->key) > CS_CASE_MAX_NAME_LENGTH)
      return cs_item_fail(entry, "a name may be at most %d characters long", CS_CASE_MAX_NAME_LENGTH);
    if (cs_formula_check_name(entry->key) != CS_OK)
      return cs_item_fail(entry, "%s", cs_last_error());
  }
  return CS_OK;
}

// Each may use those before it.
static cs_status_t read_constants(cs_reader_t *reader, const cs_item_t *section)
{
  int n;
  cs_constant_t *constants;
  CS_TRY(cs_case_read_names(section, &n));
  CS_NEW(&reader->arena, constants, n);
  reader->names.constants = constants;
  for (int i = 0; i < n; i++) {
    constants[i].name = section->items[i].key;
    CS_TRY(cs_read_number(reader, &section->items[i], CS_ANY_SIGN, &constants[i].value));
    reader->names.n_constants++;
  }
  return CS_OK;
}

static cs_status_t read_time(cs_case_t *c, const cs_item_t *section)
{
  cs_reader_t *reader = &c->reader;
  c->time = (cs_case_time_t){.step = INFINITY, .end = INFINITY, .steps = CS_CASE_MAX_STEPS};
  c->flow.steady = !strcasecmp(section->text, "steady");
  if (c->flow.steady)
    return CS_OK;
  static const char forms[] =
      "{step: ..., end: ...}, {step: ..., steps: ...}, {cfl: ..., end: ...} or just the word steady";
  if (section->kind == CS_ITEM_TEXT)
    return cs_item_fail(section, "time cannot be \"%.60s\"; it takes %s", section->text, forms);
  if (section->kind != CS_ITEM_MAP || cs_item_find(section, "steady"))
    return cs_item_fail(section, "time takes %s", forms);
  CS_TRY(cs_read_map(section, CS_WORDS("step", "cfl", "max_step", "end", "steps")));
  const cs_item_t *step = cs_item_find(section, "step"), *cfl = cs_item_find(section, "cfl");
  const cs_item_t *end = cs_item_find(section, "end"), *steps = cs_item_find(section, "steps");
  const cs_item_t *max_step = cs_item_find(section, "max_step");
  if (!step == !cfl || (step && max_step))
    return cs_item_fail(section, "time needs either a fixed \"step\", or a \"cfl\" number and perhaps a \"max_step\"");
  if (!end && !steps)
    return cs_item_fail(section, "time needs an \"end\" or a number of \"steps\"");
  CS_TRY(cs_read_number(reader, step ? step : max_step, CS_POSITIVE, &c->time.step));
  CS_TRY(cs_read_number(reader, cfl, CS_POSITIVE, &c->time.cfl));
  CS_TRY(cs_read_number(reader, end, CS_NOT_NEGATIVE, &c->time.end));
  return cs_read_integer(reader, steps, 0, CS_CASE_MAX_STEPS, &c->time.steps);
}

static cs_status_t read_convection(const cs_item_t *item, cs_convection_t *scheme)
{
  int index = CS_CONVECTION_DEFAULT;
  CS_TRY(cs_read_word(item, CS_WORDS("default", "centred", "upwind", "linear-upwind", "blended", "tvd"), &index));
  *scheme = (cs_convection_t)index;
  return CS_OK;
}

static cs_status_t read_solver(cs_case_t *c, const cs_item_t *section)
{
  cs_reader_t *reader = &c->reader;
  CS_TRY(cs_read_map(section,
                     CS_WORDS("tolerance_factor", "max_iterations", "relaxation", "convection", "scalar_convection")));
  CS_TRY(cs_read_number(reader, cs_item_find(section, "tolerance_factor"), CS_POSITIVE, &c->flow.tolerance_factor));

  int64_t max_iterations = DEFAULT_MAX_ITERATIONS;
  CS_TRY(cs_read_integer(reader, cs_item_find(section, "max_iterations"), 1, CS_CASE_MAX_STEPS, &max_iterations));
  if (c->flow.steady)
    c->time.steps = max_iterations;

  const cs_item_t *relaxation = cs_item_find(section, "relaxation");
  CS_TRY(cs_read_number(reader, relaxation, CS_POSITIVE, &c->flow.relaxation));
  if (relaxation && c->flow.relaxation >= 1)
    return cs_item_fail(relaxation, "relaxation must be less than 1");
  CS_TRY(read_convection(cs_item_find(section, "convection"), &c->flow.convection));
  return read_convection(cs_item_find(section, "scalar_convection"), &c->flow.scalar_convection);
}

static cs_status_t read_sections(cs_case_t *c, const cs_item_t *root)
{
  const cs_item_t *time;
  c->flow = (cs_flow_setup_t){0};
  CS_TRY(cs_case_read_flow(c, root));
  CS_TRY(cs_read_required(root, "time", &time));
  CS_TRY(read_time(c, time));
  CS_TRY(read_solver(c, cs_item_find(root, "solver")));
  return cs_case_read_output(c, root);
}

static cs_status_t read_case(const char *path, cs_case_t **result)
{
  CS_REQUIRE(path, "path is NULL");
  CS_PLAIN_LOCALE;
  CS_NEW_OBJECT(*result);
  cs_case_t *c = *result;
  cs_arena_t *arena = &c->reader.arena;
  const char *slash = strrchr(path, '/');
  CS_TRY(cs_print(arena, &c->path, "%s", path));
  CS_TRY(cs_print(arena, &c->folder, "%.*s", slash ? (int)(slash - path) + 1 : 0, path));
  cs_item_t root;
  CS_TRY(cs_document_read(arena, c->path, &root));
  if (root.kind == CS_ITEM_EMPTY)
    return cs_item_fail(&root, "the file is empty; a case needs mesh, fluid, boundaries and time");
  CS_TRY(cs_read_map(&root, CS_WORDS("mesh", "fluid", "boundaries", "initial", "source", "scalars", "gravity",
                                     "turbulence", "time", "solver", "output", "constants")));
  CS_TRY(read_constants(&c->reader, cs_item_find(&root, "constants")));

  // Once without the mesh, so that a slip of the pen does not wait for a large one, and then against it.
  CS_TRY(read_sections(c, &root));
  CS_TRY(CS_TIMED(CS_TIME_MESH, cs_case_read_mesh(c, &root)));
  return read_sections(c, &root);
}

cs_status_t cs_case_read(const char *path, cs_case_t **flow_case)
{
  CS_CREATE(flow_case, cs_case_destroy, read_case(path, flow_case));
}

void cs_case_destroy(cs_case_t *flow_case)
{
  if (flow_case)
    cs_reader_clear(&flow_case->reader);
  free(flow_case);
}

const cs_mesh_t *cs_case_mesh(const cs_case_t *flow_case)
{
  return flow_case->reader.mesh;
}

const cs_flow_setup_t *cs_case_flow_setup(const cs_case_t *flow_case)
{
  return &flow_case->flow;
}
