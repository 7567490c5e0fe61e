// What a file of figures says of the machine and the software that gave them.
#include <mpi.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "bench.h"
#include "report.h"

// NVIDIA's kernel module says this where it is loaded.
static void write_driver(cs_json_t *json)
{
  char version[64] = "unknown";
  FILE *file = fopen("/sys/module/nvidia/version", "r");
  if (file && fscanf(file, "%63s", version) != 1)
    strcpy(version, "unknown");
  if (file)
    fclose(file);
  cs_json_text(json, "driver", version);
}

static void write_gpu(cs_json_t *json, int gpu)
{
  cs_device_info_t info;
  cs_device_describe(gpu, &info);
  cs_json_text(json, "gpu", info.name);
  cs_json_integer(json, "gpu_bytes", (int64_t)info.memory);
  cs_json_text(json, "gpu_version", info.version);
  write_driver(json);
  cs_json_text(json, "cuda", CELLSTRIDE_CUDA_VERSION);
}

void report_machine(cs_json_t *json)
{
  char date[32], mpi[MPI_MAX_LIBRARY_VERSION_STRING];
  strftime(date, sizeof date, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
  MPI_Get_library_version(mpi, &(int){0});
  mpi[strcspn(mpi, ",\n")] = '\0';
  struct utsname system;
  uname(&system);
  cs_device_info_t host;
  cs_device_describe(CS_HOST, &host);

  cs_json_begin_object(json, "machine");
  cs_json_text(json, "date", date);
  cs_json_text(json, "cpu", host.name);
  cs_json_integer(json, "host_bytes", (int64_t)host.memory);
  cs_json_integer(json, "ranks", cs_n_ranks());
  cs_json_integer(json, "threads", cs_n_threads());
  if (cs_stream_device(bench_stream) != CS_HOST)
    write_gpu(json, cs_stream_device(bench_stream));
  cs_json_text(json, "linux", system.release);
  cs_json_text(json, "mpi", mpi);
  cs_json_text(json, "compiler", CELLSTRIDE_COMPILER);
  cs_json_text(json, "cellstride", CELLSTRIDE_VERSION);
  cs_json_end_object(json);
}
