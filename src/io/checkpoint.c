#include "io/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/comm.h"
#include "base/route.h"
#include "flow/state.h"
#include "io/file.h"
#include "mesh/mesh.h"

enum { VERSION = 1, MAX_PARTS = 1 << 16 };
static const char magic[8] = "CSTRIDE\n";

// What tells one mesh from another. Another build may round the geometry otherwise, so that is not hashed.
typedef struct {
  uint64_t n_cells, n_faces;
  uint64_t topology;
  double moments[4]; // means, with weights that the ids choose, of the centres and of the cells' sizes
} mesh_mark_t;

typedef struct {
  char magic[8];
  uint32_t version;
  uint32_t checksum; // of the header, with zero here, and the entries
  uint32_t n_parts;
  uint32_t steady;
  mesh_mark_t mesh;
} header_t;

typedef struct {
  char name[108];
  uint32_t support, stride;
  uint32_t checksum;
  uint64_t offset;
} entry_t;

_Static_assert(sizeof(header_t) == 80 && sizeof(entry_t) == 128 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "the structs are the file's bytes");

// How a rank's elements reach the ranks that hold their stretch of the file.
typedef struct {
  cs_gnum_t n_global, first, n; // the stretch
  cs_route_t route;
  cs_lnum_t *slots; // in it, of each element that arrives; ~slot for a face that another rank answers for
} layout_t;

typedef struct {
  const char *path;
  const cs_mesh_t *mesh;
  cs_stream_t *stream;
  int file;
  cs_arena_t *arena;
  layout_t layouts[CS_ON_ALL + 1];
} checkpoint_t;

// The finaliser of SplitMix64.
static uint64_t mix(uint64_t bits)
{
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

static bool answers_for(const cs_mesh_t *mesh, cs_lnum_t face)
{
  return mesh->face_cells[face][0] < mesh->n_cells;
}

static cs_status_t mark_mesh(const cs_mesh_t *mesh, mesh_mark_t *mark)
{
  *mark = (mesh_mark_t){.n_cells = mesh->n_global_cells, .n_faces = mesh->n_global_faces};
  for (cs_lnum_t f = 0; f < mesh->n_faces; f++) {
    const cs_lnum_t *cells = mesh->face_cells[f];
    if (answers_for(mesh, f))
      mark->topology += mix(mix(mix(mesh->face_ids[f]) + mesh->cell_ids[cells[0]]) +
                            (cells[1] < 0 ? 0 : mesh->cell_ids[cells[1]] + 1));
  }
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++) {
    const double weight = (double)(int64_t)mix(mesh->cell_ids[c] + 1) * 0x1p-63 / (double)mesh->n_global_cells;
    for (int k = 0; k < 3; k++)
      mark->moments[k] += weight * mesh->cell_centres[c][k];
    mark->moments[3] += weight * (mesh->dimension == 2 ? sqrt(mesh->cell_volumes[c]) : cbrt(mesh->cell_volumes[c]));
  }
  CS_TRY(cs_allreduce(&mark->topology, 1, MPI_UINT64_T, MPI_SUM));
  return cs_allreduce(mark->moments, 4, MPI_DOUBLE, MPI_SUM);
}

