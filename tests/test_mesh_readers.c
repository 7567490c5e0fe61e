// ranks: 1 3
// devices: cpu
#include <mpi.h>

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/comm.h"
#include "harness.h"
#include "mesh_checks.h"
#include "mesh_files.h"

// Every rank writes its own copy of each file, and the first rank's is read.
static char folder[] = "/tmp/cellstride-mesh-XXXXXX";

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *walk)
{
  (void)file, (void)type, (void)walk;
  return remove(path);
}

static void remove_folder(void)
{
  nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

// The last few results stay valid.
static const char *path_of(const char *name)
{
  static char paths[4][128];
  static int n;
  if (n == 0 && (!mkdtemp(folder) || atexit(remove_folder)))
    abort();
  char *path = paths[n++ % 4];
  snprintf(path, sizeof *paths, "%s/%s", folder, name);
  return path;
}

typedef struct {
  size_t size;
  char bytes[1 << 14];
} content_t;

static void load(const char *name, content_t *content)
{
  FILE *file = fopen(path_of(name), "rb");
  content->size = fread(content->bytes, 1, sizeof content->bytes - 1, file);
  content->bytes[content->size] = 0;
  fclose(file);
}

static void save(const char *name, const char *bytes, size_t size)
{
  remove(path_of(name)); // some file systems flush a file that is truncated and written again
  FILE *file = fopen(path_of(name), "wb");
  fwrite(bytes, 1, size, file);
  fclose(file);
}

static void replace(const char *name, const char *old, const char *new)
{
  content_t before, after;
  load(name, &before);
  const char *at = strstr(before.bytes, old);
  CU_ASSERT_FATAL(at != NULL);
  const int n = snprintf(after.bytes, sizeof after.bytes, "%.*s%s%s", (int)(at - before.bytes), before.bytes, new,
                         at + strlen(old));
  save(name, after.bytes, (size_t)n);
}

static cs_mesh_t *read_checked(const char *name, cs_mesh_summary_t *summary)
{
  cs_mesh_t *mesh;
  OK(cs_mesh_read(path_of(name), NULL, &mesh));
  check_mesh(mesh);
  OK(cs_mesh_summarize(mesh, summary));
  return mesh;
}

static void refused(const char *name, const char *words)
{
  cs_mesh_t *mesh;
  FAILS(cs_mesh_read(path_of(name), NULL, &mesh), CS_ERROR_INPUT, words);
  cs_mesh_destroy(mesh);
}

enum { N_GMSH_FORMS = 32, N_FOAM_FORMS = 128 };

static form_t gmsh_form(int i)
{
  return (form_t){
      .version = i & 1 ? 4 : 2, .binary = i & 2, .swapped = i & 4, .parametric = i & 8, .size = i & 16 ? 4 : 8};
}

static form_t foam_form(int i)
{
  return (form_t){.binary = i & 1,
                  .compact = i & 2,
                  .split = i & 4,
                  .padded = i & 8,
                  .swapped = i & 8,
                  .size = i & 16 ? 8 : 4,
                  .real_size = i & 32 ? 4 : 8,
                  .zipped = i & 64};
}

TEST(gmsh_is_read_in_every_form)
{
  uint64_t first = 0;
  for (int i = 0; i < N_GMSH_FORMS; i++) {
    cs_mesh_summary_t summary;
    write_sample_gmsh(path_of("a.msh"), gmsh_form(i));
    cs_mesh_t *mesh = read_checked("a.msh", &summary);
    NEAR(summary.volume, SAMPLE_VOLUME, 1e-14);
    CU_ASSERT(summary.n_cells == 4 && summary.n_interior_faces == 3 && summary.n_boundary_faces == 14);
    CU_ASSERT_FATAL(mesh->n_boundaries == 3);
    for (int b = 0; b < 3; b++) {
      CU_ASSERT_STRING_EQUAL(mesh->boundaries[b].name, ((const char *[]){"the floor", "#7", "unnamed"})[b]);
      CU_ASSERT(mesh->boundaries[b].n_global_faces == (b < 2 ? 1 : 13));
    }
    first = i == 0 ? mesh_fingerprint(mesh) : first;
    CU_ASSERT(mesh_fingerprint(mesh) == first);
    cs_mesh_destroy(mesh);
  }
}

// Writes the box, or with none the Gmsh sample, as the polyMesh "case".
static void write_case(const cs_box_t *box, const char *const types[], form_t form)
{
  cs_mesh_t *mesh;
  write_sample_gmsh(path_of("a.msh"), gmsh_form(0));
  OK(cs_set_comm(MPI_COMM_SELF));
  OK(box ? cs_mesh_create_box(box, NULL, &mesh) : cs_mesh_read(path_of("a.msh"), NULL, &mesh));
  write_foam(path_of("case"), mesh, types, form);
  cs_mesh_destroy(mesh);
  OK(cs_set_comm(MPI_COMM_WORLD));
}

static const char *const sample_types[] = {"wall", NULL, "patch"};

TEST(a_polymesh_is_read_in_every_form)
{
  for (int i = 0; i < N_FOAM_FORMS; i += cs_n_ranks()) {
    const form_t form = foam_form(i);
    cs_mesh_summary_t summary;
    write_case(NULL, sample_types, form);
    cs_mesh_t *mesh = read_checked("case", &summary);
    NEAR(summary.volume, SAMPLE_VOLUME, 1e-14);
    CU_ASSERT(summary.n_cells == 4 && summary.n_interior_faces == (form.split ? 5 : 3) &&
              summary.n_boundary_faces == 14);
    CU_ASSERT(summary.n_of_shape[CS_POLYHEDRON] == (form.split ? 3 : 0) && summary.n_of_shape[CS_TETRAHEDRON] == 1);
    CU_ASSERT(mesh->n_boundaries == 2 && mesh->boundaries[0].kind == CS_PATCH_WALL);
    cs_mesh_destroy(mesh);
  }
}

static const cs_box_t slab = {.dimension = 3, .max = {3, 0.5, 2}, .cells = {3, 1, 2}};
static const char *const slab_types[] = {
    "cyclic; neighbourPatch xmax", "cyclic; neighbourPatch xmin", "empty", "empty", "symmetryPlane", "wall"};

TEST(patches_take_their_meaning_from_the_mesh)
{
  cs_mesh_summary_t summary;
  write_case(&slab, slab_types, foam_form(0));
  cs_mesh_t *mesh = read_checked("case", &summary);
  NEAR(summary.volume, 3, 1e-14);
  CU_ASSERT(mesh->n_global_faces == 6 + 9 && summary.n_boundary_faces == 22 && mesh->face_shifts);
  CU_ASSERT(cs_mesh_uses_axis(mesh, 0) && !cs_mesh_uses_axis(mesh, 1) && cs_mesh_uses_axis(mesh, 2));
  CU_ASSERT(mesh->boundaries[0].kind == CS_PATCH_PERIODIC && mesh->boundaries[4].kind == CS_PATCH_SYMMETRY);
  CU_ASSERT(mesh->boundaries[2].kind == CS_PATCH_EMPTY && mesh->boundaries[2].n_global_faces == 0);
  cs_mesh_destroy(mesh);

  OK(cs_mesh_read(path_of("case"), &(cs_mesh_options_t){.ignore_file_periodicity = true}, &mesh));
  CU_ASSERT(mesh->boundaries[0].kind == CS_PATCH_PLAIN && mesh->boundaries[0].n_global_faces == 2 &&
            !mesh->face_shifts);
  cs_mesh_destroy(mesh);

  replace("case/boundary", "cyclic; neighbourPatch xmin", "patch");
  replace("case/boundary", "neighbourPatch xmax", "");
  replace("case/boundary", "nFaces 2; startFace 7", "nFaces 4; startFace 7");
  replace("case/boundary", "nFaces 2; startFace 9", "nFaces 0; startFace 11");
  mesh = read_checked("case", &summary); // a cyclic patch of old, with both its sides
  CU_ASSERT(mesh->n_global_faces == 6 + 9 && cs_mesh_find_boundary(mesh, "xmin_half1") == 1);
  cs_mesh_destroy(mesh);
}

TEST(a_damaged_polymesh_is_refused_with_its_place)
{
  static const char *const faults[][4] = {
      {"case/points", "24\n(", "240000000000\n(", "points:4: the count 240000000000 is more than"},
      {"case/points", "(1 0 0 )", "(1,5 0 0)", "points:5: expected a number, not \"1,5\""},
      {"case/points", "(1 0 0 )", "(nan 0 0)", "not finite"},
      {"case/points", "(1 0 0 )", "(9 0 0)", "is inverted"},
      {"case/faces", "(1 5 13 9 )", "(1 5 24 9)", "face 1 has point 24, which does not exist"},
      {"case/faces", "(1 5 13 9 )", "(9 13 5 1)", "is open"},
      {"case/faces", "4\n(1 5 13 9 )", "2(1 5)", "face 1 has too few points"},
      {"case/owner", "(3 ", "(4000000000000 ", "names cell 4000000000000"},
      {"case/owner", "(3 ", "(4 ", "cannot be the neighbour of face 0"},
      {"case/boundary", "startFace 7", "startFace 8", "face 7 has no neighbour, but is in no patch"},
      {"case/boundary", "nFaces 3; startFace 26", "nFaces 4; startFace 26",
       "\"zmax\" overlaps another, or goes beyond"},
      {"case/boundary", "neighbourPatch xmin", "neighbourPatch zmin", "is not another cyclic patch"},
      {"case/boundary", "neighbourPatch xmax", "neighbourPatch xmax; transform rotational",
       "\"xmin\" needs rotational"},
      {"case/boundary", "type wall", "type cyclicAMI", "\"zmax\" needs a non-conformal interface"},
      {"case/boundary", "type wall", "type empty", "not one straight layer"},
      {"case/boundary", "type wall", "type processor", "reconstructParMesh"},
  };
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
    write_case(&slab, slab_types, foam_form(0));
    replace(faults[i][0], faults[i][1], faults[i][2]);
    refused("case", faults[i][3]);
  }
  refused(".", "there is no polyMesh");
}

