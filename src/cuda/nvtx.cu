// Ranges for NVIDIA's profilers. Without a profiler they load nothing, not even the driver.
#include <nvtx3/nvToolsExt.h>

#include "base/gpu.h"

void cs_gpu_show_range(const char *name)
{
  static thread_local bool is_open;
  if (is_open)
    nvtxRangePop();
  is_open = name;
  if (is_open)
    nvtxRangePushA(name);
}
