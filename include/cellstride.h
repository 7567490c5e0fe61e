/** Cellstride: CFD field operations and a finite-volume solver, on NVIDIA GPUs and CPUs. */
#ifndef CELLSTRIDE_H
#define CELLSTRIDE_H

#include "cellstride/cs_array.h"
#include "cellstride/cs_array_reduce.h"
#include "cellstride/cs_case.h"
#include "cellstride/cs_defs.h"
#include "cellstride/cs_device.h"
#include "cellstride/cs_error.h"
#include "cellstride/cs_flow.h"
#include "cellstride/cs_formula.h"
#include "cellstride/cs_json.h"
#include "cellstride/cs_memory.h"
#include "cellstride/cs_mesh.h"
#include "cellstride/cs_operators.h"
#include "cellstride/cs_parall.h"
#include "cellstride/cs_rtc.h"
#include "cellstride/cs_solver.h"
#include "cellstride/cs_stream.h"

#ifdef MPI_VERSION
#include "cellstride/cs_mpi.h"
#endif

#endif
