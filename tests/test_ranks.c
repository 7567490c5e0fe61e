// ranks: 1 4
#include "base/comm.h"
#include "base/route.h"
#include "base/transport.h"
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

// The others are elsewhere, as they would be in an exchange: to wait for them would hang.
TEST(a_rank_that_fails_alone_does_not_wait)
{
  if (cs_rank() == 0)
    FAILS(CS_COLLECTIVE(cs_fail_alone(CS_ERROR_DEVICE, "lost")), CS_ERROR_DEVICE, "lost");
  MPI_Barrier(MPI_COMM_WORLD);
  FAILS(CS_COLLECTIVE(cs_rank() == 0 ? cs_fail(CS_ERROR_INPUT, "shared") : CS_OK), CS_ERROR_INPUT, "shared");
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

enum { MOST_ELEMENTS = 18, WIDEST = 21 };

// Rank r owns 3 r elements, none on the first, and copies every other element of the others.
typedef struct {
  int n_owned, n;
  cs_gnum_t ids[MOST_ELEMENTS];
  cs_halo_t *halo;
} elements_t;

static elements_t make_elements(void)
{
  const int rank = cs_rank(), first = 3 * rank * (rank - 1) / 2;
  elements_t e = {.n_owned = 3 * rank};
  for (; e.n < e.n_owned; e.n++)
    e.ids[e.n] = (cs_gnum_t)first + (cs_gnum_t)e.n;
  for (int id = 0; id < 3 * cs_n_ranks() * (cs_n_ranks() - 1) / 2; id += 2)
    if (id < first || id >= first + e.n_owned)
      e.ids[e.n++] = (cs_gnum_t)id;
  OK(cs_halo_create(test_stream, e.n_owned, e.n - e.n_owned, e.ids + e.n_owned, &e.halo));
  return e;
}

static int label(const elements_t *e, int stride, int i)
{
  return 1000 * stride + (int)e->ids[i / stride] * stride + i % stride;
}

static cs_halo_array_t label_owned(const elements_t *e, int stride, cs_arena_t *arena)
{
  int values[MOST_ELEMENTS * WIDEST];
  for (int i = 0; i < e->n * stride; i++)
    values[i] = i < e->n_owned * stride ? label(e, stride, i) : -1;
  cs_halo_array_t array = {.size = sizeof(int) * (size_t)stride};
  OK(cs_arena_new_copy(arena, e->n, array.size, &array.values, values));
  return array;
}

static void check_labels(const elements_t *e, cs_halo_array_t array)
{
  const int stride = (int)(array.size / sizeof(int));
  int values[MOST_ELEMENTS * WIDEST];
  OK(cs_fetch(test_stream, values, array.values, (size_t)e->n * array.size));
  for (int i = 0; i < e->n * stride; i++)
    CU_ASSERT(values[i] == label(e, stride, i));
}

TEST(halos_copy_elements_of_any_size)
{
  const elements_t e = make_elements();
  for (int stride = 1; stride <= WIDEST; stride += 5) {
    CS_SCRATCH(arena, test_stream);
    const cs_halo_array_t array = label_owned(&e, stride, &arena);
    OK(cs_halo_exchange(e.halo, array.values, array.size));
    check_labels(&e, array);
  }
  cs_halo_destroy(e.halo);
}

TEST(arrays_share_one_message_to_each_neighbour)
{
  CS_SCRATCH(arena, test_stream);
  const elements_t e = make_elements();
  const cs_halo_array_t arrays[] = {label_owned(&e, 2, &arena), label_owned(&e, WIDEST, &arena),
                                    label_owned(&e, 1, &arena), label_owned(&e, 6, &arena)};
  const cs_traffic_t before = *cs_traffic();
  OK(cs_halo_start_arrays(e.halo, 4, arrays));
  OK(cs_halo_finish(e.halo));
  for (int k = 0; k < 4; k++)
    check_labels(&e, arrays[k]);

  const int n_readers = e.n_owned > 0 ? cs_n_ranks() - 1 : 0;
  int n_even = 0;
  for (int i = 0; i < e.n_owned; i++)
    n_even += e.ids[i] % 2 == 0;
  NEAR(cs_traffic()->exchanges - before.exchanges, cs_n_ranks() > 1, 0);
  NEAR(cs_traffic()->messages - before.messages, n_readers, 0);
  NEAR(cs_traffic()->bytes - before.bytes, n_readers * n_even * (2 + WIDEST + 1 + 6) * 4, 0);
  cs_halo_destroy(e.halo);
}

TEST(sums_and_maxima_share_one_reduction)
{
  cs_arena_t pinned = {.stream = test_stream, .pinned = true};
  const double n = cs_n_ranks(), own[] = {cs_rank(), 0.5, -1 - cs_rank(), cs_rank()};
  double *totals;
  OK(cs_arena_new_copy(&pinned, 4, sizeof *own, &totals, own));
  const double before = cs_traffic()->reductions;
  OK(cs_transport_reduce(test_stream, 2, 2, totals));
  OK(cs_stream_wait(test_stream));
  CU_ASSERT(totals[0] == n * (n - 1) / 2 && totals[1] == n / 2 && totals[2] == -1 && totals[3] == n - 1);
  NEAR(cs_traffic()->reductions - before, 1, 0);
  cs_arena_clear(&pinned);
}
