#include "rtc/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void cs_text_clear(cs_text_t *text)
{
  free(text->data);
  *text = (cs_text_t){0};
}

char *cs_text_extend(cs_text_t *text, size_t size)
{
  if (!text->failed && text->size + size >= text->capacity) {
    const size_t capacity = text->size + size + text->capacity + 1;
    char *data = realloc(text->data, capacity);
    text->failed = !data;
    if (data) {
      text->data = data;
      text->capacity = capacity;
    }
  }
  if (text->failed)
    return NULL;
  text->size += size;
  text->data[text->size] = '\0';
  return text->data + text->size - size;
}

void cs_text_append(cs_text_t *text, const void *bytes, size_t size)
{
  char *end = cs_text_extend(text, size);
  if (end && size > 0)
    memcpy(end, bytes, size);
}

void cs_text_print(cs_text_t *text, const char *format, ...)
{
  char *printed;
  va_list arguments;
  va_start(arguments, format);
  const int size = vasprintf(&printed, format, arguments);
  va_end(arguments);
  if (size < 0) {
    text->failed = true;
    return;
  }
  cs_text_append(text, printed, (size_t)size);
  free(printed);
}

void cs_file_close(const int *file)
{
  if (*file >= 0)
    close(*file);
}

bool cs_text_read(cs_text_t *text, int file)
{
  struct stat about;
  if (fstat(file, &about))
    return false;
  errno = S_ISDIR(about.st_mode) ? EISDIR : EIO;
  char *end = S_ISREG(about.st_mode) ? cs_text_extend(text, (size_t)about.st_size) : NULL;
  return end && pread(file, end, (size_t)about.st_size, 0) == about.st_size;
}

bool cs_text_write(const cs_text_t *text, int file)
{
  errno = ENOSPC; // a short write sets none
  return pwrite(file, text->data, text->size, 0) == (ssize_t)text->size;
}

cs_status_t cs_text_status(const cs_text_t *text)
{
  return text->failed ? cs_fail(CS_ERROR_MEMORY, "out of host memory") : CS_OK;
}

size_t cs_name_length(const char *string)
{
  if (*string >= '0' && *string <= '9')
    return 0;
  return strspn(string, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
}
