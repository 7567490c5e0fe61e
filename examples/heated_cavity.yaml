# Air between a hot and a cold wall, in units of the side and of the thermal diffusivity.
# What diffuses in through xmin is the Nusselt number.
constants: {Ra: 1.0e+6, Pr: 0.71}
mesh:
  box: {min: [0, 0], max: [1, 1], cells: [96, 96], stretch: [1.5, 1.5]}
fluid: {viscosity: Pr}
gravity: [0, -Ra*Pr]
scalars:
  T: {diffusivity: 1, expansion: 1, reference: 0.5}
boundaries:
  xmin: {type: wall, T: 1}
  xmax: {type: wall, T: 0}
  "*": {type: wall}
initial: {T: 0.5}
time: steady
output:
  fluxes: [xmin]
