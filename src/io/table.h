// Adding rows of numbers to a file, with commas between them. The rows gather in a block, which a thread spells and
// writes while the next one fills.
#pragma once

#include "base/error.h"

typedef struct cs_table cs_table_t;

// Each row is a copy of the values at the sources; NULL leaves a cell empty. The table keeps the path and the sources,
// and must be destroyed even if this fails.
cs_status_t cs_table_create(const char *path, int64_t n_columns, const double *const sources[], cs_table_t **table);

// Writes what is left. Takes NULL.
void cs_table_destroy(cs_table_t *table);

// A row may stay in memory until a flush, and off the disk until a durable one. A failure to write it may show as late.
cs_status_t cs_table_add_row(cs_table_t *table);
cs_status_t cs_table_flush(cs_table_t *table, bool durable);
