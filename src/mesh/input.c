#include "mesh/input.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "base/comm.h"
#include "mesh/shape.h"

static const cs_real_t MAX_COORDINATE = 1e30;

void cs_input_clear(cs_input_t *input)
{
  cs_buffer_clear(&input->patches);
  cs_id_index_clear(&input->patch_names);
  cs_buffer_clear(&input->vertices);
  cs_buffer_clear(&input->cells);
  cs_buffer_clear(&input->twins);
  cs_buffer_clear(&input->faces);
  cs_buffer_clear(&input->side_patches);
}

// A patch's key is the checksum of its name, or the next that is free.
static cs_gnum_t key_of(const cs_input_t *input, const char *name)
{
  cs_gnum_t key = crc32_z(0, (const Bytef *)name, strlen(name));
  for (int p;
       (p = cs_id_index_find(&input->patch_names, key)) >= 0 && strcmp(cs_input_patch(input, p)->name, name) != 0;)
    key++;
  return key;
}

static cs_status_t index_patches(cs_input_t *input)
{
  for (cs_lnum_t p = input->patch_names.n, number; p < CS_COUNT(input->patches, cs_patch_t); p++)
    CS_TRY(cs_id_index_add(&input->patch_names, key_of(input, cs_input_patch(input, p)->name), &number));
  return CS_OK;
}

cs_status_t cs_input_add_patch(cs_input_t *input, const char *name)
{
  cs_patch_t patch = {0};
  snprintf(patch.name, sizeof patch.name, "%s", name);
  CS_APPEND(&input->patches, patch);
  return index_patches(input);
}

cs_status_t cs_input_share_patches(cs_input_t *input)
{
  CS_TRY(cs_buffer_broadcast(&input->patches));
  return index_patches(input);
}

int cs_input_find_patch(const cs_input_t *input, const char *name)
{
  return cs_id_index_find(&input->patch_names, key_of(input, name));
}

cs_status_t cs_fail_at(const char *name, cs_place_t places, uint64_t place)
{
  static const char *const before[] = {[CS_PLACE_CELL] = ": cell ", [CS_PLACE_LINE] = ":", [CS_PLACE_BYTE] = ": byte "};
  return cs_fail(CS_ERROR_INPUT, "%s%s%" PRIu64 ": %s", name, before[places], place, cs_last_error());
}

bool cs_point_is_sound(const cs_real_t point[3])
{
  return fabs(point[0]) <= MAX_COORDINATE && fabs(point[1]) <= MAX_COORDINATE && fabs(point[2]) <= MAX_COORDINATE;
}

// Appends an element with the next ids, which must be below n_ids.
static cs_status_t add_element(cs_buffer_t *elements, const cs_element_t *head, const cs_gnum_t **ids, cs_gnum_t n_ids)
{
  CS_APPEND(elements, *head);
  for (int i = 0; i < head->n_words; i++, ++*ids) {
    CS_REQUIRE(**ids < n_ids, "vertex %" PRIu64 " does not exist; there are %" PRIu64, **ids, n_ids);
    CS_APPEND(elements, **ids);
  }
  return CS_OK;
}

static cs_status_t add_names(const cs_mesh_arrays_t *arrays, cs_input_t *input)
{
  for (int p = 0; p < arrays->n_boundaries; p++) {
    const char *name = arrays->boundary_names[p];
    CS_REQUIRE(name && strlen(name) < CS_MAX_NAME && cs_input_find_patch(input, name) < 0,
               "boundary %d needs a name of its own, of fewer than %d bytes", p, CS_MAX_NAME);
    CS_TRY(cs_input_add_patch(input, name));
  }
  return CS_OK;
}

static cs_status_t add_vertices(const cs_mesh_arrays_t *arrays, cs_gnum_t first, cs_input_t *input)
{
  for (cs_lnum_t v = 0; v < arrays->n_vertices; v++) {
    const cs_vertex_t vertex = {first + (cs_gnum_t)v, {CS_XYZ(arrays->vertices[v])}};
    CS_REQUIRE(cs_point_is_sound(vertex.point), "vertex %" PRIu64 " is at " CS_AT, vertex.id, CS_XYZ(vertex.point));
    CS_APPEND(&input->vertices, vertex);
  }
  return CS_OK;
}

