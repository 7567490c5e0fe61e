#include "mesh/piece.h"

#include <inttypes.h>
#include <string.h>

#include "base/comm.h"
#include "base/route.h"

void cs_piece_clear(cs_piece_t *piece)
{
  cs_arena_clear(&piece->arena);
  *piece = (cs_piece_t){0};
}

cs_status_t cs_piece_new_cells(cs_piece_t *piece, int64_t n_cells, int64_t n_words)
{
  CS_TRY(cs_check_count(n_words));
  piece->n_cells = (cs_lnum_t)n_cells;
  CS_NEW(&piece->arena, piece->cell_ids, n_cells);
  CS_NEW(&piece->arena, piece->shapes, n_cells);
  CS_NEW(&piece->arena, piece->list_start, n_cells + 1);
  CS_NEW(&piece->arena, piece->side_start, n_cells + 1);
  CS_NEW(&piece->arena, piece->lists, n_words);
  piece->list_start[n_cells] = (cs_lnum_t)n_words;
  return CS_OK;
}

cs_status_t cs_piece_new_vertices(cs_piece_t *piece, int64_t n_vertices)
{
  CS_TRY(cs_check_count(n_vertices));
  piece->n_vertices = (cs_lnum_t)n_vertices;
  CS_NEW(&piece->arena, piece->vertex_ids, n_vertices);
  CS_NEW(&piece->arena, piece->space.points, n_vertices);
  return CS_OK;
}

cs_status_t cs_piece_count_sides(cs_piece_t *piece)
{
  CS_PARALLEL(piece->n_cells)
  for (cs_lnum_t c = 0; c < piece->n_cells; c++)
    piece->side_start[c] = cs_n_sides(piece->shapes[c], cs_piece_list(piece, c));
  return cs_counts_to_starts(piece->n_cells, piece->side_start);
}

static cs_status_t copy_cells(const cs_buffer_t *elements, cs_id_index_t *vertices, cs_piece_t *piece)
{
  int64_t n_cells = 0, n_words = 0, largest = 0;
  CS_FOR_ELEMENTS(element, elements) {
    n_cells++;
    n_words += element->n_words;
    for (int i = 0; i < element->n_words; i++)
      largest = element->words[i] > largest ? element->words[i] : largest;
  }
  CS_TRY(cs_id_index_expect(vertices, n_words, (cs_gnum_t)largest));
  CS_TRY(cs_piece_new_cells(piece, n_cells, n_words));
  cs_lnum_t c = 0, at = 0;
  CS_FOR_ELEMENTS(element, elements) {
    piece->cell_ids[c] = element->id;
    piece->shapes[c] = element->shape;
    piece->list_start[c++] = at;
    for (int i = 0; i < element->n_words; i++, at++)
      if (element->words[i] < 0)
        piece->lists[at] = (cs_lnum_t)element->words[i];
      else
        CS_TRY(cs_id_index_add(vertices, (cs_gnum_t)element->words[i], &piece->lists[at]));
  }
  return CS_OK;
}

static cs_status_t fail_missing_vertex(const cs_input_t *input, const cs_buffer_t *elements, cs_gnum_t id)
{
  cs_error_record(false, "node %" PRIu64 " does not exist", id);
  CS_FOR_ELEMENTS(element, elements)
    for (int i = 0; i < element->n_words; i++)
      if (element->words[i] == (int64_t)id)
        return cs_fail_at(input->name, input->places, element->place);
  return CS_ERROR_INPUT;
}

static cs_status_t from_elements(const cs_input_t *input, const cs_buffer_t *elements, const cs_directory_t *vertices,
                                 cs_piece_t *piece)
{
  CS_ID_INDEX(used);
  CS_TRY(copy_cells(elements, &used, piece));
  CS_TRY(cs_piece_new_vertices(piece, used.n));
  CS_TRY(cs_copy_bytes(NULL, piece->vertex_ids, used.ids, (size_t)used.n * sizeof *used.ids));
  cs_id_index_clear(&used);
  CS_TRY(cs_directory_find(vertices, piece->n_vertices, piece->vertex_ids, piece->space.points));
  for (cs_lnum_t v = 0; v < piece->n_vertices; v++)
    if (isnan(piece->space.points[v][0]))
      return fail_missing_vertex(input, elements, piece->vertex_ids[v]);
  return CS_OK;
}

