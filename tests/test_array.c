// Every fill, copy and update against a plain loop, over sizes, strides, alignments and lists.
#include <stdlib.h>
#include <string.h>

#include "harness.h"

enum { GUARD = 160, N_TRIALS = 60, MOST_STRIDE = 1100 }; // guards are bytes on each side of an array

// An array on the device at a random alignment, and on the host what it should hold, guards included.
typedef struct {
  size_t bytes;
  char *block, *expected_block;
  void *data, *expected;
} array_t;

static int below(int n)
{
  return (int)(test_random() % (uint64_t)n);
}

static array_t make(int64_t count, size_t size, const void *values)
{
  const size_t offset = GUARD + size * (size_t)below(16);
  array_t a = {.bytes = (offset + (size_t)count * size + GUARD) / 8 * 8};
  OK(CS_ALLOC(NULL, CS_MEMORY_HOST, a.expected_block, a.bytes));
  for (size_t i = 0; i < a.bytes / 8; i++)
    ((double *)a.expected_block)[i] = (double)(test_random() >> 11) * 0x1p-50 - 4;
  a.expected = a.expected_block + offset;
  if (values)
    memcpy(a.expected, values, (size_t)count * size);
  OK(CS_ALLOC_FROM(NULL, CS_MEMORY_DEVICE, a.block, a.bytes, a.expected_block));
  a.data = a.block + offset;
  return a;
}

static void check_and_free(array_t *a)
{
  char *found = malloc(a->bytes + 1);
  OK(CS_DOWNLOAD(NULL, found, a->block, a->bytes));
  CU_ASSERT(memcmp(found, a->expected_block, a->bytes) == 0);
  free(found);
  OK(cs_free(NULL, a->block));
  OK(cs_free(NULL, a->expected_block));
}

// One random call's arguments. Arrays have room for twice its elements where there is a list.
typedef struct {
  cs_lnum_t n, room;
  int stride;
  double ref[MOST_STRIDE];
  array_t list, in, out;
  const cs_lnum_t *ids; // on the device, or NULL
} trial_t;

static cs_lnum_t element(const trial_t *t, int64_t i)
{
  return t->ids ? ((const cs_lnum_t *)t->list.expected)[i] : (cs_lnum_t)i;
}

static void make_list(trial_t *t)
{
  cs_lnum_t *ids = calloc((size_t)t->n + 1, sizeof *ids);
  const bool shuffled = below(2);
  for (cs_lnum_t i = 0; i < t->n; i++) {
    const cs_lnum_t place = shuffled ? below(i + 1) : i;
    ids[i] = ids[place];
    ids[place] = 2 * i + below(2);
  }
  t->list = make(t->n, sizeof *ids, ids);
  t->ids = t->room > t->n ? t->list.data : NULL;
  free(ids);
}

// A stride of 0 is chosen at random. Every other round, the work goes to the default stream.
static void begin(trial_t *t, int round, int stride, bool may_list, size_t scalar_size)
{
  cs_set_stream(round % 2 ? test_stream : NULL);
  OK(cs_device_select(cs_stream_device(test_stream)));
  static const int strides[] = {1, 2, 3, 4, 5, 6, 7, 9, 10, 33, 128, 129, MOST_STRIDE};
  t->stride = stride ? stride : strides[round % 13];
  t->n = round < 3 ? round : below((round % 20 == 19 ? 200000 : round % 3 ? 12000 : 100) / t->stride + 3);
  t->room = may_list && below(4) ? 2 * t->n : t->n;
  for (int k = 0; k < t->stride; k++)
    t->ref[k] = round % 7 == 6 ? 0 : test_uniform(-9, 9);
  make_list(t);
  t->in = make((int64_t)t->room * t->stride, scalar_size, NULL);
  t->out = make((int64_t)t->room * t->stride, scalar_size, NULL);
}

static void end(trial_t *t)
{
  check_and_free(&t->list);
  check_and_free(&t->in);
  check_and_free(&t->out);
}

// Holds the call against the statement, which is run on the host's in and out for each i, e and k.
#define HOLDS(type, stride_value, may_list, call, statement)                               \
  do {                                                                                     \
    for (int round = 0; round < (stride_value ? N_TRIALS / 3 : N_TRIALS); round++) {       \
      trial_t t;                                                                           \
      begin(&t, round, stride_value, may_list, sizeof(type));                              \
      OK(call);                                                                            \
      __attribute__((unused)) __typeof__(type) *in = t.in.expected, *out = t.out.expected; \
      for (int64_t i = 0, s = t.stride; i < t.n; i++)                                      \
        for (int64_t e = element(&t, i), k = 0; k < s && e >= 0; k++)                      \
          (statement);                                                                     \
      end(&t);                                                                             \
    }                                                                                      \
  } while (0)

