// The public reductions. Each names its arrays and the figures that it wants of them.
#include "base/reduction.h"
#include "base/gpu.h"
#include "base/parall.h"
#include "base/place.h"
#include "cellstride/cs_array_reduce.h"

typedef struct {
  cs_figure_t figure;
  cs_argument_t argument;
} output_t;

// The caller's arguments. Those that a call lacks have no name.
typedef struct {
  cs_count_t n_elts;
  int dim;
  bool with_norm; // if dim is 3
  const cs_lnum_t *v_elt_list, *w_elt_list;
  cs_argument_t inputs[3]; // x, y and z of reduction.h
  const output_t *outputs; // in the order of their figures, up to one without a name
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
  cs_place_start(&plan->place);
  if (call->n_elts.value > 0)
    CS_TRY(place_inputs(call, &plan->place));
  unsigned figures = 0;
  int n_outputs = 0;
  for (const output_t *output = call->outputs; output->argument.name; output++) {
    CS_TRY(outputs_stay ? cs_place_add(&plan->place, output->argument, sizeof(double))
                        : cs_place_require_host(&plan->place, output->argument));
    plan->outputs.figure[n_outputs++] = (double *)output->argument.data;
    figures |= 1U << output->figure;
  }
  plan->reduction = (cs_reduction_t){.n_elts = (cs_lnum_t)call->n_elts.value,
                                     .dim = call->dim,
                                     .with_norm = call->with_norm && call->dim == 3,
                                     .figures = figures & ~(1U << CS_MAX),
                                     .n_slots = n_outputs - (int)(figures >> CS_MAX),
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
  const int n_slots = r->n_slots;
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
  cs_total_t totals[CS_MAX_ARRAY_TOTALS];
  CS_TRY(find_own_totals(call, &plan, totals));
  write_figures(&plan, totals);
  return CS_OK;
}

static cs_status_t reduce_over_ranks(const call_t *call)
{
  plan_t plan = {0};
  cs_total_t totals[CS_N_MERGED] = {0};
  CS_TRY(cs_merge_over_ranks(find_own_totals(call, &plan, totals), totals));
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
  cs_total_t totals[CS_MAX_ARRAY_TOTALS];
  CS_TRY(find_totals(NULL, &plan.reduction, totals));
  write_figures(&plan, totals);
  return CS_OK;
}

// The parts of a call_t, from the parameters of the call in which they stand.
// clang-format off
#define ARG(array) {#array, array}
#define FIELD CS_COUNT(n_elts), dim, .v_elt_list = v_elt_list, .inputs = {ARG(v)}
#define WEIGHTED CS_COUNT(n_elts), dim, .v_elt_list = v_elt_list, .w_elt_list = w_elt_list, .inputs = {ARG(v), ARG(w)}
#define VECTORS(...) CS_COUNT(n), 1, .inputs = {__VA_ARGS__}
#define OUT(figure, array) {figure, {#array, array}}
#define EXTREMES OUT(CS_MIN, vmin), OUT(CS_MAX, vmax)
#define OUTPUTS(...) .outputs = (const output_t[]){__VA_ARGS__, {0}}
// clang-format on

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

#define DEFINE_VALUE(name, parameters, figure, ...)                                          \
  double name parameters                                                                     \
  {                                                                                          \
    double result = NAN;                                                                     \
    (void)CS_PUBLIC(reduce(&(call_t){VECTORS(__VA_ARGS__), OUTPUTS(OUT(figure, &result))})); \
    return result;                                                                           \
  }                                                                                          \
  DEFINE_ASYNC(name, (UNPACK parameters, double *result), VECTORS(__VA_ARGS__), OUTPUTS(OUT(figure, result)))

DEFINE(cs_array_reduce_sum_l,
       (cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_real_t v[], double vsum[]), FIELD,
       OUTPUTS(OUT(CS_X, vsum)))

DEFINE(cs_array_reduce_wsum_l,
       (cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_lnum_t *w_elt_list, const cs_real_t v[],
        const cs_real_t w[], double wsum[]),
       WEIGHTED, OUTPUTS(OUT(CS_XY, wsum)))

DEFINE(cs_array_reduce_wsum_components_l,
       (cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_lnum_t *w_elt_list, const cs_real_t v[],
        const cs_real_t w[], double wsum[], double wtot[]),
       WEIGHTED, OUTPUTS(OUT(CS_Y, wtot), OUT(CS_XY, wsum)))

DEFINE(cs_array_reduce_minmax_l,
       (cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_real_t v[], cs_real_t vmin[],
        cs_real_t vmax[]),
       FIELD, .with_norm = true, OUTPUTS(EXTREMES))

DEFINE(cs_array_reduce_simple_stats_l,
       (cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_real_t v[], double vmin[], double vmax[],
        double vsum[]),
       FIELD, .with_norm = true, OUTPUTS(OUT(CS_X, vsum), EXTREMES))

DEFINE(cs_array_reduce_simple_stats_l_w,
       (cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_lnum_t *w_elt_list, const cs_real_t v[],
        const cs_real_t w[], double vmin[], double vmax[], double vsum[], double wsum[]),
       WEIGHTED, .with_norm = true, OUTPUTS(OUT(CS_X, vsum), OUT(CS_XY, wsum), EXTREMES))

DEFINE(cs_array_reduce_simple_norms_l,
       (cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_lnum_t *w_elt_list, const cs_real_t v[],
        const cs_real_t w[], double vmin[], double vmax[], double vsum[], double wsum[], double asum[], double ssum[],
        double wssum[]),
       WEIGHTED, .with_norm = true,
       OUTPUTS(OUT(CS_X, vsum), OUT(CS_ABS_X, asum), OUT(CS_XX, ssum), OUT(CS_XY, wsum), OUT(CS_XXY, wssum), EXTREMES))

DEFINE_VALUE(cs_sum, (cs_lnum_t n, const cs_real_t *x), CS_X, ARG(x))
DEFINE_VALUE(cs_weighted_sum, (cs_lnum_t n, const cs_real_t *w, const cs_real_t *x), CS_XY, ARG(x), ARG(w))
DEFINE_VALUE(cs_dot, (cs_lnum_t n, const cs_real_t *x, const cs_real_t *y), CS_XY, ARG(x), ARG(y))
DEFINE_VALUE(cs_dot_xx, (cs_lnum_t n, const cs_real_t *x), CS_XX, ARG(x))
DEFINE_VALUE(cs_dot_wxx, (cs_lnum_t n, const cs_real_t *w, const cs_real_t *x), CS_XXY, ARG(x), ARG(w))

DEFINE(cs_dot_xx_xy, (cs_lnum_t n, const cs_real_t *x, const cs_real_t *y, double *xx, double *xy),
       VECTORS(ARG(x), ARG(y)), OUTPUTS(OUT(CS_XX, xx), OUT(CS_XY, xy)))

DEFINE(cs_dot_xy_yz, (cs_lnum_t n, const cs_real_t *x, const cs_real_t *y, const cs_real_t *z, double *xy, double *yz),
       VECTORS(ARG(x), ARG(y), ARG(z)), OUTPUTS(OUT(CS_XY, xy), OUT(CS_YZ, yz)))

DEFINE(cs_dot_xx_xy_yz,
       (cs_lnum_t n, const cs_real_t *x, const cs_real_t *y, const cs_real_t *z, double *xx, double *xy, double *yz),
       VECTORS(ARG(x), ARG(y), ARG(z)), OUTPUTS(OUT(CS_XX, xx), OUT(CS_XY, xy), OUT(CS_YZ, yz)))

DEFINE(cs_dot_xx_yy_xy_xz_yz,
       (cs_lnum_t n, const cs_real_t *x, const cs_real_t *y, const cs_real_t *z, double *xx, double *yy, double *xy,
        double *xz, double *yz),
       VECTORS(ARG(x), ARG(y), ARG(z)),
       OUTPUTS(OUT(CS_XX, xx), OUT(CS_YY, yy), OUT(CS_XY, xy), OUT(CS_XZ, xz), OUT(CS_YZ, yz)))

double cs_gdot(cs_lnum_t n, const cs_real_t *x, const cs_real_t *y)
{
  double xy = NAN;
  (void)CS_PUBLIC(reduce_over_ranks(&(call_t){VECTORS(ARG(x), ARG(y)), OUTPUTS(OUT(CS_XY, &xy))}));
  return xy;
}

double cs_gdot_xx(cs_lnum_t n, const cs_real_t *x)
{
  double xx = NAN;
  (void)CS_PUBLIC(reduce_over_ranks(&(call_t){VECTORS(ARG(x)), OUTPUTS(OUT(CS_XX, &xx))}));
  return xx;
}

cs_status_t cs_gdot_xx_xy(cs_lnum_t n, const cs_real_t *x, const cs_real_t *y, double *xx, double *xy)
{
  return CS_PUBLIC(reduce_over_ranks(&(call_t){VECTORS(ARG(x), ARG(y)), OUTPUTS(OUT(CS_XX, xx), OUT(CS_XY, xy))}));
}

double cs_gres(cs_lnum_t n, const cs_real_t *vol, const cs_real_t *x, const cs_real_t *y)
{
  double sum = NAN, volume = NAN;
  (void)CS_PUBLIC(
      reduce_over_ranks(&(call_t){VECTORS(ARG(x), ARG(vol), ARG(y)), OUTPUTS(OUT(CS_Y, &volume), OUT(CS_XYZ, &sum))}));
  return sum / volume;
}

double cs_gmean(cs_lnum_t n, const cs_real_t *vol, const cs_real_t *x)
{
  double sum = NAN, volume = NAN;
  (void)CS_PUBLIC(
      reduce_over_ranks(&(call_t){VECTORS(ARG(x), ARG(vol)), OUTPUTS(OUT(CS_Y, &volume), OUT(CS_XY, &sum))}));
  return sum / volume;
}
