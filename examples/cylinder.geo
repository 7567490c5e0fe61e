// The channel and cylinder of Schäfer and Turek, in quadrilaterals: a ring around the cylinder, and a block behind it.
//
//   gmsh -2 cylinder.geo [-setnumber n 32]
DefineConstant[ n = 64 ]; // cells along a quarter of the cylinder

r = 0.05 / Sqrt(2);
Point(1) = {0.2, 0.2, 0};
Point(2) = {0.2 - r, 0.2 - r, 0}; Point(3) = {0.2 + r, 0.2 - r, 0};
Point(4) = {0.2 + r, 0.2 + r, 0}; Point(5) = {0.2 - r, 0.2 + r, 0};
Point(6) = {0, 0, 0}; Point(7) = {0.4, 0, 0}; Point(8) = {0.4, 0.41, 0}; Point(9) = {0, 0.41, 0};
Point(10) = {2.2, 0, 0}; Point(11) = {2.2, 0.41, 0};

For k In {0:3}
  Circle(1 + k) = {2 + k, 1, 2 + (k + 1) % 4};
  Line(5 + k) = {6 + k, 6 + (k + 1) % 4};
  Line(9 + k) = {2 + k, 6 + k};
EndFor
For k In {0:3}
  Curve Loop(1 + k) = {9 + k, 5 + k, -(9 + (k + 1) % 4), -(1 + k)};
  Plane Surface(1 + k) = {1 + k};
EndFor
Line(13) = {7, 10}; Line(14) = {10, 11}; Line(15) = {8, 11};
Curve Loop(5) = {13, 14, -15, -6};
Plane Surface(5) = {5};

Transfinite Curve{1:8, 14} = n + 1;
Transfinite Curve{9:12} = n + 1 Using Progression 12^(1 / n);
Transfinite Curve{13, 15} = 2 * n + 1 Using Progression 4^(0.5 / n);
Transfinite Surface{1:5};
Recombine Surface{1:5};

Physical Curve("cylinder") = {1:4};
Physical Curve("inlet") = {8};
Physical Curve("outlet") = {14};
Physical Curve("walls") = {5, 7, 13, 15};
Physical Surface("fluid") = {1:5};
