// Numbers as text that reads back to the same bits, in any locale. printf is ten times too slow for a row of probes.
#pragma once

typedef struct {
  char text[32];
} cs_digits_t;

// As %.15g if that is enough, and else as %.17g but for the last digit.
cs_digits_t cs_digits(double value);

// The same without its NUL, at a place that has the room of a cs_digits_t. Returns the end.
char *cs_digits_write(char *text, double value);

enum { CS_DIGITS_AHEAD = 8 }; // bytes after a number that reading it may load

// Reads a decimal number, to about 15 digits, and passes it; gives NaN if there is none. strtod is exact, but slow.
double cs_digits_read(const char **text);
