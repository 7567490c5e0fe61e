#include "cellstride/cs_json.h"

#include <inttypes.h>
#include <math.h>

#include "io/digits.h"
#include "io/format.h"

static void put_number(FILE *file, double value)
{
  fputs(isfinite(value) ? cs_digits(value).text : "null", file);
}

static void begin_item(cs_json_t *json, const char *key)
{
  if (json->depth > 0)
    fprintf(json->file, "%s\n%*s", json->has_items ? "," : "", 2 * json->depth, "");
  if (key) {
    cs_put_json(json->file, key);
    fputs(": ", json->file);
  }
  json->has_items = true;
}

static void begin(cs_json_t *json, const char *key, char bracket)
{
  begin_item(json, key);
  fputc(bracket, json->file);
  json->depth++;
  json->has_items = false;
}

static void end(cs_json_t *json, char bracket)
{
  json->depth--;
  if (json->has_items)
    fprintf(json->file, "\n%*s", 2 * json->depth, "");
  fprintf(json->file, "%c%s", bracket, json->depth == 0 ? "\n" : "");
  json->has_items = true;
}

void cs_json_begin_object(cs_json_t *json, const char *key)
{
  begin(json, key, '{');
}

void cs_json_end_object(cs_json_t *json)
{
  end(json, '}');
}

void cs_json_begin_list(cs_json_t *json, const char *key)
{
  begin(json, key, '[');
}

void cs_json_end_list(cs_json_t *json)
{
  end(json, ']');
}

void cs_json_text(cs_json_t *json, const char *key, const char *text)
{
  begin_item(json, key);
  cs_put_json(json->file, text);
}

void cs_json_bool(cs_json_t *json, const char *key, bool value)
{
  begin_item(json, key);
  fputs(value ? "true" : "false", json->file);
}

void cs_json_integer(cs_json_t *json, const char *key, int64_t value)
{
  begin_item(json, key);
  fprintf(json->file, "%" PRId64, value);
}

void cs_json_number(cs_json_t *json, const char *key, double value)
{
  begin_item(json, key);
  put_number(json->file, value);
}

void cs_json_numbers(cs_json_t *json, const char *key, int n, const double values[])
{
  begin_item(json, key);
  fputc('[', json->file);
  for (int i = 0; i < n; i++) {
    fputs(i > 0 ? ", " : "", json->file);
    put_number(json->file, values[i]);
  }
  fputc(']', json->file);
}
