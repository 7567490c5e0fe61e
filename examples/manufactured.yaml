# A manufactured solution: the Beltrami flow (sin kz + cos ky, sin kx + cos kz, sin ky + cos kx), whose convection the
# pressure takes, and a scalar equal to its first component. Both grow as sin(f t + a)^2: steady where f is 0.
constants: {k: 2, nu: 0.1, f: 0, a: pi/2}
mesh:
  box: {min: [0, 0, 0], max: [1, 1, 1], cells: [16, 16, 16]}
fluid: {viscosity: nu}
scalars:
  T: {diffusivity: nu}
boundaries:
  "*":
    type: inlet
    velocity:
      - &first sin(f*t + a)^2*(sin(k*z) + cos(k*y))
      - sin(f*t + a)^2*(sin(k*x) + cos(k*z))
      - sin(f*t + a)^2*(sin(k*y) + cos(k*x))
    T: *first
source:
  momentum:
    - (f*sin(2*f*t + 2*a) + nu*k^2*sin(f*t + a)^2)*(sin(k*z) + cos(k*y))
    - (f*sin(2*f*t + 2*a) + nu*k^2*sin(f*t + a)^2)*(sin(k*x) + cos(k*z))
    - (f*sin(2*f*t + 2*a) + nu*k^2*sin(f*t + a)^2)*(sin(k*y) + cos(k*x))
  T: (f*sin(2*f*t + 2*a) + nu*k^2*sin(f*t + a)^2)*(sin(k*z) + cos(k*y))
    + k*sin(f*t + a)^4*((sin(k*y) + cos(k*x))*cos(k*z) - (sin(k*x) + cos(k*z))*sin(k*y))
time: steady
output:
  derived:
    velocity_error: [u - sin(k*z) - cos(k*y), v - sin(k*x) - cos(k*z), w - sin(k*y) - cos(k*x)]
    T_error: T - sin(k*z) - cos(k*y)
