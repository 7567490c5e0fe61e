// Reads Gmsh's formats 2.2 and 4.1, as text or binary. The elements of the highest dimension are the cells, and the
// physical groups of the dimension below are the patches.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/comm.h"
#include "mesh/deal.h"
#include "mesh/gmsh_groups.h"
#include "mesh/gmsh_tally.h"
#include "mesh/gmsh_types.h"
#include "mesh/shape.h"

enum { NODES, LINES, SURFACES, VOLUMES, TWINS, N_HANDS }; // elements are dealt by their dimension
enum { MAX_TWIN_SETS = 1 << 16 };
#define REPEAT UINT64_MAX // the id of an element that is listed again, for another group

typedef union {
  cs_element_t element;
  char room[sizeof(cs_element_t) + CS_MAX_CORNERS * sizeof(int64_t)];
} record_t;

typedef struct {
  cs_input_t *input;
  cs_dealer_t *dealer;
  cs_scan_t scan;
  int version;                       // 2 or 4, once it is known
  int int_size, tag_size, real_size; // of binary numbers; 0 for text

  cs_groups_t groups;
  cs_id_index_t entities;
  cs_buffer_t entity_starts, entity_groups; // each entity's groups, ended by CS_NO_GROUP

  cs_gmsh_tally_t tally;
  cs_gnum_t n_elements[4];
  int last_shape;
  int64_t last_corners[CS_MAX_CORNERS];
  cs_buffer_t patch_of_group; // in the end, of int16_t
} gmsh_t;

// Binary data starts on a new line.
static void start_data(gmsh_t *g)
{
  if (g->int_size > 0)
    cs_scan_past(&g->scan, "\n");
}

static void skip_integers(cs_scan_t *scan, int size, int64_t n)
{
  while (n-- > 0 && !scan->status)
    cs_scan_integer(scan, size);
}

static void skip_reals(cs_scan_t *scan, int size, int64_t n)
{
  while (n-- > 0 && !scan->status)
    cs_scan_real(scan, size);
}

static int64_t read_dimension(cs_scan_t *scan, int size)
{
  const int64_t dimension = cs_scan_integer(scan, size);
  if (dimension < 0 || dimension > 3)
    cs_scan_fail(scan, "%" PRId64 " is not a dimension", dimension);
  return scan->status ? 0 : dimension;
}

static int64_t read_node_tag(cs_scan_t *scan, int size)
{
  const int64_t tag = cs_scan_integer(scan, size);
  if (tag < 0 && size != 4)
    cs_scan_fail(scan, "%" PRId64 " is not the tag of a node", tag);
  return size == 4 ? (uint32_t)tag : tag;
}

static cs_status_t read_format(gmsh_t *g)
{
  cs_scan_t *scan = &g->scan;
  const cs_real_t version = cs_scan_real(scan, 0);
  const int64_t binary = cs_scan_integer(scan, 0), size = cs_scan_integer(scan, 0);
  if (!(version >= 2 && version < 3) && version != 4.1)
    return cs_scan_fail(scan, "format %g is not read; save the mesh as 4.1 or 2.2, as with gmsh -save -format msh41",
                        version);
  g->version = (int)version;
  if (!binary)
    return CS_OK;
  if (size != 8 && (size != 4 || g->version == 2))
    return cs_scan_fail(scan, "the data size is %" PRId64 ", not 8", size);
  g->int_size = 4;
  g->real_size = 8;
  g->tag_size = g->version == 2 ? 4 : (int)size;
  start_data(g);
  scan->places = CS_PLACE_BYTE;
  const int64_t one = cs_scan_integer(scan, 4);
  scan->swapped = one != 1;
  return one == 1 || one == 1 << 24 ? CS_OK
                                    : cs_scan_fail(scan, "the binary 1 is damaged; was the file copied as text?");
}

static cs_status_t read_names(gmsh_t *g)
{
  return cs_groups_read_names(&g->groups, &g->scan);
}

