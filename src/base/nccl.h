// What the transport asks of NCCL. src/cuda implements it.
#pragma once

#include "base/stream.h"

CS_BEGIN_DECLS

typedef struct cs_nccl cs_nccl_t;

// One rank makes a ticket, and all open with it.
typedef struct {
  char bytes[128];
} cs_nccl_ticket_t;

// Fails, with the reason, where there is no NCCL. The other calls need it done.
cs_status_t cs_nccl_load(void);
cs_status_t cs_nccl_make_ticket(cs_nccl_ticket_t *ticket);
cs_status_t cs_nccl_open(int gpu, cs_nccl_ticket_t ticket, int rank, int n_ranks, cs_nccl_t **nccl);
cs_status_t cs_nccl_close(cs_nccl_t *nccl); // takes a half-built one

// The messages that post gives go together, on a queue of their own, after the stream's work so far. Join makes the
// stream's later work wait for them.
cs_status_t cs_nccl_fork(cs_nccl_t *nccl, cs_stream_t *stream, cs_work_t *post, void *context);
cs_status_t cs_nccl_send(cs_nccl_t *nccl, const void *data, size_t bytes, int rank);
cs_status_t cs_nccl_receive(cs_nccl_t *nccl, void *data, size_t bytes, int rank);
cs_status_t cs_nccl_join(cs_nccl_t *nccl, cs_stream_t *stream);

cs_status_t cs_nccl_reduce(cs_nccl_t *nccl, cs_stream_t *stream, int n_sums, int n_maxima, double totals[]);

CS_END_DECLS
