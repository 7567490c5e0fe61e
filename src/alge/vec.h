// Arithmetic on numbers, vectors of three and symmetric tensors, for kernels.
#pragma once

#include "base/store.h"

// One instruction on the host, where fmax and fmin are calls. If either is NaN the result is b.
CS_INLINE cs_real_t cs_max(cs_real_t a, cs_real_t b)
{
  return a > b ? a : b;
}

CS_INLINE cs_real_t cs_min(cs_real_t a, cs_real_t b)
{
  return a < b ? a : b;
}

typedef struct {
  cs_real_t x, y, z;
} vec_t;

CS_INLINE vec_t vec(cs_real_t x, cs_real_t y, cs_real_t z)
{
  const vec_t v = {x, y, z};
  return v;
}

CS_INLINE vec_t vec_load(const cs_real_t array[], cs_index_t i)
{
  return vec(array[3 * i], array[3 * i + 1], array[3 * i + 2]);
}

CS_INLINE void vec_put(cs_real_t array[], cs_index_t i, vec_t v)
{
  array[3 * i] = v.x;
  array[3 * i + 1] = v.y;
  array[3 * i + 2] = v.z;
}

// As vec_put, where i is the kernel's index.
CS_INLINE void vec_store(cs_real_t array[], cs_index_t i, vec_t v)
{
  const cs_real_t values[3] = {v.x, v.y, v.z};
  cs_store(array, i, 3, values);
}

CS_INLINE vec_t vec_sub(vec_t a, vec_t b)
{
  return vec(a.x - b.x, a.y - b.y, a.z - b.z);
}

CS_INLINE vec_t vec_scale(cs_real_t s, vec_t a)
{
  return vec(s * a.x, s * a.y, s * a.z);
}

// a + s b
CS_INLINE vec_t vec_add(vec_t a, cs_real_t s, vec_t b)
{
  return vec(fma(s, b.x, a.x), fma(s, b.y, a.y), fma(s, b.z, a.z));
}

// The point at this share of the way from a to b.
CS_INLINE vec_t vec_mix(vec_t a, vec_t b, cs_real_t share)
{
  return vec_add(a, share, vec_sub(b, a));
}

CS_INLINE cs_real_t vec_dot(vec_t a, vec_t b)
{
  return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
}

CS_INLINE cs_real_t vec_norm(vec_t a)
{
  return sqrt(vec_dot(a, a));
}

// The part of a that lies along the direction, which need not be a unit vector.
CS_INLINE vec_t vec_along(vec_t a, vec_t direction)
{
  return vec_scale(vec_dot(a, direction) / vec_dot(direction, direction), direction);
}

// A row vector times the matrix that has these rows.
CS_INLINE vec_t vec_times_rows(vec_t row, vec_t x, vec_t y, vec_t z)
{
  return vec_add(vec_add(vec_scale(row.x, x), row.y, y), row.z, z);
}

CS_INLINE vec_t vec_across(vec_t a, vec_t direction)
{
  return vec_sub(a, vec_along(a, direction));
}

typedef struct {
  vec_t diagonal;
  cs_real_t xy, yz, xz;
} sym_t;

CS_INLINE sym_t sym_diagonal(vec_t diagonal)
{
  const sym_t m = {diagonal, 0, 0, 0};
  return m;
}

// The sum of its entries' squares.
CS_INLINE cs_real_t sym_square(sym_t m)
{
  return vec_dot(m.diagonal, m.diagonal) + 2 * (m.xy * m.xy + m.yz * m.yz + m.xz * m.xz);
}

// The symmetric part of the matrix with these rows.
CS_INLINE sym_t sym_of_rows(vec_t x, vec_t y, vec_t z)
{
  const sym_t m = {vec(x.x, y.y, z.z), (x.y + y.x) / 2, (y.z + z.y) / 2, (x.z + z.x) / 2};
  return m;
}

// m + s v v'
CS_INLINE sym_t sym_add(sym_t m, cs_real_t s, vec_t v)
{
  const vec_t w = vec_scale(s, v), d = m.diagonal;
  const sym_t sum = {vec(fma(w.x, v.x, d.x), fma(w.y, v.y, d.y), fma(w.z, v.z, d.z)), fma(w.x, v.y, m.xy),
                     fma(w.y, v.z, m.yz), fma(w.x, v.z, m.xz)};
  return sum;
}

CS_INLINE vec_t sym_times(sym_t m, vec_t v)
{
  return vec(vec_dot(vec(m.diagonal.x, m.xy, m.xz), v), vec_dot(vec(m.xy, m.diagonal.y, m.yz), v),
             vec_dot(vec(m.xz, m.yz, m.diagonal.z), v));
}

// The inverse, times the determinant.
CS_INLINE sym_t sym_adjugate(sym_t m)
{
  const vec_t d = m.diagonal;
  const sym_t adjugate = {vec(d.y * d.z - m.yz * m.yz, d.x * d.z - m.xz * m.xz, d.x * d.y - m.xy * m.xy),
                          m.yz * m.xz - d.z * m.xy, m.xy * m.xz - d.x * m.yz, m.xy * m.yz - d.y * m.xz};
  return adjugate;
}

CS_INLINE cs_real_t sym_determinant(sym_t m)
{
  return vec_dot(vec(m.diagonal.x, m.xy, m.xz), sym_times(sym_adjugate(m), vec(1, 0, 0)));
}
