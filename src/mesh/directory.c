#include "mesh/directory.h"

#include <inttypes.h>
#include <string.h>

#include "base/route.h"
#include "mesh/shape.h"

// Sends n items, each of size bytes that start with an id, to the homes of those. received is the address of a pointer.
static cs_status_t send_home(cs_arena_t *arena, cs_lnum_t n, size_t size, const void *items, cs_route_t *route,
                             void *received)
{
  const int n_ranks = cs_n_ranks();
  int *homes;
  CS_NEW(arena, homes, n);
  for (cs_lnum_t i = 0; i < n; i++)
    homes[i] = cs_home_rank(*(const cs_gnum_t *)((const char *)items + (size_t)i * size), n_ranks);
  CS_TRY(cs_route_plan(arena, n, homes, route));
  cs_arena_free(arena, homes);
  void *arrived;
  CS_TRY(cs_arena_new(arena, route->n_received, size, &arrived));
  memcpy(received, &arrived, sizeof arrived);
  return cs_route_send(route, size, items, arrived);
}

cs_status_t cs_directory_fill(cs_directory_t *directory, const char *name, const cs_buffer_t *vertices)
{
  CS_SCRATCH(scratch, NULL);
  cs_route_t route;
  cs_vertex_t *own;
  CS_TRY(cs_check_count((int64_t)(vertices->size / sizeof *own)));
  CS_TRY(send_home(&scratch, CS_COUNT(*vertices, cs_vertex_t), sizeof *own, vertices->data, &route, &own));
  cs_gnum_t largest = 0;
  for (cs_lnum_t i = 0; i < route.n_received; i++)
    largest = own[i].id > largest ? own[i].id : largest;
  CS_TRY(cs_id_index_expect(&directory->index, route.n_received, largest));
  for (cs_lnum_t i = 0; i < route.n_received; i++) {
    cs_lnum_t number;
    CS_TRY(cs_id_index_add(&directory->index, own[i].id, &number));
    if (number == CS_COUNT(directory->points, cs_real_3_t))
      CS_APPEND(&directory->points, own[i].point);
    else if (cs_point_distance(((cs_real_3_t *)directory->points.data)[number], own[i].point) > 0)
      return cs_fail(CS_ERROR_INPUT, "%s: node %" PRIu64 " is given twice, at different points", name, own[i].id);
  }
  return CS_OK;
}

void cs_directory_clear(cs_directory_t *directory)
{
  cs_id_index_clear(&directory->index);
  cs_buffer_clear(&directory->points);
}

cs_status_t cs_directory_find(const cs_directory_t *directory, cs_lnum_t n, const cs_gnum_t ids[], cs_real_3_t points[])
{
  CS_SCRATCH(scratch, NULL);
  cs_route_t route;
  cs_gnum_t *asked;
  cs_real_3_t *answers, *known = directory->points.data;
  CS_TRY(send_home(&scratch, n, sizeof *ids, ids, &route, &asked));
  CS_NEW(&scratch, answers, route.n_received);
  CS_PARALLEL(route.n_received)
  for (cs_lnum_t i = 0; i < route.n_received; i++) {
    const cs_lnum_t number = cs_id_index_find(&directory->index, asked[i]);
    for (int k = 0; k < 3; k++)
      answers[i][k] = number < 0 ? NAN : known[number][k];
  }
  return cs_route_reply(&route, sizeof *answers, answers, points);
}

cs_status_t cs_find_shared_ids(cs_lnum_t n, const cs_gnum_t ids[], bool shared[])
{
  CS_SCRATCH(scratch, NULL);
  CS_ID_INDEX(index);
  cs_route_t route;
  cs_gnum_t *asked;
  cs_lnum_t *numbers, *counts;
  bool *answers;
  CS_TRY(send_home(&scratch, n, sizeof *ids, ids, &route, &asked));
  CS_NEW(&scratch, numbers, route.n_received);
  CS_NEW_ZERO(&scratch, counts, route.n_received);
  CS_NEW(&scratch, answers, route.n_received);
  for (cs_lnum_t i = 0; i < route.n_received; i++) {
    CS_TRY(cs_id_index_add(&index, asked[i], &numbers[i]));
    counts[numbers[i]]++;
  }
  for (cs_lnum_t i = 0; i < route.n_received; i++)
    answers[i] = counts[numbers[i]] > 1;
  return cs_route_reply(&route, sizeof *answers, answers, shared);
}
