/**
 * Finite-volume operators, of second order on any polyhedra.
 *
 * Every array lives with the grid's stream, and the calls are queued on it. A field has stride components, 1, 3 or 6,
 * for each cell; a gradient has 3 for each of those, d(component k)/dx_j at [3 k + j]. Fields and gradients that are
 * read need their ghosts, from cs_grid_exchange; outputs are written for the rank's own cells, and may not be inputs.
 * Faces are the rank's interior faces and then its boundary faces.
 */
#ifndef CS_OPERATORS_H
#define CS_OPERATORS_H

#include "cs_mesh.h"
#include "cs_stream.h"

CS_BEGIN_DECLS

/** A mesh's geometry on a stream. The mesh and the stream must outlive it. */
typedef struct cs_grid cs_grid_t;

/** Collective. */
CS_API cs_status_t cs_grid_create(const cs_mesh_t *mesh, cs_stream_t *stream, cs_grid_t **grid);
CS_API void cs_grid_destroy(cs_grid_t *grid);

/** Every face is orthogonal and unskewed to round-off, so that no operator needs a gradient to correct for the mesh. */
CS_API bool cs_grid_is_regular(const cs_grid_t *grid);

/** The rank's faces, and their centres and area vectors on the host. A flux is positive along the area vector. */
CS_API cs_lnum_t cs_grid_n_faces(const cs_grid_t *grid);
CS_API const cs_real_3_t *cs_grid_face_centres(const cs_grid_t *grid);
CS_API const cs_real_3_t *cs_grid_face_areas(const cs_grid_t *grid);

/** Fills the ghosts of a cell array of any stride. Collective. */
CS_API cs_status_t cs_grid_exchange(cs_grid_t *grid, int stride, cs_real_t array[]);

typedef enum {
  CS_FACE_GIVEN,    /**< by value and weight */
  CS_FACE_FREE,     /**< extrapolated along the gradient */
  CS_FACE_SYMMETRY, /**< no slope across it; a vector has no part across it */
  CS_FACE_WEDGE     /**< no slope across it; a vector turns with the wedge. For the mesh's wedge patches */
} cs_face_kind_t;

/**
 * A field's conditions, by boundary face. Where they are given, its value there is value + weight * inside, with inside
 * its value on the face's normal, as far in as the cell's centre. So a fixed value has weight 0, and a slope s along
 * the outward normal has weight 1 and value s times that distance. A NULL array is zeros; kind is NULL on all ranks or
 * on none.
 */
typedef struct {
  const cs_real_t *value; /**< stride for each face */
  const cs_real_t *weight;
  const unsigned char *kind; /**< a cs_face_kind_t */
} cs_conditions_t;

typedef enum {
  CS_GRADIENT_GREEN_GAUSS, /**< conservative; takes a least-squares pass first unless the mesh is regular */
  CS_GRADIENT_LEAST_SQUARES,
  /** The one to correct convection and diffusion with: least squares, averaged over the volume of a cell and its
      neighbours, for the four of a tetrahedron are too few to be stable; twice over, if the mesh has flat cells. On a
      regular mesh it is Green-Gauss. */
  CS_GRADIENT_WIDE
} cs_gradient_method_t;

/**
 * Exact for a linear field, Green-Gauss if faces are flat. NULL conditions leave every face free; a cell with too few
 * neighbours to extrapolate from takes no slope across its free faces. Collective.
 */
CS_API cs_status_t cs_gradient(cs_grid_t *grid, cs_gradient_method_t method, int stride, const cs_real_t field[],
                               const cs_conditions_t *conditions, cs_real_t gradient[]);

/** Scales each component's gradient so that no face gets a value beyond those around its cell (Barth and Jespersen). */
CS_API cs_status_t cs_limit_gradient(cs_grid_t *grid, int stride, const cs_real_t field[],
                                     const cs_conditions_t *conditions, cs_real_t gradient[]);

/** A field for the operators below. They correct for skewed and non-orthogonal faces if it has a gradient. */
typedef struct {
  int stride;
  const cs_real_t *values;
  const cs_real_t *gradient; /**< or NULL */
  cs_conditions_t conditions;
} cs_field_t;

