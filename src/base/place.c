#include "base/place.h"

#include "cellstride/cs_memory.h"

static bool has_driver(cs_place_t *place)
{
  if (!place->looked)
    place->driver = cs_driver_is_loaded();
  place->looked = true;
  return place->driver;
}

static cs_status_t tie(cs_place_t *place, const char *name, cs_home_t home, int gpu)
{
  if (home == CS_HOME_GPU) {
    CS_REQUIRE(!place->on_gpu || gpu == place->gpu, "%s is on GPU %d, but %s is on GPU %d", name, gpu, place->on_gpu,
               place->gpu);
    place->on_gpu = name;
  }
  if (home == CS_HOME_GPU || (home == CS_HOME_MANAGED && !place->on_gpu))
    place->gpu = gpu;
  place->on_host = home == CS_HOME_HOST ? name : place->on_host;
  place->pinned |= home == CS_HOME_PINNED;
  place->managed |= home == CS_HOME_MANAGED;
  CS_REQUIRE(!place->on_host || !place->on_gpu, "%s is on the host, but %s is on a GPU; move one with cs_transfer",
             place->on_host, place->on_gpu);
  return CS_OK;
}

static cs_status_t ask(cs_place_t *place, cs_argument_t array)
{
  int gpu = 0;
  const cs_home_t home = cs_home_of(array.data, &gpu);
  CS_TRY(tie(place, array.name, home, gpu));
  if (home == CS_HOME_GPU)
    place->gpu_page = (uintptr_t)array.data / CS_GPU_PAGE;
  return CS_OK;
}

cs_status_t cs_place_look_up(cs_place_t *place, cs_argument_t array, size_t scalar_size)
{
  CS_REQUIRE(array.data, "%s is NULL", array.name);
  const bool aligned = ((uintptr_t)array.data & (scalar_size - 1)) == 0;
  CS_REQUIRE(aligned || cs_memory_device(array.data) == CS_HOST,
             "%s is not at a multiple of its scalars' size, which a GPU needs", array.name);
  return aligned && has_driver(place) ? ask(place, array) : tie(place, array.name, CS_HOME_HOST, 0);
}

cs_status_t cs_place_check_host(cs_place_t *place, cs_argument_t values)
{
  int gpu;
  CS_REQUIRE(!has_driver(place) || cs_home_of(values.data, &gpu) != CS_HOME_GPU,
             "%s is on a GPU, and must be on the host", values.name);
  return CS_OK;
}

static cs_status_t check_stream(const cs_place_t *place, const cs_stream_t *stream)
{
  CS_REQUIRE(!place->on_host || !stream->on_gpu, "%s is on the host, but stream is on a GPU", place->on_host);
  CS_REQUIRE(!place->on_gpu || stream->on_gpu, "%s is on a GPU, but stream is on the host", place->on_gpu);
  CS_REQUIRE(!place->on_gpu || stream->gpu == place->gpu, "%s is on GPU %d, but stream is on GPU %d", place->on_gpu,
             place->gpu, stream->gpu);
  return CS_OK;
}

cs_status_t cs_place_decide(cs_place_t *place, cs_stream_t **stream)
{
  const bool drawn_to_gpu = place->on_gpu || place->managed || (*stream && (*stream)->on_gpu);
  for (int k = 0; drawn_to_gpu && k < place->n_unasked && has_driver(place); k++)
    CS_TRY(ask(place, place->unasked[k]));
  if (*stream) {
    CS_TRY(check_stream(place, *stream));
    *stream = (*stream)->on_gpu ? *stream : NULL;
    return CS_OK;
  }
  if (place->on_gpu || (place->managed && !place->on_host))
    return cs_stream_on(place->gpu, stream);
  // The host takes its turn in the stream, for a GPU may still be using these arrays.
  return place->pinned || place->managed ? cs_stream_wait(NULL) : CS_OK;
}
