#include "io/document.h"

#include <errno.h>
#include <search.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "base/comm.h"
#include "rtc/text.h"

typedef struct {
  const char *name;
  cs_item_t item;
  int n_expanded;
} anchor_t;

typedef struct {
  cs_arena_t *arena;
  const char *path, *bytes;
  size_t size;
  yaml_parser_t parser;
  yaml_event_t event;
  size_t digits_end; // where the last text ended, if that was in a digit and it had no point
  int n_expanded, n_anchors;
  anchor_t *anchors;
} builder_t;

static cs_status_t build(builder_t *b, const char *key, int depth, cs_item_t *item);

static bool is_digit(char c)
{
  return c >= '0' && c <= '9';
}

static cs_status_t refuse_encoding(const builder_t *b)
{
  cs_item_t at = {.file = b->path, .line = 1};
  for (size_t i = 0; i < b->parser.problem_offset && i < b->size; i++)
    at.line += b->bytes[i] == '\n';
  return cs_item_fail(&at, "%s; save the file as plain text in UTF-8", b->parser.problem);
}

static const char *line_at(const builder_t *b, yaml_mark_t mark)
{
  const char *line = b->bytes;
  for (size_t i = 0; *line && i < mark.line; i++) {
    line = strchrnul(line, '\n');
    line += *line != '\0';
  }
  return line;
}

static bool has_no_break_space(const char *line)
{
  return memmem(line, strcspn(line, "\n"), "\u00a0", strlen("\u00a0"));
}

// What people most often do to get one of libyaml's messages.
static const char *advice(const builder_t *b)
{
  const yaml_parser_t *parser = &b->parser;
  const char *line = line_at(b, parser->problem_mark);
  if (line[strspn(line, " ")] == '\t')
    return "; this line is indented with a tab, where YAML takes only spaces";
  if (*line == '`')
    return "; remove Markdown's ``` lines";
  if (has_no_break_space(line) || (parser->context && has_no_break_space(line_at(b, parser->context_mark))))
    return "; it has a no-break space, where YAML takes a plain one";
  if (strstr(parser->problem, "any token"))
    return "; indent with spaces, not tabs, and put a text that starts with @ or % in quotes";
  if (parser->context && strstr(parser->context, "alias"))
    return "; put * in quotes, as \"*\"";
  if (parser->context && strstr(parser->context, "flow"))
    return "; look for a missing comma or bracket, and put formulas in quotes";
  return strstr(parser->problem, "key") || strstr(parser->problem, "mapping values")
             ? "; check the indentation, and put formulas in quotes"
             : "";
}

static cs_status_t refuse_syntax(const builder_t *b)
{
  const yaml_parser_t *parser = &b->parser;
  const cs_item_t at = {.file = b->path, .line = (int)parser->problem_mark.line + 1};
  if (!parser->context || parser->context_mark.line == parser->problem_mark.line)
    return cs_item_fail(&at, "this is not YAML: %s%s", parser->problem, advice(b));
  return cs_item_fail(&at, "this is not YAML: %s %s from line %zu%s", parser->problem, parser->context,
                      parser->context_mark.line + 1, advice(b));
}

static cs_status_t next_event(builder_t *b)
{
  yaml_event_delete(&b->event);
  if (yaml_parser_parse(&b->parser, &b->event))
    return CS_OK;
  if (b->parser.error == YAML_MEMORY_ERROR)
    return cs_fail(CS_ERROR_MEMORY, "out of host memory");
  return b->parser.error == YAML_READER_ERROR ? refuse_encoding(b) : refuse_syntax(b);
}

static cs_status_t keep_text(builder_t *b, const yaml_char_t *text, const char **copy)
{
  CS_NEW_COPY(b->arena, *copy, strlen((const char *)text) + 1, text);
  return CS_OK;
}

static cs_status_t build_text(builder_t *b, cs_item_t *item)
{
  const yaml_event_t *event = &b->event;
  CS_TRY(keep_text(b, event->data.scalar.value, &item->text));
  const size_t length = strlen(item->text);
  if (length != event->data.scalar.length)
    return cs_item_fail(item, "a text cannot hold a NUL character");
  const bool plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
  const bool block = event->data.scalar.style >= YAML_LITERAL_SCALAR_STYLE;
  const bool empty = plain && (length == 0 || !strcmp(item->text, "~") || !strcasecmp(item->text, "null"));
  item->kind = empty ? CS_ITEM_EMPTY : CS_ITEM_TEXT;
  item->text_line = item->line + block;
  item->text_column = block ? 1 : (int)event->start_mark.column + 1 + !plain;

  const bool pointless = plain && length > 0 && !strchr(item->text, '.');
  const bool adjacent = b->digits_end && event->start_mark.index == b->digits_end + 1 && event->start_mark.column > 0;
  item->after_bare_comma = pointless && adjacent && is_digit(*item->text);
  b->digits_end = pointless && is_digit(item->text[length - 1]) ? event->end_mark.index : 0;
  return CS_OK;
}

