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

// Has the status of work, which makes *object. On failure that is destroyed, and left NULL.
#define CS_MAKE(object, destroy, work) \
  __extension__({                      \
    *(object) = NULL;                  \
    const cs_status_t made_ = (work);  \
    if (made_ != CS_OK) {              \
      destroy(*(object));              \
      *(object) = NULL;                \
    }                                  \
    made_;                             \
  })

// The same as the body of a collective public call.
#define CS_CREATE(object, destroy, work)                               \
  return CS_PUBLIC((object) ? CS_MAKE(object, destroy, cs_agree(work)) \
                            : cs_agree(cs_fail(CS_ERROR_ARGUMENT, #object " is NULL")))
