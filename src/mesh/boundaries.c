// Turns an input's patches into a mesh's boundaries.
#include <string.h>

#include "base/comm.h"
#include "mesh/build.h"

static const cs_real_t ALONG_AXIS = 0.999; // a cosine

cs_status_t cs_find_empty_axes(const cs_input_t *input, const cs_piece_t *piece, const cs_links_t *links,
                               cs_mesh_t *mesh)
{
  for (const cs_rim_t *rim = links->rims; rim < links->rims + links->n_rims; rim++) {
    if (!cs_patch_is_empty(input, rim->patch))
      continue;
    cs_side_t side;
    cs_real_3_t area, centre;
    cs_get_rim_side(piece, rim, &side);
    cs_measure_side(piece->space, &side, area, centre);
    const cs_real_t size = cs_point_norm(area);
    if (size * cs_point_distance(centre, piece->centres[rim->cell]) < 1e-9 * fabs(piece->volumes[rim->cell]))
      continue; // it lies along the axis of a wedge
    int axis = 0;
    while (axis < 3 && fabs(area[axis]) < ALONG_AXIS * size)
      axis++;
    if (axis == 3)
      return cs_fail(CS_ERROR_INPUT,
                     "%s: the empty patch \"%s\" is not normal to an axis at " CS_AT "; give it another type",
                     input->name, cs_input_patch(input, rim->patch)->name, CS_XYZ(centre));
    mesh->unused_axis[axis] = true;
  }
  return cs_allreduce(mesh->unused_axis, 3, MPI_C_BOOL, MPI_LOR);
}

static bool is_input_boundary(const cs_rim_t *rim)
{
  return rim->rank < 0 || rim->periodic;
}

// Makes the last patch that of the faces that are in no other.
static cs_status_t add_unnamed(cs_input_t *input, cs_links_t *links)
{
  char name[CS_MAX_NAME] = "unnamed";
  for (size_t n = strlen(name); cs_input_find_patch(input, name) >= 0 && n + 1 < sizeof name; n++)
    name[n] = '_';
  const int patch = CS_COUNT(input->patches, cs_patch_t);
  for (cs_lnum_t r = 0; r < links->n_rims; r++)
    if (links->rims[r].patch < 0 && is_input_boundary(&links->rims[r]))
      CS_TRY(cs_buffer_append(&links->members, &(cs_member_t){r, patch}, sizeof(cs_member_t)));
  return cs_input_add_patch(input, name);
}

typedef struct {
  cs_gnum_t n_input_faces, n_faces;
} tally_t;

// Lists the boundary faces patch after patch, each once in a patch, and counts them.
static cs_status_t sort_members(const cs_links_t *links, const cs_lnum_t rim_faces[], cs_mesh_t *mesh,
                                cs_lnum_t faces[], tally_t tallies[])
{
  CS_SCRATCH(scratch, NULL);
  const cs_member_t *members = links->members.data;
  const cs_lnum_t n = CS_COUNT(links->members, cs_member_t);
  uint64_t *keys;
  CS_NEW(&scratch, keys, n);
  for (cs_lnum_t i = 0; i < n; i++) { // a rim that has no boundary face stands for itself, as a negative number
    const cs_lnum_t r = members[i].rim;
    const bool kept = links->rims[r].rank < 0 && rim_faces[r] != CS_NO_FACE;
    keys[i] = (uint64_t)members[i].patch << 32 | (uint32_t)(kept ? rim_faces[r] - mesh->n_interior_faces : ~r);
  }
  CS_TRY(cs_sort_by_key(n, keys, NULL));
  for (cs_lnum_t i = 0; i < n; i++) {
    if (i > 0 && keys[i] == keys[i - 1])
      continue;
    tallies[keys[i] >> 32].n_input_faces++;
    if ((cs_lnum_t)keys[i] >= 0) {
      tallies[keys[i] >> 32].n_faces++;
      *faces++ = (cs_lnum_t)keys[i];
    }
  }
  return CS_OK;
}

static cs_patch_kind_t kind_of(const cs_patch_t *patch, tally_t tally)
{
  if (patch->kind != CS_PATCH_EMPTY && tally.n_faces == 0 && tally.n_input_faces > 0)
    return CS_PATCH_PERIODIC;
  return patch->kind == CS_PATCH_PERIODIC ? CS_PATCH_PLAIN : patch->kind;
}

cs_status_t cs_list_boundaries(cs_input_t *input, cs_links_t *links, const cs_lnum_t rim_faces[], cs_mesh_t *mesh)
{
  CS_SCRATCH(scratch, NULL);
  CS_TRY(add_unnamed(input, links));
  const int n_patches = CS_COUNT(input->patches, cs_patch_t);
  tally_t *own, *all;
  cs_lnum_t *faces;
  CS_NEW_ZERO(&scratch, own, n_patches);
  CS_NEW(&mesh->arena, faces, CS_COUNT(links->members, cs_member_t));
  CS_TRY(sort_members(links, rim_faces, mesh, faces, own));
  CS_NEW_COPY(&scratch, all, n_patches, own);
  CS_TRY(cs_allreduce(all, 2 * n_patches, MPI_UINT64_T, MPI_SUM));

  CS_NEW(&mesh->arena, mesh->boundaries, n_patches);
  for (int p = 0; p < n_patches; faces += own[p++].n_faces) {
    if (all[p].n_input_faces == 0 && (!input->declared || p == n_patches - 1))
      continue;
    const cs_patch_t *patch = cs_input_patch(input, p);
    char *name;
    CS_NEW_COPY(&mesh->arena, name, strlen(patch->name) + 1, patch->name);
    mesh->boundaries[mesh->n_boundaries++] = (cs_mesh_boundary_t){
        name, kind_of(patch, all[p]), all[p].n_faces, all[p].n_input_faces, (cs_lnum_t)own[p].n_faces, faces};
  }
  for (cs_lnum_t r = 0; r < links->n_rims; r++)
    mesh->n_input_boundary_faces += is_input_boundary(&links->rims[r]);
  return cs_allreduce(&mesh->n_input_boundary_faces, 1, MPI_UINT64_T, MPI_SUM);
}
