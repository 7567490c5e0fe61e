// cellstride devices: what this machine has, and where the ranks run.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "command.h"

static void print_label(int device)
{
  if (device == CS_HOST)
    printf("host");
  else
    printf("GPU %d", device);
}

// A device that others have filled is still worth listing.
static void print_bandwidth(int device)
{
  cs_error_handler_t *before = cs_set_error_handler(cs_error_return);
  double bandwidth;
  if (cs_device_bandwidth(device, &bandwidth) == CS_OK)
    printf("  bandwidth   %.0f GB/s, copying\n", bandwidth / 1e9);
  else
    printf("  bandwidth   unknown (%s)\n", cs_last_error());
  cs_set_error_handler(before);
}

static void print_device(int device, int n_gpus)
{
  cs_device_info_t info;
  cs_device_describe(device, &info);
  print_label(device);
  printf(": %s\n  vendor      %s\n  version     %s\n  memory      %.1f GB\n", info.name, info.vendor, info.version,
         (double)info.memory / 1e9);
  print_bandwidth(device);
  if (device == CS_HOST) {
    printf("  threads     %d a rank\n", info.n_processors);
    return;
  }
  printf("  processors  %d, with warps of %d and blocks of up to %d threads\n", info.n_processors, info.warp_size,
         info.max_block_size);
  printf("  node ranks  %d, %d, %d...\n", device, device + n_gpus, device + 2 * n_gpus);
}

static void print_devices(void)
{
  const int n_gpus = cs_n_gpus();
  if (n_gpus == 0)
    printf("Every rank runs on the host (%s).\n\n", cs_last_error());
  for (int device = CS_HOST; device < n_gpus; device++)
    print_device(device, n_gpus);
}

static void print_ranks(void)
{
  struct {
    char node[256];
    int device, n_threads;
  } place = {.device = cs_device_current(), .n_threads = cs_n_threads()};
  gethostname(place.node, sizeof place.node - 1);
  if (cs_rank() > 0) {
    MPI_Send(&place, sizeof place, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    return;
  }
  putchar('\n');
  for (int rank = 0; rank < cs_n_ranks(); rank++) {
    if (rank > 0)
      MPI_Recv(&place, sizeof place, MPI_BYTE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("rank %d: ", rank);
    print_label(place.device);
    printf(" of %s, %d thread%s\n", place.node, place.n_threads, place.n_threads > 1 ? "s" : "");
  }
}

static int run(const char *operand, const char *const values[])
{
  (void)operand;
  (void)values;
  if (cs_rank() == 0)
    print_devices();
  print_ranks();
  return EXIT_SUCCESS;
}

const command_t devices_command = {
    .name = "devices", .help = "Describes the host and the GPUs, and says where each rank runs.", .run = run};
