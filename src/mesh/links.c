// Sides are matched by a 64-bit hash of their vertices: within a piece among those with the same lowest vertex, and
// then, for the few that are left, at a rank that the hash chooses.
#include "mesh/links.h"

#include <string.h>

#include "base/comm.h"
#include "mesh/mesh.h"

enum { SHORT_BUCKET = 48 };

typedef struct {
  uint64_t key;
  cs_link_t side;
} entry_t;

// The key of a side does not depend on where its list of vertices starts. Its last bit says which way round that goes.
static bool same_face(uint64_t a, uint64_t b)
{
  return a >> 1 == b >> 1;
}

// With ids NULL, vertices go by their numbers in the piece.
static inline cs_gnum_t id_of(const cs_side_t *side, const cs_gnum_t ids[], int i)
{
  return ids ? ids[side->vertices[i]] : (cs_gnum_t)side->vertices[i];
}

static inline int lowest_vertex(const cs_side_t *side, const cs_gnum_t ids[])
{
  int lowest = 0;
  for (int i = 1; i < side->n; i++)
    lowest = id_of(side, ids, i) < id_of(side, ids, lowest) ? i : lowest;
  return lowest;
}

static inline uint64_t key_of(const cs_side_t *side, const cs_gnum_t ids[])
{
  uint64_t hash = 0;
  for (int i = 0; i < side->n; i++)
    hash += cs_mix(id_of(side, ids, i));
  const int i = lowest_vertex(side, ids), next = i + 1 < side->n ? i + 1 : 0, before = (i > 0 ? i : side->n) - 1;
  return hash << 1 | (side->n == 2 ? i == 0 : id_of(side, ids, next) < id_of(side, ids, before));
}

static void find_centre(const cs_piece_t *piece, cs_link_t at, cs_real_t centre[3])
{
  cs_side_t side;
  cs_real_3_t area;
  cs_get_side(piece->shapes[at.cell], cs_piece_list(piece, at.cell), at.side, &side);
  cs_measure_side(piece->space, &side, area, centre);
}

static cs_status_t fail_crowded(const cs_input_t *input, const cs_piece_t *piece, cs_link_t at)
{
  cs_real_3_t centre;
  find_centre(piece, at, centre);
  return cs_fail(CS_ERROR_INPUT,
                 "%s: the face at " CS_AT " is shared by three or more cells; cells overlap or are repeated",
                 input->name, CS_XYZ(centre));
}

static int patch_of(const cs_piece_t *piece, cs_lnum_t cell, int side)
{
  return piece->side_patches ? piece->side_patches[piece->side_start[cell] + side] : -1;
}

// Takes a place in the bucket of each side's lowest vertex, and unless entries is NULL puts the side there.
static inline void deal_sides(const cs_piece_t *piece, cs_lnum_t cell, bool alone, cs_lnum_t next[], entry_t entries[])
{
  CS_FOR_SIDES(side, piece->shapes[cell], cs_piece_list(piece, cell)) {
    if (patch_of(piece, cell, side.k) >= 0)
      continue;
    cs_lnum_t *counter = &next[side.vertices[lowest_vertex(&side, NULL)]];
    const cs_lnum_t at = alone ? (*counter)++ : __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
    if (entries)
      entries[at] = (entry_t){key_of(&side, NULL), {cell, side.k}};
  }
}

static int compare_entries(const void *a, const void *b)
{
  const uint64_t first = ((const entry_t *)a)->key, second = ((const entry_t *)b)->key;
  return (first > second) - (first < second);
}

