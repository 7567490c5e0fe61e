// Vertices spread over the ranks by id, so that any rank can ask where any is.
#pragma once

#include "mesh/input.h"

// Zeros make an empty directory.
typedef struct {
  cs_id_index_t index;
  cs_buffer_t points;
} cs_directory_t;

#define CS_DIRECTORY(name) __attribute__((cleanup(cs_directory_clear))) cs_directory_t name = {0}

// Takes each rank's buffer of cs_vertex_t. One id at two points is an error of the named input. Collective.
cs_status_t cs_directory_fill(cs_directory_t *directory, const char *name, const cs_buffer_t *vertices);
void cs_directory_clear(cs_directory_t *directory);

// The point of an id that is absent is NaN. Collective.
cs_status_t cs_directory_find(const cs_directory_t *directory, cs_lnum_t n, const cs_gnum_t ids[],
                              cs_real_3_t points[]);

// Says which of a rank's ids, all different, other ranks have too. Collective.
cs_status_t cs_find_shared_ids(cs_lnum_t n, const cs_gnum_t ids[], bool shared[]);
