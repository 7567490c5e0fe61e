// Joins boundary faces that are translations of each other. However the pairs are declared, they are matched by
// geometry: faces meet at the rank that looks after their position along a slanting line.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/comm.h"
#include "mesh/build.h"

static const cs_real_t TOLERANCE = 1e-2; // of a face's shortest edge for its centre, and of its area for that
static const cs_real_t SAME_SHIFT = 1e-5;
static const cs_real_3_t SLANT = {0.7236067977, 0.5619517349, 0.4007520161};
enum { BIN_TOLERANCES = 64 };

typedef struct {
  cs_real_3_t centre, area;
  cs_real_t tolerance;
  int rank; // -1 in the answer to a face that has no match
  cs_lnum_t rim;
  bool moved; // by the translation, in search of one that has not
} face_t;

typedef struct {
  const cs_input_t *input;
  const cs_mesh_options_t *options;
  const cs_piece_t *piece;
  cs_links_t *links;
} joining_t;

static cs_status_t add_face(const joining_t *j, cs_lnum_t rim, bool moved, cs_buffer_t *faces)
{
  face_t face = {.tolerance = INFINITY, .rank = cs_rank(), .rim = rim, .moved = moved};
  cs_side_t side;
  cs_get_rim_side(j->piece, &j->links->rims[rim], &side);
  cs_measure_side(j->piece->space, &side, face.area, face.centre);
  cs_real_3_t *points = j->piece->space.points;
  for (int i = 0; i < side.n; i++) {
    const cs_real_t edge = cs_point_distance(points[side.vertices[i]], points[side.vertices[(i + 1) % side.n]]);
    face.tolerance = fmin(face.tolerance, TOLERANCE * edge);
  }
  return cs_buffer_append(faces, &face, sizeof face);
}

static bool faces_match(const face_t *a, const face_t *b)
{
  const cs_real_3_t gap = {a->area[0] + b->area[0], a->area[1] + b->area[1], a->area[2] + b->area[2]};
  return a->moved && !b->moved && cs_point_distance(a->centre, b->centre) <= a->tolerance &&
         cs_point_norm(gap) <= TOLERANCE * cs_point_norm(a->area);
}

