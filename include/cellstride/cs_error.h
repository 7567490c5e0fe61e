/** Statuses, and what happens when a call fails. */
#ifndef CS_ERROR_H
#define CS_ERROR_H

#include "cs_defs.h"

CS_BEGIN_DECLS

typedef enum {
  CS_OK,
  CS_ERROR_ARGUMENT,      /**< the caller passed something that the call does not take */
  CS_ERROR_INPUT,         /**< a case, mesh, formula or checkpoint is wrong or missing */
  CS_ERROR_MEMORY,        /**< the host or the device is out of memory */
  CS_ERROR_DEVICE,        /**< there is no GPU, or it failed */
  CS_ERROR_SYSTEM,        /**< a file cannot be written, or a tool is missing */
  CS_ERROR_DIVERGED,      /**< a solve or a flow broke down, or met NaN */
  CS_ERROR_NOT_CONVERGED, /**< a solve or a steady flow ran out of iterations */
} cs_status_t;

/** Called once by each call that fails, with the message of cs_last_error. If it returns, so does the call. */
typedef void cs_error_handler_t(cs_status_t status, const char *message);

/** The default handler: prints the message and ends the job, with status 2 for bad input or arguments, else 1. */
CS_API void cs_error_exit(cs_status_t status, const char *message);

/** The handler that leaves errors to the caller. A call that has a value returns NaN. */
CS_API void cs_error_return(cs_status_t status, const char *message);

/** Sets the handler of all threads, NULL for the default, and returns the one before. */
CS_API cs_error_handler_t *cs_set_error_handler(cs_error_handler_t *handler);

/** Why this thread's last failed call failed. It starts with the call, or with the file that is at fault. */
CS_API const char *cs_last_error(void);

CS_END_DECLS

#endif
