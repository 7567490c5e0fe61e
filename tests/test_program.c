// ranks: 1 3
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "harness.h"
#include "rtc/module.h"
#include "rtc/source.h"

enum { N = 5003, N_WALL = 100 };

static cs_arena_t arena;
static cs_rtc_t *rtc;
static double *x, *y, x_host[N][3], y_host[N];

// Cells with a vector x to read and a scalar y to write, and a parameter a.
static void set_up(void)
{
  arena = (cs_arena_t){.stream = test_stream};
  for (int i = 0; i < N; i++)
    for (int k = 0; k < 3; k++)
      x_host[i][k] = test_uniform(-1, 1);
  OK(cs_arena_new_copy(&arena, 1, sizeof x_host, &x, x_host));
  OK(cs_arena_new_zero(&arena, 1, sizeof y_host, &y));
  OK(cs_rtc_create(test_stream, &rtc));
  OK(cs_rtc_add_set(rtc, "cells", N));
  OK(cs_rtc_add_field(rtc, "x", "cells", CS_DOUBLE, 3, CS_READ, x));
  OK(cs_rtc_add_field(rtc, "y", "cells", CS_DOUBLE, 1, CS_READ_WRITE, y));
  OK(cs_rtc_add_parameter(rtc, "a", CS_DOUBLE, 1, &(double){2}));
}

static void tear_down(void)
{
  cs_rtc_destroy(rtc);
  cs_arena_clear(&arena);
}

static cs_program_kernel_t *kernel_of(const char *program_name, const char *name)
{
  cs_program_t *program;
  cs_program_kernel_t *kernel;
  OK(cs_rtc_get_program(rtc, program_name, &program));
  OK(cs_program_get_kernel(program, name, &kernel));
  return kernel;
}

// Launches the kernel, and fetches y.
static void run(cs_program_kernel_t *kernel)
{
  OK(cs_program_kernel_launch(kernel));
  OK(cs_fetch(test_stream, y_host, y, sizeof y_host));
}

TEST(a_kernel_rounds_as_a_plain_loop_does)
{
  set_up();
  const cs_source_t sources[] = {{"step.h", "double step(const double v[3]) { return v[0] * v[1] + v[2] / SCALE; }"},
                                 {"k.c", "CS_KERNEL(k, cells, i) { y[i] = a * step(x[i]) + sqrt(i + 0.5) * ON; }"}};
  OK(cs_rtc_compile_sources(rtc, "p", 2, sources, (const char *[]){"SCALE=(1 + 2)", "ON", NULL}));
  run(kernel_of("p", "k"));
  for (int i = 0; i < N; i++)
    NEAR(y_host[i], 2 * (x_host[i][0] * x_host[i][1] + x_host[i][2] / 3) + sqrt(i + 0.5), 0);
  tear_down();
}

TEST(sets_parameters_and_tables_of_each_kind_arrive)
{
  set_up();
  int ids[N_WALL], *device_ids, *count;
  float table[2][3][4][5], *device_table;
  for (int k = 0; k < N_WALL; k++)
    ids[k] = 7 * k;
  for (int k = 0; k < 120; k++)
    table[k / 60][k / 20 % 3][k / 5 % 4][k % 5] = (float)k;
  OK(cs_arena_new_copy(&arena, 1, sizeof ids, &device_ids, ids));
  OK(cs_arena_new_copy(&arena, 1, sizeof table, &device_table, table));
  OK(cs_arena_new_zero(&arena, 1, sizeof *count, &count));
  OK(cs_rtc_add_parameter(rtc, "letter", CS_CHAR, 1, "A"));
  OK(cs_rtc_add_parameter(rtc, "flags", CS_UINT16, 3, (const uint16_t[]){1, 2, 60000}));
  OK(cs_rtc_add_set(rtc, "wall", N_WALL));
  OK(cs_rtc_add_parameter(rtc, "big", CS_INT64, 1, &(int64_t){(int64_t)1 << 40}));
  OK(cs_rtc_add_field(rtc, "cell", "wall", CS_INT32, 1, CS_READ, device_ids));
  OK(cs_rtc_add_table(rtc, "table", CS_FLOAT, 4, (const int[]){2, 3, 4, 5}, CS_READ, device_table));
  OK(cs_rtc_add_table(rtc, "count", CS_INT32, 1, (const int[]){1}, CS_READ_WRITE, count));
  OK(cs_rtc_compile(rtc, "p",
                    "CS_KERNEL(k, wall, f) {\n"
                    "  y[cell[f]] = (double)big + table[1][2][0][f % 5] + letter + flags[f % 3] + n_cells;\n"
                    "  y[1] = CS_ON_GPU ? CS_WARP_SIZE + CS_MAX_BLOCK_SIZE * (CS_ARCH > 0) : -1;\n"
                    "  cs_atomic_add(count, 2);\n"
                    "}",
                    NULL));
  run(kernel_of("p", "k"));
  for (int f = 0; f < N_WALL; f++)
    NEAR(y_host[ids[f]], 0x1p40 + 100 + f % 5 + 'A' + (f % 3 == 2 ? 60000 : f % 3 + 1) + N, 0);
  CU_ASSERT(y_host[1] == (test_stream->on_gpu ? 32 + 1024 : -1) && y_host[ids[N_WALL - 1] + 7] == 0);
  OK(cs_fetch(test_stream, ids, count, sizeof *count));
  CU_ASSERT(ids[0] == 2 * N_WALL);

  const char *header;
  OK(cs_rtc_header(rtc, &header));
  CU_ASSERT(strstr(header, "const float (*const table)[3][4][5];") && strstr(header, "cell /* on wall */;"));
  tear_down();
}

