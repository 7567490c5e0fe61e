// Evenly spread lines that follow the velocity within a cut.
#pragma once

#include <stdio.h>

#include "io/cut.h"

// Prints them as SVG, for a plot of this size.
cs_status_t cs_streamlines_print(FILE *file, const cs_cut_t *cut, int width, int height);