#define IN t.in.data
#define OUT t.out.data
#define TENSOR ((const cs_real_t(*)[3])t.ref)

TEST(constants)
{
  HOLDS(uint8_t, 1, false, cs_array_bool_fill_true(t.n, OUT), out[i] = 1);
  HOLDS(uint8_t, 1, false, cs_array_bool_fill_false(t.n, OUT), out[i] = 0);
  HOLDS(cs_flag_t, 1, false, cs_array_flag_fill_zero(t.n, OUT), out[i] = 0);
  HOLDS(cs_lnum_t, 1, false, cs_array_lnum_fill_zero(t.n, OUT), out[i] = 0);
  HOLDS(int, 1, false, cs_array_int_fill_zero(t.n, OUT), out[i] = 0);
  HOLDS(double, 1, false, cs_array_real_fill_zero(t.n, OUT), out[i] = 0);
}

TEST(integers)
{
  HOLDS(cs_lnum_t, 1, false, cs_array_lnum_set_value(t.n, -7, OUT), out[i] = -7);
  HOLDS(int, 1, false, cs_array_int_set_value(t.n, INT32_MAX, OUT), out[i] = INT32_MAX);
  HOLDS(cs_lnum_t, 1, true, cs_array_lnum_set_value_on_subset(t.n, t.ids, INT32_MIN, OUT), out[e] = INT32_MIN);
  HOLDS(int, 1, true, cs_array_int_set_value_on_subset(t.n, t.ids, 123456789, OUT), out[e] = 123456789);
  HOLDS(cs_lnum_t, 1, false, cs_array_lnum_copy(t.n, IN, OUT), out[i] = in[i]);
}

TEST(values)
{
  HOLDS(double, 0, false, cs_array_real_set_value(t.n, t.stride, t.ref, OUT), out[i * s + k] = t.ref[k]);
  HOLDS(double, 0, false, cs_array_set_value_real(t.n, t.stride, t.ref[0], OUT), out[i * s + k] = t.ref[0]);
  HOLDS(double, 1, false, cs_array_real_set_scalar(t.n, t.ref[0], OUT), out[i] = t.ref[0]);
  HOLDS(double, 3, false, cs_array_real_set_vector(t.n, t.ref, OUT), out[i * s + k] = t.ref[k]);
  HOLDS(double, 9, false, cs_array_real_set_tensor(t.n, TENSOR, OUT), out[i * s + k] = t.ref[k]);
  HOLDS(double, 0, true, cs_array_real_set_value_on_subset(t.n, t.stride, t.ids, t.ref, OUT),
        out[e * s + k] = t.ref[k]);
  HOLDS(double, 1, true, cs_array_real_set_scalar_on_subset(t.n, t.ids, t.ref[0], OUT), out[e] = t.ref[0]);
  HOLDS(double, 3, true, cs_array_real_set_vector_on_subset(t.n, t.ids, t.ref, OUT), out[e * s + k] = t.ref[k]);
  HOLDS(double, 9, true, cs_array_real_set_tensor_on_subset(t.n, t.ids, TENSOR, OUT), out[e * s + k] = t.ref[k]);
}

#define WEIGHED (out[e * s + k] = in[e] * t.ref[k])

TEST(weights)
{
  HOLDS(double, 0, false, cs_array_real_set_wvalue(t.n, t.stride, t.ref, IN, OUT), WEIGHED);
  HOLDS(double, 1, false, cs_array_real_set_wscalar(t.n, t.ref[0], IN, OUT), WEIGHED);
  HOLDS(double, 3, false, cs_array_real_set_wvector(t.n, t.ref, IN, OUT), WEIGHED);
  HOLDS(double, 0, true, cs_array_real_set_wvalue_on_subset(t.n, t.stride, t.ids, t.ref, IN, OUT), WEIGHED);
  HOLDS(double, 1, true, cs_array_real_set_wscalar_on_subset(t.n, t.ids, t.ref[0], IN, OUT), WEIGHED);
  HOLDS(double, 3, true, cs_array_real_set_wvector_on_subset(t.n, t.ids, t.ref, IN, OUT), WEIGHED);
}