TEST(values_change_in_the_order_of_the_stream_without_compiling)
{
  set_up();
  OK(cs_rtc_compile(rtc, "p", "CS_KERNEL(k, cells, i) { y[i] = 10 * y[i] + a; }", NULL));
  cs_program_kernel_t *kernel = kernel_of("p", "k");
  const int n_compilations = cs_module_n_compilations();
  for (int step = 1; step <= 3; step++) {
    OK(cs_rtc_set_parameter(rtc, "a", &(double){step}));
    OK(cs_rtc_set_array(rtc, "y", y + step));
    OK(cs_rtc_set_size(rtc, "cells", 3));
    OK(cs_program_kernel_launch(kernel));
  }
  OK(cs_rtc_set_size(rtc, "cells", 0));
  OK(cs_rtc_set_array(rtc, "y", NULL));
  run(kernel);
  for (int i = 0; i < 7; i++)
    NEAR(y_host[i], ((const double[]){0, 1, 12, 123, 23, 3, 0})[i], 0);
  CU_ASSERT(cs_module_n_compilations() == n_compilations);
  OK(cs_rtc_set_size(rtc, "cells", 1));
  FAILS(cs_program_kernel_launch(kernel), CS_ERROR_ARGUMENT, "\"y\", which is NULL");
  tear_down();
}

TEST(a_program_is_replaced_and_outlives_changes_of_the_variables)
{
  set_up();
  cs_program_t *program;
  CU_ASSERT(!cs_rtc_has_program(rtc, "p"));
  FAILS(cs_rtc_get_program(rtc, "p", &program), CS_ERROR_ARGUMENT, "no program \"p\"");
  OK(cs_rtc_compile(rtc, "p", "CS_KERNEL(k, cells, i) { y[i] = 1; } CS_KERNEL(old, cells, i) {}", NULL));
  CU_ASSERT(cs_rtc_has_program(rtc, "p"));
  cs_program_kernel_t *kernel = kernel_of("p", "k"), *old = kernel_of("p", "old");
  FAILS(cs_rtc_compile(rtc, "p", "nonsense", NULL), CS_ERROR_INPUT, "error");
  OK(cs_program_kernel_launch(kernel));
  OK(cs_rtc_compile(rtc, "p", "CS_KERNEL(k, cells, i) { y[i] += a; }", NULL));
  FAILS(cs_program_kernel_launch(old), CS_ERROR_ARGUMENT, "no kernel \"old\"");

  OK(cs_rtc_remove(rtc, "x"));
  OK(cs_program_kernel_launch(kernel));
  OK(cs_rtc_remove(rtc, "a"));
  CU_ASSERT(!cs_rtc_has_variable(rtc, "a") && cs_rtc_has_variable(rtc, "y"));
  OK(cs_rtc_add_parameter(rtc, "a", CS_FLOAT, 1, &(float){5}));
  FAILS(cs_program_kernel_launch(kernel), CS_ERROR_ARGUMENT, "\"a\", which has been removed or redeclared");
  OK(cs_rtc_remove(rtc, "a"));
  OK(cs_rtc_add_parameter(rtc, "a", CS_DOUBLE, 1, &(double){5}));
  run(kernel);
  NEAR(y_host[N - 1], 1 + 2 + 5, 0);
  tear_down();
}

