// Spalding's law of the wall, which holds from the wall into the logarithmic layer.
#pragma once

#include "alge/vec.h"

#define CS_KARMAN 0.41

typedef struct {
  cs_real_t stress;         // the friction velocity squared
  cs_real_t slope;          // of the velocity, at the cell's centre
  cs_real_t eddy_viscosity; // that gives this stress over the way to the centre
} cs_wall_law_t;

// y+ - u+ for this u+, and its derivative.
CS_INLINE cs_real_t cs_spalding_excess(cs_real_t u_plus, cs_real_t *derivative)
{
  const cs_real_t s = CS_KARMAN * u_plus, scale = exp(-CS_KARMAN * 5.2);
  const cs_real_t tail = cs_max(expm1(s) - s - s * s / 2, s * s * s / 6);
  *derivative = scale * CS_KARMAN * tail;
  return scale * (tail - s * s * s / 6);
}

// For a fluid that slides at this speed at this distance. u+ y+ is known, and convex in u+, so Newton's method
// comes down to it from any bound above.
CS_INLINE cs_wall_law_t cs_wall_law(cs_real_t speed, cs_real_t distance, cs_real_t viscosity)
{
  const cs_real_t reynolds = cs_max(speed * distance / viscosity, 1e-30);
  cs_real_t u_plus = cs_min(sqrt(reynolds), 5.2 + log(10 + reynolds) / CS_KARMAN), excess = 0, derivative = 0;
  for (int k = 0; k < 12; k++) {
    excess = cs_spalding_excess(u_plus, &derivative);
    u_plus -= (u_plus * (u_plus + excess) - reynolds) / (2 * u_plus + excess + u_plus * derivative);
  }
  const cs_real_t stress = speed / u_plus * speed / u_plus;
  const cs_wall_law_t law = {stress, stress / viscosity / (1 + derivative), viscosity * excess / u_plus};
  return law;
}
