// The copy behind the public ones.
#pragma once

#include "base/place.h"

// Checks its arguments. With complete, it ends as a call without a stream must.
cs_status_t cs_copy(cs_stream_t *stream, bool complete, size_t scalar_size, int64_t size, cs_argument_t src,
                    cs_argument_t dest);
