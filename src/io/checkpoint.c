#include "io/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/comm.h"
#include "base/node.h"

enum { VERSION = 1, MAX_PARTS = 1 << 16, EARLY_BYTES = 1 << 20 };
static const char magic[8] = "CSTRIDE\n";

typedef struct {
  char magic[8];
  uint32_t version;
  uint32_t checksum; // of the header, with zero here, and the entries
  uint32_t n_parts;
  uint32_t steady;
  cs_mesh_mark_t mesh;
} header_t;

typedef struct {
  char name[108];
  uint32_t support, stride;
  uint32_t checksum;
  uint64_t offset;
} entry_t;

_Static_assert(sizeof(header_t) == 80 && sizeof(entry_t) == 128 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "the structs are the file's bytes");

// The file while it is open, and room for any one part.
typedef struct {
  const cs_checkpoint_t *checkpoint;
  const char *path;
  int file;
  cs_real_t *spare, *stretch;
} transfer_t;

// The finaliser of SplitMix64.
static uint64_t mix(uint64_t bits)
{
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

static cs_status_t mark_mesh(const cs_mesh_t *mesh, cs_mesh_mark_t *mark)
{
  *mark = (cs_mesh_mark_t){.n_cells = mesh->n_global_cells, .n_faces = mesh->n_global_faces};
  for (cs_lnum_t f = 0; f < mesh->n_faces; f++) {
    const cs_lnum_t *cells = mesh->face_cells[f];
    if (cs_answers_for(mesh, f))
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

static cs_status_t plan(cs_checkpoint_t *checkpoint)
{
  if (checkpoint->planned)
    return CS_OK;
  const cs_mesh_t *mesh = checkpoint->c->reader.mesh;
  CS_TRY(mark_mesh(mesh, &checkpoint->mark));
  for (cs_state_support_t support = CS_ON_CELLS; support <= CS_ON_ALL; support++)
    CS_TRY(cs_layout_plan(&checkpoint->arena, mesh, support, &checkpoint->layouts[support]));
  checkpoint->planned = true;
  return CS_OK;
}

static cs_status_t make_room(cs_arena_t *arena, int n_parts, const cs_state_part_t parts[], transfer_t *k)
{
  int64_t n = 0;
  for (int i = 0; i < n_parts; i++) {
    const cs_layout_t *layout = &k->checkpoint->layouts[parts[i].support];
    n = (int64_t)fmax((double)n, fmax((double)layout->n, layout->route.n_sent) * parts[i].stride);
  }
  CS_NEW(arena, k->spare, k->checkpoint->stream->on_gpu ? n : 0);
  CS_NEW(arena, k->stretch, n);
  return CS_OK;
}

typedef struct {
  const Bytef *bytes;
  int64_t n_to_end; // of the part
  atomic_uint checksum;
} sum_t;

static void sum_range(void *context, int64_t begin, int64_t end)
{
  sum_t *sum = context;
  const uLong own = crc32_z(0, sum->bytes + begin, (size_t)(end - begin));
  sum->checksum ^= (uint32_t)crc32_combine(own, 0, sum->n_to_end - end);
}

// The CRC-32 of a whole part: each thread's on each rank, moved on by the bytes that follow, and all of them added.
static cs_status_t sum_part(const cs_layout_t *layout, const void *stretch, size_t size, uint32_t *checksum)
{
  sum_t sum = {stretch, .n_to_end = (int64_t)((layout->n_global - layout->first) * size)};
  cs_share_out((int64_t)(layout->n * size), 1, sum_range, &sum);
  *checksum = sum.checksum;
  return cs_allreduce(checksum, 1, MPI_UINT32_T, MPI_BXOR);
}

static uint32_t sum_header(header_t header, const entry_t entries[])
{
  header.checksum = 0;
  return (uint32_t)crc32_z(crc32_z(0, (const Bytef *)&header, sizeof header), (const Bytef *)entries,
                           header.n_parts * sizeof *entries);
}

// The disk starts on each part while the next is put in order.
static cs_status_t save_part(const transfer_t *k, const cs_state_part_t *part, uint64_t *offset, entry_t *entry)
{
  const cs_layout_t *layout = &k->checkpoint->layouts[part->support];
  const size_t size = (size_t)part->stride * sizeof *part->values, n_bytes = layout->n * size;
  const uint64_t at = *offset + layout->first * size;
  *entry = (entry_t){.support = part->support, .stride = (uint32_t)part->stride, .offset = *offset};
  snprintf(entry->name, sizeof entry->name, "%s", part->name);
  *offset += layout->n_global * size;
  CS_TRY(cs_layout_collect(layout, k->checkpoint->stream, part, k->spare, k->stretch));
  if (!cs_write_at(k->file, k->stretch, n_bytes, at))
    return cs_cannot_write(k->path);
  if (n_bytes >= EARLY_BYTES)
    sync_file_range(k->file, (off_t)at, (off_t)n_bytes, SYNC_FILE_RANGE_WRITE);
  return sum_part(layout, k->stretch, size, &entry->checksum);
}

static cs_status_t save_draft(cs_checkpoint_t *checkpoint, bool with_state)
{
  const char *path = checkpoint->path.text;
  const cs_path_t draft = cs_draft_of(path);
  if (cs_rank() == 0)
    unlink(draft.text);
  CS_TRY(with_state ? plan(checkpoint) : CS_OK);
  CS_TRY(cs_agree(CS_OK));
  CS_FILE(file, open(draft.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (file < 0)
    return cs_cannot_write(path);

  CS_SCRATCH(scratch, NULL);
  transfer_t k = {checkpoint, path, .file = file};
  const cs_state_part_t *parts = NULL;
  const int n_parts = with_state ? cs_flow_state(checkpoint->flow, &parts) : 0;
  entry_t *entries;
  CS_NEW(&scratch, entries, n_parts);
  CS_TRY(make_room(&scratch, n_parts, parts, &k));
  header_t header = {
      .version = VERSION, .n_parts = (uint32_t)n_parts, .steady = checkpoint->c->flow.steady, .mesh = checkpoint->mark};
  uint64_t offset = sizeof header + header.n_parts * sizeof *entries;
  for (int i = 0; i < n_parts; i++)
    CS_TRY(save_part(&k, &parts[i], &offset, &entries[i]));

  memcpy(header.magic, magic, sizeof magic);
  header.checksum = sum_header(header, entries);
  const bool written = cs_rank() > 0 || (cs_write_at(file, &header, sizeof header, 0) &&
                                         cs_write_at(file, entries, header.n_parts * sizeof *entries, sizeof header));
  return written && (!with_state || !fsync(file)) ? CS_OK : cs_cannot_write(path);
}

cs_status_t cs_checkpoint_save(cs_checkpoint_t *checkpoint, bool with_state)
{
  const cs_status_t status = cs_agree(save_draft(checkpoint, with_state));
  return cs_agree(cs_rank() == 0 ? cs_draft_settle(checkpoint->path.text, status) : status);
}

static cs_status_t refuse_damaged(const transfer_t *k, const char *cause)
{
  return cs_fail(CS_ERROR_INPUT, "%s: the checkpoint is damaged: %s; restore a copy, or start again with --overwrite",
                 k->path, cause);
}

static cs_status_t read_bytes(const transfer_t *k, void *bytes, size_t size, uint64_t offset)
{
  return cs_read_at(k->file, bytes, size, offset) ? CS_OK
                                                  : refuse_damaged(k, errno ? strerror(errno) : "it is cut short");
}

static cs_status_t read_header(const transfer_t *k, cs_arena_t *arena, header_t *header, entry_t **entries)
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
  CS_NEW(arena, *entries, header->n_parts);
  CS_TRY(read_bytes(k, *entries, header->n_parts * sizeof **entries, sizeof *header));
  return header->checksum == sum_header(*header, *entries) ? CS_OK : refuse_damaged(k, "its header fails its checksum");
}

static cs_status_t check_mesh(const cs_checkpoint_t *checkpoint, const cs_mesh_mark_t *saved)
{
  const cs_mesh_t *mesh = checkpoint->c->reader.mesh;
  const cs_mesh_mark_t own = checkpoint->mark;
  double reach = 0;
  for (int i = 0; i < 3; i++)
    reach = fmax(reach, fmax(fabs(mesh->min[i]), fabs(mesh->max[i])));
  bool same = own.n_cells == saved->n_cells && own.n_faces == saved->n_faces && own.topology == saved->topology;
  for (int i = 0; i < 4; i++)
    same &= fabs(own.moments[i] - saved->moments[i]) <= 1e-12 * reach;
  if (same)
    return CS_OK;
  return cs_fail(CS_ERROR_INPUT,
                 "%s: the checkpoint is of another mesh, of %" PRIu64 " cells (the case's has %" PRIu64
                 "); put that mesh back, or start again with --overwrite",
                 checkpoint->path.text, saved->n_cells, own.n_cells);
}

static cs_status_t load_part(const transfer_t *k, const cs_state_part_t *part, uint32_t n_entries,
                             const entry_t entries[])
{
  const entry_t *entry = entries, *end = entries + n_entries;
  while (entry < end && strncmp(entry->name, part->name, sizeof entry->name) != 0)
    entry++;
  if (entry == end || entry->support != part->support || entry->stride != (uint32_t)part->stride)
    return cs_fail(CS_ERROR_INPUT, "%s: the checkpoint has no \"%s\"; a restart cannot add a field to the case",
                   k->path, part->name);

  const cs_layout_t *layout = &k->checkpoint->layouts[part->support];
  const size_t size = (size_t)part->stride * sizeof *part->values;
  uint32_t checksum;
  CS_TRY(read_bytes(k, k->stretch, layout->n * size, entry->offset + layout->first * size));
  CS_TRY(sum_part(layout, k->stretch, size, &checksum));
  if (checksum != entry->checksum)
    return refuse_damaged(k, "a field fails its checksum");
  return cs_layout_deal(layout, k->checkpoint->stream, part, k->spare, k->stretch);
}

cs_status_t cs_checkpoint_load(cs_checkpoint_t *checkpoint)
{
  const char *path = checkpoint->path.text;
  CS_FILE(file, open(path, O_RDONLY | O_CLOEXEC));
  if (file < 0)
    return cs_fail(CS_ERROR_INPUT, "%s: there is no checkpoint to restart from: %s", path, strerror(errno));
  CS_SCRATCH(scratch, NULL);
  transfer_t k = {checkpoint, path, .file = file};
  header_t header;
  entry_t *entries;
  CS_TRY(read_header(&k, &scratch, &header, &entries));
  if (header.n_parts == 0)
    return CS_OK;
  CS_TRY(plan(checkpoint));
  CS_TRY(check_mesh(checkpoint, &header.mesh));
  if (header.steady != checkpoint->c->flow.steady)
    return cs_fail(CS_ERROR_INPUT, "%s: the checkpoint is of a %s run, and a restart cannot change that", path,
                   header.steady ? "steady" : "transient");

  const cs_state_part_t *parts;
  const int n_parts = cs_flow_state(checkpoint->flow, &parts);
  CS_TRY(make_room(&scratch, n_parts, parts, &k));
  for (int i = 0; i < n_parts; i++)
    CS_TRY(load_part(&k, &parts[i], header.n_parts, entries));
  CS_TRY(cs_agree(CS_OK));
  return cs_flow_resume(checkpoint->flow);
}
