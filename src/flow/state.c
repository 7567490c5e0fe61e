// The lists of a flow's fields, and of the parts of its state.
#include <stdio.h>
#include <string.h>

#include "flow/flow.h"

// What a flow may have beside its scalars', each of which is a field and up to four parts.
enum { MAX_FIELDS = 8, MAX_PARTS = 40 };

cs_status_t cs_flow_add_part(cs_flow_t *flow, const char *prefix, const char *name, cs_state_support_t support,
                             int stride, cs_real_t *values)
{
  const size_t size = strlen(prefix) + strlen(name) + 1;
  char *whole;
  CS_NEW(&flow->host, whole, size);
  snprintf(whole, size, "%s%s", prefix, name);
  flow->parts[flow->n_parts++] = (cs_state_part_t){whole, support, stride, values};
  return CS_OK;
}

cs_status_t cs_flow_new_part(cs_flow_t *flow, const char *prefix, const char *name, cs_state_support_t support,
                             int stride, cs_real_t **values)
{
  CS_NEW_ZERO(&flow->arena, *values,
              (cs_index_t)stride * (support == CS_ON_CELLS ? flow->grid->n_with_ghosts : flow->grid->n_faces));
  return cs_flow_add_part(flow, prefix, name, support, stride, *values);
}

cs_status_t cs_flow_new_field(cs_flow_t *flow, const char *name, int stride, cs_conditions_t conditions, bool positive,
                              cs_real_t **values)
{
  for (int index = 0; index < flow->n_fields; index++)
    CS_REQUIRE(strcmp(flow->fields[index].name, name) != 0, "two fields are named %s", name);
  CS_TRY(cs_flow_new_part(flow, "field ", name, CS_ON_CELLS, stride, values));
  flow->fields[flow->n_fields++] = (cs_named_field_t){
      name, {.stride = stride, .values = *values, .conditions = conditions}, positive ? 0 : -HUGE_VAL};
  return CS_OK;
}

cs_status_t cs_flow_new_carried(cs_flow_t *flow, cs_carried_t *carried)
{
  CS_TRY(cs_flow_new_field(flow, carried->name, carried->stride, carried->conditions, carried->positive,
                           &carried->values));
  if (flow->steady && carried->convection == CS_CONVECTION_TVD && !flow->grid->geometry.regular)
    CS_TRY(cs_flow_new_part(flow, "limits of ", carried->name, CS_ON_CELLS, carried->stride, &carried->limits.shares));
  if (flow->steady)
    return cs_flow_add_part(flow, "peak range of ", carried->name, CS_ON_ALL, 1, &carried->peak_range);
  return carried->positive
             ? CS_OK
             : cs_flow_new_part(flow, "old field ", carried->name, CS_ON_CELLS, carried->stride, &carried->old);
}

static cs_status_t add_numbers(cs_flow_t *flow)
{
  const struct {
    const char *name;
    double *value;
  } numbers[] = {{"steps", &flow->steps},
                 {"time", &flow->progress.time},
                 {"dt", &flow->progress.dt},
                 {"residual", &flow->progress.residual},
                 {"possible speed", &flow->possible_speed},
                 {"peak speed", &flow->peak_speed},
                 {"energy", &flow->seen.energy},
                 {"flux norm", &flow->seen.flux_norm},
                 {"force", &flow->seen.force},
                 {"speed", &flow->seen.speed},
                 {"acceleration", &flow->seen.acceleration},
                 {"courant rate", &flow->seen.courant_rate},
                 {"frequency", &flow->seen.frequency},
                 {"driving", &flow->seen.driving}};
  for (size_t k = 0; k < sizeof numbers / sizeof *numbers; k++)
    CS_TRY(cs_flow_add_part(flow, "", numbers[k].name, CS_ON_ALL, 1, numbers[k].value));
  return CS_OK;
}

// The gradients that the last step corrected an irregular mesh with, for they tell what it let through the boundary.
static cs_status_t add_gradients(cs_flow_t *flow)
{
  CS_TRY(cs_flow_new_part(flow, "gradient of ", "velocity", CS_ON_CELLS, 9, &flow->velocity.gradient));
  for (cs_carried_t *scalar = flow->scalars; scalar < flow->scalars + flow->n_scalars; scalar++)
    CS_TRY(cs_flow_new_part(flow, "gradient of ", scalar->name, CS_ON_CELLS, 3, &scalar->gradient));
  return cs_flow_new_part(flow, "gradient of ", "pressure", CS_ON_CELLS, 3, &flow->pressure_gradient);
}

cs_status_t cs_flow_make_state(cs_flow_t *flow)
{
  CS_NEW(&flow->host, flow->parts, MAX_PARTS + 4 * (int64_t)flow->n_scalars);
  CS_NEW(&flow->host, flow->fields, MAX_FIELDS + (int64_t)flow->n_scalars);
  CS_TRY(add_numbers(flow));
  CS_TRY(cs_flow_new_carried(flow, &flow->velocity));
  CS_TRY(cs_flow_new_field(flow, "pressure", 1, flow->pressure_conditions, false, &flow->pressure));
  for (int s = 0; s < flow->n_scalars; s++)
    CS_TRY(cs_flow_new_carried(flow, &flow->scalars[s]));
  if (!flow->grid->geometry.regular)
    CS_TRY(add_gradients(flow));
  CS_TRY(cs_flow_new_part(flow, "", "potential", CS_ON_CELLS, 1, &flow->potential));
  CS_TRY(cs_flow_new_part(flow, "", "flux", CS_ON_FACES, 1, &flow->flux));
  CS_TRY(cs_flow_new_part(flow, "", "defect", CS_ON_FACES, 1, &flow->defect));
  if (flow->steady)
    return cs_flow_new_part(flow, "", "pseudo rate", CS_ON_CELLS, 1, &flow->pseudo_rate);
  CS_TRY(cs_flow_new_part(flow, "old ", "flux", CS_ON_FACES, 1, &flow->old_flux));
  return cs_flow_new_part(flow, "old ", "defect", CS_ON_FACES, 1, &flow->old_defect);
}

int cs_flow_n_fields(const cs_flow_t *flow)
{
  return flow->n_fields;
}

cs_flow_field_t cs_flow_field(const cs_flow_t *flow, int index)
{
  if (index < 0 || index >= flow->n_fields)
    return (cs_flow_field_t){0};
  const cs_named_field_t *named = &flow->fields[index];
  return (cs_flow_field_t){named->name, named->field.stride, named->field.values};
}

int cs_flow_state(cs_flow_t *flow, const cs_state_part_t **parts)
{
  *parts = flow->parts;
  return flow->n_parts;
}
