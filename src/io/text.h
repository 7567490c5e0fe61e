// Numbers and users' names as they go into files, whatever the program's locale.
#pragma once

#include <stdio.h>

typedef struct {
  char text[32];
} cs_digits_t;

// Few digits that read back as the same bits.
cs_digits_t cs_digits(double value);

// As strtod does in the C locale.
double cs_parse_number(const char *text, char **end);

// Writes text as UTF-8, with U+FFFD for bytes that are not. Control characters and those of special go through format,
// which takes their code.
void cs_put_escaped(FILE *file, const char *text, const char *special, const char *format);
