#include "mesh/foam_file.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool find(const char *folder, const char *name, char path[PATH_MAX])
{
  for (int zipped = 0; zipped < 2; zipped++)
    if (snprintf(path, PATH_MAX, "%s/%s%s", folder, name, zipped ? ".gz" : "") < PATH_MAX && access(path, F_OK) == 0)
      return true;
  return false;
}

bool cs_foam_has(const char *folder, const char *name)
{
  char path[PATH_MAX];
  return find(folder, name, path);
}

// A value ends at its ";", or with its "}" if it is a dictionary.
static void read_value(cs_scan_t *scan, char value[CS_MAX_NAME])
{
  const bool is_dictionary = cs_scan_peek(scan) == '{';
  char rest[CS_MAX_NAME];
  value[0] = 0;
  for (int64_t depth = 0; !scan->status;) {
    if (cs_scan_accept(scan, ";")) {
      if (depth == 0)
        return;
    } else if (cs_scan_accept(scan, "{") || cs_scan_accept(scan, "(")) {
      depth++;
    } else if (depth > 0 && (cs_scan_accept(scan, "}") || cs_scan_accept(scan, ")"))) {
      if (--depth == 0 && is_dictionary)
        return;
    } else if (value[0] && cs_scan_accept(scan, "\"")) {
      cs_scan_past(scan, "\"");
    } else {
      cs_scan_word(scan, value[0] ? rest : value);
    }
  }
}

bool cs_foam_entry(cs_foam_file_t *file, char key[CS_MAX_NAME], char value[CS_MAX_NAME])
{
  cs_scan_t *scan = &file->scan;
  while (cs_scan_accept(scan, ";"))
    continue;
  if (cs_scan_accept(scan, "}"))
    return false;
  cs_scan_word(scan, key);
  if (!strcmp(key, "location") || !strcmp(key, "note") || !strcmp(key, "root") || !strcmp(key, "case"))
    if (cs_scan_accept(scan, "\"")) // these may be longer than a word
      cs_scan_past(scan, "\"");
  read_value(scan, value);
  return !scan->status;
}

static void read_header(cs_foam_file_t *file)
{
  char key[CS_MAX_NAME], value[CS_MAX_NAME];
  bool binary = false;
  int label_size = 4, real_size = 8;
  cs_scan_expect(&file->scan, "{");
  while (cs_foam_entry(file, key, value))
    if (!strcmp(key, "class")) {
      memcpy(file->class_name, value, sizeof value);
    } else if (!strcmp(key, "format")) {
      binary = !strcmp(value, "binary");
    } else if (!strcmp(key, "arch")) {
      label_size = strstr(value, "label=64") ? 8 : 4;
      real_size = strstr(value, "scalar=32") ? 4 : 8;
      file->scan.swapped = (strstr(value, "MSB") != NULL) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    }
  if (binary) {
    file->label_size = label_size;
    file->real_size = real_size;
    file->scan.places = CS_PLACE_BYTE;
  }
}

cs_status_t cs_foam_open(cs_foam_file_t *file, const char *folder, const char *name)
{
  char path[PATH_MAX];
  if (!find(folder, name, path))
    return cs_fail(CS_ERROR_INPUT, "%s: the file \"%s\" is missing", folder, name);
  CS_TRY(cs_scan_open(&file->scan, path));
  file->scan.comments = true;
  if (cs_scan_accept(&file->scan, "FoamFile"))
    read_header(file);
  return file->scan.status;
}

void cs_foam_close(cs_foam_file_t *file)
{
  cs_scan_close(&file->scan);
}

cs_status_t cs_foam_finish(cs_foam_file_t *file)
{
  while (cs_scan_past(&file->scan, "\n"))
    continue;
  return file->scan.status;
}

cs_foam_list_t cs_foam_list(cs_foam_file_t *file)
{
  cs_scan_t *scan = &file->scan;
  cs_foam_list_t list = {.file = file, .n = cs_scan_peek(scan) == '(' ? -1 : cs_scan_count(scan, 0, 0)};
  list.uniform = cs_scan_accept(scan, "{");
  if (list.uniform) {
    list.value = cs_scan_integer(scan, 0);
    cs_scan_expect(scan, "}");
    return list;
  }
  cs_scan_check_count(scan, list.n < 0 ? 0 : list.n, 2);
  list.open = cs_scan_accept(scan, "(");
  if (!list.open && list.n != 0) // an empty binary list has no brackets
    cs_scan_expect(scan, "(");
  return list;
}

bool cs_foam_more(cs_foam_list_t *list)
{
  cs_scan_t *scan = &list->file->scan;
  if (list->n < 0 && cs_scan_peek(scan) == ')')
    list->n = list->next;
  if (list->next != list->n) {
    list->next++;
    return !scan->status;
  }
  if (list->open)
    cs_scan_expect(scan, ")");
  list->open = false;
  return false;
}

bool cs_foam_label(cs_foam_list_t *list, int64_t *label)
{
  if (!cs_foam_more(list))
    return false;
  *label = list->uniform ? list->value : cs_scan_integer(&list->file->scan, list->file->label_size);
  return !list->file->scan.status;
}
