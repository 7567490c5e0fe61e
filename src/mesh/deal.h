// The first rank reads a file and deals its records out as it goes, so that no rank holds them all.
#pragma once

#include "mesh/tables.h"

enum { CS_MAX_RECORD = 1 << 14 };

typedef struct cs_dealer cs_dealer_t;

// Calls read on the first rank. Each rank's hands fill with what is dealt to it, in the order in which it was.
// Collective, and all ranks return the status of the reading.
cs_status_t cs_deal_out(int n_hands, cs_buffer_t *const hands[], cs_status_t (*read)(cs_dealer_t *, void *context),
                        void *context);

// Adds a record to a hand of the id's home rank.
cs_status_t cs_deal(cs_dealer_t *dealer, int hand, cs_gnum_t id, const void *record, size_t size);
