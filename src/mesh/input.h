// A mesh as a reader or a caller gives it: records that name vertices by global id, each on any rank.
#pragma once

#include "mesh/room.h"
#include "mesh/tables.h"

enum { CS_MAX_NAME = 256, CS_MAX_PATCHES = 16384 };

typedef struct {
  cs_gnum_t id;
  cs_real_3_t point;
} cs_vertex_t;

// A cell, or a face that has a name. Its words are the ids of its vertices; a polyhedron's are its list as in mesh.h,
// with the counts negated.
typedef struct {
  cs_gnum_t id;
  uint64_t place; // in the file, for messages
  int32_t n_words;
  int16_t patch; // -1 for none
  uint8_t shape;
  int64_t words[];
} cs_element_t;

static inline size_t cs_element_size(const cs_element_t *element)
{
  return sizeof *element + (size_t)element->n_words * sizeof *element->words;
}

static inline cs_element_t *cs_element_at(const cs_buffer_t *buffer, size_t offset)
{
  return offset < buffer->size ? (cs_element_t *)((char *)buffer->data + offset) : NULL;
}

static inline cs_element_t *cs_next_element(const cs_buffer_t *buffer, const cs_element_t *element)
{
  return cs_element_at(buffer, (size_t)((const char *)element - (char *)buffer->data) + cs_element_size(element));
}

#define CS_FOR_ELEMENTS(element, buffer) \
  for (cs_element_t * (element) = cs_element_at(buffer, 0); (element); (element) = cs_next_element(buffer, element))

// Two vertices that the file says are periodic images. The twins of a set have one transformation.
typedef struct {
  cs_gnum_t ids[2];
  int64_t set;
} cs_twins_t;

typedef struct {
  char name[CS_MAX_NAME];
  cs_patch_kind_t kind;
  int partner;                    // of a periodic patch
  bool rotational, non_conformal; // the input asks for a coupling that is not supported
} cs_patch_t;

// Where a record comes from.
typedef enum { CS_PLACE_CELL, CS_PLACE_LINE, CS_PLACE_BYTE } cs_place_t;

typedef struct {
  // The same on all ranks.
  const char *name; // messages start with it
  cs_room_t room;
  cs_place_t places;
  int dimension;
  bool oriented;       // a cell of negative volume is inside out, not just listed the other way round
  bool aligned;        // neighbouring cells list their sides in the same directions already
  bool declared;       // a patch is a boundary even if it has no face there
  cs_buffer_t patches; // of cs_patch_t
  cs_id_index_t patch_names;
  int n_twin_sets;

  cs_buffer_t vertices, cells, twins;
  cs_buffer_t faces;        // they give their patch to the sides on the boundary that have their vertices
  cs_buffer_t side_patches; // or else an int16_t for each side of each cell does; a side that has one joins no other
  bool has_side_patches;
} cs_input_t;

#define CS_INPUT(name) __attribute__((cleanup(cs_input_clear))) cs_input_t name = {0}

void cs_input_clear(cs_input_t *input);

// Appends a plain patch, whose name is new.
cs_status_t cs_input_add_patch(cs_input_t *input, const char *name);

// Gives every rank the first rank's patches. Collective.
cs_status_t cs_input_share_patches(cs_input_t *input);

// -1 if there is none.
int cs_input_find_patch(const cs_input_t *input, const char *name);

static inline cs_patch_t *cs_input_patch(const cs_input_t *input, int patch)
{
  return (cs_patch_t *)input->patches.data + patch;
}

static inline bool cs_patch_is_empty(const cs_input_t *input, int patch)
{
  return patch >= 0 && cs_input_patch(input, patch)->kind == CS_PATCH_EMPTY;
}

// Puts the place before the cause of the last error, and returns CS_ERROR_INPUT.
cs_status_t cs_fail_at(const char *name, cs_place_t places, uint64_t place);

// Whether the geometry of cells with such a vertex can be computed.
bool cs_point_is_sound(const cs_real_t point[3]);

// These fill an input that has only its room. Collective.
cs_status_t cs_read_gmsh(const char *path, cs_input_t *input);
cs_status_t cs_read_foam(const char *path, cs_input_t *input);
cs_status_t cs_read_arrays(const cs_mesh_arrays_t *arrays, cs_input_t *input);
