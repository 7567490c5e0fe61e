// The syntax of OpenFOAM's files: a header, dictionaries and lists, as text or binary.
#pragma once

#include "mesh/scan.h"

typedef struct {
  cs_scan_t scan;
  char class_name[CS_MAX_NAME];
  int label_size, real_size; // 0 for text
} cs_foam_file_t;

#define CS_FOAM_FILE(name) __attribute__((cleanup(cs_foam_close))) cs_foam_file_t name = {0}

// Whether the folder has this file, or this with ".gz".
bool cs_foam_has(const char *folder, const char *name);

// Opens it, and reads its header if it has one.
cs_status_t cs_foam_open(cs_foam_file_t *file, const char *folder, const char *name);
void cs_foam_close(cs_foam_file_t *file);

// Reads on to the end, where a compressed file has its checksum. Returns the status of the scan.
cs_status_t cs_foam_finish(cs_foam_file_t *file);

// Reads the next entry of a dictionary whose "{" has been read, or its "}" and returns false. Of the entry's value,
// only the first word is kept.
bool cs_foam_entry(cs_foam_file_t *file, char key[CS_MAX_NAME], char value[CS_MAX_NAME]);

typedef struct {
  cs_foam_file_t *file;
  int64_t n, next;    // n is -1 if the list does not say
  bool open, uniform; // its ")" is still to come; it gives one value for all
  int64_t value;
} cs_foam_list_t;

cs_foam_list_t cs_foam_list(cs_foam_file_t *file);

// Whether the list has another item, which the caller then reads. If not, this passes its end.
bool cs_foam_more(cs_foam_list_t *list);

// The same for a list of labels, and reads it.
bool cs_foam_label(cs_foam_list_t *list, int64_t *label);