TEST(copies)
{
  HOLDS(double, 1, false, cs_array_real_copy(t.n, IN, OUT), out[i] = in[i]);
  HOLDS(double, 0, true, cs_array_real_copy_subset(t.n, t.stride, t.ids, -1, IN, OUT), out[i * s + k] = in[i * s + k]);
  HOLDS(double, 0, true, cs_array_real_copy_subset(t.n, t.stride, t.ids, 0, IN, OUT), out[i * s + k] = in[e * s + k]);
  HOLDS(double, 0, true, cs_array_real_copy_subset(t.n, t.stride, t.ids, 1, IN, OUT), out[e * s + k] = in[i * s + k]);
  HOLDS(double, 0, true, cs_array_real_copy_subset(t.n, t.stride, t.ids, 2, IN, OUT), out[e * s + k] = in[e * s + k]);
}

TEST(arithmetic)
{
  HOLDS(double, 0, true, cs_array_real_scale(t.n, t.stride, t.ids, 0.3, OUT), out[e * s + k] *= 0.3);
  HOLDS(double, 1, false, cs_array_real_padd(t.n, IN, OUT), out[i] += in[i]);
  HOLDS(double, 1, false, cs_axpy(t.n, 0.3, IN, OUT), out[i] += 0.3 * in[i]);
  HOLDS(double, 1, false, cs_axpy(t.n, 0.3, OUT, OUT), out[i] += 0.3 * out[i]);
}

