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

// By value, so that it stays in registers.
typedef struct {
  cs_real_t x, y, z;
} vector_t;

typedef struct {
  vector_t area, centre;
} facet_t;

static inline vector_t load(const cs_real_t a[3])
{
  return (vector_t){a[0], a[1], a[2]};
}

static inline void store(vector_t a, cs_real_t to[3])
{
  to[0] = a.x;
  to[1] = a.y;
  to[2] = a.z;
}

static inline vector_t plus(vector_t a, vector_t b)
{
  return (vector_t){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vector_t minus(vector_t a, vector_t b)
{
  return (vector_t){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vector_t times(cs_real_t s, vector_t a)
{
  return (vector_t){s * a.x, s * a.y, s * a.z};
}

static inline vector_t cross(vector_t a, vector_t b)
{
  return (vector_t){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline cs_real_t dot(vector_t a, vector_t b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline cs_real_t sum_of_sizes(vector_t a)
{
  return fabs(a.x) + fabs(a.y) + fabs(a.z);
}

// A polygon, which may be warped or concave, is a fan of triangles about the mean of its vertices. Working from its
// first vertex keeps a face that is normal to an axis exactly so.
static facet_t measure_fan(cs_real_3_t points[], int n, const cs_lnum_t vertices[])
{
  const vector_t origin = load(points[vertices[0]]);
  vector_t mean = {0}, twice_area = {0}, last = {0}, moment = {0};
  for (int v = 1; v < n; v++) {
    const vector_t next = minus(load(points[vertices[v]]), origin);
    twice_area = plus(twice_area, cross(last, next));
    mean = plus(mean, last = next);
  }
  mean = times(1.0 / n, mean);
  last = minus(last, mean);

  cs_real_t total = 0;
  for (int v = 0; v < n; v++) {
    const vector_t next = minus(minus(load(points[vertices[v]]), origin), mean), normal = cross(last, next);
    const cs_real_t weight = copysign(sqrt(dot(normal, normal)), dot(normal, twice_area));
    total += weight;
    moment = plus(moment, times(weight, plus(last, next)));
    last = next;
  }
  return (facet_t){times(0.5, twice_area), plus(origin, plus(mean, times(total > 0 ? 1 / (3 * total) : 0, moment)))};
}

__attribute__((always_inline)) static inline facet_t measure(cs_space_t space, const cs_side_t *side)
{
  const cs_lnum_t *vertices = side->vertices;
  const vector_t origin = load(space.points[vertices[0]]), a = minus(load(space.points[vertices[1]]), origin);
  if (side->n == 2) {
    const vector_t depth = {space.across == 0, space.across == 1, space.across == 2};
    return (facet_t){cross(a, depth), plus(origin, times(0.5, a))};
  }
  const vector_t b = minus(load(space.points[vertices[side->n - 1]]), origin), diagonal = plus(a, b);
  if (side->n == 3)
    return (facet_t){times(0.5, cross(a, b)), plus(origin, times(1.0 / 3, diagonal))};
  const bool is_parallelogram =
      side->n == 4 && sum_of_sizes(minus(minus(load(space.points[vertices[2]]), origin), diagonal)) == 0;
  return is_parallelogram ? (facet_t){cross(a, b), plus(origin, times(0.5, diagonal))}
                          : measure_fan(space.points, side->n, vertices);
}

void cs_measure_side(cs_space_t space, const cs_side_t *side, cs_real_t area[3], cs_real_t centre[3])
{
  const facet_t facet = measure(space, side);
  store(facet.area, area);
  store(facet.centre, centre);
}

// A cell is a set of pyramids, one on each side, that meet at the mean of the sides' centres. That apex is known only
// at the end, so the sums are taken about a vertex and then moved to it.
cs_cell_state_t cs_measure_cell(cs_space_t space, int shape, const cs_lnum_t list[], cs_real_t *volume,
                                cs_real_t centre[3])
{
  const vector_t origin = load(space.points[list[shape == CS_POLYHEDRON ? 2 : 0]]);
  const int dimension = cs_shapes[shape].dimension == 2 ? 2 : 3;
  vector_t apex = {0}, opening = {0}, moment = {0}, spread[3] = {{0}};
  cs_real_t content = 0, surface = 0, reach = sum_of_sizes(origin);
  CS_FOR_SIDES(side, shape, list) {
    const facet_t facet = measure(space, &side);
    const vector_t base = minus(facet.centre, origin);
    const cs_real_t pyramid = dot(facet.area, base);
    content += pyramid;
    surface += sum_of_sizes(facet.area);
    reach += sum_of_sizes(base);
    apex = plus(apex, base);
    opening = plus(opening, facet.area);
    moment = plus(moment, times(pyramid, base));
    spread[0] = plus(spread[0], times(base.x, facet.area));
    spread[1] = plus(spread[1], times(base.y, facet.area));
    spread[2] = plus(spread[2], times(base.z, facet.area));
  }
  apex = times(1.0 / cs_n_sides(shape, list), apex);
  moment = minus(moment, (vector_t){dot(spread[0], apex), dot(spread[1], apex), dot(spread[2], apex)});

  const bool flat = !(fabs(content) > ROUND_OFF * reach * surface);
  store(plus(origin, flat ? apex : times(1.0 / (dimension + 1), plus(apex, times(dimension / content, moment)))),
        centre);
  *volume = content / dimension;
  return sum_of_sizes(opening) > OPENING * surface ? CS_CELL_OPEN : flat ? CS_CELL_FLAT : CS_CELL_SOUND;
}
