// Bytes that grow as they are written: source text, machine code, a compiler's log.
#pragma once

#include "base/error.h"

CS_BEGIN_DECLS

// Zeros make an empty text. Once written to, data ends with a NUL that size does not count.
typedef struct {
  char *data;
  size_t size, capacity;
  bool failed; // memory ran out, and writing has stopped
} cs_text_t;

// Declares a text that is freed when it goes out of scope.
#define CS_TEXT(name) __attribute__((cleanup(cs_text_clear))) cs_text_t name = {NULL, 0, 0, false}

void cs_text_clear(cs_text_t *text);

// Each adds to the end. cs_text_extend returns the new bytes, which are unset, or NULL.
char *cs_text_extend(cs_text_t *text, size_t size);
void cs_text_append(cs_text_t *text, const void *bytes, size_t size);
__attribute__((format(printf, 2, 3))) void cs_text_print(cs_text_t *text, const char *format, ...);

// Declares a file descriptor, which may be -1, that is closed when it goes out of scope.
#define CS_FILE(name, opened) __attribute__((cleanup(cs_file_close))) const int name = (opened)

void cs_file_close(const int *file);

// Adds all of an open regular file, or writes all of the text. If not, errno says why.
bool cs_text_read(cs_text_t *text, int file);
bool cs_text_write(const cs_text_t *text, int file);

// An error if anything written was lost.
cs_status_t cs_text_status(const cs_text_t *text);

// The length of the C identifier that string starts with, which may be 0.
size_t cs_name_length(const char *string);

CS_END_DECLS
