// Numbers as text that reads back to the same bits, in any locale. printf is ten times too slow for a row of probes.
#pragma once

typedef struct {
  char text[32];
} cs_digits_t;

// As %.15g if that is enough, and else as %.17g but for the last digit.
cs_digits_t cs_digits(double value);

// The same without its NUL, at a place that has the room of a cs_digits_t. Returns the end.
char *cs_digits_write(char *text, double value);
