#include "io/vtu.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/comm.h"
#include "io/file.h"
#include "io/format.h"
#include "rtc/text.h"

enum { POINTS, TYPES, CONNECTIVITY, OFFSETS, FACES, FACE_OFFSETS };
enum { VTK_LINE = 3, VTK_POLYGON = 7 };

// A rank's cells, listed as a mesh lists them.
typedef struct {
  cs_lnum_t n_vertices, n_cells;
  const cs_real_3_t *vertices;
  const uint8_t *shapes;
  const cs_lnum_t *start, *list;
} cells_t;

// Finds the place of this rank's n elements.
static cs_status_t share(cs_vtu_array_t *array, cs_gnum_t n)
{
  CS_SCRATCH(scratch, NULL);
  cs_gnum_t *first;
  CS_NEW(&scratch, first, cs_n_ranks() + 1);
  CS_TRY(cs_number_blocks(n, first));
  array->first = first[cs_rank()];
  array->n = n;
  array->n_global = first[cs_n_ranks()];
  return CS_OK;
}

static cs_status_t new_indices(cs_arena_t *arena, cs_vtu_array_t *array, bool wide)
{
  array->type = wide ? "Int64" : "Int32";
  array->stride = 1;
  array->size = wide ? sizeof(int64_t) : sizeof(int32_t);
  return cs_arena_new(arena, (int64_t)array->n, array->size, &array->elements);
}

// Before the array has elements, this only counts.
static void append(cs_vtu_array_t *array, cs_gnum_t index)
{
  if (array->elements && array->size == sizeof(int64_t))
    ((int64_t *)array->elements)[array->n] = (int64_t)index;
  else if (array->elements)
    ((int32_t *)array->elements)[array->n] = (int32_t)index;
  array->n++;
}

// VTK wants a polyhedron's vertices once each, and its faces in an array of their own.
static void list_polyhedron(const cs_lnum_t *list, cs_lnum_t cell, cs_lnum_t last_cell[], cs_vtu_array_t arrays[])
{
  const cs_lnum_t n_faces = *list++;
  append(&arrays[FACES], (cs_gnum_t)n_faces);
  for (cs_lnum_t f = 0; f < n_faces; f++) {
    const cs_lnum_t n = *list++;
    append(&arrays[FACES], (cs_gnum_t)n);
    for (const cs_lnum_t *end = list + n; list < end; list++) {
      append(&arrays[FACES], arrays[POINTS].first + (cs_gnum_t)*list);
      if (last_cell[*list] != cell)
        append(&arrays[CONNECTIVITY], arrays[POINTS].first + (cs_gnum_t)*list);
      last_cell[*list] = cell;
    }
  }
}

static cs_status_t list_cells(const cells_t *cells, cs_vtu_array_t *arrays)
{
  CS_SCRATCH(scratch, NULL);
  cs_lnum_t *last_cell; // by vertex
  CS_NEW(&scratch, last_cell, cells->n_vertices);
  memset(last_cell, -1, (size_t)cells->n_vertices * sizeof *last_cell);
  for (int i = CONNECTIVITY; i <= FACE_OFFSETS; i++)
    arrays[i].n = 0;
  for (cs_lnum_t c = 0; c < cells->n_cells; c++) {
    const bool polyhedron = cells->shapes[c] == CS_POLYHEDRON;
    if (polyhedron)
      list_polyhedron(cells->list + cells->start[c], c, last_cell, arrays);
    for (cs_lnum_t k = cells->start[c]; !polyhedron && k < cells->start[c + 1]; k++)
      append(&arrays[CONNECTIVITY], arrays[POINTS].first + (cs_gnum_t)cells->list[k]);
    append(&arrays[OFFSETS], arrays[CONNECTIVITY].first + arrays[CONNECTIVITY].n);
    append(&arrays[FACE_OFFSETS], polyhedron ? arrays[FACES].first + arrays[FACES].n : (cs_gnum_t)-1);
  }
  return CS_OK;
}

static cs_status_t make_grid(cs_arena_t *arena, const cells_t *cells, cs_vtu_grid_t *grid)
{
  *grid = (cs_vtu_grid_t){
      .arrays = {
          {"Float64", "points", 3, sizeof(cs_real_3_t), .n = (cs_gnum_t)cells->n_vertices, .elements = cells->vertices},
          {"UInt8", "types", 1, sizeof(uint8_t), .n = (cs_gnum_t)cells->n_cells, .elements = cells->shapes},
          {.name = "connectivity"},
          {.name = "offsets"},
          {.name = "faces"},
          {.name = "faceoffsets"}}};
  cs_vtu_array_t *arrays = grid->arrays;
  CS_TRY(list_cells(cells, arrays));
  bool wide = false;
  for (int i = 0; i < CS_VTU_MAX_GRID_ARRAYS; i++) {
    CS_TRY(share(&arrays[i], arrays[i].n));
    wide |= arrays[i].n_global > INT32_MAX;
  }
  grid->n_arrays = arrays[FACES].n_global > 0 ? CS_VTU_MAX_GRID_ARRAYS : FACES;
  for (int i = CONNECTIVITY; i < grid->n_arrays; i++)
    CS_TRY(new_indices(arena, &arrays[i], wide));
  return list_cells(cells, arrays);
}

