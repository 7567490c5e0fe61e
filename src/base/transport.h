// How the data of a stream travels between ranks: messages among neighbours, and the totals of global reductions.
#pragma once

#include <mpi.h>

#include "base/stream.h"
#include "cellstride/cs_memory.h"

typedef enum {
  CS_TRANSPORT_MPI,      // the host's
  CS_TRANSPORT_STAGED,   // MPI on pinned memory, which kernels write and read
  CS_TRANSPORT_CUDA_MPI, // MPI on device memory
  CS_TRANSPORT_NCCL      // queued like a kernel, so the host never waits
} cs_transport_t;

// The first time that a rank's stream is on a GPU, the ranks choose the transport of their GPUs, for as long as the
// communicator lasts; until then it is staged. Collective.
cs_status_t cs_transport_connect(const cs_stream_t *stream);

// Frees what the choice holds on a GPU. The next connection chooses again.
void cs_transport_disconnect(void);

cs_transport_t cs_transport_of(const cs_stream_t *stream);
const char *cs_transport_name(cs_transport_t transport);

// Counts and starts are in elements.
typedef struct {
  int rank, n_sent, sent_start, n_received, received_start;
} cs_neighbour_t;

typedef struct {
  cs_stream_t *stream;
  int n_neighbours;
  cs_neighbour_t *neighbours;
  MPI_Request *requests; // room for two a neighbour
  size_t size;           // of an element: a multiple of 4 bytes
  char *outgoing, *incoming;
} cs_exchange_t;

// The memory that outgoing must be in. So must incoming, unless it may be any array of the stream.
cs_memory_t cs_transport_memory(const cs_stream_t *stream);
bool cs_transport_receives_anywhere(const cs_stream_t *stream);

// Start sends outgoing as the work queued so far leaves it, and work queued after finish may read incoming. The
// messages travel beside the work in between.
cs_status_t cs_transport_start(cs_exchange_t *exchange);
cs_status_t cs_transport_finish(cs_exchange_t *exchange);

// Replaces sums and then maxima by those over all ranks, in turn with the stream's work. On a GPU they are pinned.
cs_status_t cs_transport_reduce(cs_stream_t *stream, int n_sums, int n_maxima, double totals[]);
