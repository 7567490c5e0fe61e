#include "mesh/scan.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "mesh/shape.h"

enum {
  BUFFER_SIZE = 1 << 16,
  LONGEST_TOKEN = 2 * CS_MAX_NAME, // this much is in the buffer whenever a token starts
  MOST_DEFLATED = 1032             // bytes that gzip can pack in one
};

uint64_t cs_scan_place(const cs_scan_t *scan)
{
  return scan->places == CS_PLACE_LINE ? scan->line : scan->offset + (uint64_t)(scan->at - scan->buffer);
}

cs_status_t cs_scan_fail(cs_scan_t *scan, const char *format, ...)
{
  if (scan->status != CS_OK)
    return scan->status;
  char cause[4 * CS_MAX_NAME];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  cs_error_record(false, "%s", cause);
  scan->status = cs_fail_at(scan->name, scan->places, cs_scan_place(scan));
  scan->at = scan->end;
  return scan->status;
}

static void refill(cs_scan_t *scan)
{
  if (scan->status != CS_OK || gzeof(scan->file))
    return;
  const size_t kept = (size_t)(scan->end - scan->at);
  scan->offset += (uint64_t)(scan->at - scan->buffer);
  scan->at = memmove(scan->buffer, scan->at, kept);
  const int n = gzread(scan->file, scan->buffer + kept, (unsigned)(BUFFER_SIZE - kept));
  scan->end = scan->buffer + kept + (n > 0 ? n : 0);
  *scan->end = 0;
  int error;
  gzerror(scan->file, &error);
  if (error != Z_OK)
    cs_scan_fail(scan, "%s", error == Z_ERRNO ? strerror(errno) : "the compressed data is damaged or cut short");
}

static inline void look_ahead(cs_scan_t *scan)
{
  if (scan->end - scan->at < LONGEST_TOKEN)
    refill(scan);
}

cs_status_t cs_scan_open(cs_scan_t *scan, const char *path)
{
  *scan = (cs_scan_t){.places = CS_PLACE_LINE, .line = 1, .most_bytes = INT64_MAX};
  struct stat file;
  if (stat(path, &file) || !(scan->file = gzopen(path, "rbe")))
    return cs_fail(CS_ERROR_INPUT, "%s: %s", path, strerror(errno));
  scan->name = strdup(path);
  scan->at = scan->end = scan->buffer = calloc(BUFFER_SIZE + 1, 1);
  scan->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!scan->name || !scan->buffer || !scan->locale)
    return cs_fail(CS_ERROR_MEMORY, "out of host memory");
  if (S_ISREG(file.st_mode))
    scan->most_bytes = (uint64_t)file.st_size * (gzdirect(scan->file) ? 1 : MOST_DEFLATED);
  cs_scan_accept(scan, "\xef\xbb\xbf");
  return scan->status;
}

void cs_scan_close(cs_scan_t *scan)
{
  if (scan->file)
    gzclose(scan->file);
  if (scan->locale)
    freelocale(scan->locale);
  free(scan->name);
  free(scan->buffer);
  *scan = (cs_scan_t){0};
}

bool cs_scan_past(cs_scan_t *scan, const char *text)
{
  const size_t length = strlen(text);
  for (look_ahead(scan); scan->at < scan->end; look_ahead(scan)) {
    if (*scan->at == *text && !strncmp(scan->at, text, length)) {
      scan->line += text[length - 1] == '\n';
      scan->at += length;
      return true;
    }
    scan->line += *scan->at++ == '\n';
  }
  return false;
}