cs_status_t cs_vtu_grid_of_cells(cs_arena_t *arena, const cs_mesh_t *mesh, cs_vtu_grid_t *grid)
{
  const cells_t cells = {mesh->n_vertices,  mesh->n_cells,           (const cs_real_3_t *)mesh->vertices,
                         mesh->cell_shapes, mesh->cell_vertex_start, mesh->cell_vertices};
  return make_grid(arena, &cells, grid);
}

static int compare_vertices(const void *a, const void *b)
{
  return *(const cs_lnum_t *)a - *(const cs_lnum_t *)b;
}

// Gives cells just those of the mesh's vertices that are listed, and renumbers the list.
static cs_status_t keep_used_vertices(cs_arena_t *arena, const cs_mesh_t *mesh, cs_lnum_t n_listed, cs_lnum_t list[],
                                      cells_t *cells)
{
  CS_SCRATCH(scratch, NULL);
  cs_lnum_t *used, n_used = 0;
  CS_NEW_COPY(&scratch, used, n_listed, list);
  qsort(used, (size_t)n_listed, sizeof *used, compare_vertices);
  for (cs_lnum_t k = 0; k < n_listed; k++)
    if (k == 0 || used[k] != used[k - 1])
      used[n_used++] = used[k];
  for (cs_lnum_t k = 0; k < n_listed; k++)
    list[k] = (cs_lnum_t)((cs_lnum_t *)bsearch(&list[k], used, (size_t)n_used, sizeof *used, compare_vertices) - used);

  cs_real_3_t *vertices;
  CS_NEW(arena, vertices, n_used);
  for (cs_lnum_t v = 0; v < n_used; v++)
    memcpy(vertices[v], mesh->vertices[used[v]], sizeof *vertices);
  cells->n_vertices = n_used;
  cells->vertices = (const cs_real_3_t *)vertices;
  return CS_OK;
}

cs_status_t cs_vtu_grid_of_boundary(cs_arena_t *arena, const cs_mesh_t *mesh, int boundary, cs_vtu_grid_t *grid)
{
  CS_SCRATCH(scratch, NULL);
  const cs_mesh_boundary_t *b = &mesh->boundaries[boundary];
  cs_lnum_t *start, *list, face_vertices[CS_MAX_FACE_VERTICES];
  uint8_t *shapes;
  CS_NEW_ZERO(&scratch, start, b->n_faces + 1);
  CS_NEW(arena, shapes, b->n_faces);
  for (cs_lnum_t i = 0; i < b->n_faces; i++) {
    const int n = cs_mesh_face_vertices(mesh, mesh->n_interior_faces + b->faces[i], face_vertices);
    start[i + 1] = start[i] + n;
    shapes[i] = n == 2 ? VTK_LINE : n == 3 ? CS_TRIANGLE : n == 4 ? CS_QUADRILATERAL : VTK_POLYGON;
  }
  const cs_lnum_t n_listed = start[b->n_faces];
  CS_NEW(&scratch, list, n_listed);
  for (cs_lnum_t i = 0; i < b->n_faces; i++) {
    const int n = cs_mesh_face_vertices(mesh, mesh->n_interior_faces + b->faces[i], face_vertices);
    memcpy(list + start[i], face_vertices, (size_t)n * sizeof *list);
  }

  cells_t cells = {.n_cells = b->n_faces, .shapes = shapes, .start = start, .list = list};
  CS_TRY(keep_used_vertices(arena, mesh, n_listed, list, &cells));
  CS_TRY(make_grid(arena, &cells, grid));
  grid->ids = b->faces;
  return CS_OK;
}

// In the file, an array's length in bytes comes before it.
static uint64_t span_of(const cs_vtu_array_t *array)
{
  return sizeof(uint64_t) + array->n_global * array->size;
}

static void print_arrays(FILE *file, const cs_vtu_array_t *array, int n, uint64_t *offset)
{
  for (; n > 0; n--, array++) {
    fprintf(file, "<DataArray type=\"%s\" Name=\"", array->type);
    cs_put_xml(file, array->name);
    fprintf(file, "\" NumberOfComponents=\"%d\" format=\"appended\" offset=\"%" PRIu64 "\"/>\n", array->stride,
            *offset);
    *offset += span_of(array);
  }
}

