// The public reductions. Each names its arrays and the figures that it wants of them.
#include "base/reduction.h"
#include "base/gpu.h"
#include "base/parall.h"
#include "base/place.h"
#include "cellstride/cs_array_reduce.h"

// The caller's arguments. Those that a call lacks have no name.
typedef struct {
  cs_count_t n_elts;
  int dim;
  bool with_norm; // if dim is 3
  const cs_lnum_t *v_elt_list, *w_elt_list;
  cs_argument_t inputs[3]; // x, y and z of reduction.h
  cs_argument_t outputs[CS_N_FIGURES];
} call_t;

typedef struct {
  cs_reduction_t reduction;
  cs_outputs_t outputs;
  cs_place_t place;
} plan_t;

static cs_status_t place_inputs(const call_t *call, cs_place_t *place)
{
  for (int k = 0; k < 3 && call->inputs[k].name; k++)
    CS_TRY(cs_place_add(place, call->inputs[k], sizeof(cs_real_t)));
  const cs_lnum_t *v_elt_list = call->v_elt_list, *w_elt_list = call->w_elt_list;
  return cs_place_add_optional(place, v_elt_list ? CS_ARGUMENT(v_elt_list) : CS_ARGUMENT(w_elt_list),
                               sizeof(cs_lnum_t));
}

// Outputs that stay where the call runs help to say where that is.
static cs_status_t make_plan(const call_t *call, bool outputs_stay, plan_t *plan)
{
  CS_TRY(cs_require_at_least(0, call->n_elts));
  CS_REQUIRE(call->dim >= 1 && call->dim <= CS_MAX_DIM, "dim is %d, and must be from 1 to %d", call->dim, CS_MAX_DIM);
  plan->place = (cs_place_t){0};
  if (call->n_elts.value > 0)
    CS_TRY(place_inputs(call, &plan->place));
  unsigned figures = 0;
  for (int figure = 0, k = 0; figure < CS_N_FIGURES; figure++) {
    const cs_argument_t output = call->outputs[figure];
    if (!output.name)
      continue;
    CS_TRY(outputs_stay ? cs_place_add(&plan->place, output, sizeof(double))
                        : cs_place_require_host(&plan->place, output));
    plan->outputs.figure[k++] = (double *)output.data;
    figures |= 1U << (figure == CS_MAX ? CS_MIN : figure);
  }
  plan->reduction = (cs_reduction_t){.n_elts = (cs_lnum_t)call->n_elts.value,
                                     .dim = call->dim,
                                     .with_norm = call->with_norm && call->dim == 3,
                                     .figures = figures,
                                     .x = call->inputs[0].data,
                                     .y = call->inputs[1].data,
                                     .z = call->inputs[2].data,
                                     .x_ids = call->v_elt_list,
                                     .y_ids = call->v_elt_list ? call->v_elt_list : call->w_elt_list};
  return CS_OK;
}

// A NULL stream is the host.
static cs_status_t find_totals(cs_stream_t *stream, const cs_reduction_t *reduction, cs_total_t totals[])
{
  for (int k = 0; k < CS_N_TOTALS(reduction); k++)
    totals[k] = cs_total_of_none();
  if (stream)
    return cs_watch_reduce(stream, reduction, totals);
  cs_host_reduce(reduction, totals);
  return CS_OK;
}

static void write_figures(const plan_t *plan, const cs_total_t totals[])
{
  const cs_reduction_t *r = &plan->reduction;
  const int n_slots = CS_N_SLOTS(r);
  for (int component = 0; component < r->dim + r->with_norm; component++)
    for (int slot = 0; slot < n_slots; slot++)
      cs_total_write(totals++, cs_holds_extremes(r->figures, n_slots, slot), plan->outputs.figure + slot, component);
}

static cs_status_t find_own_totals(const call_t *call, plan_t *plan, cs_total_t totals[])
{
  cs_stream_t *stream = NULL;
  CS_TRY(make_plan(call, false, plan));
  CS_TRY(cs_place_choose(&plan->place, &stream));
  return find_totals(stream, &plan->reduction, totals);
}

static cs_status_t reduce(const call_t *call)
{
  plan_t plan;
  cs_total_t totals[CS_MAX_DIM * CS_MAX_SLOTS];
  CS_TRY(find_own_totals(call, &plan, totals));
  write_figures(&plan, totals);
  return CS_OK;
}

