// Making the opaque objects of the public interface, whose destroy calls take half-built ones.
#pragma once

#include <stdlib.h>

#include "base/error.h"

// Sets object to a new struct of zeros, or returns the error from the calling function.
#define CS_NEW_OBJECT(object)                                \
  do {                                                       \
    if (!((object) = calloc(1, sizeof *(object))))           \
      return cs_fail(CS_ERROR_MEMORY, "out of host memory"); \
  } while (0)

// The body of a collective public call whose work makes *object. On failure that is destroyed, and left NULL.
#define CS_CREATE(object, destroy, work)                                                                       \
  do {                                                                                                         \
    cs_error_enter();                                                                                          \
    if (object)                                                                                                \
      *(object) = NULL;                                                                                        \
    const cs_status_t created_ = cs_agree((object) ? (work) : cs_fail(CS_ERROR_ARGUMENT, #object " is NULL")); \
    if (created_ != CS_OK && (object)) {                                                                       \
      destroy(*(object));                                                                                      \
      *(object) = NULL;                                                                                        \
    }                                                                                                          \
    return cs_error_leave(__func__, created_);                                                                 \
  } while (0)
