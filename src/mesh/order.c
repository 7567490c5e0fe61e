// Numbers a rank's cells for kernels in which 32 consecutive cells read their k-th neighbours at once.
//
// Where hexahedra or quadrilaterals line up, a row of them is numbered along its length: the neighbours of a stretch
// of it are then stretches too. Rows are stacked in strips, narrow enough that the next layer is within reach of a
// 16-bit offset. All other cells follow a Hilbert curve.
#include <string.h>

#include "mesh/build.h"
#include "mesh/curve.h"

enum {
  SHORTEST_ROW = 12,
  WARP = 32,
  LAYER_CELLS = 28000, // of a strip
  N_SAMPLES = 64,
  LONGEST_SAMPLE = 4096
};

typedef struct {
  cs_lnum_t start, n;
} row_t;

typedef struct {
  const cs_piece_t *piece;
  const cs_links_t *links;
  cs_real_3_t min, max;
  cs_real_t length[3];       // of a typical row along each axis, in cells
  int along, across, upward; // the axes of a row, of a strip's width, and of its layers

  bool *taken;
  cs_lnum_t n_in_rows, *in_rows;
  cs_buffer_t rows;
} layout_t;

// The side through which a row leaves the cell to go most nearly up an axis.
static int side_towards(const cs_piece_t *piece, cs_lnum_t cell, int axis)
{
  static const int edge_ends[3] = {1, 3, 4};
  const cs_lnum_t *list = cs_piece_list(piece, cell);
  int side = 1;
  cs_real_t best = 0;
  for (int d = 0; d < (piece->shapes[cell] == CS_HEXAHEDRON ? 3 : 2); d++) {
    cs_real_3_t edge;
    cs_point_subtract(piece->space.points[list[edge_ends[d]]], piece->space.points[list[0]], edge);
    const cs_real_t cosine = fabs(edge[axis]) / cs_point_norm(edge);
    if (cosine > best) {
      best = cosine;
      side = 2 * d + (edge[axis] > 0);
    }
  }
  return side;
}

// Goes through at's side to the next cell, and faces the opposite side of that. False at the end of the row.
static bool step(const layout_t *layout, cs_link_t *at)
{
  const cs_link_t next = cs_links_of(layout->links, layout->piece, at->cell)[at->side];
  if (next.cell < 0 || !cs_has_opposite_sides(layout->piece->shapes[next.cell]) || layout->taken[next.cell])
    return false;
  *at = (cs_link_t){next.cell, next.side ^ 1};
  return true;
}

static cs_real_t typical_length(const layout_t *layout, int axis)
{
  const cs_piece_t *piece = layout->piece;
  int n_rows = 0, n_cells = 0;
  for (uint64_t sample = 0; sample < N_SAMPLES; sample++) {
    const cs_lnum_t cell = (cs_lnum_t)(cs_mix(sample) % (uint64_t)piece->n_cells);
    if (!cs_has_opposite_sides(piece->shapes[cell]))
      continue;
    n_rows++;
    n_cells++;
    for (int back = 0; back < 2; back++) {
      cs_link_t at = {cell, side_towards(piece, cell, axis) ^ back};
      for (int n = 0; n < LONGEST_SAMPLE && step(layout, &at) && at.cell != cell; n++)
        n_cells++;
    }
  }
  return n_rows > 0 ? (cs_real_t)n_cells / n_rows : 0;
}

// Rows go along x unless they would be short and another axis does better. Layers go up the longer of the others.
static void choose_axes(layout_t *layout)
{
  const cs_piece_t *piece = layout->piece;
  for (int a = 0; a < 3; a++) {
    layout->min[a] = INFINITY;
    layout->max[a] = -INFINITY;
  }
  for (cs_lnum_t c = 0; c < piece->n_cells; c++)
    for (int a = 0; a < 3; a++) {
      layout->min[a] = piece->centres[c][a] < layout->min[a] ? piece->centres[c][a] : layout->min[a];
      layout->max[a] = piece->centres[c][a] > layout->max[a] ? piece->centres[c][a] : layout->max[a];
    }
  cs_real_t *length = layout->length;
  for (int a = 0; a < 3; a++) {
    length[a] = a == piece->space.across ? 0 : typical_length(layout, a);
    if (length[layout->along] < 2 * WARP && length[a] > 1.5 * length[layout->along])
      layout->along = a;
  }
  const int low = layout->along == 0 ? 1 : 0, high = layout->along == 2 ? 1 : 2;
  layout->upward = length[low] > 1.5 * length[high] ? low : high;
  layout->across = low + high - layout->upward;
}

static cs_lnum_t take_cells(layout_t *layout, cs_link_t at, cs_lnum_t cells[])
{
  cs_lnum_t n = 0;
  while (step(layout, &at)) {
    layout->taken[at.cell] = true;
    cells[n++] = at.cell;
  }
  return n;
}