static cs_status_t reduce_over_ranks(const call_t *call)
{
  enum { MOST_SUMS = 2 };
  plan_t plan;
  cs_total_t totals[MOST_SUMS] = {0};
  CS_TRY(cs_merge_over_ranks(find_own_totals(call, &plan, totals), MOST_SUMS, totals));
  write_figures(&plan, totals);
  return CS_OK;
}

static cs_status_t reduce_on_stream(cs_stream_t *stream, const call_t *call)
{
  plan_t plan = {0};
  CS_TRY(make_plan(call, true, &plan));
  CS_TRY(cs_place_choose(&plan.place, &stream));
  if (stream)
    return CS_GPU(cs_gpu_reduce(stream, &plan.reduction, &plan.outputs, &(int){0}));
  cs_total_t totals[CS_MAX_DIM * CS_MAX_SLOTS];
  CS_TRY(find_totals(NULL, &plan.reduction, totals));
  write_figures(&plan, totals);
  return CS_OK;
}

// The parts of a call_t, from the parameters of the call in which they stand.
#define ARG(array) \
  {                \
#array, array  \
  }
#define FIELD CS_COUNT(n_elts), dim, .v_elt_list = v_elt_list, .inputs = {ARG(v)}
#define WEIGHTED CS_COUNT(n_elts), dim, .v_elt_list = v_elt_list, .w_elt_list = w_elt_list, .inputs = {ARG(v), ARG(w)}
#define VECTORS(...) CS_COUNT(n), 1, .inputs = {__VA_ARGS__}
#define EXTREMES [CS_MIN] = ARG(vmin), [CS_MAX] = ARG(vmax)

#define UNPACK(...) __VA_ARGS__

#define DEFINE_ASYNC(name, parameters, ...)                             \
  cs_status_t name##_async(cs_stream_t *stream, UNPACK parameters)      \
  {                                                                     \
    return CS_PUBLIC(reduce_on_stream(stream, &(call_t){__VA_ARGS__})); \
  }

// Each of these defines a call and its form on a stream.
#define DEFINE(name, parameters, ...)                 \
  cs_status_t name parameters                         \
  {                                                   \
    return CS_PUBLIC(reduce(&(call_t){__VA_ARGS__})); \
  }                                                   \
  DEFINE_ASYNC(name, parameters, __VA_ARGS__)

#define DEFINE_VALUE(name, parameters, figure, ...)                                            \
  double name parameters                                                                       \
  {                                                                                            \
    double result = NAN;                                                                       \
    (void)CS_PUBLIC(reduce(&(call_t){VECTORS(__VA_ARGS__), .outputs[figure] = ARG(&result)})); \
    return result;                                                                             \
  }                                                                                            \
  DEFINE_ASYNC(name, (UNPACK parameters, double *result), VECTORS(__VA_ARGS__), .outputs[figure] = ARG(result))

DEFINE(cs_array_reduce_sum_l,
       (cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_real_t v[], double vsum[]), FIELD,
       .outputs = {[CS_X] = ARG(vsum)})

DEFINE(cs_array_reduce_wsum_l,
       (cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_lnum_t *w_elt_list, const cs_real_t v[],
        const cs_real_t w[], double wsum[]),
       WEIGHTED, .outputs = {[CS_XY] = ARG(wsum)})

DEFINE(cs_array_reduce_wsum_components_l,
       (cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_lnum_t *w_elt_list, const cs_real_t v[],
        const cs_real_t w[], double wsum[], double wtot[]),
       WEIGHTED, .outputs = {[CS_XY] = ARG(wsum), [CS_Y] = ARG(wtot)})

DEFINE(cs_array_reduce_minmax_l,
       (cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_real_t v[], cs_real_t vmin[],
        cs_real_t vmax[]),
       FIELD, .with_norm = true, .outputs = {EXTREMES})

DEFINE(cs_array_reduce_simple_stats_l,
       (cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_real_t v[], double vmin[], double vmax[],
        double vsum[]),
       FIELD, .with_norm = true, .outputs = {EXTREMES, [CS_X] = ARG(vsum)})

DEFINE(cs_array_reduce_simple_stats_l_w,
       (cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_lnum_t *w_elt_list, const cs_real_t v[],
        const cs_real_t w[], double vmin[], double vmax[], double vsum[], double wsum[]),
       WEIGHTED, .with_norm = true, .outputs = {EXTREMES, [CS_X] = ARG(vsum), [CS_XY] = ARG(wsum)})