static cs_status_t print_header(cs_text_t *header, const cs_vtu_array_t arrays[], int n_grid_arrays, int n_fields)
{
  FILE *file = open_memstream(&header->data, &header->size);
  header->failed = !file;
  CS_TRY(cs_text_status(header));
  uint64_t offset = 0;
  fprintf(file,
          "<?xml version=\"1.0\"?>\n"
          "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n"
          "<UnstructuredGrid>\n<Piece NumberOfPoints=\"%" PRIu64 "\" NumberOfCells=\"%" PRIu64 "\">\n<Points>\n",
          arrays[POINTS].n_global, arrays[TYPES].n_global);
  print_arrays(file, arrays, 1, &offset);
  fputs("</Points>\n<Cells>\n", file);
  print_arrays(file, arrays + 1, n_grid_arrays - 1, &offset);
  fputs("</Cells>\n<CellData Vectors=\"velocity\" Scalars=\"pressure\">\n", file);
  print_arrays(file, arrays + n_grid_arrays, n_fields, &offset);
  fputs("</CellData>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_", file);
  header->failed = fclose(file);
  return cs_text_status(header);
}

static cs_status_t describe_field(cs_arena_t *arena, const cs_vtu_grid_t *grid, const cs_vtu_field_t *field,
                                  cs_vtu_array_t *array)
{
  const cs_vtu_array_t *cells = &grid->arrays[TYPES];
  const size_t size = (size_t)field->stride * sizeof(cs_real_t);
  *array = (cs_vtu_array_t){"Float64",    field->name, field->stride,   size,
                            cells->first, cells->n,    cells->n_global, field->values};
  if (!grid->ids)
    return CS_OK;
  char *gathered;
  CS_NEW(arena, gathered, cells->n * size);
  for (size_t i = 0; i < cells->n; i++)
    memcpy(gathered + i * size, field->values + (int64_t)grid->ids[i] * field->stride, size);
  array->elements = gathered;
  return CS_OK;
}

// Joins short writes that follow each other, as those of a boundary's file do.
typedef struct {
  int file;
  uint64_t at;
  size_t size;
  char bytes[1 << 16];
} batch_t;

static bool flush(batch_t *batch)
{
  const size_t size = batch->size;
  batch->size = 0;
  return cs_write_at(batch->file, batch->bytes, size, batch->at);
}

static bool put(batch_t *batch, const void *bytes, size_t size, uint64_t at)
{
  if ((at != batch->at + batch->size || batch->size + size > sizeof batch->bytes) && !flush(batch))
    return false;
  if (size > sizeof batch->bytes)
    return cs_write_at(batch->file, bytes, size, at);
  batch->at = at - batch->size;
  memcpy(batch->bytes + batch->size, bytes, size);
  batch->size += size;
  return true;
}

// No rank may empty the file, which the others are writing, so what an earlier one left beyond the end is cut off.
static bool write_all(int file, bool is_rank_0, const cs_text_t *header, int n_arrays, const cs_vtu_array_t arrays[])
{
  static const char footer[] = "\n</AppendedData>\n</VTKFile>\n";
  batch_t batch = {.file = file};
  bool written = !is_rank_0 || put(&batch, header->data, header->size, 0);
  uint64_t at = header->size;
  for (const cs_vtu_array_t *array = arrays; written && array < arrays + n_arrays; at += span_of(array++)) {
    const uint64_t length = array->n_global * array->size;
    written = (!is_rank_0 || put(&batch, &length, sizeof length, at)) &&
              put(&batch, array->elements, array->n * array->size, at + sizeof length + array->first * array->size);
  }
  const off_t end = (off_t)(at + strlen(footer));
  return written && (!is_rank_0 || put(&batch, footer, strlen(footer), at)) && flush(&batch) &&
         (!is_rank_0 || lseek(file, 0, SEEK_END) == end || !ftruncate(file, end));
}

cs_status_t cs_vtu_write(const char *path, bool is_rank_0, const cs_vtu_grid_t *grid, int n_fields,
                         const cs_vtu_field_t fields[])
{
  if (!is_rank_0 && grid->arrays[POINTS].n == 0)
    return CS_OK;
  CS_SCRATCH(scratch, NULL);
  CS_TEXT(header);
  cs_vtu_array_t *arrays;
  CS_NEW(&scratch, arrays, grid->n_arrays + n_fields);
  memcpy(arrays, grid->arrays, (size_t)grid->n_arrays * sizeof *arrays);
  for (int i = 0; i < n_fields; i++)
    CS_TRY(describe_field(&scratch, grid, &fields[i], &arrays[grid->n_arrays + i]));
  CS_TRY(print_header(&header, arrays, grid->n_arrays, n_fields));

  const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0)
    return cs_cannot_write(path);
  const bool written = write_all(file, is_rank_0, &header, grid->n_arrays + n_fields, arrays);
  return !close(file) && written ? CS_OK : cs_cannot_write(path);
}
