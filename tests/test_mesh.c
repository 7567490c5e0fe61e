// ranks: 1 3
// devices: cpu
#include <mpi.h>

#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "base/comm.h"
#include "harness.h"
#include "mesh/curve.h"
#include "mesh/shape.h"
#include "mesh_checks.h"

static cs_mesh_t *make(const cs_box_t *box, const char *path, cs_partition_t partition)
{
  const cs_mesh_options_t options = {.partition = partition};
  cs_mesh_t *mesh;
  OK(box ? cs_mesh_create_box(box, &options, &mesh) : cs_mesh_read(path, &options, &mesh));
  return mesh;
}

// Checks a box or a file under each partition, and against the same on one rank.
static cs_mesh_summary_t check_everywhere(const cs_box_t *box, const char *path)
{
  cs_mesh_summary_t summary;
  OK(cs_set_comm(MPI_COMM_SELF));
  cs_mesh_t *mesh = make(box, path, CS_PARTITION_DEFAULT);
  const uint64_t alone = mesh_fingerprint(mesh);
  cs_mesh_destroy(mesh);
  OK(cs_set_comm(MPI_COMM_WORLD));
  for (int graph = 0; graph <= CS_HAVE_SCOTCH; graph++) {
    mesh = make(box, path, graph ? CS_PARTITION_GRAPH : CS_PARTITION_CURVE);
    check_mesh(mesh);
    CU_ASSERT(mesh_fingerprint(mesh) == alone);
    OK(cs_mesh_summarize(mesh, &summary));
    cs_mesh_destroy(mesh);
  }
  return summary;
}

// Keeps the unit box, and its periodicity.
static void distort(cs_real_t point[3], void *dimension)
{
  cs_real_t bump = 0.04;
  for (int a = 0; a < *(const int *)dimension; a++)
    bump *= sin(2 * M_PI * point[a]);
  for (int a = 0; a < *(const int *)dimension; a++)
    point[a] += bump;
}

TEST(boxes_are_the_same_on_any_ranks)
{
  for (int variant = 0; variant < 16; variant++) {
    cs_box_t box = {.dimension = 2 + variant % 2, .max = {1, 1, 1}, .cells = {14, 5, 4}, .stretch = {0, 1.5}};
    box.simplices = variant & 2;
    box.periodic[0] = box.periodic[1] = variant & 4;
    box.map = variant & 8 ? distort : NULL;
    box.context = &box.dimension;
    const cs_mesh_summary_t summary = check_everywhere(&box, NULL);
    NEAR(summary.volume, 1, 1e-13);
    CU_ASSERT(summary.n_cells == (box.dimension == 2 ? (box.simplices ? 140 : 70) : box.simplices ? 1680 : 280));
  }
}

TEST(a_periodic_direction_may_be_one_or_two_cells_thick)
{
  for (int variant = 0; variant < 8; variant++) {
    const cs_box_t box = {.dimension = 3,
                          .max = {1, 2, 3},
                          .cells = {1 + variant % 2, 1, variant & 2 ? 7 : 1},
                          .periodic = {true, true, true},
                          .simplices = variant & 4};
    check_everywhere(&box, NULL);
    cs_mesh_t *mesh = make(&box, NULL, CS_PARTITION_DEFAULT);
    CU_ASSERT(mesh->n_boundary_faces == 0 && cs_mesh_boundary(mesh, 5)->kind == CS_PATCH_PERIODIC);
    cs_mesh_destroy(mesh);
  }
}

