// A YAML file as a tree that remembers where everything stood.
#pragma once

#include "base/arena.h"

enum {
  CS_DOCUMENT_MAX_BYTES = 4 << 20,
  CS_DOCUMENT_MAX_DEPTH = 32,
  CS_DOCUMENT_MAX_ANCHORS = 1000,
  CS_DOCUMENT_MAX_ITEMS = 1000000 // with aliases expanded
};

typedef enum { CS_ITEM_EMPTY, CS_ITEM_TEXT, CS_ITEM_LIST, CS_ITEM_MAP } cs_item_kind_t;

typedef struct cs_item cs_item_t;
struct cs_item {
  cs_item_kind_t kind;
  const char *file;
  const char *key; // in a list, the list's
  int line;        // of the key, if it has its own

  const char *text; // "" unless it is a text
  int text_line, text_column;
  bool after_bare_comma; // it, or its key, is the 5 of 0,5: perhaps the rest of a number

  int n;
  const cs_item_t *items; // of a list, or of a map, whose keys all differ
};

// Records a mistake at the item's line, and has the value CS_ERROR_INPUT.
#define cs_item_fail(item, ...)         \
  (cs_error_record(false, __VA_ARGS__), \
   cs_fail(CS_ERROR_INPUT, "%s:%d: %s", (item)->file, (item)->line, cs_last_error()))

// Rank 0 reads the file, and all ranks get its tree, which needs the arena and path. Collective.
cs_status_t cs_document_read(cs_arena_t *arena, const char *path, cs_item_t *root);

// The entry under this key, in capitals or not. NULL if there is none, or if map is NULL.
const cs_item_t *cs_item_find(const cs_item_t *map, const char *key);
