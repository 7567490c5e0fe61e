# The two-dimensional Taylor-Green vortex. The exact solution keeps its shape, and its velocity decays as exp(-2 nu t).
constants: {nu: 0.1}
mesh:
  box: {min: [0, 0], max: ["2*pi", "2*pi"], cells: [64, 64], periodic: [x, y]}
fluid: {viscosity: nu}
initial:
  velocity: ["sin(x)*cos(y)", "-cos(x)*sin(y)"]
  pressure: "(cos(2*x) + cos(2*y))/4"
time: {step: 0.02, end: 2}
output:
  probes: [["pi/2", 0], ["pi/4", "pi/4"], ["pi", "pi/2"], ["5*pi/4", "7*pi/8"], ["3*pi/2", "3*pi/2"]]
  derived:
    vorticity: "dvdx - dudy"
    velocity_error: ["u - sin(x)*cos(y)*exp(-2*nu*t)", "v + cos(x)*sin(y)*exp(-2*nu*t)"]
