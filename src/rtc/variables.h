// Named variables. Their values reach a kernel as its one argument, a struct, so that a name costs nothing there and a
// new value needs no transfer of its own.
#pragma once

#include "base/stream.h"
#include "cellstride/cs_rtc.h"
#include "rtc/text.h"

typedef enum { CS_SET, CS_FIELD, CS_PARAMETER, CS_TABLE } cs_variable_kind_t;

enum { CS_NAME_SIZE = 64 };

// All that compiled code knows of a variable.
typedef struct {
  cs_variable_kind_t kind;
  char name[CS_NAME_SIZE], symbol[CS_NAME_SIZE + 2]; // for the caller, and in a kernel
  char code[256];                                    // its declaration in C, with a comment
  size_t size, alignment;                            // in the struct
} cs_declaration_t;

typedef struct cs_variable {
  struct cs_variable *next;
  cs_declaration_t declared;
  const struct cs_variable *set; // of a field
  size_t scalar_size;
  union {
    cs_lnum_t size;
    const void *array;
    char bytes[CS_RTC_MAX_PARAMETER_BYTES];
  } value;
} cs_variable_t;

struct cs_rtc {
  cs_stream_t *stream;
  cs_variable_t *variables; // in the order of registration, which is that of the struct
  uint64_t n_changes;       // of that list
  cs_text_t header;
  cs_program_t *programs;
};

cs_variable_t *cs_variable_find(const cs_rtc_t *rtc, const char *name);
void cs_variables_clear(cs_rtc_t *rtc);

// Gives the offset of a member that follows *size bytes of the struct, and adds it to them.
size_t cs_variable_place(const cs_declaration_t *declared, size_t *size);

void cs_variables_write_header(const cs_rtc_t *rtc, cs_text_t *header);