static cs_status_t keep_items(builder_t *b, const cs_text_t *items, cs_item_t *parent)
{
  CS_TRY(cs_text_status(items));
  parent->n = (int)(items->size / sizeof *parent->items);
  CS_NEW_COPY(b->arena, parent->items, parent->n, items->data);
  return CS_OK;
}

static cs_status_t build_list(builder_t *b, int depth, cs_item_t *list)
{
  CS_TEXT(items);
  list->kind = CS_ITEM_LIST;
  CS_TRY(next_event(b));
  while (b->event.type != YAML_SEQUENCE_END_EVENT) {
    cs_item_t item;
    CS_TRY(build(b, list->key, depth + 1, &item));
    cs_text_append(&items, &item, sizeof item);
    CS_TRY(next_event(b));
  }
  return keep_items(b, &items, list);
}

static int compare_keys(const void *a, const void *b)
{
  return strcmp(a, b);
}

static void leave_key(void *key)
{
  (void)key;
}

static void forget_keys(void **keys)
{
  tdestroy(*keys, leave_key);
}

// Returns false if the key is taken.
static bool add_entry(cs_text_t *entries, void **keys, const cs_item_t *entry)
{
  if (tfind(entry->key, keys, compare_keys))
    return false;
  cs_text_append(entries, entry, sizeof *entry);
  entries->failed |= !tsearch(entry->key, keys, compare_keys);
  return true;
}

static cs_status_t refuse_repeat(const cs_text_t *entries, const cs_item_t *entry)
{
  CS_TRY(cs_text_status(entries));
  const cs_item_t *first = (const cs_item_t *)entries->data;
  while (strcmp(first->key, entry->key) != 0)
    first++;
  return cs_item_fail(entry, "\"%.60s\" is repeated from line %d; give each key once", entry->key, first->line);
}

// "<<: *other" adds the entries that the map does not have itself.
static cs_status_t merge(const cs_item_t *source, cs_text_t *entries, void **keys)
{
  const bool several = source->kind == CS_ITEM_LIST;
  for (int i = 0; i < (several ? source->n : 1); i++) {
    const cs_item_t *map = several ? &source->items[i] : source;
    if (map->kind != CS_ITEM_MAP)
      return cs_item_fail(source, "<< takes an alias of keys and their values");
    for (int k = 0; k < map->n; k++)
      add_entry(entries, keys, &map->items[k]);
  }
  return CS_OK;
}

static cs_status_t build_entry(builder_t *b, int depth, cs_item_t *entry)
{
  cs_item_t key;
  CS_TRY(build(b, "", depth, &key));
  if (key.kind == CS_ITEM_LIST || key.kind == CS_ITEM_MAP)
    return cs_item_fail(&key, "a key must be a word; look for a bracket too many");
  CS_TRY(next_event(b));
  CS_TRY(build(b, key.text, depth, entry));
  entry->line = key.line;
  entry->after_bare_comma = key.after_bare_comma;
  return CS_OK;
}

static cs_status_t build_map(builder_t *b, int depth, cs_item_t *map)
{
  CS_TEXT(entries);
  __attribute__((cleanup(forget_keys))) void *keys = NULL;
  cs_item_t entry, merged = {.kind = CS_ITEM_LIST};
  map->kind = CS_ITEM_MAP;
  CS_TRY(next_event(b));
  while (b->event.type != YAML_MAPPING_END_EVENT) {
    CS_TRY(build_entry(b, depth + 1, &entry));
    if (entry.after_bare_comma && entry.kind == CS_ITEM_EMPTY)
      return cs_item_fail(&entry, "\",%.60s\" ends a number, which takes a decimal point, not a comma", entry.key);
    if (!strcmp(entry.key, "<<") && !merged.key)
      merged = entry;
    else if (!add_entry(&entries, &keys, &entry))
      return refuse_repeat(&entries, &entry);
    CS_TRY(next_event(b));
  }
  CS_TRY(merge(&merged, &entries, &keys));
  return keep_items(b, &entries, map);
}

static cs_status_t count_items(builder_t *b, int n, const cs_item_t *item)
{
  b->n_expanded += n;
  if (b->n_expanded > CS_DOCUMENT_MAX_ITEMS)
    return cs_item_fail(item, "the file may hold at most %d items, with its aliases expanded", CS_DOCUMENT_MAX_ITEMS);
  return CS_OK;
}

static cs_status_t follow_alias(builder_t *b, cs_item_t *item)
{
  const char *name = (const char *)b->event.data.alias.anchor;
  for (int i = b->n_anchors - 1; i >= 0; i--)
    if (!strcmp(b->anchors[i].name, name)) {
      const cs_item_t here = *item;
      *item = b->anchors[i].item;
      item->key = here.key;
      item->line = here.line;
      item->after_bare_comma = false;
      return count_items(b, b->anchors[i].n_expanded, item);
    }
  return cs_item_fail(item, "*%.60s is an alias, but no &%.60s is complete before it", name, name);
}

