// A kernel compiled at run time, beside the same one built with the benchmark.
#include "rtc.h"

#include <string.h>

#include "peers.h"

#define KERNEL_TEXT(...) #__VA_ARGS__
static const char source[] =
#include "../examples/heat_kernel.h"
    ;

typedef struct {
  heat_t heat;
  cs_rtc_t *rtc;
} context_t;

static void host_heat(void *context)
{
  const heat_t h = *(heat_t *)context;
#pragma omp parallel for
  for (int64_t i = 0; i < h.n_cells; i++)
    heat_at(i, h.n_cells, h.u, h.T, h.T_next, h.dt);
}

static void launch(void *context)
{
  cs_program_kernel_launch(((heat_t *)context)->kernel);
}

static void compile(void *context)
{
  context_t *c = context;
  cs_program_t *program;
  cs_rtc_compile(c->rtc, "physics", source, (const char *[]){"FRICTION=0.01", NULL});
  cs_rtc_get_program(c->rtc, "physics", &program);
  cs_program_get_kernel(program, "heat", &c->heat.kernel);
}

static void compile_and_launch(void *context)
{
  compile(context);
  launch(context);
}

static void spoil(void *context)
{
  const heat_t *h = context;
  cs_arrays_set_scalar(NULL, h->n_cells, 1, NAN, 1, &h->T_next);
}

static bool has_the_hosts_bits(void *context)
{
  const heat_t *h = context;
  heat_t host = *h;
  double *result;
  CS_ALLOC_FROM(NULL, CS_MEMORY_HOST, host.u, h->n_cells, h->u);
  CS_ALLOC_FROM(NULL, CS_MEMORY_HOST, host.T, h->n_cells, h->T);
  CS_ALLOC_FROM(NULL, CS_MEMORY_HOST, result, h->n_cells, h->T_next);
  CS_ALLOC(NULL, CS_MEMORY_HOST, host.T_next, h->n_cells);
  host_heat(&host);
  const bool same = !memcmp(result, host.T_next, (size_t)h->n_cells * sizeof *result);
  cs_free(NULL, host.u);
  cs_free(NULL, host.T);
  cs_free(NULL, host.T_next);
  cs_free(NULL, result);
  return same;
}

static void run(cs_lnum_t n, bench_t bench)
{
  arrays_t vectors = arrays_create(n, 3, 1, NO_LIST), scalars = arrays_create(n, 1, 1, NO_LIST);
  context_t c = {
      .heat = {.n_cells = n, .u = (cs_real_3_t *)vectors.x, .T = scalars.x, .T_next = scalars.y[0], .dt = 0.25}};
  cs_rtc_create(bench_stream, &c.rtc);
  cs_rtc_add_set(c.rtc, "cells", n);
  cs_rtc_add_field(c.rtc, "u", "cells", CS_DOUBLE, 3, CS_READ, c.heat.u);
  cs_rtc_add_field(c.rtc, "T", "cells", CS_DOUBLE, 1, CS_READ, c.heat.T);
  cs_rtc_add_field(c.rtc, "T_next", "cells", CS_DOUBLE, 1, CS_READ_WRITE, c.heat.T_next);
  cs_rtc_add_parameter(c.rtc, "dt", CS_DOUBLE, 1, &c.heat.dt);
  compile(&c);
  bench.bytes = 40.0 * n;
  bench.context = &c;
  bench.reset = spoil;
  bench.check = has_the_hosts_bits;
  bench_run(&bench);
  cs_rtc_destroy(c.rtc);
  arrays_destroy(&vectors);
  arrays_destroy(&scalars);
}

BENCH_GROUP(run_time_kernels)
{
  for (const cs_lnum_t *n = (const cs_lnum_t[]){10000, 1000000, 16000000, 0}; *n; n++)
    if (bench_begin("rtc/heat/n=%d", *n))
      run(*n, (bench_t){.call = launch, .peers = {ON_GPU("nvcc", nvcc_heat), ON_HOST("OpenMP", host_heat)}});
  if (bench_begin("rtc/replace-from-memory"))
    run(100, (bench_t){.call = compile_and_launch});
}
