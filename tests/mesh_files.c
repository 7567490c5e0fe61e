#include "mesh_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

typedef struct {
  gzFile file;
  form_t form;
} out_t;

static out_t begin(const char *path, form_t form)
{
  const out_t out = {gzopen(path, form.zipped ? "wb" : "wbT"), form};
  if (!out.file)
    abort();
  return out;
}

static void put_raw(out_t out, const void *value, int size)
{
  for (int i = 0; i < size; i++)
    gzputc(out.file, ((const unsigned char *)value)[out.form.swapped ? size - 1 - i : i]);
}

static void put_list(out_t out, int size, size_t n, const int64_t values[])
{
  for (size_t i = 0; i < n; i++)
    if (!out.form.binary)
      gzprintf(out.file, "%lld ", (long long)values[i]);
    else
      put_raw(out, size == 4 ? (const void *)&(int32_t){(int32_t)values[i]} : &values[i], size);
}

#define PUT(out, size, ...) \
  put_list(out, size, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), (int64_t[]){__VA_ARGS__})

static void put_reals(out_t out, int size, int n, const double values[])
{
  for (int i = 0; i < n; i++)
    if (!out.form.binary)
      gzprintf(out.file, "%.17g ", values[i]);
    else
      put_raw(out, size == 4 ? (const void *)&(float){(float)values[i]} : &values[i], size);
}

static void put_text(out_t out, const char *text)
{
  if (!out.form.binary)
    gzputs(out.file, text);
}

enum { N_NODES = 12, N_ELEMENTS = 7 };
static const int64_t tags[N_NODES] = {10, 11, 12, 13, 9, 8, 7, 6, 2000000000, 500, 77, 78};
static const double nodes[N_NODES][3] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0},     {0, 1, 0},    {0, 0, 1}, {1, 0, 1},
                                         {1, 1, 1}, {0, 1, 1}, {0.5, 0.5, 2}, {0.5, -1, 1}, {2, 0, 0}, {2, 1, 0}};
static const struct {
  int dimension, type, n_groups, groups[2], n_nodes, nodes[8];
} elements[N_ELEMENTS] = {
    {3, 5, 2, {1, 2}, 8, {0, 1, 2, 3, 4, 5, 6, 7}},
    {0, 15, 1, {1}, 1, {0}},
    {2, 3, 2, {1, 7}, 4, {0, 1, 2, 3}},
    {2, 3, 1, {2}, 4, {4, 5, 6, 7}},
    {3, 7, 1, {1}, 5, {7, 6, 5, 4, 8}},
    {3, 4, 1, {1}, 4, {4, 5, 8, 9}},
    {3, 6, 1, {1}, 6, {1, 10, 5, 2, 11, 6}},
};

static void put_element_nodes(out_t out, int size, int e)
{
  for (int i = 0; i < elements[e].n_nodes; i++)
    PUT(out, size, tags[elements[e].nodes[i]]);
  put_text(out, "\r\n");
}

static void write_version_2(out_t out)
{
  const char *section = out.form.parametric ? "ParametricNodes" : "Nodes";
  gzprintf(out.file, "$%s\n%d\n", section, N_NODES);
  for (int v = 0; v < N_NODES; v++) {
    PUT(out, 4, tags[v]);
    put_reals(out, 8, 3, nodes[v]);
    if (out.form.parametric) {
      PUT(out, 4, v % 4, 1);
      put_reals(out, 8, v % 4 % 3, nodes[v]);
    }
    put_text(out, "\n");
  }
  gzprintf(out.file, "\n$End%s\n$Elements\n%d\n", section, N_ELEMENTS + 2);
  for (int e = 0; e < N_ELEMENTS; e++)
    for (int g = 0; g < elements[e].n_groups; g++) {
      if (out.form.binary)
        PUT(out, 4, elements[e].type, 1, 2, 50 - e);
      else
        PUT(out, 4, 50 - e, elements[e].type, 2);
      PUT(out, 4, elements[e].groups[g], e + 1);
      put_element_nodes(out, 4, e);
    }
}

// Each element is an entity.
static void write_entities(out_t out)
{
  const int size = out.form.size;
  gzputs(out.file, "$Entities\n");
  PUT(out, size, 1, 0, 2, 4);
  for (int dimension = 0; dimension <= 3; dimension++)
    for (int e = 0; e < N_ELEMENTS; e++)
      if (elements[e].dimension == dimension) {
        put_text(out, "\n");
        PUT(out, 4, e + 1);
        put_reals(out, 8, dimension ? 6 : 3, (double[6]){0});
        PUT(out, size, elements[e].n_groups);
        put_list(out, 4, (size_t)elements[e].n_groups, (int64_t[]){-elements[e].groups[0], elements[e].groups[1]});
        if (dimension > 0)
          PUT(out, size, 0);
      }
  gzputs(out.file, "\n$EndEntities\n");
}

static void write_version_4(out_t out)
{
  const int size = out.form.size;
  write_entities(out);
  gzputs(out.file, "$Nodes\n");
  PUT(out, size, 1, N_NODES, 6, 2000000000);
  PUT(out, 4, 2, 3, out.form.parametric);
  PUT(out, size, N_NODES);
  put_list(out, size, N_NODES, tags);
  for (int v = 0; v < N_NODES; v++) {
    put_text(out, "\n");
    put_reals(out, 8, 3, nodes[v]);
    put_reals(out, 8, 2 * out.form.parametric, nodes[v]);
  }
  gzputs(out.file, "\n$EndNodes\n$Elements\n");
  PUT(out, size, N_ELEMENTS, N_ELEMENTS, 1, 50);
  for (int e = 0; e < N_ELEMENTS; e++) {
    PUT(out, 4, elements[e].dimension, e + 1, elements[e].type);
    PUT(out, size, 1, 50 - e);
    put_element_nodes(out, size, e);
  }
}

