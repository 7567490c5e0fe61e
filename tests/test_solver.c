// ranks: 1 3
#include "alge/solver.h"
#include "harness.h"

TEST(a_ring_is_solved)
{
  enum { N = 50 };
  const int rank = cs_rank(), n_ranks = cs_n_ranks(), all = N * n_ranks;
  const cs_gnum_t before = (cs_gnum_t)((rank * N + all - 1) % all), after = (cs_gnum_t)((rank + 1) * N % all);
  const cs_gnum_t ghosts[] = {before < after ? before : after, before < after ? after : before};
  cs_lnum_t start[N + 1] = {0}, column[N][2];
  for (int i = 0; i < N; i++)
    start[i + 1] = 2 * i + 2, column[i][0] = (i + N - 1) % N, column[i][1] = (i + 1) % N;
  if (n_ranks > 1)
    column[0][0] = N + (before > after), column[N - 1][1] = N + (before < after);
  cs_pattern_t *pattern;
  OK(cs_pattern_create(test_stream, N, start, *column, n_ranks > 1 ? 2 : 0, ghosts, &pattern));
  for (cs_method_t method = 0; method < 3; method++) {
    CS_SCRATCH(arena, test_stream);
    cs_matrix_t *matrix;
    cs_solver_t *solver;
    double value[128] = {0}, diagonal[N], host[N], *b, *x;
    for (int i = 0; i < N; i++) {
      value[cs_pattern_slot(pattern, i, 0)] = value[cs_pattern_slot(pattern, i, 1)] = -1;
      diagonal[i] = 2 + (host[i] = test_uniform(0, 0.1));
    }
    OK(cs_matrix_on_pattern(pattern, &matrix));
    OK(cs_copy_bytes(test_stream, matrix->value, value, sizeof value));
    OK(cs_copy_bytes(test_stream, matrix->diagonal, diagonal, sizeof diagonal));
    OK(cs_arena_new_copy(&arena, N, sizeof *b, &b, host));
    OK(cs_arena_new_zero(&arena, N, sizeof *x, &x));
    OK(cs_solver_create(matrix, method, 1, &solver));
    OK(cs_solver_update(solver));
    cs_convergence_t convergence;
    OK(cs_solver_run(solver, (cs_tolerance_t){.relative = 1e-10}, b, x, &convergence));
    OK(cs_fetch(test_stream, host, x, sizeof host));
    for (int i = 0; i < N; i++)
      NEAR(host[i], 1, 1e-8);
    cs_solver_destroy(solver);
    cs_matrix_destroy(matrix);
  }
  cs_pattern_destroy(pattern);
}
