// The host runs an update element by element.
#include "base/node.h"
#include "base/update.h"

enum { MOST_COMPILED = 9 }; // the largest stride with a loop of its own

CS_INLINE void run(const cs_update_t *update, cs_update_kind_t kind, int stride, bool listed, int64_t begin,
                   int64_t end)
{
  // No store through an array can be taken to change copies.
  const cs_update_t u = *update;
  const bool has_values = kind <= CS_UPDATE_WEIGH;
  cs_real_t copies[MOST_COMPILED] = {0};
  const cs_real_t *values = stride > MOST_COMPILED ? u.values : copies;
  for (int k = 0; has_values && stride <= MOST_COMPILED && k < stride; k++)
    copies[k] = u.values[k];

  CS_INDEPENDENT_
  for (cs_index_t i = begin; i < end; i++) {
    const cs_index_t from = listed && u.src_ids ? u.src_ids[i] : i, to = listed && u.dest_ids ? u.dest_ids[i] : i;
    for (int k = 0; k < stride; k++)
      cs_update_store(&u, kind, to * stride + k,
                      cs_update_result(&u, kind, stride, from, to, k, has_values ? values[k] : 0));
  }
}

CS_INLINE void run_by_stride(const cs_update_t *u, cs_update_kind_t kind, bool listed, int64_t begin, int64_t end)
{
  switch (u->stride) {
  case 1:
    run(u, kind, 1, listed, begin, end);
    break;
  case 2:
    run(u, kind, 2, listed, begin, end);
    break;
  case 3:
    run(u, kind, 3, listed, begin, end);
    break;
  case 6:
    run(u, kind, 6, listed, begin, end);
    break;
  case 9:
    run(u, kind, 9, listed, begin, end);
    break;
  default:
    run(u, kind, u->stride, listed, begin, end);
  }
}

// Without a list, setting is a fill and copying a copy, which have their own loops.
CS_VECTORIZED static void run_range(void *context, int64_t begin, int64_t end)
{
  const cs_update_t *u = context;
  switch (u->kind) {
  case CS_UPDATE_SET:
    run_by_stride(u, CS_UPDATE_SET, true, begin, end);
    break;
  case CS_UPDATE_SET_INT:
    run(u, CS_UPDATE_SET_INT, 1, true, begin, end);
    break;
  case CS_UPDATE_WEIGH:
    if (u->dest_ids)
      run_by_stride(u, CS_UPDATE_WEIGH, true, begin, end);
    else
      run_by_stride(u, CS_UPDATE_WEIGH, false, begin, end);
    break;
  case CS_UPDATE_COPY:
    run_by_stride(u, CS_UPDATE_COPY, true, begin, end);
    break;
  case CS_UPDATE_SCALE:
    if (u->dest_ids)
      run_by_stride(u, CS_UPDATE_SCALE, true, begin, end);
    else
      run(u, CS_UPDATE_SCALE, 1, false, begin, end);
    break;
  case CS_UPDATE_AXPY:
    run(u, CS_UPDATE_AXPY, 1, false, begin, end);
  }
}

void cs_host_update(const cs_update_t *update)
{
  cs_share_out(update->n_elts, 2 * sizeof(cs_real_t) * (size_t)update->stride, run_range, (void *)update);
}
