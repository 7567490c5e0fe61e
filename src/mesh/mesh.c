// The public calls that make a mesh, and look into one.
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/comm.h"
#include "base/object.h"
#include "mesh/build.h"

static const cs_real_t PLANAR = 1e-6; // a 2-D mesh's depth over its size, or a face's lean along an unused axis

// Counts the cells, and checks that there is room for them, which a file's header need not have told.
static cs_status_t count(const cs_input_t *input, const cs_piece_t *piece, cs_mesh_t *mesh)
{
  const cs_lnum_t n = piece->n_cells;
  cs_mesh_size_t size = {.n_cells = n, .n_sides = piece->side_start[n], .n_words = piece->list_start[n]};
  for (cs_lnum_t s = 0; piece->side_patches && s < piece->side_start[n]; s++)
    size.n_sides -= cs_patch_is_empty(input, piece->side_patches[s]);
  CS_TRY(cs_allreduce(&size, sizeof size / sizeof(double), MPI_DOUBLE, MPI_SUM));
  mesh->n_global_cells = (cs_gnum_t)size.n_cells;
  if (mesh->n_global_cells == 0)
    return cs_fail(CS_ERROR_INPUT, "%s: the mesh has no cells", input->name);
  return cs_room_require(&input->room, input->name, size);
}

// Finds the bounds, and the plane of a 2-D mesh.
static cs_status_t survey(const cs_input_t *input, cs_piece_t *piece, cs_mesh_t *mesh)
{
  mesh->dimension = input->dimension;
  CS_TRY(cs_find_bounds(piece->n_vertices, piece->space.points, mesh->min, mesh->max));
  piece->space.across = -1;
  if (mesh->dimension == 3)
    return CS_OK;

  cs_real_3_t size;
  cs_point_subtract(mesh->max, mesh->min, size);
  int across = 2;
  for (int a = 1; a >= 0; a--)
    across = size[a] < size[across] ? a : across;
  if (size[across] > PLANAR * cs_point_norm(size))
    return cs_fail(
        CS_ERROR_INPUT,
        "%s: the mesh is a surface that is not in a plane of constant x, y or z; if it bounds a volume, mesh "
        "that too, and put it in a physical group",
        input->name);
  for (cs_lnum_t v = 0; v < piece->n_vertices; v++)
    piece->space.points[v][across] = mesh->min[across];
  mesh->max[across] = mesh->min[across];
  mesh->unused_axis[across] = true;
  piece->space.across = across;
  return CS_OK;
}

// Refuses what can be reported on, but not solved on.
static cs_status_t check_usable(const cs_input_t *input, const cs_mesh_t *mesh)
{
  cs_gnum_t n_inverted = (cs_gnum_t)mesh->n_inverted;
  CS_TRY(cs_allreduce(&n_inverted, 1, MPI_UINT64_T, MPI_SUM));
  if (mesh->n_inverted > 0)
    return cs_fail(CS_ERROR_INPUT,
                   "%s: cell %" PRIu64 ", near " CS_AT
                   ", is inverted: inside out, or overlapping its neighbours; the mesh has %" PRIu64 " such",
                   input->name, mesh->cell_ids[mesh->inverted[0]], CS_XYZ(mesh->cell_centres[mesh->inverted[0]]),
                   n_inverted);
  CS_TRY(cs_agree(CS_OK));
  for (int a = 0; a < 3; a++)
    for (cs_lnum_t f = 0; mesh->dimension == 3 && mesh->unused_axis[a] && f < mesh->n_faces; f++)
      if (fabs(mesh->face_areas[f][a]) > sqrt(PLANAR) * cs_point_norm(mesh->face_areas[f]))
        return cs_fail(
            CS_ERROR_INPUT,
            "%s: empty patches lie across %c, but the mesh is not one straight layer between them, as at " CS_AT
            "; give them another type",
            input->name, 'x' + a, CS_XYZ(mesh->face_centres[f]));
  return CS_OK;
}

static cs_status_t build(cs_input_t *input, const cs_images_t *images, cs_piece_t *piece,
                         const cs_mesh_options_t *options, cs_mesh_t *mesh)
{
  CS_LINKS(links);
  CS_TRY(count(input, piece, mesh));
  CS_TRY(survey(input, piece, mesh));
  CS_TRY(cs_partition(input, options->partition, piece));
  CS_TRY(cs_piece_measure(input, piece));
  CS_TRY(cs_links_create(input, piece, &links));
  CS_TRY(cs_join_periodic(input, images, options, piece, &links));
  CS_TRY(cs_find_empty_axes(input, piece, &links, mesh));

  const int across = piece->space.across;
  cs_lnum_t *rim_faces;
  CS_NEW(&links.arena, rim_faces, links.n_rims);
  CS_TRY(cs_assemble(input, piece, &links, rim_faces, mesh));
  CS_TRY(cs_measure_faces(input, &links, rim_faces, (cs_space_t){mesh->vertices, across}, mesh));
  CS_TRY(cs_list_boundaries(input, &links, rim_faces, mesh));
  return options->inspect ? CS_OK : check_usable(input, mesh);
}

static cs_status_t build_from_input(cs_input_t *input, const cs_mesh_options_t *options, cs_mesh_t *mesh)
{
  CS_DIRECTORY(vertices);
  CS_IMAGES(images);
  CS_PIECE(piece);
  CS_TRY(cs_directory_fill(&vertices, input->name, &input->vertices));
  cs_buffer_clear(&input->vertices);
  CS_TRY(cs_images_create(input, &vertices, &images));
  CS_TRY(cs_piece_from_input(input, &vertices, &piece));
  cs_directory_clear(&vertices);
  return build(input, &images, &piece, options, mesh);
}

