// Reads an OpenFOAM polyMesh. Each face is dealt to the ranks of its owner and its neighbour, which make the cells.
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mesh/deal.h"
#include "mesh/foam_file.h"
#include "mesh/mesh.h"
#include "mesh/polyhedra.h"

enum { POINTS, SIDES, N_HANDS };
enum { SIDE_BYTES = 68 }; // the record of a triangle, and what sorts it

typedef struct {
  int64_t start, n;
  char partner[CS_MAX_NAME];
} range_t;

typedef struct {
  cs_input_t *input;
  cs_dealer_t *dealer;
  char folder[PATH_MAX];
  cs_buffer_t ranges; // by patch
  int64_t n_points;
} foam_t;

typedef union {
  cs_element_t element;
  char room[sizeof(cs_element_t) + CS_MAX_FACE_VERTICES * sizeof(int64_t)];
} record_t;

_Static_assert(sizeof(record_t) <= CS_MAX_RECORD, "a face must fit in a message");

static cs_status_t find_folder(foam_t *foam)
{
  static const char *const inside[] = {"/constant/polyMesh", "/polyMesh", ""};
  const char *path = foam->input->name;
  for (size_t i = 0; i < sizeof inside / sizeof *inside; i++) {
    snprintf(foam->folder, sizeof foam->folder, "%s%s", path, inside[i]);
    if (cs_foam_has(foam->folder, "points") || cs_foam_has(foam->folder, "faces"))
      return CS_OK;
  }
  return cs_fail(CS_ERROR_INPUT,
                 "%s: there is no polyMesh in this folder or its constant/polyMesh; has the case been meshed?", path);
}

static void set_type(cs_patch_t *patch, const char *type)
{
  static const struct {
    const char *type;
    cs_patch_kind_t kind;
  } kinds[] = {{"wall", CS_PATCH_WALL},         {"mappedWall", CS_PATCH_WALL},
               {"symmetry", CS_PATCH_SYMMETRY}, {"symmetryPlane", CS_PATCH_SYMMETRY},
               {"wedge", CS_PATCH_WEDGE},       {"empty", CS_PATCH_EMPTY},
               {"cyclic", CS_PATCH_PERIODIC},   {"cyclicSlip", CS_PATCH_PERIODIC}};
  static const char *const interfaces[] = {"AMI", "ACMI", "nonConformal", "TransformCyclic",
                                           "ggi", "Ggi",  "mixingPlane",  "overset"};
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
    if (!strcmp(type, kinds[i].type))
      patch->kind = kinds[i].kind;
  for (size_t i = 0; i < sizeof interfaces / sizeof *interfaces; i++)
    patch->non_conformal |= strstr(type, interfaces[i]) != NULL;
}

// -1 unless it is a whole number.
static int64_t to_count(const char *word)
{
  char *end;
  const int64_t count = strtoll(word, &end, 10);
  return end == word || *end || count > INT64_MAX / 4 ? -1 : count;
}

static cs_status_t add_patch(foam_t *foam, cs_scan_t *scan, const cs_patch_t *patch, const range_t *range)
{
  if (CS_COUNT(foam->ranges, range_t) == CS_MAX_PATCHES)
    return cs_scan_fail(scan, "there are more than %d patches", CS_MAX_PATCHES);
  if (cs_input_find_patch(foam->input, patch->name) >= 0)
    return cs_scan_fail(scan, "there are two patches named \"%s\"", patch->name);
  CS_TRY(cs_input_add_patch(foam->input, patch->name));
  *cs_input_patch(foam->input, CS_COUNT(foam->ranges, range_t)) = *patch;
  return cs_buffer_append(&foam->ranges, range, sizeof *range);
}

// Before version 2.0 a cyclic patch held both sides, one after the other.
static cs_status_t add_halves(foam_t *foam, cs_scan_t *scan, const cs_patch_t *whole, const range_t *range)
{
  for (int half = 0; half < 2; half++) {
    cs_patch_t patch = *whole;
    range_t part = {.start = range->start + half * (range->n / 2), .n = (range->n + half) / 2};
    snprintf(patch.name, sizeof patch.name, "%.230s_half%d", whole->name, half);
    snprintf(part.partner, sizeof part.partner, "%.230s_half%d", whole->name, !half);
    CS_TRY(add_patch(foam, scan, &patch, &part));
  }
  return CS_OK;
}

