/** Meshes of any polyhedra, shared out among the ranks. Their arrays are on the host, and live as long as the mesh. */
#ifndef CS_MESH_H
#define CS_MESH_H

#include "cs_error.h"

CS_BEGIN_DECLS

typedef struct cs_mesh cs_mesh_t;

/** The values are VTK's cell types, and a cell's vertices come in VTK's order. */
typedef enum {
  CS_TRIANGLE = 5,
  CS_QUADRILATERAL = 9,
  CS_TETRAHEDRON = 10,
  CS_HEXAHEDRON = 12,
  CS_PRISM = 13,
  CS_PYRAMID = 14,
  CS_POLYHEDRON = 42
} cs_shape_t;

typedef enum {
  CS_PARTITION_DEFAULT,
  CS_PARTITION_CURVE, /**< equal lengths of a Hilbert curve */
  CS_PARTITION_GRAPH  /**< PT-Scotch; an error in a build without it */
} cs_partition_t;

/** Zeros, or NULL for the whole, are the defaults. */
typedef struct {
  cs_partition_t partition;
  int n_periodic;
  const char *const *periodic;  /**< 2 n_periodic names: pairs of boundaries, each a translation of the other */
  bool ignore_file_periodicity; /**< leave what $Periodic or cyclic patches join as boundaries */
  bool inspect; /**< for a report: keep inverted cells, and leave rotational and non-conformal pairs as boundaries */

  /**
   * What the caller will go on to allocate on cs_device_current, at least: for each cell, and for each face of each
   * cell. A mesh that cannot fit with it is CS_ERROR_MEMORY as soon as its size is known.
   */
  size_t bytes_per_cell, bytes_per_side;
} cs_mesh_options_t;

/** A grid of cells. Its boundaries are xmin, xmax, ymin, ymax and, in 3-D, zmin and zmax. */
typedef struct {
  int dimension; /**< 2 or 3; in 2-D the third of each triple is not read */
  cs_real_t min[3], max[3];
  cs_lnum_t cells[3];
  bool periodic[3];
  cs_real_t stretch[3]; /**< s places an axis's vertices at tanh(s u) / tanh(s), u even in [-1, 1]; 0 is even */
  bool simplices;       /**< cut each cell into 2 triangles or 6 tetrahedra */

  /** If set, moves each vertex. It may be called several times for one, on any rank, and must move it alike. */
  void (*map)(cs_real_t point[3], void *context);
  void *context;
} cs_box_t;

/** The three ways to make a mesh are collective. On failure *mesh is NULL. */
CS_API cs_status_t cs_mesh_create_box(const cs_box_t *box, const cs_mesh_options_t *options, cs_mesh_t **mesh);

/** path is a Gmsh file, an OpenFOAM case folder or its polyMesh folder. The first rank reads it. */
CS_API cs_status_t cs_mesh_read(const char *path, const cs_mesh_options_t *options, cs_mesh_t **mesh);

/**
 * Each rank's share, of any size, of a caller's own mesh. Vertices and cells are numbered from 0, rank after rank, and
 * any rank may name any vertex. Faces that are on the boundary and in no list make the boundary "unnamed".
 */
typedef struct {
  int dimension;
  cs_lnum_t n_vertices, n_cells, n_faces;
  const cs_real_3_t *vertices;
  const cs_shape_t *cell_shapes;  /**< any but CS_POLYHEDRON, in either orientation */
  const cs_gnum_t *cell_vertices; /**< one cell's after another's */
  const int *face_sizes;          /**< of the faces that have a name: 2 to 4 vertices */
  const cs_gnum_t *face_vertices;
  const int *face_boundaries; /**< indices of boundary_names */
  int n_boundaries;           /**< the names are the same on all ranks */
  const char *const *boundary_names;
} cs_mesh_arrays_t;

CS_API cs_status_t cs_mesh_create(const cs_mesh_arrays_t *arrays, const cs_mesh_options_t *options, cs_mesh_t **mesh);

CS_API void cs_mesh_destroy(cs_mesh_t *mesh);

/** 2 or 3. A 2-D mesh has unit depth, and no front or back faces. A polyMesh is always 3-D. */
CS_API int cs_mesh_dimension(const cs_mesh_t *mesh);

