#include "base/error.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/comm.h"

typedef struct {
  cs_status_t status;
  bool shared; // all ranks hold this error
  char message[4096];
} error_record_t;

__thread struct cs_calls cs_calls;
static _Thread_local error_record_t last;
static cs_error_handler_t *_Atomic current_handler = cs_error_exit;

void cs_error_record(bool shared, const char *format, ...)
{
  error_record_t record = {.shared = shared};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(record.message, sizeof record.message, format, arguments);
  va_end(arguments);
  last = record;
}

cs_status_t cs_agree(cs_status_t status)
{
  const int n_ranks = cs_n_ranks();
  if (n_ranks == 1 || (status != CS_OK && (last.shared || cs_calls.is_alone)))
    return status;
  int culprit = status == CS_OK ? n_ranks : cs_rank();
  cs_comm_reduce(&culprit, 1, MPI_INT, MPI_MIN);
  if (culprit == n_ranks)
    return CS_OK;
  last.status = status;
  last.shared = true;
  MPI_Bcast(&last, sizeof last, MPI_BYTE, culprit, cs_comm());
  return last.status;
}

void cs_error_report(const char *call, cs_status_t status)
{
  cs_calls.is_alone = false;
  if (status != CS_ERROR_INPUT)
    cs_error_record(last.shared, "%s: %s", call, last.message);
  current_handler(status, last.message);
}

void cs_error_exit(cs_status_t status, const char *message)
{
  const int code = status == CS_ERROR_INPUT || status == CS_ERROR_ARGUMENT ? 2 : 1;
  fflush(stdout);
  if (!last.shared || cs_rank() == 0)
    fprintf(stderr, "%s\n", message);
  cs_comm_end_job(code, last.shared);
}

void cs_error_return(cs_status_t status, const char *message)
{
  (void)status;
  (void)message;
}

cs_error_handler_t *cs_set_error_handler(cs_error_handler_t *handler)
{
  return atomic_exchange(&current_handler, handler ? handler : cs_error_exit);
}

const char *cs_last_error(void)
{
  return last.message;
}
