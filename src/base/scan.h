// Prefix sums, selection and sorting of ids, where a stream's arrays live. For set-up: they allocate, and may wait.
#pragma once

#include "base/arena.h"

CS_BEGIN_DECLS

// Turns n counts into n + 1 offsets, in place. A total that does not fit is an error.
cs_status_t cs_scan(cs_stream_t *stream, cs_lnum_t n, cs_lnum_t counts[], cs_lnum_t *total);

// Lists, in a new array of the arena, the ascending indices whose flag is 1 rather than 0. The flags are scanned.
cs_status_t cs_select(cs_arena_t *arena, cs_lnum_t n, cs_lnum_t flags[], cs_lnum_t **ids, cs_lnum_t *n_ids);

// Sets order to the indices of n keys, which are below n_keys, by ascending key and then index.
cs_status_t cs_order_by_key(cs_stream_t *stream, cs_lnum_t n, const cs_lnum_t keys[], cs_lnum_t n_keys,
                            cs_lnum_t order[]);

// Their GPU side, in src/cuda. The scan's sums stop at INT_MAX.
cs_status_t cs_gpu_scan(cs_stream_t *stream, cs_lnum_t n, cs_lnum_t counts[]);
cs_status_t cs_gpu_order_by_key(cs_stream_t *stream, cs_lnum_t n, const cs_lnum_t keys[], cs_lnum_t n_keys,
                                const cs_lnum_t indices[], cs_lnum_t order[]);

CS_END_DECLS