// Links the pairs of a bucket. Returns the place of a side that has two matches, or -1.
static cs_lnum_t link_bucket(const cs_piece_t *piece, cs_lnum_t n, entry_t bucket[], cs_links_t *links)
{
  if (n > SHORT_BUCKET)
    qsort(bucket, (size_t)n, sizeof *bucket, compare_entries);
  for (cs_lnum_t i = 0; i + 1 < n; i++) {
    const cs_lnum_t end = n > SHORT_BUCKET && i + 3 < n ? i + 3 : n;
    cs_lnum_t match = 0, n_matches = 0;
    for (cs_lnum_t j = i + 1; j < end; j++) {
      const bool same = same_face(bucket[i].key, bucket[j].key);
      match = same ? j : match;
      n_matches += same;
    }
    if (n_matches > 1)
      return i;
    if (n_matches == 0)
      continue;
    const entry_t a = bucket[i], b = bucket[match];
    bucket[match] = bucket[++i];
    cs_links_of(links, piece, a.side.cell)[a.side.side] = b.side;
    cs_links_of(links, piece, b.side.cell)[b.side.side] = a.side;
    if (a.key == b.key) {
      __atomic_fetch_add(&links->n_folds[a.side.cell], 1, __ATOMIC_RELAXED);
      __atomic_fetch_add(&links->n_folds[b.side.cell], 1, __ATOMIC_RELAXED);
    }
  }
  return -1;
}

static cs_status_t link_within(const cs_input_t *input, const cs_piece_t *piece, cs_links_t *links)
{
  CS_SCRATCH(scratch, NULL);
  const bool alone = cs_n_threads() == 1;
  cs_lnum_t *next;
  entry_t *entries;
  CS_NEW_ZERO(&scratch, next, piece->n_vertices + 1);
  CS_PARALLEL(piece->n_cells)
  for (cs_lnum_t c = 0; c < piece->n_cells; c++) {
    deal_sides(piece, c, alone, next, NULL);
    for (int k = 0; k < cs_piece_n_sides(piece, c); k++)
      cs_links_of(links, piece, c)[k].cell = -1;
  }
  CS_TRY(cs_counts_to_starts(piece->n_vertices, next));
  CS_NEW(&scratch, entries, next[piece->n_vertices]);
  CS_PARALLEL(piece->n_cells)
  for (cs_lnum_t c = 0; c < piece->n_cells; c++)
    deal_sides(piece, c, alone, next, entries);

  cs_lnum_t crowded = -1;
  CS_PARALLEL(piece->n_cells, schedule(dynamic, 1024) reduction(max : crowded))
  for (cs_lnum_t v = 0; v < piece->n_vertices; v++) {
    const cs_lnum_t start = v > 0 ? next[v - 1] : 0, at = link_bucket(piece, next[v] - start, entries + start, links);
    if (at >= 0 && start + at > crowded)
      crowded = start + at;
  }
  return crowded < 0 ? CS_OK : fail_crowded(input, piece, entries[crowded].side);
}

static cs_status_t list_rims(const cs_piece_t *piece, cs_links_t *links)
{
  CS_BUFFER(rims);
  for (cs_lnum_t c = 0; c < piece->n_cells; c++) {
    cs_link_t *sides = cs_links_of(links, piece, c);
    for (int k = 0, n = cs_piece_n_sides(piece, c); k < n; k++) {
      if (sides[k].cell >= 0)
        continue;
      const cs_rim_t rim = {.cell = c, .side = k, .patch = patch_of(piece, c, k), .rank = -1};
      const cs_member_t member = {links->n_rims, rim.patch};
      sides[k].side = links->n_rims++;
      CS_APPEND(&rims, rim);
      if (rim.patch >= 0)
        CS_APPEND(&links->members, member);
    }
  }
  CS_NEW_COPY(&links->arena, links->rims, links->n_rims, rims.data);
  return CS_OK;
}

// What a rank knows of a face, and what it is told in return.
typedef enum {
  NOTE_RIM,     // it has a rim there; in return, that of the other rank
  NOTE_PAIR,    // it has both sides
  NOTE_PATCH,   // the face is in this patch
  NOTE_FOLD,    // in return only: the two rims go the same way round
  NOTE_CROWDED, // in return only
} note_kind_t;

typedef struct {
  uint64_t key;
  note_kind_t kind;
  int rank;
  cs_link_t side; // on that rank
  int value;      // a rim, or a patch
  int to;
} note_t;

static cs_status_t post(cs_buffer_t *notes, note_t note)
{
  note.to = cs_home_rank(note.key, cs_n_ranks());
  return cs_buffer_append(notes, &note, sizeof note);
}

