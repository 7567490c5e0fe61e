#include "rtc/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

static const char kernel_macros[] = {
#include "rtc/embedded/user.h.bytes"
};

static cs_status_t write_define(const cs_rtc_t *rtc, const char *define, cs_text_t *text)
{
  const int length = (int)cs_name_length(define);
  CS_REQUIRE(length > 0 && (define[length] == '=' || !define[length]) && !strpbrk(define, "\r\n"),
             "the define \"%s\" is neither NAME nor NAME=value, on one line", define);
  for (const cs_variable_t *v = rtc->variables; v; v = v->next)
    CS_REQUIRE(strncmp(v->declared.symbol, define, (size_t)length) != 0 || v->declared.symbol[length],
               "the define \"%s\" has the name of a variable", define);
  cs_text_print(text, "#define %.*s %s\n\n", length, define, define[length] ? define + length + 1 : "1");
  return CS_OK;
}

static cs_status_t refuse_size(const char *file)
{
  return cs_fail(CS_ERROR_INPUT, "%s: a source may be at most %d MiB", file, CS_RTC_MAX_SOURCE_BYTES >> 20);
}

static cs_status_t read_source(const char *path, cs_text_t *text)
{
  CS_FILE(file, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat about;
  if (file >= 0 && !fstat(file, &about) && about.st_size > CS_RTC_MAX_SOURCE_BYTES)
    return refuse_size(path);
  if (file < 0 || !cs_text_read(text, file))
    return cs_fail(CS_ERROR_INPUT, "%s: cannot read it: %s", path, strerror(errno));
  if (strlen(text->data) != text->size)
    return cs_fail(CS_ERROR_INPUT, "%s: this is not plain text; save it as UTF-8", path);
  return CS_OK;
}

// NVRTC has no system headers, and the cache would not see an included file change.
static cs_status_t refuse_includes(const char *file, const char *code)
{
  for (int line = 1; *code; line++) {
    code += strspn(code, " \t");
    if (*code == '#' && !strncmp(code + 1 + strspn(code + 1, " \t"), "include", strlen("include")))
      return cs_fail(CS_ERROR_INPUT,
                     "%s:%d: a program includes no file: mathematics and integer types are declared already, and a "
                     "file of your own goes before this one in cs_rtc_compile_sources",
                     file, line);
    code += strcspn(code, "\n");
    code += *code == '\n';
  }
  return CS_OK;
}

static void write_line_directive(const char *file, cs_text_t *text)
{
  cs_text_print(text, "#line 1 \"");
  for (const unsigned char *c = (const unsigned char *)file; *c; c++)
    cs_text_print(text, *c < ' ' ? "\\%03o" : *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
  cs_text_print(text, "\"\n");
}

static cs_status_t write_source(const cs_source_t *source, cs_text_t *text)
{
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  CS_REQUIRE(source->file, "a source has no file name");
  CS_TEXT(read);
  if (!source->text)
    CS_TRY(read_source(source->file, &read));
  const char *code = source->text ? source->text : read.data;
  if (strlen(code) > CS_RTC_MAX_SOURCE_BYTES)
    return refuse_size(source->file);
  if (!strncmp(code, byte_order_mark, strlen(byte_order_mark)))
    code += strlen(byte_order_mark);
  CS_TRY(refuse_includes(source->file, code));
  write_line_directive(source->file, text);
  cs_text_print(text, "%s\n\n", code);
  return CS_OK;
}

cs_status_t cs_source_write(const cs_rtc_t *rtc, int n_sources, const cs_source_t sources[],
                            const char *const defines[], cs_text_t *text, size_t *own)
{
  CS_REQUIRE(n_sources > 0 && sources, "there is no source");
  cs_variables_write_header(rtc, text);
  cs_text_print(text, "%s", kernel_macros);
  *own = text->size;
  for (int k = 0; defines && defines[k]; k++)
    CS_TRY(write_define(rtc, defines[k], text));
  for (int k = 0; k < n_sources; k++)
    CS_TRY(write_source(&sources[k], text));
  return cs_text_status(text);
}

bool cs_source_mentions(const char *code, const char *symbol)
{
  if (strstr(code, "##")) // which can paste a name together
    return true;
  for (const char *word = code; *word;) {
    const size_t length = cs_name_length(word);
    if (length == strlen(symbol) && !strncmp(word, symbol, length))
      return true;
    word += length ? length : 1;
  }
  return false;
}
