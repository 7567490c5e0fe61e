// The linear systems of `cellstride-bench solve`, and what other libraries do with them.
#pragma once

#include "bench.h"

CS_BEGIN_DECLS

#define SYSTEM_TOLERANCE 1e-8

// This rank's rows, on the host, as cs_matrix_create takes them.
typedef struct {
  cs_lnum_t n_rows;
  cs_gnum_t first_row, n_global_rows;
  cs_lnum_t *row_start;
  cs_gnum_t *columns;
  cs_real_t *values, *b;
} system_t;

// Both are collective. Each rank reads its block of the file; false means that it has been refused.
bool system_read(const char *path, system_t *system);

// The two-point Laplacian of a mesh, with zero on the side of greatest x, and a random right-hand side.
void system_of_mesh(const cs_mesh_t *mesh, system_t *system);
void system_destroy(system_t *system);

// The norm of y - A x over that of y, by a plain loop. Collective.
double system_residual(const system_t *system, const cs_real_t x[], const cs_real_t y[]);

// Writes x of all ranks as raw doubles. Collective.
bool system_write(const system_t *system, const cs_real_t x[], const char *path);

// The median seconds of a few calls, on the slowest rank, after one to warm up. prepare, if any, is called before each
// and not timed.
double system_time(bench_call_t *prepare, bench_call_t *call, void *context);

// hypre is in a module of its own, so that the program starts without it. Each setting solves from zero into x, and
// the first that does not exist has no name.
typedef struct {
  const char *name;
  double setup_seconds, solve_seconds;
  int iterations;
} hypre_result_t;

typedef hypre_result_t hypre_solve_t(const system_t *system, int setting, cs_real_t x[],
                                     double (*time)(bench_call_t *, bench_call_t *, void *));

// The seconds of cuSPARSE's product on one rank, in compressed rows or in slices. x and y are on the GPU.
double cusparse_time_product(const system_t *system, bool sliced, const cs_real_t x[], cs_real_t y[]);

// What all processes hold of this GPU's memory.
size_t gpu_bytes_in_use(void);

CS_END_DECLS
