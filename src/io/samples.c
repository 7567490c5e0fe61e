#include "io/samples.h"

#include <stdio.h>

int cs_samples_n_components(const cs_samples_t *samples)
{
  return samples->n_components;
}

const char *cs_samples_component_name(const cs_samples_t *samples, int component)
{
  return samples->components[component].name;
}

const double *cs_sample(const cs_point_samples_t *set, int point, int component)
{
  const cs_component_t *c = &set->components[component];
  return set->values + (int64_t)(component - c->index) * set->points->n + (int64_t)point * c->stride + c->index;
}

static cs_status_t name_components(cs_samples_t *samples)
{
  static const char *const symbols[] = {CS_FIELD_SYMBOLS}, *const of_vector[] = {"_x", "_y", "_z"};
  static const char *const of_tensor[] = {"_xx", "_yy", "_zz", "_xy", "_yz", "_xz"};
  CS_NEW(&samples->arena, samples->components, 6 * (int64_t)cs_flow_n_fields(samples->flow));
  for (int i = 0; i < cs_flow_n_fields(samples->flow); i++) {
    const cs_flow_field_t field = cs_flow_field(samples->flow, i);
    for (int k = 0; k < field.stride; k++, samples->n_components++) {
      cs_component_t *component = &samples->components[samples->n_components];
      *component = (cs_component_t){.stride = field.stride, .index = k};
      if (i < CS_FLOW_FIRST_SCALAR)
        snprintf(component->name, sizeof component->name, "%s", symbols[samples->n_components]);
      else
        snprintf(component->name, sizeof component->name, "%s%s", field.name,
                 field.stride == 1   ? ""
                 : field.stride == 3 ? of_vector[k]
                                     : of_tensor[k]);
    }
  }
  return CS_OK;
}

static cs_status_t prepare_points(cs_samples_t *samples, const cs_points_t *points, cs_point_samples_t *set)
{
  set->points = points;
  set->components = samples->components;
  if (points->n == 0)
    return CS_OK;
  CS_NEW(&samples->arena, set->values, (int64_t)points->n * cs_samples_n_components(samples));
  CS_TRY(cs_agree(CS_OK));
  return cs_probes_create(samples->flow, points->n, (const cs_real_3_t *)points->points, points->places, &set->probes);
}

static void want(cs_samples_t *samples, const cs_boundary_list_t *list)
{
  for (int i = 0; i < list->n; i++)
    samples->wanted[list->boundaries[i]] = true;
}

cs_status_t cs_samples_prepare(cs_samples_t *samples, const cs_case_t *c, cs_flow_t *flow)
{
  const int64_t n_boundaries = cs_mesh_n_boundaries(c->reader.mesh);
  samples->c = c;
  samples->flow = flow;
  CS_NEW_ZERO(&samples->arena, samples->wanted, n_boundaries);
  CS_NEW_ZERO(&samples->arena, samples->loads, n_boundaries);
  CS_NEW(&samples->arena, samples->transfers, n_boundaries * c->flow.n_scalars);
  CS_TRY(name_components(samples));
  want(samples, &c->output.forces);
  want(samples, &c->output.flow_rates);
  want(samples, &c->output.fluxes);
  CS_TRY(prepare_points(samples, &c->output.probes, &samples->probes));
  return prepare_points(samples, &c->output.line_points, &samples->lines);
}

static cs_status_t sample_points(const cs_samples_t *samples, const cs_point_samples_t *set)
{
  double *values = set->values;
  for (int field = 0; set->probes && field < cs_flow_n_fields(samples->flow); field++) {
    CS_TRY(cs_probes_sample(set->probes, field, values));
    values += (int64_t)cs_flow_field(samples->flow, field).stride * set->points->n;
  }
  return CS_OK;
}

cs_status_t cs_samples_take(cs_samples_t *samples, bool all)
{
  const cs_case_t *c = samples->c;
  if (c->output.forces.n + c->output.flow_rates.n + c->output.fluxes.n > 0)
    CS_TRY(cs_flow_measure(samples->flow, samples->wanted, samples->loads,
                           c->output.fluxes.n > 0 ? samples->transfers : NULL));
  if (all || c->output.probe_history)
    CS_TRY(sample_points(samples, &samples->probes));
  return all ? sample_points(samples, &samples->lines) : CS_OK;
}

void cs_samples_clear(cs_samples_t *samples)
{
  cs_probes_destroy(samples->probes.probes);
  cs_probes_destroy(samples->lines.probes);
  cs_arena_clear(&samples->arena);
}
