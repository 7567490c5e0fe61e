cmake_minimum_required(VERSION 3.25...4.1)
project(cellstride VERSION 0.1.0 LANGUAGES C DESCRIPTION "CFD field operations and a finite-volume solver for GPUs and CPUs")

option(CELLSTRIDE_CUDA "Build the GPU side, where nvcc is found" ON)
option(CELLSTRIDE_DEVELOP "Build the tests, the benchmark and the examples" ${PROJECT_IS_TOP_LEVEL})
option(CELLSTRIDE_WERROR "Treat warnings as errors" OFF)
option(CELLSTRIDE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/compilers.cmake)

find_package(MPI REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

add_subdirectory(src)
if(CELLSTRIDE_DEVELOP)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
