#include "report.h"

#include <regex.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

static struct {
  regex_t filter;
  char name[128];
  bool only_list;
  int n_matched, n_wrong;
} state;

// The library's figures come first, then each peer's.
typedef struct {
  int n;
  const char *names[1 + BENCH_MAX_PEERS];
  double seconds[1 + BENCH_MAX_PEERS];
  double bytes, share;
  bool right;
} result_t;

bool bench_begin(const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(state.name, sizeof state.name, format, arguments);
  va_end(arguments);
  if (regexec(&state.filter, state.name, 0, NULL, 0) != 0)
    return false;
  if (state.only_list)
    puts(state.name);
  else if (state.n_matched == 0 && cs_rank() == 0)
    printf("%s\n%-38s %10s %8s %8s   %s\n", cs_stream_device_name(bench_stream), "benchmark", "us", "GB/s", "ceiling",
           "peers: us (their time over ours)");
  state.n_matched++;
  return !state.only_list;
}

static void print_row(const result_t *result)
{
  const double ours = result->seconds[0];
  printf("%-38s %10.3f %8.1f %7.0f%%", state.name, 1e6 * ours, 1e-9 * result->bytes / ours, 100 * result->share);
  for (int k = 1; k < result->n; k++)
    printf("   %s %.3f (%.2f)", result->names[k], 1e6 * result->seconds[k], result->seconds[k] / ours);
  puts(result->right ? "" : "   WRONG RESULT");
  fflush(stdout);
}

static void write_item(cs_json_t *json, const result_t *result)
{
  cs_json_begin_object(json, NULL);
  cs_json_text(json, "name", state.name);
  cs_json_number(json, "seconds", result->seconds[0]);
  cs_json_number(json, "bytes_per_second", result->bytes / result->seconds[0]);
  cs_json_number(json, "share_of_ceiling", result->share);
  cs_json_bool(json, "right", result->right);
  cs_json_begin_object(json, "peer_seconds");
  for (int k = 1; k < result->n; k++)
    cs_json_number(json, result->names[k], result->seconds[k]);
  cs_json_end_object(json);
  cs_json_end_object(json);
}

void bench_run(const bench_t *bench)
{
  result_t result = {.n = 1, .bytes = bench->bytes};
  bench_call_t *calls[1 + BENCH_MAX_PEERS] = {bench->call};
  for (const bench_peer_t *peer = bench->peers; peer < bench->peers + BENCH_MAX_PEERS; peer++)
    if (peer->call && peer->device == cs_stream_device_type(bench_stream)) {
      result.names[result.n] = peer->name;
      calls[result.n++] = peer->call;
    }
  const double ceiling = bench->bytes > 0 ? bench_ceiling(bench->ceiling) : 1;
  bench_time(result.n, calls, bench->context, result.seconds);
  result.share = bench->bytes / result.seconds[0] / ceiling;

  if (bench->reset)
    bench->reset(bench->context);
  bench->call(bench->context);
  cs_stream_wait(bench_stream);
  result.right = bench->check(bench->context);
  state.n_wrong += !result.right;

  if (cs_rank() == 0)
    print_row(&result);
  if (bench_json)
    write_item(bench_json, &result);
}

int report_groups(int n_groups, void (*const groups[])(void), const char *filter, bool only_list)
{
  if (regcomp(&state.filter, filter, REG_EXTENDED | REG_NOSUB) != 0)
    return bench_refuse("\"%s\" is not a regular expression", filter);
  state.only_list = only_list;
  if (bench_json)
    cs_json_begin_list(bench_json, "benchmarks");
  for (int group = 0; group < n_groups; group++)
    groups[group]();
  regfree(&state.filter);
  if (bench_json)
    cs_json_end_list(bench_json);

  if (state.n_matched == 0)
    return bench_refuse("no benchmark's name matches \"%s\", and --list gives the names", filter);
  if (state.n_wrong > 0)
    fprintf(stderr, "cellstride-bench: %d of %d results are wrong\n", state.n_wrong, state.n_matched);
  return state.n_wrong > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
