/** Devices: the host, and the GPUs, which are numbered as CUDA numbers them. */
#ifndef CS_DEVICE_H
#define CS_DEVICE_H

#include "cs_error.h"

CS_BEGIN_DECLS

enum { CS_HOST = -1 };

typedef enum {
  CS_DEVICE_AUTO, /**< the thread's device: see cs_device_current */
  CS_DEVICE_CPU,
  CS_DEVICE_GPU
} cs_device_type_t;

typedef struct {
  cs_device_type_t type;
  char name[256], vendor[64];
  char version[64]; /**< of a GPU's architecture and driver, or of the host's OpenMP */
  size_t memory;    /**< bytes; on the host, within the limit of the job's control group */
  int n_processors; /**< a GPU's multiprocessors, or the threads of this rank */
  int warp_size;    /**< 1 on the host, as is the next */
  int max_block_size;
} cs_device_info_t;

/** Zero where there is no GPU, no driver or no GPU support in the build; cs_last_error then says which. */
CS_API int cs_n_gpus(void);

CS_API cs_status_t cs_device_describe(int device, cs_device_info_t *info);

/** The block size, in whole warps and at most 256, that spreads n threads over all the device's processors. */
CS_API int cs_device_block_size(const cs_device_info_t *info, int64_t n);

/** Times a few large copies. The figure counts the bytes read and the bytes written. */
CS_API cs_status_t cs_device_bandwidth(int device, double *bytes_per_second);

/** Chooses where this thread's new streams, and its memory by default, will be. A GPU also becomes CUDA's current. */
CS_API cs_status_t cs_device_select(int device);

/**
 * The device that this thread selected, here or through CUDA. Otherwise the ranks of a node take its GPUs in turn, and
 * without a GPU it is the host.
 */
CS_API int cs_device_current(void);

/** Return when the work of all streams is done, on one device or on all that the library has used. */
CS_API cs_status_t cs_device_wait(int device);
CS_API cs_status_t cs_device_wait_all(void);

CS_END_DECLS

#endif
