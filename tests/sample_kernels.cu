#include "cuda/store.cuh"

#include "sample_kernels.h"
