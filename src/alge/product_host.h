// The product of sparse matrices on the host, whose threads have room for a sum of every column.
#pragma once

#include "alge/sparse.h"

// As cs_sparse_multiply, for the rows alone, and with all the rows of the right matrix at hand. It works on copies of
// what is on a GPU.
cs_status_t cs_product_on_host(const cs_sparse_t *left, const cs_sparse_t *right, bool sorted, cs_sparse_t *product);