static const char square[] =
    "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n5\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n5 -2 2 0\n$EndNodes\n"
    "$Elements\n3\n1 2 2 0 1 1 2 3\n2 1 2 1 1 1 2\n3 2 2 0 1 1 3 4\n$EndElements\n"
    "$Periodic\n1\n1 2 4\n2\n2 1\n3 4\n$EndPeriodic\n";

TEST(gmsh_periodicity_is_a_translation_or_refused)
{
  cs_mesh_summary_t summary;
  save("a.msh", square, strlen(square));
  cs_mesh_t *mesh = read_checked("a.msh", &summary);
  CU_ASSERT(mesh->n_global_faces == 4 && mesh->boundaries[1].n_input_faces == 3 &&
            mesh->boundaries[1].n_global_faces == 1);
  cs_mesh_destroy(mesh);
  replace("a.msh", "2 1\n3 4", "1 1\n2 4");
  refused("a.msh", "rotational periodicity is not supported");
  OK(cs_mesh_read(path_of("a.msh"), &(cs_mesh_options_t){.ignore_file_periodicity = true}, &mesh));
  CU_ASSERT(mesh->n_global_faces == 5);
  cs_mesh_destroy(mesh);
}

TEST(a_damaged_gmsh_file_is_refused_with_its_place)
{
  static const char *const faults[][3] = {
      {"$MeshFormat", "solid", "a.msh:1: this is not a Gmsh mesh"},
      {"2.2", "4", "a.msh:2: format 4 is not read"},
      {"5\n1 0", "99999999999\n1 0", "a.msh:5: the count 99999999999 is more than"},
      {"5\n1 0", "4\n1 0", "a.msh:10: expected \"$EndNodes\""},
      {"5 -2 2 0", "4 -2 2 0", "node 4 is given twice"},
      {"1 3 4\n", "1 3 44\n", "a.msh:16: node 44 does not exist"},
      {"1 1 1 2\n", "1 1 1 6\n", "a.msh:15: node 6 does not exist"},
      {"3 2 2 0", "3 34 2 0", "a.msh:16: element type 34"},
      {"4 0 1 0", "4 2 2 0", "cell 1, near (1, 1, 0), is flat"},
      {"4 0 1 0", "4 0 1 1", "not in a plane"},
      {"2 1 2 1 1 1 2", "2 2 2 0 1 1 3 5", "(0.5, 0.5, 0) is shared by three"},
      {"$EndPeriodic\n", "", "a.msh:24: the file is cut short"},
  };
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
    save("a.msh", square, strlen(square));
    replace("a.msh", faults[i][0], faults[i][1]);
    refused("a.msh", faults[i][2]);
  }
  refused("none.msh", "none.msh: No such file");
}

