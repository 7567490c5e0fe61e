// The cellstride-bench program: reads the options, opens the device, and runs the groups or a subcommand.
#include <errno.h>
#include <getopt.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "report.h"

enum { MOST = 32 };
enum { DEVICE, JSON, LIST, HELP, VERSION, N_COMMON }; // options; a subcommand's own follow

cs_stream_t *bench_stream;
cs_json_t *bench_json;

static void (*groups[MOST])(void);
static const bench_command_t *commands[MOST];
static int n_groups, n_commands;

typedef struct {
  const bench_command_t *command;
  bool compares;
  char **operands; // the first is the filter, or a subcommand
  const char *values[N_COMMON + BENCH_MAX_OPTIONS];
} request_t;

void bench_add_group(void (*run)(void))
{
  if (n_groups == MOST)
    abort();
  groups[n_groups++] = run;
}

void bench_add_command(const bench_command_t *command)
{
  if (n_commands == MOST)
    abort();
  commands[n_commands++] = command;
}

int bench_refuse(const char *format, ...)
{
  if (cs_rank() > 0)
    return EXIT_BAD_INPUT;
  va_list arguments;
  va_start(arguments, format);
  fputs("cellstride-bench: ", stderr);
  vfprintf(stderr, format, arguments);
  fputs("; see cellstride-bench --help\n", stderr);
  va_end(arguments);
  return EXIT_BAD_INPUT;
}

static void print_help(void)
{
  puts("Usage: cellstride-bench [FILTER] [OPTIONS]\n\n"
       "Times the library's calls beside their peers, and checks their results. FILTER keeps the benchmarks whose\n"
       "names match it, as a regular expression: fill, or 'sum|dot', or 'n=100$'.\n\n"
       "  --device auto|cpu|gpu   where to run; by default on the GPU, if there is one\n"
       "  --json FILE             also write the figures there, with the machine and the versions\n"
       "  --list                  print the names, and time nothing\n"
       "  --help, --version\n\n"
       "cellstride-bench compare BEFORE AFTER\n"
       "      sets the times of two files of --json side by side");
  for (int k = 0; k < n_commands; k++)
    printf("\ncellstride-bench %s %s\n", commands[k]->name, commands[k]->usage);
  puts("\nThe exit status is 0 when done, 1 if a result is wrong or the run failed, and 2 for bad input.");
}

static int read_request(int argc, char **argv, request_t *request)
{
  struct option options[N_COMMON + BENCH_MAX_OPTIONS + 1] = {[DEVICE] = {.name = "device", required_argument},
                                                             [JSON] = {.name = "json", required_argument},
                                                             [LIST] = {.name = "list"},
                                                             [HELP] = {.name = "help"},
                                                             [VERSION] = {.name = "version"}};
  for (int k = 0; k < n_commands && argc > 1; k++)
    if (!strcmp(argv[1], commands[k]->name))
      request->command = commands[k];
  for (int k = 0; request->command && k < BENCH_MAX_OPTIONS; k++)
    options[N_COMMON + k] = (struct option){.name = request->command->options[k], required_argument};

  for (int letter, index; (letter = getopt_long(argc, argv, ":h", options, &index)) != -1;) {
    if (letter == ':' || letter == '?')
      return bench_refuse(letter == ':' ? "%s needs a value" : "there is no option %s", argv[optind - 1]);
    request->values[letter == 'h' ? HELP : index] = optarg ? optarg : "";
  }
  request->operands = argv + optind;
  request->compares = optind < argc && !strcmp(argv[optind], "compare") && !request->values[HELP];
  if (request->compares && argc - optind != 3)
    return bench_refuse("compare takes two files");
  if (!request->compares && argc - optind > 1)
    return bench_refuse("\"%s\" is one argument too many", argv[optind + 1]);
  return EXIT_SUCCESS;
}

static int open_device(const char *name)
{
  static const char *const names[] = {[CS_DEVICE_AUTO] = "auto", [CS_DEVICE_CPU] = "cpu", [CS_DEVICE_GPU] = "gpu"};
  for (cs_device_type_t type = CS_DEVICE_AUTO; type <= CS_DEVICE_GPU; type++)
    if (!strcmp(name, names[type])) {
      cs_stream_create(type, &bench_stream);
      cs_set_stream(bench_stream);
      return EXIT_SUCCESS;
    }
  return bench_refuse("--device is \"%s\", not auto, cpu or gpu", name);
}

static int run(const request_t *request)
{
  const char *filter = request->operands[0] ? request->operands[0] : "";
  return request->command ? request->command->run(request->values + N_COMMON)
                          : report_groups(n_groups, groups, filter, request->values[LIST]);
}

static int cannot_write(const char *path)
{
  fprintf(stderr, "cellstride-bench: cannot write %s: %s\n", path, strerror(errno));
  return EXIT_FAILURE;
}

// The file is written at the end, so that a refused request leaves earlier figures as they are.
static int run_with_json(const request_t *request, const char *path)
{
  FILE *file = fopen(path, "a");
  char *text;
  size_t length;
  cs_json_t json = {.file = file && fclose(file) == 0 ? open_memstream(&text, &length) : NULL};
  if (!json.file && cs_n_ranks() > 1) // the others have started
    MPI_Abort(MPI_COMM_WORLD, cannot_write(path));
  if (!json.file)
    return cannot_write(path);
  bench_json = &json;
  cs_json_begin_object(&json, NULL);
  report_machine(&json);
  cs_json_text(&json, "device", cs_stream_device_name(bench_stream));
  int status = run(request);
  cs_json_end_object(&json);
  fclose(json.file);
  bench_json = NULL;

  if (status != EXIT_BAD_INPUT) {
    file = fopen(path, "w");
    const bool written = file && fwrite(text, 1, length, file) == length;
    if (!file || fclose(file) != 0 || !written)
      status = cannot_write(path);
  }
  free(text);
  return status;
}

int main(int argc, char **argv)
{
  request_t request = {.operands = argv + argc, .values[DEVICE] = "auto"};
  int status = read_request(argc, argv, &request);
  if (status != EXIT_SUCCESS)
    return status;
  const bool parallel = request.command && !request.values[HELP];
  if (parallel) {
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0); // without mpirun, start no daemon
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
  }
  if (request.values[HELP])
    print_help();
  else if (request.values[VERSION])
    puts("cellstride-bench " CELLSTRIDE_VERSION);
  else if (request.compares)
    status = compare_files(request.operands[1], request.operands[2]);
  else if ((status = open_device(request.values[DEVICE])) == EXIT_SUCCESS)
    status = request.values[JSON] && cs_rank() == 0 ? run_with_json(&request, request.values[JSON]) : run(&request);
  cs_stream_destroy(bench_stream);
  if (parallel)
    MPI_Finalize();
  return status;
}
