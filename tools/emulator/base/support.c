#include "base/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void stop(const char *format, ...)
{
  fflush(stdout);
  char message[8192]; // written at once, as other ranks may be writing too
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  fprintf(stderr, "cellstride-emulate: %s\n", message);
  _exit(EXIT_FAILURE); // the program's exit handlers would call CUDA again
}

static void *checked(void *block)
{
  if (!block)
    stop("out of memory");
  return block;
}

void *allocate(size_t count, size_t size)
{
  return checked(calloc(count ? count : 1, size));
}

char *formatted(const char *format, ...)
{
  char *text;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return checked(length < 0 ? NULL : text);
}

void *with_room(void *items, int count, int *room, size_t size)
{
  if (count < *room)
    return items;
  *room = 2 * count + 8;
  return checked(reallocarray(items, (size_t)*room, size));
}
