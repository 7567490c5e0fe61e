// A run: setting it up, its steps, and what is written when.
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/comm.h"
#include "base/object.h"
#include "base/timeline.h"
#include "base/transport.h"
#include "io/checkpoint.h"
#include "io/clock.h"
#include "io/fields.h"
#include "io/folder.h"
#include "io/format.h"
#include "io/report.h"

enum { WARM_UP_STEPS = 5, FLUSH_SECONDS = 1 };

struct cs_run {
  const cs_case_t *c;
  cs_stream_t *stream;
  cs_flow_t *flow;
  cs_arena_t arena;
  int lock;
  bool open; // it has the folder, and has not finished

  cs_samples_t samples;
  cs_history_t history;
  cs_fields_t fields;
  cs_checkpoint_t checkpoint;

  cs_run_progress_t progress;
  atomic_bool stopping;
  int64_t n_steps_taken, checkpoint_step;
  double timed_from, flushed_at, fields_at, checkpoint_at; // on the wall clock
  cs_traffic_t counted_from, traffic_per_step;
  cs_flow_progress_t milestones[2]; // after the last two powers of two of the steps taken
};

static double flow_time(const cs_run_t *run)
{
  return cs_clock_reading(&run->c->time, cs_flow_progress(run->flow));
}

static cs_run_state_t state_of(const cs_run_t *run)
{
  const cs_flow_progress_t *progress = cs_flow_progress(run->flow);
  const bool ended = cs_clock_has_ended(&run->c->time, progress);
  if (run->c->flow.steady)
    return progress->converged ? CS_RUN_FINISHED : ended ? CS_RUN_NOT_CONVERGED : CS_RUN_RUNNING;
  return ended ? CS_RUN_FINISHED : CS_RUN_RUNNING;
}

// A run that is killed before its first true checkpoint restarts from one that stands for its start.
static cs_status_t open_results(cs_run_t *run, cs_run_start_t start)
{
  const char *folder = run->progress.folder;
  const bool restart = start == CS_RUN_RESTART;
  const int64_t step = restart ? cs_flow_progress(run->flow)->steps : -1;
  if (cs_rank() == 0) {
    CS_TRY(cs_folder_make(folder));
    CS_TRY(cs_folder_claim(folder, start, &run->lock));
    CS_TRY(cs_folder_rewind(folder, step));
  }
  if (!restart && run->c->output.checkpoint.wanted)
    CS_TRY(cs_checkpoint_save(&run->checkpoint, false));
  run->checkpoint_step = step;
  CS_TRY(cs_fields_rewind(&run->fields, step > 0 ? step : -1));
  return cs_rank() == 0 ? cs_history_open(&run->history, folder, &run->samples, step) : CS_OK;
}

static cs_status_t set_up(cs_run_t *run, const cs_run_options_t *options)
{
  const cs_case_t *c = run->c;
  const char **folder = &run->progress.folder;
  CS_TRY(options->folder ? cs_print(&run->arena, folder, "%s", options->folder)
                         : cs_print(&run->arena, folder, "%sresults", c->folder));
  if (cs_rank() == 0 && !options->check_only)
    CS_TRY(cs_folder_claim(*folder, options->start, &run->lock));
  CS_TRY(cs_stream_create(options->device, &run->stream));
  CS_TRY(cs_agree(CS_OK));
  CS_TRY(cs_flow_create(c->reader.mesh, run->stream, &c->flow, &run->flow));
  CS_TRY(cs_samples_prepare(&run->samples, c, run->flow));
  CS_TRY(cs_fields_prepare(&run->fields, c, run->flow, run->stream, *folder));
  run->checkpoint = (cs_checkpoint_t){cs_path("%s/" CS_CHECKPOINT_FILE, *folder), c, run->flow, .stream = run->stream};
  if (options->start == CS_RUN_RESTART)
    CS_TRY(cs_checkpoint_load(&run->checkpoint));
  CS_TRY(cs_agree(CS_OK));
  if (!options->check_only)
    CS_TRY(open_results(run, options->start));

  run->open = !options->check_only;
  run->timed_from = run->fields_at = run->checkpoint_at = cs_timeline_now();
  run->counted_from = *cs_traffic();
  run->progress.transport = cs_n_ranks() > 1 ? cs_transport_name(cs_transport_of(run->stream)) : "none";
  run->progress.state = state_of(run);
  run->progress.setup_seconds = run->timed_from;
  run->progress.seconds_left = NAN;
  return CS_OK;
}

static cs_status_t create(const cs_case_t *c, const cs_run_options_t *options, cs_run_t **result)
{
  CS_REQUIRE(c, "flow_case is NULL");
  CS_REQUIRE((unsigned)options->start <= CS_RUN_OVERWRITE, "start %d is unknown", (int)options->start);
  CS_NEW_OBJECT(*result);
  **result = (cs_run_t){.c = c, .lock = -1};
  return CS_TIMED(CS_TIME_SETUP, set_up(*result, options));
}

