/**
 * Sums, dots and statistics of arrays. The rules of cs_array.h say where they run; results go to the host.
 *
 * The bits of a result do not depend on the order of the elements, nor on threads, ranks or device. A sum of n terms,
 * each of which is rounded if it is a product, is off by at most n 2^-80 max|term| before it is rounded once. It
 * overflows only if that result does, and it carries NaN and infinities. Minima and maxima pass over NaN, and give 0
 * for -0. No elements have the sum 0, the minimum HUGE_VAL and the maximum -HUGE_VAL.
 */
#ifndef CS_ARRAY_REDUCE_H
#define CS_ARRAY_REDUCE_H

#include "cs_stream.h"

CS_BEGIN_DECLS

/*
 * Figures for each of the dim components of v, 1 to 10, on this rank: vsum of v, wsum of w v, wtot of w, asum of |v|,
 * ssum of v^2, wssum of w v^2. With v_elt_list, both v and w go by it; with w_elt_list alone, only w does.
 */
CS_API cs_status_t cs_array_reduce_sum_l(cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_real_t v[],
                                         double vsum[]);
CS_API cs_status_t cs_array_reduce_wsum_l(cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list,
                                          const cs_lnum_t *w_elt_list, const cs_real_t v[], const cs_real_t w[],
                                          double wsum[]);
CS_API cs_status_t cs_array_reduce_wsum_components_l(cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list,
                                                     const cs_lnum_t *w_elt_list, const cs_real_t v[],
                                                     const cs_real_t w[], double wsum[], double wtot[]);

/* With dim 3, these write a fourth entry: the same figure of the Euclidean norm. */
CS_API cs_status_t cs_array_reduce_minmax_l(cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list, const cs_real_t v[],
                                            cs_real_t vmin[], cs_real_t vmax[]);
CS_API cs_status_t cs_array_reduce_simple_stats_l(cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list,
                                                  const cs_real_t v[], double vmin[], double vmax[], double vsum[]);
CS_API cs_status_t cs_array_reduce_simple_stats_l_w(cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list,
                                                    const cs_lnum_t *w_elt_list, const cs_real_t v[],
                                                    const cs_real_t w[], double vmin[], double vmax[], double vsum[],
                                                    double wsum[]);
CS_API cs_status_t cs_array_reduce_simple_norms_l(cs_lnum_t n_elts, int dim, const cs_lnum_t *v_elt_list,
                                                  const cs_lnum_t *w_elt_list, const cs_real_t v[], const cs_real_t w[],
                                                  double vmin[], double vmax[], double vsum[], double wsum[],
                                                  double asum[], double ssum[], double wssum[]);

/* Sums and dots on this rank. cs_dot_xx takes no root. */
CS_API double cs_sum(cs_lnum_t n, const cs_real_t *x);
CS_API double cs_weighted_sum(cs_lnum_t n, const cs_real_t *w, const cs_real_t *x);
CS_API double cs_dot(cs_lnum_t n, const cs_real_t *x, const cs_real_t *y);
CS_API double cs_dot_xx(cs_lnum_t n, const cs_real_t *x);
CS_API double cs_dot_wxx(cs_lnum_t n, const cs_real_t *w, const cs_real_t *x);
CS_API cs_status_t cs_dot_xx_xy(cs_lnum_t n, const cs_real_t *x, const cs_real_t *y, double *xx, double *xy);
CS_API cs_status_t cs_dot_xy_yz(cs_lnum_t n, const cs_real_t *x, const cs_real_t *y, const cs_real_t *z, double *xy,
                                double *yz);
CS_API cs_status_t cs_dot_xx_xy_yz(cs_lnum_t n, const cs_real_t *x, const cs_real_t *y, const cs_real_t *z, double *xx,
                                   double *xy, double *yz);
CS_API cs_status_t cs_dot_xx_yy_xy_xz_yz(cs_lnum_t n, const cs_real_t *x, const cs_real_t *y, const cs_real_t *z,
                                         double *xx, double *yy, double *xy, double *xz, double *yz);

/* Over all ranks. Collective. */
CS_API double cs_gdot(cs_lnum_t n, const cs_real_t *x, const cs_real_t *y);
CS_API double cs_gdot_xx(cs_lnum_t n, const cs_real_t *x);
CS_API cs_status_t cs_gdot_xx_xy(cs_lnum_t n, const cs_real_t *x, const cs_real_t *y, double *xx, double *xy);

/** The sum of vol x y over that of vol. */
CS_API double cs_gres(cs_lnum_t n, const cs_real_t *vol, const cs_real_t *x, const cs_real_t *y);