cs_status_t cs_piece_from_input(cs_input_t *input, const cs_directory_t *vertices, cs_piece_t *piece)
{
  CS_TRY(from_elements(input, &input->faces, vertices, piece)); // only to check that their vertices exist
  cs_piece_clear(piece);
  CS_TRY(from_elements(input, &input->cells, vertices, piece));
  cs_buffer_clear(&input->cells);
  CS_TRY(cs_piece_count_sides(piece));
  if (input->has_side_patches)
    CS_NEW_COPY(&piece->arena, piece->side_patches, piece->side_start[piece->n_cells], input->side_patches.data);
  cs_buffer_clear(&input->side_patches);
  return CS_OK;
}

// A piece on its way: the cells in the order in which they leave, and a route for each kind of item.
typedef struct {
  cs_piece_t *from, to;
  cs_arena_t arena;
  cs_lnum_t *order;
  cs_route_t cells, words, sides;
} move_t;

// Plans the route of rows that go with the cells.
static cs_status_t plan_rows(move_t *move, const int ranks[], const cs_lnum_t start[], cs_route_t *route)
{
  int *count;
  CS_NEW_ZERO(&move->arena, count, cs_n_ranks());
  for (cs_lnum_t c = 0; c < move->from->n_cells; c++)
    count[ranks[c]] += start[c + 1] - start[c];
  return cs_route_plan_sorted(&move->arena, count, route);
}

static cs_status_t plan_move(move_t *move, const int ranks[])
{
  const cs_piece_t *from = move->from;
  CS_TRY(cs_route_plan(&move->arena, from->n_cells, ranks, &move->cells));
  CS_TRY(plan_rows(move, ranks, from->list_start, &move->words));
  CS_TRY(plan_rows(move, ranks, from->side_start, &move->sides));
  CS_NEW(&move->arena, move->order, from->n_cells);
  for (cs_lnum_t c = 0; c < from->n_cells; c++)
    move->order[move->cells.place[c]] = c;
  return cs_piece_new_cells(&move->to, move->cells.n_received, move->words.n_received);
}

static cs_status_t move_cells(move_t *move)
{
  CS_SCRATCH(scratch, NULL);
  const cs_piece_t *from = move->from;
  cs_lnum_t *lengths;
  CS_NEW(&scratch, lengths, from->n_cells);
  for (cs_lnum_t c = 0; c < from->n_cells; c++)
    lengths[c] = from->list_start[c + 1] - from->list_start[c];
  CS_TRY(cs_route_send(&move->cells, sizeof *from->cell_ids, from->cell_ids, move->to.cell_ids));
  CS_TRY(cs_route_send(&move->cells, sizeof *from->shapes, from->shapes, move->to.shapes));
  CS_TRY(cs_route_send(&move->cells, sizeof *lengths, lengths, move->to.list_start));
  return cs_counts_to_starts(move->to.n_cells, move->to.list_start);
}

static cs_status_t move_side_patches(move_t *move)
{
  CS_SCRATCH(scratch, NULL);
  const cs_piece_t *from = move->from;
  int16_t *patches;
  CS_NEW(&scratch, patches, move->sides.n_sent);
  CS_NEW(&move->to.arena, move->to.side_patches, move->sides.n_received);
  for (cs_lnum_t i = 0, at = 0; i < from->n_cells; i++)
    for (cs_lnum_t s = from->side_start[move->order[i]]; s < from->side_start[move->order[i] + 1]; s++)
      patches[at++] = from->side_patches[s];
  return cs_route_send(&move->sides, sizeof *patches, patches, move->to.side_patches);
}

// Lists, rank by rank, the vertices that its cells need, and the cells' words as numbers among those.
static cs_status_t pack_lists(const move_t *move, cs_lnum_t words[], cs_buffer_t *vertices, int n_vertices[])
{
  CS_SCRATCH(scratch, NULL);
  const cs_piece_t *from = move->from;
  cs_lnum_t *packed_at, n_packed = 0;
  CS_NEW(&scratch, packed_at, from->n_vertices);
  memset(packed_at, -1, (size_t)from->n_vertices * sizeof *packed_at);
  const cs_lnum_t *cell = move->order;
  for (int r = 0, n_ranks = cs_n_ranks(); r < n_ranks; r++) {
    const cs_lnum_t first = n_packed;
    for (cs_lnum_t i = 0; i < move->cells.sent[r]; i++, cell++)
      for (cs_lnum_t at = from->list_start[*cell]; at < from->list_start[*cell + 1]; at++) {
        const cs_lnum_t v = from->lists[at];
        if (v >= 0 && packed_at[v] < first) {
          const cs_vertex_t vertex = {from->vertex_ids[v], {CS_XYZ(from->space.points[v])}};
          CS_APPEND(vertices, vertex);
          packed_at[v] = n_packed++;
        }
        *words++ = v < 0 ? v : packed_at[v] - first;
      }
    n_vertices[r] = n_packed - first;
  }
  return CS_OK;
}

