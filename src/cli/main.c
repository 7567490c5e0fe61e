// The cellstride program: finds the command, reads its options, and runs it on every rank.
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

static const command_t *const commands[] = {
    &run_command,
    &mesh_command,
    &devices_command,
    NULL,
};

static const command_t *chosen;

int refuse_usage(const char *format, ...)
{
  if (cs_rank() == 0) {
    va_list arguments;
    va_start(arguments, format);
    fputs("cellstride: ", stderr);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "; see cellstride %s%s--help\n", chosen ? chosen->name : "", chosen ? " " : "");
    va_end(arguments);
  }
  return EXIT_BAD_INPUT;
}

static int n_options(const command_t *command)
{
  int n = 0;
  while (n < MAX_OPTIONS && command->options[n].name)
    n++;
  return n;
}

static void print_commands(void)
{
  puts("Usage: [mpirun -n N] cellstride COMMAND ...\n");
  for (const command_t *const *command = commands; *command; command++)
    printf("  %-10s%s\n", (*command)->name, (*command)->help);
  puts("\ncellstride COMMAND --help gives its options, and cellstride --version the version.\n"
       "The exit status is 0 when done, 1 if the run failed, and 2 for bad input.");
}

static void print_options(const command_t *command)
{
  printf("Usage: [mpirun -n N] cellstride %s%s%s%s\n\n%s\n\n", command->name, command->operand ? " " : "",
         command->operand ? command->operand : "", n_options(command) > 0 ? " [OPTIONS]" : "", command->help);
  for (int i = 0; i < n_options(command); i++) {
    const option_t *option = &command->options[i];
    const int width = printf("  %s%s%s %s", option->brief ? option->brief : "", option->brief ? ", " : "", option->name,
                             option->value ? option->value : "");
    printf("%*s%s\n", 26 - width, "", option->help);
  }
}

// Answers the options that every command has.
static bool answer(const char *word)
{
  const bool wants_help = !strcmp(word, "--help") || !strcmp(word, "-h"), wants_version = !strcmp(word, "--version");
  if (wants_help && cs_rank() == 0)
    chosen ? print_options(chosen) : print_commands();
  if (wants_version && cs_rank() == 0)
    puts("cellstride " CELLSTRIDE_VERSION);
  return wants_help || wants_version;
}

// word may go on with "=VALUE".
static int find_option(const char *word)
{
  const size_t length = strcspn(word, "=");
  for (int i = 0; i < n_options(chosen); i++) {
    const option_t *option = &chosen->options[i];
    if ((strlen(option->name) == length && !strncmp(word, option->name, length)) ||
        (option->brief && !strcmp(word, option->brief)))
      return i;
  }
  return -1;
}

static int run_chosen(char **words)
{
  const char *operand = NULL, *values[MAX_OPTIONS] = {0};
  for (; *words; words++) {
    const char *word = *words, *equals = strchr(word, '=');
    if (answer(word))
      return EXIT_SUCCESS;
    if (word[0] != '-') {
      if (operand || !chosen->operand)
        return refuse_usage("\"%s\" is one argument too many", word);
      operand = word;
      continue;
    }
    const int i = find_option(word);
    if (i < 0 || (equals && !chosen->options[i].value))
      return refuse_usage("%s has no option %s", chosen->name, word);
    values[i] = equals ? equals + 1 : chosen->options[i].value ? *++words : word;
    if (!values[i] || !values[i][0])
      return refuse_usage("%s needs its %s", chosen->options[i].name, chosen->options[i].value);
  }
  if (chosen->operand && !operand)
    return refuse_usage("%s needs its %s", chosen->name, chosen->operand);
  return chosen->run(operand, values);
}

static int dispatch(char **words)
{
  if (!words[0])
    return refuse_usage("no command is given");
  if (answer(words[0]))
    return EXIT_SUCCESS;
  const bool wants_help = !strcmp(words[0], "help");
  for (const command_t *const *command = commands; *command; command++)
    if (words[wants_help] && !strcmp(words[wants_help], (*command)->name))
      chosen = *command;
  if (wants_help && answer("--help"))
    return EXIT_SUCCESS;
  return chosen ? run_chosen(words + 1) : refuse_usage("there is no command \"%s\"", words[0]);
}

bool has_launcher(void)
{
  const char *n_tasks = getenv("SLURM_STEP_NUM_TASKS");
  return getenv("PMIX_RANK") || getenv("PMI_RANK") || getenv("OMPI_COMM_WORLD_RANK") ||
         (n_tasks && strcmp(n_tasks, "1") != 0);
}

int main(int argc, char **argv)
{
  const bool parallel = has_launcher();
  int threading;
  if (parallel)
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  int status = dispatch(argv + 1);
  if (fflush(stdout) && status == EXIT_SUCCESS) {
    perror("cellstride: cannot write the output");
    status = EXIT_FAILURE;
  }
  if (parallel)
    MPI_Finalize();
  return status;
}