typedef cs_status_t maker_t(const void *source, cs_input_t *input, const cs_mesh_options_t *options, cs_mesh_t *mesh);

static cs_status_t make_box(const void *box, cs_input_t *input, const cs_mesh_options_t *options, cs_mesh_t *mesh)
{
  CS_PIECE(piece);
  cs_mesh_options_t own = *options;
  own.ignore_file_periodicity = false;
  CS_TRY(cs_piece_from_box(box, input, &piece));
  return build(input, NULL, &piece, &own, mesh);
}

static cs_status_t make_from_arrays(const void *arrays, cs_input_t *input, const cs_mesh_options_t *options,
                                    cs_mesh_t *mesh)
{
  CS_TRY(cs_read_arrays(arrays, input));
  return build_from_input(input, options, mesh);
}

static cs_status_t make_from_file(const void *path, cs_input_t *input, const cs_mesh_options_t *options,
                                  cs_mesh_t *mesh)
{
  CS_REQUIRE(path, "path is NULL");
  struct stat file;
  bool is_folder = cs_rank() == 0 && stat(path, &file) == 0 && S_ISDIR(file.st_mode);
  CS_TRY(cs_broadcast(&is_folder, sizeof is_folder, 0));
  CS_TRY(is_folder ? cs_read_foam(path, input) : cs_read_gmsh(path, input));
  return build_from_input(input, options, mesh);
}

static cs_status_t make(maker_t *maker, const void *source, const cs_mesh_options_t *options, cs_mesh_t **mesh)
{
  static const cs_mesh_options_t defaults = {0};
  options = options ? options : &defaults;
  CS_REQUIRE((unsigned)options->partition <= CS_PARTITION_GRAPH, "%d is not a partition", (int)options->partition);
  CS_REQUIRE(options->n_periodic == 0 || (options->n_periodic > 0 && options->periodic),
             "n_periodic is negative, or periodic is NULL");
  CS_NEW_OBJECT(*mesh);
  CS_INPUT(input);
  CS_TRY(cs_room_measure(options, &input.room));
  return maker(source, &input, options, *mesh);
}

cs_status_t cs_mesh_create_box(const cs_box_t *box, const cs_mesh_options_t *options, cs_mesh_t **mesh)
{
  CS_CREATE(mesh, cs_mesh_destroy, make(make_box, box, options, mesh));
}

cs_status_t cs_mesh_read(const char *path, const cs_mesh_options_t *options, cs_mesh_t **mesh)
{
  CS_CREATE(mesh, cs_mesh_destroy, make(make_from_file, path, options, mesh));
}

cs_status_t cs_mesh_create(const cs_mesh_arrays_t *arrays, const cs_mesh_options_t *options, cs_mesh_t **mesh)
{
  CS_CREATE(mesh, cs_mesh_destroy, make(make_from_arrays, arrays, options, mesh));
}

void cs_mesh_destroy(cs_mesh_t *mesh)
{
  if (mesh)
    cs_arena_clear(&mesh->arena);
  free(mesh);
}

int cs_mesh_dimension(const cs_mesh_t *mesh)
{
  return mesh->dimension;
}

bool cs_mesh_uses_axis(const cs_mesh_t *mesh, int axis)
{
  return axis >= 0 && axis < 3 && !mesh->unused_axis[axis];
}

cs_lnum_t cs_mesh_n_cells(const cs_mesh_t *mesh)
{
  return mesh->n_cells;
}

cs_lnum_t cs_mesh_n_cells_with_ghosts(const cs_mesh_t *mesh)
{
  return mesh->n_cells + mesh->n_ghosts;
}

cs_gnum_t cs_mesh_n_global_cells(const cs_mesh_t *mesh)
{
  return mesh->n_global_cells;
}

const cs_real_3_t *cs_mesh_cell_centres(const cs_mesh_t *mesh)
{
  return (const cs_real_3_t *)mesh->cell_centres;
}

const cs_real_t *cs_mesh_cell_volumes(const cs_mesh_t *mesh)
{
  return mesh->cell_volumes;
}

const cs_gnum_t *cs_mesh_cell_ids(const cs_mesh_t *mesh)
{
  return mesh->cell_ids;
}

cs_lnum_t cs_mesh_n_boundary_faces(const cs_mesh_t *mesh)
{
  return mesh->n_boundary_faces;
}

const cs_real_3_t *cs_mesh_boundary_face_centres(const cs_mesh_t *mesh)
{
  return (const cs_real_3_t *)mesh->face_centres + mesh->n_interior_faces;
}

const cs_real_3_t *cs_mesh_boundary_face_areas(const cs_mesh_t *mesh)
{
  return (const cs_real_3_t *)mesh->face_areas + mesh->n_interior_faces;
}

int cs_mesh_n_boundaries(const cs_mesh_t *mesh)
{
  return mesh->n_boundaries;
}

const cs_mesh_boundary_t *cs_mesh_boundary(const cs_mesh_t *mesh, int index)
{
  return index >= 0 && index < mesh->n_boundaries ? &mesh->boundaries[index] : NULL;
}

int cs_mesh_find_boundary(const cs_mesh_t *mesh, const char *name)
{
  for (int b = 0; b < mesh->n_boundaries; b++)
    if (!strcmp(mesh->boundaries[b].name, name))
      return b;
  return -1;
}
