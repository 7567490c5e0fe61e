// Reading a case's words, numbers, formulas and vectors from its items. Unless it says otherwise, a call takes a NULL
// item for a key that was left out, and then leaves the result as it is.
#pragma once

#include "cellstride/cs_flow.h"
#include "io/document.h"
#include "rtc/text.h"

typedef struct {
  cs_arena_t arena;
  cs_formula_context_t names; // that formulas may use
  cs_text_t formulas;         // pointers to those that were made
  cs_mesh_t *mesh;            // until there is one, what depends on it goes unchecked
} cs_reader_t;

void cs_reader_clear(cs_reader_t *reader);

// Lists of words end with NULL. Words match in capitals too.
#define CS_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// The index of word, or -1.
int cs_find_word(const char *const words[], const char *word);

// The item is a map, or empty. Its keys are among these, or any if keys is NULL.
cs_status_t cs_read_map(const cs_item_t *item, const char *const keys[]);

// map, which is not NULL, has this key.
cs_status_t cs_read_required(const cs_item_t *map, const char *key, const cs_item_t **entry);

// A list of the item's items: none if it is empty or NULL, and the item itself if it is not a list.
cs_item_t cs_as_list(const cs_item_t *item);

cs_status_t cs_read_text(const cs_item_t *item, const char **text);
cs_status_t cs_read_word(const cs_item_t *item, const char *const words[], int *index);
cs_status_t cs_read_bool(const cs_item_t *item, bool *value);

// "file:line", for messages that come later.
cs_status_t cs_read_place(cs_reader_t *reader, const cs_item_t *item, const char **place);

// The index of the mesh's boundary of this name, which stands at item; -1 while there is no mesh.
cs_status_t cs_read_boundary(const cs_reader_t *reader, const cs_item_t *item, const char *name, int *index);

// A number may be written as a formula of constants.
typedef enum { CS_ANY_SIGN, CS_NOT_NEGATIVE, CS_POSITIVE } cs_sign_t;

cs_status_t cs_read_number(cs_reader_t *reader, const cs_item_t *item, cs_sign_t sign, double *number);
cs_status_t cs_read_integer(cs_reader_t *reader, const cs_item_t *item, int64_t least, int64_t most, int64_t *integer);
cs_status_t cs_read_formula(cs_reader_t *reader, const cs_item_t *item, const cs_formula_t **formula);
cs_status_t cs_read_value(cs_reader_t *reader, const cs_item_t *item, cs_value_t *value);

// item, which is not NULL, is a list of a component for each axis. In 2-D the third may be left out.
cs_status_t cs_read_components(const cs_item_t *item, bool is_2d);

// A vector has no component across a 2-D mesh, and a point lies in its plane.
cs_status_t cs_read_values(cs_reader_t *reader, const cs_item_t *item, cs_value_t values[3]);
cs_status_t cs_read_vector(cs_reader_t *reader, const cs_item_t *item, double vector[3]);
cs_status_t cs_read_point(cs_reader_t *reader, const cs_item_t *item, double point[3]);
