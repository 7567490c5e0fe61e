# The Taylor-Green vortex at Re 1600, through its transition. It wants a GPU with 20 GB.
mesh:
  box: {min: [0, 0, 0], max: [2*pi, 2*pi, 2*pi], cells: [256, 256, 256], periodic: [x, y, z]}
fluid: {viscosity: 1/1600}
initial:
  velocity: ["sin(x)*cos(y)*cos(z)", "-cos(x)*sin(y)*cos(z)", 0]
time: {step: 0.0125, end: 10}
output: {fields: false, checkpoint: false}