static cs_status_t read_entity(gmsh_t *g, int dimension, bool partitioned)
{
  cs_scan_t *scan = &g->scan;
  cs_lnum_t entity;
  CS_TRY(cs_id_index_add(&g->entities, cs_gmsh_key(dimension, cs_scan_integer(scan, g->int_size)), &entity));
  if (entity == CS_COUNT(g->entity_starts, size_t))
    CS_TRY(cs_buffer_append(&g->entity_starts, NULL, sizeof(size_t)));
  ((size_t *)g->entity_starts.data)[entity] = g->entity_groups.size / sizeof(int16_t);

  bool is_cut = false; // between partitions, where it may carry the groups of the entity that it cuts
  if (partitioned) {
    is_cut = cs_scan_integer(scan, g->int_size) != dimension;
    skip_integers(scan, g->int_size, 1);
    skip_integers(scan, g->int_size, cs_scan_count(scan, g->tag_size, 2));
  }
  skip_reals(scan, g->real_size, dimension == 0 ? 3 : 6);
  int16_t group;
  for (int64_t n = cs_scan_count(scan, g->tag_size, 2); n > 0 && !scan->status; n--) {
    CS_TRY(cs_groups_find(&g->groups, scan, is_cut ? 0 : dimension, cs_scan_integer(scan, g->int_size), &group));
    if (group != CS_NO_GROUP)
      CS_APPEND(&g->entity_groups, group);
  }
  if (dimension > 0)
    skip_integers(scan, g->int_size, cs_scan_count(scan, g->tag_size, 2));
  group = CS_NO_GROUP;
  return cs_buffer_append(&g->entity_groups, &group, sizeof group);
}

static cs_status_t read_entity_lists(gmsh_t *g, bool partitioned)
{
  int64_t counts[4];
  for (int dimension = 0; dimension < 4; dimension++)
    counts[dimension] = cs_scan_count(&g->scan, g->tag_size, 10);
  for (int dimension = 0; dimension < 4; dimension++)
    for (int64_t i = 0; i < counts[dimension] && !g->scan.status; i++)
      CS_TRY(read_entity(g, dimension, partitioned));
  return CS_OK;
}

static cs_status_t read_entities(gmsh_t *g)
{
  start_data(g);
  return read_entity_lists(g, false);
}

static cs_status_t read_partitioned_entities(gmsh_t *g)
{
  start_data(g);
  skip_integers(&g->scan, g->tag_size, 1);
  skip_integers(&g->scan, g->int_size, 2 * cs_scan_count(&g->scan, g->tag_size, 4));
  return read_entity_lists(g, true);
}

static cs_status_t read_node(gmsh_t *g, int64_t tag)
{
  cs_vertex_t vertex = {.id = (cs_gnum_t)tag};
  cs_scan_point(&g->scan, g->real_size, vertex.point);
  cs_tally_node(&g->tally, vertex.point);
  return cs_deal(g->dealer, NODES, vertex.id, &vertex, sizeof vertex);
}

static cs_status_t read_node_list(gmsh_t *g, bool parametric)
{
  cs_scan_t *scan = &g->scan;
  int64_t n = cs_scan_count(scan, 0, 8);
  CS_TRY(cs_tally_expect_nodes(&g->tally, n));
  for (start_data(g); n > 0 && !scan->status; n--) {
    CS_TRY(read_node(g, read_node_tag(scan, g->tag_size)));
    if (parametric) {
      const int64_t dimension = read_dimension(scan, g->int_size);
      skip_integers(scan, g->int_size, 1);
      skip_reals(scan, g->real_size, dimension % 3);
    }
  }
  return CS_OK;
}

static cs_status_t read_nodes_2(gmsh_t *g)
{
  return read_node_list(g, false);
}

static cs_status_t read_parametric_nodes(gmsh_t *g)
{
  return read_node_list(g, true);
}

