#pragma once

#include "alge/vec.h"

typedef struct {
  const cs_real_t *volume, *gradient, *velocity;
  cs_real_t *eddy_viscosity, *mean, *stress;
  cs_real_t share; // of this step in the time averaged
} wale_args_t;

// Nicoud and Ducros, Flow, Turbulence and Combustion 62 (1999), with the constant 0.325. It vanishes in pure shear.
CS_KERNEL(wale_viscosity, wale_args_t, a, cell)
{
  const vec_t u = vec_load(a->gradient, 3 * cell), v = vec_load(a->gradient, 3 * cell + 1),
              w = vec_load(a->gradient, 3 * cell + 2);
  sym_t squared = sym_of_rows(vec_times_rows(u, u, v, w), vec_times_rows(v, u, v, w), vec_times_rows(w, u, v, w));
  squared.diagonal = vec_across(squared.diagonal, vec(1, 1, 1));
  const cs_real_t strain = sym_square(sym_of_rows(u, v, w)), swirl = sym_square(squared);
  const cs_real_t length = 0.325 * cbrt(a->volume[cell]),
                  divisor = strain * strain * sqrt(strain) + swirl * sqrt(sqrt(swirl));
  a->eddy_viscosity[cell] = divisor > 0 ? length * length * swirl * sqrt(swirl) / divisor : 0;
}

// Welford's update of the mean and the covariance, which loses no digits to a large mean.
CS_KERNEL(wale_average, wale_args_t, a, cell)
{
  const vec_t mean = vec_load(a->mean, cell), change = vec_sub(vec_load(a->velocity, cell), mean);
  const sym_t added = sym_add(sym_diagonal(vec(0, 0, 0)), a->share, change);
  cs_real_t stress[6] = {added.diagonal.x, added.diagonal.y, added.diagonal.z, added.xy, added.yz, added.xz};
  CS_UNROLL
  for (int k = 0; k < 6; k++)
    stress[k] = (1 - a->share) * (a->stress[6 * cell + k] + stress[k]);
  vec_store(a->mean, cell, vec_add(mean, a->share, change));
  cs_store(a->stress, cell, 6, stress);
}
