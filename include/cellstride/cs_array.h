/**
 * Filling, copying and updating arrays.
 *
 * A call runs where its arrays live, lists and weights included; to mix host and GPU arrays is an error. Pinned and
 * managed arrays follow the call's other arrays, or else its stream; alone, pinned means host and managed means GPU.
 * Reference values are read from the host at the call. size counts scalars, and n_elts elements of stride scalars.
 * Where there are no elements, arrays may be NULL. An array that is written may not partly overlap another.
 */
#ifndef CS_ARRAY_H
#define CS_ARRAY_H

#include "cs_stream.h"

CS_BEGIN_DECLS

/* Calls on a stream. On a GPU they return at once, and can be captured in a graph. */

/** Sets every element of each array to ref_val[0] ... ref_val[stride - 1]. */
CS_API cs_status_t cs_arrays_set_value(cs_stream_t *stream, cs_lnum_t n_elts, int stride, const cs_real_t ref_val[],
                                       int n_arrays, cs_real_t *const arrays[]);
CS_API cs_status_t cs_arrays_set_value_f32(cs_stream_t *stream, cs_lnum_t n_elts, int stride, const float ref_val[],
                                           int n_arrays, float *const arrays[]);
CS_API cs_status_t cs_arrays_set_value_i32(cs_stream_t *stream, cs_lnum_t n_elts, int stride, const int32_t ref_val[],
                                           int n_arrays, int32_t *const arrays[]);
CS_API cs_status_t cs_arrays_set_value_i64(cs_stream_t *stream, cs_lnum_t n_elts, int stride, const int64_t ref_val[],
                                           int n_arrays, int64_t *const arrays[]);

/** Sets all n_elts * stride scalars of each array to value. */
CS_API cs_status_t cs_arrays_set_scalar(cs_stream_t *stream, cs_lnum_t n_elts, int stride, cs_real_t value,
                                        int n_arrays, cs_real_t *const arrays[]);
CS_API cs_status_t cs_arrays_set_scalar_f32(cs_stream_t *stream, cs_lnum_t n_elts, int stride, float value,
                                            int n_arrays, float *const arrays[]);
CS_API cs_status_t cs_arrays_set_scalar_i32(cs_stream_t *stream, cs_lnum_t n_elts, int stride, int32_t value,
                                            int n_arrays, int32_t *const arrays[]);
CS_API cs_status_t cs_arrays_set_scalar_i64(cs_stream_t *stream, cs_lnum_t n_elts, int stride, int64_t value,
                                            int n_arrays, int64_t *const arrays[]);

/** src and dest may be one array, but may not overlap otherwise. cs_transfer copies between host and GPU. */
CS_API cs_status_t cs_array_copy(cs_stream_t *stream, int64_t size, const cs_real_t src[], cs_real_t dest[]);
CS_API cs_status_t cs_array_copy_f32(cs_stream_t *stream, int64_t size, const float src[], float dest[]);
CS_API cs_status_t cs_array_copy_i32(cs_stream_t *stream, int64_t size, const int32_t src[], int32_t dest[]);
CS_API cs_status_t cs_array_copy_i64(cs_stream_t *stream, int64_t size, const int64_t src[], int64_t dest[]);

/*
 * code_saturne's calls. GPU work goes to the thread's current stream; whatever the host can read is complete on return.
 * A list elt_ids names the elements e = elt_ids[i] to work on, and NULL stands for e = i.
 */

CS_API cs_status_t cs_array_bool_fill_true(cs_lnum_t size, bool a[]);
CS_API cs_status_t cs_array_bool_fill_false(cs_lnum_t size, bool a[]);
CS_API cs_status_t cs_array_flag_fill_zero(cs_lnum_t size, cs_flag_t a[]);
CS_API cs_status_t cs_array_lnum_fill_zero(cs_lnum_t size, cs_lnum_t a[]);
CS_API cs_status_t cs_array_int_fill_zero(cs_lnum_t size, int a[]);
CS_API cs_status_t cs_array_real_fill_zero(cs_lnum_t size, cs_real_t a[]);

CS_API cs_status_t cs_array_lnum_set_value(cs_lnum_t size, cs_lnum_t num, cs_lnum_t a[]);
CS_API cs_status_t cs_array_int_set_value(cs_lnum_t size, int num, int a[]);
CS_API cs_status_t cs_array_real_set_scalar(cs_lnum_t n_elts, cs_real_t ref_val, cs_real_t a[]);
CS_API cs_status_t cs_array_real_set_vector(cs_lnum_t n_elts, const cs_real_t ref_val[3], cs_real_t a[]);
CS_API cs_status_t cs_array_real_set_tensor(cs_lnum_t n_elts, const cs_real_t ref_tens[3][3], cs_real_t a[]);
CS_API cs_status_t cs_array_real_set_value(cs_lnum_t n_elts, int stride, const cs_real_t ref_val[], cs_real_t a[]);

