# Schäfer and Turek's case 2D-2: the cylinder sheds vortices at Re 100. First: gmsh -2 cylinder.geo
# The drag and lift coefficients are 20 times the forces in history.csv.
constants: {U: 1.5, H: 0.41}
mesh: {file: cylinder.msh}
fluid: {viscosity: 1.0e-3}
boundaries:
  inlet: {type: inlet, velocity: ["4*U*y*(H - y)/H^2", 0]}
  outlet: {type: outlet}
  "*": {type: wall}
time: {step: 0.002, end: 8}
output:
  forces: [cylinder]
  derived: {vorticity: "dvdx - dudy"}