// Damages a file in one of a few ways. The mesh must then be read, or be refused as bad input by the name of its file.
static bool survives_mutation(const char *name, const content_t *sound, const char *mesh_name)
{
  static const char likely[] = "0123456789-.e (){};\n\0\xff\x7f\x80";
  content_t content = *sound;
  const size_t at = test_random() % content.size, from = test_random() % content.size;
  const size_t n = test_random() % 9 % (content.size - (at > from ? at : from));
  const uint64_t way = test_random() % 8;
  if (way == 0)
    content.size = at;
  else if (way == 1)
    memmove(content.bytes + at, content.bytes + from, n);
  else if (way == 2)
    memmove(content.bytes + at, content.bytes + at + n, (content.size -= n) - at);
  else if (way == 3)
    content.bytes[at] = (char)(content.bytes[at] ^ 1 << n % 8);
  else
    content.bytes[at] = likely[test_random() % (sizeof likely - 1)];
  save(name, content.bytes, content.size);

  cs_mesh_t *mesh;
  cs_mesh_summary_t summary;
  const cs_status_t status = cs_mesh_read(path_of(mesh_name), &(cs_mesh_options_t){.inspect = true}, &mesh);
  if (status == CS_OK)
    OK(cs_mesh_summarize(mesh, &summary));
  else
    FAILS(status, CS_ERROR_INPUT, mesh_name);
  cs_mesh_destroy(mesh);
  return status == CS_OK;
}

