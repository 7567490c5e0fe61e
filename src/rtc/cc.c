// The host's compiler: the command that CC names, or cc.
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rtc/compiler.h"

// Contraction is off as in the rest of the library. Symbols are hidden so that none of the process can replace one.
#define OPTIONS                                                                                                \
  "-std=gnu11 -fgnu89-inline -O2 -ftree-vectorize -ffp-contract=off -fno-math-errno -fno-trapping-math -fPIC " \
  "-fvisibility=hidden"

const char *cs_cc_options(void)
{
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return OPTIONS " -mavx2 -mfma";
  return OPTIONS " -march=x86-64";
#else
  return OPTIONS;
#endif
}

static const char *environment_or(const char *name, const char *fallback)
{
  const char *value = getenv(name);
  return value && *value ? value : fallback;
}

// Returns an error number. The script's $1 and $2 are the compiler's options and path.
static int run_shell(const char *script, const char *path, int input, int output, bool *succeeded)
{
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  const char *const arguments[] = {"sh", "-c", script, "sh", cs_cc_options(), path, NULL};
  pid_t child;
  const int error = posix_spawn(&child, "/bin/sh", &actions, NULL, (char *const *)arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error)
    return error;
  int status;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR)
      return errno;
  *succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
  return 0;
}

static cs_status_t run(const char *script, const char *path, const cs_text_t *source, cs_text_t *log, bool *succeeded)
{
  CS_FILE(input, memfd_create("source", MFD_CLOEXEC));
  CS_FILE(output, memfd_create("log", MFD_CLOEXEC));
  const bool ready = input >= 0 && output >= 0 && cs_text_write(source, input);
  const int error = ready ? run_shell(script, path, input, output, succeeded) : errno;
  if (!ready || error || !cs_text_read(log, output))
    return cs_fail(CS_ERROR_SYSTEM, "cannot run the C compiler: %s", strerror(error ? error : errno));
  while (log->size > 0 && log->data[log->size - 1] == '\n')
    log->data[--log->size] = '\0';
  return CS_OK;
}

cs_status_t cs_cc_identify(cs_text_t *identity)
{
  const char *command = environment_or("CC", "cc");
  CS_TEXT(version);
  bool found = false;
  CS_TRY(run("LC_ALL=C exec ${CC:-cc} --version", "", &(cs_text_t){0}, &version, &found));
  if (!found)
    return cs_fail(CS_ERROR_SYSTEM,
                   "formulas and run-time kernels need a C compiler on the host, and \"%s\" does not run (%.200s); "
                   "install gcc or clang, or name one in the variable CC",
                   command, version.data);
  cs_text_print(identity, "%s: %s\n", command, version.data);
  return CS_OK;
}

static cs_status_t compile_to(const char *path, const cs_text_t *source, cs_text_t *library)
{
  CS_TEXT(log);
  bool compiled = false;
  CS_TRY(run("exec ${CC:-cc} $1 -pipe -shared -Wl,-z,defs -o \"$2\" -x c - -lm", path, source, &log, &compiled));
  if (!compiled)
    return cs_fail(CS_ERROR_INPUT, "%s", log.size ? log.data : "the C compiler failed, and gave no reason");
  CS_FILE(file, open(path, O_RDONLY | O_CLOEXEC));
  if (file < 0 || !cs_text_read(library, file))
    return cs_fail(CS_ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
  return library->size ? CS_OK : cs_fail(CS_ERROR_SYSTEM, "the C compiler wrote nothing; is CC a compiler?");
}

cs_status_t cs_cc_compile(const cs_text_t *source, cs_binary_t *binary)
{
  const char *parent = environment_or("TMPDIR", "/tmp");
  CS_TEXT(folder);
  cs_text_print(&folder, "%s/cellstride-XXXXXX", parent);
  CS_TRY(cs_text_status(&folder));
  if (!mkdtemp(folder.data))
    return cs_fail(CS_ERROR_SYSTEM, "cannot write in %s: %s; name a folder for the C compiler in TMPDIR", parent,
                   strerror(errno));
  CS_TEXT(path);
  cs_text_print(&path, "%s/module.so", folder.data);
  cs_status_t status = cs_text_status(&path);
  if (status == CS_OK) {
    status = compile_to(path.data, source, &binary->machine_code);
    unlink(path.data);
  }
  rmdir(folder.data);
  return status;
}
