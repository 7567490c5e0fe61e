#include "io/layout.h"

#include "base/comm.h"
#include "base/node.h"

cs_status_t cs_layout_plan(cs_arena_t *arena, const cs_mesh_t *mesh, cs_state_support_t support, cs_layout_t *layout)
{
  *layout = (cs_layout_t){.n_global = 1, .n = cs_rank() == 0};
  if (support == CS_ON_ALL)
    return CS_OK;
  const bool faces = support == CS_ON_FACES;
  const cs_lnum_t n = faces ? mesh->n_faces : mesh->n_cells;
  const cs_gnum_t *ids = faces ? mesh->face_ids : mesh->cell_ids;
  layout->n_global = faces ? mesh->n_global_faces : mesh->n_global_cells;
  const cs_gnum_t length = layout->n_global / (cs_gnum_t)cs_n_ranks() + 1, first = length * (cs_gnum_t)cs_rank();
  layout->first = first < layout->n_global ? first : layout->n_global;
  layout->n = length < layout->n_global - layout->first ? length : layout->n_global - layout->first;

  CS_SCRATCH(scratch, NULL);
  int *ranks;
  cs_lnum_t *slots;
  CS_NEW(&scratch, ranks, n);
  CS_NEW(&scratch, slots, n);
  for (cs_lnum_t i = 0; i < n; i++) {
    const cs_lnum_t slot = (cs_lnum_t)(ids[i] % length);
    ranks[i] = (int)(ids[i] / length);
    slots[i] = !faces || cs_answers_for(mesh, i) ? slot : ~slot;
  }
  CS_TRY(cs_route_plan(arena, n, ranks, &layout->route));
  CS_NEW(arena, layout->slots, layout->route.n_received);
  return cs_route_send(&layout->route, sizeof *slots, slots, layout->slots);
}

typedef struct {
  const cs_lnum_t *slots;
  int64_t stride;
  const cs_real_t *from;
  cs_real_t *to;
} move_t;

static void scatter(void *context, int64_t begin, int64_t end)
{
  const move_t m = *(const move_t *)context;
  for (int64_t i = begin; i < end; i++)
    for (int k = 0; m.slots[i] >= 0 && k < m.stride; k++)
      m.to[m.slots[i] * m.stride + k] = m.from[i * m.stride + k];
}

static void gather(void *context, int64_t begin, int64_t end)
{
  const move_t m = *(const move_t *)context;
  for (int64_t i = begin; i < end; i++)
    for (int k = 0; k < m.stride; k++)
      m.to[i * m.stride + k] = m.from[cs_face_of(m.slots[i]) * m.stride + k];
}

cs_status_t cs_layout_collect(const cs_layout_t *layout, cs_stream_t *stream, const cs_state_part_t *part,
                              cs_real_t spare[], cs_real_t stretch[])
{
  const size_t size = (size_t)part->stride * sizeof *stretch;
  if (part->support == CS_ON_ALL)
    return cs_copy_bytes(NULL, stretch, part->values, layout->n * size);
  CS_SCRATCH(scratch, NULL);
  cs_real_t *own = stream->on_gpu ? spare : part->values, *arrived = own;
  if (stream->on_gpu)
    CS_TRY(cs_fetch(stream, own, part->values, (size_t)layout->route.n_sent * size));
  if (cs_n_ranks() > 1) {
    CS_TRY(cs_arena_new(&scratch, layout->route.n_received, size, &arrived));
    CS_TRY(cs_route_send(&layout->route, size, own, arrived));
  }
  cs_share_out(layout->route.n_received, 2 * size, scatter, &(move_t){layout->slots, part->stride, arrived, stretch});
  return CS_OK;
}

cs_status_t cs_layout_deal(const cs_layout_t *layout, cs_stream_t *stream, const cs_state_part_t *part,
                           cs_real_t spare[], const cs_real_t stretch[])
{
  const size_t size = (size_t)part->stride * sizeof *stretch;
  if (part->support == CS_ON_ALL) {
    CS_TRY(cs_copy_bytes(NULL, part->values, stretch, layout->n * size));
    return cs_broadcast(part->values, size, 0);
  }
  CS_SCRATCH(scratch, NULL);
  cs_real_t *own = stream->on_gpu ? spare : part->values, *asked = own;
  if (cs_n_ranks() > 1)
    CS_TRY(cs_arena_new(&scratch, layout->route.n_received, size, &asked));
  cs_share_out(layout->route.n_received, 2 * size, gather, &(move_t){layout->slots, part->stride, stretch, asked});
  if (cs_n_ranks() > 1)
    CS_TRY(cs_route_reply(&layout->route, size, asked, own));
  return stream->on_gpu ? cs_fetch(stream, part->values, own, (size_t)layout->route.n_sent * size) : CS_OK;
}
