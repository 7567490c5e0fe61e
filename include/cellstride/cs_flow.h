/** Incompressible flow that carries scalars. docs/flow.md gives the method. All calls but the plain queries are
 * collective. */
#ifndef CS_FLOW_H
#define CS_FLOW_H

#include "cs_formula.h"
#include "cs_operators.h"

CS_BEGIN_DECLS

typedef struct cs_flow cs_flow_t;

/** The formula of x, y, z and t if there is one, else the number. */
typedef struct {
  double number;
  const cs_formula_t *formula;
} cs_value_t;

typedef enum {
  CS_WALL,    /**< no slip; it may move in its own plane */
  CS_INLET,   /**< the velocity is given, and may point outwards in places */
  CS_OUTLET,  /**< the pressure is given */
  CS_SYMMETRY /**< also a wall without friction */
} cs_boundary_type_t;

typedef enum {
  CS_SCALAR_DEFAULT, /**< nothing diffuses through; an error at an inlet, which needs one of the others */
  CS_SCALAR_VALUE,
  CS_SCALAR_FLUX,    /**< value diffuses into the fluid, per area: a heat flux over density and heat capacity */
  CS_SCALAR_EXCHANGE /**< coefficient * (value - the scalar at the boundary) does */
} cs_scalar_condition_type_t;

typedef struct {
  cs_scalar_condition_type_t type;
  cs_value_t value, coefficient;
} cs_scalar_condition_t;

typedef enum {
  CS_LAMINAR,
  CS_K_OMEGA_SST, /**< Menter's of 2003, with walls at any y+ */
  CS_WALE         /**< a large-eddy simulation: transient and in 3-D, with running means */
} cs_turbulence_model_t;

/** How turbulent a stream is, for k-omega SST. Zeros are those of the whole flow, or else 5% and ten viscosities. */
typedef struct {
  double intensity;    /**< of the fluctuations, over the speed */
  double length_scale; /**< sqrt(k) / (0.09^(1/4) omega) */
} cs_turbulence_level_t;

/**
 * Symmetry and wedge patches of the mesh need no condition, and "*" passes over them. A face that two conditions name
 * takes the later one.
 */
typedef struct {
  const char *boundary; /**< a name, or "*" for all faces that no other condition names */
  cs_boundary_type_t type;
  cs_value_t velocity[3], pressure;
  const cs_scalar_condition_t *scalars; /**< one for each scalar, or NULL for the defaults */
  const char *place;                    /**< such as "case.yaml:12", to start messages about it; or NULL */
  cs_turbulence_level_t turbulence;     /**< of an inlet */
} cs_flow_condition_t;

typedef struct {
  const char *name;
  double diffusivity;
  cs_value_t initial, source;
  double expansion,
      reference; /**< Boussinesq: the fluid is accelerated by -expansion * (scalar - reference) * gravity */
} cs_flow_scalar_t;

/** Zeros are the defaults. Nothing of it is needed once the flow is made. */
typedef struct {
  double viscosity; /**< kinematic */
  double density;   /**< 0 for 1 */
  bool steady;

  int n_conditions;
  const cs_flow_condition_t *conditions;
  const char *place; /**< of the conditions as a whole, for a boundary that is left out or an inflow with no way out */

  cs_value_t initial_velocity[3], initial_pressure;
  cs_value_t source[3]; /**< an acceleration */

  /** Unless zero: a uniform acceleration along it holds the volume mean of the velocity there. For periodic ducts. */
  double bulk_velocity[3];

  int n_scalars;
  const cs_flow_scalar_t *scalars;
  double gravity[3]; /**< acts through the scalars' expansion alone: the pressure leaves out the weight at reference */

  cs_turbulence_model_t model;
  cs_turbulence_level_t turbulence; /**< at the start, and at inlets that give none */
  double average_from;              /**< the time at which the running means of CS_WALE start */

  double tolerance_factor; /**< multiplies every tolerance, the steady one too; 0 for 1 */
  double relaxation; /**< of a steady flow, between 0 and 1; 0 for the default. The answer does not depend on it */
  cs_convection_t convection, scalar_convection;
} cs_flow_setup_t;

