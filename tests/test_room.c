// ranks: 1 3
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "harness.h"
#include "mesh/room.h"

static void write_file(const char *path, const char *text)
{
  FILE *file = fopen(path, "w");
  CU_ASSERT(file && fputs(text, file) >= 0 && !fclose(file));
}

TEST(the_least_limit_of_the_groups_above_counts)
{
  static const char *const folders[] = {"job", "job/step", "memory"};
  static const char *const files[][2] = {{"job/memory.max", "5000\n"},
                                         {"job/step/memory.max", "max\n"},
                                         {"memory/memory.limit_in_bytes", "7000\n"},
                                         {"new", "0::/job/step/task\n"},
                                         {"old", "5:cpu:/job\n4:memory:/outside/the container\n0::/\n"}};
  char root[] = "/tmp/cellstride-test-XXXXXX";
  CU_ASSERT_FATAL(mkdtemp(root) && !chdir(root));
  for (int k = 0; k < 3; k++)
    mkdir(folders[k], S_IRWXU);
  for (int k = 0; k < 5; k++)
    write_file(files[k][0], files[k][1]);
  CU_ASSERT(cs_cgroup_memory("new", root) == 5000 && cs_cgroup_memory("old", root) == 7000);
  CU_ASSERT(cs_cgroup_memory("absent", root) == SIZE_MAX && cs_cgroup_memory("new", "job/step") == SIZE_MAX);
  for (int k = 0; k < 8; k++)
    remove(k < 5 ? files[k][0] : folders[7 - k]);
  CU_ASSERT(!chdir("/") && !rmdir(root));
}

TEST(ranks_share_the_memory_of_their_device)
{
  const int before = cs_device_current(), device = cs_stream_device(test_stream);
  if (device != CS_HOST && cs_n_gpus() > 1)
    return;
  cs_device_info_t info;
  OK(cs_device_select(device));
  OK(cs_device_describe(device, &info));
  const cs_box_t box = {2, .max = {1, 1}, .cells = {10, 10}};
  cs_mesh_t *mesh;
  OK(cs_mesh_create_box(&box, &(cs_mesh_options_t){.bytes_per_cell = info.memory / 101}, &mesh));
  cs_mesh_destroy(mesh);
  char advice[64];
  snprintf(advice, sizeof advice, "; %d ranks would do", 2 * cs_n_ranks() + 1);
  FAILS(cs_mesh_create_box(&box, &(cs_mesh_options_t){.bytes_per_side = info.memory / 399}, &mesh), CS_ERROR_MEMORY,
        advice);
  CU_ASSERT(strstr(cs_last_error(), device == CS_HOST ? "GB of host memory" : "GB of GPU memory") != NULL);
  OK(cs_device_select(before));
}

TEST(a_rank_numbers_268_million_hexahedra)
{
  const cs_room_t room = {.n_ranks = 2, .host_bytes = 1e15};
  OK(cs_room_require(&room, "a", cs_size_of_cells(CS_HEXAHEDRON, 2 * 268e6, 0)));
  FAILS(cs_room_require(&room, "a", cs_size_of_cells(CS_HEXAHEDRON, 2 * 269e6, 0)), CS_ERROR_MEMORY,
        "a: the mesh has more cells than 2 ranks can number; 5 ranks would do");
}
