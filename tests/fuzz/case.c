// Any bytes after a small mesh either make a case, or are refused with a place.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "cellstride/cs_case.h"
#include "io/file.h"
#include "rtc/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  static const char mesh[] = "mesh: {box: {max: [1, 1], cells: [2, 2]}}\n";
  CS_FILE(file, memfd_create("case", 0));
  const cs_path_t path = cs_path("/proc/self/fd/%d", file);
  if (!cs_write_at(file, mesh, strlen(mesh), 0) || !cs_write_at(file, data, size, strlen(mesh)))
    abort();
  cs_set_error_handler(cs_error_return);
  cs_case_t *flow_case;
  const cs_status_t status = cs_case_read(path.text, &flow_case);
  if (status != CS_OK && (status != CS_ERROR_INPUT || strncmp(cs_last_error(), path.text, strlen(path.text)) != 0))
    abort();
  cs_case_destroy(flow_case);
  return 0;
}