// Format 4.1 gives nodes and elements in blocks, one for each entity and type.
static cs_status_t read_blocks(gmsh_t *g, cs_status_t (*expect)(cs_gmsh_tally_t *, int64_t n),
                               cs_status_t (*read_block)(gmsh_t *, int64_t dimension, int64_t entity, int64_t type,
                                                         int64_t n))
{
  cs_scan_t *scan = &g->scan;
  start_data(g);
  int64_t n_blocks = cs_scan_count(scan, g->tag_size, 8);
  CS_TRY(expect(&g->tally, cs_scan_count(scan, g->tag_size, 4)));
  skip_integers(scan, g->tag_size, 2);
  while (n_blocks-- > 0 && !scan->status) {
    const int64_t dimension = read_dimension(scan, g->int_size), entity = cs_scan_integer(scan, g->int_size);
    const int64_t type = cs_scan_integer(scan, g->int_size);
    CS_TRY(read_block(g, dimension, entity, type, cs_scan_count(scan, g->tag_size, 4)));
  }
  return CS_OK;
}

static cs_status_t read_node_block(gmsh_t *g, int64_t dimension, int64_t entity, int64_t parametric, int64_t n)
{
  (void)entity;
  CS_BUFFER(runs); // the tags come before the points, and are mostly consecutive
  struct {
    int64_t first, n;
  } run = {0}, *all;
  for (int64_t i = 0; i < n && !g->scan.status; i++, run.n++) {
    const int64_t tag = read_node_tag(&g->scan, g->tag_size);
    if (!g->scan.status && tag - run.n != run.first) {
      CS_APPEND(&runs, run);
      run.first = tag;
      run.n = 0;
    }
  }
  CS_APPEND(&runs, run);
  all = runs.data;
  for (size_t r = 0; r < runs.size / sizeof run; r++)
    for (int64_t i = 0; i < all[r].n && !g->scan.status; i++) {
      CS_TRY(read_node(g, all[r].first + i));
      skip_reals(&g->scan, g->real_size, parametric ? dimension : 0);
    }
  return CS_OK;
}

static cs_status_t read_nodes_4(gmsh_t *g)
{
  return read_blocks(g, cs_tally_expect_nodes, read_node_block);
}

static cs_status_t find_type(gmsh_t *g, int64_t type, int *shape, int *n_nodes)
{
  if (!cs_gmsh_type(type, shape, n_nodes))
    cs_scan_fail(&g->scan,
                 "element type %" PRId64
                 " is not a point, line, triangle, quadrangle, tetrahedron, pyramid, prism or hexahedron",
                 type);
  return g->scan.status;
}

// Reads an element's nodes, and deals it once for each of its groups. Format 2.2 repeats an element for each instead.
static cs_status_t read_element(gmsh_t *g, int shape, int n_nodes, const int16_t groups[])
{
  const int dimension = cs_shapes[shape].dimension;
  record_t record = {
      .element = {.place = cs_scan_place(&g->scan), .n_words = cs_shapes[shape].n_vertices, .shape = (uint8_t)shape}};
  cs_element_t *element = &record.element;
  bool repeated = g->last_shape == shape;
  for (int i = 0; i < element->n_words; i++) {
    element->words[i] = read_node_tag(&g->scan, g->tag_size);
    repeated &= element->words[i] == g->last_corners[i];
    g->last_corners[i] = element->words[i];
  }
  skip_integers(&g->scan, g->tag_size, n_nodes - element->n_words);
  g->last_shape = shape;
  CS_TRY(cs_tally_element(&g->tally, shape, repeated));
  if (dimension == 0)
    return CS_OK;
  element->id = repeated ? REPEAT : g->n_elements[dimension]++;
  do {
    element->patch = *groups;
    CS_TRY(cs_deal(g->dealer, dimension, g->n_elements[dimension], element, cs_element_size(element)));
    element->id = REPEAT;
  } while (*groups != CS_NO_GROUP && *++groups != CS_NO_GROUP);
  return CS_OK;
}

