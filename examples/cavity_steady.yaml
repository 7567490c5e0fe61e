# The lid-driven cavity at Re 1000, steady.
mesh:
  box: {min: [0, 0], max: [1, 1], cells: [256, 256]}
fluid: {viscosity: 1.0e-3}
boundaries:
  ymax: {type: wall, velocity: [1, 0]}
  "*": {type: wall}
time: steady
output:
  lines:
    vertical: {from: [0.5, 0], to: [0.5, 1]}
    horizontal: {from: [0, 0.5], to: [1, 0.5]}
