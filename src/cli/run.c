// cellstride run: a case's steps, with its progress shown and the signals that stop it.
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "command.h"

enum { OUTPUT, DEVICE, RESTART, OVERWRITE, CHECK };

static cs_run_t *_Atomic running;
static bool line_is_open; // on a terminal, each line of progress replaces the last

static void stop(int signal)
{
  (void)signal;
  cs_run_t *run = running;
  if (run)
    cs_run_stop(run); // NOLINT(bugprone-signal-handler): it is safe here
}

static void stop_on_signals(cs_run_t *run)
{
  const struct sigaction action = {.sa_handler = stop, .sa_flags = SA_RESTART};
  running = run;
  sigaction(SIGTERM, &action, NULL);
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGUSR1, &action, NULL);
  sigaction(SIGUSR2, &action, NULL); // some builds of mpirun pass on only this one
}

static void close_line(void)
{
  if (line_is_open)
    putchar('\n');
  line_is_open = false;
}

// The name of the call that failed means nothing to the command's user.
static void fail(cs_status_t status, const char *message)
{
  const char *cause = status == CS_ERROR_INPUT ? NULL : strstr(message, ": ");
  char text[4096];
  snprintf(text, sizeof text, "%s%s", cause ? "cellstride" : "", cause ? cause : message);
  close_line();
  cs_error_exit(status, text);
}

static void print_setup(const char *path, const cs_case_t *flow_case, const cs_run_t *run, bool asked_for_cpu)
{
  const cs_stream_t *stream = cs_run_stream(run);
  const bool on_gpu = cs_stream_device_type(stream) == CS_DEVICE_GPU;
  printf("%s: %" PRIu64 " cells, %d rank%s, on the %s (%s)%s", path, cs_mesh_n_global_cells(cs_case_mesh(flow_case)),
         cs_n_ranks(), cs_n_ranks() > 1 ? "s" : "", on_gpu ? "GPU" : "CPU", cs_stream_device_name(stream),
         on_gpu || asked_for_cpu ? "" : ", as there is no GPU to use");
  if (cs_n_ranks() > 1)
    printf(", transport %s", cs_run_progress(run)->transport);
  putchar('\n');
}

static void print_progress(const cs_run_t *run, bool steady, bool on_terminal)
{
  const cs_flow_progress_t *flow = cs_flow_progress(cs_run_flow(run));
  const cs_run_progress_t *progress = cs_run_progress(run);
  fputs(on_terminal ? "\r" : "", stdout);
  if (steady)
    printf("iteration %" PRId64 "  residual %.2e", flow->steps, flow->residual);
  else
    printf("step %" PRId64 "  time %.6g  CFL %.2f", flow->steps, flow->time, flow->cfl);
  printf("  %.3g ms each", 1e3 * progress->seconds_per_step);
  const double left = ceil(progress->seconds_left);
  if (isfinite(left) && progress->state == CS_RUN_RUNNING)
    printf("  %.0f:%02.0f:%02.0f left", floor(left / 3600), floor(fmod(left, 3600) / 60), fmod(left, 60));
  fputs(on_terminal ? "\033[K" : "\n", stdout);
  fflush(stdout);
  line_is_open = on_terminal;
}

// mpirun gives its ranks a terminal whatever it has itself, so only a lone process trusts one. In a log the lines come
// ever more rarely, up to one a minute.
static void take_steps(cs_run_t *run, bool steady)
{
  const bool on_terminal = isatty(STDOUT_FILENO) && !has_launcher();
  const cs_run_progress_t *progress = cs_run_progress(run);
  double due = 0;
  while (progress->state == CS_RUN_RUNNING) {
    cs_run_step(run);
    if (cs_rank() == 0 && (progress->seconds >= due || progress->state != CS_RUN_RUNNING)) {
      print_progress(run, steady, on_terminal);
      due = progress->seconds + (on_terminal ? 0.1 : fmin(fmax(2, progress->seconds / 10), 60));
    }
  }
  close_line();
}