TEST(wrong_registrations_are_refused)
{
  set_up();
  static const double zeros[100];
  const cs_status_t wrong = CS_ERROR_ARGUMENT;
  FAILS(cs_rtc_add_set(rtc, "y", 1), wrong, "\"y\" is registered already, as a field");
  FAILS(cs_rtc_add_set(rtc, "a; b", 1), wrong, "not a C identifier");
  FAILS(cs_rtc_add_set(rtc, "new", 1), wrong, "reserved");
  FAILS(cs_rtc_add_set(rtc, "faces", -1), wrong, "size is -1");
  FAILS(cs_rtc_add_parameter(rtc, "n_cells", CS_INT32, 1, zeros), wrong, "a set's size");
  FAILS(cs_rtc_add_parameter(rtc, "b", CS_DOUBLE, 65, zeros), wrong, "make it a table");
  FAILS(cs_rtc_add_field(rtc, "b", "faces", CS_DOUBLE, 1, CS_READ, y), wrong, "\"faces\" is not registered");
  FAILS(cs_rtc_add_table(rtc, "b", CS_DOUBLE, 5, (const int[]){1, 1, 1, 1, 1}, CS_READ, y), wrong, "1 to 4");
  FAILS(cs_rtc_set_parameter(rtc, "y", zeros), wrong, "is a field, not a parameter");
  FAILS(cs_rtc_remove(rtc, "cells"), wrong, "\"x\" lives on \"cells\"");
  FAILS(cs_rtc_compile(rtc, "p", "", (const char *[]){"a=1", NULL}), wrong, "name of a variable");
  FAILS(cs_rtc_compile(rtc, "p", "", (const char *[]){"-DN=1", NULL}), wrong, "NAME=value");
  if (test_stream->on_gpu)
    FAILS(cs_rtc_set_array(rtc, "y", zeros), wrong, "y is on the host");
  for (char name[] = "b0"; name[1] < '7'; name[1]++)
    OK(cs_rtc_add_parameter(rtc, name, CS_DOUBLE, 64, zeros));
  FAILS(cs_rtc_add_parameter(rtc, "b", CS_DOUBLE, 64, zeros), wrong, "more than 4000 bytes");
  tear_down();
}

// NVRTC needs no GPU.
static cs_status_t compile_for_gpu(const cs_source_t *source)
{
  CS_TEXT(text);
  size_t own;
  OK(cs_source_write(rtc, 1, source, NULL, &text, &own));
  cs_binary_t binary = {0};
  const cs_status_t status = cs_agree(cs_module_build(&(cs_target_t){90, 32, 1024, 232448}, &text, &binary));
  CU_ASSERT(status != CS_OK || (binary.machine_code.size > 0 && strstr(binary.ptx.data, ".target sm_90")));
  cs_binary_clear(&binary);
  return status;
}

TEST(mistakes_fail_to_compile_at_the_users_line)
{
  set_up();
  const char *const mistakes[] = {"y[i] = z[i];",
                                  "x[i][0] = 1;",
                                  "a = 1;",
                                  "y[i] = x[i];",
                                  "const float *f = y;",
                                  "double *d = x[i];",
                                  "y[i] = unknown(1);",
                                  "} CS_KERNEL(other, faces, i) {"};
  for (size_t k = 0; k < sizeof mistakes / sizeof *mistakes; k++) {
    CS_TEXT(text);
    cs_text_print(&text, "CS_KERNEL(k, cells, i)\n{\n%s\n}", mistakes[k]);
    const cs_source_t source = {"my \"caf\xc3\xa9\".c", text.data};
    FAILS(cs_rtc_compile_sources(rtc, "p", 1, &source, NULL), CS_ERROR_INPUT, "my \"caf\xc3\xa9\".c:3:");
    if (CS_HAVE_CUDA)
      FAILS(compile_for_gpu(&source), CS_ERROR_INPUT, "my \"caf\xc3\xa9\".c:3:");
  }
  FAILS(cs_rtc_compile(rtc, "p", "\n # include <math.h>", NULL), CS_ERROR_INPUT, "p:2: a program includes no file");
  FAILS(cs_rtc_compile_file(rtc, "p", "absent.c", NULL), CS_ERROR_INPUT, "absent.c: cannot read it: No such file");
  CU_ASSERT(!cs_rtc_has_program(rtc, "p"));
  tear_down();
}

TEST(a_kernel_for_the_gpu_alone_chooses_its_blocks)
{
  set_up();
  const cs_source_t source = {"reverse.cu", "CS_GPU_KERNEL(k, cells, i) {\n"
                                            "  extern __shared__ double tile[];\n"
                                            "  tile[10000 + threadIdx.x] = i < n_cells ? x[i][0] : -1;\n"
                                            "  __syncthreads();\n"
                                            "  if (i < n_cells) y[i] = tile[10000 + blockDim.x - 1 - threadIdx.x];\n"
                                            "}"};
  if (test_stream->on_gpu) {
    OK(cs_rtc_compile_sources(rtc, "p", 1, &source, NULL));
    cs_program_kernel_t *kernel = kernel_of("p", "k");
    OK(cs_program_kernel_set_block(kernel, 96, sizeof(double[10096])));
    FAILS(cs_program_kernel_set_block(kernel, 2048, 0), CS_ERROR_ARGUMENT, "at most 1024 threads");
    FAILS(cs_program_kernel_set_block(kernel, 96, 1 << 20), CS_ERROR_ARGUMENT, "shared_bytes is");
    OK(cs_rtc_compile_sources(rtc, "p", 1, &source, NULL));
    run(kernel);
    for (int i = 0, mirror; mirror = i / 96 * 96 + 95 - i % 96, i < N; i++)
      NEAR(y_host[i], mirror < N ? x_host[mirror][0] : -1, 0);
  } else {
    FAILS(cs_rtc_compile_sources(rtc, "p", 1, &source, NULL), CS_ERROR_INPUT, "needs a GPU stream");
    if (CS_HAVE_CUDA)
      OK(compile_for_gpu(&source));
  }
  tear_down();
}