static cs_status_t plan_layout(checkpoint_t *k, cs_state_support_t support)
{
  const cs_mesh_t *mesh = k->mesh;
  const bool faces = support == CS_ON_FACES;
  const cs_lnum_t n = faces ? mesh->n_faces : mesh->n_cells;
  const cs_gnum_t *ids = faces ? mesh->face_ids : mesh->cell_ids;
  layout_t *layout = &k->layouts[support];
  layout->n_global = faces ? mesh->n_global_faces : mesh->n_global_cells;
  const cs_gnum_t length = layout->n_global / (cs_gnum_t)cs_n_ranks() + 1, first = length * (cs_gnum_t)cs_rank();
  layout->first = first < layout->n_global ? first : layout->n_global;
  layout->n = length < layout->n_global - layout->first ? length : layout->n_global - layout->first;

  CS_SCRATCH(scratch, NULL);
  int *ranks;
  cs_lnum_t *slots;
  CS_NEW(&scratch, ranks, n);
  CS_NEW(&scratch, slots, n);
  for (cs_lnum_t i = 0; i < n; i++) {
    const cs_lnum_t slot = (cs_lnum_t)(ids[i] % length);
    ranks[i] = (int)(ids[i] / length);
    slots[i] = !faces || answers_for(mesh, i) ? slot : ~slot;
  }
  CS_TRY(cs_route_plan(k->arena, n, ranks, &layout->route));
  CS_NEW(k->arena, layout->slots, layout->route.n_received);
  return cs_route_send(&layout->route, sizeof *slots, slots, layout->slots);
}

static cs_status_t plan_layouts(checkpoint_t *k)
{
  k->layouts[CS_ON_ALL] = (layout_t){.n_global = 1, .n = cs_rank() == 0};
  CS_TRY(plan_layout(k, CS_ON_CELLS));
  return plan_layout(k, CS_ON_FACES);
}

// The CRC-32 of a whole part: each rank's, moved on by the bytes that follow its stretch, and all of them added.
static cs_status_t sum_part(const layout_t *layout, const char *stretch, size_t size, uint32_t *checksum)
{
  const uLong own = crc32_z(0, (const Bytef *)stretch, layout->n * size);
  *checksum = (uint32_t)crc32_combine(own, 0, (z_off_t)((layout->n_global - layout->first - layout->n) * size));
  return cs_allreduce(checksum, 1, MPI_UINT32_T, MPI_BXOR);
}

static uint32_t sum_header(header_t header, const entry_t entries[])
{
  header.checksum = 0;
  return (uint32_t)crc32_z(crc32_z(0, (const Bytef *)&header, sizeof header), (const Bytef *)entries,
                           header.n_parts * sizeof *entries);
}

static cs_status_t collect(const checkpoint_t *k, const cs_state_part_t *part, size_t size, char *stretch)
{
  const layout_t *layout = &k->layouts[part->support];
  if (part->support == CS_ON_ALL)
    return cs_copy_bytes(NULL, stretch, part->values, layout->n * size);
  CS_SCRATCH(scratch, NULL);
  char *own, *arrived;
  CS_NEW(&scratch, own, (size_t)layout->route.n_sent * size);
  CS_NEW(&scratch, arrived, (size_t)layout->route.n_received * size);
  CS_TRY(cs_fetch(k->stream, own, part->values, (size_t)layout->route.n_sent * size));
  CS_TRY(cs_route_send(&layout->route, size, own, arrived));
  for (cs_lnum_t i = 0; i < layout->route.n_received; i++)
    if (layout->slots[i] >= 0)
      memcpy(stretch + (size_t)layout->slots[i] * size, arrived + (size_t)i * size, size);
  return CS_OK;
}

static cs_status_t deal_out(const checkpoint_t *k, const cs_state_part_t *part, size_t size, const char *stretch)
{
  const layout_t *layout = &k->layouts[part->support];
  if (part->support == CS_ON_ALL) {
    memcpy(part->values, stretch, layout->n * size);
    return cs_broadcast(part->values, size, 0);
  }
  CS_SCRATCH(scratch, NULL);
  char *own, *asked;
  CS_NEW(&scratch, own, (size_t)layout->route.n_sent * size);
  CS_NEW(&scratch, asked, (size_t)layout->route.n_received * size);
  for (cs_lnum_t i = 0; i < layout->route.n_received; i++)
    memcpy(asked + (size_t)i * size, stretch + (size_t)cs_face_of(layout->slots[i]) * size, size);
  CS_TRY(cs_route_reply(&layout->route, size, asked, own));
  return cs_fetch(k->stream, part->values, own, (size_t)layout->route.n_sent * size);
}

