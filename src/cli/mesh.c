// cellstride mesh: what a mesh holds, and how good it is.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

enum { OPTION_JSON, OPTION_PARTITION };

static const char *const shape_names[CS_POLYHEDRON + 1] = {
    [CS_TRIANGLE] = "triangles",     [CS_QUADRILATERAL] = "quadrilaterals",
    [CS_TETRAHEDRON] = "tetrahedra", [CS_HEXAHEDRON] = "hexahedra",
    [CS_PRISM] = "prisms",           [CS_PYRAMID] = "pyramids",
    [CS_POLYHEDRON] = "polyhedra"};

static const char *const kind_names[] = {
    [CS_PATCH_PLAIN] = "plain", [CS_PATCH_WALL] = "wall",   [CS_PATCH_SYMMETRY] = "symmetry",
    [CS_PATCH_WEDGE] = "wedge", [CS_PATCH_EMPTY] = "empty", [CS_PATCH_PERIODIC] = "periodic"};

static int n_listed(const cs_mesh_summary_t *summary)
{
  const size_t most = sizeof summary->inverted_at / sizeof *summary->inverted_at;
  return (int)(summary->n_inverted < most ? summary->n_inverted : most);
}

static void write_worst(cs_json_t *json, const char *key, const cs_mesh_worst_t *worst, const cs_real_t *mean)
{
  cs_json_begin_object(json, key);
  cs_json_number(json, "max", worst->value);
  cs_json_numbers(json, "at", 3, worst->at);
  if (mean)
    cs_json_number(json, "mean", *mean);
  cs_json_end_object(json);
}

static void write_counts(cs_json_t *json, const cs_mesh_t *mesh, const cs_mesh_summary_t *summary)
{
  cs_json_integer(json, "cells", (int64_t)summary->n_cells);
  cs_json_begin_object(json, "shapes");
  for (int shape = 0; shape <= CS_POLYHEDRON; shape++)
    if (summary->n_of_shape[shape] > 0)
      cs_json_integer(json, shape_names[shape], (int64_t)summary->n_of_shape[shape]);
  cs_json_end_object(json);
  cs_json_integer(json, "interior_faces", (int64_t)summary->n_interior_faces);
  cs_json_integer(json, "boundary_faces", (int64_t)summary->n_boundary_faces);
  cs_json_begin_object(json, "boundaries");
  for (int b = 0; b < cs_mesh_n_boundaries(mesh); b++)
    cs_json_integer(json, cs_mesh_boundary(mesh, b)->name, (int64_t)cs_mesh_boundary(mesh, b)->n_input_faces);
  cs_json_end_object(json);
  cs_json_begin_object(json, "boundary_kinds");
  for (int b = 0; b < cs_mesh_n_boundaries(mesh); b++)
    cs_json_text(json, cs_mesh_boundary(mesh, b)->name, kind_names[cs_mesh_boundary(mesh, b)->kind]);
  cs_json_end_object(json);
}

static void write_json(const cs_mesh_t *mesh, const cs_mesh_summary_t *summary)
{
  cs_json_t json = {.file = stdout};
  cs_json_begin_object(&json, NULL);
  cs_json_integer(&json, "dimension", cs_mesh_dimension(mesh));
  write_counts(&json, mesh, summary);
  cs_json_numbers(&json, "min", 3, summary->min);
  cs_json_numbers(&json, "max", 3, summary->max);
  cs_json_number(&json, "volume", summary->volume);
  cs_json_number(&json, "min_volume", summary->min_volume);
  cs_json_number(&json, "max_volume", summary->max_volume);
  write_worst(&json, "non_orthogonality", &summary->non_orthogonality, &summary->mean_non_orthogonality);
  write_worst(&json, "skewness", &summary->skewness, NULL);
  write_worst(&json, "aspect_ratio", &summary->aspect_ratio, NULL);
  cs_json_integer(&json, "inverted_cells", (int64_t)summary->n_inverted);
  cs_json_begin_list(&json, "inverted_at");
  for (int i = 0; i < n_listed(summary); i++)
    cs_json_numbers(&json, NULL, 3, summary->inverted_at[i]);
  cs_json_end_list(&json);
  cs_json_integer(&json, "ranks", cs_n_ranks());
  cs_json_integer(&json, "max_rank_cells", summary->max_rank_cells);
  cs_json_integer(&json, "cut_faces", (int64_t)summary->n_cut_faces);
  cs_json_end_object(&json);
}

static void print_point(const char *before, const cs_real_t point[3], const char *after)
{
  printf("%s(%g, %g, %g)%s", before, point[0], point[1], point[2], after);
}

