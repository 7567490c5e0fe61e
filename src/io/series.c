#include "io/series.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/digits.h"
#include "io/folder.h"
#include "rtc/text.h"

static const char head[] = "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n";
static const char tail[] = "</Collection>\n</VTKFile>\n";

cs_path_t cs_step_file(int64_t step, const char *ending)
{
  return cs_path(CS_STEPS_FOLDER "/" CS_STEP_PREFIX "%06" PRId64 "%s", step, ending);
}

// One write puts the entry and a new tail over the old tail, so the file is always whole and never copied.
cs_status_t cs_series_add(const char *path, double time, int64_t step, const char *ending)
{
  CS_FILE(file, open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  const off_t size = file < 0 ? -1 : lseek(file, 0, SEEK_END);
  if (size < 0)
    return cs_cannot_write(path);
  const bool is_new = (size_t)size < strlen(head) + strlen(tail);
  CS_TEXT(text);
  cs_text_print(&text, "%s<DataSet timestep=\"%s\" file=\"%s\"/>\n%s", is_new ? head : "", cs_digits(time).text,
                cs_step_file(step, ending).text, tail);
  CS_TRY(cs_text_status(&text));
  const size_t at = is_new ? 0 : (size_t)size - strlen(tail);
  if (cs_write_at(file, text.data, text.size, at))
    return CS_OK;
  const cs_status_t status = cs_cannot_write(path);
  if (!ftruncate(file, size) && !is_new) // a full disk takes part of a write
    cs_write_at(file, tail, strlen(tail), at);
  return status;
}

static cs_status_t print_series(FILE *file, const void *entries)
{
  fprintf(file, "%s%s%s", head, entries ? (const char *)entries : "", tail);
  return CS_OK;
}

cs_status_t cs_series_rewind(const char *path, int64_t *step)
{
  const int64_t limit = *step;
  *step = -1;
  FILE *file = fopen(path, "re");
  if (!file)
    return errno == ENOENT ? CS_OK : cs_cannot_write(path);
  CS_TEXT(line);
  CS_TEXT(kept);
  while (getline(&line.data, &line.capacity, file) > 0) {
    const char *name = strstr(line.data, CS_STEP_PREFIX);
    const int64_t listed = name && strstr(name, "/>") ? strtoll(name + strlen(CS_STEP_PREFIX), NULL, 10) : -1;
    if (listed > *step && listed <= limit) {
      cs_text_append(&kept, line.data, strlen(line.data));
      *step = listed;
    }
  }
  fclose(file);
  CS_TRY(cs_text_status(&kept));
  return cs_file_replace(path, print_series, kept.data);
}
