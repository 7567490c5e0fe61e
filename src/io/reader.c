#include "io/reader.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "io/digits.h"
#include "io/format.h"
#include "mesh/mesh.h"

enum { MAX_COMPARED = 60, MAX_LISTED = 30 };

void cs_reader_clear(cs_reader_t *reader)
{
  for (size_t i = 0; i < reader->formulas.size / sizeof(cs_formula_t *); i++)
    cs_formula_destroy(((cs_formula_t **)reader->formulas.data)[i]);
  cs_text_clear(&reader->formulas);
  cs_mesh_destroy(reader->mesh);
  cs_arena_clear(&reader->arena);
}

int cs_find_word(const char *const words[], const char *word)
{
  for (int i = 0; words[i]; i++)
    if (!strcasecmp(words[i], word))
      return i;
  return -1;
}

static int least_of(int a, int b)
{
  return a < b ? a : b;
}

// How many letters must be added, dropped, changed or swapped to make one word the other.
static int edit_distance(const char *a, const char *b)
{
  const int n = (int)strnlen(a, MAX_COMPARED), m = (int)strnlen(b, MAX_COMPARED);
  int d[MAX_COMPARED + 1][MAX_COMPARED + 1];
  for (int i = 0; i <= n; i++)
    for (int j = 0; j <= m; j++) {
      d[i][j] = i + j;
      if (i == 0 || j == 0)
        continue;
      const bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
      d[i][j] = least_of(d[i - 1][j - 1] + differ, least_of(d[i - 1][j], d[i][j - 1]) + 1);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        d[i][j] = least_of(d[i][j], d[i - 2][j - 2] + 1);
    }
  return d[n][m];
}

// Ends the recorded message with the words that would do, and the one nearest to word.
static cs_status_t offer(const char *const words[], const char *word)
{
  CS_TEXT(list);
  const char *nearest = NULL;
  int shortest = least_of((int)strnlen(word, MAX_COMPARED), 2 + (int)strnlen(word, MAX_COMPARED) / 3);
  for (int i = 0; words[i]; i++) {
    if (i <= MAX_LISTED)
      cs_text_print(&list, "%s%.60s", i > 0 ? ", " : "", i < MAX_LISTED ? words[i] : "...");
    const bool within = strlen(words[i]) > 3 && strcasestr(word, words[i]); // as in kinematic_viscosity
    const int distance = least_of(edit_distance(word, words[i]), within ? 3 : INT_MAX);
    if (distance < shortest) {
      shortest = distance;
      nearest = words[i];
    }
  }
  if (nearest)
    cs_text_print(&list, "; did you mean \"%s\"?", nearest);
  CS_TRY(cs_text_status(&list));
  return cs_fail(CS_ERROR_INPUT, "%s %s", cs_last_error(), list.size > 0 ? list.data : "none");
}

static const char *advice_on_key(const char *text)
{
  if (strstr(text, "\u00a0"))
    return "; it has a no-break space, where YAML takes a plain one";
  if (strchr(text, ')') && !strchr(text, '('))
    return "; put a vector in square brackets, and a formula in quotes";
  return strchr(text, ':') ? "; put a space after the colon" : strchr(text, '=') ? "; write key: value, without =" : "";
}

static cs_status_t check_key(const cs_item_t *map, const cs_item_t *entry, const char *const keys[])
{
  if (cs_find_word(keys, entry->key) < 0) {
    (void)cs_item_fail(entry, "unknown key \"%.60s\"%s; %.60s takes", entry->key, advice_on_key(entry->key), map->key);
    return offer(keys, entry->key);
  }
  const cs_item_t *first = cs_item_find(map, entry->key);
  if (first != entry)
    return cs_item_fail(entry, "\"%s\" is repeated from line %d; give each key once", entry->key, first->line);
  return CS_OK;
}

cs_status_t cs_read_map(const cs_item_t *item, const char *const keys[])
{
  if (!item || item->kind == CS_ITEM_EMPTY)
    return CS_OK;
  if (item->kind == CS_ITEM_LIST)
    return cs_item_fail(item, "%.60s takes keys and their values, not a list", item->key);
  if (item->kind == CS_ITEM_TEXT)
    return cs_item_fail(item, "%.60s takes keys and their values, as {%s: ...}, not \"%.60s\"%s", item->key,
                        keys ? keys[0] : "name", item->text, advice_on_key(item->text));
  for (int i = 0; keys && i < item->n; i++)
    CS_TRY(check_key(item, &item->items[i], keys));
  return CS_OK;
}

cs_status_t cs_read_required(const cs_item_t *map, const char *key, const cs_item_t **entry)
{
  *entry = cs_item_find(map, key);
  return *entry ? CS_OK : cs_item_fail(map, "%.60s needs the key \"%s\"", map->key, key);
}