/** The mesh and the stream must outlive the flow. What the setup asks and the mesh cannot give is CS_ERROR_INPUT. */
CS_API cs_status_t cs_flow_create(const cs_mesh_t *mesh, cs_stream_t *stream, const cs_flow_setup_t *setup,
                                  cs_flow_t **flow);
CS_API void cs_flow_destroy(cs_flow_t *flow);

/** Advances a transient flow. dt may change from step to step. A flow that blows up is CS_ERROR_DIVERGED. */
CS_API cs_status_t cs_flow_step(cs_flow_t *flow, double dt);

/** The next step that keeps to this CFL number. It starts cautiously, and grows by a fifth at most. */
CS_API double cs_flow_next_dt(const cs_flow_t *flow, double cfl);

/** One iteration of a steady flow. Repeat until the progress says converged. */
CS_API cs_status_t cs_flow_iterate(cs_flow_t *flow);

/** Alike on all ranks. */
typedef struct {
  int64_t steps; /**< or iterations */
  double time, dt;
  double cfl, max_speed;
  double kinetic_energy; /**< the volume mean of |u|^2 / 2 */
  double driving;        /**< the acceleration that holds the bulk velocity */
  double residual;       /**< of a steady flow: the largest imbalance of momentum, mass or a scalar, without units */
  double tolerance;      /**< of that */
  bool converged;        /**< the residual is within it */
  int velocity_iterations, pressure_iterations; /**< of the last step's linear solves */
} cs_flow_progress_t;

CS_API const cs_flow_progress_t *cs_flow_progress(const cs_flow_t *flow);

/**
 * The fields are velocity, pressure, the scalars, and then the model's: eddy_viscosity, and k, omega and wall_distance
 * or mean_velocity and reynolds_stress. In a closed domain the pressure has a mean of zero.
 */
enum { CS_FLOW_VELOCITY, CS_FLOW_PRESSURE, CS_FLOW_FIRST_SCALAR };

typedef struct {
  const char *name;
  int stride;
  const cs_real_t *values; /**< with the stream's arrays, ghosts included, until the next step */
} cs_flow_field_t;

CS_API int cs_flow_n_fields(const cs_flow_t *flow);

/** An index out of range gives zeros. */
CS_API cs_flow_field_t cs_flow_field(const cs_flow_t *flow, int index);

/** For operators on the fields, and the volume flux through each of its faces. */
CS_API cs_grid_t *cs_flow_grid(const cs_flow_t *flow);
CS_API const cs_real_t *cs_flow_flux(const cs_flow_t *flow);

typedef struct {
  double area;
  double flow_rate; /**< volume, outwards */
  double force[3];  /**< of the fluid on the boundary, by pressure and friction; in 2-D, per unit depth */
  double y_plus;    /**< of the cells beside it where it is a wall: the mean over its area */
} cs_flow_load_t;

typedef struct {
  double diffusion, convection; /**< both into the fluid; the first is a wall's heat flow over density and capacity */
} cs_flow_transfer_t;

/**
 * Totals over the mesh's boundaries, in one pass however many they are. Each array has an entry for every boundary, or
 * in transfers one for each of its scalars; those that are not wanted get zeros. wanted may be NULL for all, and
 * transfers for none.
 */
CS_API cs_status_t cs_flow_measure(cs_flow_t *flow, const bool wanted[], cs_flow_load_t loads[],
                                   cs_flow_transfer_t transfers[]);

/** Points at which a flow is sampled, to second order and right up to the boundary. */
typedef struct cs_probes cs_probes_t;

/**
 * All ranks give the same points. One outside the mesh is CS_ERROR_INPUT, under its entry of places if that is not
 * NULL. The coordinate across a 2-D mesh is not read. The flow must outlive the probes.
 */
CS_API cs_status_t cs_probes_create(cs_flow_t *flow, int n_points, const cs_real_3_t points[],
                                    const char *const places[], cs_probes_t **probes);
CS_API void cs_probes_destroy(cs_probes_t *probes);

/** Gives all ranks, on the host, the field's stride values at each point. */
CS_API cs_status_t cs_probes_sample(cs_probes_t *probes, int field, double values[]);

CS_END_DECLS

#endif