/** The sum of vol x over that of vol. */
CS_API double cs_gmean(cs_lnum_t n, const cs_real_t *vol, const cs_real_t *x);

/*
 * The calls of one rank on a stream, with the same bits. Their results are arrays of the call like the others, so they
 * stay on the GPU. There each is one launch, returns at once, and can be captured in a graph; such a graph uses the
 * stream's scratch, so it must not run beside other work of that stream, nor outlive it.
 */
CS_API cs_status_t cs_array_reduce_sum_l_async(cs_stream_t *stream, cs_lnum_t n_elts, int dim,
                                               const cs_lnum_t *v_elt_list, const cs_real_t v[], double vsum[]);
CS_API cs_status_t cs_array_reduce_wsum_l_async(cs_stream_t *stream, cs_lnum_t n_elts, int dim,
                                                const cs_lnum_t *v_elt_list, const cs_lnum_t *w_elt_list,
                                                const cs_real_t v[], const cs_real_t w[], double wsum[]);
CS_API cs_status_t cs_array_reduce_wsum_components_l_async(cs_stream_t *stream, cs_lnum_t n_elts, int dim,
                                                           const cs_lnum_t *v_elt_list, const cs_lnum_t *w_elt_list,
                                                           const cs_real_t v[], const cs_real_t w[], double wsum[],
                                                           double wtot[]);
CS_API cs_status_t cs_array_reduce_minmax_l_async(cs_stream_t *stream, cs_lnum_t n_elts, int dim,
                                                  const cs_lnum_t *v_elt_list, const cs_real_t v[], cs_real_t vmin[],
                                                  cs_real_t vmax[]);
CS_API cs_status_t cs_array_reduce_simple_stats_l_async(cs_stream_t *stream, cs_lnum_t n_elts, int dim,
                                                        const cs_lnum_t *v_elt_list, const cs_real_t v[], double vmin[],
                                                        double vmax[], double vsum[]);
CS_API cs_status_t cs_array_reduce_simple_stats_l_w_async(cs_stream_t *stream, cs_lnum_t n_elts, int dim,
                                                          const cs_lnum_t *v_elt_list, const cs_lnum_t *w_elt_list,
                                                          const cs_real_t v[], const cs_real_t w[], double vmin[],
                                                          double vmax[], double vsum[], double wsum[]);
CS_API cs_status_t cs_array_reduce_simple_norms_l_async(cs_stream_t *stream, cs_lnum_t n_elts, int dim,
                                                        const cs_lnum_t *v_elt_list, const cs_lnum_t *w_elt_list,
                                                        const cs_real_t v[], const cs_real_t w[], double vmin[],
                                                        double vmax[], double vsum[], double wsum[], double asum[],
                                                        double ssum[], double wssum[]);
CS_API cs_status_t cs_sum_async(cs_stream_t *stream, cs_lnum_t n, const cs_real_t *x, double *result);
CS_API cs_status_t cs_weighted_sum_async(cs_stream_t *stream, cs_lnum_t n, const cs_real_t *w, const cs_real_t *x,
                                         double *result);
CS_API cs_status_t cs_dot_async(cs_stream_t *stream, cs_lnum_t n, const cs_real_t *x, const cs_real_t *y,
                                double *result);
CS_API cs_status_t cs_dot_xx_async(cs_stream_t *stream, cs_lnum_t n, const cs_real_t *x, double *result);
CS_API cs_status_t cs_dot_wxx_async(cs_stream_t *stream, cs_lnum_t n, const cs_real_t *w, const cs_real_t *x,
                                    double *result);
CS_API cs_status_t cs_dot_xx_xy_async(cs_stream_t *stream, cs_lnum_t n, const cs_real_t *x, const cs_real_t *y,
                                      double *xx, double *xy);
CS_API cs_status_t cs_dot_xy_yz_async(cs_stream_t *stream, cs_lnum_t n, const cs_real_t *x, const cs_real_t *y,
                                      const cs_real_t *z, double *xy, double *yz);
CS_API cs_status_t cs_dot_xx_xy_yz_async(cs_stream_t *stream, cs_lnum_t n, const cs_real_t *x, const cs_real_t *y,
                                         const cs_real_t *z, double *xx, double *xy, double *yz);
CS_API cs_status_t cs_dot_xx_yy_xy_xz_yz_async(cs_stream_t *stream, cs_lnum_t n, const cs_real_t *x, const cs_real_t *y,
                                               const cs_real_t *z, double *xx, double *yy, double *xy, double *xz,
                                               double *yz);

CS_END_DECLS

#endif