static cs_status_t read_patch(foam_t *foam, cs_foam_file_t *file)
{
  cs_scan_t *scan = &file->scan;
  cs_patch_t patch = {0};
  range_t range = {.start = -1, .n = -1};
  char key[CS_MAX_NAME], value[CS_MAX_NAME];
  cs_scan_word(scan, patch.name);
  cs_scan_expect(scan, "{");
  while (cs_foam_entry(file, key, value))
    if (!strcmp(key, "type") && !strncmp(value, "processor", strlen("processor")))
      cs_scan_fail(scan, "this is one processor's part of a mesh; give the whole, as reconstructParMesh makes it");
    else if (!strcmp(key, "type"))
      set_type(&patch, value);
    else if (!strcmp(key, "nFaces"))
      range.n = to_count(value);
    else if (!strcmp(key, "startFace"))
      range.start = to_count(value);
    else if (!strcmp(key, "neighbourPatch"))
      snprintf(range.partner, sizeof range.partner, "%s", value);
    else if (!strcmp(key, "transform") || !strcmp(key, "transformType"))
      patch.rotational = !strcmp(value, "rotational");
  if (range.n < 0 || range.start < 0)
    cs_scan_fail(scan, "the patch \"%s\" needs a whole number for nFaces and for startFace", patch.name);
  CS_TRY(scan->status);
  return patch.kind == CS_PATCH_PERIODIC && !range.partner[0] ? add_halves(foam, scan, &patch, &range)
                                                              : add_patch(foam, scan, &patch, &range);
}

static cs_status_t read_boundary(foam_t *foam)
{
  CS_FOAM_FILE(file);
  CS_TRY(cs_foam_open(&file, foam->folder, "boundary"));
  file.scan.places = CS_PLACE_LINE; // it is text whatever its header says
  for (cs_foam_list_t list = cs_foam_list(&file); cs_foam_more(&list);)
    CS_TRY(read_patch(foam, &file));
  CS_TRY(cs_foam_finish(&file));

  const range_t *ranges = foam->ranges.data;
  for (int p = 0; p < CS_COUNT(foam->ranges, range_t); p++) {
    cs_patch_t *patch = cs_input_patch(foam->input, p);
    if (patch->kind != CS_PATCH_PERIODIC)
      continue;
    const int other = patch->partner = cs_input_find_patch(foam->input, ranges[p].partner);
    if (other < 0 || other == p || cs_input_patch(foam->input, other)->kind != CS_PATCH_PERIODIC ||
        strcmp(ranges[other].partner, patch->name) != 0)
      return cs_fail(CS_ERROR_INPUT,
                     "%s: the neighbourPatch of \"%s\", \"%s\", is not another cyclic patch that names it back",
                     file.scan.name, patch->name, ranges[p].partner);
  }
  return CS_OK;
}

// 0 if the list does not say, or is not written out.
static cs_status_t read_length(const foam_t *foam, const char *name, double *length)
{
  CS_FOAM_FILE(file);
  CS_TRY(cs_foam_open(&file, foam->folder, name));
  const cs_foam_list_t list = cs_foam_list(&file);
  *length = list.uniform || list.n < 0 ? 0 : (double)list.n;
  return file.scan.status;
}

// Faces outnumber points by two for each hexahedron or prism, and by less for other cells. Where points are more than
// half as many, the cells are polyhedra, whose lists have each point twelve times.
static cs_status_t require_room(const foam_t *foam)
{
  double n_points, n_faces;
  CS_TRY(read_length(foam, "points", &n_points));
  CS_TRY(read_length(foam, "owner", &n_faces));
  cs_mesh_size_t size = {.n_vertices = n_points, .n_cells = fmax(n_faces - n_points, 0) / 2, .n_sides = 2 * n_faces};
  double n_boundary_faces = 0;
  for (int p = 0; p < CS_COUNT(foam->ranges, range_t); p++) {
    const double n = (double)((const range_t *)foam->ranges.data)[p].n;
    n_boundary_faces += n;
    size.n_sides -= cs_patch_is_empty(foam->input, p) ? 2 * n : n;
  }
  size.n_words = n_points - n_boundary_faces > n_faces / 2 ? 12 * (n_points - n_boundary_faces) : 8 * size.n_cells;
  size.bytes_read = n_points * sizeof(cs_vertex_t) + size.n_sides * SIDE_BYTES + size.n_words * sizeof(int64_t);
  return cs_room_require(&foam->input->room, foam->input->name, size);
}

