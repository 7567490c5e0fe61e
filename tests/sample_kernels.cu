#include "sample_kernels.h"
