#include "mesh/room.h"

#include <limits.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/comm.h"
#include "base/gpu.h"
#include "mesh/shape.h"

// What the arrays of mesh.h take for each. The peak is higher.
static const cs_mesh_size_t BYTES = {.n_vertices = 24, .n_cells = 49, .n_sides = 37, .n_words = 4};

// A mesh is refused only if the least that it can take does not fit. The advice allows for so many times that.
static const double MARGIN = 2;

cs_mesh_size_t cs_size_of_cells(int shape, double n_cells, double n_vertices)
{
  const cs_shape_info_t *info = &cs_shapes[shape];
  return (cs_mesh_size_t){.n_vertices = n_vertices,
                          .n_cells = n_cells,
                          .n_sides = n_cells * info->n_sides,
                          .n_words = n_cells * info->n_vertices};
}

// A device's memory over the number of ranks that use it, at the rank where that is least.
static cs_status_t find_share(int device, double *bytes)
{
  CS_SCRATCH(scratch, NULL);
  struct {
    char node[HOST_NAME_MAX + 1];
    cs_gpu_id_t gpu;
  } own = {0}, *all;
  cs_device_info_t info;
  CS_TRY(cs_device_describe(device, &info));
  if (device == CS_HOST)
    gethostname(own.node, sizeof own.node);
  else
    CS_TRY(CS_GPU(cs_gpu_identify(device, &own.gpu)));
  const int n_ranks = cs_n_ranks();
  CS_NEW(&scratch, all, n_ranks);
  CS_TRY(cs_agree(CS_OK));
  all[0] = own;
  if (n_ranks > 1)
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, cs_comm());
  int n_sharing = 0;
  for (int rank = 0; rank < n_ranks; rank++)
    n_sharing += !memcmp(&all[rank], &own, sizeof own);
  *bytes = (double)info.memory / n_sharing;
  struct rlimit limit;
  if (device == CS_HOST && !getrlimit(RLIMIT_AS, &limit))
    *bytes = fmin(*bytes, (double)limit.rlim_cur);
  return cs_allreduce(bytes, 1, MPI_DOUBLE, MPI_MIN);
}

cs_status_t cs_room_measure(const cs_mesh_options_t *options, cs_room_t *room)
{
  *room = (cs_room_t){.n_ranks = cs_n_ranks(),
                      .bytes_per_cell = (double)options->bytes_per_cell,
                      .bytes_per_side = (double)options->bytes_per_side};
  const int device = room->bytes_per_cell + room->bytes_per_side > 0 ? cs_device_current() : CS_HOST;
  bool on_gpus = device != CS_HOST;
  CS_TRY(cs_allreduce(&on_gpus, 1, MPI_C_BOOL, MPI_LAND));
  CS_TRY(find_share(CS_HOST, &room->host_bytes));
  return on_gpus ? find_share(device, &room->gpu_bytes) : CS_OK;
}

// How many ranks a mesh would fill to the brim, by each limit.
typedef struct {
  double host, gpu, numbers;
} filled_t;

static filled_t fill(const cs_room_t *room, cs_mesh_size_t size)
{
  const double mesh = size.n_vertices * BYTES.n_vertices + size.n_cells * BYTES.n_cells + size.n_sides * BYTES.n_sides +
                      size.n_words * BYTES.n_words;
  const double use = size.n_cells * room->bytes_per_cell + size.n_sides * room->bytes_per_side;
  const bool on_gpus = room->gpu_bytes > 0;
  return (filled_t){.host = fmax(on_gpus ? mesh : mesh + use, size.bytes_read) / room->host_bytes,
                    .gpu = on_gpus ? use / room->gpu_bytes : 0,
                    .numbers = fmax(size.n_sides, size.n_words) / (INT_MAX - 1)};
}

bool cs_room_holds(const cs_room_t *room, cs_mesh_size_t size)
{
  const filled_t filled = fill(room, size);
  return fmax(filled.numbers, fmax(filled.host, filled.gpu)) <= room->n_ranks;
}

cs_status_t cs_room_require(const cs_room_t *room, const char *name, cs_mesh_size_t size)
{
  if (cs_room_holds(room, size))
    return CS_OK;
  const filled_t filled = fill(room, size);
  const double memory = fmax(filled.host, filled.gpu), enough = ceil(MARGIN * fmax(memory, filled.numbers));
  const char *plural = room->n_ranks > 1 ? "s" : "";
  if (filled.numbers > memory)
    return cs_fail(CS_ERROR_MEMORY, "%s: the mesh has more cells than %d rank%s can number; %.0f ranks would do", name,
                   room->n_ranks, plural, enough);
  const bool by_gpu = filled.gpu > filled.host;
  const double gigabytes = (by_gpu ? room->gpu_bytes : room->host_bytes) / 1e9;
  return cs_fail(CS_ERROR_MEMORY,
                 "%s: the mesh is too large for %d rank%s with %.3g GB of %s memory%s; %.0f ranks would do, on enough "
                 "%s for each to have as much",
                 name, room->n_ranks, plural, gigabytes, by_gpu ? "GPU" : "host", *plural ? " each" : "", enough,
                 by_gpu ? "GPUs" : "nodes");
}
