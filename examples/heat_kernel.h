// One explicit step of heat along a row of cells, which friction warms. KERNEL_TEXT makes a string of it.
// clang-format off
KERNEL_TEXT(
  CS_KERNEL(heat, cells, i)
  {
    const double before = T[i > 0 ? i - 1 : i], after = T[i < n_cells - 1 ? i + 1 : i];
    const double speed = sqrt(u[i][0] * u[i][0] + u[i][1] * u[i][1] + u[i][2] * u[i][2]);
    T_next[i] = T[i] + dt * (before - 2 * T[i] + after + FRICTION * speed);
  }
)
