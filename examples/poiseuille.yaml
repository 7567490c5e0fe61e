# Plane Poiseuille flow. The exact solution keeps the inlet's parabola, under the pressure 8 nu U (L - x) / H^2.
constants: {L: 2, H: 0.5, U: 1.5, nu: 0.05}
mesh:
  box: {min: [0, 0], max: [L, H], cells: [64, 32]}
fluid: {viscosity: nu}
boundaries:
  xmin: {type: inlet, velocity: ["4*U*y*(H - y)/H^2", 0]}
  xmax: {type: outlet, pressure: 0}
  "*": {type: wall}
time: steady
output:
  probes: [[0.5, 0.25], [1, 0.05], [1, 0.4], [1.5, 0.125]]
  forces: [ymin]
  derived:
    velocity_error: "u - 4*U*y*(H - y)/H^2"
    pressure_error: "p - 8*nu*U*(L - x)/H^2"
