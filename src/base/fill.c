// The public calls that fill or copy whole arrays.
#include "base/fill.h"

#include <stdio.h>

#include "base/fill_host.h"
#include "base/gpu.h"
#include "base/kernel.h"
#include "cellstride/cs_array.h"

#define MOST_SCALARS (PTRDIFF_MAX / 8)

typedef struct {
  size_t scalar_size;
  cs_count_t n_elts, stride;
  const void *scalar;    // for all components, or else
  cs_argument_t ref_val; // one for each
} pattern_t;

#define SCALAR(n_elts, stride, value) (&(pattern_t){sizeof(value), CS_COUNT(n_elts), CS_COUNT(stride), &(value), {0}})
#define VALUES(n_elts, stride, type, values) \
  (&(pattern_t){sizeof(type), CS_COUNT(n_elts), CS_COUNT(stride), NULL, CS_ARGUMENT(values)})

static cs_status_t check_counts(const pattern_t *pattern)
{
  CS_TRY(cs_require_at_least(0, pattern->n_elts));
  return cs_require_at_least(1, pattern->stride);
}

CS_INLINE void fill_host(const pattern_t *pattern, int n_arrays, void *const arrays[])
{
  const int64_t n_elts = pattern->n_elts.value, stride = pattern->stride.value;
  if (pattern->scalar)
    cs_host_fill(n_elts * stride, pattern->scalar_size, pattern->scalar, n_arrays, arrays);
  else
    cs_host_fill(n_elts, (size_t)stride * pattern->scalar_size, pattern->ref_val.data, n_arrays, arrays);
}

static cs_status_t fill_placed(cs_place_t *place, cs_stream_t **stream, const pattern_t *pattern, int n_arrays,
                               void *const arrays[])
{
  if (!pattern->scalar)
    CS_TRY(cs_place_require_host(place, pattern->ref_val));
  CS_TRY(cs_place_choose(place, stream));
  if (!*stream) {
    fill_host(pattern, n_arrays, arrays);
    return CS_OK;
  }
  const int64_t size = pattern->n_elts.value * pattern->stride.value;
  const int stride = pattern->scalar ? 1 : (int)pattern->stride.value;
  const void *values = pattern->scalar ? pattern->scalar : pattern->ref_val.data;
  return CS_GPU(cs_gpu_fill(*stream, pattern->scalar_size, size, stride, values, n_arrays, arrays));
}

static cs_status_t fill_many(cs_stream_t *stream, const pattern_t *pattern, int n_arrays, const void *list)
{
  CS_TRY(check_counts(pattern));
  CS_TRY(cs_require_at_least(0, CS_COUNT(n_arrays)));
  if (pattern->n_elts.value == 0 || n_arrays == 0)
    return CS_OK;
  void *const *arrays = list;
  cs_place_t place;
  cs_place_start(&place);
  CS_TRY(cs_place_require_host(&place, CS_ARGUMENT(arrays)));
  for (int j = 0; j < n_arrays; j++)
    if (cs_place_add(&place, (cs_argument_t){j ? "another array" : "arrays[0]", arrays[j]}, pattern->scalar_size)) {
      char name[32]; // too slow to write before it is needed
      snprintf(name, sizeof name, "arrays[%d]", j);
      return cs_place_add(&place, (cs_argument_t){name, arrays[j]}, pattern->scalar_size);
    }
  return fill_placed(&place, &stream, pattern, n_arrays, arrays);
}

static cs_status_t fill_one(const pattern_t *pattern, void *a)
{
  CS_TRY(check_counts(pattern));
  if (pattern->n_elts.value == 0)
    return CS_OK;
  cs_place_t place;
  cs_place_start(&place);
  cs_stream_t *stream = NULL;
  CS_TRY(cs_place_add(&place, CS_ARGUMENT(a), pattern->scalar_size));
  CS_TRY(fill_placed(&place, &stream, pattern, 1, &a));
  return cs_place_complete(&place, stream);
}