// A key that sorts as the number does.
static uint64_t key_of(cs_real_t x)
{
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

static cs_status_t pair_up(cs_lnum_t n, const face_t faces[], face_t partners[])
{
  CS_SCRATCH(scratch, NULL);
  uint64_t *keys;
  cs_lnum_t *order;
  CS_NEW(&scratch, keys, n);
  for (cs_lnum_t i = 0; i < n; i++) {
    keys[i] = key_of(cs_point_dot(faces[i].centre, SLANT));
    partners[i] = (face_t){.rank = -1};
  }
  CS_TRY(cs_sort_places(&scratch, n, keys, &order));
  for (cs_lnum_t i = 0; i < n; i++) {
    const face_t *face = &faces[order[i]];
    const cs_real_t at = cs_point_dot(face->centre, SLANT);
    const uint64_t low = key_of(at - face->tolerance), high = key_of(at + face->tolerance);
    for (cs_lnum_t k = cs_block_owner(keys, n, low - 1); face->moved && k < n && keys[k] <= high; k++)
      if (partners[order[k]].rank < 0 && faces_match(face, &faces[order[k]])) {
        partners[order[k]] = *face;
        partners[order[i]] = faces[order[k]];
        break;
      }
  }
  return CS_OK;
}

static int home_of(cs_real_t at, cs_real_t bin)
{
  return cs_home_rank(cs_mix(key_of(floor(at / bin) + 0.0)), cs_n_ranks());
}

// Lists each face for the rank of its bin, and a moved one that is near the edge for the next bin's too.
static cs_status_t address_faces(const cs_buffer_t *faces, const cs_real_t shift[3], cs_buffer_t *sent,
                                 cs_buffer_t *ranks)
{
  const face_t *all = faces->data;
  cs_real_t bin = 1e-100;
  for (cs_lnum_t i = 0; i < CS_COUNT(*faces, face_t); i++)
    bin = fmax(bin, BIN_TOLERANCES * all[i].tolerance);
  CS_TRY(cs_allreduce(&bin, 1, MPI_DOUBLE, MPI_MAX));
  for (cs_lnum_t i = 0; i < CS_COUNT(*faces, face_t); i++) {
    face_t face = all[i];
    for (int a = 0; a < 3 && face.moved; a++)
      face.centre[a] += shift[a];
    const cs_real_t at = cs_point_dot(face.centre, SLANT), reach = face.moved ? face.tolerance : 0;
    const int homes[2] = {home_of(at - reach, bin), home_of(at + reach, bin)};
    for (int k = 0; k < 1 + (homes[0] != homes[1]); k++) {
      CS_APPEND(sent, face);
      CS_APPEND(ranks, homes[k]);
    }
  }
  return CS_OK;
}

// Joins each face that is to be moved to the one that the shift brings it onto, if there is one.
static cs_status_t join_faces(const joining_t *j, const cs_buffer_t *faces, const cs_real_t shift[3])
{
  CS_SCRATCH(scratch, NULL);
  CS_BUFFER(sent);
  CS_BUFFER(ranks);
  cs_route_t route;
  face_t *received, *answers, *partners;
  CS_TRY(address_faces(faces, shift, &sent, &ranks));
  CS_TRY(cs_route_plan(&scratch, CS_COUNT(ranks, int), ranks.data, &route));
  CS_NEW(&scratch, received, route.n_received);
  CS_NEW(&scratch, answers, route.n_received);
  CS_NEW(&scratch, partners, route.n_sent);
  CS_TRY(cs_route_send(&route, sizeof *received, sent.data, received));
  CS_TRY(pair_up(route.n_received, received, answers));
  CS_TRY(cs_route_reply(&route, sizeof *answers, answers, partners));
  for (cs_lnum_t i = 0; i < route.n_sent; i++) {
    cs_rim_t *rim = &j->links->rims[((const face_t *)sent.data)[i].rim];
    if (partners[i].rank < 0)
      continue;
    if (rim->rank >= 0)
      return cs_fail(CS_ERROR_INPUT, "%s: the periodic face at " CS_AT " has two images", j->input->name,
                     CS_XYZ(partners[i].centre));
    rim->rank = partners[i].rank;
    rim->other = partners[i].rim;
    rim->periodic = true;
  }
  return CS_OK;
}

// Adds the faces of a patch that are still on the boundary, and finds the middle of their bounds.
static cs_status_t add_patch(const joining_t *j, int patch, bool moved, cs_buffer_t *faces, cs_real_t middle[3])
{
  CS_BUFFER(centres);
  CS_ID_INDEX(rims);
  const cs_member_t *members = j->links->members.data;
  for (cs_lnum_t i = 0, number; i < CS_COUNT(j->links->members, cs_member_t); i++)
    if (members[i].patch == patch && j->links->rims[members[i].rim].rank < 0)
      CS_TRY(cs_id_index_add(&rims, (cs_gnum_t)members[i].rim, &number));
  for (cs_lnum_t i = 0; i < rims.n; i++) {
    CS_TRY(add_face(j, (cs_lnum_t)rims.ids[i], moved, faces));
    CS_APPEND(&centres, ((const face_t *)faces->data)[CS_COUNT(*faces, face_t) - 1].centre);
  }
  cs_real_3_t min, max;
  CS_TRY(cs_find_bounds(rims.n, centres.data, min, max));
  for (int a = 0; a < 3; a++)
    middle[a] = min[a] <= max[a] ? (min[a] + max[a]) / 2 : 0;
  return CS_OK;
}

// Two patches that are translations of each other face opposite ways, whether or not their faces match.
static cs_status_t fail_unmatched(const joining_t *j, const int patches[2], const cs_buffer_t *faces)
{
  const face_t *all = faces->data, *lone = NULL;
  cs_real_t sums[4] = {0};
  for (cs_lnum_t i = 0; i < CS_COUNT(*faces, face_t); i++) {
    for (int a = 0; a < 3; a++)
      sums[a] += all[i].area[a];
    sums[3] += cs_point_norm(all[i].area);
    lone = j->links->rims[all[i].rim].rank < 0 ? &all[i] : lone;
  }
  CS_TRY(cs_allreduce(sums, 4, MPI_DOUBLE, MPI_SUM));
  if (!lone)
    return CS_OK;
  const char *first = cs_input_patch(j->input, patches[0])->name, *second = cs_input_patch(j->input, patches[1])->name;
  if (cs_point_norm(sums) > TOLERANCE / 4 * sums[3])
    return cs_fail(CS_ERROR_INPUT,
                   "%s: the periodic boundaries \"%s\" and \"%s\" are not translations of each other; rotational "
                   "periodicity is not supported",
                   j->input->name, first, second);
  return cs_fail(CS_ERROR_INPUT,
                 "%s: the periodic boundaries \"%s\" and \"%s\" do not match face for face, as at " CS_AT
                 "; non-conformal interfaces are not supported, so mesh both alike",
                 j->input->name, first, second, CS_XYZ(lone->centre));
}

static cs_status_t join_patches(const joining_t *j, const int patches[2])
{
  CS_BUFFER(faces);
  cs_real_3_t from, to, shift;
  CS_TRY(add_patch(j, patches[0], true, &faces, from));
  CS_TRY(add_patch(j, patches[1], false, &faces, to));
  cs_point_subtract(to, from, shift);
  CS_TRY(join_faces(j, &faces, shift));
  return j->options->inspect ? CS_OK : fail_unmatched(j, patches, &faces);
}

static cs_status_t find_named_patch(const cs_input_t *input, const char *name, int *patch)
{
  CS_REQUIRE(name, "a periodic boundary's name is NULL");
  *patch = cs_input_find_patch(input, name);
  if (cs_patch_is_empty(input, *patch))
    return cs_fail(CS_ERROR_INPUT, "%s: the empty patch \"%s\" cannot be periodic", input->name, name);
  if (*patch >= 0)
    return CS_OK;
  char names[1024] = "none";
  for (int p = 0, n = 0; p < CS_COUNT(input->patches, cs_patch_t) && n < (int)sizeof names; p++)
    n += snprintf(names + n, sizeof names - (size_t)n, "%s%s", p ? ", " : "", cs_input_patch(input, p)->name);
  return cs_fail(CS_ERROR_INPUT, "%s: the mesh has no boundary \"%s\" to make periodic; it has %s", input->name, name,
                 names);
}

static cs_status_t join_named_pairs(const joining_t *j)
{
  const char *const *names = j->options->periodic;
  for (int pair = 0; pair < j->options->n_periodic; pair++, names += 2) {
    int patches[2];
    CS_TRY(find_named_patch(j->input, names[0], &patches[0]));
    CS_TRY(find_named_patch(j->input, names[1], &patches[1]));
    if (patches[0] == patches[1])
      return cs_fail(CS_ERROR_INPUT, "%s: the boundary \"%s\" cannot be periodic with itself", j->input->name,
                     names[0]);
    CS_TRY(join_patches(j, patches));
  }
  return CS_OK;
}

static cs_status_t join_declared_pairs(const joining_t *j)
{
  for (int p = 0; p < CS_COUNT(j->input->patches, cs_patch_t); p++) {
    const cs_patch_t *patch = cs_input_patch(j->input, p);
    if ((patch->rotational || patch->non_conformal) && !j->options->inspect)
      return cs_fail(CS_ERROR_INPUT, "%s: the patch \"%s\" needs %s, which is not supported", j->input->name,
                     patch->name, patch->non_conformal ? "a non-conformal interface" : "rotational periodicity");
    if (patch->kind == CS_PATCH_PERIODIC && patch->partner >= p)
      CS_TRY(join_patches(j, (int[]){p, patch->partner}));
  }
  return CS_OK;
}

// Lists the rims on the boundary whose vertices are all in the directory.
static cs_status_t find_rims_in(const joining_t *j, const cs_directory_t *vertices, cs_buffer_t *rims)
{
  CS_SCRATCH(scratch, NULL);
  cs_real_3_t *found;
  CS_NEW(&scratch, found, j->piece->n_vertices);
  CS_TRY(cs_directory_find(vertices, j->piece->n_vertices, j->piece->vertex_ids, found));
  for (cs_lnum_t r = 0; r < j->links->n_rims; r++) {
    cs_side_t side;
    cs_get_rim_side(j->piece, &j->links->rims[r], &side);
    bool all = j->links->rims[r].rank < 0;
    for (int i = 0; i < side.n; i++)
      all &= !isnan(found[side.vertices[i]][0]);
    if (all)
      CS_APPEND(rims, r);
  }
  return CS_OK;
}

static cs_status_t join_images(const joining_t *j, const cs_images_t *images)
{
  CS_BUFFER(rims);
  CS_TRY(find_rims_in(j, &images->shifted, &rims));
  for (int t = 0; t < CS_COUNT(images->translations, cs_real_3_t); t++) {
    CS_BUFFER(faces);
    for (cs_lnum_t i = 0; i < CS_COUNT(rims, cs_lnum_t); i++) {
      const cs_lnum_t r = ((const cs_lnum_t *)rims.data)[i];
      for (int moved = 0; moved < 2 && j->links->rims[r].rank < 0; moved++)
        CS_TRY(add_face(j, r, moved, &faces));
    }
    CS_TRY(join_faces(j, &faces, ((cs_real_3_t *)images->translations.data)[t]));
  }

  rims.size = 0;
  CS_TRY(find_rims_in(j, &images->turned, &rims));
  if (rims.size == 0 || j->options->inspect)
    return CS_OK;
  const cs_rim_t *rim = &j->links->rims[*(const cs_lnum_t *)rims.data];
  return cs_fail(CS_ERROR_INPUT,
                 "%s: $Periodic maps the boundary \"%s\", near " CS_AT
                 ", by more than a translation; rotational periodicity is not supported, but ignore_file_periodicity "
                 "leaves it a boundary",
                 j->input->name, rim->patch < 0 ? "unnamed" : cs_input_patch(j->input, rim->patch)->name,
                 CS_XYZ(j->piece->centres[rim->cell]));
}

cs_status_t cs_join_periodic(const cs_input_t *input, const cs_images_t *images, const cs_mesh_options_t *options,
                             const cs_piece_t *piece, cs_links_t *links)
{
  const joining_t j = {input, options, piece, links};
  CS_TRY(join_named_pairs(&j));
  if (options->ignore_file_periodicity)
    return CS_OK;
  CS_TRY(join_declared_pairs(&j));
  return input->n_twin_sets > 0 ? join_images(&j, images) : CS_OK;
}

// The least, along each axis, of the steps from a vertex to its twin and of the steps back.
typedef struct {
  cs_real_3_t forth, back;
} steps_t;

static cs_status_t measure_twins(const cs_input_t *input, const cs_directory_t *vertices, steps_t steps[])
{
  CS_SCRATCH(scratch, NULL);
  const cs_twins_t *twins = input->twins.data;
  const cs_lnum_t n = CS_COUNT(input->twins, cs_twins_t);
  cs_gnum_t(*ids)[2];
  cs_real_3_t(*points)[2];
  CS_NEW(&scratch, ids, n);
  CS_NEW(&scratch, points, n);
  for (cs_lnum_t i = 0; i < n; i++)
    memcpy(ids[i], twins[i].ids, sizeof *ids);
  CS_TRY(cs_directory_find(vertices, 2 * n, *ids, *points));
  for (int s = 0; s < input->n_twin_sets; s++)
    steps[s] = (steps_t){{INFINITY, INFINITY, INFINITY}, {INFINITY, INFINITY, INFINITY}};
  for (cs_lnum_t i = 0; i < n; i++)
    for (int a = 0; a < 3; a++) { // fmin passes over twins of which the file has left one out
      steps_t *set = &steps[twins[i].set];
      set->forth[a] = fmin(set->forth[a], points[i][1][a] - points[i][0][a]);
      set->back[a] = fmin(set->back[a], points[i][0][a] - points[i][1][a]);
    }
  return cs_allreduce(steps, 6 * input->n_twin_sets, MPI_DOUBLE, MPI_MIN);
}

static bool is_translation(const steps_t *steps)
{
  const cs_real_3_t spread = {steps->forth[0] + steps->back[0], steps->forth[1] + steps->back[1],
                              steps->forth[2] + steps->back[2]};
  return cs_point_norm(spread) <= SAME_SHIFT * cs_point_norm(steps->forth);
}

static cs_status_t add_translation(const steps_t *steps, cs_buffer_t *translations)
{
  const cs_real_t length = cs_point_norm(steps->forth);
  bool is_new = length > 0 && isfinite(length);
  for (int t = 0; t < CS_COUNT(*translations, cs_real_3_t) && is_new; t++) {
    const cs_real_t *known = ((cs_real_3_t *)translations->data)[t];
    is_new = fmin(cs_point_distance(known, steps->forth), cs_point_distance(known, steps->back)) > SAME_SHIFT * length;
  }
  return is_new ? cs_buffer_append(translations, steps->forth, sizeof steps->forth) : CS_OK;
}

cs_status_t cs_images_create(const cs_input_t *input, const cs_directory_t *vertices, cs_images_t *images)
{
  CS_SCRATCH(scratch, NULL);
  CS_BUFFER(shifted);
  CS_BUFFER(turned);
  steps_t *steps;
  CS_NEW(&scratch, steps, input->n_twin_sets);
  CS_TRY(measure_twins(input, vertices, steps));
  for (int s = 0; s < input->n_twin_sets; s++)
    if (is_translation(&steps[s]))
      CS_TRY(add_translation(&steps[s], &images->translations));
  const cs_twins_t *twins = input->twins.data;
  for (cs_lnum_t i = 0; i < CS_COUNT(input->twins, cs_twins_t); i++) {
    const cs_vertex_t both[2] = {{.id = twins[i].ids[0]}, {.id = twins[i].ids[1]}};
    CS_APPEND(is_translation(&steps[twins[i].set]) ? &shifted : &turned, both);
  }
  CS_TRY(cs_directory_fill(&images->shifted, input->name, &shifted));
  return cs_directory_fill(&images->turned, input->name, &turned);
}

void cs_images_clear(cs_images_t *images)
{
  cs_buffer_clear(&images->translations);
  cs_directory_clear(&images->shifted);
  cs_directory_clear(&images->turned);
}