static cs_status_t save_part(const checkpoint_t *k, const cs_state_part_t *part, uint64_t *offset, entry_t *entry)
{
  CS_SCRATCH(scratch, NULL);
  const layout_t *layout = &k->layouts[part->support];
  const size_t size = (size_t)part->stride * sizeof *part->values;
  char *stretch;
  *entry = (entry_t){.support = part->support, .stride = (uint32_t)part->stride, .offset = *offset};
  snprintf(entry->name, sizeof entry->name, "%s", part->name);
  *offset += layout->n_global * size;
  CS_NEW(&scratch, stretch, layout->n * size);
  CS_TRY(collect(k, part, size, stretch));
  if (!cs_write_at(k->file, stretch, layout->n * size, entry->offset + layout->first * size))
    return cs_cannot_write(k->path);
  return sum_part(layout, stretch, size, &entry->checksum);
}

static cs_status_t save_draft(const char *path, const cs_case_t *c, cs_flow_t *flow, cs_stream_t *stream)
{
  const cs_path_t draft = cs_draft_of(path);
  if (cs_rank() == 0)
    unlink(draft.text);
  CS_TRY(cs_agree(CS_OK));
  CS_SCRATCH(scratch, NULL);
  CS_FILE(file, open(draft.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (file < 0)
    return cs_cannot_write(path);
  checkpoint_t k = {.path = path, .mesh = c->reader.mesh, .stream = stream, .file = file, .arena = &scratch};

  const cs_state_part_t *parts = NULL;
  header_t header = {
      .version = VERSION, .n_parts = flow ? (uint32_t)cs_flow_state(flow, &parts) : 0, .steady = c->flow.steady};
  memcpy(header.magic, magic, sizeof magic);
  if (flow) {
    CS_TRY(mark_mesh(k.mesh, &header.mesh));
    CS_TRY(plan_layouts(&k));
  }
  entry_t *entries;
  CS_NEW(&scratch, entries, header.n_parts);
  uint64_t offset = sizeof header + header.n_parts * sizeof *entries;
  for (uint32_t i = 0; i < header.n_parts; i++)
    CS_TRY(save_part(&k, &parts[i], &offset, &entries[i]));

  header.checksum = sum_header(header, entries);
  const bool written = cs_rank() > 0 || (cs_write_at(file, &header, sizeof header, 0) &&
                                         cs_write_at(file, entries, header.n_parts * sizeof *entries, sizeof header));
  return written && !fsync(file) ? CS_OK : cs_cannot_write(path);
}

cs_status_t cs_checkpoint_save(const char *path, const cs_case_t *c, cs_flow_t *flow, cs_stream_t *stream)
{
  const cs_status_t status = cs_agree(save_draft(path, c, flow, stream));
  return cs_agree(cs_rank() == 0 ? cs_draft_settle(path, status) : status);
}

static cs_status_t refuse_damaged(const checkpoint_t *k, const char *cause)
{
  return cs_fail(CS_ERROR_INPUT, "%s: the checkpoint is damaged: %s; restore a copy, or start again with --overwrite",
                 k->path, cause);
}

static cs_status_t read_bytes(const checkpoint_t *k, void *bytes, size_t size, uint64_t offset)
{
  return cs_read_at(k->file, bytes, size, offset) ? CS_OK
                                                  : refuse_damaged(k, errno ? strerror(errno) : "it is cut short");
}

static cs_status_t read_header(const checkpoint_t *k, header_t *header, entry_t **entries)
{
  CS_TRY(read_bytes(k, header, sizeof *header, 0));
  if (memcmp(header->magic, magic, sizeof magic) != 0)
    return refuse_damaged(k, "it does not start as one");
  if (header->version > VERSION)
    return cs_fail(CS_ERROR_INPUT,
                   "%s: the checkpoint's format is version %" PRIu32 ", newer than the %d that this Cellstride reads; "
                   "use the release that wrote it",
                   k->path, header->version, VERSION);
  if (header->n_parts > MAX_PARTS)
    return refuse_damaged(k, "it lists too many parts");
  CS_NEW(k->arena, *entries, header->n_parts);
  CS_TRY(read_bytes(k, *entries, header->n_parts * sizeof **entries, sizeof *header));
  return header->checksum == sum_header(*header, *entries) ? CS_OK : refuse_damaged(k, "its header fails its checksum");
}

static cs_status_t check_mesh(const checkpoint_t *k, const mesh_mark_t *saved)
{
  mesh_mark_t own;
  CS_TRY(mark_mesh(k->mesh, &own));
  double reach = 0;
  for (int i = 0; i < 3; i++)
    reach = fmax(reach, fmax(fabs(k->mesh->min[i]), fabs(k->mesh->max[i])));
  bool same = own.n_cells == saved->n_cells && own.n_faces == saved->n_faces && own.topology == saved->topology;
  for (int i = 0; i < 4; i++)
    same &= fabs(own.moments[i] - saved->moments[i]) <= 1e-12 * reach;
  if (same)
    return CS_OK;
  return cs_fail(CS_ERROR_INPUT,
                 "%s: the checkpoint is of another mesh, of %" PRIu64 " cells (the case's has %" PRIu64
                 "); put that mesh back, or start again with --overwrite",
                 k->path, saved->n_cells, own.n_cells);
}

static cs_status_t load_part(const checkpoint_t *k, const cs_state_part_t *part, uint32_t n_entries,
                             const entry_t entries[])
{
  const entry_t *entry = entries, *end = entries + n_entries;
  while (entry < end && strncmp(entry->name, part->name, sizeof entry->name) != 0)
    entry++;
  if (entry == end || entry->support != part->support || entry->stride != (uint32_t)part->stride)
    return cs_fail(CS_ERROR_INPUT, "%s: the checkpoint has no \"%s\"; a restart cannot add a field to the case",
                   k->path, part->name);

  CS_SCRATCH(scratch, NULL);
  const layout_t *layout = &k->layouts[part->support];
  const size_t size = (size_t)part->stride * sizeof *part->values;
  char *stretch;
  uint32_t checksum;
  CS_NEW(&scratch, stretch, layout->n * size);
  CS_TRY(read_bytes(k, stretch, layout->n * size, entry->offset + layout->first * size));
  CS_TRY(sum_part(layout, stretch, size, &checksum));
  if (checksum != entry->checksum)
    return refuse_damaged(k, "a field fails its checksum");
  return deal_out(k, part, size, stretch);
}

cs_status_t cs_checkpoint_load(const char *path, const cs_case_t *c, cs_flow_t *flow, cs_stream_t *stream)
{
  CS_SCRATCH(scratch, NULL);
  CS_FILE(file, open(path, O_RDONLY | O_CLOEXEC));
  if (file < 0)
    return cs_fail(CS_ERROR_INPUT, "%s: there is no checkpoint to restart from: %s", path, strerror(errno));
  checkpoint_t k = {.path = path, .mesh = c->reader.mesh, .stream = stream, .file = file, .arena = &scratch};
  header_t header;
  entry_t *entries;
  CS_TRY(read_header(&k, &header, &entries));
  if (header.n_parts == 0)
    return CS_OK;
  CS_TRY(check_mesh(&k, &header.mesh));
  if (header.steady != c->flow.steady)
    return cs_fail(CS_ERROR_INPUT, "%s: the checkpoint is of a %s run, and a restart cannot change that", path,
                   header.steady ? "steady" : "transient");

  const cs_state_part_t *parts;
  CS_TRY(plan_layouts(&k));
  for (int i = 0, n = cs_flow_state(flow, &parts); i < n; i++)
    CS_TRY(load_part(&k, &parts[i], header.n_parts, entries));
  CS_TRY(cs_agree(CS_OK));
  return cs_flow_resume(flow);
}
