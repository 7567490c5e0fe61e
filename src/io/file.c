#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "io/format.h"
#include "rtc/text.h"

cs_path_t cs_path(const char *format, ...)
{
  cs_path_t path;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path.text, sizeof path.text, format, arguments);
  va_end(arguments);
  return path;
}

cs_status_t cs_cannot_write(const char *path)
{
  return cs_fail(CS_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

bool cs_write_at(int file, const void *bytes, size_t size, uint64_t offset)
{
  for (size_t done = 0; done < size;) {
    const ssize_t n = pwrite(file, (const char *)bytes + done, size - done, (off_t)(offset + done));
    if (n < 0)
      return false;
    done += (size_t)n;
  }
  return true;
}

bool cs_read_at(int file, void *bytes, size_t size, uint64_t offset)
{
  errno = 0;
  for (size_t done = 0; done < size;) {
    const ssize_t n = pread(file, (char *)bytes + done, size - done, (off_t)(offset + done));
    if (n <= 0)
      return false;
    done += (size_t)n;
  }
  return true;
}

cs_path_t cs_draft_of(const char *path)
{
  return cs_path("%s.part", path);
}

bool cs_exists(const char *path)
{
  return !access(path, F_OK);
}

cs_status_t cs_draft_settle(const char *path, cs_status_t status)
{
  cs_path_t draft = cs_draft_of(path);
  const bool replaces = cs_exists(path);
  if (status == CS_OK && rename(draft.text, path))
    status = cs_cannot_write(path);
  if (status != CS_OK)
    unlink(draft.text);
  if (status != CS_OK || !replaces)
    return status;
  CS_FILE(folder, open(dirname(draft.text), O_RDONLY | O_CLOEXEC));
  fsync(folder); // some file systems cannot, and need not
  return CS_OK;
}

cs_status_t cs_file_replace(const char *path, cs_printer_t *print, const void *context)
{
  FILE *file = fopen(cs_draft_of(path).text, "we");
  if (!file)
    return cs_cannot_write(path);
  CS_PLAIN_LOCALE;
  cs_status_t status = print(file, context);
  if (status == CS_OK && (fflush(file) || ferror(file) || (cs_exists(path) && fsync(fileno(file)))))
    status = cs_cannot_write(path);
  fclose(file);
  return cs_draft_settle(path, status);
}
