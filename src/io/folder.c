#include "io/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// The ranks of a job that has just been killed take a moment to let go.
enum { LOCK_TRIES = 60, LOCK_PAUSE_MICROSECONDS = 50000 };

enum { MAX_FOLDER_LENGTH = PATH_MAX - 128 };

// The checkpoint comes first, so that a kill never leaves it without the files that it continues.
static const struct {
  const char *name;
  bool continues;
} files[] = {{CS_CHECKPOINT_FILE, true}, {CS_SUMMARY_FILE, false}, {CS_LINES_FILE, false},    {CS_REPORT_FILE, false},
             {CS_HISTORY_FILE, true},    {CS_FIELDS_FILE, true},   {CS_BOUNDARIES_FILE, true}};

enum { N_FILES = sizeof files / sizeof *files };

static bool holds_run(const char *folder)
{
  for (int i = 0; i < N_FILES; i++)
    if (cs_exists(cs_path("%s/%s", folder, files[i].name).text))
      return true;
  return false;
}

// A file system that has no locks is taken on trust.
static bool take_lock(int lock)
{
  for (int i = 0; i < LOCK_TRIES; i++) {
    if (!flock(lock, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK)
      return true;
    usleep(LOCK_PAUSE_MICROSECONDS);
  }
  return false;
}

cs_status_t cs_folder_claim(const char *folder, cs_run_start_t start, int *lock)
{
  if (!*folder || strlen(folder) > MAX_FOLDER_LENGTH)
    return cs_fail(CS_ERROR_ARGUMENT, "the folder's name must have 1 to %d characters", MAX_FOLDER_LENGTH);
  if (*lock < 0)
    *lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (*lock < 0)
    return errno == ENOENT ? CS_OK : cs_cannot_write(folder);
  if (!take_lock(*lock))
    return cs_fail(CS_ERROR_INPUT, "%s: another run is writing here; wait for it, or choose a folder with -o", folder);
  if (start == CS_RUN_NEW && holds_run(folder))
    return cs_fail(CS_ERROR_INPUT,
                   "%s: this holds an earlier run; continue it with --restart, replace it with --overwrite, or choose "
                   "another folder with -o",
                   folder);
  return CS_OK;
}

cs_status_t cs_folder_make(const char *folder)
{
  for (const char *end = folder; *end;) {
    end = strchrnul(end + 1, '/');
    const cs_path_t parent = cs_path("%.*s", (int)(end - folder), folder);
    if (!cs_exists(parent.text) && mkdir(parent.text, 0777) && errno != EEXIST)
      return cs_fail(CS_ERROR_SYSTEM, "cannot write %s: %s; choose another folder for the results with -o", parent.text,
                     strerror(errno));
  }
  return CS_OK;
}

static cs_status_t remove_file(const char *path)
{
  return unlink(path) && errno != ENOENT ? cs_cannot_write(path) : CS_OK;
}

cs_status_t cs_folder_remove_steps(const char *folder, int64_t first)
{
  static const char pattern[] = CS_STEP_PREFIX "[0-9][0-9][0-9][0-9][0-9]+([0-9])?(_+([0-9])).vt[um]";
  const cs_path_t steps = cs_path("%s/" CS_STEPS_FOLDER, folder);
  DIR *listing = opendir(steps.text);
  if (!listing)
    return CS_OK;
  cs_status_t status = CS_OK;
  for (const struct dirent *entry; status == CS_OK && (entry = readdir(listing));)
    if (!fnmatch(pattern, entry->d_name, FNM_EXTMATCH) &&
        strtoll(entry->d_name + strlen(CS_STEP_PREFIX), NULL, 10) >= first)
      status = remove_file(cs_path("%s/%s", steps.text, entry->d_name).text);
  closedir(listing);
  rmdir(steps.text); // if it is empty
  return status;
}

cs_status_t cs_folder_rewind(const char *folder, int64_t step)
{
  const bool had_run = holds_run(folder);
  for (int i = 0; had_run && i < N_FILES; i++) {
    const cs_path_t path = cs_path("%s/%s", folder, files[i].name);
    CS_TRY(remove_file(cs_draft_of(path.text).text));
    if (step < 0 || !files[i].continues)
      CS_TRY(remove_file(path.text));
  }
  return had_run ? cs_folder_remove_steps(folder, step + 1) : CS_OK;
}