TEST(a_box_has_its_faces_in_order_and_its_sides_by_name)
{
  const cs_box_t box = {.dimension = 3, .min = {-1, 0, 2}, .max = {1, 3, 3}, .cells = {4, 6, 5}, .stretch = {2}};
  cs_mesh_t *mesh = make(&box, NULL, CS_PARTITION_DEFAULT);
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++) {
    const cs_real_t i = (cs_real_t)(mesh->cell_ids[c] % 4);
    NEAR(mesh->cell_centres[c][0], (tanh(i - 2) + tanh(i - 1)) / 2 / tanh(2), 1e-15);
    for (int k = 0; k < 6; k++) {
      const cs_lnum_t entry = mesh->cell_faces[mesh->cell_face_start[c] + k];
      CU_ASSERT((mesh->face_areas[cs_face_of(entry)][k / 2] * (entry < 0 ? -1 : 1) * (k % 2 ? 1 : -1)) > 0);
    }
  }
  const cs_mesh_boundary_t *top = cs_mesh_boundary(mesh, cs_mesh_find_boundary(mesh, "ymax"));
  CU_ASSERT(top->n_global_faces == 20 && cs_mesh_n_boundaries(mesh) == 6 && cs_mesh_find_boundary(mesh, "top") == -1);
  for (cs_lnum_t i = 0; i < top->n_faces; i++)
    CU_ASSERT(cs_mesh_boundary_face_centres(mesh)[top->faces[i]][1] == 3);
  cs_mesh_destroy(mesh);
}

static void shear(cs_real_t point[3], void *context)
{
  (void)context;
  point[0] += point[1];
}

TEST(quality_has_its_textbook_values)
{
  cs_box_t box = {.dimension = 2, .max = {40, 1}, .cells = {4, 4}};
  cs_mesh_summary_t summary = check_everywhere(&box, NULL);
  NEAR(summary.aspect_ratio.value, 40, 1e-12);
  NEAR(summary.non_orthogonality.value, 0, 1e-10);
  box.map = shear;
  summary = check_everywhere(&box, NULL);
  NEAR(summary.non_orthogonality.value, 45, 1e-10);
  NEAR(summary.mean_non_orthogonality, 45, 1e-10);
  NEAR(summary.skewness.value, 0, 1e-12);
}

static void move_one_vertex(cs_real_t point[3], void *by)
{
  point[0] += point[0] == 2 && point[1] == 2 ? *(const cs_real_t *)by : 0;
}

TEST(inverted_and_flat_cells_are_refused_with_their_place)
{
  cs_real_t by = 1.5;
  const cs_box_t box = {2, .max = {4, 4}, .cells = {4, 4}, .simplices = true, .map = move_one_vertex, .context = &by};
  cs_mesh_t *mesh;
  cs_mesh_summary_t summary;
  FAILS(cs_mesh_create_box(&box, NULL, &mesh), CS_ERROR_INPUT, "is inverted");
  CU_ASSERT(mesh == NULL);
  OK(cs_mesh_create_box(&box, &(cs_mesh_options_t){.inspect = true}, &mesh));
  OK(cs_mesh_summarize(mesh, &summary));
  CU_ASSERT(summary.n_inverted == 2);
  NEAR(summary.inverted_at[0][0], 8.5 / 3, 1e-14);
  NEAR(summary.inverted_at[1][1], 7.0 / 3, 1e-14);
  cs_mesh_destroy(mesh);
  by = 1;
  FAILS(cs_mesh_create_box(&box, NULL, &mesh), CS_ERROR_INPUT, "is flat");
}

static void bend(cs_real_t point[3], void *context)
{
  (void)context;
  const cs_real_t radius = 1 + point[0];
  point[0] = radius * cos(point[1]);
  point[1] = radius * sin(point[1]);
}

static void slide(cs_real_t point[3], void *context)
{
  (void)context;
  point[0] += point[0] * (1 - point[0]) * point[1] / 2;
}

TEST(named_pairs_are_joined_or_refused)
{
  cs_box_t box = {.dimension = 2, .max = {1, 1}, .cells = {5, 4}, .map = shear};
  const char *names[] = {"ymax", "ymin"};
  const cs_mesh_options_t options = {.n_periodic = 1, .periodic = names};
  cs_mesh_t *mesh;
  OK(cs_mesh_create_box(&box, &options, &mesh));
  check_mesh(mesh);
  CU_ASSERT(mesh->boundaries[2].n_global_faces == 0 && mesh->boundaries[2].n_input_faces == 5);
  cs_mesh_destroy(mesh);
  box.map = bend;
  FAILS(cs_mesh_create_box(&box, &options, &mesh), CS_ERROR_INPUT, "rotational periodicity");
  box.map = slide;
  FAILS(cs_mesh_create_box(&box, &options, &mesh), CS_ERROR_INPUT, "non-conformal");
  names[1] = "bottom";
  FAILS(cs_mesh_create_box(&box, &options, &mesh), CS_ERROR_INPUT, "it has xmin, xmax, ymin, ymax");
}

