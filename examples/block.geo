// For manufactured.yaml: the unit cube in unstructured tetrahedra, or a bent and twisted block in hexahedra.
//
//   gmsh -3 block.geo [-setnumber n 32] [-setnumber tetrahedra 0]
DefineConstant[ n = 16, tetrahedra = 1 ];

If (tetrahedra)
  SetFactory("OpenCASCADE");
  Box(1) = {0, 0, 0, 1, 1, 1};
  Mesh.MeshSizeMin = 1 / n;
  Mesh.MeshSizeMax = 1 / n;
Else
  Point(1) = {0, 0, 0}; Point(2) = {1, 0.15, 0}; Point(3) = {1.3, 1, 0}; Point(4) = {0.1, 0.8, 0};
  Point(5) = {0.5, -0.1, 0}; Point(6) = {0.25, 0.4, 0};
  Spline(1) = {1, 5, 2}; Line(2) = {2, 3}; Line(3) = {3, 4}; Spline(4) = {4, 6, 1};
  Curve Loop(1) = {1:4};
  Plane Surface(1) = {1};
  Transfinite Curve{1:4} = n + 1;
  Transfinite Surface{1};
  Recombine Surface{1};
  Extrude {{0, 0, 1}, {0, 0, 1}, {0.5, 0.5, 0}, Pi / 6} { Surface{1}; Layers{n}; Recombine; }
EndIf
Physical Volume("fluid") = {1};
