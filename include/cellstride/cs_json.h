/** Writing JSON. Text stays text, numbers read back to the same bits, and the locale plays no part. */
#ifndef CS_JSON_H
#define CS_JSON_H

#include <stdio.h>

#include "cs_defs.h"

CS_BEGIN_DECLS

/** Set file and leave the rest zero. Errors stay with the file, for ferror. */
typedef struct {
  FILE *file;
  int depth;
  bool has_items;
} cs_json_t;

/** Each call adds one item: under key in an object, and with key NULL in a list or at the top. */
CS_API void cs_json_begin_object(cs_json_t *json, const char *key);
CS_API void cs_json_end_object(cs_json_t *json);
CS_API void cs_json_begin_list(cs_json_t *json, const char *key);
CS_API void cs_json_end_list(cs_json_t *json);

/** Control characters, and bytes that are not UTF-8, become U+FFFD. */
CS_API void cs_json_text(cs_json_t *json, const char *key, const char *text);
CS_API void cs_json_bool(cs_json_t *json, const char *key, bool value);
CS_API void cs_json_integer(cs_json_t *json, const char *key, int64_t value);

/** NaN and infinity become null. */
CS_API void cs_json_number(cs_json_t *json, const char *key, double value);
CS_API void cs_json_numbers(cs_json_t *json, const char *key, int n, const double values[]);

CS_END_DECLS

#endif
