# A large-eddy simulation of a channel of half height 1, at a friction Reynolds number of 395. It wants a GPU.
# The bulk velocity is held at 1, so the friction velocity is the root of the mean of "driving" in history.csv.
# Wavy streaks and streamwise rolls set off the turbulence.
mesh:
  box: {min: [0, -1, 0], max: [2*pi, 1, pi], cells: [128, 96, 128], periodic: [x, z], stretch: [0, 2.2, 0]}
fluid: {viscosity: 1/(395*17.545)}
turbulence: {model: wale, average_from: 100}
boundaries: {"*": wall}
source: {bulk_velocity: [1, 0, 0]}
initial:
  velocity:
    - 1.17*(1 - y^6) + 0.25*y^2*(1 - y^8)*cos(8*z + sin(3*x + y))
    - 0.1*(1 - y^2)*(sin(4*z + 2*x) + sin(10*z - 5*x + 3*y))
    - 0.15*(1 - y^8)*(sin(3*x + 4*y + 1) + sin(7*x + 6*z))
time: {step: 0.03, end: 250}
output:
  forces: [ymin]
  lines: {profile: {from: [1, -1, 1], to: [1, 0, 1]}}
