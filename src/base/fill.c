// The public calls that fill or copy whole arrays.
#include "base/fill.h"

#include <stdio.h>

#include "base/fill_host.h"
#include "base/gpu.h"
#include "cellstride/cs_array.h"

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

static cs_status_t fill_placed(cs_place_t *place, cs_stream_t **stream, const pattern_t *pattern, int n_arrays,
                               void *const arrays[])
{
  if (!pattern->scalar)
    CS_TRY(cs_place_require_host(place, pattern->ref_val));
  CS_TRY(cs_place_choose(place, stream));
  const int64_t size = pattern->n_elts.value * pattern->stride.value;
  const int stride = pattern->scalar ? 1 : (int)pattern->stride.value;
  const void *values = pattern->scalar ? pattern->scalar : pattern->ref_val.data;
  if (*stream)
    return CS_GPU(cs_gpu_fill(*stream, pattern->scalar_size, size, stride, values, n_arrays, arrays));
  cs_host_fill(pattern->scalar ? size : pattern->n_elts.value, (size_t)stride * pattern->scalar_size, values, n_arrays,
               arrays);
  return CS_OK;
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

cs_status_t cs_copy(cs_stream_t *stream, bool complete, size_t scalar_size, int64_t size, cs_argument_t src,
                    cs_argument_t dest)
{
  CS_TRY(cs_require_at_least(0, CS_COUNT(size)));
  CS_REQUIRE(size <= PTRDIFF_MAX / 8, "size is %lld, more than any memory holds", (long long)size);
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
  const uintptr_t offset = (uintptr_t)dest.data - (uintptr_t)src.data;
  CS_REQUIRE(offset >= bytes && -offset >= bytes, "%s and %s overlap", src.name, dest.name);
  if (!stream) {
    cs_host_copy(bytes, src.data, (void *)dest.data);
    return CS_OK;
  }
  CS_TRY(CS_GPU(cs_gpu_copy_scalars(stream, scalar_size, size, src.data, (void *)dest.data)));
  return complete ? cs_place_complete(&place, stream) : CS_OK;
}

// NOLINTBEGIN(bugprone-macro-parentheses): a type takes none
#define DEFINE_STREAM_CALLS(suffix, type)                                                                          \
  cs_status_t cs_arrays_set_value##suffix(cs_stream_t *stream, cs_lnum_t n_elts, int stride, const type ref_val[], \
                                          int n_arrays, type *const arrays[])                                      \
  {                                                                                                                \
    return CS_PUBLIC(fill_many(stream, VALUES(n_elts, stride, type, ref_val), n_arrays, arrays));                  \
  }                                                                                                                \
  cs_status_t cs_arrays_set_scalar##suffix(cs_stream_t *stream, cs_lnum_t n_elts, int stride, type value,          \
                                           int n_arrays, type *const arrays[])                                     \
  {                                                                                                                \
    return CS_PUBLIC(fill_many(stream, SCALAR(n_elts, stride, value), n_arrays, arrays));                          \
  }                                                                                                                \
  cs_status_t cs_array_copy##suffix(cs_stream_t *stream, int64_t size, const type src[], type dest[])              \
  {                                                                                                                \
    return CS_PUBLIC(cs_copy(stream, false, sizeof(type), size, CS_ARGUMENT(src), CS_ARGUMENT(dest)));             \
  }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_STREAM_CALLS(, cs_real_t)
DEFINE_STREAM_CALLS(_f32, float)
DEFINE_STREAM_CALLS(_i32, int32_t)
DEFINE_STREAM_CALLS(_i64, int64_t)

cs_status_t cs_array_bool_fill_true(cs_lnum_t size, bool a[])
{
  return CS_PUBLIC(fill_one(SCALAR(size, 1, (bool){true}), a));
}

cs_status_t cs_array_bool_fill_false(cs_lnum_t size, bool a[])
{
  return CS_PUBLIC(fill_one(SCALAR(size, 1, (bool){false}), a));
}

cs_status_t cs_array_flag_fill_zero(cs_lnum_t size, cs_flag_t a[])
{
  return CS_PUBLIC(fill_one(SCALAR(size, 1, (cs_flag_t){0}), a));
}

cs_status_t cs_array_lnum_fill_zero(cs_lnum_t size, cs_lnum_t a[])
{
  return CS_PUBLIC(fill_one(SCALAR(size, 1, (cs_lnum_t){0}), a));
}

cs_status_t cs_array_int_fill_zero(cs_lnum_t size, int a[])
{
  return CS_PUBLIC(fill_one(SCALAR(size, 1, (int){0}), a));
}

cs_status_t cs_array_real_fill_zero(cs_lnum_t size, cs_real_t a[])
{
  return CS_PUBLIC(fill_one(SCALAR(size, 1, (cs_real_t){0}), a));
}

cs_status_t cs_array_lnum_set_value(cs_lnum_t size, cs_lnum_t num, cs_lnum_t a[])
{
  return CS_PUBLIC(fill_one(SCALAR(size, 1, num), a));
}

cs_status_t cs_array_int_set_value(cs_lnum_t size, int num, int a[])
{
  return CS_PUBLIC(fill_one(SCALAR(size, 1, num), a));
}

cs_status_t cs_array_real_set_scalar(cs_lnum_t n_elts, cs_real_t ref_val, cs_real_t a[])
{
  return CS_PUBLIC(fill_one(SCALAR(n_elts, 1, ref_val), a));
}

cs_status_t cs_array_real_set_vector(cs_lnum_t n_elts, const cs_real_t ref_val[3], cs_real_t a[])
{
  return CS_PUBLIC(fill_one(VALUES(n_elts, 3, cs_real_t, ref_val), a));
}

cs_status_t cs_array_real_set_tensor(cs_lnum_t n_elts, const cs_real_t ref_tens[3][3], cs_real_t a[])
{
  return CS_PUBLIC(fill_one(VALUES(n_elts, 9, cs_real_t, ref_tens), a));
}

cs_status_t cs_array_real_set_value(cs_lnum_t n_elts, int stride, const cs_real_t ref_val[], cs_real_t a[])
{
  return CS_PUBLIC(fill_one(VALUES(n_elts, stride, cs_real_t, ref_val), a));
}

cs_status_t cs_array_set_value_real(cs_lnum_t n_elts, cs_lnum_t dim, cs_real_t v, cs_real_t a[])
{
  return CS_PUBLIC(fill_one(SCALAR(n_elts, dim, v), a));
}

cs_status_t cs_array_lnum_copy(cs_lnum_t size, const cs_lnum_t src[], cs_lnum_t dest[])
{
  return CS_PUBLIC(cs_copy(NULL, true, sizeof *dest, size, CS_ARGUMENT(src), CS_ARGUMENT(dest)));
}

cs_status_t cs_array_real_copy(cs_lnum_t size, const cs_real_t src[], cs_real_t dest[])
{
  return CS_PUBLIC(cs_copy(NULL, true, sizeof *dest, size, CS_ARGUMENT(src), CS_ARGUMENT(dest)));
}