static void print_counts(const cs_mesh_t *mesh, const cs_mesh_summary_t *summary)
{
  printf("dimension          %d", cs_mesh_dimension(mesh));
  for (int axis = 0; axis < 3; axis++)
    if (!cs_mesh_uses_axis(mesh, axis))
      printf(", no flow along %c", 'x' + axis);
  printf("\ncells              %" PRIu64, summary->n_cells);
  for (int shape = 0, n = 0; shape <= CS_POLYHEDRON; shape++)
    if (summary->n_of_shape[shape] > 0)
      printf("%s %" PRIu64 " %s", n++ ? "," : ":", summary->n_of_shape[shape], shape_names[shape]);
  printf("\nfaces              %" PRIu64 " interior, %" PRIu64 " on the boundary\n", summary->n_interior_faces,
         summary->n_boundary_faces);
  print_point("bounds             ", summary->min, " to ");
  print_point("", summary->max, "\n");
  printf("volume             %.12g, in cells of %.3g to %.3g\n", summary->volume, summary->min_volume,
         summary->max_volume);
  if (cs_n_ranks() > 1)
    printf("partition          %d ranks of at most %d cells, %" PRIu64 " faces between them\n", cs_n_ranks(),
           summary->max_rank_cells, summary->n_cut_faces);
}

static void print_boundaries(const cs_mesh_t *mesh)
{
  printf("\n%-24s %10s  kind\n", "boundary", "faces");
  for (int b = 0; b < cs_mesh_n_boundaries(mesh); b++) {
    const cs_mesh_boundary_t *boundary = cs_mesh_boundary(mesh, b);
    printf("%-24s %10" PRIu64 "  %s", boundary->name, boundary->n_input_faces, kind_names[boundary->kind]);
    if (boundary->n_global_faces > 0 && boundary->n_global_faces < boundary->n_input_faces)
      printf(", but %" PRIu64 " are periodic", boundary->n_input_faces - boundary->n_global_faces);
    putchar('\n');
  }
}

static void print_worst(const char *name, const cs_mesh_worst_t *worst, cs_real_t limit, const char *warning)
{
  printf("%-18s at most %.3g", name, worst->value);
  print_point(", at ", worst->at, "");
  if (worst->value > limit)
    printf(": above %g, %s", limit, warning);
  putchar('\n');
}

static void print_quality(const cs_mesh_summary_t *summary)
{
  printf("\nnon-orthogonality  %.3g degrees on average\n", summary->mean_non_orthogonality);
  print_worst("", &summary->non_orthogonality, 75, "which slows convergence");
  print_worst("skewness", &summary->skewness, 2, "which costs accuracy");
  print_worst("aspect ratio", &summary->aspect_ratio, 1e4, "which slows the pressure solve");
  printf("inverted cells     %" PRIu64 "%s\n", summary->n_inverted,
         summary->n_inverted ? ": no case can run on it" : "");
  for (int i = 0; i < n_listed(summary); i++)
    print_point("                   near ", summary->inverted_at[i], "\n");
}

static int report(const char *path, const char *const values[])
{
  cs_mesh_options_t options = {.inspect = true};
  const char *partition = values[OPTION_PARTITION];
  if (partition && strcmp(partition, "curve") != 0 && strcmp(partition, "graph") != 0)
    return refuse_usage("the partition is curve or graph, not \"%s\"", partition);
  if (partition)
    options.partition = strcmp(partition, "graph") ? CS_PARTITION_CURVE : CS_PARTITION_GRAPH;

  cs_mesh_t *mesh;
  cs_mesh_summary_t summary;
  cs_mesh_read(path, &options, &mesh);
  cs_mesh_summarize(mesh, &summary);
  if (cs_rank() == 0 && values[OPTION_JSON]) {
    write_json(mesh, &summary);
  } else if (cs_rank() == 0) {
    print_counts(mesh, &summary);
    print_boundaries(mesh);
    print_quality(&summary);
  }
  cs_mesh_destroy(mesh);
  return EXIT_SUCCESS;
}

const command_t mesh_command = {
    .name = "mesh",
    .operand = "MESH",
    .help = "Reports the size, boundaries and quality of a Gmsh file or an OpenFOAM case.",
    .options = {[OPTION_JSON] = {"--json", NULL, NULL, "write the report as JSON"},
                [OPTION_PARTITION] = {"--partition", NULL, "METHOD", "curve or graph, to compare them under mpirun"}},
    .run = report};
