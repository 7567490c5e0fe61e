// Writing files so that a kill or a full disk loses nothing that was there.
#pragma once

#include <limits.h>
#include <stdio.h>

#include "base/error.h"

typedef struct {
  char text[PATH_MAX];
} cs_path_t;

__attribute__((format(printf, 1, 2))) cs_path_t cs_path(const char *format, ...);

// CS_ERROR_SYSTEM, with the cause that errno gives.
cs_status_t cs_cannot_write(const char *path);

// All the bytes, or false with the cause in errno, which is 0 at the end of the file.
bool cs_write_at(int file, const void *bytes, size_t size, uint64_t offset);
bool cs_read_at(int file, void *bytes, size_t size, uint64_t offset);

bool cs_exists(const char *path);

// A file is replaced by writing its draft and settling that: if status is CS_OK the draft takes its place, and if not
// the draft is removed. The disk is waited for only if there is a file to lose.
cs_path_t cs_draft_of(const char *path);
cs_status_t cs_draft_settle(const char *path, cs_status_t status);

// Replaces a file with what print prints, which it does in the plain locale.
typedef cs_status_t cs_printer_t(FILE *file, const void *context);
cs_status_t cs_file_replace(const char *path, cs_printer_t *print, const void *context);