cs_item_t cs_as_list(const cs_item_t *item)
{
  if (!item || item->kind == CS_ITEM_EMPTY)
    return (cs_item_t){.kind = CS_ITEM_LIST};
  return item->kind == CS_ITEM_LIST ? *item : (cs_item_t){.kind = CS_ITEM_LIST, .n = 1, .items = item};
}

static cs_status_t check_text(const cs_item_t *item)
{
  if (item->kind == CS_ITEM_TEXT)
    return CS_OK;
  if (item->kind == CS_ITEM_EMPTY)
    return cs_item_fail(item, "%.60s has no value", item->key);
  return cs_item_fail(item, "%.60s takes one value here, not %s", item->key,
                      item->kind == CS_ITEM_LIST ? "a list" : "keys and their values");
}

cs_status_t cs_read_text(const cs_item_t *item, const char **text)
{
  if (!item)
    return CS_OK;
  *text = item->text;
  return check_text(item);
}

cs_status_t cs_read_word(const cs_item_t *item, const char *const words[], int *index)
{
  if (!item)
    return CS_OK;
  CS_TRY(check_text(item));
  *index = cs_find_word(words, item->text);
  if (*index >= 0)
    return CS_OK;
  (void)cs_item_fail(item, "%.60s cannot be \"%.60s\"; it takes", item->key, item->text);
  return offer(words, item->text);
}

cs_status_t cs_read_bool(const cs_item_t *item, bool *value)
{
  int index = !*value;
  CS_TRY(cs_read_word(item, CS_WORDS("true", "false", "yes", "no", "on", "off"), &index));
  *value = index % 2 == 0;
  return CS_OK;
}

cs_status_t cs_read_place(cs_reader_t *reader, const cs_item_t *item, const char **place)
{
  return item ? cs_print(&reader->arena, place, "%s:%d", item->file, item->line) : CS_OK;
}

cs_status_t cs_read_boundary(const cs_reader_t *reader, const cs_item_t *item, const char *name, int *index)
{
  const cs_mesh_t *mesh = reader->mesh;
  *index = mesh ? cs_mesh_find_boundary(mesh, name) : -1;
  if (!mesh || *index >= 0)
    return CS_OK;
  CS_SCRATCH(scratch, NULL);
  const char **names;
  CS_NEW_ZERO(&scratch, names, mesh->n_boundaries + 1);
  for (int b = 0; b < mesh->n_boundaries; b++)
    names[b] = mesh->boundaries[b].name;
  *index = cs_find_word(names, name);
  if (*index >= 0 && cs_find_word(names + *index + 1, name) < 0)
    return CS_OK;
  (void)cs_item_fail(item, "the mesh has no boundary \"%.60s\"; it has", name);
  return offer(names, name);
}

// The caller owns the formula.
static cs_status_t parse(const cs_reader_t *reader, const cs_item_t *item, cs_formula_t **formula)
{
  CS_TRY(check_text(item));
  cs_formula_context_t context = reader->names;
  context.file = item->file;
  context.line = item->text_line;
  context.column = item->text_column;
  return cs_formula_create(item->text, &context, formula);
}

static cs_status_t keep(cs_reader_t *reader, cs_formula_t *formula, const cs_formula_t **kept)
{
  cs_text_append(&reader->formulas, &formula, sizeof formula);
  *kept = formula;
  if (reader->formulas.failed)
    cs_formula_destroy(formula);
  return cs_text_status(&reader->formulas);
}

cs_status_t cs_read_formula(cs_reader_t *reader, const cs_item_t *item, const cs_formula_t **formula)
{
  cs_formula_t *parsed;
  if (!item)
    return CS_OK;
  CS_TRY(parse(reader, item, &parsed));
  return keep(reader, parsed, formula);
}

cs_status_t cs_read_value(cs_reader_t *reader, const cs_item_t *item, cs_value_t *value)
{
  cs_formula_t *parsed;
  if (!item)
    return CS_OK;
  CS_TRY(parse(reader, item, &parsed));
  *value = (cs_value_t){0};
  if (!cs_formula_is_constant(parsed))
    return keep(reader, parsed, &value->formula);
  value->number = cs_formula_value(parsed);
  cs_formula_destroy(parsed);
  return CS_OK;
}

static cs_status_t require_number(const cs_item_t *item, cs_value_t value, double *number)
{
  *number = value.number;
  return value.formula ? cs_item_fail(item, "%.60s takes a number, which cannot depend on x, y, z or t", item->key)
                       : CS_OK;
}

cs_status_t cs_read_number(cs_reader_t *reader, const cs_item_t *item, cs_sign_t sign, double *number)
{
  cs_value_t value;
  if (!item)
    return CS_OK;
  CS_TRY(cs_read_value(reader, item, &value));
  CS_TRY(require_number(item, value, number));
  if ((sign == CS_POSITIVE && *number <= 0) || (sign == CS_NOT_NEGATIVE && *number < 0))
    return cs_item_fail(item, "%.60s must be %s, but is %s%s", item->key,
                        sign == CS_POSITIVE ? "positive" : "zero or positive", *number < 0 ? "negative: " : "",
                        cs_digits(*number).text);
  return CS_OK;
}

