// The k-omega SST model of Menter, Kuntz and Langtry, Turbulence, Heat and Mass Transfer 4 (2003).
#pragma once

#include "alge/field.h"
#include "cellstride/cs_flow.h"
#include "flow/wall_law.h"

#define SST_BETA_STAR 0.09
#define SST_A1 0.31

// Each constant has one value near walls, and another away from them.
CS_INLINE cs_real_t sst_blend(cs_real_t f1, cs_real_t inner, cs_real_t outer)
{
  return outer + f1 * (inner - outer);
}
#define SST_SIGMA_K 0.85, 1
#define SST_SIGMA_OMEGA 0.5, SST_OUTER_SIGMA_OMEGA
#define SST_BETA SST_INNER_BETA, 0.0828
#define SST_GAMMA 5.0 / 9, 0.44
#define SST_OUTER_SIGMA_OMEGA 0.856
#define SST_INNER_BETA 0.075

// One of the two equations.
typedef struct {
  cs_real_t *values, *gradient, *source, *sink, *face_diffusivity;
  cs_real_t *rim; // its value on each inlet face
} sst_equation_t;

typedef struct {
  cs_geometry_t geometry;
  sst_equation_t k, omega;
  const cs_real_t *velocity_gradient, *rim_velocity;
  const unsigned char *type; // of boundary faces
  const cs_turbulence_level_t *inlet_levels;
  const cs_wall_law_t *laws;
  cs_turbulence_level_t level;
  cs_real_t viscosity, least_speed, start_speed;
  cs_real_t *distance, *f1, *eddy_viscosity, *rim_weight;
  cs_lnum_t *wall_face;
  cs_real_t *imbalance, *value; // of omega's system
} sst_args_t;

CS_INLINE void sst_of_level(const sst_args_t *a, cs_turbulence_level_t level, cs_real_t speed, cs_real_t *k,
                            cs_real_t *omega)
{
  const cs_real_t intensity = level.intensity > 0      ? level.intensity
                              : a->level.intensity > 0 ? a->level.intensity
                                                       : 0.05;
  const cs_real_t length = level.length_scale > 0 ? level.length_scale : a->level.length_scale;
  const cs_real_t fluctuation = intensity * cs_max(speed, a->least_speed);
  *k = 1.5 * fluctuation * fluctuation;
  *omega = length > 0 ? sqrt(*k / sqrt(SST_BETA_STAR)) / length : *k / (10 * a->viscosity);
}

CS_KERNEL(sst_start, sst_args_t, a, cell)
{
  sst_of_level(a, a->level, a->start_speed, &a->k.values[cell], &a->omega.values[cell]);
}

// Both are given at inlets, and have no slope elsewhere.
CS_KERNEL(sst_boundaries, sst_args_t, a, face)
{
  a->rim_weight[face] = a->type[face] != CS_INLET;
  a->k.rim[face] = a->omega.rim[face] = 0;
  if (a->type[face] == CS_INLET)
    sst_of_level(a, a->inlet_levels[face], vec_norm(vec_load(a->rim_velocity, face)), &a->k.rim[face],
                 &a->omega.rim[face]);
}

// Beside a wall, omega is not solved for: it joins its values in the viscous and in the logarithmic layer.
CS_KERNEL(sst_omega_at_walls, sst_args_t, a, cell)
{
  if (a->wall_face[cell] < 0)
    return;
  const cs_real_t y = a->distance[cell], viscous = 6 * a->viscosity / (SST_INNER_BETA * y * y);
  const cs_real_t logarithmic = sqrt(a->k.values[cell] / sqrt(SST_BETA_STAR)) / (CS_KARMAN * y);
  a->omega.values[cell] = sqrt(viscous * viscous + logarithmic * logarithmic);
}

CS_KERNEL(sst_hold_omega_at_walls, sst_args_t, a, cell)
{
  if (a->wall_face[cell] < 0)
    return;
  a->imbalance[cell] = 0;
  CS_FOR_SLOTS(a->geometry.slices, cell, slot)
    a->value[slot] = 0;
}