static bool overlap(size_t bytes, const void *a, const void *b)
{
  const uintptr_t offset = (uintptr_t)a - (uintptr_t)b;
  return offset < bytes || -offset < bytes;
}

cs_status_t cs_copy(cs_stream_t *stream, bool complete, size_t scalar_size, int64_t size, cs_argument_t src,
                    cs_argument_t dest)
{
  CS_TRY(cs_require_at_least(0, CS_COUNT(size)));
  CS_REQUIRE(size <= MOST_SCALARS, "size is %lld, more than any memory holds", (long long)size);
  if (size == 0)
    return CS_OK;
  cs_place_t place;
  cs_place_start(&place);
  CS_TRY(cs_place_add(&place, src, scalar_size));
  CS_TRY(cs_place_add(&place, dest, scalar_size));
  CS_TRY(cs_place_choose(&place, &stream));
  if (src.data == dest.data)
    return CS_OK;
  const size_t bytes = (size_t)size * scalar_size;
  CS_REQUIRE(!overlap(bytes, src.data, dest.data), "%s and %s overlap", src.name, dest.name);
  if (!stream) {
    cs_host_copy(bytes, src.data, (void *)dest.data);
    return CS_OK;
  }
  CS_TRY(CS_GPU(cs_gpu_copy_scalars(stream, scalar_size, size, src.data, (void *)dest.data)));
  return complete ? cs_place_complete(&place, stream) : CS_OK;
}

// The calls above take longer than the work on a short host array. These do the work of a call that is plainly valid
// and for the host, and say whether they have.

CS_INLINE bool is_for_host(const cs_stream_t *stream, int64_t size, const void *array)
{
  return !(stream && stream->on_gpu) && size > 0 && size <= MOST_SCALARS && cs_is_plainly_host(array);
}

CS_INLINE bool filled_at_once(const cs_stream_t *stream, pattern_t pattern, void *const *array)
{
  if (pattern.stride.value < 1 || !is_for_host(stream, pattern.n_elts.value * pattern.stride.value, *array) ||
      !(pattern.scalar || cs_is_plainly_host(pattern.ref_val.data)))
    return false;
  fill_host(&pattern, 1, array);
  return true;
}

CS_INLINE bool copied_at_once(const cs_stream_t *stream, size_t scalar_size, int64_t size, const void *src, void *dest)
{
  if (!is_for_host(stream, size, dest) || !cs_is_plainly_host(src) || overlap((size_t)size * scalar_size, src, dest))
    return false;
  cs_host_copy((size_t)size * scalar_size, src, dest);
  return true;
}

// The bodies of the public calls, from their parameters.
#define FILL_ONE(pattern) (filled_at_once(NULL, *(pattern), &(void *){a}) ? CS_OK : CS_PUBLIC(fill_one(pattern, a)))
#define FILL_MANY(pattern)                                                                                  \
  (n_arrays == 1 && cs_is_plainly_host(arrays) && filled_at_once(stream, *(pattern), (void *const *)arrays) \
       ? CS_OK                                                                                              \
       : CS_PUBLIC(fill_many(stream, pattern, n_arrays, arrays)))
#define COPY(stream, complete)                           \
  (copied_at_once(stream, sizeof *dest, size, src, dest) \
       ? CS_OK                                           \
       : CS_PUBLIC(cs_copy(stream, complete, sizeof *dest, size, CS_ARGUMENT(src), CS_ARGUMENT(dest))))

