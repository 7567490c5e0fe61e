// Runs a kernel of its own on the host and, where there is one, on the GPU, and compares the results.
// A call that fails prints why and ends the program.
#include <cellstride.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

enum { N_CELLS = 100000, N_STEPS = 20 };

#define KERNEL_TEXT(...) #__VA_ARGS__
static const char source[] =
#include "heat_kernel.h"
    ;

static double velocity[N_CELLS][3], start[N_CELLS], on_host[N_CELLS], on_gpu[N_CELLS];

static double milliseconds(void)
{
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static cs_program_kernel_t *compile(cs_rtc_t *rtc, cs_stream_t *stream)
{
  const double before = milliseconds();
  cs_program_t *program;
  cs_program_kernel_t *heat;
  cs_rtc_compile(rtc, "physics", source, (const char *[]){"FRICTION=0.01", NULL});
  cs_rtc_get_program(rtc, "physics", &program);
  cs_program_get_kernel(program, "heat", &heat);
  const double elapsed = milliseconds() - before;
  printf("%s: the kernel was ready in %.1f ms\n", cs_stream_device_name(stream), elapsed);
  return heat;
}

static void simulate(cs_stream_t *stream, double result[])
{
  double(*u)[3], *T[2];
  CS_ALLOC_FROM(stream, CS_MEMORY_DEVICE, u, N_CELLS, velocity);
  CS_ALLOC_FROM(stream, CS_MEMORY_DEVICE, T[0], N_CELLS, start);
  CS_ALLOC(stream, CS_MEMORY_DEVICE, T[1], N_CELLS);

  cs_rtc_t *rtc;
  cs_rtc_create(stream, &rtc);
  cs_rtc_add_set(rtc, "cells", N_CELLS);
  cs_rtc_add_field(rtc, "u", "cells", CS_DOUBLE, 3, CS_READ, u);
  cs_rtc_add_field(rtc, "T", "cells", CS_DOUBLE, 1, CS_READ, NULL);
  cs_rtc_add_field(rtc, "T_next", "cells", CS_DOUBLE, 1, CS_READ_WRITE, NULL);
  cs_rtc_add_parameter(rtc, "dt", CS_DOUBLE, 1, &(double){0.25});
  cs_program_kernel_t *heat = compile(rtc, stream);

  for (int step = 0; step < N_STEPS; step++) {
    cs_rtc_set_array(rtc, "T", T[step % 2]);
    cs_rtc_set_array(rtc, "T_next", T[1 - step % 2]);
    cs_program_kernel_launch(heat);
  }
  CS_DOWNLOAD(stream, result, T[N_STEPS % 2], N_CELLS);

  cs_rtc_destroy(rtc);
  cs_free(stream, u);
  cs_free(stream, T[0]);
  cs_free(stream, T[1]);
}

int main(void)
{
  for (int i = 0; i < N_CELLS; i++) {
    velocity[i][0] = cos(i);
    velocity[i][1] = sin(i);
    start[i] = i % 2;
  }

  cs_stream_t *host, *best;
  cs_stream_create(CS_DEVICE_CPU, &host);
  simulate(host, on_host);
  double mean = 0;
  for (int i = 0; i < N_CELLS; i++)
    mean += on_host[i] / N_CELLS;
  printf("the mean temperature rose from 0.5 to %.6f\n", mean);

  int n_different = 0;
  cs_stream_create(CS_DEVICE_AUTO, &best);
  if (cs_stream_device_type(best) == CS_DEVICE_GPU) {
    simulate(best, on_gpu);
    for (int i = 0; i < N_CELLS; i++)
      n_different += on_gpu[i] != on_host[i];
    printf("%d of %d values differ between the host and the GPU\n", n_different, N_CELLS);
  }
  cs_stream_destroy(host);
  cs_stream_destroy(best);
  return n_different > 0;
}
