# A turbulent channel of half height 1 at a friction Reynolds number of 395, with k-omega SST.
# The force makes the friction velocity 1, so speeds are in wall units.
mesh:
  box: {min: [0, 0], max: [1, 2], cells: [1, 128], periodic: [x], stretch: [0, 2.8]}
fluid: {viscosity: 1/395}
turbulence: {model: k-omega-sst}
boundaries: {"*": wall}
source: {momentum: [1, 0]}
time: steady
output:
  forces: [ymin]
  lines: {profile: {from: [0.5, 0], to: [0.5, 1], points: 1001}}
