// The public calls that weigh, scale, add, or go by a list.
#include "base/update.h"

#include "base/fill.h"
#include "base/gpu.h"
#include "cellstride/cs_array.h"

// The caller's arguments. Those that a call lacks have no name.
typedef struct {
  cs_count_t n_elts;
  int stride;
  const cs_lnum_t *elt_ids;
  int mode;
  cs_argument_t values, src, dest;
  cs_real_t factor;
} call_t;

static cs_status_t place_arrays(cs_update_kind_t kind, const call_t *call, cs_place_t *place)
{
  CS_TRY(cs_place_add(place, call->dest, kind == CS_UPDATE_SET_INT ? sizeof(int) : sizeof(cs_real_t)));
  if (call->src.name)
    CS_TRY(cs_place_add(place, call->src, sizeof(cs_real_t)));
  CS_TRY(cs_place_add_optional(place, (cs_argument_t){"elt_ids", call->elt_ids}, sizeof(cs_lnum_t)));
  return call->values.name ? cs_place_require_host(place, call->values) : CS_OK;
}

static cs_status_t run(cs_update_kind_t kind, const call_t *call)
{
  CS_TRY(cs_require_at_least(0, call->n_elts));
  CS_TRY(cs_require_at_least(1, (cs_count_t){"stride", call->stride}));
  if (call->n_elts.value == 0)
    return CS_OK;
  if (kind == CS_UPDATE_COPY && !call->elt_ids)
    return cs_copy(NULL, true, sizeof(cs_real_t), call->n_elts.value * call->stride, call->src, call->dest);

  cs_place_t place;
  cs_place_start(&place);
  cs_stream_t *stream = NULL;
  CS_TRY(place_arrays(kind, call, &place));
  CS_TRY(cs_place_choose(&place, &stream));
  const bool copies = kind == CS_UPDATE_COPY;
  const bool flat = kind == CS_UPDATE_SCALE && !call->elt_ids; // then elements do not matter
  const cs_update_t update = {
      .kind = kind,
      .stride = flat ? 1 : call->stride,
      .n_elts = call->n_elts.value * (flat ? call->stride : 1),
      .src_ids = !call->src.name || (copies && call->mode == CS_ARRAY_SUBSET_OUT) ? NULL : call->elt_ids,
      .dest_ids = copies && call->mode == CS_ARRAY_SUBSET_IN ? NULL : call->elt_ids,
      .values = call->values.data,
      .factor = call->factor,
      .src = call->src.data,
      .dest = (void *)call->dest.data};
  if (stream)
    CS_TRY(CS_GPU(cs_gpu_update(stream, &update)));
  else
    cs_host_update(&update);
  return cs_place_complete(&place, stream);
}

static cs_status_t set_ints(cs_lnum_t n_elts, const cs_lnum_t elt_ids[], int num, int a[])
{
  CS_TRY(cs_require_at_least(0, CS_COUNT(n_elts)));
  if (!elt_ids)
    return cs_array_int_set_value(n_elts, num, a);
  return run(CS_UPDATE_SET_INT,
             &(call_t){CS_COUNT(n_elts), 1, elt_ids, .values = {"num", &(cs_real_t){num}}, .dest = CS_ARGUMENT(a)});
}

static cs_status_t set(cs_lnum_t n_elts, int stride, const cs_lnum_t elt_ids[], const cs_real_t ref_val[],
                       cs_real_t a[])
{
  if (!elt_ids)
    return cs_array_real_set_value(n_elts, stride, ref_val, a);
  return run(CS_UPDATE_SET,
             &(call_t){CS_COUNT(n_elts), stride, elt_ids, .values = CS_ARGUMENT(ref_val), .dest = CS_ARGUMENT(a)});
}

static cs_status_t set_tensor(cs_lnum_t n_elts, const cs_lnum_t elt_ids[], const cs_real_t ref_tens[3][3],
                              cs_real_t a[])
{
  if (!elt_ids)
    return cs_array_real_set_tensor(n_elts, ref_tens, a);
  return run(CS_UPDATE_SET,
             &(call_t){CS_COUNT(n_elts), 9, elt_ids, .values = CS_ARGUMENT(ref_tens), .dest = CS_ARGUMENT(a)});
}

static cs_status_t weigh(cs_lnum_t n_elts, int stride, const cs_lnum_t elt_ids[], const cs_real_t ref_val[],
                         const cs_real_t weight[], cs_real_t a[])
{
  return run(CS_UPDATE_WEIGH, &(call_t){CS_COUNT(n_elts), stride, elt_ids, .values = CS_ARGUMENT(ref_val),
                                        .src = CS_ARGUMENT(weight), .dest = CS_ARGUMENT(a)});
}

static cs_status_t copy_subset(cs_lnum_t n_elts, int stride, const cs_lnum_t elt_ids[], int mode, const cs_real_t ref[],
                               cs_real_t dest[])
{
  CS_REQUIRE(mode >= CS_ARRAY_SUBSET_NULL && mode <= CS_ARRAY_SUBSET_INOUT,
             "mode is %d, not CS_ARRAY_SUBSET_NULL, _IN, _OUT or _INOUT", mode);
  return run(CS_UPDATE_COPY, &(call_t){CS_COUNT(n_elts), stride, mode == CS_ARRAY_SUBSET_NULL ? NULL : elt_ids, mode,
                                       .src = CS_ARGUMENT(ref), .dest = CS_ARGUMENT(dest)});
}