static cs_status_t add_row_through(layout_t *layout, cs_lnum_t cell)
{
  const int side = side_towards(layout->piece, cell, layout->along);
  cs_lnum_t *cells = layout->in_rows + layout->n_in_rows;
  layout->taken[cell] = true;
  cells[0] = cell;
  cs_lnum_t n = 1 + take_cells(layout, (cs_link_t){cell, side ^ 1}, cells + 1);
  for (cs_lnum_t i = 0, j = n - 1; i < j; i++, j--) {
    const cs_lnum_t first = cells[i];
    cells[i] = cells[j];
    cells[j] = first;
  }
  n += take_cells(layout, (cs_link_t){cell, side}, cells + n);
  if (n < SHORTEST_ROW) {
    for (cs_lnum_t i = 0; i < n; i++)
      layout->taken[cells[i]] = false;
    return CS_OK;
  }
  const row_t row = {layout->n_in_rows, n};
  layout->n_in_rows += n;
  return cs_buffer_append(&layout->rows, &row, sizeof row);
}

// Where the middle of a row is along an axis: coarsely, so that round-off does not part the rows of a layer.
static uint64_t position(const layout_t *layout, row_t row, int axis)
{
  const cs_real_t x = layout->piece->centres[layout->in_rows[row.start + row.n / 2]][axis];
  const cs_real_t size = cs_point_distance(layout->max, layout->min);
  return size > 0 ? (uint64_t)((x - layout->min[axis]) / size * 0x1p28 + 0.37) : 0;
}

static cs_status_t stack_rows(const layout_t *layout, cs_lnum_t order[])
{
  CS_SCRATCH(scratch, NULL);
  const row_t *rows = layout->rows.data;
  const cs_lnum_t n_rows = CS_COUNT(layout->rows, row_t);
  uint64_t *keys;
  cs_lnum_t *sorted;
  CS_NEW(&scratch, keys, n_rows);
  for (cs_lnum_t r = 0; r < n_rows; r++)
    keys[r] = position(layout, rows[r], layout->across);
  CS_TRY(cs_sort_places(&scratch, n_rows, keys, &sorted));

  const uint64_t total = (uint64_t)layout->n_in_rows;
  const uint64_t n_strips = 1 + (uint64_t)((cs_real_t)total / (LAYER_CELLS * fmax(layout->length[layout->upward], 1)));
  uint64_t n_before = 0, strip = 0, last = 0;
  for (cs_lnum_t i = 0; i < n_rows; i++) {
    if (keys[i] != last)
      strip = n_before * n_strips / total;
    last = keys[i];
    n_before += (uint64_t)rows[sorted[i]].n;
    keys[i] = strip << 32 | position(layout, rows[sorted[i]], layout->upward);
  }
  CS_TRY(cs_sort_by_key(n_rows, keys, sorted));
  for (cs_lnum_t i = 0; i < n_rows; order += rows[sorted[i++]].n)
    memcpy(order, layout->in_rows + rows[sorted[i]].start, (size_t)rows[sorted[i]].n * sizeof *order);
  return CS_OK;
}

static cs_status_t follow_curve(const layout_t *layout, cs_lnum_t order[])
{
  CS_SCRATCH(scratch, NULL);
  cs_lnum_t n = 0;
  for (cs_lnum_t c = 0; c < layout->piece->n_cells; c++)
    if (!layout->taken[c])
      order[n++] = c;
  cs_curve_t curve;
  cs_curve_init(&curve, layout->min, layout->max);
  uint64_t *keys;
  CS_NEW(&scratch, keys, n);
  CS_PARALLEL(n)
  for (cs_lnum_t i = 0; i < n; i++)
    keys[i] = cs_curve_key(&curve, layout->piece->centres[order[i]]);
  return cs_sort_by_key(n, keys, order);
}

static cs_status_t lay_out(layout_t *layout, cs_lnum_t order[])
{
  CS_SCRATCH(scratch, NULL);
  const cs_piece_t *piece = layout->piece;
  CS_NEW_ZERO(&scratch, layout->taken, piece->n_cells);
  CS_NEW(&scratch, layout->in_rows, piece->n_cells);
  choose_axes(layout);
  for (cs_lnum_t c = 0; c < piece->n_cells; c++)
    if (!layout->taken[c] && cs_has_opposite_sides(piece->shapes[c]))
      CS_TRY(add_row_through(layout, c));
  CS_TRY(stack_rows(layout, order));
  return follow_curve(layout, order + layout->n_in_rows);
}

cs_status_t cs_order_cells(const cs_piece_t *piece, const cs_links_t *links, cs_lnum_t order[])
{
  layout_t layout = {.piece = piece, .links = links};
  const cs_status_t status = piece->n_cells > 0 ? lay_out(&layout, order) : CS_OK;
  cs_buffer_clear(&layout.rows);
  return status;
}