static cs_status_t read_elements_2(gmsh_t *g)
{
  cs_scan_t *scan = &g->scan;
  const int size = g->int_size;
  int64_t n_left = cs_scan_count(scan, 0, 8);
  CS_TRY(cs_tally_expect_elements(&g->tally, n_left));
  for (start_data(g); n_left > 0 && !scan->status;) { // binary elements come in runs, after a head; text in runs of one
    int shape, n_nodes;
    skip_integers(scan, size, size == 0);
    CS_TRY(find_type(g, cs_scan_integer(scan, size), &shape, &n_nodes));
    const int64_t n = size ? cs_scan_count(scan, size, 8) : 1, n_tags = cs_scan_count(scan, size, 2);
    n_left -= n;
    for (int64_t i = 0; i < n && !scan->status; i++) {
      int16_t groups[2] = {CS_NO_GROUP, CS_NO_GROUP};
      skip_integers(scan, size, size > 0);
      CS_TRY(cs_groups_find(&g->groups, scan, cs_shapes[shape].dimension, n_tags > 0 ? cs_scan_integer(scan, size) : 0,
                            groups));
      skip_integers(scan, size, n_tags - 1);
      CS_TRY(read_element(g, shape, n_nodes, groups));
    }
  }
  return CS_OK;
}

static cs_status_t read_element_block(gmsh_t *g, int64_t dimension, int64_t entity, int64_t type, int64_t n)
{
  static const int16_t none = CS_NO_GROUP;
  int shape, n_nodes;
  CS_TRY(find_type(g, type, &shape, &n_nodes));
  const cs_lnum_t number = cs_id_index_find(&g->entities, cs_gmsh_key(dimension, entity));
  const int16_t *groups =
      number < 0 || dimension != cs_shapes[shape].dimension
          ? &none
          : (const int16_t *)g->entity_groups.data + ((const size_t *)g->entity_starts.data)[number];
  while (n-- > 0 && !g->scan.status) {
    skip_integers(&g->scan, g->tag_size, 1);
    CS_TRY(read_element(g, shape, n_nodes, groups));
  }
  return CS_OK;
}

static cs_status_t read_elements_4(gmsh_t *g)
{
  return read_blocks(g, cs_tally_expect_elements, read_element_block);
}

static int dimension_of(const gmsh_t *g)
{
  return g->n_elements[3] > 0 ? 3 : 2;
}

// The pairs of nodes tell the transformation, which not every file states. Format 2.2 has this section as text.
static cs_status_t read_periodic(gmsh_t *g)
{
  cs_scan_t *scan = &g->scan;
  const int int_size = g->version == 4 ? g->int_size : 0, tag_size = g->version == 4 ? g->tag_size : 0;
  start_data(g);
  for (int64_t n_links = cs_scan_count(scan, tag_size, 8); n_links > 0 && !scan->status; n_links--) {
    const bool of_faces = read_dimension(scan, int_size) == dimension_of(g) - 1;
    skip_integers(scan, int_size, 2);
    if (g->version == 4)
      skip_reals(scan, g->real_size, cs_scan_count(scan, tag_size, 2));
    else if (cs_scan_accept(scan, "Affine"))
      skip_reals(scan, 0, 16);
    cs_twins_t twins = {.set = g->input->n_twin_sets};
    for (int64_t n = cs_scan_count(scan, tag_size, 4); n > 0 && !scan->status; n--) {
      twins.ids[0] = (cs_gnum_t)read_node_tag(scan, tag_size);
      twins.ids[1] = (cs_gnum_t)read_node_tag(scan, tag_size);
      if (of_faces)
        CS_TRY(cs_deal(g->dealer, TWINS, twins.ids[0], &twins, sizeof twins));
    }
    if ((g->input->n_twin_sets += of_faces) > MAX_TWIN_SETS)
      return cs_scan_fail(scan, "there are more than %d periodic links", MAX_TWIN_SETS);
  }
  return CS_OK;
}

static const struct {
  const char *name;
  int version; // 0 for any
  cs_status_t (*read)(gmsh_t *g);
} sections[] = {
    {"$MeshFormat", 0, read_format},
    {"$PhysicalNames", 0, read_names},
    {"$Entities", 4, read_entities},
    {"$PartitionedEntities", 4, read_partitioned_entities},
    {"$Nodes", 2, read_nodes_2},
    {"$Nodes", 4, read_nodes_4},
    {"$ParametricNodes", 2, read_parametric_nodes},
    {"$Elements", 2, read_elements_2},
    {"$Elements", 4, read_elements_4},
    {"$Periodic", 0, read_periodic},
};

