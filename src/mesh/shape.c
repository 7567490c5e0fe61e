#include "mesh/shape.h"

const cs_shape_info_t cs_shapes[CS_POLYHEDRON + 1] = {
    [CS_LINE] = {.dimension = 1, .n_vertices = 2},
    [CS_TRIANGLE] = {2, 3, 3, {0, 2, 1}, {{2, {0, 1}}, {2, {1, 2}}, {2, {2, 0}}}},
    [CS_QUADRILATERAL] = {2, 4, 4, {0, 3, 2, 1}, {{2, {3, 0}}, {2, {1, 2}}, {2, {0, 1}}, {2, {2, 3}}}},
    [CS_TETRAHEDRON] = {3, 4, 4, {0, 2, 1, 3}, {{3, {0, 2, 1}}, {3, {0, 1, 3}}, {3, {0, 3, 2}}, {3, {1, 2, 3}}}},
    [CS_HEXAHEDRON] = {3,
                       8,
                       6,
                       {4, 5, 6, 7, 0, 1, 2, 3},
                       {{4, {0, 4, 7, 3}},
                        {4, {1, 2, 6, 5}},
                        {4, {0, 1, 5, 4}},
                        {4, {3, 7, 6, 2}},
                        {4, {0, 3, 2, 1}},
                        {4, {4, 5, 6, 7}}}},
    [CS_PRISM] = {3,
                  6,
                  5,
                  {0, 2, 1, 3, 5, 4},
                  {{3, {0, 1, 2}}, {3, {3, 5, 4}}, {4, {0, 3, 4, 1}}, {4, {1, 4, 5, 2}}, {4, {2, 5, 3, 0}}}},
    [CS_PYRAMID] =
        {3, 5, 5, {0, 3, 2, 1, 4}, {{4, {0, 3, 2, 1}}, {3, {0, 1, 4}}, {3, {1, 2, 4}}, {3, {2, 3, 4}}, {3, {3, 0, 4}}}},
};

static const cs_real_t ROUND_OFF = 1e-14; // of a coordinate, after a few operations
static const cs_real_t OPENING = 1e-8;    // the share of a cell's surface that may seem to be missing

static inline void cross(const cs_real_t a[3], const cs_real_t b[3], cs_real_t product[3])
{
  product[0] = a[1] * b[2] - a[2] * b[1];
  product[1] = a[2] * b[0] - a[0] * b[2];
  product[2] = a[0] * b[1] - a[1] * b[0];
}

static inline cs_real_t sum_of_sizes(const cs_real_t a[3])
{
  return fabs(a[0]) + fabs(a[1]) + fabs(a[2]);
}

static void measure_edge(const cs_real_t a[3], const cs_real_t b[3], int across, cs_real_t area[3], cs_real_t centre[3])
{
  const int u = (across + 1) % 3, v = (across + 2) % 3;
  area[u] = b[v] - a[v];
  area[v] = a[u] - b[u];
  area[across] = 0;
  for (int i = 0; i < 3; i++)
    centre[i] = (a[i] + b[i]) / 2;
}

// A polygon, which may be warped or concave, is a fan of triangles about the mean of its vertices. Working from its
// first vertex keeps a face that is normal to an axis exactly so.
static inline void measure_polygon(cs_real_3_t points[], int n, const cs_lnum_t vertices[], cs_real_t *restrict area,
                                   cs_real_t *restrict centre)
{
  const cs_real_t *origin = points[vertices[0]];
  cs_real_3_t mean = {0}, twice_area = {0}, a = {0}, b, normal;
  for (int v = 1; v < n; v++) {
    cs_point_subtract(points[vertices[v]], origin, b);
    cross(a, b, normal);
    for (int i = 0; i < 3; i++) {
      twice_area[i] += normal[i];
      mean[i] += a[i] = b[i];
    }
  }
  for (int i = 0; i < 3; i++) {
    mean[i] *= 1.0 / n;
    a[i] -= mean[i];
  }

  cs_real_3_t moment = {0};
  cs_real_t total = 0;
  for (int v = 0; v < n && n > 3; v++) {
    for (int i = 0; i < 3; i++)
      b[i] = points[vertices[v]][i] - origin[i] - mean[i];
    cross(a, b, normal);
    const cs_real_t weight = copysign(cs_point_norm(normal), cs_point_dot(normal, twice_area));
    total += weight;
    for (int i = 0; i < 3; i++) {
      moment[i] += weight * (a[i] + b[i]);
      a[i] = b[i];
    }
  }
  const cs_real_t scale = total > 0 ? 1 / (3 * total) : 0;
  for (int i = 0; i < 3; i++) {
    area[i] = twice_area[i] / 2;
    centre[i] = origin[i] + (mean[i] + scale * moment[i]);
  }
}

void cs_measure_side(cs_space_t space, const cs_side_t *side, cs_real_t area[3], cs_real_t centre[3])
{
  if (side->n == 2)
    measure_edge(space.points[side->vertices[0]], space.points[side->vertices[1]], space.across, area, centre);
  else if (side->n == 3) // a known count unrolls the loops
    measure_polygon(space.points, 3, side->vertices, area, centre);
  else if (side->n == 4)
    measure_polygon(space.points, 4, side->vertices, area, centre);
  else
    measure_polygon(space.points, side->n, side->vertices, area, centre);
}

// A cell is a set of pyramids, one on each side, that meet at the mean of the sides' centres. That apex is known only
// at the end, so the sums are taken about a vertex and then moved to it.
cs_cell_state_t cs_measure_cell(cs_space_t space, int shape, const cs_lnum_t list[], cs_real_t *volume,
                                cs_real_t centre[3])
{
  const cs_real_t *origin = space.points[list[shape == CS_POLYHEDRON ? 2 : 0]];
  const int dimension = cs_shapes[shape].dimension == 2 ? 2 : 3;
  cs_real_3_t apex = {0}, opening = {0}, moment = {0};
  cs_real_33_t spread = {{0}};
  cs_real_t content = 0, surface = 0, reach = sum_of_sizes(origin);
  CS_FOR_SIDES(side, shape, list) {
    cs_real_3_t area, base;
    cs_measure_side(space, &side, area, base);
    cs_point_subtract(base, origin, base);
    const cs_real_t pyramid = cs_point_dot(area, base);
    content += pyramid;
    surface += sum_of_sizes(area);
    reach += sum_of_sizes(base);
    for (int i = 0; i < 3; i++) {
      apex[i] += base[i];
      opening[i] += area[i];
      moment[i] += pyramid * base[i];
      for (int j = 0; j < 3; j++)
        spread[i][j] += base[i] * area[j];
    }
  }

  const bool flat = !(fabs(content) > ROUND_OFF * reach * surface);
  const cs_real_t share = 1.0 / cs_n_sides(shape, list), scale = flat ? 0 : dimension / content;
  for (int i = 0; i < 3; i++)
    apex[i] *= share;
  for (int i = 0; i < 3; i++)
    centre[i] = origin[i] + (apex[i] + scale * (moment[i] - cs_point_dot(spread[i], apex))) / (dimension + 1);
  *volume = content / dimension;
  return sum_of_sizes(opening) > OPENING * surface ? CS_CELL_OPEN : flat ? CS_CELL_FLAT : CS_CELL_SOUND;
}
