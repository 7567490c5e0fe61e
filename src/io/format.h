// Numbers and users' names as they go into files, whatever the program's locale.
#pragma once

#include <stdio.h>

#include "base/arena.h"

typedef struct {
  char text[32];
} cs_digits_t;

// Few digits that read back as the same bits.
cs_digits_t cs_digits(double value);

// Each writes text as one value of its format: a string, an attribute without its quotes, or a cell. Control characters
// and bytes that are not UTF-8 become U+FFFD.
void cs_put_json(FILE *file, const char *text);
void cs_put_xml(FILE *file, const char *text);
void cs_put_csv(FILE *file, const char *text);

// Makes a text in a host arena.
__attribute__((format(printf, 3, 4))) cs_status_t cs_print(cs_arena_t *arena, const char **text, const char *format,
                                                           ...);
