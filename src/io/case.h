// The inside of a case: what its file says, checked against its mesh.
#pragma once

#include "cellstride/cs_case.h"
#include "io/reader.h"

enum { CS_CASE_MAX_NAMES = 1000, CS_CASE_MAX_NAME_LENGTH = 63, CS_CASE_MAX_POINTS = 1000000 };

#define CS_CASE_MAX_STEPS INT64_C(1000000000000000)

// The fields that derived ones may use, beside the scalars: velocity, pressure and the velocity's gradient.
#define CS_FIELD_SYMBOLS "u", "v", "w", "p", "dudx", "dudy", "dudz", "dvdx", "dvdy", "dvdz", "dwdx", "dwdy", "dwdz"
enum { CS_SYMBOL_PRESSURE = 3, CS_SYMBOL_GRADIENT, CS_N_SYMBOLS = CS_SYMBOL_GRADIENT + 9 };

// Names that the models of turbulence give to fields.
#define CS_MODEL_FIELDS CS_WORDS("eddy_viscosity", "k", "omega", "wall_distance", "mean_velocity", "reynolds_stress")

// A run ends at whichever of end and steps comes first.
typedef struct {
  double step; // with a CFL number, the longest
  double cfl;  // or 0
  double end;
  int64_t steps; // or iterations
} cs_case_time_t;

// When something is written, beside at the end. A zero period is never.
typedef struct {
  bool wanted;
  int64_t steps;
  double interval; // of the flow's time
  double minutes;  // of the wall clock
} cs_schedule_t;

typedef struct {
  int n;
  cs_real_3_t *points;
  const char **places;
} cs_points_t;

typedef struct {
  const char *name;
  int n_points;
} cs_line_t;

typedef struct {
  int n;
  int *boundaries;
} cs_boundary_list_t;

typedef struct {
  const char *name;
  int stride;
  const cs_formula_t *formulas[3];
} cs_derived_field_t;

typedef struct {
  cs_points_t probes;
  bool probe_history;
  int n_lines;
  cs_line_t *lines;
  cs_points_t line_points; // one line's after another's
  cs_boundary_list_t forces, flow_rates, fluxes;
  int n_derived;
  cs_derived_field_t *derived;
  cs_schedule_t fields, checkpoint;
  bool report;
} cs_case_output_t;

struct cs_case {
  cs_reader_t reader; // owns the mesh and all that the rest points to
  const char *path;
  const char *folder; // of the file: empty, or with its last slash
  cs_flow_setup_t flow;
  cs_case_time_t time;
  cs_case_output_t output;
};

// The sections that have a file of their own. The first makes the mesh, and is collective.
cs_status_t cs_case_read_mesh(cs_case_t *c, const cs_item_t *root);
cs_status_t cs_case_read_flow(cs_case_t *c, const cs_item_t *root);
cs_status_t cs_case_read_output(cs_case_t *c, const cs_item_t *root);

// section, which may be NULL, is a map whose keys the user chose, and formulas can use. *n counts them.
cs_status_t cs_case_read_names(const cs_item_t *section, int *n);
