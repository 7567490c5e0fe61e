/**
 * Case files, and running them: all that `cellstride run` does. docs/case-files.md gives the keys, and docs/results.md
 * the files. Calls that return a status are collective.
 */
#ifndef CS_CASE_H
#define CS_CASE_H

#include "cs_flow.h"

CS_BEGIN_DECLS

typedef struct cs_case cs_case_t;

/**
 * Reads the case and its mesh. A mistake is CS_ERROR_INPUT, as "case.yaml:12: cause", and *flow_case is then NULL. A
 * flow that cannot fit on cs_device_current is CS_ERROR_MEMORY, before its mesh is built.
 */
CS_API cs_status_t cs_case_read(const char *path, cs_case_t **flow_case);
CS_API void cs_case_destroy(cs_case_t *flow_case);

/** What cs_flow_create needs, for a program with a loop of its own. They live as long as the case. */
CS_API const cs_mesh_t *cs_case_mesh(const cs_case_t *flow_case);
CS_API const cs_flow_setup_t *cs_case_flow_setup(const cs_case_t *flow_case);

/** A case's flow, its clock and its results. */
typedef struct cs_run cs_run_t;

typedef enum {
  CS_RUN_NEW,      /**< a folder that holds an earlier run is CS_ERROR_INPUT */
  CS_RUN_RESTART,  /**< go on from the folder's checkpoint */
  CS_RUN_OVERWRITE /**< remove the files of an earlier run, and no others */
} cs_run_start_t;

/** Zeros, or NULL for the whole, are the defaults. */
typedef struct {
  const char *folder; /**< NULL for "results" beside the case file */
  cs_device_type_t device;
  cs_run_start_t start;
  bool check_only; /**< set everything up, but write nothing; the run can only be destroyed */
} cs_run_options_t;

/** The case must outlive the run. Bad input leaves the folder as it was. */
CS_API cs_status_t cs_run_create(const cs_case_t *flow_case, const cs_run_options_t *options, cs_run_t **run);
CS_API void cs_run_destroy(cs_run_t *run);

typedef enum {
  CS_RUN_RUNNING,
  CS_RUN_FINISHED,      /**< at its end, or converged */
  CS_RUN_STOPPED,       /**< by cs_run_stop */
  CS_RUN_NOT_CONVERGED, /**< a steady flow at its limit of iterations */
  CS_RUN_FAILED
} cs_run_state_t;

typedef struct {
  cs_run_state_t state; /**< alike on all ranks */
  const char *folder;
  const char *transport;                  /**< between ranks, as in summary.json */
  double setup_seconds, seconds_per_step; /**< as in summary.json */
  double seconds;                         /**< from the launch to the last step */
  double seconds_left;                    /**< an estimate, or NaN */
  const char *warning;                    /**< why cs_run_finish left out report.html, or NULL */
} cs_run_progress_t;

CS_API const cs_run_progress_t *cs_run_progress(const cs_run_t *run);

/** The name of a phase, and the seconds that this thread has spent in it since the launch; NULL after the last. */
CS_API const char *cs_run_phase(int index, double *seconds);

CS_API cs_flow_t *cs_run_flow(const cs_run_t *run);
CS_API cs_stream_t *cs_run_stream(const cs_run_t *run);

/** Takes a step or an iteration and writes what is due. Call it while the state is CS_RUN_RUNNING. */
CS_API cs_status_t cs_run_step(cs_run_t *run);

/** Makes the current or next step the last, on all ranks. Any one rank may call it, also in a signal handler. */
CS_API void cs_run_stop(cs_run_t *run);

/** Writes the checkpoint, the summary and the fields. In the state CS_RUN_NOT_CONVERGED it then fails with that. */
CS_API cs_status_t cs_run_finish(cs_run_t *run);

CS_END_DECLS

#endif
