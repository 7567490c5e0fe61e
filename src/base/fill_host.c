#include "base/fill_host.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/kernel.h"
#include "base/node.h"

enum {
  LINE = 64,
  TILE = 8 << 10,         // bytes that are written one element at a time, and then copied from the first-level cache
  IN_CACHE = 512 << 10,   // bytes that plain stores write quickest
  PAST_CACHES = 32 << 20, // bytes of a fill that would only push other data out of the caches
};

typedef struct {
  int64_t n_elts;
  size_t bytes; // of an element
  const char *source;
  void *const *arrays;
  bool past_caches;
} job_t;

// Copies without reading the lines of dest into the cache first, which takes as long as writing them.
static void copy_past_caches(char *dest, const char *src, size_t bytes)
{
#ifdef __SSE2__
  const size_t head = -(uintptr_t)dest % LINE < bytes ? -(uintptr_t)dest % LINE : bytes;
  memcpy(dest, src, head);
  for (dest += head, src += head, bytes -= head; bytes >= LINE; dest += LINE, src += LINE, bytes -= LINE)
    for (int k = 0; k < 4; k++)
      _mm_stream_si128((__m128i *)dest + k, _mm_loadu_si128((const __m128i *)src + k));
#endif
  memcpy(dest, src, bytes);
}

// Orders those copies before what follows.
static void end_copies_past_caches(void)
{
#ifdef __SSE2__
  _mm_sfence();
#endif
}

// Four elements make whole vectors, which stay in registers.
CS_INLINE void repeat_words(size_t n, int n_words, const char *element, char *dest)
{
  typedef uint64_t quad_t __attribute__((vector_size(4 * sizeof(uint64_t))));
  const size_t bytes = (size_t)n_words * sizeof(uint64_t);
  uint64_t w[9];
  quad_t quads[9];
  memcpy(w, element, bytes);
  CS_UNROLL
  for (int k = 0; k < n_words; k++)
    quads[k] =
        (quad_t){w[4 * k % n_words], w[(4 * k + 1) % n_words], w[(4 * k + 2) % n_words], w[(4 * k + 3) % n_words]};
#pragma GCC unroll 4
  for (size_t i = 0; i < n / 4; i++) {
    CS_UNROLL
    for (int k = 0; k < n_words; k++, dest += sizeof *quads)
      memcpy(dest, &quads[k], sizeof *quads);
  }
  for (size_t i = 0; i < n % 4; i++, dest += bytes)
    memcpy(dest, w, bytes);
}

// Any element, by doubling what is done.
static void repeat_bytes(size_t total, size_t bytes, const char *element, char *dest)
{
  memmove(dest, element, bytes);
  for (size_t done = bytes; done < total; done *= 2)
    memcpy(dest + done, dest, done < total - done ? done : total - done);
}

static bool has_own_loop(size_t bytes)
{
  return bytes == sizeof(int32_t) || bytes == sizeof(cs_real_t) || bytes == sizeof(cs_real_t[2]) ||
         bytes == sizeof(cs_real_3_t) || bytes == sizeof(cs_real_6_t) || bytes == sizeof(cs_real_33_t);
}

CS_VECTORIZED static void repeat(size_t n, size_t bytes, const char *element, char *dest)
{
  switch (bytes) {
  case sizeof(char):
  case sizeof(short):
    memset(dest, *element, n * bytes);
    break;
  case sizeof(int32_t): {
    int32_t word;
    memcpy(&word, element, sizeof word);
    for (size_t i = 0; i < n; i++)
      memcpy(dest + i * sizeof word, &word, sizeof word);
    break;
  }
  case sizeof(cs_real_t):
    repeat_words(n, 1, element, dest);
    break;
  case sizeof(cs_real_t[2]):
    repeat_words(n, 2, element, dest);
    break;
  case sizeof(cs_real_3_t):
    repeat_words(n, 3, element, dest);
    break;
  case sizeof(cs_real_6_t):
    repeat_words(n, 6, element, dest);
    break;
  case sizeof(cs_real_33_t):
    repeat_words(n, 9, element, dest);
    break;
  default:
    repeat_bytes(n * bytes, bytes, element, dest);
  }
}

static void fill_stretch(const job_t *job, size_t n, char *dest)
{
  const size_t total = n * job->bytes;
  if (total <= TILE) {
    repeat(n, job->bytes, job->source, dest);
    return;
  }
  if (!job->past_caches && memcmp(job->source, job->source + 1, job->bytes - 1) == 0) {
    memset(dest, job->source[0], total);
    return;
  }
  // The first tile starts on a line, wherever in an element that is, and the rest are copies of it.
  const size_t skew = job->bytes > TILE ? 0 : -(uintptr_t)dest % LINE, room = (total - skew) / job->bytes;
  const size_t whole_lines = job->bytes > TILE ? 1 : (TILE / LINE / job->bytes + 1) * LINE;
  const size_t per_tile = room < whole_lines || (total <= IN_CACHE && has_own_loop(job->bytes)) ? room : whole_lines;
  repeat(1 + (skew + job->bytes - 1) / job->bytes, job->bytes, job->source, dest);
  repeat(per_tile, job->bytes, dest + skew, dest + skew);
  for (size_t tile = per_tile * job->bytes, done = skew + tile; done < total; done += tile) {
    const size_t bytes = total - done < tile ? total - done : tile;
    if (job->past_caches)
      copy_past_caches(dest + done, dest + skew, bytes);
    else
      memcpy(dest + done, dest + skew, bytes);
  }
  if (job->past_caches)
    end_copies_past_caches();
}

// Elements are numbered array after array.
static void fill_range(void *context, int64_t begin, int64_t end)
{
  const job_t *job = context;
  for (int64_t j = begin ? begin / job->n_elts : 0, first = begin - j * job->n_elts; begin < end; j++, first = 0) {
    const int64_t n = end - begin < job->n_elts - first ? end - begin : job->n_elts - first;
    fill_stretch(job, (size_t)n, (char *)job->arrays[j] + (size_t)first * job->bytes);
    begin += n;
  }
}

void cs_host_fill(int64_t n_elts, size_t bytes, const void *element, int n_arrays, void *const arrays[])
{
  const size_t total = (size_t)(n_elts * n_arrays) * bytes;
  if (n_arrays == 1 && total <= TILE)
    repeat((size_t)n_elts, bytes, element, *arrays);
  else
    cs_share_out(n_elts * n_arrays, bytes, fill_range, &(job_t){n_elts, bytes, element, arrays, total >= PAST_CACHES});
}

static void copy_range(void *context, int64_t begin, int64_t end)
{
  const job_t *job = context;
  memcpy((char *)*job->arrays + begin, job->source + begin, (size_t)(end - begin));
}

void cs_host_copy(size_t bytes, const void *src, void *dest)
{
  cs_share_out((int64_t)bytes, 2, copy_range, &(job_t){.source = src, .arrays = &dest});
}