TEST(bad_boxes_are_refused)
{
  cs_mesh_t *mesh;
  FAILS(cs_mesh_create_box(&(cs_box_t){2, .max = {1, 1}, .cells = {4, 0}}, NULL, &mesh), CS_ERROR_ARGUMENT, "along y");
  FAILS(cs_mesh_create_box(&(cs_box_t){2, .max = {0, 1}, .cells = {4, 4}}, NULL, &mesh), CS_ERROR_ARGUMENT,
        "above min");
  const cs_box_t huge = {3, .max = {1, 1, 1}, .cells = {2000000000, 2000000000, 2000000000}};
  FAILS(cs_mesh_create_box(&huge, NULL, &mesh), CS_ERROR_MEMORY, "ranks would do");
}

// The first rank has the vertices, and the others take the triangles in turn.
static cs_status_t create_triangles(int n, const cs_gnum_t triangles[][3], cs_mesh_t **mesh)
{
  static const cs_real_3_t points[] = {{0, 0, 5}, {1, 0, 5}, {1, 1, 5}, {0, 1, 5}, {-7, 9, 5}, {9, -7, 5}};
  const int first = n * cs_rank() / cs_n_ranks();
  const cs_mesh_arrays_t arrays = {.dimension = 2,
                                   .n_vertices = cs_rank() == 0 ? 6 : 0,
                                   .vertices = points,
                                   .n_cells = n * (cs_rank() + 1) / cs_n_ranks() - first,
                                   .cell_shapes = (cs_shape_t[]){CS_TRIANGLE, CS_TRIANGLE, CS_TRIANGLE},
                                   .cell_vertices = triangles[first],
                                   .n_faces = 1,
                                   .face_sizes = (int[]){2},
                                   .face_vertices = (cs_gnum_t[]){1, 0},
                                   .face_boundaries = (int[]){0},
                                   .n_boundaries = 1,
                                   .boundary_names = (const char *[]){"floor"}};
  return cs_mesh_create(&arrays, NULL, mesh);
}

TEST(a_mesh_is_made_from_arrays)
{
  cs_mesh_t *mesh;
  OK(create_triangles(2, (const cs_gnum_t[][3]){{0, 1, 2}, {0, 3, 2}}, &mesh));
  check_mesh(mesh);
  CU_ASSERT(mesh->boundaries[0].n_global_faces == 1 && mesh->boundaries[1].n_global_faces == 3);
  CU_ASSERT_STRING_EQUAL(mesh->boundaries[1].name, "unnamed");
  cs_mesh_destroy(mesh);
  FAILS(create_triangles(2, (const cs_gnum_t[][3]){{0, 1, 2}, {0, 6, 2}}, &mesh), CS_ERROR_ARGUMENT,
        "vertex 6 does not");
  FAILS(create_triangles(2, (const cs_gnum_t[][3]){{0, 1, 2}, {0, 5, 2}}, &mesh), CS_ERROR_INPUT, "is inverted");
  FAILS(create_triangles(3, (const cs_gnum_t[][3]){{0, 1, 2}, {0, 3, 2}, {0, 2, 4}}, &mesh), CS_ERROR_INPUT,
        "(0.5, 0.5, 5) is shared by three");
}

// The 32-byte sectors that 32 cells touch on average when they read a double of their k-th neighbours.
static double sectors_per_request(const cs_mesh_t *mesh)
{
  int n_sectors = 0;
  for (cs_lnum_t c = 0; c < mesh->n_cells; c++)
    for (int k = 0; k < 6; k++) {
      cs_lnum_t sectors[32];
      bool is_new = true;
      for (cs_lnum_t lane = c % 32; lane >= 0 && is_new; lane--) {
        const cs_lnum_t cell = c - c % 32 + lane, entry = mesh->cell_faces[mesh->cell_face_start[cell] + k];
        const cs_lnum_t other = mesh->face_cells[cs_face_of(entry)][entry >= 0];
        sectors[lane] = (other < 0 ? cell : other) / 4;
        is_new = cell == c || sectors[lane] != sectors[c % 32];
      }
      n_sectors += is_new;
    }
  return n_sectors / (6 * mesh->n_cells / 32.0);
}

