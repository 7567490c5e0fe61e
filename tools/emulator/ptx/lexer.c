#include "ptx/lexer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "machine/operation.h"

static const char *past_blanks(const char *text)
{
  for (;;) {
    text += strspn(text, " \t\r\n");
    if (text[0] == '/' && text[1] == '/')
      text = strchrnul(text, '\n');
    else if (text[0] == '/' && text[1] == '*' && strstr(text + 2, "*/"))
      text = strstr(text + 2, "*/") + 2;
    else
      return text;
  }
}

static bool is_letter(char c)
{
  return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%';
}

static const char *end_of_token(const char *text)
{
  if (*text == '"') {
    const char *quote = strchrnul(text + 1, '"');
    return quote + (*quote != 0);
  }
  if (!is_letter(*text) && *text != '.')
    return text + (*text != 0);
  const char *end = text + 1;
  while (is_letter(*end) || (*end == '.' && *text != '.') || (*end == ':' && (end[1] == ':' || end[-1] == ':')))
    end++;
  return end;
}

token_t first_token(const char *text)
{
  text = past_blanks(text);
  return (token_t){text, (int)(end_of_token(text) - text)};
}

void unreadable(token_t token)
{
  stop("cannot read the PTX at \"%.*s\"", (int)strcspn(token.text, "\n"), token.length ? token.text : "its end");
}

token_t take(token_t *token)
{
  const token_t taken = *token;
  if (!taken.length)
    stop("the PTX ends too early");
  *token = first_token(taken.text + taken.length);
  return taken;
}

bool token_is(token_t token, const char *text)
{
  return *token.text == *text && strncmp(token.text, text, (size_t)token.length) == 0 && !text[token.length];
}

bool tokens_match(token_t a, token_t b)
{
  return a.length == b.length && memcmp(a.text, b.text, (size_t)a.length) == 0;
}

bool accept(token_t *token, const char *text)
{
  return token_is(*token, text) && take(token).length;
}

void expect(token_t *token, const char *text)
{
  if (!accept(token, text))
    unreadable(*token);
}

char skip_past(token_t *token, const char *marks)
{
  while (!token->length || !strchr(marks, *token->text))
    take(token);
  return *take(token).text;
}

void skip_block(token_t *token)
{
  for (int depth = 1; depth > 0;) {
    *token = first_token(token->text + strcspn(token->text, "{}/\""));
    const char mark = *take(token).text;
    depth += (mark == '{') - (mark == '}');
  }
}

bool is_number(token_t token)
{
  return isdigit((unsigned char)*token.text) || *token.text == '-';
}

uint64_t take_number(token_t *token, char kind)
{
  const bool negative = accept(token, "-");
  if (!is_number(*token))
    unreadable(*token);
  const char *text = token->text;
  const int form = text[0] == '0' ? tolower((unsigned char)text[1]) : 0;
  char *end;
  if (form != 'f' && form != 'd' && kind != 'f' && kind != 'd') {
    const uint64_t value = strtoull(take(token).text, NULL, 0);
    return negative ? -value : value;
  }
  double value;
  if (form == 'f' || form == 'd') {
    const uint64_t bits = strtoull(take(token).text + 2, NULL, 16);
    if (!negative && (kind == form || (kind != 'f' && kind != 'd')))
      return bits;
    value = form == 'f' ? as_float(bits) : as_double(bits);
  } else {
    value = strtod(text, &end);
    *token = first_token(end);
  }
  value = negative ? -value : value;
  return kind == 'f' ? of_float((float)value) : of_double(value);
}