static inline bool is_blank(char c)
{
  return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char skip_blanks(cs_scan_t *scan)
{
  for (;;) {
    look_ahead(scan);
    const char c = *scan->at;
    if (is_blank(c)) {
      scan->line += c == '\n';
      scan->at++;
    } else if (c == '/' && scan->comments && (scan->at[1] == '/' || scan->at[1] == '*')) {
      scan->at += 2;
      cs_scan_past(scan, scan->at[-1] == '/' ? "\n" : "*/");
    } else {
      return c;
    }
  }
}

char cs_scan_peek(cs_scan_t *scan)
{
  return skip_blanks(scan);
}

static inline bool ends_token(char c)
{
  return is_blank(c) || c == ')' || c == '(' || c == ';' || c == '{' || c == '}' || c == 0;
}

cs_status_t cs_scan_unexpected(cs_scan_t *scan, const char *wanted)
{
  skip_blanks(scan);
  int n = 0;
  while (n < 40 && scan->at[n] > ' ' && scan->at[n] <= '~')
    n++;
  if (scan->at == scan->end)
    return cs_scan_fail(scan, "the file is cut short: it ends where %s should be", wanted);
  if (n == 0)
    return cs_scan_fail(scan, "expected %s, not the byte 0x%02x", wanted, (unsigned char)*scan->at);
  return cs_scan_fail(scan, "expected %s, not \"%.*s\"", wanted, n, scan->at);
}

bool cs_scan_accept(cs_scan_t *scan, const char *text)
{
  if (skip_blanks(scan) != *text || strncmp(scan->at, text, strlen(text)) != 0)
    return false;
  scan->at += strlen(text);
  return true;
}

void cs_scan_expect(cs_scan_t *scan, const char *text)
{
  if (cs_scan_accept(scan, text))
    return;
  char quoted[LONGEST_TOKEN];
  snprintf(quoted, sizeof quoted, "\"%s\"", text);
  cs_scan_unexpected(scan, quoted);
}

void cs_scan_word(cs_scan_t *scan, char word[CS_MAX_NAME])
{
  const bool quoted = skip_blanks(scan) == '"';
  const char *start = scan->at + quoted;
  size_t n = 0;
  while (n < CS_MAX_NAME && (quoted ? start[n] && start[n] != '"' && start[n] != '\n' : !ends_token(start[n])))
    n++;
  word[0] = 0;
  if (n == CS_MAX_NAME) {
    cs_scan_fail(scan, "a name or word is longer than %d bytes", CS_MAX_NAME - 1);
  } else if (quoted ? start[n] != '"' : n == 0) {
    cs_scan_unexpected(scan, quoted ? "a name with its closing quote" : "a word");
  } else {
    memcpy(word, start, n);
    word[n] = 0;
    scan->at += quoted ? n + 2 : n;
  }
}

typedef union {
  char bytes[8];
  int32_t i32;
  int64_t i64;
  float f32;
  double f64;
} raw_t;

static inline raw_t read_raw(cs_scan_t *scan, int size)
{
  raw_t raw = {.i64 = 0};
  look_ahead(scan);
  if (scan->end - scan->at < size) {
    cs_scan_fail(scan, "the file is cut short: it ends inside binary data");
    return raw;
  }
  if (scan->swapped)
    for (int i = 0; i < size; i++)
      raw.bytes[i] = scan->at[size - 1 - i];
  else if (size == 4)
    memcpy(raw.bytes, scan->at, 4);
  else
    memcpy(raw.bytes, scan->at, 8);
  scan->at += size;
  return raw;
}

int64_t cs_scan_integer(cs_scan_t *scan, int size)
{
  if (size > 0)
    return size == 4 ? read_raw(scan, 4).i32 : read_raw(scan, 8).i64;
  const char sign = skip_blanks(scan);
  char *digits = scan->at + (sign == '-' || sign == '+'), *end = digits;
  uint64_t value = 0;
  while (*end >= '0' && *end <= '9' && end - digits < 19)
    value = 10 * value + (uint64_t)(*end++ - '0');
  if (end == digits || value > INT64_MAX || !(ends_token(*end) || *end == '/')) {
    cs_scan_unexpected(scan, "an integer");
    return 0;
  }
  scan->at = end;
  return sign == '-' ? -(int64_t)value : (int64_t)value;
}

cs_real_t cs_scan_real(cs_scan_t *scan, int size)
{
  if (size > 0)
    return size == 4 ? read_raw(scan, 4).f32 : read_raw(scan, 8).f64;
  skip_blanks(scan);
  char *end;
  const cs_real_t value = strtod_l(scan->at, &end, scan->locale);
  if (end == scan->at || end - scan->at >= LONGEST_TOKEN || !(ends_token(*end) || *end == '/')) {
    cs_scan_unexpected(scan, "a number");
    return 0;
  }
  scan->at = end;
  return value;
}

void cs_scan_point(cs_scan_t *scan, int size, cs_real_t point[3])
{
  for (int i = 0; i < 3; i++)
    point[i] = cs_scan_real(scan, size);
  if (!cs_point_is_sound(point))
    cs_scan_fail(scan, "the point " CS_AT " is not finite, or is too far out", CS_XYZ(point));
}

void cs_scan_check_count(cs_scan_t *scan, int64_t count, int bytes_each)
{
  const uint64_t left = scan->most_bytes - scan->offset - (uint64_t)(scan->at - scan->buffer);
  if (count < 0)
    cs_scan_fail(scan, "the count %" PRId64 " is negative", count);
  else if (bytes_each > 0 && (uint64_t)count > left / (uint64_t)bytes_each)
    cs_scan_fail(scan, "the count %" PRId64 " is more than the rest of the file can hold; it is damaged or cut short",
                 count);
}

int64_t cs_scan_count(cs_scan_t *scan, int size, int bytes_each)
{
  const int64_t count = cs_scan_integer(scan, size);
  cs_scan_check_count(scan, count, bytes_each);
  return scan->status == CS_OK ? count : 0;
}
