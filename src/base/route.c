#include "base/route.h"

#include <limits.h>
#include <string.h>

#include "base/comm.h"

static cs_status_t lay_end_to_end(const int count[], int start[], cs_lnum_t *total)
{
  int64_t sum = 0;
  for (int r = 0, n_ranks = cs_n_ranks(); r < n_ranks; r++) {
    start[r] = (int)sum;
    sum += count[r];
    if (sum > INT_MAX)
      return cs_fail(CS_ERROR_MEMORY, "a rank would receive more than %d items; use more ranks", INT_MAX);
  }
  *total = (cs_lnum_t)sum;
  return CS_OK;
}

cs_status_t cs_route_plan_sorted(cs_arena_t *arena, const int count[], cs_route_t *route)
{
  const int n_ranks = cs_n_ranks();
  route->place = NULL;
  CS_NEW_COPY(arena, route->sent, n_ranks, count);
  CS_NEW(arena, route->sent_start, n_ranks);
  CS_NEW(arena, route->received, n_ranks);
  CS_NEW(arena, route->received_start, n_ranks);
  CS_TRY(lay_end_to_end(route->sent, route->sent_start, &route->n_sent));

  CS_TRY(cs_agree(CS_OK));
  route->received[0] = route->n_sent;
  if (n_ranks > 1)
    MPI_Alltoall(route->sent, 1, MPI_INT, route->received, 1, MPI_INT, cs_comm());
  return lay_end_to_end(route->received, route->received_start, &route->n_received);
}

cs_status_t cs_route_plan(cs_arena_t *arena, cs_lnum_t n, const int rank[], cs_route_t *route)
{
  cs_lnum_t *place;
  int *count;
  CS_NEW(arena, place, n);
  CS_NEW_ZERO(arena, count, cs_n_ranks());
  for (cs_lnum_t i = 0; i < n; i++)
    place[i] = count[rank[i]]++;
  CS_TRY(cs_route_plan_sorted(arena, count, route));
  for (cs_lnum_t i = 0; i < n; i++)
    place[i] += route->sent_start[rank[i]];
  route->place = place;
  return CS_OK;
}

static cs_status_t all_to_all(size_t size, const void *out, const int n_out[], const int out_start[], void *in,
                              const int n_in[], const int in_start[])
{
  CS_TRY(cs_agree(CS_OK));
  MPI_Datatype item;
  MPI_Type_contiguous((int)size, MPI_BYTE, &item);
  MPI_Type_commit(&item);
  MPI_Alltoallv(out, n_out, out_start, item, in, n_in, in_start, item, cs_comm());
  MPI_Type_free(&item);
  return CS_OK;
}

cs_status_t cs_route_send(const cs_route_t *route, size_t size, const void *items, void *received)
{
  if (cs_n_ranks() == 1)
    return cs_copy_bytes(NULL, received, items, (size_t)route->n_sent * size);
  if (!route->place)
    return all_to_all(size, items, route->sent, route->sent_start, received, route->received, route->received_start);
  CS_SCRATCH(scratch, NULL);
  char *by_rank;
  CS_NEW(&scratch, by_rank, (size_t)route->n_sent * size);
  for (cs_lnum_t i = 0; i < route->n_sent; i++)
    memcpy(by_rank + (size_t)route->place[i] * size, (const char *)items + (size_t)i * size, size);
  return all_to_all(size, by_rank, route->sent, route->sent_start, received, route->received, route->received_start);
}

cs_status_t cs_route_reply(const cs_route_t *route, size_t size, const void *answers, void *replies)
{
  if (cs_n_ranks() == 1)
    return cs_copy_bytes(NULL, replies, answers, (size_t)route->n_sent * size);
  CS_SCRATCH(scratch, NULL);
  char *by_rank;
  CS_NEW(&scratch, by_rank, (size_t)route->n_sent * size);
  CS_TRY(all_to_all(size, answers, route->received, route->received_start, by_rank, route->sent, route->sent_start));
  for (cs_lnum_t i = 0; i < route->n_sent; i++)
    memcpy((char *)replies + (size_t)i * size, by_rank + (size_t)route->place[i] * size, size);
  return CS_OK;
}
