// cellstride-emulate: starts a program with the emulator in the place of CUDA's libraries.
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/settings.h"
#include "divergence/mechanism.h"

enum { EXIT_BAD_INPUT = 2 };

static const char usage[] =
    "usage: cellstride-emulate [--reconverge ipdom|barrier|frontier|sorted-stack] [--report] -- PROGRAM ARGS...\n"
    "Runs a program's CUDA kernels on the CPU, and stops at the first fault.\n"
    "  --reconverge  where the lanes of a warp meet again after a branch (default: ipdom)\n"
    "  --report      prints each kernel's counts at the end\n"
    "  --help, --version\n"
    "Compile the program with: nvcc -arch=sm_90 -cudart shared --no-compress -lineinfo\n";

static char *library_path(const char *name)
{
  char command[PATH_MAX];
  if (!realpath("/proc/self/exe", command))
    stop("cannot find its own file: %m");
  *strrchr(command, '/') = 0;
  char *expected = formatted("%s/%s/%s", command, LIBRARY_FOLDER, name), *path = realpath(expected, NULL);
  if (!path)
    stop("cannot find %s: %m", expected);
  if (strpbrk(path, " :"))
    stop("cannot preload %s, as its path has a blank or a colon; install it elsewhere", path);
  free(expected);
  return path;
}

// The libraries have CUDA's own names inside, so the loader looks for no others.
static void preload(void)
{
  const char *others = getenv("LD_PRELOAD");
  char *runtime = library_path(RUNTIME_FILE), *driver = library_path(DRIVER_FILE);
  char *all = formatted("%s%s%s:%s", others ? others : "", others ? ":" : "", runtime, driver);
  setenv("LD_PRELOAD", all, true);
  free(all);
  free(driver);
  free(runtime);
}

int main(int argc, char **argv)
{
  static const struct option options[] = {{"reconverge", required_argument, NULL, 'm'},
                                          {"report", no_argument, NULL, 'r'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"version", no_argument, NULL, 'v'},
                                          {0}};
  const char *mechanism = mechanisms[0]->name;
  unsetenv(REPORT_VARIABLE);
  for (int option; (option = getopt_long(argc, argv, "+h", options, NULL)) != -1;)
    if (option == 'm') {
      mechanism = optarg;
    } else if (option == 'r') {
      setenv(REPORT_VARIABLE, "1", true);
    } else if (option == 'v') {
      puts("cellstride-emulate " CELLSTRIDE_VERSION);
      return EXIT_SUCCESS;
    } else {
      fputs(usage, option == 'h' ? stdout : stderr);
      return option == 'h' ? EXIT_SUCCESS : EXIT_BAD_INPUT;
    }
  if (!mechanism_named(mechanism))
    fprintf(stderr, "cellstride-emulate: there is no mechanism \"%s\"\n", mechanism);
  if (!mechanism_named(mechanism) || optind == argc) {
    fputs(usage, stderr);
    return EXIT_BAD_INPUT;
  }
  setenv(RECONVERGE_VARIABLE, mechanism, true);
  preload();
  execvp(argv[optind], argv + optind);
  fprintf(stderr, "cellstride-emulate: cannot run %s: %m\n", argv[optind]);
  return EXIT_BAD_INPUT;
}