cs_status_t cs_run_create(const cs_case_t *flow_case, const cs_run_options_t *options, cs_run_t **run)
{
  CS_CREATE(run, cs_run_destroy, create(flow_case, options ? options : &(cs_run_options_t){0}, run));
}

void cs_run_destroy(cs_run_t *run)
{
  if (!run)
    return;
  cs_fields_clear(&run->fields);
  cs_arena_clear(&run->checkpoint.arena);
  cs_history_close(&run->history);
  cs_samples_clear(&run->samples);
  cs_flow_destroy(run->flow);
  cs_stream_destroy(run->stream);
  cs_file_close(&run->lock);
  cs_arena_clear(&run->arena);
  free(run);
}

const cs_run_progress_t *cs_run_progress(const cs_run_t *run)
{
  return &run->progress;
}

const char *cs_run_phase(int index, double *seconds)
{
  if (index < 0 || index >= CS_N_TIMES)
    return NULL;
  const cs_time_t phase = (cs_time_t)((index + 1) % CS_N_TIMES); // "other" comes last
  *seconds = cs_timeline_seconds(phase);
  return cs_timeline_name(phase);
}

cs_flow_t *cs_run_flow(const cs_run_t *run)
{
  return run->flow;
}

cs_stream_t *cs_run_stream(const cs_run_t *run)
{
  return run->stream;
}

void cs_run_stop(cs_run_t *run)
{
  run->stopping = true;
}

static cs_status_t begin_fields(cs_run_t *run)
{
  run->fields_at = cs_timeline_now();
  return cs_fields_begin(&run->fields,
                         run->c->flow.steady ? (double)cs_flow_progress(run->flow)->steps : flow_time(run));
}

// All that was due up to this step is written first, so that a restart leaves no gap.
static cs_status_t save_checkpoint(cs_run_t *run)
{
  const int64_t step = cs_flow_progress(run->flow)->steps;
  if (step == run->checkpoint_step)
    return CS_OK;
  CS_TRY(cs_fields_finish(&run->fields));
  CS_TRY(cs_agree(cs_history_flush(&run->history, true)));
  CS_TRY(cs_checkpoint_save(&run->checkpoint, true));
  run->checkpoint_step = step;
  run->checkpoint_at = cs_timeline_now();
  return CS_OK;
}

static cs_status_t write_summary(cs_run_t *run, const char *error, cs_summary_t *summary)
{
  *summary = (cs_summary_t){.run = &run->progress,
                            .samples = &run->samples,
                            .error = error,
                            .time = flow_time(run),
                            .stream = run->stream,
                            .device_bytes = cs_arena_peak_gpu_bytes(),
                            .traffic = run->traffic_per_step};
  CS_TRY(cs_allreduce(&summary->traffic, sizeof summary->traffic / sizeof(double), MPI_DOUBLE, MPI_MAX));
  CS_TRY(cs_allreduce(&summary->device_bytes, 1, MPI_UINT64_T, MPI_MAX));
  return cs_agree(cs_rank() == 0 ? cs_summary_write(summary) : CS_OK);
}

// After an error, keeps what can be kept and says so in the summary. The first error is the one that is reported.
static cs_status_t close_on_error(cs_run_t *run, cs_status_t own_status)
{
  // A GPU may fail on one rank in the middle of an exchange, where the others cannot be reached.
  const cs_status_t status = own_status == CS_ERROR_DEVICE ? own_status : cs_agree(own_status);
  if (status == CS_OK)
    return CS_OK;
  run->open = false;
  run->progress.state = CS_RUN_FAILED;
  if (status == CS_ERROR_DEVICE)
    return status;
  char error[4096];
  snprintf(error, sizeof error, "%s", cs_last_error());
  cs_history_flush(&run->history, false);
  cs_fields_finish(&run->fields);
  cs_summary_t summary;
  if (write_summary(run, error, &summary) == CS_OK && run->c->output.report)
    cs_report_write(&summary, &run->history);
  return cs_fail_together(status, "%s", error);
}

static void time_step_taken(cs_run_t *run, double now)
{
  const cs_flow_progress_t *flow = cs_flow_progress(run->flow);
  const int64_t n = ++run->n_steps_taken;
  run->progress.seconds = now;
  const double n_timed = (double)(n > WARM_UP_STEPS ? n - WARM_UP_STEPS : n);
  const cs_traffic_t *sent = cs_traffic(), *from = &run->counted_from;
  run->progress.seconds_per_step = (now - run->timed_from) / n_timed;
  run->traffic_per_step =
      (cs_traffic_t){(sent->exchanges - from->exchanges) / n_timed, (sent->messages - from->messages) / n_timed,
                     (sent->bytes - from->bytes) / n_timed, (sent->reductions - from->reductions) / n_timed};
  if (n == WARM_UP_STEPS) {
    run->timed_from = now;
    run->counted_from = *sent;
  }
  if ((n & (n - 1)) == 0) {
    run->milestones[0] = run->milestones[1];
    run->milestones[1] = *flow;
  }
  run->progress.seconds_left = run->progress.seconds_per_step * cs_clock_steps_left(run->c, flow, run->milestones);
}

