# Schäfer and Turek's case 2D-1: a cylinder in a channel at Re 20. First: gmsh -2 cylinder.geo
# The drag and lift coefficients are 500 times the force.
constants: {U: 0.3, H: 0.41}
mesh: {file: cylinder.msh}
fluid: {viscosity: 1.0e-3}
boundaries:
  inlet: {type: inlet, velocity: ["4*U*y*(H - y)/H^2", 0]}
  outlet: {type: outlet}
  "*": {type: wall}
time: steady
output:
  forces: [cylinder]
  probes: [[0.15, 0.2], [0.25, 0.2]]
