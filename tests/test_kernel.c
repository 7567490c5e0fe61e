// ranks: 1 3
#include "base/arena.h"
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
