// Driver and Seegmiller's backward-facing step, of height 1 at x = 0, after a channel 8 high and 110 long.
//
//   gmsh -2 step.geo [-setnumber n 16]
DefineConstant[ n = 48 ]; // cells across the step

Point(1) = {-110, 1, 0}; Point(2) = {0, 1, 0}; Point(3) = {0, 0, 0}; Point(4) = {50, 0, 0};
Point(5) = {50, 1, 0}; Point(6) = {50, 9, 0}; Point(7) = {0, 9, 0}; Point(8) = {-110, 9, 0};
For k In {1:8}
  Line(k) = {k, k % 8 + 1};
EndFor
Line(9) = {2, 7}; Line(10) = {2, 5};
Curve Loop(1) = {1, 9, 7, 8}; Curve Loop(2) = {10, 5, 6, -9}; Curve Loop(3) = {2, 3, 4, -10};
For k In {1:3}
  Plane Surface(k) = {k};
EndFor

Transfinite Curve{-1, 7} = n + 1 Using Progression 400^(1 / n);
Transfinite Curve{3, 10, -6} = 3 * n + 1 Using Progression 80^(1 / (3 * n));
Transfinite Curve{8, 9, 5} = 2 * n + 1 Using Bump 0.004;
Transfinite Curve{2, 4} = n + 1 Using Bump 0.02;
Transfinite Surface{1:3};
Recombine Surface{1:3};

Physical Curve("inlet") = {8};
Physical Curve("outlet") = {4, 5};
Physical Curve("floor") = {3};
Physical Curve("walls") = {1, 2, 6, 7};
Physical Surface("fluid") = {1:3};