// NOLINTBEGIN(bugprone-macro-parentheses): a type takes none
#define DEFINE_STREAM_CALLS(suffix, type)                                                                          \
  cs_status_t cs_arrays_set_value##suffix(cs_stream_t *stream, cs_lnum_t n_elts, int stride, const type ref_val[], \
                                          int n_arrays, type *const arrays[])                                      \
  {                                                                                                                \
    return FILL_MANY(VALUES(n_elts, stride, type, ref_val));                                                       \
  }                                                                                                                \
  cs_status_t cs_arrays_set_scalar##suffix(cs_stream_t *stream, cs_lnum_t n_elts, int stride, type value,          \
                                           int n_arrays, type *const arrays[])                                     \
  {                                                                                                                \
    return FILL_MANY(SCALAR(n_elts, stride, value));                                                               \
  }                                                                                                                \
  cs_status_t cs_array_copy##suffix(cs_stream_t *stream, int64_t size, const type src[], type dest[])              \
  {                                                                                                                \
    return COPY(stream, false);                                                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_STREAM_CALLS(, cs_real_t)
DEFINE_STREAM_CALLS(_f32, float)
DEFINE_STREAM_CALLS(_i32, int32_t)
DEFINE_STREAM_CALLS(_i64, int64_t)

cs_status_t cs_array_bool_fill_true(cs_lnum_t size, bool a[])
{
  return FILL_ONE(SCALAR(size, 1, (bool){true}));
}

cs_status_t cs_array_bool_fill_false(cs_lnum_t size, bool a[])
{
  return FILL_ONE(SCALAR(size, 1, (bool){false}));
}

cs_status_t cs_array_flag_fill_zero(cs_lnum_t size, cs_flag_t a[])
{
  return FILL_ONE(SCALAR(size, 1, (cs_flag_t){0}));
}

cs_status_t cs_array_lnum_fill_zero(cs_lnum_t size, cs_lnum_t a[])
{
  return FILL_ONE(SCALAR(size, 1, (cs_lnum_t){0}));
}

cs_status_t cs_array_int_fill_zero(cs_lnum_t size, int a[])
{
  return FILL_ONE(SCALAR(size, 1, (int){0}));
}

cs_status_t cs_array_real_fill_zero(cs_lnum_t size, cs_real_t a[])
{
  return FILL_ONE(SCALAR(size, 1, (cs_real_t){0}));
}

cs_status_t cs_array_lnum_set_value(cs_lnum_t size, cs_lnum_t num, cs_lnum_t a[])
{
  return FILL_ONE(SCALAR(size, 1, num));
}

cs_status_t cs_array_int_set_value(cs_lnum_t size, int num, int a[])
{
  return FILL_ONE(SCALAR(size, 1, num));
}

cs_status_t cs_array_real_set_scalar(cs_lnum_t n_elts, cs_real_t ref_val, cs_real_t a[])
{
  return FILL_ONE(SCALAR(n_elts, 1, ref_val));
}

cs_status_t cs_array_real_set_vector(cs_lnum_t n_elts, const cs_real_t ref_val[3], cs_real_t a[])
{
  return FILL_ONE(VALUES(n_elts, 3, cs_real_t, ref_val));
}

cs_status_t cs_array_real_set_tensor(cs_lnum_t n_elts, const cs_real_t ref_tens[3][3], cs_real_t a[])
{
  return FILL_ONE(VALUES(n_elts, 9, cs_real_t, ref_tens));
}

cs_status_t cs_array_real_set_value(cs_lnum_t n_elts, int stride, const cs_real_t ref_val[], cs_real_t a[])
{
  return FILL_ONE(VALUES(n_elts, stride, cs_real_t, ref_val));
}

cs_status_t cs_array_set_value_real(cs_lnum_t n_elts, cs_lnum_t dim, cs_real_t v, cs_real_t a[])
{
  return FILL_ONE(SCALAR(n_elts, dim, v));
}

cs_status_t cs_array_lnum_copy(cs_lnum_t size, const cs_lnum_t src[], cs_lnum_t dest[])
{
  return COPY(NULL, true);
}

cs_status_t cs_array_real_copy(cs_lnum_t size, const cs_real_t src[], cs_real_t dest[])
{
  return COPY(NULL, true);
}
