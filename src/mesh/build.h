// The stages that turn an input into a mesh. All but cs_order_cells are collective.
#pragma once

#include "mesh/links.h"
#include "mesh/mesh.h"

// What the twins of an input amount to.
typedef struct {
  cs_buffer_t translations;       // of cs_real_3_t, the same on all ranks
  cs_directory_t shifted, turned; // the vertices whose twins are translations of them, and the others
} cs_images_t;

#define CS_IMAGES(name) __attribute__((cleanup(cs_images_clear))) cs_images_t name = {0}

cs_status_t cs_images_create(const cs_input_t *input, const cs_directory_t *vertices, cs_images_t *images);
void cs_images_clear(cs_images_t *images);

// Moves the cells to the ranks that will own them.
cs_status_t cs_partition(const cs_input_t *input, cs_partition_t method, cs_piece_t *piece);

// Joins the rims of periodic boundaries: those that the options name, the input's periodic patches, and its images.
cs_status_t cs_join_periodic(const cs_input_t *input, const cs_images_t *images, const cs_mesh_options_t *options,
                             const cs_piece_t *piece, cs_links_t *links);

// Lists the cells of a measured piece in the order that kernels read fastest.
cs_status_t cs_order_cells(const cs_piece_t *piece, const cs_links_t *links, cs_lnum_t order[]);

// Fills in the mesh's cells, ghosts and faces, emptying the piece as it goes. The face of rim r is rim_faces[r], as an
// entry of cell_faces, or CS_NO_FACE if it is left out.
enum { CS_NO_FACE = INT32_MAX };
cs_status_t cs_assemble(const cs_input_t *input, cs_piece_t *piece, cs_links_t *links, cs_lnum_t rim_faces[],
                        cs_mesh_t *mesh);

// Gives the faces their ids and geometry.
cs_status_t cs_measure_faces(const cs_input_t *input, const cs_links_t *links, const cs_lnum_t rim_faces[],
                             cs_space_t space, cs_mesh_t *mesh);

// Marks the axes across empty patches as unused, before the mesh is assembled.
cs_status_t cs_find_empty_axes(const cs_input_t *input, const cs_piece_t *piece, const cs_links_t *links,
                               cs_mesh_t *mesh);

cs_status_t cs_list_boundaries(cs_input_t *input, cs_links_t *links, const cs_lnum_t rim_faces[], cs_mesh_t *mesh);
