// PTX as words, strings and single marks. A directive is a word from one dot to the next; an opcode keeps its dots.
#pragma once

#include "base/support.h"

// A token is also a place in the text, from which reading goes on. At the end its length is 0.
typedef struct {
  const char *text;
  int length;
} token_t;

token_t first_token(const char *text);

// Returns the token and moves on.
token_t take(token_t *token);

bool token_is(token_t token, const char *text);
bool tokens_match(token_t a, token_t b);

// Moves on if the token is this one.
bool accept(token_t *token, const char *text);
void expect(token_t *token, const char *text);

// Moves past the next of these marks, and returns it.
char skip_past(token_t *token, const char *marks);

// Moves past the brace that closes an open one.
void skip_block(token_t *token);

bool is_number(token_t token);

// A signed integer, or a real number in the precision given: 'f' or 'd'.
uint64_t take_number(token_t *token, char kind);

__attribute__((noreturn)) void unreadable(token_t token);