/** False for the axis across a 2-D mesh, and for one between OpenFOAM's empty patches. */
CS_API bool cs_mesh_uses_axis(const cs_mesh_t *mesh, int axis);

/** This rank's own cells, which may be none. Ghosts follow them: copies of their neighbours on other ranks. */
CS_API cs_lnum_t cs_mesh_n_cells(const cs_mesh_t *mesh);
CS_API cs_lnum_t cs_mesh_n_cells_with_ghosts(const cs_mesh_t *mesh);
CS_API cs_gnum_t cs_mesh_n_global_cells(const cs_mesh_t *mesh);

/** For own cells and ghosts. A cell's id is its place in the input, from 0, whatever the ranks. */
CS_API const cs_real_3_t *cs_mesh_cell_centres(const cs_mesh_t *mesh);
CS_API const cs_real_t *cs_mesh_cell_volumes(const cs_mesh_t *mesh);
CS_API const cs_gnum_t *cs_mesh_cell_ids(const cs_mesh_t *mesh);

/** This rank's boundary faces. An area is a vector, and points outwards. */
CS_API cs_lnum_t cs_mesh_n_boundary_faces(const cs_mesh_t *mesh);
CS_API const cs_real_3_t *cs_mesh_boundary_face_centres(const cs_mesh_t *mesh);
CS_API const cs_real_3_t *cs_mesh_boundary_face_areas(const cs_mesh_t *mesh);

/** What the mesh itself says that a boundary is. */
typedef enum {
  CS_PATCH_PLAIN, /**< it does not say */
  CS_PATCH_WALL,
  CS_PATCH_SYMMETRY,
  CS_PATCH_WEDGE,
  CS_PATCH_EMPTY,   /**< its faces are left out */
  CS_PATCH_PERIODIC /**< all its faces have become interior ones */
} cs_patch_kind_t;

/** Every boundary face is in one boundary at least. A boundary with no global faces needs no condition. */
typedef struct {
  const char *name;
  cs_patch_kind_t kind;
  cs_gnum_t n_global_faces;
  cs_gnum_t n_input_faces; /**< with those that are periodic or empty */
  cs_lnum_t n_faces;
  const cs_lnum_t *faces; /**< ascending, among this rank's boundary faces, which count from 0 */
} cs_mesh_boundary_t;

/** All ranks have the same boundaries, in the same order. An index out of range gives NULL, an unknown name -1. */
CS_API int cs_mesh_n_boundaries(const cs_mesh_t *mesh);
CS_API const cs_mesh_boundary_t *cs_mesh_boundary(const cs_mesh_t *mesh, int index);
CS_API int cs_mesh_find_boundary(const cs_mesh_t *mesh, const char *name);

/** The worst value of a measure, and the centre of the face or cell that has it. */
typedef struct {
  cs_real_t value;
  cs_real_3_t at;
} cs_mesh_worst_t;

typedef struct {
  cs_gnum_t n_cells, n_interior_faces, n_boundary_faces; /**< as in the input: periodic and empty faces are boundary */
  cs_gnum_t n_of_shape[CS_POLYHEDRON + 1];
  cs_real_3_t min, max;
  cs_real_t volume, min_volume, max_volume;

  cs_mesh_worst_t non_orthogonality; /**< degrees between an interior face's normal and the line joining its cells */
  cs_real_t mean_non_orthogonality;
  cs_mesh_worst_t skewness;     /**< how far that line passes from the face's centre, over its length */
  cs_mesh_worst_t aspect_ratio; /**< from a cell's centre: the farthest face's centre over the nearest one's plane */
  cs_gnum_t n_inverted;         /**< cells that are inside out; only a mesh made to inspect has any */
  cs_real_3_t inverted_at[8];   /**< the centres of the first few */

  cs_lnum_t max_rank_cells; /**< of the partition */
  cs_gnum_t n_cut_faces;
} cs_mesh_summary_t;

/** Measures the whole mesh. Collective. */
CS_API cs_status_t cs_mesh_summarize(const cs_mesh_t *mesh, cs_mesh_summary_t *summary);

CS_END_DECLS

#endif
