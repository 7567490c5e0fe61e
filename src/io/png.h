// Images inside a page.
#pragma once

#include <stdio.h>

#include "base/error.h"

typedef uint8_t cs_colour_t[3];

// Prints a PNG as a data: address. The pixels, by row downwards, are places in the palette, whose first is transparent.
cs_status_t cs_put_png(FILE *file, int width, int height, const uint8_t pixels[], const cs_colour_t palette[256]);