// Replaces the notes with those that are sent to this rank.
static cs_status_t deliver(cs_buffer_t *notes)
{
  CS_SCRATCH(scratch, NULL);
  const cs_lnum_t n = CS_COUNT(*notes, note_t);
  cs_route_t route;
  int *ranks;
  note_t *sent;
  CS_NEW_COPY(&scratch, sent, n, notes->data);
  CS_NEW(&scratch, ranks, n);
  for (cs_lnum_t i = 0; i < n; i++)
    ranks[i] = sent[i].to;
  CS_TRY(cs_route_plan(&scratch, n, ranks, &route));
  notes->size = 0;
  CS_TRY(cs_buffer_append(notes, NULL, (size_t)route.n_received * sizeof *sent));
  return cs_route_send(&route, sizeof *sent, sent, notes->data);
}

static cs_status_t post_rims(const cs_piece_t *piece, const cs_links_t *links, cs_buffer_t *notes)
{
  const int rank = cs_rank();
  for (cs_lnum_t r = 0; r < links->n_rims; r++) {
    const cs_rim_t *rim = &links->rims[r];
    if (rim->patch >= 0)
      continue;
    cs_side_t side;
    cs_get_rim_side(piece, rim, &side);
    CS_TRY(post(notes, (note_t){key_of(&side, piece->vertex_ids), NOTE_RIM, rank, {rim->cell, rim->side}, .value = r}));
  }
  return CS_OK;
}

// A face inside this piece could have a third cell on another rank only if all its vertices are there too.
static cs_status_t post_pairs(const cs_piece_t *piece, const cs_links_t *links, cs_buffer_t *notes)
{
  CS_SCRATCH(scratch, NULL);
  const int rank = cs_rank();
  bool *shared;
  CS_NEW(&scratch, shared, piece->n_vertices);
  CS_TRY(cs_find_shared_ids(piece->n_vertices, piece->vertex_ids, shared));
  for (cs_lnum_t c = 0; c < piece->n_cells; c++)
    CS_FOR_SIDES(side, piece->shapes[c], cs_piece_list(piece, c)) {
      int n_shared = 0;
      while (n_shared < side.n && shared[side.vertices[n_shared]])
        n_shared++;
      if (n_shared == side.n && cs_links_of(links, piece, c)[side.k].cell > c)
        CS_TRY(post(notes, (note_t){key_of(&side, piece->vertex_ids), NOTE_PAIR, rank, .side = {c, side.k}}));
    }
  return CS_OK;
}

static cs_status_t post_patches(const cs_input_t *input, cs_buffer_t *notes)
{
  static const cs_lnum_t in_order[4] = {0, 1, 2, 3};
  CS_FOR_ELEMENTS(face, &input->faces) {
    const cs_side_t side = {.n = face->n_words, .vertices = in_order};
    if (face->patch >= 0)
      CS_TRY(post(notes, (note_t){key_of(&side, (const cs_gnum_t *)face->words), NOTE_PATCH, .value = face->patch}));
  }
  return CS_OK;
}

static cs_status_t answer(cs_buffer_t *answers, const note_t *to, note_kind_t kind, const note_t *about)
{
  const note_t note = {.kind = kind, .rank = about->rank, .side = to->side, .value = about->value, .to = to->rank};
  return cs_buffer_append(answers, &note, sizeof note);
}

// Answers the n notes about one face.
static cs_status_t answer_face(const note_t notes[], cs_lnum_t n, const cs_lnum_t which[], cs_buffer_t *answers)
{
  const note_t *sides[2] = {NULL, NULL};
  int n_cells = 0;
  for (cs_lnum_t i = 0; i < n; i++) {
    const note_t *note = &notes[which[i]];
    if (note->kind == NOTE_PATCH)
      continue;
    sides[n_cells > 0] = note;
    n_cells += note->kind == NOTE_PAIR ? 2 : 1;
    if (n_cells > 2)
      return answer(answers, note, NOTE_CROWDED, note);
  }
  for (int i = 0; i < 2 && sides[1]; i++)
    CS_TRY(answer(answers, sides[i], sides[0]->key == sides[1]->key ? NOTE_FOLD : NOTE_RIM, sides[!i]));
  for (cs_lnum_t i = 0; i < n && n_cells == 1; i++)
    if (notes[which[i]].kind == NOTE_PATCH)
      CS_TRY(answer(answers, sides[0], NOTE_PATCH, &notes[which[i]]));
  return CS_OK;
}