static cs_status_t read_points(foam_t *foam)
{
  CS_FOAM_FILE(file);
  CS_TRY(cs_foam_open(&file, foam->folder, "points"));
  for (cs_foam_list_t list = cs_foam_list(&file); cs_foam_more(&list);) {
    cs_vertex_t vertex = {.id = (cs_gnum_t)foam->n_points++};
    if (file.real_size == 0)
      cs_scan_expect(&file.scan, "(");
    cs_scan_point(&file.scan, file.real_size, vertex.point);
    if (file.real_size == 0)
      cs_scan_expect(&file.scan, ")");
    if (list.uniform)
      cs_scan_fail(&file.scan, "expected a list of points");
    CS_TRY(cs_deal(foam->dealer, POINTS, vertex.id, &vertex, sizeof vertex));
  }
  return cs_foam_finish(&file);
}

// The lists that are read side by side. A compact list of faces is two, of offsets and of points, in one file.
typedef struct {
  cs_foam_file_t files[4];
  cs_foam_list_t owners, neighbours, faces, points;
  bool compact;
  int64_t face, offset;
  int patch;
} faces_t;

static cs_status_t open_faces(const foam_t *foam, faces_t *f)
{
  static const char *const names[] = {"owner", "neighbour", "faces", "faces"};
  cs_foam_list_t *const lists[] = {&f->owners, &f->neighbours, &f->faces, &f->points};
  for (int i = 0; i < 3 + f->compact; i++) {
    CS_TRY(cs_foam_open(&f->files[i], foam->folder, names[i]));
    *lists[i] = cs_foam_list(&f->files[i]);
    CS_TRY(f->files[i].scan.status);
    f->compact = strstr(f->files[2].class_name, "Compact") != NULL;
  }
  if (!f->compact)
    return CS_OK;
  while (cs_foam_label(&f->points, &f->offset) && !f->points.uniform)
    continue;
  f->points = cs_foam_list(&f->files[3]);
  CS_TRY(f->files[3].scan.status);
  cs_foam_label(&f->faces, &f->offset);
  return f->files[2].scan.status;
}

// Sets n_words to 0 after the last face.
static cs_status_t read_face(const foam_t *foam, faces_t *f, cs_element_t *face)
{
  cs_scan_t *scan = &f->files[2 + f->compact].scan;
  int64_t end = 0, point;
  face->n_words = 0;
  if (f->compact ? !cs_foam_label(&f->faces, &end) : !cs_foam_more(&f->faces))
    return f->files[2].scan.status;
  if (!f->compact)
    f->points = cs_foam_list(&f->files[2]);
  while ((!f->compact || f->offset < end) && cs_foam_label(&f->points, &point)) {
    if (point < 0 || point >= foam->n_points)
      return cs_scan_fail(scan, "face %" PRId64 " has point %" PRId64 ", which does not exist; there are %" PRId64,
                          f->face, point, foam->n_points);
    if (face->n_words == CS_MAX_FACE_VERTICES)
      return cs_scan_fail(scan, "face %" PRId64 " has more than %d points", f->face, CS_MAX_FACE_VERTICES);
    face->words[face->n_words++] = point;
    f->offset += f->compact;
  }
  if (face->n_words < 3 || (f->compact && f->offset != end))
    return cs_scan_fail(scan, "face %" PRId64 " has too few points", f->face);
  return scan->status;
}

// Patches take up the faces after the interior ones, in order.
static int16_t find_patch(const foam_t *foam, faces_t *f)
{
  const range_t *ranges = foam->ranges.data;
  const int n = CS_COUNT(foam->ranges, range_t);
  while (f->patch < n && (ranges[f->patch].n == 0 || f->face == ranges[f->patch].start + ranges[f->patch].n))
    f->patch++;
  return (int16_t)(f->patch < n && f->face >= ranges[f->patch].start ? f->patch : -1);
}

