// Users' names as they go into files, whatever the program's locale.
#pragma once

#include <locale.h>
#include <stdio.h>

#include "base/arena.h"

// Until the end of the scope, the thread has decimal points, English capitals and UTF-8.
#define CS_PLAIN_LOCALE \
  __attribute__((cleanup(cs_locale_leave), unused)) const locale_t locale_before_ = cs_locale_enter()

locale_t cs_locale_enter(void);
void cs_locale_leave(const locale_t *before);

// Each writes text as one value of its format: a string, an attribute without its quotes, or a cell. Control characters
// and bytes that are not UTF-8 become U+FFFD.
void cs_put_json(FILE *file, const char *text);
void cs_put_xml(FILE *file, const char *text);
void cs_put_csv(FILE *file, const char *text);

// Makes a text in a host arena.
__attribute__((format(printf, 3, 4))) cs_status_t cs_print(cs_arena_t *arena, const char **text, const char *format,
                                                           ...);