cs_status_t cs_read_integer(cs_reader_t *reader, const cs_item_t *item, int64_t least, int64_t most, int64_t *integer)
{
  double number;
  if (!item)
    return CS_OK;
  CS_TRY(cs_read_number(reader, item, CS_ANY_SIGN, &number));
  const double whole = round(number); // 0.3/0.1 is 3
  if (fabs(number - whole) > 1e-14 * fabs(whole) || whole < (double)least || whole > (double)most)
    return cs_item_fail(item, "%.60s takes a whole number from %" PRId64 " to %" PRId64 ", not %s", item->key, least,
                        most, cs_digits(number).text);
  *integer = (int64_t)whole;
  return CS_OK;
}

static bool is_zero(const char *digits)
{
  return !digits[strspn(digits, "0")];
}

// As in [0,5, 1] or [0,5,0,5]: the list would mean something else if its bare commas were points.
static bool has_decimal_comma(const cs_item_t *list)
{
  bool spaced = false, bare = false;
  for (int k = 1; k < list->n; k++) {
    spaced |= !list->items[k].after_bare_comma;
    bare |= list->items[k].after_bare_comma && (list->n > 3 || !is_zero(list->items[k].text));
  }
  return bare && (spaced || list->n > 3);
}

static bool splits_a_formula(const cs_item_t *list)
{
  for (int k = 0; k < list->n; k++)
    if (strchr(list->items[k].text, '(') && !strchr(list->items[k].text, ')'))
      return k + 1 < list->n && strchr(list->items[k + 1].text, ')');
  return false;
}

cs_status_t cs_read_components(const cs_item_t *item, bool is_2d)
{
  const char *form = is_2d ? "[x, y]" : "[x, y, z]";
  if (item->kind != CS_ITEM_LIST)
    return cs_item_fail(item, "%.60s takes a list of components here, as %s", item->key, form);
  if ((is_2d || item->n > 3) && has_decimal_comma(item))
    return cs_item_fail(item, "%.60s seems to have a decimal comma; write numbers with points, as [0.5, 1]", item->key);
  if (splits_a_formula(item))
    return cs_item_fail(item, "a comma splits a formula of %.60s; put the formula in quotes", item->key);
  if (item->n != 3 && !(item->n == 2 && is_2d))
    return cs_item_fail(item, "%.60s takes the components %s, with commas between them, but has %d", item->key, form,
                        item->n);
  return CS_OK;
}

static cs_status_t read_triple(cs_reader_t *reader, const cs_item_t *item, cs_value_t values[3])
{
  const bool may_be_2d = item->n != 3 || reader->mesh; // three components are right until a mesh says otherwise
  CS_TRY(cs_read_components(item, may_be_2d && (!reader->mesh || reader->mesh->unused_axis[2])));
  for (int k = 0; k < item->n; k++)
    CS_TRY(cs_read_value(reader, &item->items[k], &values[k]));
  return CS_OK;
}

cs_status_t cs_read_values(cs_reader_t *reader, const cs_item_t *item, cs_value_t values[3])
{
  if (!item)
    return CS_OK;
  CS_TRY(read_triple(reader, item, values));
  for (int k = 0; reader->mesh && k < 3; k++)
    if (reader->mesh->unused_axis[k] && (values[k].formula || values[k].number != 0))
      return cs_item_fail(item, "the mesh is 2-D, so the %c component of %.60s must be 0", "xyz"[k], item -> key);
  return CS_OK;
}

cs_status_t cs_read_vector(cs_reader_t *reader, const cs_item_t *item, double vector[3])
{
  cs_value_t values[3] = {{0}};
  CS_TRY(cs_read_values(reader, item, values));
  for (int k = 0; item && k < 3; k++)
    CS_TRY(require_number(item, values[k], &vector[k]));
  return CS_OK;
}

cs_status_t cs_read_point(cs_reader_t *reader, const cs_item_t *item, double point[3])
{
  cs_value_t values[3] = {{0}};
  if (!item)
    return CS_OK;
  CS_TRY(read_triple(reader, item, values));
  const cs_mesh_t *mesh = reader->mesh;
  for (int k = 0; k < 3; k++) {
    CS_TRY(require_number(item, values[k], &point[k]));
    if (mesh && mesh->dimension == 2 && mesh->unused_axis[k] && point[k] != 0 &&
        (point[k] < mesh->min[k] || point[k] > mesh->max[k]))
      return cs_item_fail(item, "the mesh is 2-D, so the %c of this point must be 0", "xyz"[k]);
  }
  return CS_OK;
}
