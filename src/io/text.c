#include "io/text.h"

#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static locale_t plain;

static void open_plain_locale(void)
{
  plain = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

// Returns the thread's locale until now.
static locale_t use_plain_locale(void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_plain_locale);
  return uselocale(plain);
}

cs_digits_t cs_digits(double value)
{
  const locale_t before = use_plain_locale();
  cs_digits_t digits;
  snprintf(digits.text, sizeof digits.text, "%.15g", value);
  if (strtod(digits.text, NULL) != value)
    snprintf(digits.text, sizeof digits.text, "%.17g", value);
  uselocale(before);
  return digits;
}

double cs_parse_number(const char *text, char **end)
{
  const locale_t before = use_plain_locale();
  const double value = strtod(text, end);
  uselocale(before);
  return value;
}

void cs_put_escaped(FILE *file, const char *text, const char *special, const char *format)
{
  const locale_t before = use_plain_locale();
  for (const char *end = text + strlen(text); text < end;) {
    wchar_t code;
    const size_t length = mbrtowc(&code, text, (size_t)(end - text), &(mbstate_t){0});
    const bool valid = length <= 4 && code <= 0x10FFFF && code != 0xFFFE && code != 0xFFFF;
    if (!valid)
      fputs("\uFFFD", file);
    else if (code < ' ' || strchr(special, *text))
      fprintf(file, format, (unsigned)code);
    else
      fwrite(text, 1, length, file);
    text += valid ? length : 1;
  }
  uselocale(before);
}
