#include "mesh/deal.h"

#include "base/comm.h"

// A message is the number of a hand and then records; one with no bytes says that the reading is over.
enum { DEAL_TAG = 2, MESSAGE_SIZE = 2 * CS_MAX_RECORD };

struct cs_dealer {
  int n_ranks, n_hands;
  cs_buffer_t *const *hands;
  cs_buffer_t *messages; // by rank and hand
};

static void send(cs_buffer_t *message, int rank)
{
  if (message->size > 0)
    MPI_Send(message->data, (int)message->size, MPI_BYTE, rank, DEAL_TAG, cs_comm());
  message->size = 0;
}

cs_status_t cs_deal(cs_dealer_t *dealer, int hand, cs_gnum_t id, const void *record, size_t size)
{
  const int rank = cs_home_rank(id, dealer->n_ranks);
  if (rank == 0)
    return cs_buffer_append(dealer->hands[hand], record, size);
  cs_buffer_t *message = &dealer->messages[rank * dealer->n_hands + hand];
  if (message->size + size > MESSAGE_SIZE)
    send(message, rank);
  if (message->size == 0)
    CS_APPEND(message, hand);
  return cs_buffer_append(message, record, size);
}

static void finish(cs_dealer_t *dealer)
{
  for (int rank = 1; rank < dealer->n_ranks; rank++) {
    for (int hand = 0; hand < dealer->n_hands; hand++) {
      send(&dealer->messages[rank * dealer->n_hands + hand], rank);
      cs_buffer_clear(&dealer->messages[rank * dealer->n_hands + hand]);
    }
    MPI_Send(NULL, 0, MPI_BYTE, rank, DEAL_TAG, cs_comm());
  }
}

// Takes messages to the end even after a failure, or the dealer would wait.
static cs_status_t receive(cs_buffer_t *const hands[])
{
  cs_status_t status = CS_OK;
  for (;;) {
    int message[MESSAGE_SIZE / sizeof(int)], size;
    MPI_Status envelope;
    MPI_Recv(message, MESSAGE_SIZE, MPI_BYTE, 0, DEAL_TAG, cs_comm(), &envelope);
    MPI_Get_count(&envelope, MPI_BYTE, &size);
    if (size == 0)
      return status;
    if (status == CS_OK)
      status = cs_buffer_append(hands[message[0]], message + 1, (size_t)size - sizeof *message);
  }
}

cs_status_t cs_deal_out(int n_hands, cs_buffer_t *const hands[], cs_status_t (*read)(cs_dealer_t *, void *context),
                        void *context)
{
  CS_SCRATCH(scratch, NULL);
  cs_dealer_t dealer = {.n_ranks = cs_n_ranks(), .n_hands = n_hands, .hands = hands};
  CS_NEW_ZERO(&scratch, dealer.messages, dealer.n_ranks * n_hands);
  CS_TRY(cs_agree(CS_OK));
  if (cs_rank() > 0)
    return cs_agree(receive(hands));
  const cs_status_t status = read(&dealer, context);
  finish(&dealer);
  return cs_agree(status);
}
