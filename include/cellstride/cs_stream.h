/** Streams, which are queues of work on the host or on a GPU, and events, which are points in them. */
#ifndef CS_STREAM_H
#define CS_STREAM_H

#include "cs_device.h"

CS_BEGIN_DECLS

/**
 * Work on a stream runs in order. A host stream does it at the call. One thread at a time may use a stream.
 * Wherever a call takes one, NULL stands for the thread's current stream.
 */
typedef struct cs_stream cs_stream_t;
typedef struct cs_event cs_event_t;

/** A GPU stream is on the thread's GPU, which becomes CUDA's current, and does not wait for CUDA's default stream. */
CS_API cs_status_t cs_stream_create(cs_device_type_t type, cs_stream_t **stream);

/**
 * Makes a stream of a cudaStream_t of CUDA's current device. It stays the caller's, and must outlive the stream. Wrap
 * it before capturing it, and keep the stream for as long as the graph is launched.
 */
CS_API cs_status_t cs_stream_wrap(void *cuda_stream, cs_stream_t **stream);

/** Waits for the stream's work first. Here NULL is no stream. */
CS_API void cs_stream_destroy(cs_stream_t *stream);

/**
 * Makes stream this thread's current one, and returns the one before. NULL restores the default: CUDA's own default
 * stream, on the GPU of the call's arrays or else on the thread's device.
 */
CS_API cs_stream_t *cs_set_stream(cs_stream_t *stream);

/** Returns when all the stream's work is done. */
CS_API cs_status_t cs_stream_wait(cs_stream_t *stream);

/** A GPU's number, or CS_HOST. */
CS_API int cs_stream_device(const cs_stream_t *stream);

/** CS_DEVICE_CPU or CS_DEVICE_GPU. */
CS_API cs_device_type_t cs_stream_device_type(const cs_stream_t *stream);

/** The model of the GPU or of the processor. The text lasts until the thread's next call of this. */
CS_API const char *cs_stream_device_name(const cs_stream_t *stream);

/** The cudaStream_t, for the caller's own kernels. NULL for CUDA's default stream and for the host. */
CS_API void *cs_stream_cuda(const cs_stream_t *stream);

typedef void cs_callback_t(void *context);

/**
 * Queues a host function, which holds up the stream while it runs and must make no call that uses a GPU. Unless done is
 * NULL, it gets an event that follows the function.
 */
CS_API cs_status_t cs_stream_submit(cs_stream_t *stream, cs_callback_t *callback, void *context, cs_event_t **done);

/** Makes an event that happens when the work queued so far is done. */
CS_API cs_status_t cs_event_record(cs_stream_t *stream, cs_event_t **event);
CS_API void cs_event_destroy(cs_event_t *event);

CS_API cs_status_t cs_event_poll(const cs_event_t *event, bool *happened);
CS_API cs_status_t cs_event_wait(const cs_event_t *event);

/** Work queued on the stream from now on waits for the event. The caller does not, unless it is a host stream. */
CS_API cs_status_t cs_stream_wait_event(cs_stream_t *stream, const cs_event_t *event);

CS_END_DECLS

#endif
