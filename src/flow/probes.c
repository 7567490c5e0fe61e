// Sampling a flow at points. A point on a face or an edge takes the mean of its cells.
#include <limits.h>

#include "base/comm.h"
#include "base/object.h"
#include "flow/conditions.h"
#include "flow/flow.h"
#include "flow/probes_kernels.h"

struct cs_probes {
  cs_flow_t *flow;
  cs_arena_t host, device, pinned;
  int n_points, *n_cells_of_point;
  cs_lnum_t n_hits;
  cs_hit_t *hits, *device_hits;
  cs_real_t *hit_values; // pinned
};

static cs_status_t create(cs_flow_t *flow, int n_points, const cs_real_3_t points[], const char *const places[],
                          cs_probes_t **result)
{
  CS_REQUIRE(flow, "flow is NULL");
  CS_REQUIRE(n_points == 0 || (n_points > 0 && points), "n_points is negative, or points NULL");
  CS_REQUIRE(n_points <= INT_MAX / CS_MAX_STRIDE, "n_points is %d, over %d", n_points, INT_MAX / CS_MAX_STRIDE);
  for (int point = 0; point < n_points; point++)
    CS_REQUIRE(isfinite(points[point][0] + points[point][1] + points[point][2]), "point %d is not finite", point);
  CS_NEW_OBJECT(*result);
  cs_probes_t *probes = *result;
  *probes = (cs_probes_t){.flow = flow,
                          .device = {.stream = flow->stream},
                          .pinned = {.stream = flow->stream, .pinned = true},
                          .n_points = n_points};
  CS_TRY(cs_locate(flow->grid->mesh, n_points, points, &probes->host, &probes->hits, &probes->n_hits));
  CS_NEW_COPY(&probes->device, probes->device_hits, probes->n_hits, probes->hits);
  CS_NEW(&probes->pinned, probes->hit_values, CS_MAX_STRIDE * (cs_index_t)probes->n_hits);
  CS_NEW_ZERO(&probes->host, probes->n_cells_of_point, n_points);
  for (cs_lnum_t hit = 0; hit < probes->n_hits; hit++)
    probes->n_cells_of_point[probes->hits[hit].point]++;
  CS_TRY(cs_allreduce(probes->n_cells_of_point, n_points, MPI_INT, MPI_SUM));
  for (int point = 0; point < n_points; point++)
    if (probes->n_cells_of_point[point] == 0)
      return cs_fail(CS_ERROR_INPUT, "%s: the point (%g, %g, %g) is outside the mesh",
                     cs_place_or(places ? places[point] : NULL, "probes"), points[point][0], points[point][1],
                     points[point][2]);
  return CS_OK;
}

cs_status_t cs_probes_create(cs_flow_t *flow, int n_points, const cs_real_3_t points[], const char *const places[],
                             cs_probes_t **probes)
{
  CS_CREATE(probes, cs_probes_destroy, create(flow, n_points, points, places, probes));
}

void cs_probes_destroy(cs_probes_t *probes)
{
  if (!probes)
    return;
  cs_arena_clear(&probes->host);
  cs_arena_clear(&probes->device);
  cs_arena_clear(&probes->pinned);
  free(probes);
}

static cs_status_t sample(cs_probes_t *probes, int index, double values[])
{
  CS_REQUIRE(probes, "probes is NULL");
  const cs_flow_t *flow = probes->flow;
  CS_REQUIRE(index >= 0 && index < cs_flow_n_fields(flow), "field is %d, and the flow has %d", index,
             cs_flow_n_fields(flow));
  CS_REQUIRE(values || probes->n_points == 0, "values is NULL");
  const cs_field_t field = flow->fields[index].field;
  const cs_index_t stride = field.stride;
  CS_TRY(CS_LAUNCH(flow->stream, probe_sample, probes->n_hits, field.stride, flow->grid->geometry, field,
                   index == CS_FLOW_PRESSURE ? flow->lift : NULL, flow->force, flow->density, flow->fields[index].floor,
                   probes->device_hits, probes->hit_values));
  CS_TRY(cs_stream_wait(flow->stream));

  CS_TRY(cs_zero_bytes(NULL, values, (size_t)(probes->n_points * stride) * sizeof *values));
  for (cs_lnum_t hit = 0; hit < probes->n_hits && values; hit++) {
    const int point = probes->hits[hit].point;
    for (int k = 0; k < stride; k++)
      values[point * stride + k] += probes->hit_values[hit * stride + k] / probes->n_cells_of_point[point];
  }
  return cs_allreduce(values, probes->n_points * field.stride, MPI_DOUBLE, MPI_SUM);
}

cs_status_t cs_probes_sample(cs_probes_t *probes, int field, double values[])
{
  return CS_COLLECTIVE(sample(probes, field, values));
}
