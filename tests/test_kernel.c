// ranks: 1 3
#include "base/arena.h"
#include "base/scan.h"
#include "harness.h"
#include "sample_kernels.h"

enum { N = 700001 };

static sample_args_t make(cs_arena_t *arena)
{
  sample_args_t args = {.stride = 1};
  OK(cs_arena_new_zero(arena, N, sizeof(double), &args.x));
  OK(cs_arena_new_zero(arena, 2, sizeof(double), &args.result));
  OK(cs_arena_new_zero(arena, 2, sizeof(int), &args.counters));
  return args;
}

static void check_mean(const sample_args_t *args, double mean, double largest)
{
  double result[2];
  OK(cs_fetch(test_stream, result, args->result, sizeof result));
  CU_ASSERT(result[0] == mean && result[1] == largest);
}

TEST(variants_and_reductions_cover_each_index_once)
{
  CS_SCRATCH(arena, test_stream);
  const sample_args_t a = make(&arena);
  const int sizes[] = {1, 31, 257, 4099, N / 5};
  for (int stride = 1; stride <= 5; stride += 2)
    for (int k = 0; k < 5; k++) {
      const int n = sizes[k] * stride;
      OK(cs_zero_bytes(test_stream, a.x, sizeof(double[N])));
      OK(CS_LAUNCH(test_stream, sample_number, sizes[k], .stride = stride, .x = a.x));
      OK(CS_LAUNCH(test_stream, sample_mean, n, .x = a.x, .result = a.result));
      check_mean(&a, (n - 1) / 2.0, n - 1);
    }
  OK(CS_LAUNCH(test_stream, sample_mean, 0, .x = a.x, .result = a.result));
  check_mean(&a, -1, -HUGE_VAL);
  FAILS(CS_LAUNCH(test_stream, sample_only_3, 5, .stride = 2, .x = a.x), CS_ERROR_ARGUMENT, "sample_only_3");
}

TEST(global_totals_span_ranks_even_empty_ones)
{
  CS_SCRATCH(arena, test_stream);
  const sample_args_t a = make(&arena);
  const int n = cs_rank() == cs_n_ranks() - 1 ? 1001 : 0;
  OK(CS_LAUNCH(test_stream, sample_number, n, .stride = 1, .x = a.x));
  OK(CS_LAUNCH_GLOBAL(test_stream, sample_mean, n, .x = a.x, .result = a.result));
  check_mean(&a, 500, 1000);
}

static cs_status_t count(void *args)
{
  return CS_LAUNCH(test_stream, sample_count, 10000, .counters = ((sample_args_t *)args)->counters);
}

TEST(graphs_replay_and_a_flag_skips)
{
  CS_SCRATCH(arena, test_stream);
  sample_args_t a = make(&arena);
  cs_graph_t graph = {0};
  for (int k = 0; k < 3; k++)
    OK(cs_graph_run(test_stream, &graph, count, &a));
  cs_graph_clear(&graph);

  const sample_args_t skipped = make(&arena);
  test_stream->skip = a.counters;
  OK(CS_LAUNCH(test_stream, sample_count, 10, .counters = skipped.counters));
  OK(CS_LAUNCH_GLOBAL(test_stream, sample_mean, 0, .x = a.x, .result = a.result));
  test_stream->skip = NULL;

  int counters[2];
  OK(cs_fetch(test_stream, counters, a.counters, sizeof counters));
  CU_ASSERT(counters[0] == 60000 && counters[1] == 9999);
  OK(cs_fetch(test_stream, counters, skipped.counters, sizeof counters));
  CU_ASSERT(counters[0] == 0);
  check_mean(&a, 0, 0);
}

TEST(teams_share_the_work_of_an_index)
{
  CS_SCRATCH(arena, test_stream);
  const sample_args_t a = make(&arena);
  for (int team = 1; team <= CS_WARP; team *= 2) {
    double x[321];
    OK(cs_zero_bytes(test_stream, a.x, sizeof x));
    OK(CS_LAUNCH_TEAMS(test_stream, sample_team, 320, team, .stride = team, .x = a.x));
    OK(cs_fetch(test_stream, x, a.x, sizeof x));
    for (int i = 0; i <= 320; i++)
      CU_ASSERT(2 * x[i] == i % 320 * (i - 1));
  }
}

static cs_status_t number_100(void *args)
{
  return CS_LAUNCH(test_stream, sample_number, 100, .stride = 1, .x = ((sample_args_t *)args)->x);
}

TEST(an_ordered_launch_is_cut_in_two_and_totalled_once)
{
  CS_SCRATCH(arena, test_stream);
  sample_args_t a = make(&arena);
  const cs_lnum_t runs[] = {1, 2, 3, 0};
  cs_range_t range = {.n = 100, .global = true, .n_early = 2, .between = number_100, .context = &a};
  OK(cs_arena_new_copy(&arena, 4, sizeof *runs, &range.order, runs));
  OK(CS_LAUNCH_RANGE(test_stream, sample_mean, range, .x = a.x, .result = a.result));
  check_mean(&a, (31 * 16 + 96 + 97 + 98 + 99) / 100.0, 99);
}

TEST(scans_select_sort_and_refuse_to_overflow)
{
  CS_SCRATCH(arena, test_stream);
  const cs_lnum_t given[] = {1, 0, 1, 1, 0, 7}, huge[] = {INT32_MAX / 2, INT32_MAX, INT32_MAX, 9, 0};
  cs_lnum_t *keys, *ids, n, seen[5];
  OK(cs_arena_new_copy(&arena, 6, sizeof *keys, &keys, given));
  OK(cs_arena_new(&arena, 5, sizeof *ids, &ids));
  OK(cs_order_by_key(test_stream, 5, keys, 2, ids));
  OK(cs_fetch(test_stream, seen, ids, sizeof seen));
  CU_ASSERT(memcmp(seen, (cs_lnum_t[]){1, 4, 0, 2, 3}, sizeof seen) == 0);
  OK(cs_select(&arena, 5, keys, &ids, &n));
  OK(cs_fetch(test_stream, seen, ids, 3 * sizeof *seen));
  CU_ASSERT(n == 3 && seen[0] == 0 && seen[1] == 2 && seen[2] == 3);
  OK(cs_fetch(test_stream, keys, huge, sizeof huge));
  FAILS(cs_scan(test_stream, 4, keys, &n), CS_ERROR_MEMORY, "32 bits");
}
