#include "flow/conditions.h"

#include <stdio.h>
#include <string.h>

#include "base/comm.h"
#include "mesh/mesh.h"

enum { UNASSIGNED = -3, MAX_LISTED = 20 };

static cs_status_t refuse_name(const cs_mesh_t *mesh, const char *place, const char *name)
{
  char list[2048] = "none";
  size_t length = 0;
  for (int b = 0; b < mesh->n_boundaries && b <= MAX_LISTED; b++)
    length += (size_t)snprintf(list + length, sizeof list - length, "%s%.80s", b ? ", " : "",
                               b < MAX_LISTED ? mesh->boundaries[b].name : "...");
  return cs_fail(CS_ERROR_INPUT, "%s: the mesh has no boundary \"%s\"; it has %s", place, name, list);
}

static cs_status_t check_scalars(const cs_flow_setup_t *setup, const cs_flow_condition_t *condition, const char *place)
{
  for (int s = 0; s < setup->n_scalars; s++) {
    const cs_scalar_condition_type_t type = condition->scalars ? condition->scalars[s].type : CS_SCALAR_DEFAULT;
    const char *name = setup->scalars[s].name;
    CS_REQUIRE(type <= CS_SCALAR_EXCHANGE, "the condition on %s at \"%s\" is of no known type", name,
               condition->boundary);
    if (type == CS_SCALAR_DEFAULT && condition->type == CS_INLET)
      return cs_fail(CS_ERROR_INPUT, "%s: inlet \"%s\" needs a value of %s", place, condition->boundary, name);
    if (type > CS_SCALAR_VALUE && setup->scalars[s].diffusivity == 0)
      return cs_fail(CS_ERROR_INPUT, "%s: %s cannot diffuse through \"%s\", for its diffusivity is 0", place, name,
                     condition->boundary);
  }
  return CS_OK;
}

static void assign(const cs_mesh_boundary_t *boundary, int condition, int condition_of_face[])
{
  for (cs_lnum_t k = 0; k < boundary->n_faces; k++)
    condition_of_face[boundary->faces[k]] = condition;
}

static cs_status_t assign_named(const cs_mesh_t *mesh, const cs_flow_condition_t *condition, int index,
                                const char *place, int condition_of_face[])
{
  const cs_mesh_boundary_t *boundary = cs_mesh_boundary(mesh, cs_mesh_find_boundary(mesh, condition->boundary));
  if (!boundary)
    return refuse_name(mesh, place, condition->boundary);
  if (boundary->kind == CS_PATCH_PERIODIC)
    return cs_fail(CS_ERROR_INPUT, "%s: boundary \"%s\" is periodic, and takes no condition", place, boundary->name);
  if (boundary->kind != CS_PATCH_WEDGE && boundary->kind != CS_PATCH_EMPTY)
    assign(boundary, index, condition_of_face);
  else if (condition->type != CS_SYMMETRY && boundary->n_input_faces > 0)
    return cs_fail(CS_ERROR_INPUT, "%s: boundary \"%s\" is %s patch of the mesh, and takes no condition", place,
                   boundary->name, boundary->kind == CS_PATCH_WEDGE ? "a wedge" : "an empty");
  return CS_OK;
}

cs_status_t cs_assign_conditions(const cs_mesh_t *mesh, const cs_flow_setup_t *setup, int condition_of_face[])
{
  int rest = UNASSIGNED;
  for (cs_lnum_t face = 0; face < mesh->n_boundary_faces; face++)
    condition_of_face[face] = UNASSIGNED;
  for (const cs_mesh_boundary_t *b = mesh->boundaries; b < mesh->boundaries + mesh->n_boundaries; b++)
    if (b->kind == CS_PATCH_SYMMETRY || b->kind == CS_PATCH_WEDGE)
      assign(b, b->kind == CS_PATCH_WEDGE ? CS_BY_WEDGE_PATCH : CS_BY_SYMMETRY_PATCH, condition_of_face);

  for (int c = 0; c < setup->n_conditions; c++) {
    const cs_flow_condition_t *condition = &setup->conditions[c];
    const char *place = cs_place_or(condition->place, "conditions");
    CS_REQUIRE(condition->boundary, "condition %d names no boundary", c);
    CS_REQUIRE(condition->type <= CS_SYMMETRY, "the condition at \"%s\" is of no known type", condition->boundary);
    CS_TRY(check_scalars(setup, condition, place));
    if (strcmp(condition->boundary, "*") == 0)
      rest = c;
    else
      CS_TRY(assign_named(mesh, condition, c, place, condition_of_face));
  }

  int left_out = mesh->n_boundaries;
  for (int b = mesh->n_boundaries - 1; b >= 0; b--)
    for (cs_lnum_t k = 0; k < mesh->boundaries[b].n_faces; k++) {
      int *condition = &condition_of_face[mesh->boundaries[b].faces[k]];
      if (*condition == UNASSIGNED && (*condition = rest) == UNASSIGNED)
        left_out = b;
    }
  CS_TRY(cs_allreduce(&left_out, 1, MPI_INT, MPI_MIN));
  if (left_out < mesh->n_boundaries)
    return cs_fail(CS_ERROR_INPUT, "%s: boundary \"%s\" has no condition; give it one, or \"*\" for all the rest",
                   cs_place_or(setup->place, "conditions"), mesh->boundaries[left_out].name);
  return CS_OK;
}
