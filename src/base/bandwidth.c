// A quick measure of a device's memory.
#include <math.h>
#include <omp.h>

#include "base/arena.h"
#include "cellstride/cs_array.h"

enum { SIZE = 32 << 20, N_COPIES = 4 }; // doubles, which no cache holds

static cs_status_t measure(int device, double *bytes_per_second)
{
  CS_REQUIRE(bytes_per_second, "bytes_per_second is NULL");
  cs_device_info_t info;
  cs_stream_t *stream;
  CS_TRY(cs_device_describe(device, &info));
  CS_TRY(cs_stream_on(device, &stream));

  CS_SCRATCH(arena, stream);
  cs_real_t *arrays[2];
  CS_NEW(&arena, arrays[0], SIZE);
  CS_NEW(&arena, arrays[1], SIZE);
  CS_TRY(cs_arrays_set_scalar(stream, SIZE, 1, M_PI, 2, arrays));
  CS_TRY(cs_array_copy(stream, SIZE, arrays[1], arrays[0]));
  CS_TRY(cs_stream_wait(stream));

  const double start = omp_get_wtime();
  for (int k = 0; k < N_COPIES; k++)
    CS_TRY(cs_array_copy(stream, SIZE, arrays[k % 2], arrays[1 - k % 2]));
  CS_TRY(cs_stream_wait(stream));
  *bytes_per_second = 2.0 * N_COPIES * SIZE * sizeof(cs_real_t) / (omp_get_wtime() - start);
  return CS_OK;
}

cs_status_t cs_device_bandwidth(int device, double *bytes_per_second)
{
  return CS_PUBLIC(measure(device, bytes_per_second));
}
