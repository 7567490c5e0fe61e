# Turbulent flow over a backward-facing step at Re 36,000, with k-omega SST. First: gmsh -2 step.geo
# The flow reattaches where u changes sign along the floor.
mesh: {file: step.msh}
fluid: {viscosity: 1/36000}
turbulence: {model: k-omega-sst}
boundaries:
  inlet: {type: inlet, velocity: [0.96, 0]} # 1 between the boundary layers, at the step
  outlet: outlet
  "*": wall
time: steady
output:
  forces: [floor]
  probes: [[-4, 5]]
  lines: {floor: {from: [3, 0.001], to: [10, 0.001], points: 701}}