DEFINE(cs_array_reduce_simple_norms_l,
       (cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_lnum_t *w_elt_list, const cs_real_t v[],
        const cs_real_t w[], double vmin[], double vmax[], double vsum[], double wsum[], double asum[], double ssum[],
        double wssum[]),
       WEIGHTED, .with_norm = true,
       .outputs = {EXTREMES, [CS_X] = ARG(vsum), [CS_XY] = ARG(wsum), [CS_ABS_X] = ARG(asum), [CS_XX] = ARG(ssum),
                   [CS_XXY] = ARG(wssum)})

DEFINE_VALUE(cs_sum, (cs_lnum_t n, const cs_real_t *x), CS_X, ARG(x))
DEFINE_VALUE(cs_weighted_sum, (cs_lnum_t n, const cs_real_t *w, const cs_real_t *x), CS_XY, ARG(x), ARG(w))
DEFINE_VALUE(cs_dot, (cs_lnum_t n, const cs_real_t *x, const cs_real_t *y), CS_XY, ARG(x), ARG(y))
DEFINE_VALUE(cs_dot_xx, (cs_lnum_t n, const cs_real_t *x), CS_XX, ARG(x))
DEFINE_VALUE(cs_dot_wxx, (cs_lnum_t n, const cs_real_t *w, const cs_real_t *x), CS_XXY, ARG(x), ARG(w))

DEFINE(cs_dot_xx_xy, (cs_lnum_t n, const cs_real_t *x, const cs_real_t *y, double *xx, double *xy),
       VECTORS(ARG(x), ARG(y)), .outputs = {[CS_XX] = ARG(xx), [CS_XY] = ARG(xy)})

DEFINE(cs_dot_xy_yz, (cs_lnum_t n, const cs_real_t *x, const cs_real_t *y, const cs_real_t *z, double *xy, double *yz),
       VECTORS(ARG(x), ARG(y), ARG(z)), .outputs = {[CS_XY] = ARG(xy), [CS_YZ] = ARG(yz)})

DEFINE(cs_dot_xx_xy_yz,
       (cs_lnum_t n, const cs_real_t *x, const cs_real_t *y, const cs_real_t *z, double *xx, double *xy, double *yz),
       VECTORS(ARG(x), ARG(y), ARG(z)), .outputs = {[CS_XX] = ARG(xx), [CS_XY] = ARG(xy), [CS_YZ] = ARG(yz)})

DEFINE(cs_dot_xx_yy_xy_xz_yz,
       (cs_lnum_t n, const cs_real_t *x, const cs_real_t *y, const cs_real_t *z, double *xx, double *yy, double *xy,
        double *xz, double *yz),
       VECTORS(ARG(x), ARG(y), ARG(z)),
       .outputs = {[CS_XX] = ARG(xx), [CS_YY] = ARG(yy), [CS_XY] = ARG(xy), [CS_XZ] = ARG(xz), [CS_YZ] = ARG(yz)})

double cs_gdot(cs_lnum_t n, const cs_real_t *x, const cs_real_t *y)
{
  double xy = NAN;
  (void)CS_PUBLIC(reduce_over_ranks(&(call_t){VECTORS(ARG(x), ARG(y)), .outputs[CS_XY] = ARG(&xy)}));
  return xy;
}

double cs_gdot_xx(cs_lnum_t n, const cs_real_t *x)
{
  double xx = NAN;
  (void)CS_PUBLIC(reduce_over_ranks(&(call_t){VECTORS(ARG(x)), .outputs[CS_XX] = ARG(&xx)}));
  return xx;
}

cs_status_t cs_gdot_xx_xy(cs_lnum_t n, const cs_real_t *x, const cs_real_t *y, double *xx, double *xy)
{
  return CS_PUBLIC(
      reduce_over_ranks(&(call_t){VECTORS(ARG(x), ARG(y)), .outputs = {[CS_XX] = ARG(xx), [CS_XY] = ARG(xy)}}));
}

double cs_gres(cs_lnum_t n, const cs_real_t *vol, const cs_real_t *x, const cs_real_t *y)
{
  double sum = NAN, volume = NAN;
  (void)CS_PUBLIC(reduce_over_ranks(
      &(call_t){VECTORS(ARG(x), ARG(vol), ARG(y)), .outputs = {[CS_XYZ] = ARG(&sum), [CS_Y] = ARG(&volume)}}));
  return sum / volume;
}

double cs_gmean(cs_lnum_t n, const cs_real_t *vol, const cs_real_t *x)
{
  double sum = NAN, volume = NAN;
  (void)CS_PUBLIC(
      reduce_over_ranks(&(call_t){VECTORS(ARG(x), ARG(vol)), .outputs = {[CS_XY] = ARG(&sum), [CS_Y] = ARG(&volume)}}));
  return sum / volume;
}
