# The benchmark: a lid-driven cube at Re 1000, for 20 steps from rest at a CFL number of 0.5.
constants: {N: 100}
mesh:
  box: {min: [0, 0, 0], max: [1, 1, 1], cells: [N, N, N]}
fluid: {viscosity: 1.0e-3}
boundaries:
  ymax: {type: wall, velocity: [1, 0, 0]}
  "*": {type: wall}
time: {step: 0.5/N, steps: 20}
output: {fields: false, checkpoint: false, probes: [[0.5, 0.15, 0.5]]}