static cs_status_t read_cells_of_face(const foam_t *foam, faces_t *f, int patch, int64_t cells[2])
{
  cs_scan_t *owners = &f->files[0].scan, *neighbours = &f->files[1].scan;
  if (!cs_foam_label(&f->owners, &cells[0]) || cells[0] < 0)
    return cs_scan_fail(owners, "face %" PRId64 " has no owner", f->face);
  if (!cs_foam_label(&f->neighbours, &cells[1]))
    cells[1] = -1;
  if (cells[1] == cells[0] || cells[1] < -1)
    return cs_scan_fail(neighbours, "cell %" PRId64 " cannot be the neighbour of face %" PRId64, cells[1], f->face);
  CS_TRY(neighbours->status);
  if ((patch < 0) == (cells[1] < 0))
    return cs_fail(CS_ERROR_INPUT, "%s/boundary: face %" PRId64 " %s; check nFaces and startFace", foam->folder,
                   f->face, patch < 0 ? "has no neighbour, but is in no patch" : "is in a patch, but has a neighbour");
  return CS_OK;
}

static void reverse(cs_element_t *face)
{
  for (int i = 1, j = face->n_words - 1; i < j; i++, j--) {
    const int64_t first = face->words[i];
    face->words[i] = face->words[j];
    face->words[j] = first;
  }
}

static cs_status_t finish_faces(const foam_t *foam, faces_t *f)
{
  cs_foam_list_t *const lists[] = {&f->owners, &f->neighbours, &f->points};
  for (int i = 0; i < 2 + f->compact; i++)
    if (cs_foam_more(lists[i]))
      return cs_scan_fail(&lists[i]->file->scan, "the list goes on after the last of the %" PRId64 " faces", f->face);
  for (int i = 0; i < 3 + f->compact; i++)
    CS_TRY(cs_foam_finish(&f->files[i]));
  find_patch(foam, f);
  if (f->patch < CS_COUNT(foam->ranges, range_t))
    return cs_fail(CS_ERROR_INPUT,
                   "%s/boundary: the patch \"%s\" overlaps another, or goes beyond the %" PRId64 " faces", foam->folder,
                   cs_input_patch(foam->input, f->patch)->name, f->face);
  return CS_OK;
}

static cs_status_t deal_faces(const foam_t *foam, faces_t *f)
{
  record_t record = {0};
  cs_element_t *side = &record.element;
  CS_TRY(open_faces(foam, f));
  for (;; f->face++) {
    int64_t cells[2] = {0};
    CS_TRY(read_face(foam, f, side));
    if (side->n_words == 0)
      return finish_faces(foam, f);
    side->patch = find_patch(foam, f);
    CS_TRY(read_cells_of_face(foam, f, side->patch, cells));
    for (int i = 0; i < 2 && cells[i] >= 0; i++, reverse(side)) {
      side->id = (cs_gnum_t)cells[i];
      CS_TRY(cs_deal(foam->dealer, SIDES, side->id, side, cs_element_size(side)));
    }
  }
}

static cs_status_t read_files(cs_dealer_t *dealer, void *context)
{
  foam_t *foam = context;
  foam->dealer = dealer;
  CS_TRY(find_folder(foam));
  CS_TRY(read_boundary(foam));
  CS_TRY(require_room(foam));
  CS_TRY(read_points(foam));
  faces_t faces = {0};
  const cs_status_t status = deal_faces(foam, &faces);
  for (int i = 0; i < 4; i++)
    cs_foam_close(&faces.files[i]);
  return status;
}

cs_status_t cs_read_foam(const char *path, cs_input_t *input)
{
  *input = (cs_input_t){.name = path, .room = input->room, .dimension = 3, .oriented = true, .declared = true};
  CS_BUFFER(sides);
  foam_t foam = {.input = input};
  const cs_status_t status = cs_deal_out(N_HANDS, (cs_buffer_t *[]){&input->vertices, &sides}, read_files, &foam);
  cs_buffer_clear(&foam.ranges);
  CS_TRY(status);
  CS_TRY(cs_input_share_patches(input));
  return cs_gather_polyhedra(&sides, input);
}