static cs_status_t add_cells(const cs_mesh_arrays_t *arrays, cs_gnum_t first, cs_gnum_t n_ids, cs_input_t *input)
{
  const cs_gnum_t *ids = arrays->cell_vertices;
  for (cs_lnum_t c = 0; c < arrays->n_cells; c++) {
    const cs_shape_t shape = arrays->cell_shapes[c];
    const cs_gnum_t id = first + (cs_gnum_t)c;
    CS_REQUIRE((unsigned)shape < CS_POLYHEDRON && cs_shapes[shape].dimension == arrays->dimension,
               "the shape of cell %" PRIu64 ", %d, is not one of a %d-D mesh", id, (int)shape, arrays->dimension);
    const cs_element_t head = {.id = id, .n_words = cs_shapes[shape].n_vertices, .shape = (uint8_t)shape};
    CS_TRY(add_element(&input->cells, &head, &ids, n_ids));
  }
  return CS_OK;
}

static cs_status_t add_faces(const cs_mesh_arrays_t *arrays, cs_gnum_t n_ids, cs_input_t *input)
{
  const cs_gnum_t *ids = arrays->face_vertices;
  for (cs_lnum_t f = 0; f < arrays->n_faces; f++) {
    const int size = arrays->face_sizes[f], patch = arrays->face_boundaries[f];
    CS_REQUIRE(size >= 2 && size <= 4, "face %d has %d vertices, not 2, 3 or 4", f, size);
    CS_REQUIRE(patch >= 0 && patch < arrays->n_boundaries, "face %d is in boundary %d, which does not exist", f, patch);
    CS_TRY(add_element(&input->faces, &(cs_element_t){.n_words = size, .patch = (int16_t)patch}, &ids, n_ids));
  }
  return CS_OK;
}

static bool is_array(cs_lnum_t n, bool present)
{
  return n == 0 || (n > 0 && present);
}

cs_status_t cs_read_arrays(const cs_mesh_arrays_t *arrays, cs_input_t *input)
{
  CS_REQUIRE(arrays, "arrays is NULL");
  CS_REQUIRE(arrays->dimension == 2 || arrays->dimension == 3, "the dimension is %d, not 2 or 3", arrays->dimension);
  CS_REQUIRE(is_array(arrays->n_vertices, arrays->vertices) &&
                 is_array(arrays->n_cells, arrays->cell_shapes && arrays->cell_vertices) &&
                 is_array(arrays->n_faces, arrays->face_sizes && arrays->face_vertices && arrays->face_boundaries) &&
                 is_array(arrays->n_boundaries, arrays->boundary_names),
             "a count is negative, or an array that it counts is NULL");
  CS_REQUIRE(arrays->n_boundaries <= CS_MAX_PATCHES, "there are more than %d boundaries", CS_MAX_PATCHES);
  *input = (cs_input_t){.name = "mesh", .room = input->room, .dimension = arrays->dimension, .declared = true};

  const int rank = cs_rank(), n_ranks = cs_n_ranks();
  CS_SCRATCH(scratch, NULL);
  cs_gnum_t *first_vertex, *first_cell;
  CS_NEW(&scratch, first_vertex, n_ranks + 1);
  CS_NEW(&scratch, first_cell, n_ranks + 1);
  CS_TRY(cs_number_blocks((cs_gnum_t)arrays->n_vertices, first_vertex));
  CS_TRY(cs_number_blocks((cs_gnum_t)arrays->n_cells, first_cell));
  int n_names = arrays->n_boundaries;
  CS_TRY(cs_broadcast(&n_names, sizeof n_names, 0));
  CS_REQUIRE(n_names == arrays->n_boundaries, "the ranks have different numbers of boundaries");
  CS_TRY(add_names(arrays, input));
  CS_TRY(add_vertices(arrays, first_vertex[rank], input));
  CS_TRY(add_cells(arrays, first_cell[rank], first_vertex[n_ranks], input));
  return add_faces(arrays, first_vertex[n_ranks], input);
}
