// Sending each of a rank's items to a rank of its choice, and getting answers back. For set-up; all on the host.
#pragma once

#include "base/arena.h"

typedef struct {
  cs_lnum_t n_sent, n_received;
  cs_lnum_t *place;               // of each item among those sent, which go out rank by rank
  int *sent, *sent_start;         // by rank
  int *received, *received_start; // by rank; items arrive by source rank, each rank's in its own order
} cs_route_t;

// Item i will go to rank[i]. The route's arrays belong to the host arena. Collective, as are the others.
cs_status_t cs_route_plan(cs_arena_t *arena, cs_lnum_t n, const int rank[], cs_route_t *route);

// The same for items that lie rank by rank already, count[r] of them for rank r. Such a route takes no reply.
cs_status_t cs_route_plan_sorted(cs_arena_t *arena, const int count[], cs_route_t *route);

// Moves n_sent items of size bytes to the n_received places at their ranks.
cs_status_t cs_route_send(const cs_route_t *route, size_t size, const void *items, void *received);

// The way back: each item's sender gets the answer to it, in the order of its items.
cs_status_t cs_route_reply(const cs_route_t *route, size_t size, const void *answers, void *replies);