void write_sample_gmsh(const char *path, form_t form)
{
  const out_t out = begin(path, form);
  gzprintf(out.file, "$MeshFormat\n%s %d %d\n", form.version == 2 ? "2.2" : "4.1", form.binary,
           form.version == 2 ? 8 : form.size);
  if (form.binary)
    PUT(out, 4, 1);
  gzputs(out.file, "\n$EndMeshFormat \r\n$Notes\n$Nodes are below\n$EndNotes\n"
                   "$PhysicalNames\n3\n2 1 \"the floor\"\r\n2 2 \"inside\"\n3 1 \"fluid\"\n$EndPhysicalNames\n");
  (form.version == 2 ? write_version_2 : write_version_4)(out);
  gzputs(out.file, "\n$EndElements\n");
  gzclose(out.file);
}

enum { MAX_FACES = 512 };

typedef struct {
  int n, n_interior;
  int64_t owners[MAX_FACES], neighbours[MAX_FACES], starts[MAX_FACES + 1], points[4 * MAX_FACES];
} faces_t;

static void add_face(faces_t *faces, const cs_mesh_t *mesh, cs_lnum_t f, bool split)
{
  cs_lnum_t vertices[CS_MAX_FACE_VERTICES];
  const int n = cs_mesh_face_vertices(mesh, f, vertices), n_parts = split && n == 4 ? 2 : 1;
  for (int part = 0; part < n_parts; part++, faces->n++) {
    int64_t at = faces->starts[faces->n];
    for (int i = 0; i <= n - n_parts; i++)
      faces->points[at++] = vertices[(2 * part + i) % n];
    faces->starts[faces->n + 1] = at;
    faces->owners[faces->n] = (int64_t)mesh->cell_ids[mesh->face_cells[f][0]];
    faces->neighbours[faces->n] = f < mesh->n_interior_faces ? (int64_t)mesh->cell_ids[mesh->face_cells[f][1]] : -1;
  }
}

static out_t begin_foam(const char *folder, const char *name, const char *class_name, form_t form)
{
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  remove(path);
  snprintf(path, sizeof path, "%s/%s%s", folder, name, form.zipped ? ".gz" : "");
  const out_t out = begin(path, form);
  gzprintf(out.file, "/* 3 ( */ FoamFile{class %s; // note;\r\n note \"a; b}\";", class_name);
  if (form.binary)
    gzprintf(out.file, "format binary; arch \"%s;label=%d;scalar=%d\";", form.swapped ? "MSB" : "LSB", 8 * form.size,
             8 * form.real_size);
  gzputs(out.file, "}\n");
  return out;
}

static void put_labels(out_t out, int64_t n, const int64_t labels[])
{
  gzprintf(out.file, "%d\n(", (int)n);
  put_list(out, out.form.size, (size_t)n, labels);
  gzputs(out.file, ")\n");
}

static void write_labels(const char *folder, const char *name, form_t form, int n, const int64_t labels[])
{
  const out_t out = begin_foam(folder, name, "labelList", form);
  put_labels(out, n, labels);
  gzclose(out.file);
}

static void write_faces(const char *folder, const faces_t *faces, form_t form)
{
  const out_t out = begin_foam(folder, "faces", form.compact ? "faceCompactList" : "faceList", form);
  if (form.compact) {
    put_labels(out, faces->n + 1, faces->starts);
    put_labels(out, faces->starts[faces->n], faces->points);
  } else {
    gzprintf(out.file, "%d\n(\n", faces->n);
    for (int f = 0; f < faces->n; f++)
      put_labels(out, faces->starts[f + 1] - faces->starts[f], faces->points + faces->starts[f]);
    gzputs(out.file, ")\n");
  }
  gzclose(out.file);
}

static void write_points(const char *folder, const cs_mesh_t *mesh, form_t form)
{
  const out_t out = begin_foam(folder, "points", "vectorField", form);
  gzprintf(out.file, "%d\n(", mesh->n_vertices);
  for (cs_lnum_t v = 0; v < mesh->n_vertices; v++) {
    put_text(out, "(");
    put_reals(out, form.real_size, 3, mesh->vertices[v]);
    put_text(out, ") // a point\n");
  }
  gzputs(out.file, ")\n");
  gzclose(out.file);
}

void write_foam(const char *folder, const cs_mesh_t *mesh, const char *const types[], form_t form)
{
  mkdir(folder, 0700);
  faces_t faces = {0};
  for (cs_lnum_t f = 0; f < mesh->n_interior_faces; f++)
    add_face(&faces, mesh, f, form.split);
  faces.n_interior = faces.n;

  const out_t out = begin_foam(folder, "boundary", "polyBoundaryMesh", form);
  gzputs(out.file, "(\n");
  for (int b = 0; b < mesh->n_boundaries; b++) {
    const cs_mesh_boundary_t *boundary = &mesh->boundaries[b];
    if (!types[b])
      continue;
    gzprintf(out.file, "\"%s\" {type %s; inGroups List<word> 1(all); more {a (1 2);} nFaces %d; startFace %d;}\n",
             boundary->name, types[b], boundary->n_faces, faces.n);
    for (cs_lnum_t i = 0; i < boundary->n_faces; i++)
      add_face(&faces, mesh, mesh->n_interior_faces + boundary->faces[i], false);
  }
  gzputs(out.file, ")\n");
  gzclose(out.file);

  write_points(folder, mesh, form);
  write_faces(folder, &faces, form);
  write_labels(folder, "owner", form, faces.n, faces.owners);
  write_labels(folder, "neighbour", form, form.padded ? faces.n : faces.n_interior, faces.neighbours);
}