/** The field at the centre of every face. */
CS_API cs_status_t cs_interpolate(cs_grid_t *grid, const cs_field_t *field, cs_real_t face_values[]);

/** Of a vector, one value a cell; of a symmetric tensor, three. */
CS_API cs_status_t cs_divergence(cs_grid_t *grid, const cs_field_t *field, cs_real_t divergence[]);

/** The net outflow of each cell over its volume. */
CS_API cs_status_t cs_flux_divergence(cs_grid_t *grid, int stride, const cs_real_t flux[], cs_real_t divergence[]);

/** From the gradient of a vector. The strain rate is the symmetric part, of stride 6. */
CS_API cs_status_t cs_curl(cs_grid_t *grid, const cs_real_t gradient[], cs_real_t curl[]);
CS_API cs_status_t cs_strain_rate(cs_grid_t *grid, const cs_real_t gradient[], cs_real_t strain_rate[]);

typedef enum {
  CS_CONVECTION_DEFAULT, /**< centred; for a flow, see docs/flow.md */
  CS_CONVECTION_CENTRED,
  CS_CONVECTION_UPWIND,        /**< first order */
  CS_CONVECTION_LINEAR_UPWIND, /**< this and the next two need the gradient */
  CS_CONVECTION_BLENDED, /**< centred up to a cell Peclet number of 2; beyond, towards a QUICK that makes no energy */
  /** Centred up to that number too; beyond, towards van Leer's limiter. On an irregular mesh it is linear upwind,
     clipped instead, and keeps bounds if the gradient has been limited. */
  CS_CONVECTION_TVD
} cs_convection_t;

/** The terms of: rate * (field - rest) + u . grad field - div(diffusivity grad field) = source. Zeros leave any out. */
typedef struct {
  const cs_real_t *flux; /**< of u through each face */
  cs_convection_t convection;
  cs_real_t diffusivity;
  const cs_real_t *face_diffusivity; /**< added to it */
  cs_real_t rate;                    /**< 1 / dt for Euler's method, with the old field as rest */
  const cs_real_t *cell_rate;        /**< added to it; with ghosts */
  const cs_real_t *rest;
  const cs_real_t *source;
  const cs_real_t *sink; /**< by cell: takes sink * field from the source */
  cs_real_t backflow;    /**< what flows in through a face of weight 1 lacks this share of its cell's value */
} cs_terms_t;

/** div(diffusivity grad field), and u . grad field. */
CS_API cs_status_t cs_laplacian(cs_grid_t *grid, const cs_field_t *field, cs_real_t diffusivity, cs_real_t result[]);
CS_API cs_status_t cs_convection(cs_grid_t *grid, const cs_field_t *field, cs_convection_t scheme,
                                 const cs_real_t flux[], cs_real_t result[]);

/** A convection-diffusion matrix on a grid, with its right-hand side and its solver. */
typedef struct cs_equation cs_equation_t;

/** Collective, as are the calls on it. */
CS_API cs_status_t cs_equation_create(cs_grid_t *grid, int stride, cs_equation_t **equation);
CS_API void cs_equation_destroy(cs_equation_t *equation);

/**
 * Assembles the system for the change of field that meets the terms. The right-hand side has every correction, and the
 * matrix only a cell's neighbours, so on an irregular mesh one solve leaves a share of the error. That is stable and of
 * second order in a time step that starts from an extrapolated field; for a steady problem, repeat.
 */
CS_API cs_status_t cs_equation_assemble(cs_equation_t *equation, const cs_field_t *field, const cs_terms_t *terms);

/** Solves to this share of the right-hand side's norm, or to 1e-120, adds the change to values, and fills ghosts. */
CS_API cs_status_t cs_equation_solve(cs_equation_t *equation, double tolerance, cs_real_t values[]);

/** Over all ranks, into stride values on the host. They wait for the stream. Collective. */
CS_API cs_status_t cs_volume_integral(cs_grid_t *grid, int stride, const cs_real_t field[], double integral[]);
CS_API cs_status_t cs_surface_integral(cs_grid_t *grid, int boundary, const cs_field_t *field, double integral[]);

CS_END_DECLS

#endif
