// How errors travel inside the library: a function that fails says why with cs_fail, its callers pass the status up
// with CS_TRY, and the outermost public call hands it to the user's handler.
#pragma once

#include "cellstride/cs_error.h"

CS_BEGIN_DECLS

#define CS_TRY(call)                    \
  do {                                  \
    const cs_status_t status_ = (call); \
    if (status_ != CS_OK)               \
      return status_;                   \
  } while (0)

// Records the cause and has the value of status. A CS_ERROR_INPUT message starts with its place, "file:line: ".
#define cs_fail(status, ...) (cs_error_record(false, __VA_ARGS__), (cs_status_t)(status))

// The same, for an error that every rank finds at the same point.
#define cs_fail_together(status, ...) (cs_error_record(true, __VA_ARGS__), (cs_status_t)(status))

// The same, for an error that can strike in the middle of an exchange, where the other ranks will come to no cs_agree.
// They are not told of it, and the default handler aborts them.
#define cs_fail_alone(status, ...) (cs_calls.is_alone = true, cs_fail(status, __VA_ARGS__))

// Returns CS_ERROR_ARGUMENT from the calling function unless the condition holds.
#define CS_REQUIRE(condition, ...)                    \
  do {                                                \
    if (!(condition))                                 \
      return cs_fail(CS_ERROR_ARGUMENT, __VA_ARGS__); \
  } while (0)

// The body of a public call: return CS_PUBLIC(work(...)). Public calls may call each other; the outermost reports.
#define CS_PUBLIC(work) (cs_error_enter(), cs_error_leave(__func__, (work)))

// The body of a collective public call: if one rank fails, all do. See cs_agree.
#define CS_COLLECTIVE(work) CS_PUBLIC(cs_agree(work))

// All ranks leave with the status and the message of the lowest rank that failed. Collective, except for an error that
// the ranks share already. The steps of comm.h and route.h start with it, so a rank that fails between them just
// returns: the cs_agree of its public call meets the others at their next step, and they all unwind.
cs_status_t cs_agree(cs_status_t status);

// The arguments may include cs_last_error(), to put a place before a cause.
__attribute__((format(printf, 2, 3))) void cs_error_record(bool shared, const char *format, ...);

// This thread's public calls that are under way.
extern __thread struct cs_calls {
  int depth;
  bool is_alone;
} cs_calls __attribute__((visibility("hidden")));

void cs_error_report(const char *call, cs_status_t status);

static inline void cs_error_enter(void)
{
  cs_calls.depth++;
}

static inline cs_status_t cs_error_leave(const char *call, cs_status_t status)
{
  if (--cs_calls.depth == 0 && status != CS_OK)
    cs_error_report(call, status);
  return status;
}

CS_END_DECLS