/** Writes v to n_elts * dim scalars. */
CS_API cs_status_t cs_array_set_value_real(cs_lnum_t n_elts, cs_lnum_t dim, cs_real_t v, cs_real_t a[]);

CS_API cs_status_t cs_array_lnum_set_value_on_subset(cs_lnum_t n_elts, const cs_lnum_t elt_ids[], cs_lnum_t num,
                                                     cs_lnum_t a[]);
CS_API cs_status_t cs_array_int_set_value_on_subset(cs_lnum_t n_elts, const cs_lnum_t elt_ids[], int num, int a[]);
CS_API cs_status_t cs_array_real_set_scalar_on_subset(cs_lnum_t n_elts, const cs_lnum_t elt_ids[], cs_real_t ref_val,
                                                      cs_real_t a[]);
CS_API cs_status_t cs_array_real_set_vector_on_subset(cs_lnum_t n_elts, const cs_lnum_t elt_ids[],
                                                      const cs_real_t ref_val[3], cs_real_t a[]);
CS_API cs_status_t cs_array_real_set_tensor_on_subset(cs_lnum_t n_elts, const cs_lnum_t elt_ids[],
                                                      const cs_real_t ref_tens[3][3], cs_real_t a[]);
CS_API cs_status_t cs_array_real_set_value_on_subset(cs_lnum_t n_elts, int stride, const cs_lnum_t elt_ids[],
                                                     const cs_real_t ref_val[], cs_real_t a[]);

/** a[e,k] = weight[e] * ref_val[k]. */
CS_API cs_status_t cs_array_real_set_wscalar(cs_lnum_t n_elts, cs_real_t ref_val, const cs_real_t weight[],
                                             cs_real_t a[]);
CS_API cs_status_t cs_array_real_set_wvector(cs_lnum_t n_elts, const cs_real_t ref_val[3], const cs_real_t weight[],
                                             cs_real_t a[]);
CS_API cs_status_t cs_array_real_set_wvalue(cs_lnum_t n_elts, int stride, const cs_real_t ref_val[],
                                            const cs_real_t weight[], cs_real_t a[]);
CS_API cs_status_t cs_array_real_set_wscalar_on_subset(cs_lnum_t n_elts, const cs_lnum_t elt_ids[], cs_real_t ref_val,
                                                       const cs_real_t weight[], cs_real_t a[]);
CS_API cs_status_t cs_array_real_set_wvector_on_subset(cs_lnum_t n_elts, const cs_lnum_t elt_ids[],
                                                       const cs_real_t ref_val[3], const cs_real_t weight[],
                                                       cs_real_t a[]);
CS_API cs_status_t cs_array_real_set_wvalue_on_subset(cs_lnum_t n_elts, int stride, const cs_lnum_t elt_ids[],
                                                      const cs_real_t ref_val[], const cs_real_t weight[],
                                                      cs_real_t a[]);

CS_API cs_status_t cs_array_lnum_copy(cs_lnum_t size, const cs_lnum_t src[], cs_lnum_t dest[]);
CS_API cs_status_t cs_array_real_copy(cs_lnum_t size, const cs_real_t src[], cs_real_t dest[]);

#define CS_ARRAY_SUBSET_NULL (-1) /**< dest[i] = ref[i], whatever the list */
#define CS_ARRAY_SUBSET_IN 0      /**< dest[i] = ref[e] */
#define CS_ARRAY_SUBSET_OUT 1     /**< dest[e] = ref[i]; no e may be listed twice */
#define CS_ARRAY_SUBSET_INOUT 2   /**< dest[e] = ref[e] */

CS_API cs_status_t cs_array_real_copy_subset(cs_lnum_t n_elts, int stride, const cs_lnum_t elt_ids[], int mode,
                                             const cs_real_t ref[], cs_real_t dest[]);

/** dest[e,k] *= scaling_factor. No e may be listed twice. */
CS_API cs_status_t cs_array_real_scale(cs_lnum_t n_elts, int stride, const cs_lnum_t *elt_ids, cs_real_t scaling_factor,
                                       cs_real_t dest[]);

/** r[i] += l_add[i]. */
CS_API cs_status_t cs_array_real_padd(cs_lnum_t n_elts, const cs_real_t l_add[], cs_real_t r[]);

/** y[i] += a * x[i], with the product rounded first. */
CS_API cs_status_t cs_axpy(cs_lnum_t n, double a, const cs_real_t *x, cs_real_t *y);

CS_END_DECLS

#endif