cs_status_t cs_array_lnum_set_value_on_subset(cs_lnum_t n_elts, const cs_lnum_t elt_ids[], cs_lnum_t num, cs_lnum_t a[])
{
  return CS_PUBLIC(set_ints(n_elts, elt_ids, num, a));
}

cs_status_t cs_array_int_set_value_on_subset(cs_lnum_t n_elts, const cs_lnum_t elt_ids[], int num, int a[])
{
  return CS_PUBLIC(set_ints(n_elts, elt_ids, num, a));
}

cs_status_t cs_array_real_set_scalar_on_subset(cs_lnum_t n_elts, const cs_lnum_t elt_ids[], cs_real_t ref_val,
                                               cs_real_t a[])
{
  return CS_PUBLIC(set(n_elts, 1, elt_ids, &ref_val, a));
}

cs_status_t cs_array_real_set_vector_on_subset(cs_lnum_t n_elts, const cs_lnum_t elt_ids[], const cs_real_t ref_val[3],
                                               cs_real_t a[])
{
  return CS_PUBLIC(set(n_elts, 3, elt_ids, ref_val, a));
}

cs_status_t cs_array_real_set_tensor_on_subset(cs_lnum_t n_elts, const cs_lnum_t elt_ids[],
                                               const cs_real_t ref_tens[3][3], cs_real_t a[])
{
  return CS_PUBLIC(set_tensor(n_elts, elt_ids, ref_tens, a));
}

cs_status_t cs_array_real_set_value_on_subset(cs_lnum_t n_elts, int stride, const cs_lnum_t elt_ids[],
                                              const cs_real_t ref_val[], cs_real_t a[])
{
  return CS_PUBLIC(set(n_elts, stride, elt_ids, ref_val, a));
}

cs_status_t cs_array_real_set_wscalar(cs_lnum_t n_elts, cs_real_t ref_val, const cs_real_t weight[], cs_real_t a[])
{
  return CS_PUBLIC(weigh(n_elts, 1, NULL, &ref_val, weight, a));
}

cs_status_t cs_array_real_set_wvector(cs_lnum_t n_elts, const cs_real_t ref_val[3], const cs_real_t weight[],
                                      cs_real_t a[])
{
  return CS_PUBLIC(weigh(n_elts, 3, NULL, ref_val, weight, a));
}

cs_status_t cs_array_real_set_wvalue(cs_lnum_t n_elts, int stride, const cs_real_t ref_val[], const cs_real_t weight[],
                                     cs_real_t a[])
{
  return CS_PUBLIC(weigh(n_elts, stride, NULL, ref_val, weight, a));
}

cs_status_t cs_array_real_set_wscalar_on_subset(cs_lnum_t n_elts, const cs_lnum_t elt_ids[], cs_real_t ref_val,
                                                const cs_real_t weight[], cs_real_t a[])
{
  return CS_PUBLIC(weigh(n_elts, 1, elt_ids, &ref_val, weight, a));
}

cs_status_t cs_array_real_set_wvector_on_subset(cs_lnum_t n_elts, const cs_lnum_t elt_ids[], const cs_real_t ref_val[3],
                                                const cs_real_t weight[], cs_real_t a[])
{
  return CS_PUBLIC(weigh(n_elts, 3, elt_ids, ref_val, weight, a));
}

cs_status_t cs_array_real_set_wvalue_on_subset(cs_lnum_t n_elts, int stride, const cs_lnum_t elt_ids[],
                                               const cs_real_t ref_val[], const cs_real_t weight[], cs_real_t a[])
{
  return CS_PUBLIC(weigh(n_elts, stride, elt_ids, ref_val, weight, a));
}

cs_status_t cs_array_real_copy_subset(cs_lnum_t n_elts, int stride, const cs_lnum_t elt_ids[], int mode,
                                      const cs_real_t ref[], cs_real_t dest[])
{
  return CS_PUBLIC(copy_subset(n_elts, stride, elt_ids, mode, ref, dest));
}

cs_status_t cs_array_real_scale(cs_lnum_t n_elts, int stride, const cs_lnum_t *elt_ids, cs_real_t scaling_factor,
                                cs_real_t dest[])
{
  return CS_PUBLIC(run(CS_UPDATE_SCALE, &(call_t){CS_COUNT(n_elts), stride, elt_ids, .dest = CS_ARGUMENT(dest),
                                                  .factor = scaling_factor}));
}

cs_status_t cs_array_real_padd(cs_lnum_t n_elts, const cs_real_t l_add[], cs_real_t r[])
{
  return CS_PUBLIC(run(CS_UPDATE_AXPY,
                       &(call_t){CS_COUNT(n_elts), 1, .src = CS_ARGUMENT(l_add), .dest = CS_ARGUMENT(r), .factor = 1}));
}

cs_status_t cs_axpy(cs_lnum_t n, double a, const cs_real_t *x, cs_real_t *y)
{
  return CS_PUBLIC(
      run(CS_UPDATE_AXPY, &(call_t){CS_COUNT(n), 1, .src = CS_ARGUMENT(x), .dest = CS_ARGUMENT(y), .factor = a}));
}
