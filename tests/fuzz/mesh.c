// Both mesh readers. An input is a Gmsh file, or the five files of a polyMesh with a mark after each.
#include <cellstride.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "../mesh_files.h"

enum { N_FILES = 5 };
static const char *const files[N_FILES] = {"case/boundary", "case/owner", "case/neighbour", "case/faces",
                                           "case/points"};
static const char mark[] = "\n@@@\n";

static void save(const char *path, const void *bytes, size_t size)
{
  remove(path);
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(bytes, 1, size, file) != size || fclose(file))
    abort();
}

static void pack_case(const char *path)
{
  char bytes[1 << 15];
  size_t size = 0;
  for (int i = 0; i < N_FILES; i++) {
    FILE *file = fopen(files[i], "rb");
    size += fread(bytes + size, 1, sizeof bytes / N_FILES - sizeof mark, file);
    size = (size_t)(stpcpy(bytes + size, mark) - bytes);
    fclose(file);
  }
  save(path, bytes, size);
}

// Adds seeds to the folder "corpus".
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
  (void)argc, (void)argv;
  static const char *const types[2][6] = {
      {"wall", NULL, "patch"},
      {"cyclic; neighbourPatch xmax", "cyclic; neighbourPatch xmin", "empty", "empty", "wedge", "wall"}};
  mkdir("corpus", 0700);
  for (int i = 0; i < 16; i++) {
    const form_t form = {.version = i & 1 ? 4 : 2,
                         .binary = i & 2,
                         .parametric = i & 4,
                         .size = i & 8 ? 4 : 8,
                         .real_size = 8,
                         .compact = i & 1,
                         .split = i & 4};
    char path[32];
    cs_mesh_t *mesh;
    snprintf(path, sizeof path, "corpus/gmsh%d", i);
    write_sample_gmsh(path, form);
    if (i & 8)
      cs_mesh_create_box(&(cs_box_t){.dimension = 3, .max = {1, 1, 1}, .cells = {2, 1, 1}}, NULL, &mesh);
    else
      cs_mesh_read(path, NULL, &mesh);
    write_foam("case", mesh, types[i / 8], form);
    cs_mesh_destroy(mesh);
    snprintf(path, sizeof path, "corpus/foam%d", i);
    pack_case(path);
  }
  cs_set_error_handler(cs_error_return);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  const uint8_t *end = data + size;
  const bool is_foam = memmem(data, size, mark, strlen(mark));
  if (!is_foam)
    save("a.msh", data, size);
  for (int i = 0; i < N_FILES && is_foam; i++) {
    const uint8_t *stop = memmem(data, (size_t)(end - data), mark, strlen(mark));
    save(files[i], data, (size_t)((stop ? stop : end) - data));
    data = stop ? stop + strlen(mark) : end;
  }

  cs_mesh_t *mesh;
  cs_mesh_summary_t summary;
  const cs_status_t status = cs_mesh_read(is_foam ? "case" : "a.msh", &(cs_mesh_options_t){.inspect = size % 2}, &mesh);
  if (status == CS_OK ? cs_mesh_summarize(mesh, &summary) != CS_OK : status != CS_ERROR_INPUT)
    abort();
  cs_mesh_destroy(mesh);
  return 0;
}