// The reference values are the bits of doubles, read as the type.
#define HOLDS_ON_A_STREAM(suffix, type)                                                                        \
  HOLDS(type, 0, false,                                                                                        \
        cs_arrays_set_value##suffix(NULL, t.n, t.stride, (void *)t.ref, 2, (__typeof__(type) *[]){IN, OUT}),   \
        (memcpy(&in[i * s + k], (char *)t.ref + k * (int)sizeof(type), sizeof(type)),                          \
         memcpy(&out[i * s + k], &in[i * s + k], sizeof(type))));                                              \
  HOLDS(type, 0, false, cs_arrays_set_scalar##suffix(NULL, t.n, t.stride, -3, 1, (__typeof__(type) *[]){OUT}), \
        out[i * s + k] = -3);                                                                                  \
  HOLDS(type, 1, false, cs_array_copy##suffix(NULL, t.n, IN, OUT), memcpy(&out[i], &in[i], sizeof(type)))

TEST(each_type_on_a_stream)
{
  HOLDS_ON_A_STREAM(, double);
  HOLDS_ON_A_STREAM(_f32, float);
  HOLDS_ON_A_STREAM(_i32, int32_t);
  HOLDS_ON_A_STREAM(_i64, int64_t);
}

TEST(any_number_of_arrays)
{
  enum { MOST = 1100, N = 97 }; // enough for threads, whose shares end inside arrays
  const double ref[3] = {1, -2, 3};
  cs_set_stream(test_stream);
  for (const int *n_arrays = (const int[]){8, 9, 256, 257, MOST - 1, 0}; *n_arrays; n_arrays++) {
    array_t arrays[MOST];
    double *list[MOST];
    for (int j = 0; j < *n_arrays; j++) {
      arrays[j] = make(N, sizeof ref, NULL);
      list[j] = arrays[j].data;
      for (int i = 0; i < N; i++)
        memcpy((cs_real_3_t *)arrays[j].expected + i, ref, sizeof ref);
    }
    OK(cs_arrays_set_value(test_stream, N, 3, ref, *n_arrays, list));
    for (int j = 0; j < *n_arrays; j++)
      check_and_free(&arrays[j]);
  }
}

TEST(arrays_that_no_cache_holds)
{
  enum { N = 1500001 };
  const cs_real_3_t ref = {1, -2, 3};
  cs_set_stream(test_stream);
  array_t a = make(N, sizeof ref, NULL), b = make((int64_t)3 * N, sizeof *ref, NULL);
  OK(cs_array_real_copy(3 * N, a.data, b.data));
  memcpy(b.expected, a.expected, N * sizeof ref);
  OK(cs_array_real_set_vector(N, ref, a.data));
  for (int i = 0; i < N; i++)
    memcpy((cs_real_3_t *)a.expected + i, ref, sizeof ref);
  check_and_free(&a);
  check_and_free(&b);
}

#define REFUSED(call, words) FAILS(call, CS_ERROR_ARGUMENT, words)

TEST(bad_arguments_are_named_and_nothing_is_written)
{
  trial_t t;
  begin(&t, 5, 3, true, sizeof(double));
  CU_ASSERT_FATAL(t.n > 1);
  REFUSED(cs_array_real_fill_zero(-1, OUT), "cs_array_real_fill_zero: size is -1");
  REFUSED(cs_array_real_set_scalar(t.n, 1, NULL), "cs_array_real_set_scalar: a is NULL");
  REFUSED(cs_array_real_set_value(t.n, 0, t.ref, OUT), "stride is 0");
  REFUSED(cs_array_real_set_value_on_subset(t.n, -3, NULL, t.ref, OUT), "_on_subset: stride is -3");
  REFUSED(cs_array_set_value_real(t.n, 0, 1, OUT), "dim is 0");
  REFUSED(cs_array_real_set_tensor_on_subset(1, t.list.data, NULL, OUT), "ref_tens is NULL");
  REFUSED(cs_array_int_set_value_on_subset(-2, NULL, 1, OUT), "n_elts is -2");
  REFUSED(cs_array_real_set_wvector(t.n, t.ref, NULL, OUT), "weight is NULL");
  REFUSED(cs_array_real_copy_subset(t.n, 3, t.ids, 3, IN, OUT), "mode is 3");
  REFUSED(cs_array_real_copy_subset(t.n, 3, NULL, 0, NULL, OUT), "ref is NULL");
  REFUSED(cs_array_real_copy(2, OUT, (double *)OUT + 1), "src and dest overlap");
  REFUSED(cs_array_real_scale(t.n, 0, NULL, 2, OUT), "stride is 0");
  REFUSED(cs_axpy(-5, 1, IN, OUT), "cs_axpy: n is -5");
  REFUSED(cs_arrays_set_scalar(NULL, t.n, 3, 1, 3, (double *[]){OUT, IN, NULL}), "arrays[2] is NULL");
  REFUSED(cs_arrays_set_scalar(NULL, t.n, 3, 1, -1, (double *[]){OUT}), "n_arrays is -1");
  REFUSED(cs_arrays_set_scalar(NULL, t.n, 3, 1, 1, NULL), "arrays is NULL");
  REFUSED(cs_array_real_set_value(-1, -1, t.ref, OUT), "n_elts is -1");
  REFUSED(cs_array_real_set_vector(1, NULL, OUT), "ref_val is NULL");
  REFUSED(cs_array_copy(NULL, INT64_MAX / 4 + 2, IN, OUT), "more than any memory holds");
  OK(cs_array_real_copy(t.n, OUT, OUT));
  OK(cs_array_real_set_wvalue_on_subset(0, 3, NULL, NULL, NULL, NULL));
  OK(cs_arrays_set_value(NULL, 0, 3, NULL, 2, NULL));

  if (cs_stream_device(test_stream) != CS_HOST) {
    REFUSED(cs_array_real_copy(t.n, t.in.expected, OUT), "src is on the host, but dest is on a GPU");
    REFUSED(cs_array_real_scale(t.n, 3, t.list.expected, 2, OUT), "elt_ids is on the host, but dest is on a GPU");
    REFUSED(cs_arrays_set_scalar(NULL, 1, 1, 1, 2, (double *[]){OUT, t.out.expected}), "arrays[1] is on the host");
    REFUSED(cs_arrays_set_scalar(test_stream, 1, 1, 1, 1, (double *[]){t.out.expected}), "but stream is on a GPU");
    REFUSED(cs_array_real_set_vector(t.n, IN, OUT), "ref_val is on a GPU");
    REFUSED(cs_array_real_fill_zero(1, (void *)((char *)OUT + 1)), "a is not at a multiple");
    REFUSED(cs_arrays_set_scalar(NULL, 1, 1, 1, 2, (double *[]){OUT, (void *)((char *)OUT + 1)}),
            "arrays[1] is not at a");
    REFUSED(cs_arrays_set_scalar(NULL, 1, 1, 1, 2, (double *[]){(void *)((char *)t.in.expected + 1), OUT}),
            "arrays[1] is on a GPU");
    REFUSED(cs_array_copy(test_stream, 1, t.in.expected, t.out.expected), "but stream is on a GPU");
    REFUSED(cs_array_real_set_vector(1, IN, t.out.expected), "ref_val is on a GPU");
  }
  end(&t);
}
