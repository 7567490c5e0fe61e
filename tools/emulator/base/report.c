#include "base/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/settings.h"

bool reporting;

static LIST(const kernel_t *) kernels;
static uint64_t checksum;

__attribute__((constructor)) static void read_setting(void)
{
  reporting = getenv(REPORT_VARIABLE);
}

void report_launch(kernel_t *kernel)
{
  if (kernel->counts.launches++ == 0)
    APPEND(kernels, kernel);
}

static uint64_t scramble(uint64_t x)
{
  x = (x ^ x >> 32) * UINT64_C(0x9e3779b97f4a7c15);
  return x ^ x >> 29;
}

void report_result(const void *bytes, size_t size, uint64_t place)
{
  for (size_t done = 0; reporting && done < size; done += sizeof(uint64_t)) {
    uint64_t word = 0;
    memcpy(&word, (const char *)bytes + done, size - done < sizeof word ? size - done : sizeof word);
    checksum += scramble(scramble(word + scramble(place + done + 1)));
  }
}

static int by_instructions(const void *a, const void *b)
{
  const kernel_t *const *first = a, *const *second = b;
  const uint64_t x = (*first)->counts.instructions, y = (*second)->counts.instructions;
  return x == y ? strcmp((*first)->name, (*second)->name) : x < y ? 1 : -1;
}

static double ratio(uint64_t part, uint64_t whole)
{
  return whole ? (double)part / (double)whole : 0;
}

__attribute__((destructor)) static void print_report(void)
{
  if (!reporting || (!kernels.n && !checksum))
    return;
  qsort(kernels.at, (size_t)kernels.n, sizeof *kernels.at, by_instructions);
  fflush(stdout);
  fputs("launches  instructions  active   branches  divergent  depth  sectors  kernel\n", stderr);
  for (int k = 0; k < kernels.n; k++) {
    const counts_t *c = &kernels.at[k]->counts;
    fprintf(stderr, "%8" PRIu64 " %13" PRIu64 " %6.1f%% %10" PRIu64 " %10" PRIu64 " %6d %8.2f  %s\n", c->launches,
            c->instructions, 100 * ratio(c->lane_instructions, WARP * c->instructions), c->branches,
            c->divergent_branches, c->depth, ratio(c->sectors, c->requests), kernels.at[k]->name);
  }
  fprintf(stderr, "checksum of the results: %016" PRIx64 "\n", checksum);
}