// Keeps one of each vertex that came from several ranks.
static cs_status_t merge_vertices(move_t *move, const cs_route_t *route, const cs_vertex_t vertices[])
{
  CS_SCRATCH(scratch, NULL);
  CS_ID_INDEX(index);
  cs_piece_t *to = &move->to;
  cs_lnum_t *numbers, *word = to->lists;
  CS_NEW(&scratch, numbers, route->n_received);
  for (cs_lnum_t i = 0; i < route->n_received; i++)
    CS_TRY(cs_id_index_add(&index, vertices[i].id, &numbers[i]));
  CS_TRY(cs_piece_new_vertices(to, index.n));
  for (cs_lnum_t i = 0; i < route->n_received; i++) {
    to->vertex_ids[numbers[i]] = vertices[i].id;
    memcpy(to->space.points[numbers[i]], vertices[i].point, sizeof(cs_real_3_t));
  }
  for (int r = 0, n_ranks = cs_n_ranks(); r < n_ranks; r++)
    for (cs_lnum_t i = 0; i < move->words.received[r]; i++, word++)
      if (*word >= 0)
        *word = numbers[route->received_start[r] + *word];
  return CS_OK;
}

static cs_status_t move_lists(move_t *move)
{
  CS_SCRATCH(scratch, NULL);
  CS_BUFFER(packed);
  cs_lnum_t *words;
  int *n_vertices;
  CS_NEW(&scratch, words, move->words.n_sent);
  CS_NEW(&scratch, n_vertices, cs_n_ranks());
  CS_TRY(pack_lists(move, words, &packed, n_vertices));
  cs_piece_clear(move->from);
  CS_TRY(cs_route_send(&move->words, sizeof *words, words, move->to.lists));
  cs_arena_free(&scratch, words);

  cs_route_t route;
  cs_vertex_t *vertices;
  CS_TRY(cs_route_plan_sorted(&scratch, n_vertices, &route));
  CS_NEW(&scratch, vertices, route.n_received);
  CS_TRY(cs_route_send(&route, sizeof *vertices, packed.data, vertices));
  cs_buffer_clear(&packed);
  return merge_vertices(move, &route, vertices);
}

static cs_status_t run_move(move_t *move, const int ranks[])
{
  CS_TRY(plan_move(move, ranks));
  CS_TRY(move_cells(move));
  if (move->from->side_patches)
    CS_TRY(move_side_patches(move));
  CS_TRY(move_lists(move));
  return cs_piece_count_sides(&move->to);
}

cs_status_t cs_piece_move(cs_piece_t *piece, const int ranks[])
{
  move_t move = {.from = piece, .to.space.across = piece->space.across};
  const cs_status_t status = run_move(&move, ranks);
  cs_arena_clear(&move.arena);
  cs_piece_clear(piece);
  *piece = move.to;
  return status;
}

cs_status_t cs_find_bounds(cs_lnum_t n, cs_real_3_t points[], cs_real_t min[3], cs_real_t max[3])
{
  cs_real_t least[6] = {INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY};
  for (cs_lnum_t p = 0; p < n; p++)
    for (int i = 0; i < 3; i++) {
      least[i] = points[p][i] < least[i] ? points[p][i] : least[i];
      least[3 + i] = -points[p][i] < least[3 + i] ? -points[p][i] : least[3 + i];
    }
  CS_TRY(cs_allreduce(least, 6, MPI_DOUBLE, MPI_MIN));
  for (int i = 0; i < 3; i++) {
    min[i] = least[i] + 0.0; // never a negative zero
    max[i] = 0.0 - least[3 + i];
  }
  return CS_OK;
}
