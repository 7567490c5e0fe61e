/*
 * Conjugate gradients for -div grad u = 1 on the unit square, with u = 0 on its sides, from array calls alone.
 * It runs on the GPU if there is one, and prints the same digits on any device.
 *
 *   cc poisson.c $(pkg-config --cflags --libs cellstride) -o poisson && ./poisson
 *
 * A call that fails prints why and ends the program, so no status is checked here.
 */
#include <cellstride.h>
#include <stdio.h>

enum { SIDE = 129, N = SIDE * SIDE, N_EDGE = 4 * (SIDE - 1) }; /* nodes */

static cs_lnum_t *list_edge(void)
{
  cs_lnum_t nodes[N_EDGE], n = 0, *edge;
  for (cs_lnum_t node = 0; node < N; node++)
    if (node < SIDE || node >= N - SIDE || node % SIDE == 0 || node % SIDE == SIDE - 1)
      nodes[n++] = node;
  CS_ALLOC_FROM(NULL, CS_MEMORY_DEVICE, edge, N_EDGE, nodes);
  return edge;
}

/* q = A p: each node takes 4 times itself less its four neighbours, which are shifted views of p. */
static void apply(const cs_lnum_t *edge, const cs_real_t *p, cs_real_t *q)
{
  const int neighbours[] = {-SIDE, -1, 1, SIDE};
  cs_array_real_set_wscalar(N, 4, p, q);
  for (int k = 0; k < 4; k++)
    cs_axpy(N - 2 * SIDE, -1, p + SIDE + neighbours[k], q + SIDE);
  cs_array_real_set_scalar_on_subset(N_EDGE, edge, 0, q);
}

/* Starts from u = 0, so r is the right-hand side. Returns the iterations. */
static int solve(const cs_lnum_t *edge, cs_real_t *r, cs_real_t *u)
{
  cs_real_t *p, *q;
  CS_ALLOC_FROM(NULL, CS_MEMORY_SCRATCH, p, N, r);
  CS_ALLOC(NULL, CS_MEMORY_SCRATCH, q, N);
  cs_array_real_fill_zero(N, u);

  double rr = cs_dot_xx(N, r);
  const double enough = 1e-20 * rr;
  int iterations = 0;
  for (; rr > enough && iterations < N; iterations++) {
    apply(edge, p, q);
    const double alpha = rr / cs_dot(N, p, q), before = rr;
    cs_axpy(N, alpha, p, u);
    cs_axpy(N, -alpha, q, r);
    rr = cs_dot_xx(N, r);
    cs_array_real_scale(N, 1, NULL, rr / before, p);
    cs_array_real_padd(N, r, p);
  }
  cs_free(NULL, p);
  cs_free(NULL, q);
  return iterations;
}

int main(void)
{
  cs_lnum_t *edge = list_edge();
  cs_real_t *r, *u;
  CS_ALLOC(NULL, CS_MEMORY_DEVICE, r, N);
  CS_ALLOC(NULL, CS_MEMORY_DEVICE, u, N);
  cs_array_real_set_scalar(N, 1.0 / ((SIDE - 1) * (SIDE - 1)), r);
  cs_array_real_set_scalar_on_subset(N_EDGE, edge, 0, r);

  const int iterations = solve(edge, r, u);
  double least, most;
  cs_array_reduce_minmax_l(N, 1, NULL, u, &least, &most);
  printf("%s, %d iterations: u peaks at %.17g; the series gives 0.0736713533\n", cs_stream_device_name(NULL),
         iterations, most);

  cs_free(NULL, edge);
  cs_free(NULL, r);
  cs_free(NULL, u);
  return cs_finalize();
}