static cs_status_t answer_notes(cs_lnum_t n, const note_t notes[], cs_buffer_t *answers)
{
  CS_SCRATCH(scratch, NULL);
  uint64_t *keys;
  cs_lnum_t *order;
  CS_NEW(&scratch, keys, n);
  for (cs_lnum_t i = 0; i < n; i++)
    keys[i] = notes[i].key;
  CS_TRY(cs_sort_places(&scratch, n, keys, &order));
  for (cs_lnum_t start = 0, end = 0; start < n; start = end) {
    while (end < n && same_face(keys[end], keys[start]))
      end++;
    CS_TRY(answer_face(notes, end - start, order + start, answers));
  }
  return CS_OK;
}

static cs_status_t take_answer(const cs_input_t *input, const cs_piece_t *piece, const note_t *note, cs_links_t *links)
{
  if (note->kind == NOTE_CROWDED)
    return fail_crowded(input, piece, note->side);
  const cs_lnum_t r = cs_links_of(links, piece, note->side.cell)[note->side.side].side;
  cs_rim_t *rim = &links->rims[r];
  if (note->kind == NOTE_PATCH) {
    rim->patch = note->value;
    return cs_buffer_append(&links->members, &(cs_member_t){r, rim->patch}, sizeof(cs_member_t));
  }
  rim->rank = note->rank;
  rim->other = note->value;
  links->n_folds[rim->cell] += note->kind == NOTE_FOLD;
  return CS_OK;
}

static cs_status_t link_between(const cs_input_t *input, const cs_piece_t *piece, cs_links_t *links)
{
  CS_BUFFER(notes);
  CS_BUFFER(answers);
  CS_TRY(post_rims(piece, links, &notes));
  CS_TRY(post_patches(input, &notes));
  if (cs_n_ranks() > 1)
    CS_TRY(post_pairs(piece, links, &notes));
  CS_TRY(deliver(&notes));
  CS_TRY(answer_notes(CS_COUNT(notes, note_t), notes.data, &answers));
  cs_buffer_clear(&notes);
  CS_TRY(deliver(&answers));
  for (cs_lnum_t i = 0; i < CS_COUNT(answers, note_t); i++)
    CS_TRY(take_answer(input, piece, (const note_t *)answers.data + i, links));
  return CS_OK;
}

cs_status_t cs_links_create(const cs_input_t *input, const cs_piece_t *piece, cs_links_t *links)
{
  CS_NEW(&links->arena, links->sides, piece->side_start[piece->n_cells]);
  CS_NEW_ZERO(&links->arena, links->n_folds, piece->n_cells);
  CS_TRY(link_within(input, piece, links));
  CS_TRY(list_rims(piece, links));
  return link_between(input, piece, links);
}

void cs_links_clear(cs_links_t *links)
{
  cs_arena_clear(&links->arena);
  cs_buffer_clear(&links->members);
  *links = (cs_links_t){0};
}

cs_status_t cs_links_swap(const cs_links_t *links, size_t size, void *values)
{
  CS_SCRATCH(scratch, NULL);
  int *ranks;
  cs_lnum_t *others, *targets, n = 0;
  char *sent, *received;
  CS_NEW(&scratch, ranks, links->n_rims);
  CS_NEW(&scratch, others, links->n_rims);
  CS_NEW(&scratch, sent, (size_t)links->n_rims * size);
  for (cs_lnum_t r = 0; r < links->n_rims; r++)
    if (links->rims[r].rank >= 0) {
      ranks[n] = links->rims[r].rank;
      others[n] = links->rims[r].other;
      memcpy(sent + (size_t)n++ * size, (char *)values + (size_t)r * size, size);
    }
  cs_route_t route;
  CS_TRY(cs_route_plan(&scratch, n, ranks, &route));
  CS_NEW(&scratch, targets, route.n_received);
  CS_NEW(&scratch, received, (size_t)route.n_received * size);
  CS_TRY(cs_route_send(&route, sizeof *others, others, targets));
  CS_TRY(cs_route_send(&route, size, sent, received));
  for (cs_lnum_t i = 0; i < route.n_received; i++)
    memcpy((char *)values + (size_t)targets[i] * size, received + (size_t)i * size, size);
  return CS_OK;
}
