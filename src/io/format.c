#include "io/format.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static locale_t plain;

static void open_plain_locale(void)
{
  plain = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

locale_t cs_locale_enter(void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_plain_locale);
  return uselocale(plain);
}

void cs_locale_leave(const locale_t *before)
{
  uselocale(*before);
}

// The characters of special go through format.
static void put_escaped(FILE *file, const char *text, const char *special, const char *format)
{
  CS_PLAIN_LOCALE;
  for (const char *end = text + strlen(text); text < end;) {
    wchar_t code;
    const size_t length = mbrtowc(&code, text, (size_t)(end - text), &(mbstate_t){0});
    const bool valid = length <= 4 && code <= 0x10FFFF && code != 0xFFFE && code != 0xFFFF;
    if (!valid || code < ' ')
      fputs("\uFFFD", file);
    else if (strchr(special, *text))
      fprintf(file, format, *text);
    else
      fwrite(text, 1, length, file);
    text += valid ? length : 1;
  }
}

void cs_put_json(FILE *file, const char *text)
{
  fputc('"', file);
  put_escaped(file, text, "\"\\", "\\%c");
  fputc('"', file);
}

void cs_put_xml(FILE *file, const char *text)
{
  put_escaped(file, text, "<>&\"", "&#%d;");
}

void cs_put_csv(FILE *file, const char *text)
{
  const char *quote = strpbrk(text, ",\"") ? "\"" : "";
  fputs(quote, file);
  put_escaped(file, text, "\"", "\"%c");
  fputs(quote, file);
}

cs_status_t cs_print(cs_arena_t *arena, const char **text, const char *format, ...)
{
  char *printed;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&printed, format, arguments);
  va_end(arguments);
  if (length < 0)
    return cs_fail(CS_ERROR_MEMORY, "out of host memory");
  const cs_status_t status = cs_arena_new_copy(arena, length + 1, 1, text, printed);
  free(printed);
  return status;
}
