#include "base/device.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "base/gpu.h"
#include "base/node.h"

enum { BEST_BLOCK_SIZE = 256 };

static _Thread_local enum { NOTHING, THE_HOST, A_GPU } selected;
static atomic_ullong used; // a bit for each GPU

int cs_n_gpus(void)
{
  int n_gpus = 0;
  (void)CS_GPU(cs_gpu_count(&n_gpus));
  return n_gpus;
}

// Unlike cs_n_gpus, this does not touch the thread's last error each time.
static bool have_gpu(void)
{
  static atomic_int n_gpus = -1;
  if (n_gpus < 0)
    n_gpus = cs_n_gpus();
  return n_gpus > 0;
}

// CUDA starts a thread on GPU 0, so any other was the caller's choice.
static int thread_gpu(void)
{
  int gpu = 0;
  (void)CS_GPU(cs_gpu_current(&gpu));
  const int n_gpus = cs_n_gpus();
  return gpu > 0 || selected == A_GPU || n_gpus < 2 ? gpu : cs_node_rank() % n_gpus;
}

int cs_device_current(void)
{
  return selected == THE_HOST || !have_gpu() ? CS_HOST : thread_gpu();
}

static cs_status_t check_device(int device)
{
  int n_gpus = 0;
  if (device >= 0)
    CS_TRY(CS_GPU(cs_gpu_count(&n_gpus)));
  CS_REQUIRE(device >= CS_HOST && device < n_gpus, "device is %d, not CS_HOST or one of the %d GPUs", device,
             cs_n_gpus());
  return CS_OK;
}

cs_status_t cs_device_enter(cs_device_type_t type, int *device)
{
  if (type == CS_DEVICE_GPU)
    CS_TRY(check_device(0));
  *device = type == CS_DEVICE_CPU ? CS_HOST : type == CS_DEVICE_GPU ? thread_gpu() : cs_device_current();
  return *device == CS_HOST ? CS_OK : CS_GPU(cs_gpu_make_current(*device));
}

static cs_status_t select_device(int device)
{
  CS_TRY(check_device(device));
  if (device != CS_HOST)
    CS_TRY(CS_GPU(cs_gpu_make_current(device)));
  selected = device == CS_HOST ? THE_HOST : A_GPU;
  return CS_OK;
}

cs_status_t cs_device_select(int device)
{
  return CS_PUBLIC(select_device(device));
}

static void describe_host(cs_device_info_t *info)
{
  const size_t installed = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  const size_t allowed = cs_cgroup_memory("/proc/self/cgroup", "/sys/fs/cgroup");
  *info = (cs_device_info_t){.type = CS_DEVICE_CPU,
                             .name = "CPU",
                             .vendor = "unknown",
                             .memory = allowed < installed ? allowed : installed,
                             .n_processors = cs_n_threads(),
                             .warp_size = 1,
                             .max_block_size = 1};
  snprintf(info->version, sizeof info->version, "OpenMP %d", _OPENMP);
  FILE *file = fopen("/proc/cpuinfo", "r");
  if (!file)
    return;
  for (char line[512]; fgets(line, sizeof line, file) && line[0] != '\n';) {
    sscanf(line, "vendor_id : %63[^\n]", info->vendor);
    sscanf(line, "model name : %255[^\n]", info->name);
  }
  fclose(file);
}

static cs_status_t describe(int device, cs_device_info_t *info)
{
  CS_REQUIRE(info, "info is NULL");
  CS_TRY(check_device(device));
  if (device != CS_HOST)
    return CS_GPU(cs_gpu_describe(device, info));
  describe_host(info);
  return CS_OK;
}

cs_status_t cs_device_describe(int device, cs_device_info_t *info)
{
  return CS_PUBLIC(describe(device, info));
}

int cs_device_block_size(const cs_device_info_t *info, int64_t n)
{
  const int most = info->max_block_size < BEST_BLOCK_SIZE ? info->max_block_size : BEST_BLOCK_SIZE;
  const int64_t size = n / info->n_processors / info->warp_size * info->warp_size;
  return size < info->warp_size ? info->warp_size : size < most ? (int)size : most;
}

static cs_status_t wait_for(int device)
{
  CS_TRY(check_device(device));
  return device == CS_HOST ? CS_OK : CS_GPU(cs_gpu_wait(device));
}

cs_status_t cs_device_wait(int device)
{
  return CS_PUBLIC(wait_for(device));
}

void cs_device_note_use(int gpu)
{
  used |= 1ULL << gpu % 64;
}

static cs_status_t wait_for_all(void)
{
  const int n_gpus = cs_driver_is_loaded() ? cs_n_gpus() : 0;
  for (int gpu = 0; gpu < n_gpus; gpu++)
    if (used >> gpu % 64 & 1)
      CS_TRY(wait_for(gpu));
  return CS_OK;
}

cs_status_t cs_device_wait_all(void)
{
  return CS_PUBLIC(wait_for_all());
}