static cs_status_t read_section(gmsh_t *g)
{
  cs_scan_t *scan = &g->scan;
  char name[CS_MAX_NAME] = "", end[CS_MAX_NAME + 4];
  if (cs_scan_peek(scan) == '$')
    cs_scan_word(scan, name);
  if (g->version == 0 && strcmp(name, "$MeshFormat") != 0 && strncmp(name, "$Comment", strlen("$Comment")) != 0)
    return cs_scan_fail(scan, "this is not a Gmsh mesh of format 2.2 or 4.1, which starts with $MeshFormat");
  if (!name[0])
    return cs_scan_unexpected(scan, "a section such as $Nodes");
  snprintf(end, sizeof end, "$End%s", name + 1);
  for (size_t s = 0; s < sizeof sections / sizeof *sections; s++)
    if (!strcmp(name, sections[s].name) && (sections[s].version == 0 || sections[s].version == g->version)) {
      CS_TRY(sections[s].read(g));
      cs_scan_expect(scan, end);
      return scan->status;
    }
  return cs_scan_past(scan, end) ? CS_OK : cs_scan_unexpected(scan, end);
}

static cs_status_t read_file(cs_dealer_t *dealer, void *context)
{
  gmsh_t *g = context;
  g->dealer = dealer;
  CS_TRY(cs_scan_open(&g->scan, g->input->name));
  do
    CS_TRY(read_section(g));
  while (cs_scan_peek(&g->scan) || g->scan.at < g->scan.end);
  CS_TRY(g->scan.status);
  if (g->n_elements[2] + g->n_elements[3] == 0)
    return cs_scan_fail(&g->scan,
                        "the file ends with no 2-D or 3-D elements; where there are physical groups, Gmsh saves "
                        "only the elements in them, so the domain needs one too");
  g->input->dimension = dimension_of(g);
  g->input->places = g->scan.places;
  return cs_groups_make_patches(&g->groups, g->input, &g->patch_of_group);
}

static void drop_repeats(cs_buffer_t *elements)
{
  size_t kept = 0;
  for (size_t at = 0, size; at < elements->size; at += size) {
    const cs_element_t *element = cs_element_at(elements, at);
    size = cs_element_size(element);
    if (element->id == REPEAT)
      continue;
    if (kept < at)
      memmove((char *)elements->data + kept, element, size);
    kept += size;
  }
  elements->size = kept;
}

static cs_status_t read_everywhere(gmsh_t *g, cs_buffer_t elements[4])
{
  cs_input_t *input = g->input;
  cs_buffer_t *const hands[N_HANDS] = {&input->vertices, &elements[1], &elements[2], &elements[3], &input->twins};
  CS_TRY(cs_deal_out(N_HANDS, hands, read_file, g));
  CS_TRY(cs_broadcast(&input->dimension, sizeof input->dimension, 0));
  CS_TRY(cs_broadcast(&input->places, sizeof input->places, 0));
  CS_TRY(cs_broadcast(&input->n_twin_sets, sizeof input->n_twin_sets, 0));
  CS_TRY(cs_input_share_patches(input));
  CS_TRY(cs_buffer_broadcast(&g->patch_of_group));

  input->cells = elements[input->dimension];
  input->faces = elements[input->dimension - 1];
  elements[input->dimension] = elements[input->dimension - 1] = (cs_buffer_t){0};
  drop_repeats(&input->cells);
  CS_FOR_ELEMENTS(face, &input->faces)
    if (face->patch != CS_NO_GROUP)
      face->patch = ((const int16_t *)g->patch_of_group.data)[face->patch];
  return CS_OK;
}

cs_status_t cs_read_gmsh(const char *path, cs_input_t *input)
{
  gmsh_t g = {.input = input, .tally.input = input};
  cs_buffer_t elements[4] = {0};
  input->name = path;
  const cs_status_t status = read_everywhere(&g, elements);
  for (int dimension = 0; dimension < 4; dimension++)
    cs_buffer_clear(&elements[dimension]);
  cs_scan_close(&g.scan);
  cs_groups_clear(&g.groups);
  cs_id_index_clear(&g.entities);
  cs_buffer_clear(&g.entity_starts);
  cs_buffer_clear(&g.entity_groups);
  cs_buffer_clear(&g.patch_of_group);
  return status;
}