static int count_survivors(int n, const char *name, const char *mesh_name)
{
  content_t sound;
  load(name, &sound);
  int n_survivors = 0;
  for (int i = 0; i < n; i++)
    n_survivors += survives_mutation(name, &sound, mesh_name);
  save(name, sound.bytes, sound.size);
  return n_survivors;
}

TEST(mutated_files_are_read_or_refused)
{
  static const char *const files[] = {"case/points", "case/faces", "case/owner", "case/neighbour", "case/boundary"};
  const int n = cs_n_ranks() == 1 ? 200 : 10;
  save("a.msh", square, strlen(square));
  int n_survivors = count_survivors(4 * n, "a.msh", "a.msh");
  for (int i = 0; i < 8; i++) {
    write_sample_gmsh(path_of("a.msh"), gmsh_form(i % 4 + i / 4 * 24));
    n_survivors += count_survivors(2 * n, "a.msh", "a.msh");
    write_case(i % 3 ? &slab : NULL, i % 3 ? slab_types : sample_types, foam_form(i));
    for (int f = 0; f < 5; f++)
      n_survivors += count_survivors(n / 2, files[f], "case");
  }
  CU_ASSERT(n_survivors > 0 && n_survivors < 20 * n); // of 40 n: some reach the builder, and most are caught
}
