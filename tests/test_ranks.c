// ranks: 1 4
#include "base/comm.h"
#include "base/route.h"
#include "harness.h"
#include "mesh/halo.h"

static cs_status_t fail_on_last_rank(void)
{
  int one = 1;
  if (cs_rank() == cs_n_ranks() - 1)
    return cs_fail(CS_ERROR_INPUT, "a.yaml:3: wrong");
  CS_TRY(cs_allreduce(&one, 1, MPI_INT, MPI_SUM));
  return cs_allreduce(&one, 1, MPI_INT, MPI_SUM);
}

TEST(an_error_on_one_rank_reaches_all)
{
  FAILS(CS_COLLECTIVE(fail_on_last_rank()), CS_ERROR_INPUT, "a.yaml:3: wrong");
  int count = 1;
  OK(cs_allreduce(&count, 1, MPI_INT, MPI_SUM));
  CU_ASSERT(count == cs_n_ranks());
}

TEST(routes_deliver_and_answer_in_order)
{
  CS_SCRATCH(arena, NULL);
  int rank[50], items[50], received[200], replies[50];
  for (int i = 0; i < 50; i++) {
    items[i] = 7 * i + cs_rank();
    rank[i] = items[i] % cs_n_ranks();
  }
  cs_route_t route;
  OK(cs_route_plan(&arena, 50, rank, &route));
  OK(cs_route_send(&route, sizeof(int), items, received));
  for (int i = 0; i < route.n_received; i++) {
    CU_ASSERT(received[i] % cs_n_ranks() == cs_rank());
    received[i] *= -1;
  }
  OK(cs_route_reply(&route, sizeof(int), received, replies));
  for (int i = 0; i < 50; i++)
    CU_ASSERT(replies[i] == -items[i]);
}

TEST(halos_copy_elements_of_any_size)
{
  // Rank r owns 3 r elements, none on the first, and copies every other element of the others.
  const int rank = cs_rank(), n_owned = 3 * rank, first = 3 * rank * (rank - 1) / 2;
  cs_gnum_t ids[18];
  int n = 0;
  while (n < n_owned)
    ids[n] = (cs_gnum_t)first + (cs_gnum_t)n, n++;
  for (int id = 0; id < 3 * cs_n_ranks() * (cs_n_ranks() - 1) / 2; id += 2)
    if (id < first || id >= first + n_owned)
      ids[n++] = (cs_gnum_t)id;
  cs_halo_t *halo;
  OK(cs_halo_create(test_stream, n_owned, n - n_owned, ids + n_owned, &halo));

  for (int stride = 1; stride <= 21; stride += 5) {
    CS_SCRATCH(arena, test_stream);
    int values[18 * 21], *array;
    for (int i = 0; i < n * stride; i++)
      values[i] = i < n_owned * stride ? first * stride + i : -1;
    const size_t size = sizeof(int) * (size_t)stride;
    OK(cs_arena_new_copy(&arena, n, size, &array, values));
    OK(cs_halo_exchange(halo, array, size));
    OK(cs_fetch(test_stream, values, array, (size_t)n * size));
    for (int i = 0; i < n * stride; i++)
      CU_ASSERT(values[i] == (int)ids[i / stride] * stride + i % stride);
  }
  cs_halo_destroy(halo);
}
