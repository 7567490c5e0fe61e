/** The templates for CUDA C++ callers, under the name that code_saturne gives them. */
#include "cellstride/cs_array_cuda.h"
