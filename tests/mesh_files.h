// Small meshes, written in each form that the readers take.
#pragma once

#include "mesh/mesh.h"

typedef struct {
  int version; // of Gmsh: 2 or 4
  bool binary, swapped, parametric;
  int size;      // in bytes, of size_t or of a label
  int real_size; // of OpenFOAM, as are the rest
  bool compact, padded, zipped;
  bool split; // make polyhedra, by cutting each interior quadrilateral in two
} form_t;

// A unit cube with a pyramid on top, a tetrahedron on that and a prism beside it, under sparse tags. The cube's floor
// is in the groups "the floor" and 7, and the face under the pyramid in "inside".
void write_sample_gmsh(const char *path, form_t form);
#define SAMPLE_VOLUME (1 + 1.0 / 3 + 1.0 / 6 + 1.0 / 2)

// A mesh of one rank, as a polyMesh folder. types[b] is what follows "type" for boundary b, or NULL to leave it out.
void write_foam(const char *folder, const cs_mesh_t *mesh, const char *const types[], form_t form);
