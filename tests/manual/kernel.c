// Compiles a file with a run-time kernel from the manual, among the variables that those take for granted.
#include <cellstride.h>

int main(int argc, char **argv)
{
  cs_stream_t *stream;
  cs_rtc_t *rtc;
  cs_stream_create(CS_DEVICE_AUTO, &stream);
  cs_rtc_create(stream, &rtc);
  cs_rtc_add_set(rtc, "cells", 0);
  cs_rtc_add_field(rtc, "p", "cells", CS_DOUBLE, 1, CS_READ, NULL);
  cs_rtc_add_field(rtc, "a", "cells", CS_DOUBLE, 1, CS_READ, NULL);
  cs_rtc_add_field(rtc, "b", "cells", CS_DOUBLE, 1, CS_READ_WRITE, NULL);
  cs_rtc_add_set(rtc, "wall", 0);
  cs_rtc_add_field(rtc, "wall_cell", "wall", CS_INT32, 1, CS_READ, NULL);
  cs_rtc_add_field(rtc, "wall_pressure", "wall", CS_DOUBLE, 1, CS_READ_WRITE, NULL);
  return cs_rtc_compile_file(rtc, "page", argv[argc - 1], NULL);
}
