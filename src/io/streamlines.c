#include "io/streamlines.h"

// The plot is tiled, and a line ends where it meets a tile that it or another has been through. Lengths are the plot's.
enum { TILE = 11, STEP = 3, MAX_POINTS = 600, MIN_POINTS = 20 };

typedef struct {
  const cs_cut_t *cut;
  int width, height, n_across;
  int *tiles;   // the line that took each, counted from 1, or 0
  double least; // speed that is worth a line
} tracer_t;

// The velocity in the plane, between the four nearest pixels; not finite at the edge of the mesh.
static vec_t velocity_at(const tracer_t *t, vec_t at)
{
  const cs_cut_t *cut = t->cut;
  const double x = at.x / t->width * cut->width - 0.5, y = at.y / t->height * cut->height - 0.5;
  if (!(x >= 0 && y >= 0 && x < cut->width - 1 && y < cut->height - 1))
    return vec(NAN, NAN, 0);
  const int column = (int)x, row = (int)y;
  vec_t corners[4];
  for (int i = 0; i < 4; i++) {
    const float *pixel = cs_pixel(cut, column + i % 2, row + i / 2);
    corners[i] = vec(pixel[cut->view.axes[0]], pixel[cut->view.axes[1]], 0);
  }
  return vec_mix(vec_mix(corners[0], corners[1], x - column), vec_mix(corners[2], corners[3], x - column), y - row);
}

static vec_t direction_at(const tracer_t *t, vec_t at)
{
  const cs_view_t *view = &t->cut->view;
  const vec_t u = velocity_at(t, at);
  const vec_t seen =
      vec(u.x * t->width / (view->max[0] - view->min[0]), u.y * t->height / (view->max[1] - view->min[1]), 0);
  return vec_scale(vec_norm(u) > t->least ? 1 / vec_norm(seen) : NAN, seen);
}

static int *tile_at(const tracer_t *t, vec_t at)
{
  return &t->tiles[(int)(at.y / TILE) * t->n_across + (int)(at.x / TILE)];
}

// Goes on from *seed by the midpoint rule, downstream if way is 1 and upstream if it is -1. Returns the last point.
static vec_t *follow(const tracer_t *t, int line, vec_t *seed, int way)
{
  vec_t *at = seed;
  for (int n = 0, n_in_tile = 0; n < MAX_POINTS; n++, at += way) {
    const vec_t next = vec_add(*at, way * STEP, direction_at(t, vec_add(*at, way * STEP / 2.0, direction_at(t, *at))));
    if (isnan(direction_at(t, next).x))
      break;
    n_in_tile = tile_at(t, next) == tile_at(t, *at) ? n_in_tile + 1 : 0;
    if (n_in_tile == 0 ? *tile_at(t, next) : n_in_tile * STEP > 2 * TILE)
      break;
    *tile_at(t, next) = line;
    at[way] = next;
  }
  return at;
}

static void trace(FILE *file, const tracer_t *t, int line, vec_t seed)
{
  vec_t points[2 * MAX_POINTS + 1];
  points[MAX_POINTS] = seed;
  *tile_at(t, seed) = line;
  const vec_t *last = follow(t, line, points + MAX_POINTS, 1), *first = follow(t, line, points + MAX_POINTS, -1);
  if (last - first < MIN_POINTS) {
    for (const vec_t *at = first; at <= last; at++)
      *tile_at(t, *at) = 0;
    return;
  }
  for (const vec_t *at = first; at <= last; at += 2)
    fprintf(file, "%c%d %d", at == first ? 'M' : ' ', (int)(10 * at->x), (int)(10 * at->y));
  const vec_t *tip = first + (last - first) / 2, back = vec_scale(10.0 / STEP, vec_sub(tip[-1], *tip));
  fprintf(file, "M%.0f %.0fl%.0f %.0fm%.0f %.0fl%.0f %.0f\n", 10 * tip->x, 10 * tip->y, 5 * back.x - 2.5 * back.y,
          5 * back.y + 2.5 * back.x, 5 * back.y, -5 * back.x, -5 * back.x - 2.5 * back.y, -5 * back.y + 2.5 * back.x);
}

cs_status_t cs_streamlines_print(FILE *file, const cs_cut_t *cut, int width, int height)
{
  CS_SCRATCH(scratch, NULL);
  tracer_t t = {cut, width, height, .n_across = width / TILE + 1};
  const int n_up = height / TILE + 1, n_tiles = t.n_across * n_up;
  CS_NEW_ZERO(&scratch, t.tiles, n_tiles);
  for (int i = 0; i < cut->width * cut->height; i++)
    for (int k = 0; k < 3 && isfinite(cs_pixel(cut, i, 0)[k]); k++)
      t.least = cs_max(t.least, 1e-5 * fabsf(cs_pixel(cut, i, 0)[k]));

  fprintf(file, "<path class=\"stream\" transform=\"matrix(.1 0 0 -.1 0 %d)\" d=\"", height);
  for (int gap = 8, line = 0; gap > 1; gap /= 2) // seeds that are far apart come first, and make long lines
    for (int row = gap / 2; row < n_up; row += gap)
      for (int column = gap / 2; column < t.n_across; column += gap) {
        const vec_t seed = vec((column + 0.5) * TILE, (row + 0.5) * TILE, 0);
        if (!isnan(direction_at(&t, seed).x) && !*tile_at(&t, seed))
          trace(file, &t, ++line, seed);
      }
  fputs("\"/>\n", file);
  return CS_OK;
}