// Makes the item that starts at the current event.
static cs_status_t build(builder_t *b, const char *key, int depth, cs_item_t *item)
{
  const yaml_event_t *event = &b->event;
  *item = (cs_item_t){.file = b->path, .key = key, .line = (int)event->start_mark.line + 1, .text = ""};
  if (depth > CS_DOCUMENT_MAX_DEPTH)
    return cs_item_fail(item, "the file may nest at most %d levels deep", CS_DOCUMENT_MAX_DEPTH);
  if (event->type == YAML_ALIAS_EVENT)
    return follow_alias(b, item);

  // The events of texts, lists and maps all start with these two.
  const yaml_char_t *anchor = event->data.scalar.anchor, *tag = event->data.scalar.tag;
  if (tag && !strstr((const char *)tag, "tag:yaml.org,"))
    return cs_item_fail(item, "tags such as %.60s have no meaning here; put a formula in quotes", (const char *)tag);
  const char *name = NULL;
  if (anchor)
    CS_TRY(keep_text(b, anchor, &name));

  const int n_before = b->n_expanded;
  CS_TRY(count_items(b, 1, item));
  CS_TRY(event->type == YAML_SCALAR_EVENT           ? build_text(b, item)
         : event->type == YAML_SEQUENCE_START_EVENT ? build_list(b, depth, item)
                                                    : build_map(b, depth, item));
  if (name && b->n_anchors == CS_DOCUMENT_MAX_ANCHORS)
    return cs_item_fail(item, "the file may hold at most %d anchors", CS_DOCUMENT_MAX_ANCHORS);
  if (name)
    b->anchors[b->n_anchors++] = (anchor_t){name, *item, b->n_expanded - n_before};
  return CS_OK;
}

static cs_status_t build_root(builder_t *b, cs_item_t *root)
{
  *root = (cs_item_t){.file = b->path, .key = "the case", .line = 1, .text = ""};
  CS_NEW(b->arena, b->anchors, CS_DOCUMENT_MAX_ANCHORS);
  while (b->event.type != YAML_STREAM_END_EVENT) {
    const bool at_root = b->event.type == YAML_DOCUMENT_START_EVENT;
    CS_TRY(next_event(b));
    cs_item_t item = {0};
    if (at_root)
      CS_TRY(build(b, root->key, 0, &item));
    if (item.kind != CS_ITEM_EMPTY && root->kind != CS_ITEM_EMPTY)
      return cs_item_fail(&item, "a second document starts after ---; a file holds one case");
    if (item.kind != CS_ITEM_EMPTY)
      *root = item;
  }
  return CS_OK;
}

// bytes has room for one more than the limit.
static cs_status_t load(const char *path, char bytes[], size_t *size)
{
  FILE *file = fopen(path, "rbe");
  *size = file ? fread(bytes, 1, CS_DOCUMENT_MAX_BYTES + 1, file) : 0;
  const int cause = !file || ferror(file) ? errno : 0;
  if (file)
    fclose(file);
  if (cause)
    return cs_fail(CS_ERROR_INPUT, "%s: cannot read the case file: %s", path, strerror(cause));
  if (*size > CS_DOCUMENT_MAX_BYTES)
    return cs_fail(CS_ERROR_INPUT, "%s: a case file may be at most %d MiB", path, CS_DOCUMENT_MAX_BYTES >> 20);
  return CS_OK;
}

cs_status_t cs_document_read(cs_arena_t *arena, const char *path, cs_item_t *root)
{
  CS_SCRATCH(scratch, NULL);
  char *bytes;
  size_t size = 0;
  CS_NEW(&scratch, bytes, CS_DOCUMENT_MAX_BYTES + 1);
  if (cs_rank() == 0)
    CS_TRY(load(path, bytes, &size));
  CS_TRY(cs_broadcast(&size, sizeof size, 0));
  CS_TRY(cs_broadcast(bytes, size, 0));
  bytes[size] = '\0';

  builder_t builder = {.arena = arena, .path = path, .bytes = bytes, .size = size};
  if (!yaml_parser_initialize(&builder.parser))
    return cs_fail(CS_ERROR_MEMORY, "out of host memory");
  yaml_parser_set_input_string(&builder.parser, (const unsigned char *)bytes, size);
  const cs_status_t status = build_root(&builder, root);
  yaml_event_delete(&builder.event);
  yaml_parser_delete(&builder.parser);
  return status;
}

const cs_item_t *cs_item_find(const cs_item_t *map, const char *key)
{
  for (int i = 0; map && map->kind == CS_ITEM_MAP && i < map->n; i++)
    if (!strcasecmp(map->items[i].key, key))
      return &map->items[i];
  return NULL;
}
