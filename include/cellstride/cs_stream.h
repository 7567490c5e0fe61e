/** Streams: queues of work on the host or on a GPU. */
#ifndef CS_STREAM_H
#define CS_STREAM_H

#include "cs_error.h"

CS_BEGIN_DECLS

typedef enum {
  CS_DEVICE_AUTO, /**< the rank's GPU if there is one, else the host */
  CS_DEVICE_CPU,
  CS_DEVICE_GPU
} cs_device_type_t;

/** Work on a stream runs in order. A host stream does it at the call. One thread at a time may use a stream. */
typedef struct cs_stream cs_stream_t;

/** A GPU stream is on the rank's GPU, and does not wait for CUDA's default stream. */
CS_API cs_status_t cs_stream_create(cs_device_type_t type, cs_stream_t **stream);
CS_API void cs_stream_destroy(cs_stream_t *stream);

/** Returns when all the stream's work is done. */
CS_API cs_status_t cs_stream_wait(cs_stream_t *stream);

/** CS_DEVICE_CPU or CS_DEVICE_GPU. */
CS_API cs_device_type_t cs_stream_device_type(const cs_stream_t *stream);

CS_END_DECLS

#endif
