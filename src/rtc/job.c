#include "rtc/job.h"

#include <string.h>

#include "base/error.h"
#include "rtc/formula.h"

bool cs_job_is_constant(const cs_job_t *job)
{
  for (int k = 0; k < job->stride; k++)
    if (!cs_formula_is_constant(job->formulas[k]))
      return false;
  return true;
}

cs_status_t cs_job_find_values(const cs_job_t *job, int k, int node, const cs_real_t **values, int64_t *stride)
{
  const cs_formula_t *formula = job->formulas[k];
  const cs_node_t *leaf = &formula->nodes[node];
  cs_job_field_t field = {.values = job->points, .stride = 3, .component = (int)(leaf->op - CS_OP_X)};
  if (leaf->op == CS_OP_FIELD) {
    const char *name = formula->text + leaf->name_start;
    const int length = leaf->name_length;
    int f = 0;
    while (f < job->n_fields &&
           (strncmp(job->fields[f].name, name, (size_t)length) != 0 || job->fields[f].name[length]))
      f++;
    CS_REQUIRE(f < job->n_fields, "the formula at %s uses %.*s, which has no values here", formula->place, length,
               name);
    field = job->fields[f];
  }
  *values = field.values ? field.values + field.component : NULL;
  *stride = field.stride;
  return CS_OK;
}