TEST(shuffled_and_turned_hexahedra_are_numbered_in_rows)
{
  enum { NX = 96, NY = 6, NZ = 6, N = NX * NY * NZ, ROW = NX + 1, LAYER = ROW * (NY + 1), N_POINTS = LAYER * (NZ + 1) };
  static cs_real_3_t points[N_POINTS];
  static cs_gnum_t corners[N][8];
  static cs_shape_t shapes[N];
  for (int v = 0; v < N_POINTS; v++) {
    const int at[3] = {v % ROW, v % LAYER / ROW, v / LAYER};
    for (int a = 0; a < 3; a++)
      points[v][a] = at[a] + test_uniform(-0.02, 0.02);
  }
  for (int c = 0; c < N; c++) {
    const int brick = c * 1009 % N, roll = (int)(test_random() % 3), flips = (int)(test_random() % 8);
    shapes[c] = CS_HEXAHEDRON;
    for (int i = 0; i < 8; i++) {
      const int bits = ((i ^ (i >> 1 & 1)) * 9 >> roll & 7) ^ flips;
      const int v =
          brick % NX + (bits & 1) + (brick / NX % NY + (bits >> 1 & 1)) * ROW + (brick / NX / NY + (bits >> 2)) * LAYER;
      corners[c][i] = (cs_gnum_t)v;
    }
  }
  const cs_mesh_arrays_t arrays = {
      3, N_POINTS, N, .vertices = (const cs_real_3_t *)points, .cell_shapes = shapes, .cell_vertices = *corners};
  cs_mesh_t *mesh;
  OK(cs_set_comm(MPI_COMM_SELF));
  OK(cs_mesh_create(&arrays, NULL, &mesh));
  check_mesh(mesh);
  CU_ASSERT(sectors_per_request(mesh) < 8.5); // 8 is the least
  cs_mesh_destroy(mesh);
  OK(cs_set_comm(MPI_COMM_WORLD));
}

TEST(the_curve_steps_from_neighbour_to_neighbour)
{
  for (int dimension = 1; dimension <= 3; dimension++) {
    cs_curve_t curve;
    cs_curve_init(&curve, (cs_real_3_t){0}, (cs_real_3_t){8, dimension > 1 ? 8 : 0, dimension > 2 ? 8 : 0});
    cs_real_3_t path[512] = {{0}};
    for (int i = 0; i < 1 << 3 * dimension; i++) {
      const cs_real_3_t point = {(i & 7) + 0.5, (i >> 3 & 7) + 0.5, (i >> 6) + 0.5};
      memcpy(path[cs_curve_key(&curve, point) >> dimension * (curve.n_levels - 3)], point, sizeof point);
    }
    for (int i = 1; i < 1 << 3 * dimension; i++)
      CU_ASSERT(cs_point_distance(path[i], path[i - 1]) == 1);
  }
}

TEST(ranks_get_equal_shares)
{
  const cs_box_t box = {.dimension = 3, .max = {4, 1, 1}, .cells = {21, 10, 10}, .stretch = {0, 3}};
  cs_mesh_t *mesh = make(&box, NULL, CS_PARTITION_CURVE);
  CU_ASSERT(mesh->n_cells == 2100 / cs_n_ranks());
  cs_mesh_destroy(mesh);
}

TEST(other_peoples_meshes_are_the_same_on_any_ranks)
{
  char pattern[4096];
  glob_t paths;
  snprintf(pattern, sizeof pattern, "%s/meshes/{gmsh,openfoam}/*", getenv("CELLSTRIDE_SHARED") ?: "");
  if (glob(pattern, GLOB_BRACE, NULL, &paths) != 0) {
    test_skip("the shared meshes are absent");
    return;
  }
  for (size_t i = 0; i < paths.gl_pathc; i++)
    check_everywhere(NULL, paths.gl_pathv[i]);
  globfree(&paths);
}
