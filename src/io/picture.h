// A cut as figures of a page: the speed with its streamlines, and the other channels, each with a colour bar.
#pragma once

#include <stdio.h>

#include "io/cut.h"

// The size at which a view is shown. One that is very long and thin is stretched.
void cs_picture_size(const cs_view_t *view, int *width, int *height);

cs_status_t cs_pictures_print(FILE *file, const cs_channels_t *fields, const cs_cut_t *cut);
