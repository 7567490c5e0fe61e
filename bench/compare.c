// cellstride-bench compare: the times of two files of --json, side by side. JSON is YAML, so libyaml reads them.
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "bench.h"
#include "report.h"

// A place in a file. The node is NULL where the file has nothing.
typedef struct {
  yaml_document_t *document;
  const yaml_node_t *node;
} item_t;

typedef struct {
  int n_compared, n_alone;
  double log_ratios;
} tally_t;

static item_t at(item_t parent, int id)
{
  return (item_t){parent.document, yaml_document_get_node(parent.document, id)};
}

static const char *text_of(item_t item, const char *otherwise)
{
  return item.node && item.node->type == YAML_SCALAR_NODE ? (const char *)item.node->data.scalar.value : otherwise;
}

#define FOR_PAIRS(pair, item)                                                  \
  if ((item).node && (item).node->type == YAML_MAPPING_NODE)                   \
    for (const yaml_node_pair_t *pair = (item).node->data.mapping.pairs.start; \
         pair < (item).node->data.mapping.pairs.top; pair++)

#define FOR_IDS(id, item)                                     \
  if ((item).node && (item).node->type == YAML_SEQUENCE_NODE) \
    for (const int *id = (item).node->data.sequence.items.start; id < (item).node->data.sequence.items.top; id++)

static item_t member(item_t object, const char *key)
{
  FOR_PAIRS(pair, object)
    if (strcmp(text_of(at(object, pair->key), ""), key) == 0)
      return at(object, pair->value);
  return (item_t){0};
}

static const char *name_of(item_t object)
{
  return text_of(member(object, "name"), text_of(member(object, "system"), ""));
}

static item_t namesake(item_t list, item_t object)
{
  FOR_IDS(id, list)
    if (strcmp(name_of(at(list, *id)), name_of(object)) == 0)
      return at(list, *id);
  return (item_t){0};
}

// A time's key ends in "seconds". Returns NaN for anything else.
static double time_of(item_t object, const char *key)
{
  const char *last_word = strrchr(key, '_') ? strrchr(key, '_') + 1 : key;
  const double seconds = strtod(text_of(member(object, key), ""), NULL);
  return strcmp(last_word, "seconds") == 0 && seconds > 0 ? seconds : NAN;
}

static void compare_object(item_t before, item_t after, bool print, tally_t *tally)
{
  FOR_PAIRS(pair, before) {
    const char *key = text_of(at(before, pair->key), "");
    const double old = time_of(before, key), new = strcmp(name_of(before), name_of(after)) ? NAN : time_of(after, key);
    tally->n_alone += !isnan(old) && isnan(new);
    if (isnan(old) || isnan(new) || !print)
      continue;
    char label[256];
    snprintf(label, sizeof label, "%s %s", name_of(before), strcmp(key, "seconds") ? key : "");
    const bool wrong =
        !strcmp(text_of(member(before, "right"), ""), "false") || !strcmp(text_of(member(after, "right"), ""), "false");
    printf("%-46s %12.3f %12.3f %8.2f%s\n", label, 1e6 * old, 1e6 * new, old / new, wrong ? "   WRONG RESULT" : "");
    tally->n_compared++;
    tally->log_ratios += log(old / new);
  }
}

// Times stand at the top, or in the objects of a list there.
static void compare_times(item_t before, item_t after, bool print, tally_t *tally)
{
  compare_object(before, after, print, tally);
  FOR_PAIRS(pair, before) {
    const item_t list = at(before, pair->value), other = member(after, text_of(at(before, pair->key), ""));
    FOR_IDS(id, list)
      compare_object(at(list, *id), namesake(other, at(list, *id)), print, tally);
  }
}

static void compare_machines(item_t before, item_t after)
{
  FOR_PAIRS(pair, before) {
    const char *key = text_of(at(before, pair->key), ""), *old = text_of(at(before, pair->value), "");
    if (strcmp(old, text_of(member(after, key), "none")) != 0)
      printf("%s: %s, then %s\n", key, old, text_of(member(after, key), "none"));
  }
  FOR_PAIRS(pair, after)
    if (!member(before, text_of(at(after, pair->key), "")).node)
      printf("%s: none, then %s\n", text_of(at(after, pair->key), ""), text_of(at(after, pair->value), ""));
}

static int compare(item_t before, item_t after)
{
  tally_t tally = {0};
  compare_machines(member(before, "machine"), member(after, "machine"));
  printf("%-46s %12s %12s %8s\n", "benchmark", "us before", "us after", "speed-up");
  compare_times(before, after, true, &tally);
  compare_times(after, before, false, &tally);
  if (tally.n_compared == 0)
    return bench_refuse("the two files have no benchmark in common");
  printf("geometric mean of %d speed-ups: %.2f; times in one file only: %d\n", tally.n_compared,
         exp(tally.log_ratios / tally.n_compared), tally.n_alone);
  return EXIT_SUCCESS;
}

// The document is to be deleted in any case.
static int load(const char *path, item_t *top)
{
  FILE *file = fopen(path, "r");
  if (!file)
    return bench_refuse("cannot read %s: %s", path, strerror(errno));
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_file(&parser, file);
  top->node = yaml_parser_load(&parser, top->document) ? yaml_document_get_root_node(top->document) : NULL;
  yaml_parser_delete(&parser);
  fclose(file);
  return member(*top, "machine").node ? EXIT_SUCCESS : bench_refuse("%s is not a whole file of --json", path);
}

int compare_files(const char *before_path, const char *after_path)
{
  yaml_document_t documents[2] = {0};
  item_t before = {.document = documents}, after = {.document = documents + 1};
  int status = load(before_path, &before);
  status = status == EXIT_SUCCESS ? load(after_path, &after) : status;
  status = status == EXIT_SUCCESS ? compare(before, after) : status;
  yaml_document_delete(before.document);
  yaml_document_delete(after.document);
  return status;
}
