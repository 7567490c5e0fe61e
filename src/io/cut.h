// A flow's fields at the pixels of a plane. Each rank paints the cells that it owns, so any mesh keeps its shape.
#pragma once

#include "alge/vec.h"
#include "cellstride/cs_flow.h"
#include "mesh/mesh.h"

// A rectangle across one axis.
typedef struct {
  int across, axes[2]; // the last two point right and up
  double at;
  double min[2], max[2];
  const char *body; // the boundary that it is a close-up of, or NULL
} cs_view_t;

// One component of a field, on the host.
typedef struct {
  const char *name;
  int stride;
  const cs_real_t *cells, *boundary;
} cs_channel_t;

// The channels are u, v, w, the pressure, and the first fields after it.
enum { CS_MAX_CHANNELS = 6 };

typedef struct {
  const cs_mesh_t *mesh;
  int n;
  cs_channel_t channels[CS_MAX_CHANNELS];
  double reach[CS_MAX_CHANNELS][2]; // on all ranks: the least value negated, and the most
} cs_channels_t;

// This rank's part, in the host arena. Collective.
cs_status_t cs_channels_fetch(cs_arena_t *arena, const cs_mesh_t *mesh, cs_flow_t *flow, cs_stream_t *stream,
                              cs_channels_t *fields);

// A channel in one cell: the line that best fits the values around it.
typedef struct {
  double value;
  vec_t gradient;
} cs_fit_t;

void cs_channels_fit(const cs_channels_t *fields, cs_lnum_t cell, cs_fit_t fits[]);

typedef struct {
  cs_view_t view;
  int width, height, n_channels;
  float *values; // by row upwards, column and channel; -inf outside the mesh, and +inf for what is not finite
} cs_cut_t;

// A coarse mesh gets fewer pixels than width by height. Collective.
cs_status_t cs_cut_create(cs_arena_t *arena, const cs_channels_t *fields, const cs_view_t *view, int width, int height,
                          cs_cut_t *cut);

static inline float *cs_pixel(const cs_cut_t *cut, int column, int row)
{
  return cut->values + ((int64_t)row * cut->width + column) * cut->n_channels;
}