static cs_status_t add_to_history(cs_run_t *run, double now)
{
  CS_TRY(cs_history_add(&run->history, cs_flow_progress(run->flow), flow_time(run)));
  if (now - run->flushed_at < FLUSH_SECONDS)
    return CS_OK;
  run->flushed_at = now;
  return cs_history_flush(&run->history, false);
}

static bool is_due(const cs_run_t *run, const cs_schedule_t *schedule, double seconds_since)
{
  return schedule->wanted && (cs_clock_is_due(schedule, cs_flow_progress(run->flow)) ||
                              (schedule->minutes > 0 && seconds_since >= 60 * schedule->minutes));
}

// Clocks, signals and threads differ from rank to rank, so the ranks vote.
static cs_status_t write_what_is_due(cs_run_t *run, double now)
{
  const cs_case_output_t *output = &run->c->output;
  enum { STOP, WRITING, FIELDS, CHECKPOINT, N_VOTES };
  int any[N_VOTES] = {[STOP] = run->stopping,
                      [WRITING] = run->fields.busy,
                      [FIELDS] = is_due(run, &output->fields, now - run->fields_at),
                      [CHECKPOINT] = is_due(run, &output->checkpoint, now - run->checkpoint_at)};
  CS_TRY(cs_allreduce(any, N_VOTES, MPI_INT, MPI_MAX));
  run->progress.state = state_of(run);
  if (run->progress.state == CS_RUN_RUNNING && any[STOP])
    run->progress.state = CS_RUN_STOPPED;
  if (!any[WRITING])
    CS_TRY(cs_fields_finish(&run->fields));
  if (any[FIELDS])
    CS_TRY(begin_fields(run));
  return any[CHECKPOINT] ? save_checkpoint(run) : CS_OK;
}

static cs_status_t record_step(cs_run_t *run)
{
  CS_TRY(cs_samples_take(&run->samples, false));
  const double now = cs_timeline_now();
  time_step_taken(run, now);
  if (cs_rank() == 0)
    CS_TRY(add_to_history(run, now));
  return write_what_is_due(run, now);
}

static cs_status_t step(cs_run_t *run)
{
  const cs_case_t *c = run->c;
  const cs_schedule_t *fields = &c->output.fields;
  if (cs_flow_progress(run->flow)->steps == 0 && (fields->steps > 0 || fields->interval > 0 || fields->minutes > 0))
    CS_TRY(CS_TIMED(CS_TIME_OUTPUT, begin_fields(run)));

  CS_TRY(c->flow.steady ? cs_flow_iterate(run->flow)
                        : cs_flow_step(run->flow, cs_clock_next_step(&c->time, run->flow)));
  return CS_TIMED(CS_TIME_OUTPUT, record_step(run));
}

static cs_status_t checked_step(cs_run_t *run)
{
  CS_REQUIRE(run && run->open && run->progress.state == CS_RUN_RUNNING, "the run is not running");
  return close_on_error(run, step(run));
}

cs_status_t cs_run_step(cs_run_t *run)
{
  return CS_PUBLIC(checked_step(run));
}

// The results are whole without the report, so its failure is not the run's.
static cs_status_t write_report(cs_run_t *run, const cs_summary_t *summary)
{
  if (!run->c->output.report || cs_report_write(summary, &run->history) == CS_OK)
    return CS_OK;
  return cs_print(&run->arena, &run->progress.warning, "there is no report: %s", cs_last_error());
}

// The checkpoint comes first: after a signal, a kill may follow soon.
static cs_status_t write_end(cs_run_t *run)
{
  CS_TRY(cs_agree(cs_history_flush(&run->history, false)));
  if (run->c->output.checkpoint.wanted)
    CS_TRY(save_checkpoint(run));
  CS_TRY(cs_samples_take(&run->samples, true));
  cs_summary_t summary;
  CS_TRY(write_summary(run, NULL, &summary));
  if (run->c->output.fields.wanted)
    CS_TRY(begin_fields(run));
  CS_TRY(write_report(run, &summary));
  return cs_fields_finish(&run->fields);
}

static cs_status_t finish(cs_run_t *run)
{
  CS_REQUIRE(run && run->open, "the run has ended, or was made to be checked only");
  if (run->progress.state == CS_RUN_RUNNING)
    run->progress.state = CS_RUN_STOPPED;
  CS_TRY(close_on_error(run, CS_TIMED(CS_TIME_OUTPUT, write_end(run))));
  run->open = false;
  if (run->progress.state != CS_RUN_NOT_CONVERGED)
    return CS_OK;
  const cs_flow_progress_t *progress = cs_flow_progress(run->flow);
  return cs_fail_together(CS_ERROR_NOT_CONVERGED,
                          "the flow has not converged in %lld iterations: its residual is %.2g. The results so far are "
                          "in %s. Raise solver: max_iterations and use --restart, or run an unsteady flow in time",
                          (long long)progress->steps, progress->residual, run->progress.folder);
}

cs_status_t cs_run_finish(cs_run_t *run)
{
  return CS_PUBLIC(finish(run));
}