CS_INLINE cs_real_t sst_strain_squared(const cs_real_t *gradient, cs_index_t cell)
{
  return 2 * sym_square(sym_of_rows(vec_load(gradient, 3 * cell), vec_load(gradient, 3 * cell + 1),
                                    vec_load(gradient, 3 * cell + 2)));
}

// grad k . grad omega. A regular mesh needs the gradients for nothing else, so they are taken here, in one pass.
CS_INLINE cs_real_t sst_slopes(const sst_args_t *a, cs_index_t cell)
{
  const cs_geometry_t *g = &a->geometry;
  if (!g->regular)
    return vec_dot(vec_load(a->k.gradient, cell), vec_load(a->omega.gradient, cell));
  const cs_real_t k = a->k.values[cell], omega = a->omega.values[cell];
  vec_t of_k = vec(0, 0, 0), of_omega = of_k;
  CS_FOR_FACES(g, cell, f) {
    const vec_t area = vec_scale(cs_face_share(g, f), cs_face_area(g, f));
    const bool at_inlet = f.boundary >= 0 && a->type[f.boundary] == CS_INLET;
    of_k = vec_add(of_k, (at_inlet ? a->k.rim[f.boundary] : a->k.values[f.other]) - k, area);
    of_omega = vec_add(of_omega, (at_inlet ? a->omega.rim[f.boundary] : a->omega.values[f.other]) - omega, area);
  }
  return vec_dot(of_k, of_omega) / (g->volume[cell] * g->volume[cell]);
}

// What takes from k or omega is a sink, which cannot take more than there is. Beside a wall the mesh need not resolve
// the strain, so the wall law gives it.
CS_KERNEL(sst_close, sst_args_t, a, cell)
{
  const cs_real_t omega = a->omega.values[cell], k = cs_max(a->k.values[cell], 1e-20 * a->viscosity * omega),
                  y = a->distance[cell];
  const cs_real_t cross = 2 * SST_OUTER_SIGMA_OMEGA * sst_slopes(a, cell) / omega;
  const cs_real_t eddy_size = sqrt(k) / (SST_BETA_STAR * omega * y), viscous = 500 * a->viscosity / (y * y * omega);
  const cs_real_t near = cs_max(eddy_size, viscous), near2 = cs_max(2 * eddy_size, viscous);
  const cs_real_t near1 = cross > 0 ? cs_min(near, 4 * SST_OUTER_SIGMA_OMEGA * k / (cross * y * y)) : near;
  const cs_real_t f1 = tanh(near1 * near1 * near1 * near1), f2 = tanh(near2 * near2);

  const cs_lnum_t wall = a->wall_face[cell];
  const cs_real_t strain = wall < 0 ? sqrt(sst_strain_squared(a->velocity_gradient, cell)) : a->laws[wall].slope;
  const cs_real_t eddy_viscosity = SST_A1 * k / cs_max(SST_A1 * omega, strain * f2);
  const cs_real_t stress = wall < 0 ? eddy_viscosity * strain : cs_max(a->laws[wall].stress - a->viscosity * strain, 0);
  const cs_real_t production = cs_min(stress * strain, 10 * SST_BETA_STAR * k * omega);
  const cs_real_t decay = sst_blend(f1, SST_BETA) * omega, outer_cross = (1 - f1) * cross;

  a->f1[cell] = f1;
  a->eddy_viscosity[cell] = eddy_viscosity;
  a->k.source[cell] = production;
  a->k.sink[cell] = SST_BETA_STAR * omega;
  a->omega.source[cell] =
      sst_blend(f1, SST_GAMMA) * production / eddy_viscosity + decay * omega + cs_max(outer_cross, 0);
  a->omega.sink[cell] = 2 * decay + cs_max(-outer_cross, 0) / omega;
}

CS_KERNEL(sst_diffusivities, sst_args_t, a, face)
{
  const cs_face_t f = cs_face_at(&a->geometry, face);
  const cs_real_t f1 = cs_face_mix(&a->geometry, f, a->f1),
                  eddy_viscosity = cs_face_mix(&a->geometry, f, a->eddy_viscosity);
  a->k.face_diffusivity[face] = sst_blend(f1, SST_SIGMA_K) * eddy_viscosity;
  a->omega.face_diffusivity[face] = sst_blend(f1, SST_SIGMA_OMEGA) * eddy_viscosity;
}