static void print_phases(void)
{
  double seconds, total = 0;
  for (int k = 0; cs_run_phase(k, &seconds); k++)
    total += seconds;
  printf("  %-10s %10s %6s\n", "phase", "seconds", "share");
  const char *name;
  for (int k = 0; (name = cs_run_phase(k, &seconds)); k++)
    if (seconds > 0)
      printf("  %-10s %10.3f %5.1f%%\n", name, seconds, 100 * seconds / total);
}

static void run_to_end(cs_run_t *run, bool steady)
{
  const cs_run_progress_t *progress = cs_run_progress(run);
  const cs_flow_progress_t *flow = cs_flow_progress(cs_run_flow(run));
  stop_on_signals(run);
  if (cs_rank() == 0 && flow->steps > 0)
    printf("Continuing after %s %" PRId64 "\n", steady ? "iteration" : "step", flow->steps);
  fflush(stdout);
  take_steps(run, steady);
  cs_run_finish(run);
  running = NULL;
  if (cs_rank() > 0)
    return;
  if (progress->warning)
    fprintf(stderr, "cellstride: %s\n", progress->warning);
  print_phases();
  printf("%s. The results are in %s\n",
         progress->state == CS_RUN_STOPPED ? "Stopped by a signal; --restart goes on"
         : steady                          ? "Converged"
                                           : "Finished",
         progress->folder);
}

static int run_case(const char *path, const char *const values[])
{
  static const char *const devices[] = {[CS_DEVICE_AUTO] = "auto", [CS_DEVICE_CPU] = "cpu", [CS_DEVICE_GPU] = "gpu"};
  cs_device_type_t device = CS_DEVICE_AUTO;
  while (values[DEVICE] && strcasecmp(values[DEVICE], devices[device]) != 0)
    if (device++ == CS_DEVICE_GPU)
      return refuse_usage("--device takes auto, cpu or gpu, not \"%s\"", values[DEVICE]);
  if (values[RESTART] && values[OVERWRITE])
    return refuse_usage("give either --restart or --overwrite");
  const cs_run_options_t options = {.folder = values[OUTPUT],
                                    .device = device,
                                    .start = values[RESTART]     ? CS_RUN_RESTART
                                             : values[OVERWRITE] ? CS_RUN_OVERWRITE
                                                                 : CS_RUN_NEW,
                                    .check_only = values[CHECK]};
  cs_set_error_handler(fail);
  signal(SIGPIPE, SIG_IGN); // Ctrl-C ends a tee before the checkpoint is written
  signal(SIGXFSZ, SIG_IGN); // past a limit on file size, a write fails as on a full disk

  cs_case_t *flow_case;
  cs_run_t *run;
  if (device == CS_DEVICE_CPU)
    cs_device_select(CS_HOST);
  cs_case_read(path, &flow_case);
  cs_run_create(flow_case, &options, &run);
  if (cs_rank() == 0)
    print_setup(path, flow_case, run, device == CS_DEVICE_CPU);
  if (!options.check_only)
    run_to_end(run, cs_case_flow_setup(flow_case)->steady);
  else if (cs_rank() == 0)
    puts("The case is ready to run.");
  cs_run_destroy(run);
  cs_case_destroy(flow_case);
  return EXIT_SUCCESS;
}

const command_t run_command = {
    .name = "run",
    .operand = "CASE.yaml",
    .help = "Runs a flow case.",
    .options = {[OUTPUT] = {"--output", "-o", "DIR", "the folder for the results; by default, results beside the case"},
                [DEVICE] = {"--device", NULL, "DEVICE", "auto, cpu or gpu; auto takes a GPU if there is one"},
                [RESTART] = {"--restart", NULL, NULL, "continue the run in the folder from its checkpoint"},
                [OVERWRITE] = {"--overwrite", NULL, NULL, "replace the run in the folder"},
                [CHECK] = {"--check", NULL, NULL, "read the case and set it up, but take no step and write nothing"}},
    .run = run_case};
