// Reads the words, numbers and raw bytes of a file, which may be compressed with gzip.
//
// The first failure is kept, with its place. After it the file seems to have ended and all values are zero, so a reader
// need only look at the status in its loops and at the end.
#pragma once

#include <locale.h>
#include <zlib.h>

#include "mesh/input.h"

typedef struct {
  cs_status_t status;
  bool comments; // those of C++ count as blanks
  bool swapped;  // raw values have the other byte order
  cs_place_t places;

  char *name;
  gzFile file;
  locale_t locale;
  char *buffer, *at, *end;
  uint64_t line, offset; // the offset is that of the buffer
  uint64_t most_bytes;
} cs_scan_t;

cs_status_t cs_scan_open(cs_scan_t *scan, const char *path);
void cs_scan_close(cs_scan_t *scan);

uint64_t cs_scan_place(const cs_scan_t *scan);

// Each fails at the current place, unless the scan has failed before, and returns the status.
__attribute__((format(printf, 2, 3))) cs_status_t cs_scan_fail(cs_scan_t *scan, const char *format, ...);
cs_status_t cs_scan_unexpected(cs_scan_t *scan, const char *wanted);

// The next character that is not blank, or 0 at the end.
char cs_scan_peek(cs_scan_t *scan);

// Each passes blanks, then this text. accept says whether it was there, and expect fails if not.
bool cs_scan_accept(cs_scan_t *scan, const char *text);
void cs_scan_expect(cs_scan_t *scan, const char *text);

// Passes everything up to the end of this text, or of the file; false for the latter.
bool cs_scan_past(cs_scan_t *scan, const char *text);

// A word ends at a blank or a bracket. One in double quotes may hold those, and loses its quotes.
void cs_scan_word(cs_scan_t *scan, char word[CS_MAX_NAME]);

// A number is text if size is 0, and otherwise that many raw bytes, 4 or 8.
int64_t cs_scan_integer(cs_scan_t *scan, int size);
cs_real_t cs_scan_real(cs_scan_t *scan, int size);
void cs_scan_point(cs_scan_t *scan, int size, cs_real_t point[3]);

// A count of what follows, of which each takes at least so many bytes.
void cs_scan_check_count(cs_scan_t *scan, int64_t count, int bytes_each);
int64_t cs_scan_count(cs_scan_t *scan, int size, int bytes_each);
