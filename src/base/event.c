#include "base/event.h"

#include <stdatomic.h>

#include "base/gpu.h"
#include "base/object.h"

struct cs_event {
  void *on_gpu; // a cudaEvent_t; an event of the host has happened already
};

static atomic_int n_events;

int cs_n_events(void)
{
  return n_events;
}

static cs_status_t build(cs_stream_t *stream, cs_event_t **event)
{
  CS_TRY(cs_stream_resolve(&stream));
  CS_NEW_OBJECT(*event);
  n_events++;
  return stream->on_gpu ? CS_GPU(cs_gpu_event_record(stream, &(*event)->on_gpu)) : CS_OK;
}

static cs_status_t record(cs_stream_t *stream, cs_event_t **event)
{
  CS_REQUIRE(event, "event is NULL");
  return CS_MAKE(event, cs_event_destroy, build(stream, event));
}

cs_status_t cs_event_record(cs_stream_t *stream, cs_event_t **event)
{
  return CS_PUBLIC(record(stream, event));
}

void cs_event_destroy(cs_event_t *event)
{
  if (!event)
    return;
  if (event->on_gpu)
    (void)CS_GPU(cs_gpu_event_destroy(event->on_gpu));
  n_events--;
  free(event);
}

static cs_status_t poll_event(const cs_event_t *event, bool *happened)
{
  CS_REQUIRE(event, "event is NULL");
  CS_REQUIRE(happened, "happened is NULL");
  *happened = true;
  return event->on_gpu ? CS_GPU(cs_gpu_event_poll(event->on_gpu, happened)) : CS_OK;
}

cs_status_t cs_event_poll(const cs_event_t *event, bool *happened)
{
  return CS_PUBLIC(poll_event(event, happened));
}

static cs_status_t wait_for(const cs_event_t *event)
{
  CS_REQUIRE(event, "event is NULL");
  return event->on_gpu ? CS_GPU(cs_gpu_event_wait(event->on_gpu)) : CS_OK;
}

cs_status_t cs_event_wait(const cs_event_t *event)
{
  return CS_PUBLIC(wait_for(event));
}

static cs_status_t hold_until(cs_stream_t *stream, const cs_event_t *event)
{
  CS_TRY(cs_stream_resolve(&stream));
  if (stream->on_gpu && event && event->on_gpu)
    return CS_GPU(cs_gpu_stream_wait_event(stream, event->on_gpu));
  return wait_for(event);
}

cs_status_t cs_stream_wait_event(cs_stream_t *stream, const cs_event_t *event)
{
  return CS_PUBLIC(hold_until(stream, event));
}

static cs_status_t submit(cs_stream_t *stream, cs_callback_t *callback, void *context, cs_event_t **done)
{
  CS_REQUIRE(callback, "callback is NULL");
  CS_TRY(cs_stream_resolve(&stream));
  if (stream->on_gpu)
    CS_TRY(CS_GPU(cs_gpu_stream_submit(stream, callback, context)));
  else
    callback(context);
  return done ? record(stream, done) : CS_OK;
}

cs_status_t cs_stream_submit(cs_stream_t *stream, cs_callback_t *callback, void *context, cs_event_t **done)
{
  return CS_PUBLIC(submit(stream, callback, context, done));
}
